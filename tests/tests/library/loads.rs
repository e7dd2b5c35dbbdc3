//! Loads far past real use. Work that grew faster than its input would not finish.

use crate::game::*;

const MILLION: usize = 1_000_000;

fn silent_toggle() -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.on::<Go>().to::<B>()).state::<B>(|s| _ = s.on::<Go>().to::<A>())
}

#[test]
fn a_million_messages_reach_one_entity_in_one_tick() {
    let (mut game, npc) = Game::started(silent_toggle());
    (0..=MILLION).for_each(|_| game.fsm.send(npc, Go));
    game.tick();
    assert_eq!((game.fsm.changes().count(), game.has::<B>(npc)), (MILLION + 1, true));
}

#[test]
fn a_million_entities_get_a_message_each_in_one_tick() {
    let mut game = Game::new(silent_toggle().batch::<(u8,)>());
    game.crowd(MILLION).into_iter().for_each(|npc| game.fsm.send(npc, Go));
    game.tick();
    assert_eq!(game.world.query_mut::<&B>().into_iter().len(), MILLION);
}

#[test]
fn many_requests_and_forcings_of_one_entity_are_applied_in_turn() {
    let (mut game, npc) = Game::started(silent_toggle());
    for _ in 0..100_000 {
        game.fsm.request(npc, A, B);
        game.fsm.force(npc, B);
        game.fsm.force(npc, A);
    }
    game.tick();
    assert_eq!(game.fsm.changes().count(), 200_000);
}

#[test]
fn mail_that_doubles_stops_at_the_limit() {
    let double = |cx: &mut Cx<Npc>, _: &Go| (0..2).for_each(|_| cx.mail.send(cx.entity, Go));
    let (mut game, npc) = Game::started(chart().state::<A>(|s| _ = s.on::<Go>().run(double)));
    game.fsm.set_limits(Limits { queued: 1024, ..Limits::default() });
    game.tell(npc, Go);
    (0..9).for_each(|_| _ = game.tick());
    for tick in 1..=3 {
        assert_eq!(game.faults(), [(None, String::new(), FaultKind::TooManyQueued)]);
        assert_eq!(game.fsm.inspect(&game.world, npc).unwrap().mail.len(), 1024);
        assert_eq!(game.fsm.dropped().over_limit, 1024 * tick);
    }
}

#[test]
fn broadcasts_count_their_recipients_against_the_limit() {
    let mut game = Game::new(listener());
    game.crowd(2);
    game.fsm.set_limits(Limits { queued: 5, ..Limits::default() });
    (1..=3).for_each(|note| game.fsm.broadcast(Note(note)));
    assert_eq!(game.faults(), [(None, String::new(), FaultKind::TooManyQueued)]);
    assert_eq!((game.take_log().as_str(), game.fsm.dropped().over_limit), ("1 1 2 2", 2));
}

#[test]
fn a_million_delayed_messages_fit_and_more_than_the_limit_do_not() {
    let (mut game, npc) = Game::started(chart().state::<A>(|_| {}));
    game.fsm.set_limits(Limits { delayed: MILLION, ..Limits::default() });
    (0..=MILLION).for_each(|_| _ = game.fsm.send_after(npc, Ticks(2), Go));
    assert_eq!(game.faults(), [(None, String::new(), FaultKind::TooManyDelayed)]);
    game.tick();
    assert_eq!((game.fsm.dropped().unwanted, game.fsm.dropped().over_limit), (MILLION as u64, 1));
}

#[test]
fn a_million_deferred_messages_stop_at_the_limit() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| _ = s.defer::<Go>()));
    (0..MILLION).for_each(|_| game.fsm.send(npc, Go));
    assert_eq!(game.faults()[0], (Some(npc), "A".into(), FaultKind::TooManyDeferred));
    assert_eq!(game.fsm.inspect(&game.world, npc).unwrap().mail.len(), 1024);
    assert_eq!(game.fsm.dropped().over_limit, MILLION as u64 - 1024);
}

#[test]
fn endless_pushes_stop_at_the_limit() {
    let ring = (0..70).fold(chart(), |chart, n| {
        chart.unmarked(&n.to_string(), |s| _ = s.on::<Go>().push_named(&((n + 1) % 70).to_string()))
    });
    let (mut game, npc) = Game::started(ring);
    (0..64).for_each(|_| _ = game.tell(npc, Go));
    game.fsm.send(npc, Go);
    assert_eq!(game.faults(), [(Some(npc), "64".into(), FaultKind::StackFull)]);
    assert_eq!(game.fsm.inspect(&game.world, npc).unwrap().stack.len(), 64);
}

#[test]
fn requests_and_stops_can_alternate() {
    let mut game = Game::new(silent_toggle());
    let mut crowd = game.crowd(60_000);
    game.tick();
    fastrand::Rng::with_seed(3).shuffle(&mut crowd);
    for pair in crowd.chunks(2) {
        pair.iter().for_each(|&npc| game.fsm.request(npc, A, B));
        game.fsm.stop(&mut game.world, &mut game.log, [pair[0]]).unwrap();
    }
    game.tick();
    assert_eq!((game.fsm.population(A), game.fsm.population(B)), (0, 30_000));
}
