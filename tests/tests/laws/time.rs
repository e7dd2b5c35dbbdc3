//! Law 2: time adds up.

use crate::{game::*, tools::*};

units!(Strike);

/// The `dt` that an entity has been given in all, and in how many runs.
#[derive(Clone, Copy, Debug, Default)]
struct Worked {
    seconds: f64,
    runs: u32,
}

impl Worked {
    fn add(&mut self, dt: f32) {
        self.seconds += f64::from(dt);
        self.runs += 1;
    }
}

fn work(cx: &mut SystemCx<Npc>, worked: &mut Worked) {
    worked.add(cx.dt);
}

fn work_by_hook(cx: &mut Cx<Npc>) -> HookResult {
    let dt = cx.dt;
    cx.get::<&mut Worked>().map(|worked| worked.add(dt))
}

fn workers(chart: ChartBuilder<Npc>, size: usize) -> (Game, Vec<Entity>) {
    let mut game = Game::new(chart);
    let spawn = |_| game.world.spawn((Worked::default(), Start::<Npc>::default()));
    let crowd = (0..size).map(spawn).collect();
    game.tick();
    (game, crowd)
}

fn worked(game: &Game, npc: Entity) -> Worked {
    *game.world.get::<&Worked>(npc).unwrap()
}

/// `B` works once a `period`, by a system, a parallel system and an update hook in turn.
fn periodic(period: Delay) -> [ChartBuilder<Npc>; 3] {
    let idle = || chart().state::<A>(|s| _ = s.on::<Go>().to::<B>());
    [
        idle().state::<B>(|s| s.system(work).every(period)),
        idle().state::<B>(|s| s.par_system(work).every(period)),
        idle().state::<B>(|s| s.update(work_by_hook).every(period)),
    ]
}

/// Plays `frames`, and checks at every run that the sum is the time in `B`. Returns the runs of
/// the entity with the fewest.
fn fewest_runs(chart: ChartBuilder<Npc>, frames: impl Iterator<Item = Duration>) -> u32 {
    let (mut game, crowd) = workers(chart, 40);
    game.pass(ms(2345));
    game.fsm.broadcast(Go);
    game.tick();
    let mut in_state = 0.0;
    for dt in frames {
        let before: Vec<_> = crowd.iter().map(|&npc| worked(&game, npc).runs).collect();
        game.pass(dt);
        in_state += dt.as_secs_f64();
        for (now, before) in crowd.iter().map(|&npc| worked(&game, npc)).zip(before) {
            let is_right = now.runs == before || (now.seconds - in_state).abs() < 1e-3;
            assert!(is_right, "{now:?} after {in_state} s");
        }
    }
    crowd.iter().map(|&npc| worked(&game, npc).runs).min().unwrap()
}

#[test]
fn the_first_periodic_run_is_given_the_time_since_entry() {
    for chart in periodic(secs(1).into()) {
        assert!(fewest_runs(chart, (0..11).map(|_| ms(100))) >= 1);
    }
}

#[test]
fn a_period_in_ticks_adds_up_under_uneven_frames() {
    for period in [2, 3, 7] {
        for chart in periodic(Ticks(period).into()) {
            let frames = [ms(17), ms(33)].into_iter().cycle().take(2400);
            assert!(u64::from(fewest_runs(chart, frames)) >= 2400 / period);
        }
    }
}

#[test]
fn a_period_in_time_adds_up_and_starves_nobody_under_any_frames() {
    let patterns: [&[u64]; 5] = [&[17, 33], &[100], &[1, 1, 1, 97], &[0, 50], &[250, 5, 5, 740]];
    for pattern in patterns {
        for chart in periodic(ms(100).into()) {
            let frames = pattern.iter().copied().cycle().take(400);
            let least = frames.clone().map(|dt| dt.min(100)).sum::<u64>() / 200;
            assert!(u64::from(fewest_runs(chart, frames.map(ms))) >= least, "{pattern:?}");
        }
    }
}

/// `A` has `declare`d work. `Go` suspends it and `Back` resumes it.
fn interruptible(declare: impl FnOnce(&mut StateBuilder<Npc, A>)) -> ChartBuilder<Npc> {
    let working = |s: &mut StateBuilder<Npc, A>| {
        s.on::<Go>().push::<B>();
        declare(s);
    };
    chart().state::<A>(working).state::<B>(|s| _ = s.on::<Back>().pop())
}

#[test]
fn nobody_starves_who_is_away_at_every_turn() {
    for period in [Delay::from(secs(1)), Ticks(10).into()] {
        for (is_frozen, is_saved) in [(false, false), (true, false), (false, true), (true, true)] {
            let chart = interruptible(|s| s.system(work).every(period));
            let (mut game, crowd) = workers(chart.saved::<Go>("go").saved::<Back>("back"), 40);
            // Everyone is away for the same half of every period, 20 s in all.
            for tick in 0..400 {
                for &npc in &crowd {
                    match (tick % 10, is_frozen) {
                        (0, false) => game.fsm.send(npc, Go),
                        (5, false) => game.fsm.send(npc, Back),
                        (0, true) => game.fsm.set_pace(npc, 0.0),
                        (5, true) => game.fsm.set_pace(npc, 1.0),
                        _ => {}
                    }
                }
                game.pass(ms(100));
                if is_saved && tick % 5 == 0 {
                    let save = game.fsm.save(&game.world).unwrap();
                    game.fsm.load(&mut game.world, &save).unwrap();
                }
            }
            for worked in crowd.iter().map(|&npc| worked(&game, npc)) {
                assert!((17.0..20.001).contains(&worked.seconds), "{worked:?} in 20 s");
                assert!((7..=41).contains(&worked.runs), "{worked:?} in 401 ticks");
            }
        }
    }
}

#[test]
fn a_state_of_n_ticks_that_is_interrupted_at_once_runs_n_times_across_a_save() {
    let chart = chart().saved::<Go>("go").state::<A>(|s| {
        s.system(work);
        s.enter(|cx| cx.raise(Go)).on::<Go>().push::<B>();
        s.after(Ticks(2)).run(say("over")).to::<C>();
    });
    let chart = chart.state::<B>(|s| _ = s.when::<()>(|_, ()| true).pop()).state::<C>(|_| {});
    let (mut game, crowd) = workers(chart, 1);
    let save = game.fsm.save(&game.world).unwrap();
    game.fsm.load(&mut game.world, &save).unwrap();
    assert_eq!(timeline(&mut game, 4, ms(10)), ["3: over"]);
    assert_eq!(worked(&game, crowd[0]).runs, 2);
}

#[test]
fn dt_adds_up_in_a_crowd_where_some_resume_in_each_uneven_frame() {
    let charts = [
        interruptible(|s| _ = s.system(work)),
        interruptible(|s| _ = s.par_system(work)),
        interruptible(|s| _ = s.reading::<(Note,)>().system(work)),
        interruptible(|s| _ = s.update(work_by_hook)),
    ];
    for chart in charts {
        let ((mut game, crowd), mut rng) = (workers(chart, 300), fastrand::Rng::with_seed(5));
        crowd[..20].iter().for_each(|&npc| game.fsm.set_pace(npc, 0.5));
        for _ in 0..200 {
            for &npc in &crowd {
                match rng.u8(..20) {
                    0 => game.fsm.send(npc, Go),
                    1..5 => game.fsm.send(npc, Back),
                    _ => {}
                }
            }
            game.pass(ms(rng.u64(5..50)));
            for (agent, worked) in game.world.query_mut::<(&Agent<Npc>, &Worked)>().with::<&A>() {
                let age = agent.in_state_for(game.fsm.clock()).time().as_secs_f64();
                assert!((worked.seconds - age).abs() < 0.051, "{worked:?} at {age} s");
            }
        }
    }
}

#[test]
fn periodic_work_is_not_paid_for_time_spent_elsewhere() {
    for pushed in [false, true] {
        let chart = chart()
            .state::<A>(|s| {
                s.system(work).every(secs(1));
                let edge = s.on::<Go>();
                _ = if pushed { edge.push::<B>() } else { edge.to::<B>() };
            })
            .state::<B>(|s| {
                let edge = s.on::<Go>();
                _ = if pushed { edge.pop() } else { edge.to::<A>() };
            });
        let (mut game, crowd) = workers(chart, 40);
        for _ in 0..40 {
            timeline(&mut game, 3, ms(100));
            game.fsm.broadcast(Go);
            game.tick();
        }
        for npc in crowd {
            assert!(worked(&game, npc).seconds < 6.001, "{:?} in 6 s", worked(&game, npc));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum WayIn {
    Start,
    Message,
    Timeout,
    Condition,
    Poll,
    Request,
    Force,
    RaisedBySystem,
    ImmediateAfterCondition,
}

/// How often a state that lasts for `delay` runs its system, or that of its child.
fn strikes(way: WayIn, delay: Delay, nested: bool) -> u32 {
    let chart = chart()
        .state::<A>(|s| match way {
            WayIn::Start => _ = s.always().to::<Strike>(),
            WayIn::Message => _ = s.on::<Go>().to::<Strike>(),
            WayIn::Timeout => _ = s.after(Ticks(2)).to::<Strike>(),
            WayIn::Condition => _ = s.when::<()>(|_, ()| true).to::<Strike>(),
            WayIn::Poll => _ = s.poll().to::<Strike>(),
            WayIn::Request => _ = s.system::<()>(|cx, ()| cx.request(Strike)),
            WayIn::Force => {}
            WayIn::RaisedBySystem => {
                s.system::<()>(|cx, ()| cx.raise(Back));
                s.on::<Back>().to::<Strike>();
            }
            WayIn::ImmediateAfterCondition => _ = s.when::<()>(|_, ()| true).to::<D>(),
        })
        .state::<D>(|s| _ = s.always().to::<Strike>())
        .state::<Strike>(|s| {
            s.after(delay).to::<B>();
            if nested {
                s.state::<C>(|s| _ = s.system(work));
            } else {
                s.system(work);
            }
        })
        .state::<B>(|_| {});
    let (mut game, crowd) = workers(chart, 1);
    game.fsm.send(crowd[0], Go);
    if way == WayIn::Force {
        game.fsm.force(crowd[0], Strike);
    }
    timeline(&mut game, 20, ms(16));
    assert_eq!(game.states(crowd[0]), "B");
    worked(&game, crowd[0]).runs
}

const WAYS_IN: [WayIn; 9] = {
    use WayIn::*;
    [
        Start,
        Message,
        Timeout,
        Condition,
        Poll,
        Request,
        Force,
        RaisedBySystem,
        ImmediateAfterCondition,
    ]
};

#[test]
fn a_state_of_n_ticks_runs_its_systems_n_times_however_it_was_entered() {
    for (way, nested) in WAYS_IN.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        for n in [1, 2, 10] {
            assert_eq!(strikes(way, Ticks(n.into()).into(), nested), n, "{way:?}, {nested}");
        }
    }
}

#[test]
fn a_state_shorter_than_a_frame_runs_its_systems_once() {
    for (way, nested) in WAYS_IN.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        for delay in [Ticks(0).into(), ms(0).into(), ms(1).into(), ms(16).into()] {
            assert_eq!(strikes(way, delay, nested), 1, "{way:?}, {delay:?}, {nested}");
        }
    }
}

#[test]
fn every_state_of_a_quick_combination_runs_its_system_in_slow_frames() {
    let chart = chart()
        .state::<A>(|s| _ = s.after(ms(5)).to::<Strike>())
        .state::<Strike>(|s| {
            s.update(say("hit"));
            s.after(ms(5)).to::<B>();
        })
        .state::<B>(|s| _ = s.enter(say("recovered")).after(ms(5)).to::<A>());
    let (mut game, _) = Game::started(chart);
    let log: Vec<_> = (0..20).map(|_| game.pass(ms(50))).collect();
    let log = log.join(" ");
    let words: Vec<_> = log.split_whitespace().collect();
    assert!(words.len() >= 20, "{log}");
    assert!(words.chunks_exact(2).all(|pair| pair == ["hit", "recovered"]), "{log}");
}

#[test]
fn a_state_entered_while_frozen_runs_its_systems_after_the_thaw() {
    for frozen_for in [1, 4] {
        let chart = chart().state::<A>(|s| _ = s.on::<Go>().to::<Strike>()).state::<Strike>(|s| {
            s.update(say("hit"));
            s.after(ms(5)).run(say("over")).to::<A>();
        });
        let (mut game, npc) = Game::started(chart);
        game.fsm.set_pace(npc, 0.0);
        game.fsm.send(npc, Go);
        assert_eq!(timeline(&mut game, frozen_for, ms(16)), [""; 0]);
        game.fsm.set_pace(npc, 1.0);
        assert_eq!(timeline(&mut game, 3, ms(16)), ["1: hit over"]);
    }
}

#[test]
fn a_timeout_that_an_earlier_one_cancels_holds_up_no_other() {
    let (mut game, _) = Game::started(chart().state::<P>(|s| {
        s.parallel().state::<Alive>(|s| {
            s.state::<A>(|s| {
                s.system::<()>(|_, ()| {});
                s.after(ms(10)).guard(|_| true).to::<B>();
                s.after(ms(20)).to::<B>();
            });
            s.state::<B>(|s| (1..6).for_each(|n| _ = s.after(secs(n)).to::<A>()));
        });
        s.state::<C>(|s| _ = s.after(ms(30)).run(say("rang")));
        s.state::<D>(|s| _ = s.update(say("update")));
    }));
    assert_eq!(game.pass(ms(50)), "rang update");
}

fn gun(period: Duration) -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.after(period).run(say("shot")).reenter())
}

fn shots(game: &mut Game, frames: impl Iterator<Item = Duration>) -> usize {
    frames.map(|dt| game.pass(dt).matches("shot").count()).sum()
}

#[test]
fn a_repeating_timeout_keeps_its_rate_at_any_frame_rate() {
    let computed = |period| {
        chart().state::<A>(|s| _ = s.after_computed(move |_| Ok(period)).run(say("shot")).reenter())
    };
    let in_two_states = |period: Duration| {
        chart()
            .state::<A>(|s| _ = s.after(period / 4).to::<B>())
            .state::<B>(|s| _ = s.after(period * 3 / 4).run(say("shot")).to::<A>())
    };
    let with_a_system = |period| {
        chart().state::<A>(|s| {
            s.system::<()>(|_, ()| {});
            s.after(period).run(say("shot")).reenter();
        })
    };
    let guns: [fn(Duration) -> _; 4] = [gun, computed, in_two_states, with_a_system];
    for (kind, gun) in guns.into_iter().enumerate() {
        for (rate, period) in [5, 10, 30, 60, 144].into_iter().flat_map(|r| [(r, 20), (r, 125)]) {
            let (mut game, _) = Game::started(gun(ms(period)));
            let fired = shots(&mut game, (0..10 * rate).map(|_| secs(1) / rate));
            let right = 10_000 / period as usize;
            assert!(
                fired.abs_diff(right) <= 1,
                "gun {kind}: {fired} of {right} at {rate} a second"
            );
        }
    }
}

#[test]
fn a_timeout_far_shorter_than_a_frame_keeps_its_rate() {
    let (mut game, _) = Game::started(gun(ms(1)));
    assert_eq!(shots(&mut game, (0..50).map(|_| ms(100))), 5000);
}

#[test]
fn a_stall_causes_no_burst_whatever_closes_the_loop() {
    let through = |back: fn(&mut StateBuilder<Npc, B>)| {
        chart().state::<A>(|s| _ = s.after(ms(20)).run(say("shot")).to::<B>()).state(back)
    };
    let immediate = through(|s| _ = s.always().to::<A>());
    let raised = through(|s| _ = s.enter(|cx| cx.raise(Back)).on::<Back>().to::<A>());
    for chart in [gun(ms(20)), immediate, raised] {
        let (mut game, _) = Game::started(chart);
        shots(&mut game, (0..10).map(|_| ms(16)));
        assert_eq!(shots(&mut game, [secs(5)].into_iter()), 1);
        assert!((7..=9).contains(&shots(&mut game, (0..10).map(|_| ms(16)))));
    }
}

#[test]
fn a_repeating_timeout_of_no_length_does_not_hang_the_tick() {
    let (mut game, _) = Game::started(gun(ms(0)));
    assert_eq!(shots(&mut game, (0..10).map(|_| ms(16))), 10);
}
