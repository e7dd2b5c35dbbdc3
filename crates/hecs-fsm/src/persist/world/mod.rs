//! Saves of a whole world with its machines.

mod any_fsm;
mod format;
mod free_list;
mod read;
mod write;

pub use any_fsm::AnyFsm;
pub use format::WorldSave;
pub use free_list::FreeList;

use super::{PersistError, WorldCopier};
use crate::base::{CloneList, Codec, Machine, Short, Types};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::any::TypeId;
use hecs::{TypeIdMap, World};

/// What a copier knows for saves alone.
#[derive(Clone, Default)]
pub(super) struct Options {
    unsaved: Types,
    /// By machine.
    names: TypeIdMap<String>,
}

/// # Saves
impl WorldCopier {
    /// Lets saves leave out these components, which the game makes anew after a load. Copies in
    /// memory keep them.
    #[must_use]
    pub fn unsaved<L: CloneList>(mut self) -> Self {
        self.saving.unsaved = self.saving.unsaved.cloned::<L>();
        self.components::<L>()
    }

    /// Sets the name that saves know a machine by. The default is its type's name without the module.
    #[must_use]
    pub fn stored_as<M: Machine>(mut self, name: &str) -> Self {
        self.saving.names.insert(TypeId::of::<M>(), name.into());
        self
    }

    /// Saves a world with its machines, between two ticks: handles, the free list, the components
    /// that are listed as [`saved`](Types::saved), and all that [`Fsm::save`](crate::Fsm::save) does.
    ///
    /// The machines bring their charts' lists. Any other component is an error, unless it is
    /// [`unsaved`](Self::unsaved). Equal games give equal saves, whatever their query order.
    ///
    /// ```
    /// # use hecs_fsm::*; use serde::{Deserialize, Serialize};
    /// # struct Guard; impl Machine for Guard { type Context<'a> = (); }
    /// # #[derive(Default)] struct Patrolling;
    /// # #[derive(Clone, Serialize, Deserialize)] struct Position(f32);
    /// let types = Types::new().saved::<(Position,)>();
    /// let chart = Chart::<Guard>::builder().types(&types).state::<Patrolling>(|_| {}).build()?;
    /// let (mut guards, mut world) = (Fsm::new(chart), hecs::World::new());
    /// let guard = world.spawn((Position(1.0), Start::<Guard>::default()));
    ///
    /// let text = serde_json::to_string(&WorldCopier::new().save(&world, [&guards])?)?;
    /// world = WorldCopier::new().load(&serde_json::from_str(&text)?, [&mut guards])?;
    /// assert_eq!(world.get::<&Position>(guard)?.0, 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save<const N: usize>(
        &self,
        world: &World,
        machines: [&dyn AnyFsm; N],
    ) -> Result<WorldSave, PersistError> {
        let names = self.machine_names(&machines)?;
        let copier = self.with(&machines);
        let (mut saves, mut missing) = (Vec::new(), Vec::new());
        for (name, machine) in names.into_iter().zip(machines) {
            match machine.write(world) {
                Ok(save) => saves.push((name, save)),
                Err(PersistError::NotSaved(names)) => missing.extend(names),
                Err(other) => return Err(other),
            }
        }
        saves.sort_by(|a, b| a.0.cmp(&b.0));
        let tables = write::tables(&copier, world, &machines, missing)?;
        let free = FreeList::of(world);
        if !free.fits(world.iter().map(|entity| entity.entity())) {
            return Err(PersistError::Unflushed);
        }
        Ok(WorldSave::new(format::Body { tables, free, machines: saves }))
    }

    /// Builds the world that was saved, and loads the machines, which may come in any order. One
    /// that the save lacks starts over with no entities.
    ///
    /// It trusts no handle or size in the save. After an error the machines are as they were.
    pub fn load<const N: usize>(
        &self,
        save: &WorldSave,
        machines: [&mut dyn AnyFsm; N],
    ) -> Result<World, PersistError> {
        let shared = machines.each_ref().map(|machine| &**machine);
        let (names, body) = (self.machine_names(&shared)?, &save.world);
        let saved: Vec<_> = body.machines.iter().map(|(name, _)| name.clone()).collect();
        if !saved.is_sorted_by(|a, b| a < b) || saved.iter().any(|name| !names.contains(name)) {
            return Err(PersistError::OtherMachines { saved, given: names });
        }
        let mut world = read::world(&self.with(&shared).types, body)?;
        let mut loads = Vec::new();
        for (name, machine) in names.iter().zip(machines) {
            let save = body.machines.iter().find(|saved| saved.0 == *name).map(|saved| &saved.1);
            loads.push(machine.prepare(&world, save)?);
        }
        // What is wrong says more than the checksum does, so that comes second.
        if !save.is_intact() {
            return Err(PersistError::Corrupted);
        }
        loads.into_iter().try_for_each(|load| load(&mut world))?;
        Ok(world)
    }

    fn with(&self, machines: &[&dyn AnyFsm]) -> Self {
        machines.iter().fold(self.clone(), |copier, machine| machine.list(copier))
    }

    fn machine_names(&self, machines: &[&dyn AnyFsm]) -> Result<Vec<String>, PersistError> {
        let mut names = Vec::new();
        for (id, name) in machines.iter().map(|machine| machine.machine()) {
            let name =
                self.saving.names.get(&id).cloned().unwrap_or_else(|| Short(name).to_string());
            if names.contains(&name) {
                return Err(PersistError::NameTaken(name));
            }
            names.push(name);
        }
        Ok(names)
    }
}

/// The codec for a name in a save.
fn codec_named<'a>(types: &'a Types, name: &str) -> Result<&'a Codec, PersistError> {
    let mut named = types.codecs.iter().filter(|codec| *codec.name == *name);
    match (named.next(), named.next()) {
        (Some(codec), None) => Ok(codec),
        (None, _) => Err(PersistError::UnknownType(name.into())),
        _ => Err(PersistError::NameTaken(name.into())),
    }
}
