//! Everything that a machine owns besides its chart.

use crate::{
    Change, Clock, FaultKind, Faults, Mailbox,
    census::Census,
    change::{ChangeLog, Taken},
    chart::Shape,
    debug::{Flapping, Trace},
    mail::{Letters, Raised},
    moves::{Cargo, Moves},
    plan::{Plans, Sets},
    roster::{Kept, Roster},
    run::{Backlog, Scratch},
};
use alloc::{sync::Arc, vec, vec::Vec};
use core::time::Duration;
use hecs::Entity;

/// The part that hooks can read while they write to the mailbox.
pub(crate) struct Books {
    pub now: Clock,
    /// The clock before this tick.
    pub before: Clock,
    /// The seconds that the code now running should take to have passed.
    pub dt: f32,
    pub plans: Plans,
    pub roster: Roster,
    pub letters: Letters,
}

pub(crate) struct Engine {
    pub books: Books,
    pub mail: Mailbox,
    pub raised: Raised,
    pub cargo: Cargo,
    /// Transitions that wait for the last phase.
    pub requests: Backlog,
    pub census: Census,
    /// By edge.
    pub traffic: Vec<u64>,
    pub changes: ChangeLog,
    pub faults: Faults,
    pub trace: Trace,
    pub flapping: Flapping,
    pub moves: Moves,
    pub scratch: Scratch,
    /// Something has looked wrong, so the next audit checks every entity.
    pub suspect: bool,
    /// Game code has had the world since the last audit.
    pub unaudited: bool,
    /// Set while game code may run, and so left set by a panic.
    pub poisoned: bool,
}

impl Engine {
    pub fn new(shape: &Arc<Shape>) -> Self {
        Self {
            books: Books {
                now: Clock::default(),
                before: Clock::default(),
                dt: 0.0,
                plans: Plans::new(shape, Sets::default()),
                roster: Roster::new(shape),
                letters: Letters::default(),
            },
            mail: Mailbox::new(shape.clone()),
            raised: Raised::default(),
            cargo: Cargo::default(),
            requests: Backlog::default(),
            census: Census::new(shape),
            traffic: vec![0; shape.edges.len()],
            changes: ChangeLog::default(),
            faults: Faults::default(),
            trace: Trace::default(),
            flapping: Flapping::default(),
            moves: Moves::default(),
            scratch: Scratch::default(),
            suspect: false,
            unaudited: false,

            poisoned: false,
        }
    }

    /// Starts over, keeping the game's settings, and returns the engine as it was.
    pub fn renew(&mut self, shape: &Arc<Shape>) -> Self {
        let mut old = core::mem::replace(self, Self::new(shape));
        (self.mail.limits, self.trace) = (old.mail.limits, core::mem::take(&mut old.trace));
        old
    }

    pub fn advance(&mut self, dt: Duration) {
        let before = self.books.now;
        let now = before.advanced(dt).unwrap_or_else(|| {
            self.faults.push(None, None, FaultKind::ClockOverflow);
            Clock { ticks: before.ticks + 1, ..before }
        });
        self.books.set_clock(before, now);
        self.mail.seal(now);
        self.changes.begin_tick();
    }

    /// Frees a seated entity's record and drops what it held.
    pub fn unseat(&mut self, entity: Entity) {
        let Some(extra) = self.books.roster.unseat(entity) else { return };
        for waiting in extra.line.iter() {
            self.mail.dropped.undeliverable += u64::from(waiting.letter.is_some());
            self.books.letters.release(waiting.letter);
        }
        for kept in extra.stack.0 {
            if let Kept::Data(_, slot) = kept {
                self.cargo.data.remove(slot);
            }
        }
    }

    /// The faults since the last call.
    pub fn report(&mut self) -> Result<(), Faults> {
        for mistake in self.mail.mistakes.drain(..) {
            self.faults.push(None, None, mistake);
        }
        self.faults.take()
    }
}

impl Books {
    pub fn set_clock(&mut self, before: Clock, now: Clock) {
        (self.before, self.now) = (before, now);
        self.dt = now.minus(before).time().as_secs_f32();
    }

    /// The changes of state that a step made.
    pub fn changes<'a>(&'a self, shape: &'a Shape, taken: Taken) -> impl Iterator<Item = Change> {
        let hops = self.plans[taken.plan].hops.iter().filter(|hop| hop.domain.is_some());
        hops.map(move |hop| Change {
            entity: taken.entity,
            from: hop.from,
            to: hop.to,
            cause: taken.cause,
            edge: hop.way.edge(),
            message: shape.message_name(taken.kind),
        })
    }
}
