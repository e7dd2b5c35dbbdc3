//! Machines of different types in one list.

use crate::{
    base::{Agent, Machine},
    fsm::Fsm,
    hooks::Chart,
    persist::{PersistError, Save, WorldCopier},
};
use alloc::boxed::Box;
use core::any::{TypeId, type_name};
use hecs::{Archetype, World};

/// The rest of a load that has passed its checks.
type Load<'a> = Box<dyn FnOnce(&mut World) -> Result<(), PersistError> + 'a>;

/// An [`Fsm`] of any machine, for [`WorldCopier::save`] and [`WorldCopier::load`].
pub trait AnyFsm: Sealed {}

impl<M: Machine> AnyFsm for Fsm<M> {}

pub trait Sealed {
    fn machine(&self) -> (TypeId, &'static str);
    fn list(&self, copier: WorldCopier) -> WorldCopier;
    /// Whether loading the machine brings this column back.
    fn owns(&self, archetype: &Archetype, column: TypeId) -> bool;
    fn write(&self, world: &World) -> Result<Save, PersistError>;
    fn prepare(&mut self, world: &World, save: Option<&Save>) -> Result<Load<'_>, PersistError>;
}

impl<M: Machine> Sealed for Fsm<M> {
    fn machine(&self) -> (TypeId, &'static str) {
        (TypeId::of::<M>(), type_name::<M>())
    }

    fn list(&self, copier: WorldCopier) -> WorldCopier {
        copier.machine(&self.chart)
    }

    /// A marker or data type is the game's own wherever no state accounts for it.
    fn owns(&self, archetype: &Archetype, column: TypeId) -> bool {
        let shape = &self.chart.shape;
        let mut keys = shape
            .marked(archetype.component_types())
            .flat_map(|state| [shape[state].marker, shape[state].data]);
        Chart::<M>::own_types().iter().any(|key| key.id == column)
            || (archetype.has::<Agent<M>>()
                && keys.any(|key| key.is_some_and(|key| key.id == column)))
    }

    fn write(&self, world: &World) -> Result<Save, PersistError> {
        self.save(world)
    }

    fn prepare(&mut self, world: &World, save: Option<&Save>) -> Result<Load<'_>, PersistError> {
        let fitted = save.map(|save| self.read_save(world, save)).transpose()?;
        Ok(Box::new(move |world| match fitted {
            Some(fitted) => self.load_fitted(world, fitted),
            None => {
                self.reset(world);
                Ok(())
            }
        }))
    }
}
