//! Combinations that a fighting game meets: buffered input, pools, and orders between machines.

use crate::game::*;

units!(Punch Hit Stunned Swing);

#[test]
fn a_timeout_within_a_hold_fires_before_what_was_held_at_any_frame_rate() {
    for frame in [5, 16, 33, 95, 200] {
        let (mut game, npc) = Game::started(
            chart()
                .state::<Swing>(|s| {
                    s.hold_for(ms(90)).after(ms(70)).run(say("hit"));
                    s.after(ms(100)).run(say("too late"));
                    s.on::<Punch>().to::<B>();
                })
                .state::<B>(logged),
        );
        game.tell(npc, Punch);
        let log: Vec<_> =
            (0..40).map(|_| game.pass(ms(frame))).filter(|line| !line.is_empty()).collect();
        assert_eq!(log.join(" "), "hit +B", "with frames of {frame} ms");
    }
}

#[test]
fn a_loop_through_a_final_state_keeps_its_rate() {
    for frame in [1, 33] {
        let (mut game, _) = Game::started(chart().state::<P>(|s| {
            s.on_done().run(|cx, _| say("lap")(cx)).reenter();
            s.state::<A>(|s| _ = s.after(ms(100)).to::<B>()).state::<B>(|s| _ = s.final_state());
        }));
        let laps: usize =
            (0..3300 / frame).map(|_| game.pass(ms(frame)).matches("lap").count()).sum();
        assert_eq!(laps, 33, "with frames of {frame} ms");
    }
}

#[test]
fn a_push_that_reenters_starts_its_target_afresh() {
    let (mut game, npc) = Game::started(chart().state::<Alive>(|s| {
        logged(s);
        s.on::<Hit>().push::<Stunned>().reenter();
        s.state::<A>(logged).state::<Stunned>(|s| {
            logged(s);
            s.after(ms(100)).pop();
        });
    }));
    assert_eq!(game.tell(npc, Hit), "<A +Stunned");
    game.pass(ms(60));
    assert_eq!(game.tell(npc, Hit), "-Stunned +Stunned");
    assert_eq!([game.pass(ms(99)), game.pass(ms(1))], ["", "-Stunned >A"]);
}

struct Referee;

impl Machine for Referee {
    type Context<'a> = Entity;
}

/// Has the same orders given to an entity by its own machine and by another, and returns the logs.
macro_rules! ordered {
    (|$cx:ident, $npc:ident| $orders:block) => {{
        let fighter = || {
            chart().state::<A>(|s| {
                logged(s);
                s.on::<Note>().run(log_note);
                s.on::<Go>().run(|$cx, _| {
                    let $npc = $cx.entity;
                    $orders
                });
            })
        };
        let (mut game, npc) = Game::started(fighter());
        let own = [game.tell(npc, Go), game.tick()].join(" ");

        let (mut game, mut npc) = Game::started(fighter());
        let rules = Chart::<Referee>::builder().state::<C>(|s| {
            s.enter(|$cx| {
                let $npc = *$cx.context;
                $orders
            });
        });
        let mut referee = Fsm::new(rules.build().unwrap());
        game.world.spawn((Start::<Referee>::default(),));
        referee.tick(&mut game.world, &mut npc, ms(1)).unwrap();
        relay(&game.world, [&mut referee, &mut game.fsm]);
        [own.trim().to_string(), game.tick()]
    }};
}

#[test]
fn mail_after_a_restart_is_for_the_new_life_and_mail_before_is_not() {
    let logs = ordered!(|cx, npc| {
        cx.send(npc, Note(1));
        cx.restart(npc);
        cx.send(npc, Note(2));
    });
    assert_eq!(logs, ["-A +A 2"; 2]);
}

#[test]
fn a_start_given_after_a_stop_outlasts_it() {
    let logs = ordered!(|cx, npc| {
        cx.stop(npc);
        cx.world.insert_one(npc, Start::<Npc>::default()).unwrap();
        cx.send(npc, Note(2));
    });
    assert_eq!(logs, ["-A +A 2"; 2]);
}

#[test]
fn a_restart_after_a_stop_is_a_restart() {
    let logs = ordered!(|cx, npc| {
        cx.stop(npc);
        cx.restart(npc);
    });
    assert_eq!(logs, ["-A +A"; 2]);
}

#[test]
fn an_exit_hook_can_start_its_entity_again() {
    let (mut game, npc) = Game::started(chart().state::<A>(|s| {
        logged(s);
        s.exit(|cx| _ = cx.world.insert_one(cx.entity, Start::<Npc>::default()));
    }));
    game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap();
    assert_eq!(game.tick(), "-A +A");
}

#[test]
fn a_hook_reads_its_pace() {
    let (mut game, npc) = Game::started(
        chart().state::<A>(|s| _ = s.on::<Go>().run(|cx, _| say(cx.pace().to_string())(cx))),
    );
    game.fsm.set_pace(npc, 0.25);
    assert_eq!(game.tell(npc, Go), "0.25");
}
