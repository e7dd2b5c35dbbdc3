//! Nesting, regions, history, final states and immediate edges.

use crate::game::*;

units!(X Ready Begin Outcome Minus Special G Equip Normal Tool Action Idle Move Shallow Deep);

#[test]
fn entering_a_child_skips_the_initial_one() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<X>(|s| {
                logged(s);
                s.on::<Go>().to::<B>();
            })
            .state::<P>(|s| logged(s.state::<A>(logged).state::<B>(logged))),
    );
    assert_eq!(game.tell(npc, Go), "-X +P +B");
    assert!(game.has::<P>(npc) && game.has::<B>(npc) && !game.has::<A>(npc) && !game.has::<X>(npc));
}

#[test]
fn the_innermost_state_takes_a_message_first() {
    let (mut game, npc) = Game::started(chart().state::<Ready>(|s| {
        s.on::<Minus>().run(|cx, _| say("outer")(cx));
        s.state::<Begin>(|s| _ = s.on::<Minus>().run(|cx, _| say("inner")(cx)).to::<Outcome>());
        s.state::<Outcome>(|_| {});
    }));
    assert_eq!([game.tell(npc, Minus), game.tell(npc, Minus)], ["inner", "outer"]);
}

#[test]
fn an_edge_to_a_child_leaves_the_parent_alone_unless_it_reenters() {
    let (mut game, npc) = Game::started(chart().state::<P>(|s| {
        logged(s.state::<A>(logged).state::<B>(logged));
        s.on::<Go>().to::<B>();
        s.on::<Back>().to::<A>().reenter();
    }));
    assert_eq!(
        [game.tell(npc, Go), game.tell(npc, Go), game.tell(npc, Back)],
        ["-A +B", "", "-B -P +P +A"]
    );
}

fn equipment() -> ChartBuilder<Npc> {
    chart()
        .state::<Special>(|s| {
            s.on::<Go>().to::<Tool>();
            s.on::<Back>().to::<G>();
            s.on::<Minus>().to::<Tool>().to::<Move>();
        })
        .state::<G>(|s| {
            s.parallel().on::<Died>().to::<Move>();
            s.state::<Equip>(|s| {
                _ = s.state::<Normal>(|s| _ = s.on::<Go>().to::<Tool>()).state::<Tool>(logged)
            });
            s.state::<Action>(|s| {
                s.state::<Idle>(|s| _ = s.on::<Go>().to::<Move>()).state::<Move>(logged);
                s.on::<Note>().guard(|cx, _| cx.is_in(Tool)).run(log_note);
            });
        })
}

#[test]
fn entering_one_region_enters_the_others_by_default() {
    let (mut game, npc) = Game::started(equipment());
    game.tell(npc, Go);
    assert_eq!(game.states(npc), "G Equip Tool Action Idle");
    assert!(game.world.satisfies::<(&G, &Equip, &Tool, &Action, &Idle)>(npc));
}

#[test]
fn an_edge_can_have_a_target_in_each_region() {
    let (mut game, npc) = Game::started(equipment());
    assert_eq!(game.tell(npc, Minus), "+Tool +Move");
}

#[test]
fn one_message_moves_every_region_that_handles_it() {
    let (mut game, npc) = Game::started(equipment());
    game.tell(npc, Back);
    assert_eq!(game.tell(npc, Go), "+Tool +Move");
    assert_eq!(game.fsm.changes().count(), 2);
}

#[test]
fn an_edge_of_a_parallel_state_disturbs_only_the_region_it_leads_into() {
    let (mut game, npc) = Game::started(equipment());
    game.tell(npc, Go);
    game.pass(ms(7));
    assert_eq!(game.tell(npc, Died), "+Move");
    let ages =
        game.fsm.inspect(&game.world, npc).unwrap().states.into_iter().map(|state| state.1.time());
    assert_eq!(ages.collect::<Vec<_>>(), [7, 7, 7, 7, 0].map(ms));
}

#[test]
fn a_guard_can_ask_about_another_region() {
    let (mut game, npc) = Game::started(equipment());
    game.tell(npc, Back);
    assert_eq!(game.tell(npc, Note(1)), "");
    game.tell(npc, Go);
    assert_eq!(game.tell(npc, Note(2)), "2");
}

#[test]
fn history_returns_to_where_a_suspended_state_was() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<P>(|s| {
                s.history::<Deep>(History::Deep);
                s.on::<Died>().push::<X>();
                s.state::<A>(|s| _ = s.on::<Go>().to::<D>());
                s.state::<B>(|s| _ = s.state::<C>(|_| {}).state::<D>(|_| {}));
            })
            .state::<X>(|s| _ = s.on::<Back>().to::<Deep>()),
    );
    game.tell(npc, Go);
    game.tell(npc, Died);
    assert_eq!(game.states(npc), "X");
    game.tell(npc, Back);
    assert_eq!(game.states(npc), "P B D");
}

#[test]
fn every_history_remembers_when_a_suspension_ends_without_a_pop() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<P>(|s| {
                s.history::<Deep>(History::Deep);
                s.on::<Died>().push::<X>();
                s.state::<A>(|s| {
                    s.on::<Go>().push::<D>();
                    s.on::<Minus>().to::<Shallow>();
                });
                s.state::<B>(|s| {
                    s.history::<Shallow>(History::Shallow);
                    s.state::<C>(|_| {}).state::<D>(|_| {});
                });
            })
            .state::<X>(|s| _ = s.on::<Back>().to::<A>()),
    );
    game.tell(npc, Go);
    game.tell(npc, Died);
    game.tell(npc, Back);
    assert_eq!(game.states(npc), "P A");
    game.tell(npc, Minus);
    assert_eq!(game.states(npc), "P B D");
}

#[test]
fn history_returns_to_the_child_or_to_the_leaf() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<X>(|s| {
                s.on::<Minus>().to::<Shallow>();
                s.on::<Back>().to::<Deep>();
            })
            .state::<P>(|s| {
                s.history::<Shallow>(History::Shallow).to::<B>();
                s.history::<Deep>(History::Deep);
                s.on::<Died>().to::<X>();
                s.state::<A>(|s| _ = s.on::<Go>().to::<D>());
                s.state::<B>(|s| _ = s.state::<C>(|_| {}).state::<D>(|_| {}));
            }),
    );
    let fresh = game.spawn();
    game.tell(fresh, Minus);
    game.tell(npc, Back);
    assert_eq!([game.states(fresh), game.states(npc)], ["P B C", "P A"]);
    game.tell(npc, Go);
    game.tell(npc, Died);
    game.tell(npc, Back);
    assert_eq!(game.states(npc), "P B D");
    game.tell(npc, Died);
    game.tell(npc, Minus);
    assert_eq!(game.states(npc), "P B C");
}

#[test]
fn a_parallel_state_is_done_when_all_its_regions_are() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<G>(|s| {
                s.parallel().on_done().to::<X>();
                s.state::<Equip>(|s| {
                    _ = s
                        .state::<A>(|s| _ = s.on::<Go>().to::<B>())
                        .state::<B>(|s| _ = s.final_state())
                });
                s.state::<Action>(|s| {
                    _ = s
                        .state::<C>(|s| _ = s.on::<Back>().to::<D>())
                        .state::<D>(|s| _ = s.final_state())
                });
            })
            .state::<X>(logged),
    );
    assert_eq!([game.tell(npc, Go), game.tell(npc, Back)], ["", "+X"]);
}

#[test]
fn a_chain_of_immediate_edges_ends_in_one_tick() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.exit(say("-A")).on::<Go>().to::<B>())
            .state::<B>(|s| {
                logged(s);
                s.always().to::<C>();
            })
            .state::<C>(|s| {
                logged(s);
                s.always().to::<D>();
            })
            .state::<D>(logged),
    );
    assert_eq!(game.tell(npc, Go), "-A +B -B +C -C +D");
}

#[test]
fn an_immediate_edge_is_checked_after_a_step_that_only_acts() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Alive>(|s| {
                s.on::<Note>().run(log_note);
                s.always().guard(|cx| cx.context.len() == 2).to::<Dead>();
            })
            .state::<Dead>(logged),
    );
    (1..=3).for_each(|note| game.fsm.send(npc, Note(note)));
    assert_eq!(game.tick(), "1 2 +Dead");
}

#[test]
fn a_chart_can_be_put_together_from_names_and_a_pool_of_markers() {
    let pool = [DynMarker::of::<A>(), DynMarker::of::<B>()];
    let table = [("calm", "poke", "angry"), ("angry", "feed", "calm")];
    let (mut game, npc) = Game::started(chart().root(|root| {
        for (marker, (name, key, target)) in pool.into_iter().zip(table) {
            root.state_named(name, marker, |s| _ = s.on_value(key.to_string()).to_named(target));
        }
    }));
    game.tell(npc, "poke".to_string());
    assert!(game.states(npc) == "angry" && game.has::<B>(npc));
}
