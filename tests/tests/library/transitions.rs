//! What one transition does, and which of several wins.

use crate::game::*;

units!(Chase Attack Hit Stunned MidAir Jump WallJump);

#[test]
fn hooks_see_old_markers_before_the_move_and_new_ones_after() {
    let look = |moment: &'static str| {
        move |cx: &mut Cx<Npc>| {
            let has = (cx.get::<&A>().is_ok(), cx.get::<&B>().is_ok());
            assert_eq!(has, (cx.is_in(A), cx.is_in(B)));
            if cx.cause() == Cause::Message {
                assert_eq!((cx.source(), cx.target()), (cx.chart().id(A), cx.chart().id(B)));
                cx.context.push(format!("{moment}{has:?}"));
            }
        }
    };
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| {
                _ = s.exit(look("exit")).on::<Go>().run(move |cx, _| look("action")(cx)).to::<B>()
            })
            .state::<B>(|s| _ = s.enter(look("enter"))),
    );
    assert_eq!(game.tell(npc, Go), "exit(true, false) action(true, false) enter(false, true)");
}

#[test]
fn an_enter_hook_can_tell_how_its_state_was_reached() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.on::<Jump>().to::<MidAir>();
                s.on::<WallJump>().to::<MidAir>();
                s.after(Ticks(1)).to::<MidAir>();
            })
            .state::<MidAir>(|s| {
                s.enter(|cx| {
                    let by = (cx.message::<Jump>().is_ok(), cx.message::<WallJump>().is_ok());
                    cx.context.push(format!("{}{by:?}", cx.cause()));
                });
            }),
    );
    let crowd = game.crowd(3);
    game.tick();
    game.fsm.send(crowd[0], Jump);
    assert_eq!(
        game.tell(crowd[1], WallJump),
        "message(true, false) message(false, true) timeout(false, false)"
    );
}

#[test]
fn the_first_request_wins_and_a_corpse_does_not_attack() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Chase>(|s| {
                _ = s.system::<()>(|cx, ()| {
                    if cx.clock.ticks() > 1 {
                        cx.request(Attack)
                    }
                })
            })
            .state::<Attack>(logged)
            .state::<Dead>(logged),
    );
    game.fsm.request(npc, Chase, Dead);
    assert_eq!(game.tick(), "+Dead");
}

#[test]
fn a_request_is_dropped_if_its_state_was_left_even_for_a_moment() {
    let (mut game, npc) = Game::started(toggle().state::<C>(logged));
    game.fsm.request(npc, A, C);
    game.fsm.send(npc, Go);
    assert_eq!(game.tell(npc, Back), "-A +B -B +A");
}

#[test]
fn of_two_requests_from_a_parent_the_first_wins() {
    let (mut game, npc) = Game::started(
        chart().state::<P>(|s| _ = s.state::<A>(logged).state::<B>(logged).state::<C>(logged)),
    );
    game.fsm.request(npc, P, B);
    game.fsm.request(npc, P, C);
    assert_eq!(game.tick(), "-A +B");
}

#[test]
fn forcing_needs_no_source_and_takes_a_state_chosen_at_run_time() {
    let (mut game, npc) = Game::started(toggle().state::<C>(logged));
    let target = game.fsm.chart().find("C").unwrap();
    game.fsm.force(npc, target);
    assert_eq!(game.tell(npc, Go), "-A +B -B +C");
}

#[test]
fn a_hecs_loop_can_read_the_state_and_request_while_it_holds_its_query() {
    let (mut game, npc) = Game::started(toggle());
    game.pass(ms(40));
    for (entity, agent) in game.world.query_mut::<(Entity, &Agent<Npc>)>() {
        assert_eq!((game.fsm.chart().name(agent.state()), agent.previous()), ("A", None));
        assert_eq!(agent.in_state_for(game.fsm.clock()).time(), ms(40));
        game.fsm.request(entity, agent.state(), B);
    }
    game.pass(ms(1));
    game.pass(ms(2));
    let agent = *game.world.get::<&Agent<Npc>>(npc).unwrap();
    assert_eq!(
        (Some(agent.state()), agent.previous()),
        (game.fsm.chart().id(B), game.fsm.chart().id(A))
    );
    let stay = agent.in_state_for(game.fsm.clock());
    assert_eq!((stay.time(), stay.ticks()), (ms(2), 1));
}

#[test]
fn an_edge_can_compute_its_target() {
    let to_previous = |cx: &mut Cx<Npc>| {
        let agent = cx.get::<&Agent<Npc>>()?;
        Ok(agent.previous().unwrap_or(agent.state()))
    };
    let (mut game, npc) =
        Game::started(toggle().root(|s| _ = s.on::<Hit>().to_computed(to_previous)));
    assert_eq!(
        [game.tell(npc, Hit), game.tell(npc, Go), game.tell(npc, Hit)],
        ["", "-A +B", "-B +A"]
    );
}

#[test]
fn a_second_hit_extends_a_stun_only_if_the_edge_reenters() {
    for (reenter, recovery) in [(false, 1000), (true, 1500)] {
        let (mut game, npc) = Game::started(
            chart().state::<A>(|s| _ = s.on::<Hit>().to::<Stunned>()).state::<Stunned>(|s| {
                let hit = s.on::<Hit>().run(|cx, _| say("ouch")(cx)).to::<Stunned>();
                if reenter {
                    hit.reenter();
                }
                s.after(ms(1000)).to::<A>();
            }),
        );
        game.tell(npc, Hit);
        game.pass(ms(500));
        assert_eq!(game.tell(npc, Hit), "ouch");
        while game.has::<Stunned>(npc) {
            game.pass(ms(100));
        }
        assert_eq!(game.fsm.clock().time(), ms(recovery));
    }
}

#[test]
fn a_standing_condition_neither_repeats_nor_lets_a_later_one_in() {
    let (mut game, _) = Game::started(chart().state::<P>(|s| {
        s.when::<()>(|cx, ()| cx.clock.ticks() > 1).run(say("first")).to::<B>();
        s.when::<()>(|cx, ()| cx.clock.ticks() > 1).to::<C>();
        s.state::<A>(|_| {}).state::<B>(logged).state::<C>(logged);
    }));
    assert_eq!([game.tick(), game.tick(), game.tick()], ["first +B", "", ""]);
}

#[test]
fn mail_comes_before_systems_and_no_entity_runs_both_sides() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| {
                s.update(say("a"));
                s.on::<Go>().to::<B>();
            })
            .state::<B>(|s| {
                s.update(say("b"));
                s.poll().to::<C>();
            })
            .state::<C>(|s| _ = s.update(say("c"))),
    );
    assert_eq!([game.tell(npc, Go), game.tick()], ["b", "c"]);
}

#[test]
fn a_handler_may_despawn_itself_or_an_entity_with_a_move_pending() {
    struct Kill(Entity);
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                _ = s.on::<Kill>().run(|cx, kill| Ok(cx.world.despawn(kill.0)?)).to::<B>()
            })
            .state::<B>(|s| _ = s.enter(|cx| cx.context.push(cx.entity.id().to_string()))),
    );
    let crowd = game.crowd(6);
    game.tick();
    for (npc, victim) in [(0, 0), (1, 5), (2, 1), (3, 4), (4, 3)] {
        game.fsm.send(crowd[npc], Kill(crowd[victim]));
    }
    assert_eq!(game.tick(), "2 3");
    assert_eq!((game.world.len(), game.fsm.population(B), game.fsm.changes().count()), (2, 2, 2));
}

#[test]
fn a_hook_can_change_an_ally_in_any_state() {
    struct Health(i32);
    let heal = |cx: &mut Cx<Npc>, ally: &Entity| {
        let own = cx.get::<&mut Health>()?.0;
        cx.world.get::<&mut Health>(*ally)?.0 += own;
        Ok(())
    };
    let mut game = Game::new(toggle().root(|s| _ = s.on::<Entity>().run(heal)));
    let [medic, same, other] = [A.into(), A.into(), B.into()]
        .map(|state: StateRef| game.world.spawn((Health(1), Start::<Npc>::at(state))));
    game.fsm.send(medic, same);
    game.tell(medic, other);
    assert_eq!([same, other].map(|ally| game.world.get::<&Health>(ally).unwrap().0), [2, 2]);
}

#[test]
fn state_data_is_built_from_the_message_and_removed_on_exit() {
    let (mut game, npc) = Game::started(
        chart().state::<A>(|s| _ = s.on::<&str>().to::<Hunting>()).state::<Hunting>(|s| {
            let tell = |cx: &mut Cx<Npc>| {
                let quarry = cx.get::<&Quarry>()?.0.clone();
                cx.context.push(quarry);
                Ok(())
            };
            s.data(|cx| Ok(Quarry(cx.message::<&str>()?.to_string()))).enter(tell).exit(tell);
            s.on::<&str>().reenter();
            s.on::<Back>().to::<A>();
        }),
    );
    assert_eq!(
        [game.tell(npc, "fox"), game.tell(npc, "hare"), game.tell(npc, Back)],
        ["fox", "fox hare", "hare"]
    );
    assert!(!game.has::<Quarry>(npc));
}

#[test]
fn changes_list_each_transition_once() {
    let mut game = Game::new(toggle());
    let npc = game.spawn();
    let changes = |game: &Game| -> Vec<_> {
        let name = |state: Option<StateId>| state.map_or("", |state| game.fsm.chart().name(state));
        game.fsm
            .changes()
            .map(|change| format!("{}>{} {}", name(change.from), name(change.to), change.cause))
            .collect()
    };
    game.tell(npc, Go);
    game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap();
    assert_eq!(changes(&game), [">A start", "A>B message"]);
    game.tick();
    assert_eq!(changes(&game), ["B> stop"]);
    game.tick();
    assert_eq!(changes(&game), [""; 0]);
}

#[test]
fn a_game_can_put_its_own_work_between_the_phases() {
    let (mut game, npc) = Game::started(toggle());
    game.fsm.send(npc, Go);
    game.fsm.advance(ms(1));
    for phase in Phase::ALL {
        game.fsm.run(phase, &mut game.world, &mut game.log).unwrap();
        if phase == Phase::Mail {
            assert!(game.has::<B>(npc));
            game.fsm.request(npc, B, A);
        }
    }
    assert_eq!(game.take_log(), "-A +B -B +A");
}

#[test]
fn a_condition_moves_just_those_that_meet_it_in_a_crowd_of_any_size() {
    struct Chosen(bool);
    let patterns: [fn(usize, usize) -> bool; 3] =
        [|_, _| true, |at, size| at == 0 || at + 1 == size, |at, _| at % 67 < 2];
    for size in [1, 16, 17, 1023, 1024, 1025, 2049] {
        for is_chosen in patterns {
            let mut game = Game::new(
                chart()
                    .state::<A>(|s| _ = s.when::<&Chosen>(|_, chosen| chosen.0).to::<B>())
                    .state::<B>(|_| {}),
            );
            let spawn =
                |at| game.world.spawn((Start::<Npc>::default(), Chosen(is_chosen(at, size))));
            let crowd: Vec<_> = (0..size).map(spawn).collect();
            // The second tick has fewer verdicts than the first has left behind.
            for _ in 0..2 {
                game.tick();
                let moved = crowd.iter().map(|&npc| game.has::<B>(npc));
                assert!(moved.eq((0..size).map(|at| is_chosen(at, size))), "among {size}");
            }
            assert_eq!(game.fsm.changes().count(), 0);
        }
    }
}
