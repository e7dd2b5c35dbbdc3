//! Saves beside hecs' own serializers: a load is the same as an unbroken run.

use crate::{
    game::*,
    snapshots::{in_full_swing, play, rich},
};
use hecs::serialize::{column, row};

/// Saves the game's own `u32`s through either of hecs' serializers.
struct Components;

impl row::SerializeContext for Components {
    fn serialize_entity<S: serde::ser::SerializeMap>(
        &mut self,
        entity: hecs::EntityRef<'_>,
        mut map: S,
    ) -> Result<S::Ok, S::Error> {
        row::try_serialize::<u32, _, _>(&entity, &"n", &mut map)?;
        map.end()
    }
}

impl row::DeserializeContext for Components {
    fn deserialize_entity<'de, M: serde::de::MapAccess<'de>>(
        &mut self,
        mut map: M,
        entity: &mut hecs::EntityBuilder,
    ) -> Result<(), M::Error> {
        while let Some((_, n)) = map.next_entry::<String, u32>()? {
            entity.add(n);
        }
        Ok(())
    }
}

impl column::SerializeContext for Components {
    fn component_count(&self, _: &hecs::Archetype) -> usize {
        1
    }

    fn serialize_component_ids<S: serde::ser::SerializeTuple>(
        &mut self,
        archetype: &hecs::Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize_id::<u32, _, _>(archetype, &0u8, &mut out)?;
        out.end()
    }

    fn serialize_components<S: serde::ser::SerializeTuple>(
        &mut self,
        archetype: &hecs::Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize::<u32, _>(archetype, &mut out)?;
        out.end()
    }
}

impl column::DeserializeContext for Components {
    fn deserialize_component_ids<'de, S: serde::de::SeqAccess<'de>>(
        &mut self,
        mut ids: S,
    ) -> Result<hecs::ColumnBatchType, S::Error> {
        let mut types = hecs::ColumnBatchType::new();
        while ids.next_element::<u8>()?.is_some() {
            types.add::<u32>();
        }
        Ok(types)
    }

    fn deserialize_components<'de, S: serde::de::SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut seq: S,
        batch: &mut hecs::ColumnBatchBuilder,
    ) -> Result<(), S::Error> {
        column::deserialize_column::<u32, _>(count, &mut seq, batch)
    }
}

pub fn save(game: &Game) -> Save {
    game.fsm.save(&game.world).unwrap()
}

/// A new game from `world` and `save`, with the free list that hecs' serializers leave out.
pub fn load(chart: ChartBuilder<Npc>, world: World, free_list: &[Entity], save: &Save) -> Game {
    let mut game = Game { world, ..Game::new(chart) };
    game.world.set_freelist(free_list);
    game.fsm.load(&mut game.world, save).unwrap();
    assert_eq!(game.take_log(), "", "loading runs no hook");
    game
}

pub fn through_text(game: &Game, chart: ChartBuilder<Npc>) -> Game {
    let world =
        row::serialize(&game.world, &mut Components, serde_json::value::Serializer).unwrap();
    let save = serde_json::from_str(&serde_json::to_string(&save(game)).unwrap()).unwrap();
    let world = row::deserialize(
        &mut Components,
        &mut serde_json::Deserializer::from_str(&world.to_string()),
    )
    .unwrap();
    load(chart, world, &game.world.freelist().collect::<Vec<_>>(), &save)
}

fn through_bytes(game: &Game) -> Game {
    let mut out = postcard::Serializer { output: postcard::ser_flavors::StdVec::new() };
    column::serialize(&game.world, &mut Components, &mut out).unwrap();
    let bytes = postcard::ser_flavors::Flavor::finalize(out.output).unwrap();
    let world =
        column::deserialize(&mut Components, &mut postcard::Deserializer::from_bytes(&bytes))
            .unwrap();
    let save = postcard::from_bytes(&postcard::to_stdvec(&save(game)).unwrap()).unwrap();
    load(rich(), world, &game.world.freelist().collect::<Vec<_>>(), &save)
}

#[test]
fn loading_and_saving_every_tick_is_the_same_as_an_unbroken_run() {
    let (mut unbroken, mut broken) = (in_full_swing(0), in_full_swing(0));
    for tick in 0..100 {
        broken = if tick % 2 == 0 { through_text(&broken, rich()) } else { through_bytes(&broken) };
        assert_eq!(play(&mut broken), play(&mut unbroken), "at tick {tick}");
        assert_eq!(save(&broken), save(&unbroken), "at tick {tick}");
    }
}

#[test]
fn a_timeout_saved_part_way_fires_once_and_on_time() {
    let waiting = || chart().state::<A>(|s| _ = s.after(Ticks(60)).run(say("rang")));
    let (mut game, _) = Game::started(waiting());
    (0..40).for_each(|_| _ = game.tick());
    let mut loaded = through_text(&game, waiting());
    assert_eq!((1..100).filter(|_| loaded.tick() == "rang").collect::<Vec<_>>(), [20]);
}

#[test]
fn a_save_loads_after_states_are_added_reordered_renamed_and_nested() {
    mod moved {
        units!(Renamed Cheer);
    }
    let (mut game, npc) = Game::started(toggle().saved::<Go>("go").saved::<Back>("back"));
    game.tell(npc, Go);
    game.fsm.send(npc, Back);
    let later = chart().saved::<moved::Cheer>("back").state::<Dead>(|_| {}).state::<P>(|s| {
        s.state::<moved::Renamed>(|s| {
            s.stored_as("B").on::<moved::Cheer>().to::<A>();
            s.state::<C>(|s| _ = s.after(Ticks(0)).run(say("new timeout"))).state::<D>(|_| {});
        });
        s.state::<A>(logged);
    });
    let mut loaded = through_text(&game, later);
    assert_eq!(loaded.states(npc), "P Renamed C");
    assert_eq!(loaded.fsm.inspect(&loaded.world, npc).unwrap().timeouts.len(), 1);
    assert_eq!(loaded.tick(), "+A");
}

#[test]
fn the_types_that_cannot_be_saved_are_all_named_at_once() {
    let (game, _) = Game::started(toggle().cloneable::<(Back,)>());
    let error = game.fsm.save(&game.world).unwrap_err().to_string();
    assert!(error.starts_with("`Back`, `Go` cannot be saved"), "{error}");

    let (mut game, npc) = Game::started(chart().state::<A>(|s| _ = s.on_any().run(say("any"))));
    game.fsm.send_after(npc, ms(5), 1u8);
    assert_eq!(game.fsm.save(&game.world), Err(PersistError::NotSaved(vec!["u8"])));
}

#[test]
fn mail_that_no_edge_could_take_needs_no_listing_and_is_still_counted() {
    let (mut game, npc) = Game::started(rich());
    game.fsm.send(npc, 1u8);
    game.fsm.send_after(npc, ms(5), "later");
    let mut loaded = through_text(&game, rich());
    assert_eq!(save(&loaded), save(&game));
    loaded.pass(ms(5));
    assert_eq!(loaded.fsm.dropped().unwanted, 2);
}

#[test]
fn a_save_between_phases_is_refused() {
    let (mut game, _) = Game::started(rich());
    game.fsm.advance(ms(1));
    assert_eq!(game.fsm.save(&game.world), Err(PersistError::MidTick));
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    game.tick();
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(game.fsm.save(&game.world), Err(PersistError::MidTick));
}
