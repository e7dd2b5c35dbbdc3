//! Reading other entities from inside a loop.
//!
//! The loop may be writing the very type that it reads. It can write only to the entities that it
//! runs over, so their values are copied first, and all others are read where they lie.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use hecs::{Component, Entity, Or, Query, ViewBorrow, With, Without, World};

/// hecs' views can be shared between threads only with its `std` feature, which `rayon` implies.
#[cfg(feature = "rayon")]
pub use Sync as Shared;
#[cfg(not(feature = "rayon"))]
pub trait Shared {}
#[cfg(not(feature = "rayon"))]
impl<T> Shared for T {}

/// Public only so that [`ReadList`] can name it.
pub trait Others: Shared {
    /// `None` if the type is not among those read.
    fn find(&self, id: TypeId, entity: Entity) -> Option<Option<&dyn Any>>;
}

/// A tuple of up to 24 `Clone` components, for [`reading`](crate::StateBuilder::reading).
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait ReadList: 'static {
    #[doc(hidden)]
    const IS_EMPTY: bool;
    #[doc(hidden)]
    type Copies: Default + Component;
    #[doc(hidden)]
    fn open<'w, F: Query + 'static>(world: &'w World, copies: &'w mut Self::Copies) -> impl Others;
}

type Whereabouts<T, F> = Or<Without<&'static T, F>, With<(), (&'static T, F)>>;

/// Reads one type while a loop runs over the entities that match `F`.
struct Reader<'w, T: Component, F: Query> {
    view: ViewBorrow<'w, Whereabouts<T, F>>,
    /// By entity id. Only those of the entities that match `F` are current.
    copies: &'w mut Vec<Option<T>>,
}

impl<'w, T: Component + Clone, F: Query> Reader<'w, T, F> {
    fn new(world: &'w World, copies: &'w mut Vec<Option<T>>) -> Self {
        world.query::<With<(Entity, &T), F>>().iter().for_each(|(entity, value)| {
            let id = entity.id() as usize;
            if copies.len() <= id {
                copies.resize_with(id + 1, || None);
            }
            copies[id] = Some(value.clone());
        });
        Self { view: world.view(), copies }
    }

    #[inline]
    fn get(&self, entity: Entity) -> Option<&dyn Any> {
        Some(match self.view.get(entity)? {
            Or::Left(value) | Or::Both(value, ()) => value,
            Or::Right(()) => self.copies.get(entity.id() as usize)?.as_ref()?,
        })
    }
}

/// A copy must not keep what it shares alive.
impl<T: Component, F: Query> Drop for Reader<'_, T, F> {
    fn drop(&mut self) {
        if core::mem::needs_drop::<T>() {
            self.copies.fill_with(|| None);
        }
    }
}

impl Others for () {
    fn find(&self, _: TypeId, _: Entity) -> Option<Option<&dyn Any>> {
        None
    }
}

impl ReadList for () {
    const IS_EMPTY: bool = true;
    type Copies = ();

    fn open<'w, F: Query + 'static>(_: &'w World, (): &'w mut ()) -> impl Others {}
}

/// The readers of a tuple, one in front of the rest.
impl<T: Component + Clone, F: Query, Rest: Others> Others for (Reader<'_, T, F>, Rest) {
    #[inline]
    fn find(&self, id: TypeId, entity: Entity) -> Option<Option<&dyn Any>> {
        if id == TypeId::of::<T>() { Some(self.0.get(entity)) } else { self.1.find(id, entity) }
    }
}

macro_rules! read_list {
    ($First:ident $($T:ident)*) => {
        impl<$First: Component + Clone, $($T: Component + Clone),*> ReadList for ($First, $($T,)*) {
            const IS_EMPTY: bool = false;
            type Copies = (Vec<Option<$First>>, <($($T,)*) as ReadList>::Copies);

            fn open<'w, Filter: Query + 'static>(
                world: &'w World,
                (first, rest): &'w mut Self::Copies,
            ) -> impl Others {
                (Reader::<_, Filter>::new(world, first), <($($T,)*)>::open::<Filter>(world, rest))
            }
        }
    };
}
for_each_tuple!(read_list);
