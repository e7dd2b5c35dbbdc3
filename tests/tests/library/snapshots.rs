//! Snapshots, and restoring them.

use crate::game::*;

units!(Stunned Dodge Away Resume);

/// A chart with every kind of run-time state. `Go`, `Back`, `Died` and the notes drive it.
pub fn rich() -> ChartBuilder<Npc> {
    chart()
        .state::<Alive>(|s| {
            logged(s);
            s.history::<Resume>(History::Deep);
            s.after(Ticks(41)).to::<Away>();
            s.on::<Died>().push::<Stunned>();
            s.on::<Note>().run(log_note);
            s.on::<Back>().to::<A>();
            s.state::<A>(|s| {
                logged(s);
                s.on::<Go>().to::<Hunting>();
            });
            s.state::<Hunting>(|s| {
                s.data(|cx| Ok(Quarry(format!("{:?}", cx.clock)))).after(ms(70)).to::<Dodge>();
                s.update(|cx| {
                    let quarry = cx.get::<&mut Quarry>()?;
                    quarry.0.push('.');
                    let line = quarry.0.clone();
                    cx.context.push(line);
                    Ok(())
                });
            });
            s.state::<Dodge>(|s| logged(s.hold_for(Ticks(6))));
            s.state::<Stunned>(|s| {
                logged(s.defer::<Note>());
                s.after(ms(50)).pop();
            });
        })
        .state::<Away>(|s| _ = s.after(ms(30)).to::<Resume>())
        .saved::<Go>("go")
        .saved::<Back>("back")
        .saved::<Died>("died")
        .saved::<Note>("note")
        .saved::<Quarry>("quarry")
}

/// Ticks once, makes the calls that belong to the next tick, and returns all that was seen.
pub fn play(game: &mut Game) -> String {
    let log = game.pass(ms(13));
    let seen = format!("{log} {:?}", game.fsm.changes().collect::<Vec<_>>());
    let mut rng = fastrand::Rng::with_seed(game.fsm.clock().ticks());
    let mut crowd: Vec<_> = game.world.iter().map(|entity| entity.entity()).collect();
    crowd.sort();
    for npc in crowd {
        match rng.u32(..60) {
            0..=9 => game.fsm.send(npc, Go),
            10..=13 => game.fsm.send(npc, Back),
            14..=16 => game.fsm.send_urgent(npc, Died),
            17..=22 => game.fsm.send(npc, Note(rng.u32(..))),
            23..=26 => _ = game.fsm.send_after(npc, ms(rng.u64(..200)), Note(rng.u32(..))),
            27 => game.fsm.broadcast_to(Stunned, Note(0)),
            28 => game.fsm.request(npc, Alive, Dodge),
            29 => game.fsm.restart(&mut game.world, &mut Vec::new(), [npc]).unwrap(),
            30 => game.world.despawn(npc).unwrap(),
            31 | 32 => _ = game.world.spawn((7u32, Start::<Npc>::at(Dodge))),
            _ => {}
        }
    }
    // Changes made between ticks are news for the game, and no part of the machine's state.
    seen.split("Change")
        .filter(|change| !change.contains("Interruption"))
        .collect::<String>()
        .replace([',', ' ', '[', ']'], "")
}

pub fn in_full_swing(ticks: usize) -> Game {
    let mut game = Game::new(rich());
    game.world.extend((0..12).map(|_| (7u32, Start::<Npc>::default())));
    (0..ticks).for_each(|_| _ = play(&mut game));
    game
}

pub fn future(game: &mut Game) -> Vec<String> {
    (0..40).map(|_| play(game)).collect()
}

pub fn copier(game: &Game) -> WorldCopier {
    WorldCopier::new().components::<(u32,)>().machine(game.fsm.chart())
}

#[test]
fn a_rolled_back_game_plays_the_same_again() {
    let mut game = in_full_swing(50);
    let copier = copier(&game);
    let (world, snapshot) =
        (copier.copy(&game.world).unwrap(), game.fsm.snapshot(&game.world).unwrap());
    let expected = future(&mut game);
    assert_ne!(future(&mut game), expected);
    for fresh_machine in [false, true] {
        if fresh_machine {
            game = Game::new(rich());
        }
        game.world = copier.copy(&world).unwrap();
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        assert_eq!(game.take_log(), "", "restoring runs no hook");
        assert_eq!(future(&mut game), expected);
    }
}

#[test]
fn restoring_puts_markers_and_data_right_whatever_the_world_has() {
    let (mut game, npc) = Game::started(rich());
    game.tell(npc, Go);
    let quarry = (*game.world.get::<&Quarry>(npc).unwrap()).clone();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    game.tell(npc, Back);
    let started = game.spawn();
    game.tick();
    let unstarted = game.spawn();
    let mut bare = World::new();
    bare.spawn_at(npc, ());
    for world in [&mut game.world, &mut bare] {
        game.fsm.restore(world, &snapshot).unwrap();
        assert_eq!(world.query_one_mut::<(&Alive, &Hunting, &Quarry)>(npc).unwrap().2, &quarry);
        assert_eq!(world.entity(npc).unwrap().len(), 4);
        assert_eq!(game.fsm.population(Hunting), 1);
    }
    assert!([started, unstarted].iter().all(|&late| game.world.entity(late).unwrap().is_empty()));
}

#[test]
fn a_crowd_is_put_back_in_place_from_wherever_it_has_got_to() {
    let mut game = Game::new(rich());
    let crowd = game.crowd(200);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut stir = |game: &mut Game| {
        for &npc in &crowd {
            match rng.u32(..12) {
                0..=2 => game.fsm.send(npc, Go),
                3 => game.fsm.send(npc, Back),
                4 => game.fsm.send(npc, Died),
                5 => game.fsm.set_pace(npc, [0.5, 1.0][rng.usize(..2)]),
                6 => game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap(),
                7 => game.world.insert_one(npc, Start::<Npc>::default()).unwrap(),
                _ => {}
            }
        }
        game.pass(ms(30));
    };
    let view = |game: &Game, npc| {
        let entity = game.world.entity(npc).unwrap();
        let types: Vec<_> = entity.component_types().collect();
        let quarry = entity.get::<&Quarry>().map(|quarry| quarry.0.clone());
        (types, quarry, game.fsm.inspect(&game.world, npc))
    };
    for ticks in 1..8 {
        stir(&mut game);
        let snapshot = game.fsm.snapshot(&game.world).unwrap();
        let expected: Vec<_> = crowd.iter().map(|&npc| view(&game, npc)).collect();
        (0..ticks).for_each(|_| stir(&mut game));
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        crowd.iter().zip(expected).for_each(|(&npc, then)| assert_eq!(view(&game, npc), then));
    }
}

pub fn missing<T>(result: Result<T, PersistError>) -> Vec<&'static str> {
    let Err(PersistError::NotCloneable(names)) = result else { panic!("no type was missed") };
    names.into_iter().map(|name| name.rsplit("::").next().unwrap()).collect()
}

#[test]
fn all_types_that_cannot_be_cloned_are_named_at_once() {
    let (game, _) = Game::started(toggle());
    assert_eq!(missing(game.fsm.snapshot(&game.world)), ["Back", "Go"]);
    let text = game.fsm.snapshot(&game.world).unwrap_err().to_string();
    assert!(text.contains("Back, Go"), "{text}");
}

#[test]
fn mail_that_no_edge_could_take_meets_the_same_fate_after_a_restore() {
    let (mut game, npc) = Game::started(toggle().cloneable::<(Go, Back)>());
    game.fsm.send(npc, Note(1));
    game.fsm.send_after(npc, Ticks(1), Note(2));
    game.fsm.send(npc, Go);
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    for unwanted in [2, 4] {
        assert_eq!((game.tick().as_str(), game.fsm.dropped().unwanted), ("-A +B", unwanted));
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        game.fsm.snapshot(&game.world).unwrap();
    }
}

#[test]
fn mail_that_an_edge_for_any_message_could_take_must_be_listed() {
    let (mut game, npc) =
        Game::started(chart().state::<A>(|s| _ = s.on_any().to::<B>()).state::<B>(|_| {}));
    game.fsm.send(npc, Note(1));
    game.fsm.send_after(npc, Ticks(9), Go);
    assert_eq!(missing(game.fsm.snapshot(&game.world)), ["Go", "Note"]);
}

#[test]
fn mail_that_another_machine_could_take_must_be_listed() {
    struct Door;
    impl Machine for Door {
        type Context<'a> = ();
    }
    let (mut game, _) = Game::started(chart().state::<A>(|_| {}));
    let doors =
        Chart::<Door>::builder().state::<C>(|s| _ = s.on::<Go>().to::<D>()).state::<D>(|_| {});
    let mut doors = Fsm::new(doors.build().unwrap());
    let door = game.world.spawn((Start::<Door>::default(),));
    doors.tick(&mut game.world, &mut (), Duration::ZERO).unwrap();
    game.fsm.send(door, Go);
    let unstarted = game.world.spawn((Start::<Door>::default(),));
    game.fsm.send_after(unstarted, Ticks(9), Back);
    assert_eq!(missing(game.fsm.snapshot(&game.world)), ["Back", "Go"]);
    relay(&game.world, [&mut game.fsm, &mut doors]);
    game.fsm.snapshot(&game.world).unwrap();
}

#[test]
fn paces_are_rolled_back() {
    let timed = chart().state::<A>(|s| {
        s.update(|cx| cx.context.push(cx.dt.to_string()));
    });
    let (mut game, slow) = Game::started(timed);
    let other = game.spawn();
    game.fsm.set_pace(slow, 0.5);
    game.tick();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    let sizes = |game: &Game| [slow, other].map(|npc| game.world.entity(npc).unwrap().len());
    let expected = (sizes(&game), game.pass(ms(1000)));
    game.fsm.set_pace(slow, 1.0);
    game.fsm.set_pace(other, 0.0);
    assert_eq!(game.pass(ms(1000)), "1");
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!((sizes(&game), game.pass(ms(1000))), expected);
    assert_eq!([game.fsm.pace(slow), game.fsm.pace(other)], [0.5, 1.0]);
}

#[test]
fn the_data_beside_a_start_is_rolled_back() {
    let mut game = Game::new(rich());
    game.world.spawn((Start::<Npc>::with_data(Hunting), Quarry("fox".into())));
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    for _ in 0..2 {
        assert_eq!(game.tick(), "+Alive fox.");
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
    }
}

#[test]
fn a_snapshot_of_a_few_agents_is_small_in_a_large_world() {
    let mut game = Game::new(rich());
    game.world.extend((0..200_000).map(|_| (7u32,)));
    game.crowd(10);
    game.tick();
    let taken = allocation_counter::measure(|| _ = game.fsm.snapshot(&game.world).unwrap());
    assert!(taken.bytes_total < 20_000, "{taken:?}");
}

#[test]
fn a_snapshot_is_refused_for_another_chart_or_a_world_without_its_entities() {
    let (mut game, npc) = Game::started(rich());
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    assert_eq!(
        Game::new(toggle()).fsm.restore(&mut game.world, &snapshot),
        Err(PersistError::OtherChart)
    );
    assert_eq!(
        game.fsm.restore(&mut World::new(), &snapshot),
        Err(PersistError::MissingEntity(npc))
    );
}

#[test]
fn a_rollback_keeps_counters_and_limits_and_finds_the_despawned_again() {
    let mut game = Game::new(listener().cloneable::<(Note,)>());
    let crowd = game.crowd(100);
    game.fsm.send_after(crowd[0], Duration::MAX, Note(0));
    game.tick();
    game.world.despawn(crowd[0]).unwrap();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    game.fsm.set_limits(Limits { queued: 1, ..Limits::default() });
    for lost in [1, 2] {
        game.tick();
        assert_eq!(game.fsm.despawned().map(|gone| gone.0).collect::<Vec<_>>(), [crowd[0]]);
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        assert_eq!(game.fsm.dropped().undeliverable, lost);
    }
    (0..2).for_each(|_| game.fsm.send(crowd[1], Note(0)));
    assert_eq!(game.fsm.dropped().over_limit, 1);
}
