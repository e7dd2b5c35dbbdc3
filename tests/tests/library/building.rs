//! What `build` refuses, and how large a chart can be.

use crate::game::*;

#[track_caller]
fn refusal(chart: ChartBuilder<Npc>) -> String {
    chart.build().unwrap_err().to_string()
}

#[test]
fn every_fault_is_reported_at_once_by_name() {
    let error = chart()
        .state::<A>(|s| {
            s.on::<Go>().to::<Dead>();
            s.on::<Go>().to::<B>();
        })
        .state::<B>(|s| _ = s.always().to::<C>())
        .state::<C>(|s| _ = s.always().to::<B>())
        .state::<A>(|_| {})
        .build()
        .unwrap_err();
    let expected = [
        ChartFault::DuplicateState { state: "A".into() },
        ChartFault::UnknownTarget { state: "A".into(), target: "Dead".into() },
        ChartFault::ShadowedEdge { state: "A".into(), trigger: "Go".into() },
        ChartFault::ImmediateCycle { states: vec!["B".into(), "C".into()] },
    ];
    assert_eq!(error.faults, expected);
    assert_eq!(error.to_string().lines().count(), 4);
}

#[test]
fn a_chart_needs_a_state() {
    assert_eq!(chart().build().unwrap_err().faults, [ChartFault::NoState]);
}

#[test]
fn a_repeated_value_or_an_earlier_catch_all_shadows_an_edge() {
    let twice = |second| {
        chart().state::<A>(|s| {
            s.on_value(Note(1));
            s.on_value(Note(second));
        })
    };
    assert!(twice(2).build().is_ok());
    assert!(refusal(twice(1)).contains("A never takes its later edge for `Note(1)`"));
    let caught = chart().state::<A>(|s| {
        s.on_any();
        s.on::<Go>();
    });
    assert!(refusal(caught).contains("`Go`"));
}

#[test]
fn an_immediate_edge_that_stays_put_is_a_cycle_unless_it_does_nothing() {
    assert!(
        refusal(chart().state::<A>(|s| _ = s.always().run(say("x"))))
            .contains("loop for ever through A")
    );
    assert!(
        refusal(chart().state::<A>(|s| _ = s.always().to::<A>().reenter()))
            .contains("loop for ever through A")
    );
    let (game, npc) = Game::started(
        chart().state::<P>(|s| _ = s.state::<A>(|_| {}).state::<B>(|_| {}).always().to::<B>()),
    );
    assert_eq!(game.states(npc), "P B");
}

#[test]
fn contradictions_are_named() {
    type Declare = fn(&mut StateBuilder<Npc, P>);
    let cases: [(Declare, &str); 12] = [
        (|s| _ = s.on_done().to::<A>(), "is ever done"),
        (|s| _ = s.after(ms(1)).to::<P>(), "add `reenter` to repeat it"),
        (|s| _ = s.on::<Go>().to::<A>().to::<B>(), "cannot be active together"),
        (|s| _ = s.on::<Go>().to::<A>().pop(), "also pops"),
        (|s| _ = s.on::<Go>().every(ms(1)), "not polled"),
        (|s| _ = s.poll().every(Ticks(0)), "period of zero"),
        (|s| _ = s.state::<C>(|_| {}).initial().to::<A>(), "does not lead inside"),
        (|s| _ = s.state::<C>(|_| {}).final_state(), "is final and has children"),
        (|s| _ = s.history::<C>(History::Deep), "has a history and no children"),
        (|s| _ = s.state::<Hunting>(|_| {}), "call `data`"),
        (|s| _ = s.name("A"), "two states go by the name A"),
        (|s| _ = s.stored_as("B"), "two states go by the name B"),
    ];
    for (declare, expected) in cases {
        let refusal = refusal(toggle().state(declare));
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn states_that_can_be_active_together_cannot_own_one_data_type() {
    struct Closing;
    impl Marker for Closing {
        type Data = Quarry;
        fn marker() -> Self {
            Self
        }
    }
    let build = |_: &mut Cx<Npc>| Ok(Quarry(String::new()));
    let nested =
        chart().state::<Hunting>(|s| _ = s.data(build).state::<Closing>(|s| _ = s.data(build)));
    assert_eq!(
        refusal(nested),
        "Hunting and Closing can be active together, and both own a `Quarry`"
    );
}

#[derive(Default)]
struct Slot<const HIGH: usize, const LOW: usize>;

macro_rules! pool {
    ($($n:literal)*) => {{
        fn row<const HIGH: usize>() -> [DynMarker; 16] {
            [$(DynMarker::of::<Slot<HIGH, $n>>()),*]
        }
        [$(row::<$n>()),*].into_iter().flatten()
    }};
}

/// Declares `depth` states, each inside the last, whose innermost leads to `next`.
fn tower(
    s: &mut StateBuilder<Npc>,
    markers: &mut dyn Iterator<Item = DynMarker>,
    name: &str,
    depth: usize,
    next: &str,
) {
    s.state_named(&format!("{name}.{depth}"), markers.next().unwrap(), |s| match depth {
        1 => _ = s.on::<Go>().to_named(next),
        _ => tower(s, markers, name, depth - 1, next),
    });
}

#[test]
fn a_chart_of_256_states_nested_16_deep_works() {
    let mut markers = pool!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    let (mut game, npc) = Game::started(chart().root(|root| {
        (0..16).for_each(|n| {
            tower(root, &mut markers, &n.to_string(), 16, &format!("{}.16", (n + 1) % 16))
        });
    }));
    assert_eq!(game.fsm.chart().states().count(), 256);
    (0..15).for_each(|_| _ = game.tell(npc, Go));
    assert!(game.states(npc).ends_with("15.2 15.1") && game.has::<Slot<15, 15>>(npc));
    assert_eq!(game.world.entity(npc).unwrap().len(), 17);
}

#[test]
fn a_chart_past_a_limit_is_refused() {
    let mut markers = pool!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    assert!(chart().root(|root| tower(root, &mut markers, "t", 32, "t.32")).build().is_ok());
    assert_eq!(
        refusal(chart().root(|root| tower(root, &mut markers, "t", 33, "t.33"))),
        "the chart has more than 32 levels of nesting"
    );
    for count in [1025, 70_000] {
        let wide = chart().root(|root| (0..count).for_each(|_| _ = root.state::<A>(|_| {})));
        assert_eq!(refusal(wide), "the chart has more than 1024 states");
    }
}
