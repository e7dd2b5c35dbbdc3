//! A tick at work.
//!
//! Each phase has a file. It makes [steps](step) and hands them to the [rounds](round), which
//! [choose] their edges, carry out the [transition]s and see to the [follow-ups](follow_up).

mod agents;
mod audit;
mod choose;
mod data;
mod engine;
mod follow_up;
mod game;
mod life;
mod mail;
mod members;
mod offer;
mod prefetch;
mod records;
mod requests;
mod round;
mod stack;
mod start;
mod step;
mod swap;
mod systems;
mod timeouts;
mod transition;
#[cfg(debug_assertions)]
mod validate;
mod waiting;

pub(crate) use engine::{Engine, Scratch};
pub(crate) use life::Ending;
pub(crate) use round::Rounds;

use crate::base::Machine;

/// One part of a tick, for a game that puts its own work in between. See
/// [`Fsm::run`](crate::Fsm::run).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Starts the entities that have a [`Start`](crate::Start), and applies changes of pace.
    Start,
    /// Delivers the mail that was queued when the clock advanced.
    Mail,
    /// Fires the timeouts that are due.
    Timeouts,
    /// Runs systems, update hooks and conditions.
    Systems,
    /// Applies what conditions, systems and the game have requested, and ends the tick.
    Requests,
}

impl Phase {
    /// The phases in the order of a tick.
    pub const ALL: [Self; 5] =
        [Self::Start, Self::Mail, Self::Timeouts, Self::Systems, Self::Requests];
}

#[inline(never)]
pub(crate) fn run<M: Machine>(
    phases: &[Phase],
    rounds: &mut Rounds<'_, '_, M>,
    scratch: &mut Scratch,
) {
    for &phase in phases {
        #[cfg(feature = "tracing")]
        let _span =
            tracing::debug_span!("phase", ?phase, machine = core::any::type_name::<M>()).entered();
        match phase {
            Phase::Start => start::run(rounds),
            Phase::Mail => mail::run(rounds, &mut scratch.mail),
            Phase::Timeouts => timeouts::run(rounds, &mut scratch.timeouts),
            Phase::Systems => systems::run(rounds, &mut scratch.systems),
            Phase::Requests => {
                requests::run(rounds, &mut scratch.requests);
                timeouts::run_postponed(rounds, &mut scratch.timeouts);
            }
        }
        rounds.finish_restarts();
        if phase == Phase::Requests {
            end_tick(rounds);
        }
    }
}

fn end_tick<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    if rounds.game.is_unaudited || rounds.game.is_suspect {
        rounds.audit();
    }
    #[cfg(debug_assertions)]
    validate::run(rounds);
    let game::Game { store, log, .. } = &mut rounds.game;
    log.flapping.end_tick(store.time.now, &mut log.trace);
    log.changes.end_tick();
    log.despawned.end_tick();
    (store.time.is_mid_tick, store.time.is_early) = (false, false);
}
