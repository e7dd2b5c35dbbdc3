//! The guards' machine type.

use hecs_fsm::Machine;

use crate::level::Level;

/// The machine that every guard runs.
pub struct Guard;

impl Machine for Guard {
    type Context<'a> = Level;
}
