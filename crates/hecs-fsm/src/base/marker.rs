//! The types that stand for states.

use super::TypeKey;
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
    note = "declare it as a unit struct with `#[derive(Default)]`, or implement `Marker` if the state owns data"
)]
pub trait Marker: Component {
    /// The component that the state owns, or `()`. It comes on entry, from the edge or from
    /// [`StateBuilder::data`](crate::StateBuilder::data), and is removed on exit.
    type Data: Component;

    /// Makes the marker.
    fn marker() -> Self;

    #[doc(hidden)]
    const IS_UNTYPED: bool = false;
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

/// Stands in for the marker type of the root, of unmarked states and of states declared at run time.
pub struct Untyped(());

impl Marker for Untyped {
    type Data = ();
    const IS_UNTYPED: bool = true;

    fn marker() -> Self {
        Self(())
    }
}

impl TypeKey {
    pub fn of_marker<S: Marker>() -> Self {
        const {
            assert!(
                size_of::<S>() == 0 && !S::IS_UNTYPED,
                "a state marker must be zero-sized: make it a unit struct, and move its fields to \
                 a component of their own or to the state's `Marker::Data`"
            );
        }
        Self::of::<S>()
    }
}
