//! Snapshots and world copies.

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
                s.data(|cx| Ok(Quarry(format!("{:?}", cx.clock())))).after(ms(70)).to::<Dodge>();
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

fn copier(game: &Game) -> WorldCopier {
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
fn a_type_that_cannot_be_cloned_is_an_error_that_names_it() {
    let (game, _) = Game::started(toggle().cloneable::<(Go,)>());
    assert!(
        game.fsm
            .snapshot(&game.world)
            .unwrap_err()
            .to_string()
            .starts_with("`Back` cannot be snapshotted")
    );
    let (mut game, npc) = Game::started(toggle().cloneable::<(Go, Back)>());
    game.fsm.send(npc, Note(1));
    assert_eq!(
        game.fsm.snapshot(&game.world).unwrap_err(),
        PersistError::NotCloneable(std::any::type_name::<Note>())
    );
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
fn a_world_copy_keeps_handles_order_and_later_spawns() {
    let mut world = World::new();
    let all: Vec<_> = (0..300u32)
        .map(|n| if n % 3 == 0 { world.spawn((n,)) } else { world.spawn((n, n.to_string())) })
        .collect();
    all.iter().rev().step_by(4).for_each(|&entity| world.despawn(entity).unwrap());
    world.spawn(());
    let mut copy = WorldCopier::new().components::<(u32, String)>().copy(&world).unwrap();
    let view = |world: &mut World| {
        let later: Vec<_> = (0..100).map(|_| world.spawn((0u32,))).collect();
        format!(
            "{later:?} {:?}",
            world
                .query_mut::<(Entity, Option<&u32>, Option<&String>)>()
                .into_iter()
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(view(&mut copy), view(&mut world));
}

#[test]
fn a_world_copy_never_leaves_a_component_out() {
    let mut world = World::new();
    let entity = world.spawn((1u32, 2u8));
    let Err(PersistError::Unlisted(found)) = WorldCopier::new().components::<(u32,)>().copy(&world)
    else {
        panic!("the copy should have been refused");
    };
    assert!(matches!(&found[..], [found] if found.is::<u8>() && found.entity == entity));
}

#[test]
fn a_world_copy_names_state_data_that_is_not_cloneable() {
    let (game, _) =
        Game::started(chart().state::<Hunting>(|s| _ = s.data(|_| Quarry(String::new()))));
    assert_eq!(
        copier(&game).copy(&game.world).err(),
        Some(PersistError::NotCloneable(std::any::type_name::<Quarry>()))
    );
}

#[test]
fn a_rollback_frees_the_mail_of_the_despawned_in_the_same_tick() {
    let mut game = Game::new(listener().cloneable::<(Note,)>());
    let crowd = game.crowd(100);
    game.fsm.send_after(crowd[0], Duration::MAX, Note(0));
    game.tick();
    game.world.despawn(crowd[0]).unwrap();
    (0..20).for_each(|_| _ = game.tick());
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    let ticks_until_freed = |game: &mut Game| {
        let before = game.fsm.dropped().undeliverable;
        (0..100)
            .position(|_| game.tick().is_empty() && game.fsm.dropped().undeliverable > before)
            .unwrap()
    };
    let first = ticks_until_freed(&mut game);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(game.fsm.dropped().undeliverable, 1, "counters are not rewound");
    assert_eq!(ticks_until_freed(&mut game), first);
}
