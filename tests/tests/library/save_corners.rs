//! Awkward moments to save at. A save and a load in between must change nothing.

use crate::game::*;

/// What `after` logs, which must be the same with and without a save and a load before it.
#[track_caller]
fn either_way(
    chart: fn() -> ChartBuilder<Npc>,
    before: fn(&mut Game, Entity),
    after: fn(&mut Game) -> String,
) -> String {
    let [unbroken, loaded] = [false, true].map(|reload| {
        let (mut game, npc) =
            Game::started(chart().saved::<Go>("go").saved::<Back>("back").saved::<Note>("note"));
        before(&mut game, npc);
        game.take_log();
        if reload {
            let save = game.fsm.save(&game.world).unwrap();
            game.fsm.load(&mut game.world, &save).unwrap();
        }
        after(&mut game)
    });
    assert!(unbroken == loaded, "{unbroken:.80} became {loaded:.80}");
    loaded
}

#[test]
fn with_a_timeout_of_the_root_running() {
    let chart = || toggle().root(|s| _ = s.after(ms(100)).to::<B>());
    let log = either_way(
        chart,
        |game, _| _ = game.pass(ms(60)),
        |game| game.pass(ms(39)) + "|" + &game.pass(ms(1)),
    );
    assert_eq!(log, "|-A +B");
}

#[test]
fn with_a_computed_edge_held() {
    let declare = || {
        let held = |s: &mut StateBuilder<Npc, A>| {
            let edge = s.hold_for(ms(100)).on::<Go>().guard(|cx, _| cx.clock.time() != ms(50));
            edge.to_computed(|cx| cx.chart().id(B).unwrap());
        };
        chart().state(held).state::<B>(logged)
    };
    assert_eq!(
        either_way(
            declare,
            |game, npc| _ = game.tell(npc, Go),
            |game| game.pass(ms(50)) + &game.pass(ms(50))
        ),
        "+B"
    );
}

#[test]
fn with_delayed_mail_from_before_and_after_a_clear() {
    let before = |game: &mut Game, npc| {
        game.fsm.send_after(npc, ms(100), Note(1));
        game.tick();
        game.world.clear();
        let newcomer = game.spawn();
        game.fsm.send_after(newcomer, ms(100), Note(2));
    };
    assert_eq!(either_way(listener, before, |game| game.tick() + &game.pass(ms(200))), "2");
}

#[test]
fn with_void_mail_in_a_round_so_long_that_it_is_divided() {
    let before = |game: &mut Game, first| {
        let crowd = game.crowd(4097);
        game.tell(first, Back);
        game.fsm.send(first, Go);
        crowd.into_iter().for_each(|npc| game.fsm.send(npc, Go));
        game.fsm.stop(&mut game.world, &mut game.log, [first]).unwrap();
    };
    assert!(either_way(toggle, before, Game::tick).contains("+B -A"));
}

#[test]
fn with_a_request_that_a_restart_has_voided() {
    let before = |game: &mut Game, npc| {
        game.fsm.force(npc, B);
        game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
    };
    assert_eq!(either_way(toggle, before, Game::tick), "");
}

#[test]
fn a_save_that_could_not_be_loaded_is_refused() {
    let (mut game, npc) = Game::started(chart().state::<A>(|_| {}));
    let mut parts = hecs::EntityBuilder::new();
    parts.add_bundle(game.world.take(npc).unwrap());
    game.world.spawn(parts.build());
    assert_eq!(game.fsm.save(&game.world), Err(PersistError::ForeignAgent));
}

fn log_dt(cx: &mut Cx<Npc>) {
    cx.context.push(format!("{:.3}", cx.dt));
}

/// What each of ten frames of 30 ms logs.
fn frames(game: &mut Game) -> String {
    (0..10).map(|_| game.pass(ms(30))).collect::<Vec<_>>().join("|")
}

#[test]
fn with_a_slow_frame_before_another() {
    let shooting = || chart().state::<A>(|s| _ = s.after(ms(100)).run(say("shot")).reenter());
    let before = |game: &mut Game, _| _ = game.pass(ms(200));
    assert_eq!(either_way(shooting, before, |game| game.pass(ms(300))), "shot shot shot");
}

#[test]
fn with_a_pace_set_and_another_on_its_way() {
    let slowed = || {
        chart().state::<A>(|s| {
            s.update(log_dt);
            s.after(ms(100)).run(say("rang"));
        })
    };
    let before = |game: &mut Game, npc| {
        game.fsm.set_pace(npc, 0.25);
        game.pass(ms(40));
        game.fsm.set_pace(npc, 0.5);
    };
    assert!(either_way(slowed, before, frames).starts_with("0.015|0.015|0.015|0.015|0.015|rang"));
}

#[test]
fn with_periodic_work_part_way_through_its_period() {
    let periodic = || chart().state::<A>(|s| s.update(log_dt).every(Ticks(4)));
    let before = |game: &mut Game, _| [7, 11, 13].into_iter().for_each(|dt| _ = game.pass(ms(dt)));
    assert!(either_way(periodic, before, frames).contains("0.120"));
}

#[test]
fn with_a_one_tick_state_that_is_yet_to_run() {
    let strike = || {
        let ready = chart().state::<A>(|s| _ = s.when::<()>(|_, ()| true).to::<B>());
        ready
            .state::<B>(|s| {
                s.update(say("strike"));
                s.after(Ticks(1)).to::<C>();
            })
            .state::<C>(logged)
    };
    assert_eq!(either_way(strike, |_, _| {}, Game::tick), "strike +C");
}

#[test]
fn with_a_message_that_one_region_has_handled_and_another_defers() {
    let regions = || {
        chart().state::<P>(|s| {
            s.parallel()
                .state::<A>(|s| _ = s.on::<Go>().without_message().run(say("legs")))
                .state::<B>(|s| {
                    s.state::<C>(|s| _ = s.defer::<Go>().after(ms(10)).to::<D>());
                    s.state::<D>(|s| _ = s.on::<Go>().without_message().run(say("arms")));
                });
        })
    };
    assert_eq!(
        either_way(regions, |game, npc| _ = game.tell(npc, Go), |game| game.pass(ms(10))),
        "arms"
    );
}

#[test]
fn with_a_timeout_held() {
    fn asked(cx: &mut Cx<Npc>) -> bool {
        cx.context.push("asked".into());
        true
    }
    let held = || {
        chart()
            .state::<A>(|s| _ = s.hold_for(ms(70)).after(ms(10)).guard(asked).to::<B>())
            .state::<B>(logged)
    };
    assert!(either_way(held, |game, _| _ = game.pass(ms(10)), frames).starts_with("|asked +B|"));
}

#[test]
fn with_a_done_deferred() {
    let chart = || {
        let inner = chart().state::<P>(|s| {
            _ = s.state::<A>(|s| _ = s.final_state().defer::<Done>()).on_done().to::<B>()
        });
        inner.state::<B>(logged)
    };
    let (game, npc) = Game::started(chart());
    let loaded = crate::saves::through_text(&game, chart());
    assert_eq!(
        loaded.fsm.inspect(&loaded.world, npc).unwrap().mail,
        [("Done".into(), Pending::Deferred)]
    );
    assert_eq!(loaded.fsm.save(&loaded.world), game.fsm.save(&game.world));
}

#[test]
fn with_a_despawn_that_the_machine_is_yet_to_report() {
    let after = |game: &mut Game| {
        game.tick();
        let states = game.fsm.despawned().flat_map(|found| found.1);
        states.map(|state| game.fsm.chart().name(state)).collect()
    };
    assert_eq!(either_way(toggle, |game, npc| game.world.despawn(npc).unwrap(), after), "A");
}

#[test]
fn with_mail_from_before_and_after_a_new_start() {
    let before = |game: &mut Game, npc| {
        game.tell(npc, Go);
        game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
        game.fsm.send(npc, Note(2));
    };
    let echo = || {
        chart().state::<A>(|s| {
            s.on::<Go>().run(|cx, _| cx.send(cx.entity, Note(1)));
            s.on::<Note>().run(log_note);
        })
    };
    assert_eq!(either_way(echo, before, Game::tick), "2");
}

#[test]
fn with_delayed_mail_relayed_to_another_machine() {
    struct Sender;
    impl Machine for Sender {
        type Context<'a> = ();
    }
    let mut sender = Fsm::new(Chart::<Sender>::builder().unmarked("Idle", |_| {}).build().unwrap());
    let (mut game, npc) = Game::started(listener().saved::<Note>("note"));
    let handles = [1, 2].map(|note| sender.send_after(npc, ms(10), Note(note)));
    relay(&game.world, [&mut sender, &mut game.fsm]);
    for cancels in [true, false] {
        let saves = [sender.save(&game.world).unwrap(), game.fsm.save(&game.world).unwrap()];
        sender.load(&mut game.world, &saves[0]).unwrap();
        game.fsm.load(&mut game.world, &saves[1]).unwrap();
        assert_eq!(sender.cancel(handles[0]), cancels);
    }
    relay(&game.world, [&mut sender, &mut game.fsm]);
    assert_eq!(game.pass(ms(10)), "2");
}
