//! Cleaning up on every way out of a machine.

use crate::game::*;

/// Asks the receiver to end someone's life.
#[derive(Clone, Copy)]
struct End(fn(&mut Cx<Npc>, Entity), Entity);

const STOP: fn(&mut Cx<Npc>, Entity) = |cx, whom| cx.stop(whom);
const RESTART: fn(&mut Cx<Npc>, Entity) = |cx, whom| cx.restart(whom);
const DESPAWN: fn(&mut Cx<Npc>, Entity) = |cx, whom| cx.despawn(whom);

/// `P{A, B}`, where `Go` pushes `B`.
fn mortal() -> ChartBuilder<Npc> {
    chart().state::<P>(|s| {
        logged(s);
        s.on::<End>().run(|cx, end| end.0(cx, end.1));
        // The guard keeps a note from joining the round of the step before it.
        s.on::<Note>().guard(|_, _| true).run(log_note);
        s.state::<A>(|s| {
            logged(s);
            s.on::<Go>().push::<B>();
        });
        s.state::<B>(logged);
    })
}

#[test]
fn a_hook_ends_any_life_with_its_exit_hooks_in_the_same_tick() {
    let ends = [(STOP, "", true), (RESTART, " +P +A", true), (DESPAWN, "", false)];
    for ((end, then, exists), is_own) in ends.into_iter().flat_map(|e| [(e, false), (e, true)]) {
        let (mut game, victim) = Game::started(mortal());
        let killer = if is_own { victim } else { game.spawn() };
        game.tell(victim, Go);
        game.fsm.send(killer, End(end, victim));
        assert_eq!(game.tell(victim, Note(1)), format!("-B -A -P{then}"), "own: {is_own}");
        assert_eq!(
            (game.world.contains(victim), game.has::<P>(victim)),
            (exists, !then.is_empty())
        );
        assert_eq!((game.tick().as_str(), game.fsm.dropped().undeliverable), ("", 1));
        assert_eq!(game.fsm.despawned().count(), 0, "its hooks have cleaned up");
    }
}

#[test]
fn a_step_finishes_before_the_life_that_it_ends() {
    let (mut game, npc) = Game::started(toggle().root(|s| {
        s.on::<Died>().run(|cx, _| cx.despawn(cx.entity)).to::<B>();
    }));
    assert_eq!(game.tell(npc, Died), "-A +B -B");
}

#[test]
fn two_entities_that_despawn_each_other_on_exit_each_leave_once() {
    let mut game = Game::new(chart().state::<A>(|s| {
        logged(s);
        s.exit(|cx| cx.get::<&Entity>().copied().map(|twin| cx.despawn(twin)));
    }));
    let twins = game.crowd(2);
    game.world.insert_one(twins[0], twins[1]).unwrap();
    game.world.insert_one(twins[1], twins[0]).unwrap();
    game.tick();
    game.fsm.despawn(&mut game.world, &mut game.log, [twins[0]]).unwrap();
    assert_eq!((game.take_log().as_str(), game.world.len()), ("-A -A", 0));
}

#[test]
fn an_enter_hook_that_restarts_its_own_entity_does_not_hang_the_tick() {
    let mut game = Game::new(chart().state::<A>(|s| logged(s.enter(|cx| cx.restart(cx.entity)))));
    game.spawn();
    assert_eq!([game.tick(), game.tick()], ["+A -A +A -A"; 2]);
}

#[test]
fn systems_and_update_hooks_end_lives_in_the_same_tick() {
    let ways: [fn(&mut StateBuilder<Npc, A>); 3] = [
        |s| _ = s.system::<()>(|cx, ()| cx.despawn(cx.entity)),
        |s| _ = s.par_system::<()>(|cx, ()| cx.despawn(cx.entity)),
        |s| _ = s.update(|cx| cx.despawn(cx.entity)),
    ];
    for way in ways {
        let mut game = Game::new(chart().state::<A>(|s| way(s.exit(say("left")))));
        game.crowd(50);
        assert_eq!((game.tick().matches("left").count(), game.world.len()), (50, 0));
    }
}

#[test]
fn the_game_despawns_anything_in_one_call() {
    let (mut game, running) = Game::started(mortal());
    let (starting, rock) = (game.spawn(), game.world.spawn(()));
    let all = [running, starting, rock, running, Entity::DANGLING];
    game.fsm.despawn(&mut game.world, &mut game.log, all).unwrap();
    assert_eq!((game.tick().as_str(), game.world.len()), ("-A -P", 0));
    assert_eq!(game.fsm.despawned().count(), 0);
}

fn despawned(game: &Game) -> Vec<(Entity, String)> {
    let named = game.fsm.despawned().map(|(npc, states)| {
        let mut names: Vec<_> = states.map(|state| game.fsm.chart().name(state)).collect();
        names.sort_unstable();
        (npc, names.join(" "))
    });
    named.collect()
}

#[test]
fn after_a_plain_despawn_the_game_is_told_once_who_left_and_from_where() {
    for (size, replaced) in [(2, false), (2, true), (5000, false), (5000, true)] {
        let mut game = Game::new(mortal());
        let crowd = game.crowd(size);
        game.tell(crowd[1], Go);
        crowd[..2].iter().for_each(|&npc| game.world.despawn(npc).unwrap());
        game.crowd(if replaced { 2 } else { 0 });
        game.tick();
        let mut told = despawned(&game);
        told.sort();
        // A suspended state may hold a claim too.
        assert_eq!(told, [(crowd[0], "A P".into()), (crowd[1], "A B P".into())]);
        game.tick();
        assert_eq!(despawned(&game), []);
    }
}

#[test]
fn a_plain_despawn_by_a_hook_or_a_cleared_world_is_reported_too() {
    for by_hook in [false, true] {
        let (mut game, npc) = Game::started(mortal());
        if by_hook {
            game.fsm.send(npc, End(|cx, whom| cx.world.despawn(whom).unwrap(), npc));
        } else {
            game.world.clear();
            game.spawn();
        }
        let told = [(); 3].map(|()| (game.tick(), despawned(&game)).1);
        assert_eq!(told.concat(), [(npc, "A P".into())]);
    }
}

#[test]
fn a_stop_order_discards_one_entitys_deferred_mail_of_one_type() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.defer::<Note>().defer::<Go>();
                s.on::<Died>().run(|cx, _| cx.discard_deferred::<Note>()).to::<B>();
                s.on::<Back>().to::<B>();
            })
            .state::<B>(|s| {
                s.on::<Note>().run(log_note);
                s.on::<Go>().run(|cx, _| say("go")(cx));
            }),
    );
    let crowd = game.crowd(2);
    game.fsm.broadcast(Note(1));
    game.fsm.broadcast(Go);
    game.fsm.send(crowd[0], Note(2));
    game.fsm.send(crowd[0], Died);
    assert_eq!(game.tell(crowd[0], Note(3)), "go 3");
    assert_eq!(game.tell(crowd[1], Back), "1 go");
    assert_eq!(game.fsm.dropped().discarded, 2);
}
