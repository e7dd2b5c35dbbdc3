//! The types that the game has said can be cloned or saved.

use crate::{
    Done,
    chart::Shape,
    mail::{CloneColumn, Payloads, Slot, clone_column},
    marker::TypeKey,
    moves::{Listed, write},
};
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use hecs::{Archetype, Component, TypeIdMap, TypeInfo};

#[derive(Clone, Copy)]
pub(crate) struct Cloner {
    pub column: CloneColumn,
    /// Clones an archetype's column into payloads, and appends the slots.
    pub stow: fn(&Archetype, &mut Payloads, &mut Vec<Slot>),
    /// Clones it as a component.
    pub listed: Listed,
}

/// Public only so that [`CloneList`] can name it.
pub struct Cloning<'a>(pub(crate) &'a mut TypeIdMap<Cloner>);

impl Cloning<'_> {
    fn add<T: Component + Clone>(&mut self) {
        let listed = Listed {
            info: TypeInfo::of::<T>(),
            name: type_name::<T>(),
            gather: |source, rows, batch| {
                if let Some(column) = source.get::<&T>() {
                    write(batch, rows.iter().map(|&row| column[row as usize].clone()));
                }
            },
        };
        let stow = |source: &Archetype, into: &mut Payloads, slots: &mut Vec<Slot>| {
            if let Some(column) = source.get::<&T>() {
                slots.extend(column.iter().map(|value| into.push(value.clone())));
            }
        };
        self.0.insert(TypeId::of::<T>(), Cloner { column: clone_column::<T>, stow, listed });
    }
}

/// A tuple of up to 24 `Clone` types.
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait CloneList {
    #[doc(hidden)]
    fn list(cloning: &mut Cloning<'_>);
}

macro_rules! clone_list {
    ($($T:ident)*) => {
        impl<$($T: Component + Clone),*> CloneList for ($($T,)*) {
            fn list(cloning: &mut Cloning<'_>) {
                $(cloning.add::<$T>();)*
            }
        }
    };
}
for_each_tuple!(clone_list);

pub(crate) struct Registry {
    pub cloners: TypeIdMap<Cloner>,
    #[cfg(feature = "serde")]
    pub codecs: super::save::Codecs,
}

impl Registry {
    pub fn new() -> Self {
        let mut cloners = TypeIdMap::default();
        Cloning(&mut cloners).add::<Done>();
        Self {
            cloners,
            #[cfg(feature = "serde")]
            codecs: super::save::Codecs::new(),
        }
    }
}

impl Shape {
    /// The message and state data types that the chart names. All are checked up front, so that a
    /// missing one shows on the first try and not when it happens to be waiting.
    pub(super) fn payload_types(&self) -> impl Iterator<Item = TypeKey> {
        let data = self.states.iter().filter_map(|state| Some(state.marker.as_ref()?.data?.key));
        self.messages.iter().copied().chain(data)
    }
}
