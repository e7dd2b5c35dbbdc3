//! The components and the per-state work that every contender shares.

use std::time::Duration;

use glam::Vec2;

/// One frame at 60 frames a second.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// [`FRAME`] in seconds.
pub const DT: f32 = FRAME.as_secs_f32();

const CHASE_SPEED: f32 = 3.0;

/// Declares components that hecs, bevy and flecs all accept.
macro_rules! components {
    ($($(#[$doc:meta])* $name:ident($value:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(
            feature = "peers",
            derive(bevy_ecs::component::Component, flecs_ecs::macros::Component)
        )]
        pub struct $name(pub $value);
    )*};
}

components! {
    /// Where an entity is.
    Position(Vec2);
    /// How it moves on patrol.
    Velocity(Vec2);
    /// What it chases.
    Goal(Vec2);
    /// What attacking uses up.
    Stamina(f32);
}

/// The components that the states work on.
pub type Body = (Position, Velocity, Goal, Stamina);

/// A borrowed [`Body`], for loops that serve every state.
#[derive(hecs::Query)]
pub(super) struct Parts<'a> {
    pub position: &'a mut Position,
    pub velocity: &'a Velocity,
    pub goal: &'a Goal,
    pub stamina: &'a mut Stamina,
}

/// Eight components that no state touches, but that every archetype move must carry.
pub(crate) mod cargo {
    components! { A(u64); B(u64); C(u64); D(u64); E(u64); F(u64); G(u64); H(u64); }

    pub type Cargo = (A, B, C, D, E, F, G, H);
}

/// The work of [`State::Patrol`](super::State::Patrol).
#[inline]
pub fn patrol(position: &mut Position, velocity: &Velocity) {
    position.0 += velocity.0 * DT;
}

/// The work of [`State::Chase`](super::State::Chase).
#[inline]
pub fn chase(position: &mut Position, goal: &Goal) {
    let offset = goal.0 - position.0;
    // Adding epsilon avoids a division by zero without a branch.
    let distance = (offset.length_squared() + f32::EPSILON).sqrt();
    position.0 += offset * (CHASE_SPEED * DT / distance);
}

/// The work of [`State::Attack`](super::State::Attack).
#[inline]
pub fn attack(stamina: &mut Stamina) {
    stamina.0 -= DT;
}
