//! One entity's mistake is reported and stops nobody else.

use crate::game::*;

struct Health(i32);

#[test]
fn a_hook_that_lacks_a_component_names_it_and_the_others_run_on() {
    let hurt = |cx: &mut Cx<Npc>, _: &Go| cx.get::<&mut Health>().map(|health| health.0 -= 1);
    let mut game = Game::new(chart().state::<A>(|s| _ = s.on::<Go>().run(hurt)));
    let (bare, whole) = (game.spawn(), game.world.spawn((Health(5), Start::<Npc>::default())));
    game.fsm.broadcast(Go);
    let message = game.try_pass(ms(1)).unwrap_err().to_string();
    assert_eq!(
        message,
        format!("entity {bare:?}, state A: it lacks a component needed for `&mut Health`")
    );
    assert_eq!(game.world.get::<&Health>(whole).unwrap().0, 4);
}

#[test]
fn an_entity_that_a_system_would_skip_is_a_fault() {
    let mut game =
        Game::new(chart().state::<A>(|s| _ = s.system::<&mut Health>(|_, health| health.0 += 1)));
    let (bare, whole) = (game.spawn(), game.world.spawn((Health(5), Start::<Npc>::default())));
    let missing = FaultKind::MissingComponent(std::any::type_name::<&mut Health>());
    assert_eq!(game.faults(), [(Some(bare), "A".into(), missing)]);
    assert_eq!(game.world.get::<&Health>(whole).unwrap().0, 6);
}

#[test]
fn an_endless_chain_names_the_entity_and_both_states() {
    let is_restless = |cx: &mut Cx<Npc>| cx.get::<&Health>().is_ok();
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.always().guard(is_restless).to::<B>();
                s.on::<Go>().to::<C>();
            })
            .state::<B>(|s| _ = s.always().guard(is_restless).to::<A>())
            .state::<C>(|_| {}),
    );
    let (restless, calm) = (game.world.spawn((Health(0), Start::<Npc>::default())), game.spawn());
    game.fsm.send(calm, Go);
    assert_eq!(
        game.faults(),
        [(Some(restless), "B".into(), FaultKind::ChainTooLong { next: Some("A".into()) })]
    );
    assert_eq!(game.fsm.changes().filter(|change| change.entity == restless).count(), 64);
    assert!(game.has::<C>(calm));
}

#[test]
fn endless_raising_ends_at_an_adjustable_cap() {
    let echo = |cx: &mut Cx<Npc>, note: &Note| {
        log_note(cx, note);
        cx.raise(Note(note.0 + 1));
    };
    let (mut game, npc) = Game::started(chart().state::<A>(|s| _ = s.on::<Note>().run(echo)));
    game.fsm.set_limits(Limits { chain: 3, ..Limits::default() });
    game.fsm.send(npc, Note(1));
    assert_eq!(game.faults(), [(Some(npc), "A".into(), FaultKind::ChainTooLong { next: None })]);
    assert_eq!(game.tick(), "1 2 3");
}

#[test]
fn raising_into_a_deferral_cannot_loop_for_ever() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.defer::<Back>().enter(|cx| cx.raise(Back)).enter(|cx| cx.raise(Go));
                s.on::<Go>().to::<B>();
            })
            .state::<B>(|s| _ = s.on::<Back>().to::<A>()),
    );
    game.spawn();
    assert!(matches!(game.faults()[..], [(_, _, FaultKind::ChainTooLong { .. })]));
}

#[test]
fn a_state_that_is_not_in_the_chart_is_a_fault_wherever_it_is_named() {
    let (mut game, npc) = Game::started(toggle());
    let unknown = FaultKind::UnknownState(std::any::type_name::<Dead>());
    let lost = game.world.spawn((Start::<Npc>::at(Dead),));
    game.fsm.force(npc, Dead);
    game.fsm.broadcast_to(Dead, Go);
    assert_eq!(
        game.faults(),
        [Some(npc), Some(lost), None].map(|entity| (entity, String::new(), unknown.clone()))
    );
    assert_eq!(game.tick(), "");
}

#[test]
fn a_state_whose_data_fails_to_build_is_not_entered() {
    let (mut game, npc) = Game::started(
        chart().state::<A>(|s| _ = s.on::<Go>().to::<Hunting>()).state::<Hunting>(|s| {
            s.data(|cx| cx.message::<Quarry>().cloned());
            s.on::<Back>().to::<A>();
        }),
    );
    game.fsm.send(npc, Go);
    assert_eq!(
        game.faults(),
        [(Some(npc), "Hunting".into(), FaultKind::NoSuchMessage(std::any::type_name::<Quarry>()))]
    );
    assert!(game.has::<A>(npc) && !game.has::<Hunting>(npc));
}

#[test]
fn the_list_of_faults_is_bounded() {
    let mut game = Game::new(chart().state::<A>(|s| _ = s.system::<&Health>(|_, _| {})));
    game.crowd(1500);
    let faults = game.try_pass(ms(1)).unwrap_err();
    assert_eq!((faults.listed.len(), faults.omitted), (1000, 500));
    assert!(faults.to_string().ends_with("and 1490 more"));
}

#[test]
fn deferred_mail_does_not_keep_an_endless_chain_alive() {
    let (mut game, npc) = Game::started(
        chart()
            .root(|s| _ = s.defer::<Note>())
            .state::<C>(|s| _ = s.on::<Died>().to::<A>())
            .state::<A>(|s| {
                s.defer::<Go>().enter(|cx| cx.raise(Go)).enter(|cx| cx.raise(Back));
                s.enter(say("A")).enter(|cx| assert!(cx.context.len() < 1000));
                s.on::<Back>().to::<B>();
            })
            .state::<B>(|s| _ = s.on::<Go>().to::<A>()),
    );
    game.tell(npc, Note(1));
    game.fsm.send(npc, Died);
    assert!(matches!(game.faults()[..], [(_, _, FaultKind::ChainTooLong { .. })]));
}

#[test]
fn a_chain_that_is_cut_leaves_other_held_edges_waiting() {
    units!(Left Right);
    let (mut game, npc) = Game::started(chart().root(|s| {
        s.parallel().state::<Left>(|s| {
            s.state::<A>(|s| _ = s.hold_for(ms(10)).on::<Go>().to::<B>());
            s.state::<B>(|s| _ = s.always().guard(|cx| cx.is_in(C)).reenter());
        });
        s.state::<Right>(|s| {
            _ = s.state::<C>(|s| _ = s.hold_for(ms(100)).on::<Back>().to::<D>()).state::<D>(|_| {})
        });
    }));
    game.tell(npc, Go);
    game.tell(npc, Back);
    assert!(game.try_pass(ms(20)).is_err());
    game.pass(ms(100));
    assert!(game.has::<D>(npc));
}

#[test]
fn a_hook_can_return_an_error_of_its_own() {
    let mut game =
        Game::new(chart().state::<A>(|s| _ = s.enter(|_| Ok(None.ok_or("no bed is free")?))));
    game.spawn();
    assert_eq!(
        game.try_pass(ms(1)).unwrap_err().to_string(),
        "entity 0v1, state A: no bed is free"
    );
}
