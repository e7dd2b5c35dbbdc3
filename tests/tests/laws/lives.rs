//! Law 4: a new life starts clean, and the old one leaves nothing.

use crate::{game::*, tools::*};
use allocation_counter::measure;
use std::sync::Arc;

#[test]
fn mail_sent_after_a_new_start_arrives_as_to_a_fresh_spawn() {
    let (mut game, npc) = Game::started(listener());
    game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
    game.fsm.send(npc, Note(2));
    game.fsm.send_urgent(npc, Note(1));
    game.fsm.broadcast(Note(3));
    game.fsm.send_after(npc, Ticks(3), Note(4));
    assert_eq!(timeline(&mut game, 5, ms(16)), ["1: 1 2 3", "3: 4"]);
}

#[test]
fn a_request_made_after_a_new_start_is_applied() {
    let (mut game, npc) = Game::started(toggle());
    game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
    game.fsm.force(npc, B);
    assert_eq!(game.tick(), "-A +A -A +B");
}

#[test]
fn mail_sent_after_a_restart_arrives_and_mail_sent_before_it_does_not() {
    for stopped in [false, true] {
        let (mut game, npc) = Game::started(listener());
        game.fsm.send(npc, Note(0));
        game.fsm.send_after(npc, Ticks(2), Note(0));
        if stopped {
            game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap();
            game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
        } else {
            game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
        }
        game.fsm.send(npc, Note(1));
        game.fsm.send_after(npc, Ticks(2), Note(2));
        assert_eq!(timeline(&mut game, 5, ms(16)), ["1: 1", "2: 2"]);
        assert_eq!(game.fsm.dropped().undeliverable, 2);
    }
}

/// Ways to end a life and begin another under the same handle, behind the machine's back.
const RENEWALS: [fn(&mut Game, Entity); 4] = [
    |game, npc| game.world.insert_one(npc, Start::<Npc>::default()).unwrap(),
    |game, npc| game.world.spawn_at(npc, (Start::<Npc>::default(),)),
    |game, npc| {
        game.world.clear();
        assert_eq!(game.spawn(), npc);
    },
    |game, npc| {
        game.world = World::new();
        assert_eq!(game.spawn(), npc);
    },
];

#[test]
fn delayed_mail_reaches_a_newcomer_with_a_reused_handle() {
    for renew in RENEWALS {
        let (mut game, npc) = Game::started(listener());
        game.fsm.send_after(npc, Ticks(4), Note(0));
        game.tick();
        renew(&mut game, npc);
        game.fsm.send_after(npc, Ticks(2), Note(1));
        assert_eq!(timeline(&mut game, 9, ms(16)), ["2: 1"]);
    }
}

#[test]
fn what_a_hook_or_system_sent_to_the_old_life_is_dropped_and_counted() {
    for (way, renew) in RENEWALS.into_iter().enumerate() {
        let chart = listener().state::<B>(|s| {
            s.enter(|cx| {
                cx.mail.send(cx.entity, Note(1));
                cx.mail.send_urgent(cx.entity, Note(2));
                cx.mail.send_after(cx.entity, Ticks(3), Note(3));
            });
            s.system::<()>(|cx, ()| cx.send(cx.entity, Note(4)));
        });
        let mut game = Game::new(chart);
        let npc = game.world.spawn((Start::<Npc>::at(B),));
        game.tick();
        renew(&mut game, npc);
        assert_eq!(timeline(&mut game, 5, ms(16)), [""; 0], "way {way}");
        assert_eq!(game.fsm.dropped().undeliverable, 4, "way {way}");
    }
}

#[test]
fn a_newcomer_inherits_no_timeout_stack_history_or_deferred_mail() {
    for renew in RENEWALS {
        let chart = chart()
            .state::<D>(|s| _ = s.on::<Note>().run(log_note).to::<Alive>())
            .state::<P>(|s| {
                s.history::<Alive>(History::Deep);
                s.state::<A>(|_| {}).state::<B>(|s| _ = s.on::<Go>().to::<C>());
            })
            .state::<C>(|s| _ = s.defer::<Note>().on::<Go>().push::<Dead>())
            .state::<Dead>(|s| _ = s.defer::<Note>().after(Ticks(3)).run(say("old")).pop());
        let mut game = Game::new(chart);
        let npc = game.world.spawn((Start::<Npc>::at(B),));
        _ = [game.tell(npc, Go), game.tell(npc, Note(0)), game.tell(npc, Go)];
        renew(&mut game, npc);
        assert_eq!(timeline(&mut game, 5, ms(16)), [""; 0]);
        assert_eq!((game.tell(npc, Note(1)), game.states(npc)), ("1".into(), "P A".into()));
        assert!(game.fsm.inspect(&game.world, npc).unwrap().stack.is_empty());
    }
}

#[test]
fn everything_runs_once_in_the_next_levels_world() {
    for (before, after) in [(3, 3), (5, 2), (2, 5)] {
        let mut game = Game::new(chart().state::<A>(|s| {
            s.on::<Note>().run(log_note);
            s.update(say("update"));
            s.after(Ticks(1)).run(say("timeout"));
        }));
        game.crowd(before);
        game.tick();
        for level in 0..3 {
            game.world = World::new();
            // Scenery of its own gives each level's archetypes other places.
            game.world.extend((0..level).map(|n: u8| (n,)));
            game.crowd(after);
            game.fsm.broadcast(Note(7));
            let log = format!("{} {}", game.tick(), game.tick());
            let times = ["7", "update", "timeout"].map(|word| log.matches(word).count());
            assert_eq!(times, [after, 2 * after, after], "{log}");
            assert_eq!(game.fsm.population(A), after);
        }
    }
}

#[test]
fn restarting_a_pool_with_long_reminders_keeps_memory_flat() {
    for by_component in [false, true] {
        let mut game = Game::new(chart().state::<A>(|s| {
            s.enter(|cx| _ = cx.mail.send_after(cx.entity, secs(300), Note(0)));
            s.after(secs(300)).reenter();
        }));
        game.fsm.set_limits(Limits { delayed: 3000, ..Limits::default() });
        let pool = game.crowd(1000);
        let mut play = |ticks| {
            for half in pool.chunks(500).cycle().take(ticks) {
                if by_component {
                    let start = Start::<Npc>::default;
                    half.iter().for_each(|&npc| game.world.insert_one(npc, start()).unwrap());
                } else {
                    game.fsm.restart(&mut game.world, &mut game.log, half.to_vec()).unwrap();
                }
                game.pass(ms(16));
            }
        };
        play(40);
        let grown = measure(|| play(200)).bytes_current;
        assert!(grown < 100_000, "{grown} bytes more");
    }
}

#[test]
fn payloads_follow_the_living() {
    let (mut game, token) =
        (Game::new(chart().state::<A>(|s| _ = s.defer::<Arc<()>>())), Arc::new(()));
    let hire = |game: &mut Game| {
        let npc = game.spawn();
        (0..4).for_each(|_| _ = game.fsm.send_after(npc, secs(86_400), token.clone()));
        game.fsm.send(npc, token.clone());
        npc
    };
    let mut crowd: Vec<_> = (0..100).map(|_| hire(&mut game)).collect();
    for tick in 0..5000 {
        game.world.despawn(crowd[tick % 100]).unwrap();
        crowd[tick % 100] = hire(&mut game);
        game.pass(ms(16));
        assert!(Arc::strong_count(&token) <= 600, "{} at tick {tick}", Arc::strong_count(&token));
    }
    crowd.into_iter().for_each(|npc| game.world.despawn(npc).unwrap());
    timeline(&mut game, 3, ms(16));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn delayed_mail_for_entities_that_never_run_is_not_kept() {
    let ((mut game, _), token) = (Game::started(listener()), Arc::new(()));
    for _ in 0..5000 {
        let gone = game.world.spawn(());
        game.world.despawn(gone).unwrap();
        game.fsm.send_after(gone, secs(86_400), token.clone());
        game.pass(ms(16));
    }
    assert!(Arc::strong_count(&token) < 200, "{}", Arc::strong_count(&token));
}

#[test]
fn a_snapshot_is_in_proportion_to_the_agents_and_not_the_world() {
    let bytes = |scenery: u32| {
        let mut game = Game::new(chart().state::<A>(|s| _ = s.after(secs(9)).reenter()));
        for _ in 0..10 {
            game.world.spawn_batch((0..scenery / 10).map(|n| (n,))).for_each(drop);
            game.spawn();
        }
        game.tick();
        measure(|| drop(game.fsm.snapshot(&game.world).unwrap())).bytes_total
    };
    let (alone, among_many) = (bytes(0), bytes(1_000_000));
    assert!(among_many < alone + 65_536, "{among_many} bytes against {alone}");
}

#[test]
fn a_state_id_of_another_chart_is_a_fault_wherever_it_is_given() {
    let doors = chart().state::<C>(|_| {}).state::<D>(|_| {}).build().unwrap();
    let (shut, open) = (doors.id(C).unwrap(), doors.id(D).unwrap());
    type Misuse<'a> = &'a dyn Fn(&mut Game, Entity);
    let uses: [Misuse; 5] = [
        &|game, npc| game.fsm.force(npc, open),
        &|game, npc| game.fsm.request(npc, A, open),
        &|game, npc| game.fsm.request(npc, shut, B),
        &|game, _| game.fsm.broadcast_to(shut, Go),
        &|game, npc| game.fsm.send(npc, Note(0)),
    ];
    for (way, misuse) in uses.into_iter().enumerate() {
        let chart = toggle().root(|s| _ = s.on::<Note>().to_computed(move |_| open));
        let (mut game, npc) = Game::started(chart);
        misuse(&mut game, npc);
        assert!(matches!(game.faults()[..], [(_, _, FaultKind::UnknownState(_))]), "way {way}");
        assert_eq!(game.states(npc), "A", "way {way}");
    }
    let (mut game, _) = Game::started(toggle());
    let npc = game.world.spawn((Start::<Npc>::at(open),));
    assert!(matches!(game.faults()[..], [(_, _, FaultKind::UnknownState(_))]));
    assert!(!game.has::<B>(npc));
    assert_eq!((game.fsm.population(shut), game.fsm.chart().id(shut)), (0, None));
}

#[test]
fn an_edge_id_of_another_chart_names_nothing() {
    let foreign = listener().build().unwrap().edges().next().unwrap().id;
    let (mut game, npc) = Game::started(toggle());
    game.tell(npc, Go);
    assert!(game.fsm.chart().edge(foreign).is_none());
    assert_eq!(game.fsm.traffic(foreign), 0);
}

#[test]
fn a_mail_handle_of_another_chart_or_from_before_a_reset_cancels_nothing() {
    let (mut other, stranger) = Game::started(toggle());
    let foreign = other.fsm.send_after(stranger, Ticks(1), Go);
    let (mut game, npc) = Game::started(listener());
    let old = game.fsm.send_after(npc, Ticks(1), Note(1));
    assert!(!game.fsm.cancel(foreign));
    game.world.clear();
    game.fsm.reset(&mut game.world);
    let npc = game.spawn();
    game.fsm.send_after(npc, Ticks(1), Note(2));
    assert!(!game.fsm.cancel(old));
    assert_eq!(game.tick(), "2");
}
