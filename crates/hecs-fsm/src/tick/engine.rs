//! Everything that a machine owns besides its chart.

use super::{Rounds, game::Game, mail, round::Round, systems, timeouts};
use crate::{
    base::{FaultKind, Faults, Machine},
    chart::{Plans, Shape},
    hooks::{Chart, Output},
    log::Log,
    moves::{Homes, Moves, Populations},
    store::Store,
};
use alloc::vec::Vec;
use core::{mem, time::Duration};
use hecs::World;

/// Below this many sets of states, none is ever forgotten.
const FEW_SETS: usize = 8192;

/// Each phase's buffers, which are kept between ticks only to be reused.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) mail: mail::Scratch,
    pub(super) timeouts: timeouts::Scratch,
    pub(super) systems: systems::Scratch,
    pub(super) requests: Vec<u64>,
}

/// Only `store` is the machine's state. The rest is derived from it, or is a log or a buffer.
pub(crate) struct Engine {
    pub store: Store,
    pub plans: Plans,
    pub homes: Homes,
    pub populations: Populations,
    pub moves: Moves,
    pub log: Log,
    /// Set while game code may run, and so left set by a panic.
    pub poisoned: bool,
    output: Output,
    round: Round,
    scratch: Scratch,
    /// The number of sets at which those that are out of use are forgotten.
    most_sets: usize,
}

impl Engine {
    pub fn new<M: Machine>(chart: &Chart<M>) -> Self {
        let (shape, plans) = (&chart.shape, Plans::default());
        let store = Store::new::<M>(shape, &chart.types);
        Self {
            populations: Populations::of(shape, &plans, &store.sets, &store.entities),
            store,
            plans,
            homes: Homes::default(),
            moves: Moves::default(),
            log: Log::new(shape),
            poisoned: false,
            output: Output::default(),
            round: Round::default(),
            scratch: Scratch::default(),
            most_sets: FEW_SETS,
        }
    }

    /// Starts over, keeping the limits and what is traced, and returns the engine as it was.
    pub fn renew<M: Machine>(&mut self, chart: &Chart<M>) -> Self {
        let mut old = mem::replace(self, Self::new(chart));
        self.store.mail.limits = old.store.mail.limits;
        self.log.trace = mem::take(&mut old.log.trace);
        old
    }

    /// Derives anew what follows from the store, after that or the world has been replaced.
    /// If its sets have other numbers now, call [`Plans::forget_sets`] first.
    pub fn recount(&mut self, shape: &Shape) {
        let Store { sets, entities, .. } = &mut self.store;
        self.plans.learn(shape, sets);
        self.homes = Homes::default();
        self.populations = Populations::of(shape, &self.plans, sets, entities);
    }

    pub fn advance(&mut self, shape: &Shape, dt: Duration) {
        let Store { time, mail, .. } = &mut self.store;
        if !time.advance(dt) {
            self.log.faults.push(None, None, FaultKind::ClockOverflow);
        }
        (mail.now, mail.sealed) = (time.now, mail.mark());
        self.log.changes.begin_tick();
        self.log.despawned.begin_tick();
        if self.store.sets.len() > self.most_sets && !self.poisoned {
            self.store.prune_sets(shape);
            self.plans.forget_sets();
            // The archetypes' sets of markers will be back at once.
            let homes = self.homes.len();
            self.recount(shape);
            self.most_sets = FEW_SETS + 4 * self.store.sets.len() + 2 * homes;
        }
    }

    /// Does `work`, and reports its faults.
    pub fn run<'c, M: Machine>(
        &mut self,
        chart: &Chart<M>,
        world: &mut World,
        context: &mut M::Context<'c>,
        work: impl FnOnce(&mut Rounds<'_, 'c, M>, &mut Scratch),
    ) -> Result<(), Faults> {
        let Self { store, plans, homes, populations, moves, log, output, round, .. } = self;
        if mem::replace(&mut self.poisoned, true) {
            log.faults.push(None, None, FaultKind::Poisoned);
        } else {
            let (shape, unseen, began) = (&*chart.shape, store.mail.seen, store.mail.mark());
            let game = Game {
                chart,
                shape,
                world,
                context,
                store,
                log,
                homes,
                output,
                began,
                is_unaudited: true,
                is_suspect: false,
            };
            let mut rounds = Rounds { game, plans, populations, moves, round };
            work(&mut rounds, &mut self.scratch);
            // Mail that the game has sent since the last call, to an entity that is still to start.
            let seen = rounds.game.store.mail.seen;
            rounds.game.note_early(seen..began);
            if rounds.game.is_suspect {
                rounds.audit();
            }
            store.mail.note_early_elsewhere(unseen..store.mail.mark(), world);
            store.mail.seen = store.mail.mark();
            self.poisoned = false;
        }
        for mistake in store.mail.mistakes.drain(..) {
            log.faults.push(None, None, mistake);
        }
        log.faults.take()
    }
}
