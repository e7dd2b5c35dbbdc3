//! Slowing and freezing one entity.

use crate::game::*;

units!(Status Normal Frozen);

/// The tick of 100 ms, counted from 1, in which something is first logged.
fn first_word(game: &mut Game) -> Option<u32> {
    (1..200).find(|_| !game.pass(ms(100)).is_empty())
}

fn wait(game: &mut Game, ticks: u32) {
    (0..ticks).for_each(|_| assert_eq!(game.pass(ms(100)), ""));
}

/// Each logs once its state has been active for a second, or for ten ticks.
fn second_long() -> [ChartBuilder<Npc>; 7] {
    let ring =
        || chart().root(|s| _ = s.initial().to_named("A")).state::<B>(|s| _ = s.enter(say("rang")));
    [
        ring().state::<A>(|s| _ = s.after(ms(1000)).to::<B>()),
        ring().state::<A>(|s| _ = s.after(Ticks(10)).to::<B>()),
        ring().state::<A>(|s| _ = s.after_computed(|_| Ok(ms(1000))).to::<B>()),
        ring().state::<A>(|s| _ = s.state::<C>(|_| {}).after(ms(1000)).to::<B>()),
        ring().state::<A>(|s| _ = s.hold_for(ms(1000)).always().to::<B>()),
        ring().state::<A>(|s| {
            _ = s.poll().guard(|cx| cx.in_state_for().time() >= ms(1000)).to::<B>()
        }),
        ring().unmarked("A", |s| _ = s.after(ms(1000)).to::<B>()),
    ]
}

#[test]
fn timeouts_holds_and_time_in_state_follow_a_pace_set_half_way() {
    for (pace, ticks) in [(0.5, Some(10)), (1.0, Some(5)), (2.5, Some(2)), (0.0, None)] {
        for (kind, chart) in second_long().into_iter().enumerate() {
            let (mut game, npc) = Game::started(chart);
            wait(&mut game, 5);
            game.fsm.set_pace(npc, pace);
            assert_eq!(first_word(&mut game), ticks, "chart {kind} at a pace of {pace}");
            assert_eq!(game.fsm.pace(npc), pace);
        }
    }
}

#[test]
fn a_thawed_entity_goes_on_where_it_stopped() {
    for (kind, chart) in second_long().into_iter().enumerate() {
        let (mut game, npc) = Game::started(chart);
        for (pace, ticks) in [(1.0, 2), (0.0, 50), (0.5, 4), (0.0, 3)] {
            game.fsm.set_pace(npc, pace);
            wait(&mut game, ticks);
        }
        assert_eq!(game.fsm.inspect(&game.world, npc).unwrap().states[0].1.time(), ms(400));
        let agent = game.world.get::<&Agent<Npc>>(npc).unwrap().in_state_for(game.fsm.clock());
        assert_eq!(agent.time(), ms(400));
        game.fsm.set_pace(npc, 1.0);
        assert_eq!(first_word(&mut game), Some(6), "chart {kind}");
    }
}

#[test]
fn a_suspended_timeout_resumes_at_the_pace_of_that_time() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| {
                s.after(ms(1000)).run(say("rang"));
                s.on::<Go>().push::<B>();
            })
            .state::<B>(|s| _ = s.after(ms(200)).pop()),
    );
    wait(&mut game, 5);
    game.tell(npc, Go);
    game.fsm.set_pace(npc, 0.5);
    assert_eq!(first_word(&mut game), Some(4 + 10));
}

#[test]
fn each_entity_gets_its_own_dt_and_its_own_periods() {
    fn walk(cx: &mut SystemCx<Npc>, (way, runs): (&mut f32, &mut u32)) {
        *way += cx.dt;
        *runs += 1;
    }
    type Declare = fn(&mut StateBuilder<Npc, A>);
    let walkers: [(Declare, [u32; 4]); 4] = [
        (|s| _ = s.system(walk), [0, 100, 100, 100]),
        (|s| _ = s.par_system(walk), [0, 100, 100, 100]),
        (|s| s.system(walk).every(ms(500)), [0, 10, 20, 40]),
        (|s| s.system(walk).every(Ticks(5)), [0, 10, 20, 40]),
    ];
    for (walker, all_runs) in walkers {
        let (mut game, paces) = (Game::new(chart().state(walker)), [0.0, 0.5, 1.0, 2.0]);
        let crowd = paces.map(|_| game.world.spawn((0.0f32, 0u32, Start::<Npc>::default())));
        game.tick();
        crowd.iter().zip(paces).for_each(|(&npc, pace)| game.fsm.set_pace(npc, pace));
        game.world.query_mut::<&mut u32>().into_iter().for_each(|runs| *runs = 0);
        wait(&mut game, 100);
        for ((npc, pace), right) in crowd.into_iter().zip(paces).zip(all_runs) {
            let (&way, &runs) = game.world.query_one_mut::<(&f32, &u32)>(npc).unwrap();
            assert!((-0.01..0.51).contains(&(10.0 * pace - way)), "{way} s at a pace of {pace}");
            assert!(runs.abs_diff(right) <= 1, "{runs} runs at a pace of {pace}");
        }
    }
}

#[test]
fn a_frozen_entity_keeps_its_markers_and_gets_its_mail_but_does_nothing_else() {
    let (mut game, npc) = Game::started(listener().state::<B>(|s| {
        s.on::<Note>().run(log_note);
        s.update(say("update"));
        s.when::<()>(|_, ()| true).run(say("condition"));
        s.poll().run(say("poll"));
        s.after(Ticks(1)).run(say("timeout"));
    }));
    game.fsm.set_pace(npc, 0.0);
    game.fsm.force(npc, B);
    game.fsm.send(npc, Note(1));
    game.fsm.send_after(npc, ms(300), Note(2));
    assert_eq!([(); 4].map(|()| game.pass(ms(100))), ["1", "", "2", ""]);
    assert!(game.has::<B>(npc) && game.fsm.population(B) == 1);
}

/// A boss whose one-second attack can be frozen for half a second.
fn boss() -> ChartBuilder<Npc> {
    chart().saved::<Go>("go").state::<P>(|s| {
        s.parallel().state::<A>(|s| _ = s.after(ms(1000)).run(say("struck")));
        s.state::<Status>(|s| {
            s.ignore_pace().state::<Normal>(|s| _ = s.on::<Go>().to::<Frozen>());
            s.state::<Frozen>(|s| {
                s.enter(|cx| cx.set_pace(cx.entity, 0.0)).exit(|cx| cx.set_pace(cx.entity, 1.0));
                s.system::<Option<&mut f32>>(|cx, cold| {
                    cold.into_iter().for_each(|it| *it += cx.dt)
                });
                s.after(ms(500)).to::<Normal>();
            });
        });
    })
}

#[test]
fn a_state_that_ignores_the_pace_can_end_the_freeze() {
    let (mut game, npc) = Game::started(boss());
    game.world.insert_one(npc, 0.0f32).unwrap();
    game.fsm.send(npc, Go);
    assert_eq!(first_word(&mut game), Some(15));
    assert!((*game.world.get::<&f32>(npc).unwrap() - 0.5).abs() < 1e-4);
}

#[test]
fn a_pace_survives_a_rollback_and_a_save_at_any_tick() {
    for (tick, saved) in (0..8).flat_map(|tick| [(tick, false), (tick, true)]) {
        let (mut game, npc) = Game::started(boss());
        game.fsm.send(npc, Go);
        wait(&mut game, tick);
        let (snapshot, save) = (game.fsm.snapshot(&game.world), game.fsm.save(&game.world));
        first_word(&mut game);
        if saved {
            game.fsm.load(&mut game.world, &save.unwrap()).unwrap();
        } else {
            game.fsm.restore(&mut game.world, &snapshot.unwrap()).unwrap();
        }
        assert_eq!(first_word(&mut game), Some(15 - tick), "tick {tick}, saved: {saved}");
    }
}

#[test]
fn a_strike_begun_and_saved_while_frozen_lasts_its_ticks() {
    let (mut game, npc) = Game::started(
        chart().state::<A>(|s| _ = s.on::<Go>().to::<B>()).saved::<Go>("go").state::<B>(|s| {
            s.update(say("hit"));
            s.after(Ticks(2)).to::<A>();
        }),
    );
    game.fsm.set_pace(npc, 0.0);
    assert_eq!([game.tell(npc, Go), game.tick()], ["", ""]);
    let save = game.fsm.save(&game.world).unwrap();
    let thaw = |game: &mut Game| {
        game.fsm.set_pace(npc, 1.0);
        [(); 4].map(|()| game.tick())
    };
    let unbroken = thaw(&mut game);
    assert_eq!(unbroken, ["hit", "hit", "", ""]);
    game.fsm.load(&mut game.world, &save).unwrap();
    assert_eq!(thaw(&mut game), unbroken);
}

#[test]
fn a_new_life_has_the_normal_pace_unless_it_is_given_one() {
    let [chart, ..] = second_long();
    let (mut game, npc) = Game::started(chart);
    game.fsm.set_pace(npc, 0.0);
    game.tick();
    game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
    assert_eq!(first_word(&mut game), Some(10));

    let slow = game.spawn();
    game.fsm.set_pace(slow, 0.5);
    game.tick();
    assert_eq!(first_word(&mut game), Some(20));
}

#[test]
fn a_pace_that_is_negative_or_no_number_is_a_fault() {
    for pace in [-1.0, f32::NAN, f32::INFINITY] {
        let (mut game, npc) = Game::started(listener());
        game.fsm.set_pace(npc, pace);
        assert_eq!((game.faults().len(), game.fsm.pace(npc)), (1, 1.0));
    }
}
