//! Law 3: mail arrives once and in order, or its loss is counted and has a reason.

use crate::{game::*, tools::*};

units!(Dodge Staggered Body Arms Legs Reloading Ready Firing Fire Reloaded Arrived Walking Running);

fn dodging() -> ChartBuilder<Npc> {
    chart()
        .state::<Dodge>(|s| _ = s.hold_for(Ticks(3)).on::<Note>().run(log_note).to::<Staggered>())
        .state::<Staggered>(|s| _ = s.on::<Note>().run(log_note))
}

#[test]
fn every_hit_during_a_dodge_lands_afterwards_in_order() {
    for hits in [2, 3, 200] {
        let (mut game, npc) = Game::started(dodging());
        (0..hits).for_each(|n| game.fsm.send(npc, Note(n)));
        assert_eq!(timeline(&mut game, 5, ms(16)), [format!("3: {}", numbers(0..hits))]);
        assert_eq!(lost(&game.fsm), 0);
    }
}

#[test]
fn held_mail_comes_before_the_mail_of_the_tick_that_ends_the_hold() {
    let (mut game, npc) = Game::started(dodging());
    let log: Vec<_> = (0..4).map(|n| game.tell(npc, Note(n))).collect();
    assert_eq!(log, ["", "", "0 1 2", "3"]);
}

#[test]
fn held_mail_comes_first_when_an_earlier_message_of_the_tick_ends_the_hold() {
    let chart = chart()
        .state::<A>(|s| {
            s.hold_while(|cx| cx.context.is_empty());
            s.on::<Go>().forced().run(|cx, _| say("free")(cx));
            s.on::<Note>().run(log_note).to::<B>();
        })
        .state::<B>(|s| _ = s.on::<Note>().run(log_note));
    let (mut game, npc) = Game::started(chart);
    game.tell(npc, Note(1));
    game.fsm.send(npc, Go);
    assert_eq!(game.tell(npc, Note(2)), "free 1 2");
}

#[test]
fn a_held_message_meets_the_state_that_a_forced_edge_led_to() {
    let chart = dodging().root(|s| _ = s.on::<Go>().forced().to::<Staggered>());
    let (mut game, npc) = Game::started(chart);
    game.fsm.send(npc, Note(1));
    assert_eq!(game.tell(npc, Go), "1");
}

#[test]
fn a_held_message_that_the_next_state_does_not_want_is_counted() {
    let chart = dodging().state::<Dead>(|_| {});
    let (mut game, npc) = Game::started(chart);
    game.tell(npc, Note(1));
    game.fsm.force(npc, Dead);
    assert!(timeline(&mut game, 5, ms(16)).is_empty());
    assert_eq!((game.fsm.dropped().unwanted, lost(&game.fsm)), (1, 1));
}

#[test]
fn held_and_deferred_mail_keep_their_common_order() {
    let chart = chart()
        .state::<A>(|s| {
            s.hold_for(Ticks(2)).defer::<Go>();
            s.on::<Note>().run(log_note).to::<B>();
        })
        .state::<B>(|s| {
            s.on::<Note>().run(log_note);
            s.on::<Go>().run(|cx, _| say("go")(cx));
        });
    let (mut game, npc) = Game::started(chart);
    for n in 0..3 {
        game.fsm.send(npc, Note(n));
        game.fsm.send(npc, Go);
    }
    assert_eq!(timeline(&mut game, 3, ms(16)), ["2: 0 go 1 go 2 go"]);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum AlsoFires {
    LegsBefore,
    LegsAfter,
    Body,
}

fn soldier(also: AlsoFires, holds: bool) -> ChartBuilder<Npc> {
    let legs = |s: &mut StateBuilder<Npc, Legs>| {
        s.state::<Walking>(|s| _ = s.on::<Go>().to::<Running>()).state::<Running>(|_| {});
        if also != AlsoFires::Body {
            s.on::<Fire>().run(|cx, _| say("flinch")(cx));
        }
    };
    let arms = |s: &mut StateBuilder<Npc, Arms>| {
        s.state::<Reloading>(|s| {
            s.on::<Reloaded>().forced().to::<Ready>();
            if holds {
                s.hold_while(|_| true).on::<Fire>().to::<Firing>();
            } else {
                s.defer::<Fire>();
            }
        });
        s.state::<Ready>(|s| _ = s.on::<Fire>().to::<Firing>());
        s.state::<Firing>(|s| _ = s.enter(say("bang")));
    };
    chart().state::<Body>(|s| {
        s.parallel();
        match also {
            AlsoFires::LegsBefore => _ = s.state(legs).state(arms),
            AlsoFires::LegsAfter => _ = s.state(arms).state(legs),
            AlsoFires::Body => {
                s.state(arms).state(legs).on::<Fire>().run(|cx, _| say("flinch")(cx));
            }
        }
    })
}

#[test]
fn a_region_gets_the_message_it_kept_and_the_others_get_it_once() {
    for also in [AlsoFires::LegsBefore, AlsoFires::LegsAfter, AlsoFires::Body] {
        for holds in [false, true] {
            let (mut game, npc) = Game::started(soldier(also, holds));
            let log = [game.tell(npc, Fire), game.tell(npc, Go), game.tell(npc, Reloaded)];
            // A state around the waiting one has its turn with that region.
            let is_around = also == AlsoFires::Body;
            let right = if is_around { ["", "", "flinch bang"] } else { ["flinch", "", "bang"] };
            assert_eq!(log, right, "{also:?}, holding: {holds}");
            assert!(game.has::<Firing>(npc));
            assert_eq!((game.tick().as_str(), lost(&game.fsm)), ("", 0));
        }
    }
}

#[test]
fn two_regions_that_defer_a_message_each_get_it_in_their_own_time() {
    let chart = chart().state::<Body>(|s| {
        s.parallel().state::<Arms>(|s| {
            s.state::<A>(|s| _ = s.defer::<Note>().on::<Go>().to::<B>());
            s.state::<B>(|s| _ = s.on::<Note>().run(|cx, n| say(format!("arms{}", n.0))(cx)));
        });
        s.state::<Legs>(|s| {
            s.state::<C>(|s| _ = s.defer::<Note>().on::<Back>().to::<D>());
            s.state::<D>(|s| _ = s.on::<Note>().run(|cx, n| say(format!("legs{}", n.0))(cx)));
        });
    });
    let (mut game, npc) = Game::started(chart);
    assert_eq!([game.tell(npc, Note(1)), game.tell(npc, Note(2))], ["", ""]);
    assert_eq!(game.tell(npc, Back), "legs1 legs2");
    assert_eq!(game.tell(npc, Note(3)), "legs3");
    assert_eq!(game.tell(npc, Go), "arms1 arms2 arms3");
}

#[test]
fn a_parents_held_edge_is_taken_though_one_region_has_handled_the_message() {
    let chart = chart().state::<P>(|s| {
        s.hold_for(Ticks(2)).on::<Fire>().to::<Firing>();
        s.state::<Body>(|s| {
            s.parallel().state::<Arms>(|_| {});
            s.state::<Legs>(|s| _ = s.on::<Fire>().run(|cx, _| say("flinch")(cx)));
        });
    });
    let (mut game, npc) = Game::started(chart.state::<Firing>(|s| _ = s.enter(say("bang"))));
    assert_eq!([game.tell(npc, Fire), game.tick(), game.tick()], ["flinch", "bang", ""]);
}

#[test]
fn a_long_queue_of_deferred_jobs_is_no_runaway_chain_wherever_they_came_from() {
    for source in ["system", "hook", "mail"] {
        let chart = chart()
            .state::<A>(|s| {
                s.defer::<Note>().on::<Go>().to::<B>();
                s.on::<Back>().run(|cx, _| cx.raise(Note(cx.clock.ticks() as u32 - 1)));
                if source == "system" {
                    s.system::<()>(|cx, ()| cx.raise(Note(cx.clock.ticks() as u32 - 1)));
                }
            })
            .state::<B>(|s| _ = s.on::<Note>().run(log_note).reenter());
        let mut game = Game::new(chart);
        let npc = game.spawn();
        for n in 0..100 {
            _ = match source {
                "system" => game.tick(),
                "hook" => game.tell(npc, Back),
                _ => game.tell(npc, Note(n)),
            };
        }
        assert_eq!(game.tell(npc, Go), numbers(0..100), "from {source}");
    }
}

#[test]
fn many_messages_raised_by_one_hook_or_system_all_arrive() {
    let chart = listener().root(|s| {
        s.on::<Go>().run(|cx, _| (0..200).for_each(|n| cx.raise(Note(n))));
    });
    let (mut game, npc) = Game::started(chart);
    assert_eq!(game.tell(npc, Go), numbers(0..200));

    let mut game = Game::new(crate::game::chart().state::<A>(|s| {
        s.system::<()>(|cx, ()| (0..200).for_each(|n| cx.raise(Note(n))));
        s.on::<Note>().run(log_note);
    }));
    game.spawn();
    assert_eq!(game.tick(), numbers(0..200));
}

#[test]
fn what_a_system_raised_is_dropped_if_its_state_has_been_left() {
    for target in ["B", "C"] {
        let chart = chart()
            .state::<D>(|s| _ = s.on::<Go>().to::<A>())
            .state::<A>(|s| {
                s.system::<()>(|cx, ()| cx.raise(Arrived));
                s.on::<Arrived>().run(|cx, _| say("arrived in a later A")(cx));
            })
            .state::<B>(|s| _ = s.on::<Arrived>().run(|cx, _| say("arrived in B")(cx)))
            .state::<C>(|s| _ = s.always().to::<A>());
        let (mut game, npc) = Game::started(chart);
        game.fsm.force(npc, game.fsm.chart().find(target).unwrap());
        assert_eq!((game.tell(npc, Go).as_str(), lost(&game.fsm)), ("", 1));
    }
}

#[test]
fn what_a_parents_system_raised_survives_a_change_of_child() {
    let chart = chart().state::<P>(|s| {
        s.system::<()>(|cx, ()| cx.raise(Arrived));
        s.state::<A>(|_| {}).state::<B>(|s| _ = s.on::<Arrived>().run(|cx, _| say("arrived")(cx)));
    });
    let (mut game, npc) = Game::started(chart);
    game.fsm.force(npc, B);
    assert_eq!(game.tick(), "arrived");
}

#[test]
fn phases_without_advance_are_a_fault_and_lose_no_mail() {
    for ticks_before in [0, 2] {
        let mut game = Game::new(listener());
        let npc = game.spawn();
        timeline(&mut game, ticks_before, ms(16));
        game.fsm.send(npc, Note(1));
        let results = Phase::ALL.map(|phase| game.fsm.run(phase, &mut game.world, &mut game.log));
        let faults: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        assert!(faults.iter().any(|faults| faults.to_string().contains("advance")), "{faults:?}");
        assert_eq!(game.tick(), "1");
    }
}

#[test]
fn mail_that_waits_for_an_entity_is_counted_however_its_life_ends() {
    for end in ["stop", "restart", "start", "despawn"] {
        let chart = dodging().root(|s| _ = s.defer::<Go>());
        let (mut game, npc) = Game::started(chart);
        game.fsm.send(npc, Go);
        game.fsm.send_after(npc, ms(100), Back);
        game.tell(npc, Note(1));
        match end {
            "stop" => game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap(),
            "restart" => game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap(),
            "start" => game.world.insert_one(npc, Start::<Npc>::default()).unwrap(),
            _ => game.world.despawn(npc).unwrap(),
        }
        assert!(timeline(&mut game, 20, ms(16)).is_empty());
        assert_eq!((game.fsm.dropped().undeliverable, lost(&game.fsm)), (3, 3), "{end}");
    }
}
