//! The stack, holds and deferral.

use crate::game::*;

units!(Patrol Investigate Stunned Noise Hit Pop Move Walk Dodge Idle Rest Left Right);

fn interruptible() -> ChartBuilder<Npc> {
    chart()
        .state::<Alive>(|s| {
            logged(s);
            s.on::<Noise>().push::<Investigate>();
            s.on::<Hit>().push::<Stunned>();
            s.on::<Pop>().pop();
            s.on::<Died>().to::<Dead>();
            s.state::<Patrol>(|s| {
                logged(s);
                s.on::<&str>().to::<Hunting>();
            });
            s.state::<Hunting>(|s| {
                s.data(|cx| Ok(Quarry(cx.message::<&str>()?.to_string())));
                s.exit(|cx| {
                    let quarry = cx.get::<(&Hunting, &Quarry)>()?.1.0.clone();
                    cx.context.push(format!("lost:{quarry}"));
                    Ok(())
                });
                s.after(ms(100)).to::<Patrol>();
            });
            s.state::<Investigate>(logged).state::<Stunned>(logged);
        })
        .state::<Dead>(logged)
}

#[test]
fn pops_undo_pushes_and_one_too_many_is_a_fault() {
    let (mut game, npc) = Game::started(interruptible());
    assert_eq!(
        [game.tell(npc, Noise), game.tell(npc, Hit)],
        ["<Patrol +Investigate", "<Investigate +Stunned"]
    );
    assert!(!game.has::<Patrol>(npc));
    assert_eq!(
        [game.tell(npc, Pop), game.tell(npc, Pop)],
        ["-Stunned >Investigate", "-Investigate >Patrol"]
    );
    game.fsm.send(npc, Pop);
    assert_eq!(game.faults(), [(Some(npc), "Alive".into(), FaultKind::EmptyStack)]);
    assert!(game.has::<Patrol>(npc));
}

#[test]
fn a_suspended_state_keeps_its_data_and_pauses_its_time() {
    let (mut game, npc) = Game::started(interruptible());
    game.tell(npc, "fox");
    game.pass(ms(60));
    game.tell(npc, Hit);
    game.pass(ms(5000));
    game.tell(npc, Pop);
    assert_eq!(
        game.world.get::<&Agent<Npc>>(npc).unwrap().in_state_for(game.fsm.clock()).time(),
        ms(60)
    );
    assert_eq!([game.pass(ms(39)), game.pass(ms(1))], ["", "lost:fox +Patrol"]);
}

#[test]
fn leaving_the_parent_exits_each_suspended_state_without_resuming_it() {
    let (mut game, npc) = Game::started(interruptible());
    game.tell(npc, "fox");
    game.tell(npc, Noise);
    game.tell(npc, Hit);
    assert_eq!(game.tell(npc, Died), "-Stunned -Investigate lost:fox -Alive +Dead");
    let changes: Vec<_> = game.fsm.changes().map(|change| (change.from, change.to)).collect();
    assert_eq!(changes, [(game.fsm.chart().id(Stunned), game.fsm.chart().id(Dead))]);
    assert_eq!(game.world.entity(npc).unwrap().len(), 2, "only Dead and the agent");
}

#[test]
fn each_region_pops_its_own_push() {
    let (mut game, npc) = Game::started(chart().root(|s| {
        s.parallel();
        s.state::<Left>(|s| {
            _ = s
                .state::<A>(|s| _ = s.on::<Go>().push::<B>())
                .state::<B>(|s| _ = s.on::<Back>().pop())
        });
        s.state::<Right>(|s| {
            _ = s
                .state::<C>(|s| _ = s.on::<Hit>().push::<D>())
                .state::<D>(|s| _ = s.on::<Pop>().pop())
        });
    }));
    game.tell(npc, Go);
    game.tell(npc, Hit);
    game.tell(npc, Back);
    assert_eq!(game.states(npc), "Left A Right D");
    game.tell(npc, Pop);
    assert_eq!(game.states(npc), "Left A Right C");
}

/// In a dodge that began at tick 0 of its own count, with `Rest` sent at tick 3.
fn dodging() -> (Game, Entity) {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Move>(|s| {
                s.on::<Rest>().guard(|cx, _| cx.get::<&Hit>().is_err()).to::<Idle>();
                s.on::<Died>().to::<Dead>().forced();
                s.state::<Walk>(|s| _ = s.on::<Go>().to::<Dodge>());
                s.state::<Dodge>(|s| _ = s.hold_for(Ticks(10)));
            })
            .state::<Idle>(|s| _ = s.enter(|cx| cx.message::<Rest>().map(|_| ())))
            .state::<Dead>(|_| {}),
    );
    game.tell(npc, Go);
    game.tick();
    game.tick();
    game.tell(npc, Rest);
    (game, npc)
}

#[test]
fn a_held_edge_fires_on_release_with_its_message() {
    let (mut game, npc) = dodging();
    for tick in 4..=10 {
        game.tick();
        assert_eq!(game.has::<Idle>(npc), tick == 10, "at tick {tick}");
    }
}

#[test]
fn a_held_edge_is_dropped_if_its_guard_no_longer_passes() {
    let (mut game, npc) = dodging();
    game.world.insert_one(npc, Hit).unwrap();
    (0..20).for_each(|_| _ = game.tick());
    assert_eq!((game.states(npc).as_str(), game.fsm.dropped().unwanted), ("Move Dodge", 1));
}

#[test]
fn a_forced_edge_ignores_the_hold_and_the_held_edge_lapses() {
    let (mut game, npc) = dodging();
    game.tell(npc, Died);
    assert!(game.has::<Dead>(npc));
    (0..20).for_each(|_| _ = game.tick());
    assert!(game.has::<Dead>(npc));
}

#[test]
fn deferred_mail_returns_in_order_ahead_of_other_mail() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.defer::<Note>().on::<Go>().to::<B>())
            .state::<B>(|s| _ = s.defer::<Note>().on::<Go>().to::<C>())
            .state::<C>(|_| {})
            .root(|s| _ = s.on::<Note>().run(log_note)),
    );
    assert_eq!([game.tell(npc, Note(1)), game.tell(npc, Go), game.tell(npc, Note(2))], [""; 3]);
    game.fsm.send(npc, Go);
    assert_eq!(game.tell(npc, Note(3)), "1 2 3");
}

#[test]
fn a_long_line_of_deferred_mail_is_not_a_runaway_chain() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<A>(|s| _ = s.defer::<Note>().on::<Go>().to::<B>())
            .state::<B>(|s| _ = s.on::<Note>().run(log_note)),
    );
    (0..500).for_each(|note| game.fsm.send(npc, Note(note)));
    assert_eq!(game.tell(npc, Go).split(' ').count(), 500);
}

#[test]
fn a_held_timeout_survives_a_forced_push() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Dodge>(|s| {
                s.hold_for(ms(200)).after(ms(100)).to::<Idle>();
                s.on::<Hit>().push_named("Stunned").forced();
            })
            .state::<Stunned>(|s| _ = s.on::<Pop>().pop())
            .state::<Idle>(logged),
    );
    game.pass(ms(150));
    assert_eq!(
        [game.tell(npc, Hit), game.tell(npc, Pop), game.pass(ms(49)), game.pass(ms(1))],
        ["", "", "", "+Idle"]
    );
}
