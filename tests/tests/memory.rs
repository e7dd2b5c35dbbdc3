//! Allocations and memory, under a counting allocator.

#[macro_use]
#[path = "library/game.rs"]
#[allow(unused, reason = "shared with the other tests, which use the rest")]
mod game;

use allocation_counter::measure;
use game::*;

units!(Stunned Later Hit);

/// Has hooks, nesting, payloads, state data, timeouts, conditions, a stack and deferral.
fn busy() -> ChartBuilder<Npc> {
    struct Chasing;
    impl Marker for Chasing {
        type Data = Note;
        fn marker() -> Self {
            Self
        }
    }
    chart().state::<Alive>(|s| {
        s.on::<Later>();
        s.system::<&u32>(|cx, n| cx.send(cx.entity, Note(*n)));
        s.state::<A>(|s| {
            s.enter(|cx| _ = cx.mail.send_after(cx.entity, Ticks(2), Later))
                .after(Ticks(99))
                .to::<B>();
            s.on::<Note>().guard(|_, _| true).to::<Chasing>();
        });
        s.state::<Chasing>(|s| {
            s.data(|cx| cx.message().copied()).enter(|cx| cx.raise(Hit));
            s.on::<Hit>().push::<Stunned>();
            s.when::<()>(|_, ()| true).to::<B>();
        });
        s.state::<Stunned>(|s| _ = s.defer::<Note>().defer::<Later>().after(Ticks(2)).pop());
        s.state::<B>(|s| _ = s.always().to::<A>());
    })
}

/// The allocations of 12 warmed-up ticks, and the transitions in them.
fn allocations(chart: ChartBuilder<Npc>, count: u32) -> (u64, usize) {
    let mut game = Game::new(chart);
    game.world.extend((0..count).map(|n| (n, Start::<Npc>::default())));
    let mut ticks = |count| {
        (0..count)
            .map(|_| game.try_pass(ms(16)).map(|()| game.fsm.changes().count()).unwrap())
            .sum()
    };
    ticks(36);
    let mut transitions = 0;
    (measure(|| transitions = ticks(12)).count_total, transitions)
}

#[test]
fn a_warmed_up_tick_allocates_nothing_per_message_transition_or_entity() {
    for chart in [busy, || busy().batch::<(u32,)>()] {
        // Both fit in one round. Each round makes a hecs view, which allocates.
        let (few, many) = (allocations(chart(), 64), allocations(chart(), 1024));
        assert!(
            many.1 == 16 * few.1 && few.1 >= 12 * 64,
            "the work should scale: {few:?} {many:?}"
        );
        assert_eq!(few.0, many.0);
    }
}

#[test]
fn a_tick_without_mail_allocates_nothing_at_all() {
    let mut game = Game::new(chart().state::<A>(|s| _ = s.system::<&mut u32>(|_, n| *n += 1)));
    game.world.extend((0..1000u32).map(|n| (n, Start::<Npc>::default())));
    game.tick();
    game.tick();
    assert_eq!(measure(|| game.try_pass(ms(16)).unwrap()).count_total, 0);
}

fn quiet_toggle() -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.on::<Go>().to::<B>()).state::<B>(|s| _ = s.on::<Go>().to::<A>())
}

#[test]
fn a_flat_chart_keeps_at_most_32_bytes_for_each_entity() {
    let held_by_machine = |count| {
        let mut game = Game::new(quiet_toggle());
        game.crowd(count);
        (0..3).for_each(|_| _ = game.tick());
        -measure(|| drop(game.fsm)).bytes_current
    };
    let each = (held_by_machine(120_000) - held_by_machine(20_000)) as f64 / 100_000.0
        + size_of::<Agent<Npc>>() as f64;
    assert!(each <= 32.0, "{each} bytes");
}

#[test]
fn memory_stays_flat_over_a_million_ticks_of_spawning_and_despawning() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.defer::<Later>().on::<Go>().push::<B>();
                s.after(Duration::from_secs(86_400)).to::<B>();
            })
            .state::<B>(|s| _ = s.defer::<Later>().after(Duration::from_secs(86_400)).pop()),
    );
    let mut npc = game.spawn();
    let mut play = |ticks: u32| {
        for tick in 0..ticks {
            match tick % 4 {
                0 => game.fsm.send(npc, Later),
                1 => game.fsm.send(npc, Go),
                2 => _ = game.fsm.send_after(npc, Duration::from_secs(86_400), Later),
                _ => {
                    game.world.despawn(npc).unwrap();
                    npc = game.spawn();
                }
            }
            game.try_pass(ms(16)).unwrap();
        }
    };
    play(10_000);
    assert!(measure(|| play(1_000_000)).bytes_max < 16_384);
}

#[test]
fn cancelled_timeouts_and_mail_leave_nothing_behind() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| {
        s.after(Duration::from_secs(86_400)).reenter();
        s.on::<Go>().reenter();
    }));
    let mut play = |ticks| {
        for _ in 0..ticks {
            let handle = game.fsm.send_after(npc, Duration::from_secs(86_400), Later);
            game.tell(npc, Go);
            game.fsm.cancel(handle);
        }
    };
    play(1000);
    assert!(measure(|| play(20_000)).bytes_max < 1024);
}

#[test]
fn tracing_ten_thousand_transitions_a_tick_takes_no_more_memory_and_builds_no_text() {
    let mut game = Game::new(quiet_toggle());
    let crowd = game.crowd(10_000);
    let play = |game: &mut Game| {
        for _ in 0..5 {
            crowd.iter().for_each(|&npc| game.fsm.send(npc, Go));
            game.tick();
        }
    };
    play(&mut game);
    let untraced = measure(|| play(&mut game)).count_total;
    assert!(untraced <= 100, "{untraced} allocations in 50 rounds");
    game.fsm.set_trace(Traced::Everyone, 500);
    play(&mut game);
    let used = measure(|| play(&mut game));
    assert!(used.count_total <= untraced && used.bytes_current <= 0, "{used:?}");
    assert_eq!(game.fsm.trace().count(), 500);
}
