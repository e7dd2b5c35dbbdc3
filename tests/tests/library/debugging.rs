//! The trace, the counters, inspection, diagrams and `tracing`.

use crate::game::*;
use hecs_fsm::debug::Pending;
use std::sync::{Arc, Mutex};

units!(Shout Later Left Right);

fn never(_: &mut Cx<Npc>, _: &Shout) -> bool {
    false
}

fn fussy() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| {
            s.defer::<Later>().on::<Go>().to::<B>();
            s.on::<Shout>().guard(never).to::<B>();
            s.after(ms(500)).to::<B>();
        })
        .state::<B>(|s| _ = s.hold_for(Ticks(9)).on::<Back>().to::<A>())
}

fn lines(game: &Game) -> Vec<String> {
    game.fsm.trace().map(|record| record.to_string()).collect()
}

#[test]
fn the_trace_tells_each_transition_and_what_became_of_each_message() {
    let mut game = Game::new(fussy());
    game.fsm.set_trace(Traced::Everyone, 100);
    let (npc, gone) = (game.spawn(), game.world.spawn(()));
    game.fsm.send(npc, Note(1));
    game.fsm.send(npc, Shout);
    game.tell(npc, Later);
    game.fsm.send(gone, Go);
    game.fsm.send(npc, Go);
    game.tell(npc, Back);
    game.tick();
    let expected = [
        "tick 1, 0v1: (start) -> A (start)",
        "tick 1, 0v1: Note unwanted",
        "tick 1, 0v1: Shout refused by a guard of A",
        "tick 1, 0v1: Later deferred by A",
        "tick 2, 1v1: Go dropped: its target is gone or has not started",
        "tick 2, 0v1: Go handled by A",
        "tick 2, 0v1: A -> B (message Go)",
        "tick 2, 0v1: Later unwanted",
        "tick 2, 0v1: Back held by B",
    ];
    assert_eq!(lines(&game), expected);
    assert_eq!(format!("{:#}", game.fsm.trace().last().unwrap()), "Back held by B");
}

#[test]
fn the_trace_follows_the_chosen_and_keeps_only_the_latest() {
    let mut game = Game::new(toggle());
    let crowd = game.crowd(3);
    game.tick();
    assert_eq!(lines(&game), [""; 0]);
    game.fsm.set_trace(Traced::Only(vec![crowd[1]]), 3);
    game.fsm.broadcast(Go);
    game.fsm.broadcast(Back);
    game.tick();
    assert_eq!(
        lines(&game),
        [
            "tick 2, 1v1: A -> B (message Go)",
            "tick 2, 1v1: Back handled by B",
            "tick 2, 1v1: B -> A (message Back)"
        ]
    );
}

#[test]
fn the_trace_holds_nothing_that_has_been_undone() {
    let mut game = Game::new(toggle().saved::<Go>("go").saved::<Back>("back"));
    game.fsm.set_trace(Traced::Everyone, 100);
    let npc = game.spawn();
    game.tick();
    let (snapshot, save) =
        (game.fsm.snapshot(&game.world).unwrap(), game.fsm.save(&game.world).unwrap());
    game.tell(npc, Go);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(lines(&game), ["tick 1, 0v1: (start) -> A (start)"]);
    game.fsm.load(&mut game.world, &save).unwrap();
    assert_eq!(lines(&game), [""; 0]);
    game.tell(npc, Go);
    game.fsm.reset(&mut game.world);
    assert_eq!(lines(&game), [""; 0]);
}

#[test]
fn flapping_is_found_in_any_region_and_ends_with_the_bouncing() {
    let restless = |cx: &mut SystemCx<Npc>, (): ()| cx.clock.ticks() < 10;
    let (mut game, _) = Game::started(chart().root(|s| {
        s.parallel().state::<Left>(|_| {}).state::<Right>(|s| {
            s.state::<A>(|s| _ = s.when::<()>(restless).to::<B>())
                .state::<B>(|s| _ = s.when::<()>(restless).to::<A>());
        });
    }));
    game.fsm.set_trace(Traced::Everyone, 100);
    let flapping = (2..=10).filter(|_| game.tick().is_empty() && game.fsm.flapping().count() == 1);
    assert_eq!(flapping.collect::<Vec<_>>(), [6, 7, 8, 9]);
    let reports: Vec<_> =
        lines(&game).into_iter().filter(|line| line.contains("flapping")).collect();
    assert_eq!(reports, ["tick 6, 0v1: flapping between B and A (condition)"]);
}

#[test]
fn counters_give_populations_and_traffic() {
    let mut game = Game::new(toggle());
    let crowd = game.crowd(5);
    game.fsm.broadcast(Go);
    game.tell(crowd[0], Back);
    game.world.despawn(crowd[1]).unwrap();
    game.tick();
    assert_eq!(
        [game.fsm.population(A), game.fsm.population(B), game.fsm.population(Dead)],
        [1, 3, 0]
    );
    let traffic: Vec<_> =
        game.fsm.chart().edges().map(|edge| (edge.label, game.fsm.traffic(edge.id))).collect();
    assert_eq!(traffic, [("Go".into(), 5), ("Back".into(), 1)]);
}

#[test]
fn inspection_shows_timeouts_and_waiting_mail() {
    let (mut game, npc) = Game::started(fussy());
    game.fsm.send(npc, Later);
    game.fsm.send_after(npc, Ticks(5), Note(0));
    game.pass(ms(200));
    game.fsm.send_urgent(npc, Go);
    game.fsm.broadcast_to(B, Back);
    let found = game.fsm.inspect(&game.world, npc).unwrap();
    assert_eq!(
        found.timeouts.iter().map(|timeout| timeout.1).collect::<Vec<_>>(),
        [ms(300).into()]
    );
    let mail = [
        ("Later", Pending::Deferred),
        ("Go", Pending::Urgent),
        ("Note", Pending::Delayed(Ticks(4).into())),
    ];
    assert_eq!(found.mail, mail.map(|(name, pending)| (name.to_string(), pending)));
}

#[test]
fn diagrams_show_nesting_regions_and_labelled_edges() {
    let chart = chart().state::<P>(|s| {
        s.parallel().on::<Shout>().guard(never).to::<Dead>().forced();
        s.state::<Left>(|s| {
            _ = s
                .state::<A>(|s| _ = s.after(ms(1500)).push::<B>())
                .state::<B>(|s| _ = s.on::<Back>().pop())
        });
        s.state::<Right>(|_| {});
    });
    let chart = chart.state::<Dead>(|s| _ = s.final_state()).build().unwrap();
    assert_eq!(chart.mermaid(), include_str!("../fixtures/regions.mmd"));
    assert_eq!(chart.dot(), include_str!("../fixtures/regions.dot"));
}

#[derive(Default)]
struct Generic<T>(std::marker::PhantomData<T>);

#[test]
fn names_stay_text_in_diagrams() {
    let chart = chart()
        .state::<Generic<Option<Note>>>(|s| _ = s.on_value("say \"hi\"; --> x: %% <b>").to::<A>())
        .state::<A>(|s| {
            _ = s
                .name("end\" ] \\N &amp; {\n} direction TB")
                .on::<Go>()
                .to::<B>()
                .label("`a` #1; [[fork]]")
        })
        .state::<B>(|s| _ = s.name("é 状態").state::<C>(|s| _ = s.name("")))
        .root(|s| _ = s.on::<Died>().to::<A>());
    let chart = chart.build().unwrap();
    assert_eq!(chart.name(chart.states().next().unwrap().id), "Generic<Option<Note>>");
    assert_eq!(chart.mermaid(), include_str!("../fixtures/names.mmd"));
    assert_eq!(chart.dot(), include_str!("../fixtures/names.dot"));
}

#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn tracing_gets_spans_for_phases_and_systems_and_events_for_transitions() {
    let captured = Captured::default();
    let writer = captured.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_ansi(false)
        .with_writer(move || writer.clone());
    tracing::subscriber::with_default(subscriber.finish(), || {
        let (mut game, npc) =
            Game::started(toggle().state::<C>(|s| _ = s.update(|_| tracing::info!("working"))));
        game.tell(npc, Go);
        game.world.spawn((Start::<Npc>::at(C),));
        game.tick();
    });
    let text = String::from_utf8(captured.0.lock().unwrap().clone()).unwrap();
    assert!(
        text.lines()
            .any(|line| line.contains("phase=Mail") && line.contains("A -> B (message Go)")),
        "{text}"
    );
    assert!(
        text.lines().any(|line| line.contains("system{state=\"C\"}") && line.contains("working")),
        "{text}"
    );
}

#[test]
fn the_trace_tells_of_timeouts_and_requests_that_came_to_nothing() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.hold_for(Ticks(9)).after(Ticks(1)).guard(|_| false).to::<B>())
            .state::<B>(|_| {}),
    );
    game.fsm.set_trace(Traced::Everyone, 100);
    let stranger = game.world.spawn(());
    game.fsm.request(npc, B, A);
    game.fsm.request(npc, A, B);
    game.fsm.force(stranger, B);
    game.tick();
    game.tick();
    let expected = [
        "tick 2, 0v1: timeout refused by a guard of A",
        "tick 2, 0v1: request dropped: not in its source state, or an earlier one won",
        "tick 2, 0v1: request held by A",
        "tick 2, 1v1: force dropped: its target is gone or has not started",
    ];
    assert_eq!(lines(&game), expected);
}
