//! Reading and writing the private component in which hecs' `ChangeTracker` keeps the last value
//! that it saw. Nothing can name that type, so trackers of our own do both.

use crate::base::TypeKey;
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::{any::TypeId, mem};
use hecs::{ChangeTracker, Component, Entity, EntityBuilder, TakenEntity, World};

/// A type that a tracker follows.
#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub key: TypeKey,
    /// The type of the private component. It takes a value to find out, which the world may lack.
    pub private_type: fn(&World) -> Option<TypeId>,
    /// `None` if no entity has the type or the private component.
    pub recall: fn(&mut World) -> Option<Box<dyn Memory>>,
}

impl Tracked {
    pub fn of<T: Component + Clone + PartialEq>() -> Self {
        Self {
            key: TypeKey::of::<T>(),
            private_type: |world| Forge::new().private_type(any_value::<T>(world)?),
            recall: |world| Some(Box::new(Seen::<T>::of(world)?)),
        }
    }
}

/// What a tracker last saw of a world.
pub(super) trait Memory {
    fn private_type(&self) -> TypeId;
    /// Adds the private component that the entity has in `world`, or else any.
    fn add(&mut self, world: &World, entity: Entity, builder: &mut EntityBuilder);
}

fn any_value<T: Component + Clone>(world: &World) -> Option<T> {
    world.query::<&T>().iter().next().cloned()
}

/// Makes private components, by tracking a world of its own.
struct Forge<T: Component> {
    world: World,
    tracker: ChangeTracker<T>,
}

impl<T: Component + Clone + PartialEq> Forge<T> {
    fn new() -> Self {
        Self { world: World::new(), tracker: ChangeTracker::new() }
    }

    /// An entity with nothing but the private component for this value.
    fn spawn(&mut self, value: T) -> Entity {
        let entity = self.world.spawn((value,));
        drop(self.tracker.track(&mut self.world));
        _ = self.world.remove_one::<T>(entity);
        entity
    }

    fn make(&mut self, value: T) -> TakenEntity<'_> {
        let entity = self.spawn(value);
        self.world.take(entity).expect("it has just been spawned")
    }

    fn private_type(mut self, value: T) -> Option<TypeId> {
        let entity = self.spawn(value);
        self.world.entity(entity).ok()?.component_types().next()
    }
}

struct Seen<T: Component> {
    /// The values that have changed or been removed since. All others are as they were seen.
    old: BTreeMap<Entity, T>,
    sample: T,
    private_type: TypeId,
    forge: Forge<T>,
}

impl<T: Component + Clone + PartialEq> Seen<T> {
    /// Takes the tracker's news, and puts the world back so that it is still news.
    fn of(world: &mut World) -> Option<Self> {
        // Dropping `Changes` would mark all the rest as seen. It owns nothing, so nothing leaks.
        let (mut tracker, mut forge) = (ChangeTracker::<T>::new(), Forge::new());
        let mut changes = tracker.track(world);
        let mut changed: Vec<_> = changes.changed().map(|(entity, old, _)| (entity, old)).collect();
        let removed: Vec<_> = changes.removed().collect();
        mem::forget(changes);

        swap(world, &mut changed);
        let mut changes = tracker.track(world);
        changes.changed().for_each(drop);
        mem::forget(changes);
        swap(world, &mut changed);
        // These have left their archetypes all together and in order, so they return to their rows.
        for (entity, old) in &removed {
            _ = world.insert(*entity, forge.make(old.clone()));
        }

        let sample = any_value(world).or_else(|| Some(removed.first()?.1.clone()))?;
        let private_type = Forge::new().private_type(sample.clone())?;
        Some(Self {
            old: changed.into_iter().chain(removed).collect(),
            sample,
            private_type,
            forge,
        })
    }
}

fn swap<T: Component>(world: &mut World, values: &mut [(Entity, T)]) {
    let mut present = world.view_mut::<&mut T>();
    for (entity, value) in values {
        present.get_mut(*entity).into_iter().for_each(|present| mem::swap(present, value));
    }
}

impl<T: Component + Clone + PartialEq> Memory for Seen<T> {
    fn private_type(&self) -> TypeId {
        self.private_type
    }

    fn add(&mut self, world: &World, entity: Entity, builder: &mut EntityBuilder) {
        let present = world.get::<&T>(entity).ok();
        let value = self.old.get(&entity).or(present.as_deref()).unwrap_or(&self.sample);
        builder.add_bundle(self.forge.make(value.clone()));
    }
}
