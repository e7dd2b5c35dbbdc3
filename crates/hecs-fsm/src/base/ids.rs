//! How states, edges and messages are known: by index inside the library, by checked id outside.

use super::{Marker, TypeKey};
use core::fmt;

/// A state's place in its chart. States are numbered depth first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateIx(pub u16);

impl StateIx {
    /// The unmarked state that holds all others.
    pub const ROOT: Self = Self(0);
    pub const BITS: u32 = 11;

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The state as users see it: the root is no state of theirs.
    pub fn declared(self) -> Option<Self> {
        (self != Self::ROOT).then_some(self)
    }
}

/// An edge's place in its chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EdgeIx(pub u32);

impl EdgeIx {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number of a message type in a chart, or of one value of it that the chart names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kind(pub u16);

impl Kind {
    /// Any type that the chart does not name.
    pub const OTHER: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A digest of a chart, which its ids carry so that no other chart accepts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tag(pub u32);

impl Tag {
    pub fn new(digest: u64) -> Self {
        Self((digest >> 32) as u32 >> StateIx::BITS)
    }
}

/// A state of one chart, as a value. [`Chart::name`](crate::Chart::name) gives its name.
///
/// A chart with other states refuses it, so store names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

impl StateId {
    #[inline]
    pub(crate) fn new(tag: Tag, state: StateIx) -> Self {
        Self(tag.0 << StateIx::BITS | u32::from(state.0))
    }

    #[inline]
    pub(crate) fn tag(self) -> Tag {
        Tag(self.0 >> StateIx::BITS)
    }

    #[inline]
    pub(crate) fn ix(self) -> StateIx {
        StateIx((self.0 % (1 << StateIx::BITS)) as u16)
    }

    pub(crate) fn index(self) -> usize {
        self.ix().index()
    }
}

impl fmt::Debug for StateId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateId({})", self.index())
    }
}

/// An edge of one chart, as a value. [`Chart::edge`](crate::Chart::edge) describes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId {
    pub(crate) tag: Tag,
    pub(crate) ix: EdgeIx,
}

impl fmt::Debug for EdgeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EdgeId({})", self.ix.0)
    }
}

/// Names a state. Wherever one is wanted, pass a marker such as `Chasing`, a [`StateId`], or
/// [`StateRef::named`].
#[derive(Clone, Copy, Debug)]
pub struct StateRef(pub(crate) StateKey);

#[derive(Clone, Copy, Debug)]
pub(crate) enum StateKey {
    /// A function, to keep a `Start` small.
    Marker(fn() -> TypeKey),
    Id(StateId),
    Name(&'static str),
}

impl StateRef {
    /// The state with this name, which need have no marker.
    pub fn named(name: &'static str) -> Self {
        Self(StateKey::Name(name))
    }
}

impl<S: Marker> From<S> for StateRef {
    fn from(_: S) -> Self {
        Self(StateKey::Marker(TypeKey::of_marker::<S>))
    }
}

impl From<StateId> for StateRef {
    fn from(id: StateId) -> Self {
        Self(StateKey::Id(id))
    }
}
