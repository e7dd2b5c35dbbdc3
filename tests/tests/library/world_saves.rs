//! Saves of a whole world with several machines.

use crate::{game::*, snapshots};
use serde_json::{Value, json};

units!(Shut Open);

struct Door;

impl Machine for Door {
    type Context<'a> = ();
}

#[derive(Clone)]
struct Mesh;

fn doors() -> Fsm<Door> {
    let chart = Chart::builder()
        .types(&Types::new().saved::<(u32, Go)>())
        .state::<Shut>(|s| _ = s.on::<Go>().to::<Open>())
        .state::<Open>(|s| _ = s.after(Ticks(4)).to::<Shut>());
    Fsm::new(chart.build().unwrap())
}

/// Two machines in one world with freed ids.
struct Town {
    game: Game,
    doors: Fsm<Door>,
}

impl Town {
    fn empty() -> Self {
        Self { game: Game::new(snapshots::rich()), doors: doors() }
    }

    fn in_full_swing() -> Self {
        let mut town = Self { game: snapshots::in_full_swing(20), doors: doors() };
        town.game.world.extend((0..9u32).map(|n| (n, Start::<Door>::default())));
        let props: Vec<_> = (0..9).map(|_| town.game.world.spawn(())).collect();
        town.play(7);
        props.iter().step_by(2).for_each(|&prop| _ = town.game.world.despawn(prop));
        town
    }

    fn play(&mut self, ticks: usize) -> Vec<String> {
        let tick = |_| {
            relay(&self.game.world, [&mut self.game.fsm, &mut self.doors]);
            self.doors.tick(&mut self.game.world, &mut (), ms(13)).unwrap();
            self.game.try_pass(ms(13)).unwrap();
            let mut all: Vec<_> = self.game.world.iter().map(|entity| entity.entity()).collect();
            all.sort();
            let chosen = all[self.doors.clock().ticks() as usize * 7 % all.len()];
            self.game.fsm.send(chosen, Go);
            let newcomer = self.game.world.spawn((3u32, Start::<Npc>::default()));
            format!(
                "{} {newcomer:?} {:?}",
                self.game.take_log(),
                self.doors.changes().collect::<Vec<_>>()
            )
        };
        (0..ticks).map(tick).collect()
    }

    fn save(&self) -> WorldSave {
        WorldCopier::new().save(&self.game.world, [&self.game.fsm, &self.doors]).unwrap()
    }

    fn load(&mut self, save: &WorldSave) -> Result<(), PersistError> {
        self.game.world = WorldCopier::new().load(save, [&mut self.doors, &mut self.game.fsm])?;
        Ok(())
    }
}

#[test]
fn a_loaded_game_plays_on_like_the_original_and_saves_the_same() {
    let mut town = Town::in_full_swing();
    let save = town.save();
    let through_json = serde_json::from_str(&serde_json::to_string(&save).unwrap()).unwrap();
    let through_postcard = postcard::from_bytes(&postcard::to_stdvec(&save).unwrap()).unwrap();
    let expected = (town.play(40), town.save());
    assert_ne!(expected.1, save);
    for (mut town, read) in [(town, through_json), (Town::empty(), through_postcard)] {
        town.load(&read).unwrap();
        assert_eq!(town.save(), save);
        assert_eq!((town.play(40), town.save()), expected);
    }
}

#[test]
fn format_version_1_loads_whole_and_plays_on() {
    let fixture = include_str!("../fixtures/world-save-version-1.json");
    let (save, mut town) = (serde_json::from_str(fixture).unwrap(), Town::empty());
    town.load(&save).unwrap();
    assert_eq!(town.save(), save);
    assert_eq!(town.game.world.len(), Town::in_full_swing().game.world.len());
    assert_eq!(town.play(40), Town::in_full_swing().play(40));
}

#[test]
fn what_the_machines_own_is_left_out_and_the_same_types_elsewhere_are_kept() {
    let (mut game, hunter) = Game::started(snapshots::rich());
    game.tell(hunter, Go);
    let trophy = game.world.spawn((Quarry("stuffed".into()),));
    let cub = game.world.spawn((Start::<Npc>::with_data(Hunting), Quarry("mouse".into())));
    let save = WorldCopier::new().save(&game.world, [&game.fsm]).unwrap();
    let tables = serde_json::to_value(&save).unwrap()["world"]["tables"].to_string();
    assert!(tables.contains("stuffed") && !tables.contains("Clock"), "{tables}");
    let quarries =
        |world: &World| [hunter, trophy, cub].map(|e| world.get::<&Quarry>(e).unwrap().0.clone());
    let loaded = WorldCopier::new().load(&save, [&mut game.fsm]).unwrap();
    assert_eq!(quarries(&loaded), quarries(&game.world));

    game.world.spawn((Alive,));
    let refusal = WorldCopier::new().save(&game.world, [&game.fsm]);
    assert_eq!(refusal, Err(PersistError::NotSaved(vec![std::any::type_name::<Alive>()])));
}

#[test]
fn no_component_is_left_out_unless_the_game_says_so() {
    let mut world = World::new();
    let entity = world.spawn((1u32, Mesh));
    let copier = WorldCopier::new().types(&Types::new().saved::<(u32,)>());
    assert!(
        matches!(copier.save(&world, []), Err(PersistError::Unlisted(found)) if found[0].is::<Mesh>())
    );
    let copier = copier.unsaved::<(Mesh,)>();
    let loaded = copier.load(&copier.save(&world, []).unwrap(), []).unwrap();
    assert_eq!(
        (loaded.entity(entity).unwrap().len(), *loaded.get::<&u32>(entity).unwrap()),
        (1, 1)
    );
    assert!(copier.copy(&world).unwrap().satisfies::<&Mesh>(entity));
}

#[test]
fn missing_messages_and_components_are_named_together() {
    let (mut game, _) = Game::started(toggle().cloneable::<(Mesh,)>());
    game.world.spawn((Mesh,));
    let text = WorldCopier::new().save(&game.world, [&game.fsm]).unwrap_err().to_string();
    assert!(text.contains("Back, Go, Mesh"), "{text}");
}

#[test]
fn a_machine_that_is_not_passed_is_an_error_both_ways() {
    let mut town = Town::in_full_swing();
    let copier = WorldCopier::new().machine(town.doors.chart());
    let text = copier.save(&town.game.world, [&town.game.fsm]).unwrap_err().to_string();
    assert!(text.contains("Agent<Door>"), "{text}");
    let refusal = copier.load(&town.save(), [&mut town.game.fsm]);
    assert!(matches!(refusal, Err(PersistError::OtherMachines { .. })));
}

#[test]
fn a_game_can_gain_and_rename_machines() {
    let old = snapshots::in_full_swing(9);
    let copier =
        WorldCopier::new().types(&Types::new().saved::<(u32,)>()).stored_as::<Npc>("Peasant");
    let save = copier.save(&old.world, [&old.fsm]).unwrap();
    let mut town = Town::in_full_swing();
    assert!(matches!(town.load(&save), Err(PersistError::OtherMachines { .. })));
    copier.load(&save, [&mut town.doors, &mut town.game.fsm]).unwrap();
    assert_eq!(town.game.fsm.clock(), old.fsm.clock());
    assert_eq!(town.doors.population(Shut) + town.doors.population(Open), 0);
}

#[test]
fn two_types_or_machines_with_one_name_are_refused() {
    let mut town = Town::in_full_swing();
    town.game.world.spawn((1u8,));
    for copier in [
        WorldCopier::new().types(&Types::new().saved_as::<u8>("u32")),
        WorldCopier::new().stored_as::<Door>("Npc"),
    ] {
        let refusal = copier.save(&town.game.world, [&town.game.fsm, &town.doors]);
        assert!(matches!(refusal, Err(PersistError::NameTaken(_))), "{refusal:?}");
    }
}

#[test]
fn a_damaged_save_is_refused_and_changes_no_machine() {
    let whole = serde_json::to_value(Town::in_full_swing().save()).unwrap();
    let taken = whole["world"]["tables"][0]["entities"][0].clone();
    let far = json!(Entity::DANGLING.to_bits().get() >> 32 | 1 << 32);
    let damages: [(&str, Value, &str); 9] = [
        ("/world/tables/1/entities/0", taken.clone(), "each id once"),
        ("/world/tables/1/entities/0", far.clone(), "each id once"),
        ("/world/tables/1/entities/0", json!(0), "no entity handle"),
        ("/world/free/0", taken, "each id once"),
        ("/world/free/0", far, "each id once"),
        ("/world/tables/1/columns/0/1", json!([]), "one \"u32\" each"),
        ("/world/tables/1/columns/0/0", json!("u128"), "u128"),
        ("/world/tables/1/columns/0/1/0", json!("123456"), "checksum"),
        ("/world/machines/1/1/checksum", json!(0), "checksum"),
    ];
    let mut town = Town::in_full_swing();
    town.play(3);
    let before = town.save();
    for (path, value, cause) in damages {
        let mut damaged = whole.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let text = town.load(&serde_json::from_value(damaged).unwrap()).unwrap_err().to_string();
        assert!(text.contains(cause), "{path}: {text}");
        assert_eq!(town.save(), before);
    }
    let mut later = whole;
    later["version"] = json!(2);
    let text = serde_json::from_str::<WorldSave>(&later.to_string()).unwrap_err().to_string();
    assert!(text.contains("format version 2"), "{text}");
}

#[test]
fn a_world_with_reserved_entities_is_refused_until_it_is_flushed() {
    let mut world = World::new();
    let [first, _] = [(); 2].map(|()| world.spawn(()));
    world.despawn(first).unwrap();
    world.reserve_entity();
    assert_eq!(WorldCopier::new().save(&world, []), Err(PersistError::Unflushed));
    world.flush();
    WorldCopier::new().save(&world, []).unwrap();
}

#[test]
fn a_free_list_fits_only_the_world_that_it_came_from() {
    let mut world = World::new();
    let all: Vec<_> = (0..9).map(|_| world.spawn(())).collect();
    [8, 2, 5].into_iter().for_each(|index| world.despawn(all[index]).unwrap());
    let free = FreeList::of(&world);
    let mut loaded = World::new();
    assert!(matches!(free.restore(&mut loaded), Err(PersistError::Impossible(_))));
    world.iter().for_each(|entity| loaded.spawn_at(entity.entity(), ()));
    free.restore(&mut loaded).unwrap();
    let later = |world: &mut World| [(); 5].map(|()| world.spawn(()));
    assert_eq!(later(&mut loaded), later(&mut world));
}
