//! Mail that crosses machines.

use crate::game::*;

units!(Flying Standing);

struct Arrow;

impl Machine for Arrow {
    type Context<'a> = ();
}

#[derive(Clone, Copy)]
struct Aim(Entity);

/// Arrows, and the buildings that they fly at, which log their notes.
struct Siege {
    game: Game,
    arrows: Fsm<Arrow>,
    building: Entity,
}

impl Siege {
    fn new(flight: impl FnOnce(&mut StateBuilder<Arrow, Flying>)) -> Self {
        let buildings = chart().saved::<Note>("note").state::<Standing>(|s| {
            logged(s);
            s.on::<Note>().run(log_note);
        });
        let (mut game, building) = Game::started(buildings);
        game.world.spawn((Aim(building), Start::<Arrow>::default()));
        let arrows = Chart::builder().saved::<Note>("note").state(flight).build().unwrap();
        Self { game, arrows: Fsm::new(arrows), building }
    }

    /// Each frame's log.
    fn frames(&mut self, count: usize) -> Vec<String> {
        let frame = |_| {
            relay(&self.game.world, [&mut self.game.fsm, &mut self.arrows]);
            self.arrows.tick(&mut self.game.world, &mut (), ms(100)).unwrap();
            self.game.pass(ms(100))
        };
        (0..count).map(frame).collect()
    }
}

/// An arrow whose system does `deed` to its aim in the first tick.
fn once(deed: fn(&mut SystemCx<Arrow>, Entity)) -> Siege {
    Siege::new(|s| {
        s.system::<&Aim>(move |cx, aim| {
            if cx.clock.ticks() == 1 {
                deed(cx, aim.0);
            }
        });
    })
}

fn volley(cx: &mut SystemCx<Arrow>, aim: Entity) {
    cx.send_after(aim, ms(300), Note(5));
    cx.send_after(aim, Ticks(2), Note(4));
    cx.send(aim, Note(2));
    cx.send(aim, Note(3));
    cx.send_urgent(aim, Note(1));
}

#[test]
fn a_systems_mail_reaches_another_machine_in_order_and_on_time() {
    let mut siege = once(volley);
    assert_eq!(siege.frames(5), ["", "1 2 3", "4", "5", ""]);
    assert_eq!([siege.arrows.dropped(), siege.game.fsm.dropped()], [Default::default(); 2]);
}

#[test]
fn a_delay_is_kept_between_machines_whose_clocks_differ() {
    let mut siege = once(volley);
    (0..77).for_each(|_| _ = siege.game.pass(ms(1000)));
    assert_eq!(siege.frames(5), ["", "1 2 3", "4", "5", ""]);
}

#[test]
fn mail_from_hooks_and_the_game_crosses_too_even_to_an_entity_about_to_start() {
    let mut siege = Siege::new(|s| {
        s.enter(|cx| cx.get::<&Aim>().map(|aim| aim.0).map(|aim| cx.send(aim, Note(2))));
    });
    let newcomer = siege.game.spawn();
    siege.arrows.send(newcomer, Note(1));
    assert_eq!(siege.frames(3), ["+Standing 1", "2", ""]);
}

#[test]
fn without_a_relay_the_mistake_is_a_fault() {
    let deeds: [fn(&mut SystemCx<Arrow>, Entity); 3] = [
        |cx, aim| cx.send(aim, Note(1)),
        |cx, aim| cx.send_after(aim, Ticks(1), Note(1)),
        |cx, aim| cx.despawn(aim),
    ];
    for (way, deed) in deeds.into_iter().enumerate() {
        let Siege { mut game, mut arrows, building } = once(deed);
        let ticks = (0..3).filter_map(|_| arrows.tick(&mut game.world, &mut (), ms(100)).err());
        let faults: Vec<_> = ticks.flat_map(|faults| faults.listed).collect();
        let [fault] = &faults[..] else { panic!("way {way}: {faults:?}") };
        assert!(matches!(fault.kind, FaultKind::OtherMachine { .. }), "{fault}");
        assert!(fault.entity == Some(building) && fault.to_string().contains("relay"), "{fault}");
    }
}

#[test]
fn mail_for_a_despawned_or_machineless_entity_is_counted_once_and_is_no_fault() {
    let mut siege = once(|cx, aim| cx.send(aim, Note(1)));
    let rock = siege.game.world.spawn(());
    siege.arrows.send(rock, Note(2));
    siege.game.world.despawn(siege.building).unwrap();
    assert_eq!(siege.frames(3), ["", "", ""]);
    assert_eq!(siege.arrows.dropped().undeliverable + siege.game.fsm.dropped().undeliverable, 2);
}

#[test]
fn orders_cross_machines_and_run_the_targets_exit_hooks() {
    let mut siege = once(|cx, aim| cx.despawn(aim));
    assert_eq!(siege.frames(3).concat(), "-Standing");
    assert!(!siege.game.world.contains(siege.building));

    assert_eq!(once(|cx, aim| cx.restart(aim)).frames(3).concat(), "-Standing +Standing");

    let mut siege = once(|cx, aim| cx.set_pace(aim, 0.5));
    siege.frames(3);
    assert_eq!(siege.game.fsm.pace(siege.building), 0.5);
}

#[test]
fn relayed_mail_does_not_outlive_a_restart_of_its_target() {
    let mut siege = once(volley);
    siege.frames(2);
    let Game { fsm, world, log } = &mut siege.game;
    fsm.restart(world, log, [siege.building]).unwrap();
    assert_eq!(siege.frames(4).concat(), "-Standing +Standing");
}

#[test]
fn mail_still_with_its_sender_is_for_the_life_that_it_was_sent_to() {
    let renewals: [fn(&mut Game, Entity); 4] = [
        |Game { fsm, world, log }, it| fsm.restart(world, log, [it]).unwrap(),
        |game, it| game.world.insert_one(it, Start::<Npc>::default()).unwrap(),
        |game, it| {
            game.world.insert_one(it, Start::<Npc>::default()).unwrap();
            game.try_pass(ms(0)).unwrap();
        },
        |Game { fsm, world, log }, it| {
            fsm.stop(world, log, [it]).unwrap();
            world.insert_one(it, Start::<Npc>::default()).unwrap();
        },
    ];
    let detours: [fn(&mut Siege); 3] = [
        |_| {},
        |Siege { game: Game { fsm, world, .. }, arrows, .. }| {
            fsm.restore(world, &fsm.snapshot(world).unwrap()).unwrap();
            arrows.restore(world, &arrows.snapshot(world).unwrap()).unwrap();
        },
        |Siege { game: Game { fsm, world, .. }, arrows, .. }| {
            fsm.load(world, &fsm.save(world).unwrap()).unwrap();
            arrows.load(world, &arrows.save(world).unwrap()).unwrap();
        },
    ];
    for (way, renew) in renewals.into_iter().enumerate() {
        for (detour, is_sent_first) in detours.into_iter().flat_map(|it| [(it, true), (it, false)])
        {
            let mut siege = once(volley);
            relay(&siege.game.world, [&mut siege.game.fsm, &mut siege.arrows]);
            for is_sending in [is_sent_first, !is_sent_first] {
                match is_sending {
                    true => siege.arrows.tick(&mut siege.game.world, &mut (), ms(100)).unwrap(),
                    false => renew(&mut siege.game, siege.building),
                }
                detour(&mut siege);
            }
            siege.arrows.send(siege.building, Note(9));
            let log = siege.frames(5).join(" ");
            let mut notes: Vec<u8> = log.split(' ').filter_map(|word| word.parse().ok()).collect();
            notes.sort();
            let (expected, lost) =
                if is_sent_first { (vec![9], 5) } else { (vec![1, 2, 3, 4, 5, 9], 0) };
            assert_eq!(notes, expected, "way {way}: {log}");
            assert_eq!(siege.game.fsm.dropped().undeliverable, lost, "way {way}");
        }
    }
}

#[test]
fn saved_mail_does_not_reach_a_life_that_begins_between_a_load_into_new_machines_and_their_relay() {
    for is_restarted in [false, true] {
        let (mut siege, fresh) = (once(volley), once(volley));
        siege.frames(1);
        let Siege { game: Game { fsm, world, log }, arrows, building } = &mut siege;
        let saves = (fsm.save(world).unwrap(), arrows.save(world).unwrap());
        (*fsm, *arrows) = (Fsm::new(fresh.game.fsm.chart().clone()), fresh.arrows);
        fsm.load(world, &saves.0).unwrap();
        arrows.load(world, &saves.1).unwrap();
        if is_restarted {
            fsm.restart(world, log, [*building]).unwrap();
        }
        arrows.send(*building, Note(9));
        let expected = if is_restarted { "-Standing +Standing 9" } else { "1 2 3 945" };
        assert_eq!(siege.frames(5).concat(), expected);
        assert_eq!(siege.game.fsm.dropped().undeliverable, if is_restarted { 5 } else { 0 });
    }
}

#[test]
fn mail_still_with_its_sender_does_not_reach_a_newcomer_after_a_clear() {
    for is_started in [false, true] {
        let mut siege = once(volley);
        siege.frames(1);
        siege.game.world.clear();
        assert_eq!(siege.game.spawn(), siege.building);
        if is_started {
            siege.game.try_pass(ms(0)).unwrap();
        }
        assert_eq!(siege.frames(5).concat(), "+Standing");
        assert_eq!(siege.game.fsm.dropped().undeliverable, 5);
    }
}

#[test]
fn mail_to_an_entity_of_no_machine_waits_for_a_start_before_the_relay() {
    let mut siege = once(|cx, aim| cx.send(aim, Note(1)));
    let rock = siege.game.world.spawn(());
    siege.game.world.query_mut::<&mut Aim>().into_iter().for_each(|aim| aim.0 = rock);
    siege.frames(1);
    siege.game.world.insert_one(rock, Start::<Npc>::default()).unwrap();
    assert_eq!(siege.frames(1), ["+Standing 1"]);
}

#[test]
fn the_games_mail_through_another_machine_ends_with_a_restart() {
    let mut siege = Siege::new(|_| {});
    siege.frames(1);
    let Siege { game: Game { fsm, world, log }, arrows, building } = &mut siege;
    arrows.send(*building, Note(1));
    arrows.set_pace(*building, 0.0);
    fsm.restart(world, log, [*building]).unwrap();
    arrows.send(*building, Note(2));
    assert_eq!(siege.frames(2).concat(), "-Standing +Standing 2");
    assert_eq!(siege.game.fsm.pace(siege.building), 1.0);
}

#[test]
fn relayed_mail_comes_again_after_a_rollback_to_any_frame() {
    for frame in 0..4 {
        let mut siege = once(volley);
        let copier = WorldCopier::new().components::<(Aim,)>();
        let copier = copier.machine(siege.arrows.chart()).machine(siege.game.fsm.chart());
        siege.frames(frame);
        let world = copier.copy(&siege.game.world).unwrap();
        let arrows = siege.arrows.snapshot(&siege.game.world).unwrap();
        let buildings = siege.game.fsm.snapshot(&siege.game.world).unwrap();
        let future = siege.frames(5);

        siege.game.world = world;
        siege.arrows.restore(&mut siege.game.world, &arrows).unwrap();
        siege.game.fsm.restore(&mut siege.game.world, &buildings).unwrap();
        assert_eq!(siege.frames(5), future);
    }
}

#[test]
fn a_system_sends_delayed_mail_within_its_own_machine() {
    let (mut game, _) = Game::started(chart().state::<A>(|s| {
        s.on::<Note>().run(log_note);
        s.par_system::<()>(|cx, ()| {
            cx.send_after(cx.entity, Ticks(3), Note(cx.clock.ticks() as u32))
        });
    }));
    assert_eq!([(); 4].map(|()| game.tick()), ["", "", "1", "2"]);
}
