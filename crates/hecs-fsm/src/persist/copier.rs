//! The list of all that a world holds, for copies and saves of it.

use super::tracked::Tracked;
use crate::{
    base::{Agent, CloneList, Listed, Machine, Paced, Start, TypeKey, Types},
    debug::Unlisted,
    hooks::Chart,
};
use alloc::vec::Vec;
use core::any::TypeId;
use hecs::{Archetype, Component, TypeIdMap, World};

/// Copies a [`World`], which hecs cannot clone: in memory for rollback, or into a save.
///
/// The copy has the same handles and hands out the same new ones, and one in memory is iterated in
/// the same order. The cost is linear in the entities and freed ids.
///
/// ```
/// # use hecs_fsm::*;
/// # struct Guard; impl Machine for Guard { type Context<'a> = (); }
/// # #[derive(Default)] struct Patrolling; #[derive(Clone)] struct Position(f32);
/// let types = Types::new().cloned::<(Position,)>();
/// let chart = Chart::<Guard>::builder().types(&types).state::<Patrolling>(|_| {}).build()?;
/// let mut world = hecs::World::new();
/// let guard = world.spawn((Position(1.0), Start::<Guard>::default()));
///
/// let copy = WorldCopier::new().machine(&chart).copy(&world)?;
/// assert_eq!(copy.get::<&Position>(guard)?.0, 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct WorldCopier {
    pub(super) types: Types,
    /// How to copy each listed type, and what the machines add.
    pub(super) columns: TypeIdMap<Listed>,
    pub(super) markers: Vec<TypeId>,
    pub(super) tracked: Vec<Tracked>,
    /// Types that a chart knows by name, so that an error can name them.
    named: Vec<TypeKey>,
    #[cfg(feature = "serde")]
    pub(super) saving: super::world::Options,
}

impl WorldCopier {
    /// A copier that knows no component yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists all that a machine adds to its entities, and takes over its chart's [`Types`].
    #[must_use]
    pub fn machine<M: Machine>(mut self, chart: &Chart<M>) -> Self {
        self.add([Listed::cloned::<Agent<M>>(), Listed::cloned::<Start<M>>()]);
        let markers = chart.components.markers.iter().flatten().map(|marker| marker.listed);
        let markers = markers.chain([Listed::marker::<Paced<M>>()]);
        self.markers.extend(markers.clone().map(|marker| marker.info.id()));
        self.add(markers);
        self.named.extend(chart.known_types());
        self.types(&chart.types)
    }

    /// Lists types that no chart does.
    #[must_use]
    pub fn types(mut self, types: &Types) -> Self {
        self.types.extend(types);
        self.add(types.cloners().map(|cloner| cloner.listed));
        self
    }

    /// Lists more components, as a tuple. Calls add up.
    #[must_use]
    pub fn components<L: CloneList>(self) -> Self {
        self.types(&Types::new().cloned::<L>())
    }

    /// Lists a component that a [`hecs::ChangeTracker`] follows, which adds one of its own.
    ///
    /// Copy such a world with [`copy_tracked`](Self::copy_tracked). A save leaves out what the
    /// tracker saw, so that after a load it reports every `T` as added.
    #[must_use]
    pub fn tracked<T: Component + Clone + PartialEq>(mut self) -> Self {
        self.tracked.retain(|known| known.key.id != TypeId::of::<T>());
        self.tracked.push(Tracked::of::<T>());
        self.components::<(T,)>()
    }

    fn add(&mut self, columns: impl IntoIterator<Item = Listed>) {
        self.columns.extend(columns.into_iter().map(|listed| (listed.info.id(), listed)));
    }

    pub(super) fn unlisted(
        &self,
        world: &World,
        is_listed: impl Fn(&Archetype, TypeId) -> bool,
    ) -> Vec<Unlisted> {
        let listed = self.columns.iter().map(|(&id, listed)| TypeKey { id, name: listed.name });
        let known: Vec<_> = listed.chain(self.named.iter().copied()).collect();
        Unlisted::find(world, |_| true, is_listed, &known)
    }
}
