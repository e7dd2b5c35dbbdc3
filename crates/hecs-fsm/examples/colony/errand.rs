//! "Go there, then do this", for any machine. Workers, soldiers and arrows all use it.

use hecs::{Component, Entity};
use hecs_fsm::{Machine, Marker, StateBuilder, SystemCx};

use crate::parts::{Position, Speed};

const REACH: f32 = 0.5;

/// A component that names the entity to go to.
pub trait Place: Component {
    fn entity(&self) -> Entity;
}

/// Gives `s` two children: one goes to the place `P`, and `work` lasts while that is in reach.
///
/// Nothing queries either, so they have no markers, and a chart can use them as often as it likes.
pub fn go_then<P: Place, M: Machine, S: Marker>(
    s: &mut StateBuilder<M, S>,
    work: &str,
    declare: impl FnOnce(&mut StateBuilder<M>),
) {
    let going = format!("GoTo{work}");
    s.unmarked(&going, |s| {
        s.reading::<(Position,)>().system(approach::<P, M>);
        s.reading::<(Position,)>().when(in_reach::<P, M>).to_named(work);
    });
    s.unmarked(work, |s| {
        s.reading::<(Position,)>().when(out_of_reach::<P, M>).to_named(&going);
        declare(s);
    });
}

fn approach<P: Place, M: Machine>(
    cx: &mut SystemCx<M>,
    (at, speed, place): (&mut Position, &Speed, &P),
) {
    if let Some(goal) = cx.other::<Position>(place.entity()) {
        let stride = speed.0 * cx.dt;
        at.0 += (goal.0 - at.0).clamp(-stride, stride);
    }
}

fn in_reach<P: Place, M: Machine>(cx: &mut SystemCx<M>, (at, place): (&Position, &P)) -> bool {
    cx.other::<Position>(place.entity()).is_some_and(|goal| (goal.0 - at.0).abs() <= REACH)
}

fn out_of_reach<P: Place, M: Machine>(cx: &mut SystemCx<M>, parts: (&Position, &P)) -> bool {
    !in_reach(cx, parts)
}

/// A condition for giving up: the place has been despawned.
pub fn is_gone<P: Place, M: Machine>(cx: &mut SystemCx<M>, place: &P) -> bool {
    cx.other::<Position>(place.entity()).is_none()
}
