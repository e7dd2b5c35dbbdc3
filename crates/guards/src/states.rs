//! The guards' states. Each is a marker component, so `With<Q, &Chasing>` is a plain hecs query.

use hecs_fsm::Marker;

use crate::components::Quarry;

/// In any state but [`Dead`].
#[derive(Default)]
pub struct Alive;

/// Alive, upright, and after nobody in particular.
#[derive(Default)]
pub struct Watching;

/// Walking the route.
#[derive(Default)]
pub struct Patrolling;

/// Standing still and staring at a clue.
#[derive(Default)]
pub struct Suspicious;

/// Looking round the last known position.
#[derive(Default)]
pub struct Searching;

/// Walking back to the route.
#[derive(Default)]
pub struct Returning;

/// After an intruder, which the state keeps in its [`Quarry`].
pub struct Hunting;

impl Marker for Hunting {
    type Data = Quarry;

    fn marker() -> Self {
        Self
    }
}

/// Running at the quarry.
#[derive(Default)]
pub struct Chasing;

/// Swinging at the quarry.
#[derive(Default)]
pub struct Attacking;

/// Knocked out, with the previous state suspended.
#[derive(Default)]
pub struct Stunned;

/// Lying on the floor until relieved.
#[derive(Default)]
pub struct Dead;
