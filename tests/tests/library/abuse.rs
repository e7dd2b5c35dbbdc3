//! What a game can do to the world behind the machine's back.

use crate::game::*;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

#[test]
fn markers_edited_by_hand_are_reported_and_put_right() {
    type Edit = fn(&mut World, Entity);
    let (missing, stray) = (("A", FaultKind::MarkerMissing), ("B", FaultKind::MarkerStray));
    let edits: [(Edit, Vec<_>); 3] = [
        (|world, npc| _ = world.remove_one::<A>(npc), vec![missing.clone()]),
        (|world, npc| _ = world.insert_one(npc, B), vec![stray.clone()]),
        (|world, npc| _ = world.exchange_one::<A, B>(npc, B), vec![stray, missing]),
    ];
    for (edit, expected) in edits {
        let mut game = Game::new(toggle());
        let crowd = game.crowd(3);
        game.tell(crowd[2], Go);
        edit(&mut game.world, crowd[0]);
        let expected: Vec<_> = expected
            .into_iter()
            .map(|(state, kind)| (Some(crowd[0]), state.into(), kind))
            .collect();
        assert_eq!(game.faults(), expected);
        assert!(game.has::<A>(crowd[0]) && !game.has::<B>(crowd[0]));
        assert_eq!(game.tell(crowd[0], Go), "-A +B");
    }
}

#[test]
fn a_marker_edited_by_a_hook_is_put_right_before_the_tick_returns() {
    let meddle = |cx: &mut Cx<Npc>, _: &Note| _ = cx.world.exchange_one::<A, B>(cx.entity, B);
    let (mut game, npc) = Game::started(toggle().root(|s| _ = s.on::<Note>().run(meddle)));
    game.fsm.send(npc, Note(0));
    assert_eq!(game.faults().len(), 2);
    assert!(game.has::<A>(npc) && !game.has::<B>(npc));
}

#[test]
fn a_despawn_does_not_hide_a_swap() {
    let mut game = Game::new(toggle());
    let crowd = game.crowd(2);
    game.tell(crowd[1], Go);
    game.world.despawn(crowd[1]).unwrap();
    game.world.exchange_one::<A, B>(crowd[0], B).unwrap();
    game.fsm.send(crowd[0], Go);
    let mistakes = [("B", FaultKind::MarkerStray), ("A", FaultKind::MarkerMissing)];
    assert_eq!(game.faults(), mistakes.map(|(state, kind)| (Some(crowd[0]), state.into(), kind)));
}

fn patient() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| {
            s.defer::<Back>().after(Ticks(3)).run(say("timeout"));
            s.on::<Note>().run(log_note);
            s.on::<Go>().to::<B>();
        })
        .state::<B>(|s| _ = s.on::<Back>().run(|cx, _| say("deferred")(cx)))
}

#[test]
fn nothing_that_waited_reaches_an_entity_spawned_after_clear() {
    for bystanders in [0, 1000] {
        let mut game = Game::new(patient());
        let populate = |game: &mut Game| {
            game.world.extend((0..bystanders).map(|_| (0u8,)));
            game.spawn()
        };
        let old = populate(&mut game);
        game.fsm.send_after(old, Ticks(2), Note(1));
        game.tell(old, Back);
        game.fsm.send_after(old, Ticks(2), Note(2));
        game.tick();
        game.fsm.send_after(old, Ticks(2), Note(3));
        game.tick();
        game.log.clear();
        game.world.clear();
        assert_eq!(populate(&mut game), old);
        assert_eq!([(); 4].map(|()| game.tick()), ["", "", "", "timeout"]);
        assert_eq!(game.tell(old, Go), "");
    }
}

#[test]
fn reset_forgets_queued_mail_too() {
    let (mut game, old) = Game::started(patient());
    game.fsm.send(old, Note(1));
    game.fsm.force(old, B);
    game.world.clear();
    game.fsm.reset(&mut game.world);
    let new = game.spawn();
    game.fsm.send_after(new, Ticks(1), Note(2));
    assert_eq!(
        (game.tick(), game.states(new), game.fsm.clock().ticks()),
        ("2".into(), "A".into(), 1)
    );
}

#[test]
fn an_entity_taken_to_another_world_starts_afresh_there_with_a_fault() {
    let (mut home, npc) = Game::started(toggle());
    home.tell(npc, Go);
    let (mut abroad, _) = Game::started(toggle());
    let migrant = abroad.world.spawn(home.world.take(npc).unwrap());
    assert_eq!(abroad.faults(), [(Some(migrant), "B".into(), FaultKind::ForeignAgent)]);
    assert_eq!(abroad.tell(migrant, Back), "+B -B +A");
    assert_eq!((home.tell(npc, Back).as_str(), home.fsm.dropped().undeliverable), ("", 1));
}

#[test]
fn an_agent_moved_to_another_entity_of_the_same_world_is_noticed() {
    let (mut game, npc) = Game::started(patient());
    let mut parts = hecs::EntityBuilder::new();
    parts.add_bundle(game.world.take(npc).unwrap());
    let heir = game.world.spawn(parts.build());
    game.fsm.send(heir, Note(1));
    assert_eq!(game.faults(), [(Some(heir), "A".into(), FaultKind::ForeignAgent)]);
    assert_eq!(game.tell(heir, Note(2)), "2");
}

#[test]
fn reserved_and_dangling_entities_are_only_undeliverable() {
    let (mut game, _) = Game::started(listener());
    let reserved = game.world.reserve_entity();
    for nobody in [reserved, Entity::DANGLING] {
        game.fsm.send(nobody, Note(1));
        game.fsm.send_after(nobody, Ticks(1), Note(2));
        game.fsm.force(nobody, A);
        assert_eq!((game.tick(), game.fsm.inspect(&game.world, nobody)), (String::new(), None));
        game.fsm.send_after(reserved, Ticks(9), Note(3));
        game.fsm.restart(&mut game.world, &mut game.log, [nobody]).unwrap();
        game.fsm.stop(&mut game.world, &mut game.log, [nobody]).unwrap();
    }
    assert!(game.fsm.dropped().undeliverable >= 4);
    game.world.insert_one(reserved, Start::<Npc>::default()).unwrap();
    assert_eq!(game.tell(reserved, Note(4)), "4");
}

#[test]
fn the_longest_duration_never_comes_and_is_refused_as_a_time_step() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| {
        s.after(Duration::MAX).run(say("never"));
        s.after(Ticks(u64::MAX)).run(say("never"));
        s.update(say("never")).every(Duration::MAX);
        s.on::<Note>().run(log_note);
    }));
    game.fsm.send_after(npc, Duration::MAX, Note(0));
    game.fsm.send(npc, Note(1));
    assert_eq!(game.try_pass(Duration::MAX).unwrap_err().listed[0].kind, FaultKind::ClockOverflow);
    assert_eq!((game.take_log().as_str(), game.fsm.clock().time()), ("1", Duration::ZERO));
}

#[test]
fn the_clock_is_exact_after_centuries() {
    let (mut game, npc) = Game::started(toggle().root(|s| _ = s.on::<Note>().run(log_note)));
    (0..200).for_each(|_| _ = game.pass(Duration::from_secs(365 * 86_400)));
    game.fsm.send_after(npc, Duration::from_nanos(2), Note(1));
    assert_eq!([(); 2].map(|()| game.pass(Duration::from_nanos(1))), ["", "1"]);
}

#[test]
fn after_a_panic_the_machine_says_so_drops_each_payload_once_and_can_be_revived() {
    let token = Arc::new(());
    let explosive = toggle().cloneable::<(Go, Back, Arc<()>)>().root(|s| {
        s.on::<Arc<()>>()
            .run::<()>(|_, _| std::panic::resume_unwind(Box::new("a bug in the game")));
    });
    let (mut game, npc) = Game::started(explosive);
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    let explode = |game: &mut Game| {
        (0..3).for_each(|_| game.fsm.send(npc, token.clone()));
        game.fsm.broadcast(token.clone());
        assert!(catch_unwind(AssertUnwindSafe(|| game.tick())).is_err());
        assert_eq!(game.faults(), [(None, String::new(), FaultKind::Poisoned)]);
        assert_eq!(game.fsm.snapshot(&game.world).unwrap_err(), PersistError::Poisoned);
    };
    explode(&mut game);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!((game.tell(npc, Go).as_str(), Arc::strong_count(&token)), ("-A +B", 1));

    explode(&mut game);
    game.fsm.reset(&mut game.world);
    game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
    assert_eq!((game.tick().as_str(), Arc::strong_count(&token)), ("+A", 1));
}

#[test]
fn a_hook_that_clears_the_world_spares_the_entities_it_then_spawns() {
    let next_level = |cx: &mut Cx<Npc>| {
        say("cleared")(cx);
        cx.world.clear();
        cx.world.extend([(Start::<Npc>::at(B),); 2]);
    };
    for by_stopping in [false, true] {
        let mut game = Game::new(
            chart()
                .state::<A>(|s| _ = s.exit(next_level).after(ms(1)).to::<B>())
                .state::<B>(logged),
        );
        let crowd = game.crowd(2);
        game.tick();
        match by_stopping {
            true => game.fsm.stop(&mut game.world, &mut game.log, crowd).unwrap(),
            false => game.try_pass(ms(1)).unwrap(),
        }
        assert_eq!(game.tick(), "cleared +B +B");
    }
}

#[test]
fn a_marker_edited_between_phases_is_put_right_by_the_last() {
    let (mut game, npc) = Game::started(toggle());
    game.fsm.advance(ms(1));
    for phase in Phase::ALL {
        assert_eq!(
            game.fsm.run(phase, &mut game.world, &mut game.log).is_err(),
            phase == Phase::Requests
        );
        if phase == Phase::Mail {
            game.world.insert_one(npc, B).unwrap();
        }
    }
    assert!(!game.has::<B>(npc));
}
