//! Timeouts and periodic work.

use crate::game::*;

units!(Patrol Chase GivingUp Lost Spotted);

fn metronome() -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.after(ms(100)).run(say("tock")).reenter())
}

fn count(game: &mut Game, ticks: u32, dt: Duration) -> usize {
    (0..ticks).map(|_| game.pass(dt).matches("tock").count()).sum()
}

#[test]
fn a_loop_keeps_its_rate_at_any_frame_rate() {
    let uneven = || {
        chart()
            .state::<A>(|s| _ = s.after(ms(10)).to::<B>())
            .state::<B>(|s| _ = s.after(ms(90)).run(say("tock")).to::<A>())
    };
    for fps in [24, 60, 144] {
        for chart in [metronome(), uneven()] {
            let fired = count(&mut Game::started(chart).0, 60 * fps, Duration::from_secs(1) / fps);
            assert!(fired.abs_diff(600) <= 1, "{fired} at {fps} frames a second");
        }
    }
}

#[test]
fn a_stall_causes_no_burst() {
    for stall in [ms(600_000), ms(3000)] {
        let (mut game, _) = Game::started(metronome());
        assert_eq!(
            [count(&mut game, 1, stall), count(&mut game, 9, ms(10)), count(&mut game, 1, ms(10))],
            [1, 0, 1]
        );
    }
}

#[test]
fn leaving_a_state_cancels_its_timeout() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Chase>(|s| {
                s.state::<A>(|s| _ = s.on::<Lost>().to::<GivingUp>());
                s.state::<GivingUp>(|s| {
                    s.on::<Spotted>().to::<A>();
                    s.after(ms(3000)).to::<Patrol>();
                });
            })
            .state::<Patrol>(|_| {}),
    );
    game.tell(npc, Lost);
    for second in 1..=7 {
        match second {
            2 => game.fsm.send(npc, Spotted),
            4 => game.fsm.send(npc, Lost),
            _ => {}
        }
        game.pass(ms(1000));
        assert_eq!(game.has::<Patrol>(npc), second == 7, "at {second} s");
    }
}

#[test]
fn several_timeouts_fire_by_deadline_until_the_state_is_left() {
    let (mut game, _) = Game::started(
        chart()
            .state::<A>(|s| {
                s.after(ms(30)).run(say("never"));
                s.after(ms(20)).to::<B>();
                s.after(ms(10)).run(say("warning"));
            })
            .state::<B>(logged),
    );
    assert_eq!(game.pass(ms(1000)), "warning +B");
}

#[test]
fn a_timeout_can_be_computed_for_each_entity_and_counted_in_ticks() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| _ = s.after_computed(|cx| Ok(Ticks(*cx.get::<&u64>()?))).to::<B>())
            .state::<B>(|s| _ = s.enter(|cx| cx.context.push(cx.entity.id().to_string()))),
    );
    game.world.extend([3u64, 1].map(|ticks| (ticks, Start::<Npc>::default())));
    assert_eq!([(); 4].map(|()| game.tick()), ["", "1", "", "0"]);
}

#[test]
fn a_hook_knows_the_time_in_its_own_state() {
    let tell = |cx: &mut Cx<Npc>| cx.context.push(format!("{:?}", cx.in_state_for().time()));
    let (mut game, npc) = Game::started(chart().state::<P>(|s| {
        s.update(tell);
        s.state::<A>(|s| _ = s.on::<Go>().to::<B>()).state::<B>(|s| _ = s.update(tell));
    }));
    game.pass(ms(5));
    game.tell(npc, Go);
    assert_eq!(game.pass(ms(2)), "7ms 2ms");
}

#[test]
fn periodic_work_comes_once_a_period_and_is_spread_evenly() {
    for period in [Delay::from(ms(200)), Ticks(10).into()] {
        let mut game = Game::new(chart().state::<A>(|s| {
            s.system::<&mut f32>(|cx, total| *total += cx.dt).every(period);
            s.when::<()>(|_, ()| true).every(period).run(say("x"));
        }));
        game.world.extend((0..1000).map(|_| (0f32, Start::<Npc>::default())));
        for _ in 0..30 {
            let polled = game.pass(ms(20)).matches('x').count();
            assert!(polled.abs_diff(100) <= 3, "{polled} of 1000 in one tick of ten");
        }
        // 580 ms have passed since the start, and each entity's last run lies in the last period.
        let mut totals = game.world.query_mut::<&f32>().into_iter();
        assert!(totals.all(|total| (0.399..0.581).contains(total)));
    }
}
