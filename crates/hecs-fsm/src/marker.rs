//! How a state is named: by its marker type or by its id.

use core::any::{TypeId, type_name};
use hecs::Component;

/// The zero-sized component that stands for a state.
///
/// Every type that implements [`Default`] is one already. Implement it by hand, in place of
/// `Default`, for a state that owns a data component:
///
/// ```
/// struct Chasing;
/// struct Quarry(hecs::Entity);
///
/// impl hecs_fsm::Marker for Chasing {
///     type Data = Quarry;
///     fn marker() -> Self { Chasing }
/// }
/// ```
///
/// A marker with fields does not build, though `cargo check` stops too early to say so:
///
/// ```compile_fail,E0080
/// # use hecs_fsm::{Chart, Machine};
/// # struct Guard;
/// # impl Machine for Guard { type Context<'a> = (); }
/// #[derive(Default)]
/// struct Chasing { speed: f32 }
///
/// Chart::<Guard>::builder().state::<Chasing>(|_| {});
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state marker",
    note = "declare it as a unit struct with `#[derive(Default)]`, or implement `Marker` if the state owns data",
    note = "for `Untyped`: the root and run-time states have no typed systems, conditions or data; use `update`, `poll` or a parent state"
)]
pub trait Marker: Component {
    /// The component that the state owns, or `()`. It is built on entry by
    /// [`StateBuilder::data`](crate::StateBuilder::data) and removed on exit.
    type Data: Component;

    /// Makes the marker.
    fn marker() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Component + Default> Marker for T {
    type Data = ();

    fn marker() -> Self {
        T::default()
    }
}

pub(crate) const fn owns_data<S: Marker>() -> bool {
    size_of::<S::Data>() != 0
}

/// A state of one chart, as a value. [`Chart::name`](crate::Chart::name) gives its name.
///
/// Ids follow the order of declaration, so they change when the chart does. Store names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub(crate) u16);

impl StateId {
    /// The unmarked state that holds all others.
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The id as users see it: the root is no state of theirs.
    pub(crate) fn declared(self) -> Option<Self> {
        (self != Self::ROOT).then_some(self)
    }
}

/// An edge of one chart, as a value. [`Chart::edge`](crate::Chart::edge) describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId(pub(crate) u32);

impl EdgeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a state. Wherever one is wanted, pass a marker such as `Chasing`, or a [`StateId`].
#[derive(Clone, Copy, Debug)]
pub struct StateRef(pub(crate) Key);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    /// A function, to keep a `Start` small.
    Marker(fn() -> TypeKey),
    Id(StateId),
}

impl<S: Marker> From<S> for StateRef {
    fn from(_: S) -> Self {
        Self(Key::Marker(TypeKey::of_marker::<S>))
    }
}

impl From<StateId> for StateRef {
    fn from(id: StateId) -> Self {
        Self(Key::Id(id))
    }
}

/// A type's identity, with its name for messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TypeKey {
    pub id: TypeId,
    pub name: &'static str,
}

impl TypeKey {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }

    pub fn of_marker<S: Marker>() -> Self {
        const {
            assert!(
                size_of::<S>() == 0,
                "a state marker must be zero-sized: make it a unit struct, and move its fields to \
                 a component of their own or to the state's `Marker::Data`"
            );
        }
        Self::of::<S>()
    }
}

/// Displays a type name without its module paths: `Slot<Key>` for `game::Slot<game::Key>`.
pub(crate) struct Short<'a>(pub &'a str);

impl core::fmt::Display for Short<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.split_inclusive(['<', '>', '(', ')', '[', ']', ',', ';', ' ', '&']).try_for_each(
            |path| {
                // `Hit::{{constructor}}` says nothing without the `Hit`.
                let named = path.find("::{{").unwrap_or(path.len());
                f.write_str(&path[path[..named].rfind("::").map_or(0, |at| at + 2)..])
            },
        )
    }
}
