//! The game's types, listed once for batch moves, rollback and saves.

#[cfg(feature = "serde")]
use super::{Codec, Short};
use super::{
    Listed, Payloads, Slot,
    payloads::{CloneColumn, clone_column},
};
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use hecs::{Archetype, Component, TypeIdMap};

/// A list of the game's components, messages and state data.
///
/// Give it to each chart with [`types`](crate::ChartBuilder::types). Transitions then move the
/// entities in batches, snapshots and a [`WorldCopier`](crate::WorldCopier) can clone all that is
/// listed, and saves can write what is listed as `saved`.
///
/// ```
/// # #[derive(Clone)] struct Position; #[derive(Clone)] struct Mesh; #[derive(Clone)] struct Hit;
/// let types = hecs_fsm::Types::new().cloned::<(Position, Mesh, Hit)>();
/// ```
#[derive(Clone, Default)]
pub struct Types {
    /// How each type moves in a batch.
    pub(crate) moved: TypeIdMap<Listed>,
    cloners: TypeIdMap<Cloner>,
    /// In the order listed. Two may clash, which `build` reports.
    #[cfg(feature = "serde")]
    pub(crate) codecs: Vec<Codec>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cloner {
    pub(super) column: CloneColumn,
    /// Clones one value into payloads.
    pub value: fn(&dyn Any, &mut Payloads) -> Option<Slot>,
    /// Clones an archetype's column into payloads, and appends the slots.
    pub stow: fn(&Archetype, &mut Payloads, &mut Vec<Slot>),
    /// Clones it as a component.
    pub listed: Listed,
}

impl Types {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists types, as a tuple, for batch moves and rollback. Calls add up.
    #[must_use]
    pub fn cloned<L: CloneList>(mut self) -> Self {
        L::list(&mut self);
        self
    }

    /// Lists types, as a tuple, for saves too. Each is saved under its name without the module.
    #[cfg(feature = "serde")]
    #[must_use]
    pub fn saved<L: SaveList>(mut self) -> Self {
        L::list(&mut self);
        self
    }

    /// Lists a type as [`saved`](Self::saved) under another name, such as the one that it had when
    /// the first saves were made.
    #[cfg(feature = "serde")]
    #[must_use]
    pub fn saved_as<T>(mut self, name: &str) -> Self
    where
        T: Component + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        self.add_cloned::<T>();
        self.add_codec(Codec::of::<T>(name));
        self
    }

    #[cfg(feature = "serde")]
    fn add_codec(&mut self, codec: Codec) {
        if !self.codecs.iter().any(|known| known.key == codec.key && known.name == codec.name) {
            self.codecs.push(codec);
        }
    }

    pub(crate) fn add_cloned<T: Component + Clone>(&mut self) {
        let cloner = Cloner {
            column: clone_column::<T>,
            value: |value, into| Some(into.push(value.downcast_ref::<T>()?.clone())),
            stow: |source, into, slots| {
                if let Some(column) = source.get::<&T>() {
                    slots.extend(column.iter().map(|value| into.push(value.clone())));
                }
            },
            listed: Listed::cloned::<T>(),
        };
        self.moved.entry(TypeId::of::<T>()).or_insert(cloner.listed);
        self.cloners.insert(TypeId::of::<T>(), cloner);
    }

    /// Taking is cheaper than cloning, so it is how a type listed both ways moves.
    pub(crate) fn add_taken(&mut self, listed: Listed) {
        self.moved.insert(listed.info.id(), listed);
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        for (&id, &listed) in &other.moved {
            self.moved.entry(id).or_insert(listed);
        }
        self.cloners.extend(&other.cloners);
        #[cfg(feature = "serde")]
        other.codecs.iter().for_each(|codec| self.add_codec(codec.clone()));
    }

    pub(crate) fn cloner(&self, id: TypeId) -> Option<&Cloner> {
        self.cloners.get(&id)
    }

    pub(crate) fn cloners(&self) -> impl Iterator<Item = &Cloner> {
        self.cloners.values()
    }
}

/// A tuple of up to 24 `Clone` types.
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait CloneList {
    #[doc(hidden)]
    fn list(types: &mut Types);
}

/// A tuple of up to 24 types that are `Clone`, `Serialize` and `Deserialize`.
#[cfg(feature = "serde")]
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait SaveList {
    #[doc(hidden)]
    fn list(types: &mut Types);
}

macro_rules! lists {
    ($($T:ident)*) => {
        impl<$($T: Component + Clone),*> CloneList for ($($T,)*) {
            fn list(types: &mut Types) {
                $(types.add_cloned::<$T>();)*
            }
        }

        #[cfg(feature = "serde")]
        impl<$($T: Component + Clone + serde::Serialize + serde::de::DeserializeOwned),*> SaveList
            for ($($T,)*)
        {
            fn list(types: &mut Types) {
                $(
                    let name = alloc::format!("{}", Short(core::any::type_name::<$T>()));
                    *types = core::mem::take(types).saved_as::<$T>(&name);
                )*
            }
        }
    };
}
for_each_tuple!(lists);
