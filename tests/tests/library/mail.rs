//! Who gets which message when.

use crate::game::*;
use std::sync::Arc;

units!(Patrol Combat Chase Hit Spotted Run Jump Land);

#[test]
fn each_message_meets_the_state_that_the_last_one_left() {
    let (mut game, guard) = Game::started(
        chart()
            .state::<Patrol>(|s| _ = s.on::<Hit>().to::<Combat>())
            .state::<Combat>(|s| _ = s.on::<Died>().to::<Dead>())
            .state::<Dead>(|_| {}),
    );
    game.fsm.send(guard, Hit);
    game.tell(guard, Died);
    assert!(game.has::<Dead>(guard) && !game.has::<Combat>(guard) && !game.has::<Patrol>(guard));
}

#[test]
fn urgent_mail_overtakes_normal_mail() {
    let (mut game, guard) = Game::started(
        chart()
            .state::<Alive>(|s| {
                s.on::<Died>().to::<Dead>();
                s.state::<Patrol>(|s| _ = s.on::<Spotted>().to::<Chase>()).state::<Chase>(logged);
            })
            .state::<Dead>(logged),
    );
    game.fsm.send(guard, Spotted);
    game.fsm.send_urgent(guard, Died);
    assert_eq!(game.tick(), "+Dead");
    assert_eq!(game.fsm.dropped().unwanted, 1);
}

#[test]
fn mail_sent_during_a_tick_waits_even_if_urgent() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| {
        s.on::<Go>().run(|cx, _| cx.mail.send_urgent(cx.entity, Note(3)));
        s.on::<Note>().run(log_note);
    }));
    game.fsm.send(npc, Go);
    game.fsm.send(npc, Note(1));
    assert_eq!(game.tell(npc, Note(2)), "1 2");
    assert_eq!(game.tick(), "3");
}

#[test]
fn mail_sent_while_starting_waits_for_the_next_tick() {
    let mut game = Game::new(chart().state::<A>(|s| {
        s.enter(|cx| {
            cx.mail.send(cx.entity, Note(2));
            cx.mail.send_after(cx.entity, Duration::ZERO, Note(1));
        });
        s.on::<Note>().run(log_note);
    }));
    let npc = game.spawn();
    assert_eq!(game.tell(npc, Note(0)), "0");
    assert_eq!(game.tick(), "1 2");
}

#[test]
fn mail_sent_before_the_first_tick_follows_the_start() {
    let mut game = Game::new(toggle());
    let npc = game.spawn();
    assert_eq!(game.tell(npc, Go), "+A -A +B");
}

#[test]
fn mail_to_a_despawned_entity_never_reaches_its_successor() {
    let (mut game, old) = Game::started(listener());
    game.fsm.send(old, Note(1));
    game.fsm.send_after(old, Ticks(2), Note(2));
    game.world.despawn(old).unwrap();
    let new = game.spawn();
    assert_eq!(new.id(), old.id());
    assert_eq!([game.tell(new, Note(3)), game.tick(), game.tick()], ["3", "", ""]);
    assert_eq!(game.fsm.dropped().undeliverable, 2);
}

#[test]
fn a_raised_message_is_handled_after_the_step_and_before_further_mail() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Run>(|s| {
                s.on::<Go>().to::<Jump>();
                s.on::<Note>().run(log_note);
            })
            .state::<Jump>(|s| {
                s.enter(|cx| cx.raise(Land)).enter(say("jumped"));
                s.on::<Land>().run(|cx, _| say("landed")(cx)).to::<Run>();
            }),
    );
    game.fsm.send(npc, Go);
    assert_eq!(game.tell(npc, Note(1)), "jumped landed 1");
}

#[test]
fn a_message_loop_swaps_once_a_tick_and_is_reported_as_flapping() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.enter(|cx| cx.mail.send(cx.entity, Go)).on::<Go>().to::<B>())
            .state::<B>(|s| _ = s.enter(|cx| cx.mail.send(cx.entity, Go)).on::<Go>().to::<A>()),
    );
    for state in ["B", "A"].repeat(5) {
        game.tick();
        assert_eq!((game.states(npc).as_str(), game.fsm.changes().count()), (state, 1));
    }
    let flaps: Vec<_> = game
        .fsm
        .flapping()
        .map(|flap| (flap.entity, Some(flap.from), Some(flap.to), flap.cause))
        .collect();
    assert_eq!(flaps, [(npc, game.fsm.chart().id(B), game.fsm.chart().id(A), Cause::Message)]);
}

#[test]
fn edges_match_on_a_value_or_on_any_message() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| {
        s.on_value("open").run(|cx, _| say("opened")(cx));
        s.on_value(Note(7)).run(log_note);
        s.on_any().run(|cx| cx.context.push(format!("other:{}", cx.message::<Note>().is_ok())));
    }));
    game.fsm.send(npc, "open");
    game.fsm.send(npc, "shut");
    game.fsm.send(npc, Note(7));
    game.fsm.send(npc, Note(8));
    assert_eq!(game.tell(npc, 1.5), "opened other:false 7 other:true other:false");
}

#[test]
fn delayed_mail_comes_by_deadline_and_can_be_cancelled() {
    let (mut game, npc) = Game::started(listener());
    game.fsm.send_after(npc, ms(30), Note(3));
    let cancelled = game.fsm.send_after(npc, ms(20), Note(2));
    let delivered = game.fsm.send_after(npc, ms(10), Note(1));
    game.fsm.send_after(npc, Ticks(3), Note(9));
    assert!(game.fsm.cancel(cancelled) && !game.fsm.cancel(cancelled));
    assert_eq!(game.pass(ms(9)), "");
    game.fsm.send(npc, Note(4));
    game.fsm.send_urgent(npc, Note(0));
    assert_eq!([game.pass(ms(21)), game.tick()], ["0 1 3 4", "9"]);
    assert!(!game.fsm.cancel(delivered));
}

#[test]
fn delayed_mail_outlives_the_state_that_sent_it() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| {
                _ = s
                    .enter(|cx| _ = cx.mail.send_after(cx.entity, ms(5), Note(1)))
                    .on::<Go>()
                    .to::<B>()
            })
            .state::<B>(|s| _ = s.on::<Note>().run(log_note)),
    );
    game.tell(npc, Go);
    assert_eq!(game.pass(ms(5)), "1");
}

#[test]
fn a_broadcast_reaches_everyone_or_one_state_in_its_turn() {
    let hear =
        |cx: &mut Cx<Npc>, note: &Note| cx.context.push(format!("{}:{}", cx.entity.id(), note.0));
    let mut game = Game::new(toggle().root(|s| _ = s.on::<Note>().run(hear)));
    let crowd = game.crowd(3);
    game.tell(crowd[1], Go);
    game.fsm.broadcast_to(A, Note(1));
    game.fsm.send(crowd[1], Note(2));
    game.fsm.broadcast(Note(3));
    assert_eq!(game.tick(), "0:1 2:1 1:2 0:3 1:3 2:3");
}

#[test]
fn mail_written_on_another_thread_is_handed_in_afterwards() {
    let (mut game, npc) = Game::started(listener());
    let mut outbox = Outbox::default();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            outbox.send(npc, Note(2));
            outbox.send_urgent(npc, Note(0));
        });
    });
    game.fsm.send(npc, Note(1));
    game.fsm.post(&mut outbox);
    game.fsm.post(&mut outbox);
    assert_eq!(game.tick(), "0 1 2");
}

#[test]
fn a_state_drains_its_share_of_a_round_at_once() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.on::<Note>().drain(|batch| {
                    let notes: Vec<_> =
                        batch.messages().map(|received| received.message.0).collect();
                    batch.context.push(format!("{notes:?}"));
                    for received in batch.messages().filter(|received| received.message.0 == 1) {
                        batch.outcomes.raise(&received, Go);
                    }
                });
                s.on::<Go>().to::<B>();
            })
            .state::<B>(|_| {}),
    );
    let crowd = game.crowd(3);
    for (npc, note) in [(2, 0), (0, 1), (2, 2), (0, 3), (1, 4)] {
        game.fsm.send(crowd[npc], Note(note));
    }
    assert_eq!(game.tick(), "[0, 1, 4] [2]");
    assert_eq!(crowd.iter().map(|&npc| game.states(npc)).collect::<Vec<_>>(), ["B", "A", "A"]);
}

#[test]
fn every_payload_is_dropped_whatever_its_fate() {
    let token = Arc::new(());
    let mut game = Game::new(
        chart()
            .state::<A>(|s| _ = s.defer::<Arc<()>>().on::<Go>().to::<B>())
            .state::<B>(|s| _ = s.on::<Arc<()>>().run(|cx, token| cx.raise((token.clone(),)))),
    );
    let crowd = game.crowd(4);
    game.tell(crowd[0], Go);
    game.fsm.broadcast(token.clone());
    game.fsm.send(Entity::DANGLING, token.clone());
    game.fsm.send(crowd[0], [token.clone()]);
    let cancelled = game.fsm.send_after(crowd[0], ms(1), token.clone());
    game.fsm.cancel(cancelled);
    game.fsm.send_after(crowd[2], Duration::MAX, token.clone());
    game.tick();
    assert_eq!(Arc::strong_count(&token), 3, "one deferred broadcast and one delayed message");

    game.tell(crowd[1], Go);
    game.world.despawn(crowd[2]).unwrap();
    game.fsm.stop(&mut game.world, &mut game.log, [crowd[3]]).unwrap();
    game.tick();
    game.tick();
    assert_eq!(Arc::strong_count(&token), 1);
}
