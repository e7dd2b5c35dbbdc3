//! Giving a running machine another chart.

use crate::{
    game::*,
    saves::save,
    snapshots::{in_full_swing, play, rich},
};

/// Swaps, and returns what the hooks have logged and what the swap reports.
#[track_caller]
fn swap(game: &mut Game, chart: ChartBuilder<Npc>) -> [String; 2] {
    let swapped = try_swap(game, chart).unwrap();
    [game.take_log(), swapped.to_string()]
}

fn try_swap(game: &mut Game, chart: ChartBuilder<Npc>) -> Result<Swapped, PersistError> {
    game.fsm.swap_chart(&mut game.world, &mut game.log, chart.build().unwrap())
}

const NOBODY: [&str; 2] = ["", "nobody moved"];

fn waits(millis: u64) -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.after(ms(millis)).to::<B>()).state::<B>(logged)
}

fn hunt(s: &mut StateBuilder<Npc, Hunting>) {
    logged(s.data(|_| Quarry("fox".into())));
}

#[test]
fn swapping_in_an_equal_chart_every_tick_changes_nothing() {
    let (mut plain, mut swapped) = (in_full_swing(0), in_full_swing(0));
    let order = |game: &Game| game.world.iter().map(|entity| entity.entity()).collect::<Vec<_>>();
    for tick in 0..150 {
        assert_eq!(swap(&mut swapped, rich()), NOBODY);
        assert!(swapped.fsm.changes().eq(plain.fsm.changes()), "at tick {tick}");
        assert_eq!(play(&mut swapped), play(&mut plain), "at tick {tick}");
        assert_eq!((save(&swapped), order(&swapped)), (save(&plain), order(&plain)));
        assert_eq!(swapped.fsm.dropped(), plain.fsm.dropped());
    }
}

#[test]
fn a_retuned_timeout_counts_from_the_entry() {
    for (millis, left) in [(50, 20), (500, 470), (10, 0)] {
        let (mut game, _) = Game::started(waits(100));
        game.pass(ms(30));
        assert_eq!(swap(&mut game, waits(millis)), NOBODY);
        assert!(left == 0 || game.pass(ms(left - 1)).is_empty());
        assert_eq!(game.pass(ms(1)), "+B");
    }
}

#[test]
fn a_new_computed_timeout_counts_from_the_entry() {
    let (mut game, _) = Game::started(waits(1000));
    game.pass(ms(30));
    let computed = chart().state::<A>(|s| _ = s.after_computed(|_| Ok(ms(50))).to::<B>());
    assert_eq!(swap(&mut game, computed.state::<B>(logged)), NOBODY);
    assert_eq!([game.pass(ms(19)), game.pass(ms(1))], ["", "+B"]);
}

#[test]
fn only_a_new_immediate_edge_is_tried() {
    let guarded = |name: &str| {
        let ready = |cx: &mut Cx<Npc>| cx.clock.ticks() > 1;
        chart()
            .state::<A>(|s| _ = s.always().guard(ready).test_name(name).to::<B>())
            .state::<B>(logged)
    };
    let (mut game, _) = Game::started(guarded("is ready"));
    game.tick();
    assert_eq!(swap(&mut game, guarded("is ready")), NOBODY);
    assert_eq!(swap(&mut game, guarded("is eager")), ["+B", "nobody moved"]);
}

#[test]
fn a_removed_state_exits_with_its_data_and_its_parent_stays() {
    let before = chart().state::<P>(|s| {
        logged(s);
        s.state::<Hunting>(|s| {
            hunt(s);
            s.exit(|cx| {
                let quarry = cx.get::<&Quarry>()?.0.clone();
                cx.context.push(quarry);
                Ok(())
            });
        });
    });
    let mut game = Game::new(before);
    let crowd = game.crowd(2);
    game.tick();
    game.pass(ms(5));
    let after =
        chart().state::<D>(logged).state::<P>(|s| logged(s.state::<A>(logged).state::<B>(logged)));
    assert_eq!(
        swap(&mut game, after),
        ["-Hunting fox -Hunting fox +A +A", "2 moved from Hunting to A"]
    );
    assert!(
        !game.has::<Hunting>(crowd[0]) && !game.has::<Quarry>(crowd[0]) && game.has::<A>(crowd[0])
    );
    let ages = game.fsm.inspect(&game.world, crowd[0]).unwrap().states;
    assert_eq!([ages[0].1.time(), ages[1].1.time()], [ms(5), ms(0)]);
    game.tick();
    let changes = game.fsm.changes().map(|change| (change.to, change.cause));
    assert!(changes.eq([(game.fsm.chart().id(A), Cause::Swap); 2]));
}

#[test]
fn an_entity_follows_its_state_to_another_parent() {
    let (mut game, npc) = Game::started(chart().state::<P>(|s| logged(s.state::<A>(logged))));
    let after = chart().state::<P>(|s| logged(s.state::<B>(logged)));
    let after = after.state::<C>(|s| logged(s.state::<D>(logged).state::<A>(logged)));
    assert_eq!(swap(&mut game, after), ["-A -P +C +A", "1 moved from A to A"]);
    assert_eq!(game.states(npc), "C A");
}

#[test]
fn regions_and_children_come_and_go() {
    let regions = |a: bool, b: bool| {
        chart().state::<P>(|s| {
            s.parallel();
            _ = a.then(|| s.state::<A>(logged));
            _ = b.then(|| s.state::<B>(|s| logged(s.state::<C>(logged))));
        })
    };
    let (mut game, npc) = Game::started(regions(false, true));
    game.pass(ms(7));
    assert_eq!(swap(&mut game, regions(true, true))[0], "+A");
    assert_eq!(
        game.world.get::<&Agent<Npc>>(npc).unwrap().state(),
        game.fsm.chart().id(A).unwrap()
    );
    assert_eq!(swap(&mut game, regions(false, true))[0], "-A");
    let agent = *game.world.get::<&Agent<Npc>>(npc).unwrap();
    assert_eq!(
        (game.fsm.chart().name(agent.state()), agent.in_state_for(game.fsm.clock()).time()),
        ("C", ms(7))
    );
    assert_eq!(swap(&mut game, chart().state::<P>(|_| {})), ["-C -B", "1 moved from C to P"]);
    let nested = chart().state::<P>(|s| {
        _ = s.state::<A>(logged).state::<B>(logged).initial().to::<B>().run(say("initial"))
    });
    assert_eq!(swap(&mut game, nested), ["initial +B", "1 moved from P to B"]);
}

#[test]
fn mail_and_data_are_carried_without_being_cloned() {
    struct Parcel(String);
    fn open(cx: &mut Cx<Npc>, parcel: &Parcel) {
        cx.context.push(parcel.0.clone());
    }
    let mut game = Game::new(chart().state::<Hunting>(|s| hunt(s.defer::<Parcel>())));
    let crowd = game.crowd(2);
    game.fsm.broadcast(Parcel("all".into()));
    game.tick();
    game.world.get::<&mut Quarry>(crowd[0]).unwrap().0 = "hare".into();
    let handles =
        ["soon", "never"].map(|text| game.fsm.send_after(crowd[0], ms(1), Parcel(text.into())));
    game.fsm.send(crowd[1], Parcel("queued".into()));
    let after = chart().state::<A>(|_| {}).state::<Hunting>(|s| {
        hunt(s);
        s.on::<Parcel>().run(open);
    });
    assert_eq!(swap(&mut game, after), NOBODY);
    assert!(game.fsm.cancel(handles[1]));
    assert_eq!(game.pass(ms(1)), "all all soon queued");
    assert_eq!(game.world.get::<&Quarry>(crowd[0]).unwrap().0, "hare");
}

#[test]
fn what_exit_hooks_raise_meets_the_new_chart_and_what_they_order_is_done() {
    let mut game = Game::new(chart().state::<A>(|s| {
        s.exit(|cx| if cx.entity.id() == 0 { cx.raise(Note(7)) } else { cx.despawn(cx.entity) });
    }));
    let crowd = game.crowd(2);
    game.tick();
    let after = chart().state::<B>(|s| _ = s.on::<Note>().run(log_note));
    assert_eq!(swap(&mut game, after)[1], "1 moved from A to (stop)\n1 moved from A to B");
    assert_eq!((game.tick().as_str(), game.world.contains(crowd[1])), ("7", false));
}

fn stunnable(work: fn(&mut StateBuilder<Npc, A>), has_stun: bool) -> ChartBuilder<Npc> {
    let working = chart().state::<A>(|s| {
        logged(s);
        work(s);
        _ = has_stun.then(|| s.on::<Died>().push::<D>());
    });
    let all = working.state::<B>(logged);
    if has_stun {
        all.state::<D>(|s| {
            logged(s);
            s.on::<Back>().pop();
        })
    } else {
        all
    }
}

#[test]
fn a_suspended_state_is_retuned_too() {
    let (mut game, npc) = Game::started(stunnable(|s| _ = s.after(ms(100)).to::<B>(), true));
    game.pass(ms(30));
    game.tell(npc, Died);
    game.pass(ms(500));
    assert_eq!(swap(&mut game, stunnable(|s| _ = s.after(ms(50)).to::<B>(), true)), NOBODY);
    assert_eq!([game.tell(npc, Back), game.pass(ms(19)), game.pass(ms(1))], ["-D >A", "", "-A +B"]);
}

#[test]
fn a_stack_that_cannot_be_kept_is_unwound() {
    let edits = [
        (stunnable(|_| {}, false), "-D -A +A"),
        (stunnable(|s| _ = s.state::<C>(logged), true), "-D -A +A +C"),
    ];
    for (edited, log) in edits {
        let (mut game, npc) = Game::started(stunnable(|_| {}, true));
        game.tell(npc, Died);
        assert_eq!(swap(&mut game, edited)[0], log);
        assert!(game.fsm.inspect(&game.world, npc).unwrap().stack.is_empty());
    }
}

#[test]
fn a_state_whose_data_cannot_be_had_is_passed_over() {
    let inside = |declare: fn(&mut StateBuilder<Npc, Hunting>)| {
        chart().state::<P>(|s| {
            s.state::<A>(|s| {
                _ = s.on::<Go>().to_with::<Hunting>(|_, _| Some(Quarry("fox".into())))
            })
            .state(declare);
        })
    };
    let (mut game, _) = Game::started(chart().state(hunt));
    assert_eq!(swap(&mut game, inside(logged)), ["-Hunting", "1 moved from Hunting to A"]);

    let (mut game, npc) = Game::started(chart().state(hunt));
    let failing = inside(|s| logged(s.data(|_| HookResult::<Quarry>::Err("no fox".into()))));
    let swapped = try_swap(&mut game, failing).unwrap();
    assert_eq!((swapped.faults.listed.len(), game.states(npc).as_str()), (1, "P A"));
    assert_eq!(game.tick(), "-Hunting");
}

#[test]
fn a_swap_that_cannot_be_done_changes_nothing() {
    let rings = |first, second| {
        chart().state::<A>(|s| {
            logged(s);
            [first, second].into_iter().for_each(|millis| _ = s.after(ms(millis)).run(say("ring")));
        })
    };
    let (mut game, npc) = Game::started(rings(1, 100));
    game.pass(ms(10));
    game.world.insert_one(npc, C).unwrap();
    let before = save(&game);
    let supplied = chart().state::<Hunting>(|s| _ = s.on::<Go>().to_with::<Hunting>(|_, _| None));
    let refusals = [
        (rings(20, 30), "one has fired"),
        (chart().state::<C>(|_| {}), "marker of C"),
        (supplied, "no `data` builder"),
    ];
    for (edited, cause) in refusals {
        let error = try_swap(&mut game, edited).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!((save(&game), game.take_log()), (before.clone(), String::new()));
    }
    game.fsm.advance(ms(1));
    assert_eq!(try_swap(&mut game, rings(1, 100)), Err(PersistError::MidTick));
}

#[test]
fn starts_requests_and_done_go_by_name() {
    let before =
        chart().state::<P>(|s| _ = s.state::<A>(|_| {}).state::<B>(|_| {})).state::<C>(|_| {});
    let (mut game, npc) = Game::started(before);
    let id = |state: StateRef| game.fsm.chart().id(state).unwrap();
    let (done, starts) = (Done(id(P.into())), [Start::<Npc>::at(id(C.into())), Start::at(B)]);
    let late = starts.map(|start| game.world.spawn((start,)));
    game.fsm.send(npc, done);
    game.fsm.request(npc, A, C);
    let after = chart().state::<D>(|_| {}).state::<C>(|_| {});
    swap(
        &mut game,
        after.state::<P>(|s| {
            _ = s.state::<A>(|s| {
                _ = s
                    .on::<Done>()
                    .guard(|cx, done| Some(done.0) == cx.chart().id(P))
                    .run(|cx, _| say("done")(cx))
            })
        }),
    );
    assert_eq!(game.tick(), "done");
    assert_eq!([npc, late[0], late[1]].map(|entity| game.states(entity)), ["C", "C", "P A"]);
}

#[test]
fn limits_pace_the_trace_and_unreported_despawns_stay() {
    let (mut game, npc) = Game::started(toggle());
    game.fsm.set_trace(Traced::Everyone, 10);
    game.fsm.set_limits(Limits { queued: 2, ..Limits::default() });
    game.fsm.set_pace(npc, 0.5);
    let doomed = game.spawn();
    game.tell(npc, Go);
    game.world.despawn(doomed).unwrap();
    let lines = |game: &Game| game.fsm.trace().map(|record| record.to_string()).collect::<Vec<_>>();
    let before = lines(&game);
    swap(
        &mut game,
        chart().state::<C>(|_| {}).state::<B>(|s| _ = s.state::<D>(|_| {})).state::<A>(|_| {}),
    );
    assert_eq!(
        lines(&game),
        [before, vec![format!("tick 2, {npc:?}: (start) -> D (swap)")]].concat()
    );
    (0..3).for_each(|_| game.fsm.send(npc, Go));
    assert_eq!((game.faults()[0].2.clone(), game.fsm.pace(npc)), (FaultKind::TooManyQueued, 0.5));
    let despawned: Vec<_> =
        game.fsm.despawned().map(|(entity, states)| (entity, states.collect())).collect();
    assert_eq!(despawned, [(doomed, Vec::from_iter(game.fsm.chart().id(A)))]);
}

#[test]
fn a_snapshot_from_before_a_swap_is_fitted_or_refused() {
    let (mut game, npc) = Game::started(waits(100));
    game.pass(ms(30));
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    let reordered = chart().state::<B>(logged).state::<A>(|s| _ = s.after(ms(50)).to::<B>());
    for edited in [waits(50), reordered] {
        swap(&mut game, edited);
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        assert_eq!([game.states(npc), game.pass(ms(19)), game.pass(ms(1))], ["A", "", "+B"]);
    }
    swap(&mut game, chart().state::<B>(logged));
    assert_eq!(
        game.fsm.restore(&mut game.world, &snapshot),
        Err(PersistError::UnknownState("A".into()))
    );
}

#[test]
fn a_crowd_of_several_rounds_is_moved_whole() {
    let mut game = Game::new(toggle().batch::<(u8,)>());
    game.crowd(10_000).into_iter().step_by(2).for_each(|npc| game.fsm.send(npc, Go));
    game.tick();
    let report =
        &swap(&mut game, chart().batch::<(u8,)>().state::<C>(|_| {}).state::<A>(|_| {}))[1];
    assert_eq!((report.as_str(), game.fsm.population(A)), ("5000 moved from B to C", 5000));
    assert_eq!((game.world.query_mut::<&C>().into_iter().len(), game.tick().as_str()), (5000, ""));
}
