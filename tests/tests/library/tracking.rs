//! Copies of a world that hecs' `ChangeTracker` follows.

use crate::{game::*, snapshots};
use hecs::ChangeTracker;

fn report<T: hecs::Component + Clone + PartialEq + std::fmt::Debug>(
    tracker: &mut ChangeTracker<T>,
    world: &mut World,
) -> String {
    let mut changes = tracker.track(world);
    let added = format!("{:?}", changes.added().collect::<Vec<_>>());
    let changed = format!("{:?}", changes.changed().collect::<Vec<_>>());
    format!("{added} {changed} {:?}", changes.removed().collect::<Vec<_>>())
}

fn order(world: &World) -> Vec<Entity> {
    world.query::<Entity>().iter().collect()
}

/// Changes, adds and removes the tracked types at random.
fn stir(world: &mut World, seed: u64) {
    let (mut rng, mut all) = (fastrand::Rng::with_seed(seed), order(world));
    all.sort();
    for entity in all {
        match rng.u32(..12) {
            0 | 1 => _ = world.insert_one(entity, rng.u32(..)),
            2 | 3 => _ = world.insert_one(entity, rng.u8(..).to_string()),
            4 => _ = world.remove_one::<u32>(entity),
            5 => _ = world.remove_one::<String>(entity),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Trackers(ChangeTracker<u32>, ChangeTracker<String>);

impl Trackers {
    fn report(&mut self, world: &mut World) -> String {
        report(&mut self.0, world) + &report(&mut self.1, world)
    }
}

#[test]
fn news_that_is_unread_is_news_in_the_copy_and_still_in_the_original() {
    let copier = WorldCopier::new().tracked::<u32>().tracked::<String>();
    for seed in 0..20 {
        let prepare = || {
            let (mut world, mut trackers) = (World::new(), Trackers::default());
            world.extend((0..60u32).map(|n| (n, n.to_string())));
            stir(&mut world, seed);
            trackers.report(&mut world);
            stir(&mut world, seed + 100);
            world
        };
        let (mut untouched, mut world) = (prepare(), prepare());
        let mut copy = copier.copy_tracked(&mut world).unwrap();
        let expected = (order(&untouched), Trackers::default().report(&mut untouched));
        for world in [&mut world, &mut copy] {
            assert_eq!((order(world), Trackers::default().report(world)), expected);
        }
    }
}

#[test]
fn a_tracker_reports_the_same_again_after_a_rollback() {
    let (mut game, mut trackers) = (snapshots::in_full_swing(0), Trackers::default());
    game.world.extend((0..60).map(|_| (7u32, Start::<Npc>::default())));
    let mut frames = |game: &mut Game, count| -> Vec<_> {
        let frame = |_| {
            let seen = (trackers.report(&mut game.world), snapshots::play(game));
            stir(&mut game.world, game.fsm.clock().ticks());
            (seen, order(&game.world))
        };
        (0..count).map(frame).collect()
    };
    frames(&mut game, 20);
    let copier = WorldCopier::new().machine(game.fsm.chart()).tracked::<u32>().tracked::<String>();
    let mut past = copier.copy_tracked(&mut game.world).unwrap();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    let expected = frames(&mut game, 15);
    for _ in 0..2 {
        game.world = copier.copy_tracked(&mut past).unwrap();
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        assert_eq!(frames(&mut game, 15), expected);
    }
}

#[test]
fn a_removal_is_copied_when_no_entity_has_the_type_any_more() {
    let (mut world, mut tracker) = (World::new(), ChangeTracker::<u32>::new());
    let entity = world.spawn((5u32,));
    report(&mut tracker, &mut world);
    world.remove_one::<u32>(entity).unwrap();
    let mut copy = WorldCopier::new().tracked::<u32>().copy_tracked(&mut world).unwrap();
    assert_eq!(report(&mut tracker, &mut copy), "[] [] [(0v1, 5)]");
}

#[test]
fn what_a_tracker_saw_is_never_left_out_of_a_copy() {
    let mut world = World::new();
    world.spawn((5u32,));
    report(&mut ChangeTracker::<u32>::new(), &mut world);
    assert_eq!(
        WorldCopier::new().tracked::<u32>().copy(&world).err(),
        Some(PersistError::Tracked("u32"))
    );
    let unaware = WorldCopier::new().components::<(u32,)>().copy_tracked(&mut world);
    assert!(matches!(unaware, Err(PersistError::Unlisted(_))));
}

#[test]
fn after_a_load_a_tracker_reports_everything_as_added() {
    let (mut world, mut tracker) = (World::new(), ChangeTracker::<u32>::new());
    world.spawn((5u32,));
    report(&mut tracker, &mut world);
    let copier = WorldCopier::new().types(&Types::new().saved::<(u32,)>()).tracked::<u32>();
    let mut loaded = copier.load(&copier.save(&world, []).unwrap(), []).unwrap();
    assert_eq!(report(&mut tracker, &mut loaded), "[(0v1, 5)] [] []");
}
