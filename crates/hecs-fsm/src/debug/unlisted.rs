//! Finding the component types that a list lacks.

use crate::{
    base::{Agent, Machine, Paced, Short, Start, TypeKey},
    chart::StateKind,
    hooks::Chart,
};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::{any::TypeId, fmt};
use hecs::{Archetype, Component, Entity, World};

/// A component type that a list lacks.
///
/// hecs does not tell the names of types, so this narrows it down by who has it and who does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unlisted {
    /// The type.
    pub type_id: TypeId,
    /// Its name, if a chart or a list knows it for another purpose.
    pub name: Option<&'static str>,
    /// How many entities have it.
    pub count: usize,
    /// The lowest of them.
    pub entity: Entity,
    /// The names of the listed components that all of them have too, sorted.
    pub beside: Vec<String>,
    /// Those of `beside` that no other entity has. They were probably added together.
    pub only_beside: Vec<String>,
    /// An entity that lacks it and is otherwise the most like one that has it, and that one.
    pub contrast: Option<(Entity, Entity)>,
}

/// An archetype that is in use, and its lowest entity.
type Group<'w> = (Entity, &'w Archetype);

impl Unlisted {
    /// Whether the type is `T`.
    pub fn is<T: Component>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }

    /// The types that are not listed, among the archetypes that matter. `known` gives the names.
    pub(crate) fn find(
        world: &World,
        matters: impl Fn(&Archetype) -> bool,
        is_listed: impl Fn(&Archetype, TypeId) -> bool,
        known: &[TypeKey],
    ) -> Vec<Self> {
        // A query visits the archetypes in order.
        let mut query = world.query::<Entity>();
        let mut entities = query.iter();
        let groups = world.archetypes().filter_map(|archetype| {
            Some((entities.by_ref().take(archetype.len() as usize).min()?, archetype))
        });
        let mut groups: Vec<_> = groups.filter(|group| matters(group.1)).collect();
        groups.sort_by_key(|group| group.0);
        let mut found: Vec<Self> = Vec::new();
        for &(entity, archetype) in &groups {
            for id in archetype.component_types().filter(|&id| !is_listed(archetype, id)) {
                if found.iter().all(|other| other.type_id != id) {
                    found.push(Self::describe(id, entity, &groups, known));
                }
            }
        }
        found.sort_by_key(|found| (found.entity, found.name, found.count, found.contrast));
        found
    }

    fn describe(type_id: TypeId, entity: Entity, groups: &[Group<'_>], known: &[TypeKey]) -> Self {
        let (with, without): (Vec<Group<'_>>, Vec<Group<'_>>) =
            groups.iter().partition(|group| group.1.has_dynamic(type_id));
        let names = |only: bool| {
            let keys = known.iter().filter(|key| {
                let has = |group: &Group<'_>| group.1.has_dynamic(key.id);
                key.id != type_id && with.iter().all(has) && !(only && without.iter().any(has))
            });
            let mut names: Vec<_> = keys.map(|key| Short(key.name).to_string()).collect();
            names.sort();
            names.dedup();
            names
        };
        let lacks = |a: &Archetype, b: &Archetype| {
            a.component_types().filter(|&id| !b.has_dynamic(id)).count()
        };
        let pairs = without.iter().flat_map(|a| with.iter().take(64).map(move |b| (a, b)));
        let nearest = pairs.min_by_key(|(a, b)| lacks(a.1, b.1) + lacks(b.1, a.1));
        Self {
            type_id,
            name: known.iter().find(|key| key.id == type_id).map(|key| key.name),
            count: with.iter().map(|group| group.1.len() as usize).sum(),
            entity,
            beside: names(false),
            only_beside: names(true),
            contrast: nearest.map(|(a, b)| (a.0, b.0)),
        }
    }
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, count, .. } = self;
        if let Some(name) = self.name {
            return write!(f, "entity {entity:?} has `{}`, which is unlisted", Short(name));
        }
        write!(
            f,
            "entity {entity:?} has an unlisted component beside [{}]",
            self.beside.join(", ")
        )?;
        if *count > 1 {
            write!(f, ", as do {} more", count - 1)?;
        }
        if let Some((without, with)) = self.contrast {
            if !self.only_beside.is_empty() {
                write!(f, "; it is on just those with [{}]", self.only_beside.join(", "))?;
            }
            write!(f, "; compare {with:?} with {without:?}, which lacks it")?;
        }
        Ok(())
    }
}

impl<M: Machine> Chart<M> {
    /// The component types that keep this machine's entities from moving in batches. Looks at every
    /// entity, so call it in a test or once after spawning.
    pub fn unlisted(&self, world: &World) -> Vec<Unlisted> {
        let shape = &self.shape;
        let mut exempt = Self::own_types().map(|key| key.id).to_vec();
        exempt.extend(shape.by_marker.keys());
        // Data of a leaf never has to be carried, unless another region moves.
        if shape.states.iter().all(|state| state.kind != StateKind::Parallel) {
            let leaves = shape.all().filter(|&state| shape.is_leaf(state));
            exempt.extend(leaves.filter_map(|state| Some(shape[state].data?.id)));
        }
        Unlisted::find(
            world,
            |archetype| archetype.has::<Agent<M>>() || archetype.has::<Start<M>>(),
            |_, id| self.components.listed.contains_key(&id) || exempt.contains(&id),
            &self.known_types().collect::<Vec<_>>(),
        )
    }

    /// What the machine adds to an entity, besides markers and data.
    pub(crate) fn own_types() -> [TypeKey; 3] {
        [TypeKey::of::<Agent<M>>(), TypeKey::of::<Start<M>>(), TypeKey::of::<Paced<M>>()]
    }

    /// Every type whose name the chart knows, some more than once.
    pub(crate) fn known_types(&self) -> impl Iterator<Item = TypeKey> {
        let listed = self.types.moved.iter().map(|(&id, listed)| TypeKey { id, name: listed.name });
        let markers = self.shape.states.iter().filter_map(|state| state.marker);
        listed.chain(markers).chain(self.shape.payload_types()).chain(Self::own_types())
    }
}
