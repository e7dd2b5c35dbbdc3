//! Law 6: an edge changes what it names, and strands nothing.

use crate::{game::*, tools::*};

units!(Form Stage Mode Waiting Mind Work Fleeing Idle);

/// `Form[Stage{A, B} | Mode{C, D}]`, with `Mode` in `D` and an empty log.
fn boss(stage: impl FnOnce(&mut StateBuilder<Npc, Stage>)) -> (Game, Entity) {
    let (mut game, npc) = Game::started(chart().state::<Form>(|s| {
        logged(s);
        s.parallel().state::<Stage>(|s| {
            logged(s);
            s.state::<A>(logged).state::<B>(logged);
            stage(s);
        });
        s.state::<Mode>(|s| {
            logged(s);
            s.state::<C>(|s| _ = s.on::<Back>().to::<D>()).state::<D>(logged);
        });
    }));
    game.tell(npc, Back);
    (game, npc)
}

#[test]
fn a_region_that_reenters_itself_leaves_the_others_alone() {
    let (mut game, npc) = boss(|s| _ = s.on::<Go>().to::<B>().reenter());
    assert_eq!(game.tell(npc, Go), "-A -Stage +Stage +B");
    assert_eq!(game.states(npc), "Form Stage B Mode D");

    let (mut game, npc) = boss(|s| _ = s.on::<Go>().to::<Stage>().reenter());
    assert_eq!(game.tell(npc, Go), "-A -Stage +Stage +A");
}

#[test]
fn a_regions_repeating_timeout_leaves_the_others_alone() {
    let (mut game, npc) = boss(|s| _ = s.after(secs(1)).reenter());
    let again = "-A -Stage +Stage +A";
    assert_eq!(timeline(&mut game, 4, ms(500)), [format!("2: {again}"), format!("4: {again}")]);
    assert_eq!(game.states(npc), "Form Stage A Mode D");
}

#[test]
fn naming_the_parallel_state_reenters_every_region() {
    let (mut game, npc) = boss(|s| _ = s.on::<Go>().to::<Form>().reenter());
    assert_eq!(game.tell(npc, Go), "-D -Mode -A -Stage -Form +Form +Stage +A +Mode");
}

#[test]
fn an_edge_into_another_region_changes_only_that_region() {
    for way in ["edge", "request", "force", "computed"] {
        let (mut game, npc) = Game::started(chart().state::<Form>(|s| {
            s.parallel().state::<Stage>(|s| {
                s.state::<Waiting>(|s| {
                    logged(s);
                    s.after(secs(1)).run(say("rang"));
                    s.on::<Go>().to::<D>();
                    s.on::<Back>().to_computed(|cx| cx.chart().id(D).unwrap());
                });
            });
            s.state::<Mode>(|s| _ = s.state::<C>(logged).state::<D>(logged));
            s.state::<P>(logged);
        }));
        timeline(&mut game, 5, ms(100));
        match way {
            "edge" => game.fsm.send(npc, Go),
            "request" => game.fsm.request(npc, Waiting, D),
            "force" => game.fsm.force(npc, D),
            _ => game.fsm.send(npc, Back),
        }
        assert_eq!(timeline(&mut game, 15, ms(100)), ["1: -C +D", "5: rang"], "{way}");
    }
}

#[test]
fn an_edge_with_targets_in_two_regions_leaves_the_third_alone() {
    let (mut game, npc) = Game::started(chart().state::<Form>(|s| {
        s.parallel().state::<Stage>(|s| {
            s.state::<A>(|s| _ = s.on::<Go>().to::<B>().to::<D>()).state::<B>(logged);
        });
        s.state::<P>(logged).state::<Mode>(|s| _ = s.state::<C>(logged).state::<D>(logged));
    }));
    assert_eq!(game.tell(npc, Go), "-C +B +D");
}

/// `Mind{Work, Fleeing, Idle, Waiting}`, after `Work` has pushed `Fleeing`.
fn fleeing() -> (Game, Entity) {
    let chart = chart().state::<Mind>(|s| {
        s.on::<Died>().to::<Idle>();
        s.state::<Work>(|s| {
            logged(s);
            s.on::<Go>().push::<Fleeing>();
        });
        s.state::<Fleeing>(|s| {
            logged(s);
            s.on::<Back>().to::<Work>();
            s.on::<Go>().to::<Waiting>();
            s.on::<Note>().push::<Waiting>();
        });
        s.state::<Idle>(logged).state::<Waiting>(|s| {
            logged(s);
            s.on::<Go>().pop();
            s.on::<Back>().to::<Work>();
        });
    });
    let (mut game, npc) = Game::started(chart.root(|s| _ = s.on::<Dead>().to::<Idle>()));
    assert_eq!(game.tell(npc, Go), "<Work +Fleeing");
    (game, npc)
}

fn depth(game: &Game, npc: Entity) -> usize {
    game.fsm.inspect(&game.world, npc).unwrap().stack.len()
}

#[test]
fn a_move_ordered_from_above_ends_what_was_suspended() {
    let ways: [fn(&mut Game, Entity); 4] = [
        |game, npc| game.fsm.send(npc, Died),
        |game, npc| game.fsm.send(npc, Dead),
        |game, npc| game.fsm.force(npc, Idle),
        |game, npc| game.fsm.request(npc, Mind, Idle),
    ];
    for (way, order) in ways.into_iter().enumerate() {
        let (mut game, npc) = fleeing();
        order(&mut game, npc);
        assert_eq!(game.tick(), "-Fleeing -Work +Idle", "way {way}");
        assert_eq!(depth(&game, npc), 0);
    }
}

#[test]
fn a_move_ordered_from_above_ends_every_suspension_latest_first() {
    let (mut game, npc) = fleeing();
    game.tell(npc, Note(0));
    assert_eq!(game.tell(npc, Died), "-Waiting -Fleeing -Work +Idle");
}

#[test]
fn entering_a_suspended_state_ends_its_suspension() {
    let (mut game, npc) = fleeing();
    for _ in 0..200 {
        assert_eq!(game.tell(npc, Back), "-Fleeing -Work +Work");
        assert_eq!(depth(&game, npc), 0);
        game.tell(npc, Go);
    }
}

#[test]
fn entering_a_state_deep_in_the_stack_strands_nothing_above_it() {
    let (mut game, npc) = fleeing();
    game.tell(npc, Note(0));
    assert_eq!(game.tell(npc, Back), "-Waiting -Fleeing -Work +Work");
    assert_eq!(depth(&game, npc), 0);
}

#[test]
fn two_states_that_push_each_other_do_not_fill_the_stack() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.on::<Go>().push::<B>())
            .state::<B>(|s| _ = s.on::<Go>().push::<A>()),
    );
    for _ in 0..200 {
        game.tell(npc, Go);
        assert!(depth(&game, npc) <= 1);
    }
}

#[test]
fn a_plain_edge_from_a_pushed_state_to_a_third_keeps_the_stack() {
    let (mut game, npc) = fleeing();
    assert_eq!(game.tell(npc, Go), "-Fleeing +Waiting");
    assert_eq!(game.tell(npc, Go), "-Waiting >Work");
}

#[test]
fn forcing_one_region_keeps_the_stack_of_another() {
    let (mut game, npc) = Game::started(chart().state::<Form>(|s| {
        s.parallel().state::<Stage>(|s| {
            s.state::<A>(|s| _ = s.resume(say("resumed")).on::<Go>().push::<B>());
            s.state::<B>(|s| _ = s.on::<Go>().pop());
        });
        s.state::<Mode>(|s| _ = s.state::<C>(|_| {}).state::<D>(|_| {}));
    }));
    game.fsm.force(npc, D);
    game.tell(npc, Go);
    assert_eq!(game.tell(npc, Go), "resumed");
}

#[test]
fn a_final_state_may_keep_its_own_edges() {
    let (mut game, npc) = Game::started(chart().state::<P>(|s| {
        s.state::<A>(|s| _ = s.final_state().on::<Go>().to::<B>()).state::<B>(|_| {});
    }));
    game.tell(npc, Go);
    assert_eq!(game.states(npc), "P B");
}

#[test]
fn a_timeout_or_condition_that_does_nothing_is_a_build_error() {
    let idle: [fn(&mut StateBuilder<Npc, Waiting>); 5] = [
        |s| _ = s.after(secs(1)),
        |s| _ = s.after_computed(|_| Ok(Ticks(1))),
        |s| _ = s.when::<()>(|_, ()| true),
        |s| _ = s.poll(),
        |s| _ = s.always(),
    ];
    for (way, declare) in idle.into_iter().enumerate() {
        let error = chart().state(declare).build().err().unwrap_or_else(|| panic!("{way} builds"));
        assert!(error.to_string().contains("Waiting"), "{error}");
    }
    assert!(chart().state::<A>(|s| _ = s.on::<Go>()).build().is_ok(), "it swallows the message");
}
