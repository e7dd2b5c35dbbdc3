//! What entering a state writes to the entity's record: its entry time and its timeouts.

use super::{Rounds, game::Game, step::Decided};
use crate::{
    base::{Cause, Clock, Deadline, Delay, EdgeIx, Machine, Place, StateIx},
    chart::{Needs, Trigger},
    hooks::Situation,
    store::Flags,
};
use alloc::vec::Vec;

type Overdue = Vec<(Deadline, Place, EdgeIx)>;

impl<M: Machine> Rounds<'_, '_, M> {
    #[inline(never)]
    pub(super) fn update_records(&mut self, steps: &[Decided]) {
        let (game, round) = (&mut self.game, &mut *self.round);
        let (shape, now, frame) = (game.shape, game.store.time.now, &mut round.carrying.frame);
        for step in steps {
            let plan = &self.plans[step.plan];
            if !plan.needs.has(Needs::RECORDS) {
                continue;
            }
            for &scope in &plan.pushes {
                game.suspend(self.moves, step, scope, frame);
            }
            for &(from, to) in &plan.recorded_hops {
                if let Some(entered) = game.store.entities.times(shape, step.place, from).entered()
                {
                    let states = [from, to].map(|state| shape.id(state));
                    game.log.flapping.note(step.entity, step.cause, states, now.since(entered));
                }
            }
            for &(state, is_again) in &plan.begins {
                let repeats = is_again && step.cause == Cause::Timeout;
                game.begin_state(step.place, state, step.late, repeats, &mut round.overdue);
            }
            for &scope in &plan.pops {
                game.resume(self.moves, step, plan, scope, frame);
            }
        }
    }
}

impl<M: Machine> Game<'_, '_, M> {
    /// Starts a state's times, `late` nanoseconds ago. One that a timeout `repeats` counts as having
    /// run its work, so that it can fire again in the same tick.
    #[inline(always)]
    pub(super) fn begin_state(
        &mut self,
        place: Place,
        state: StateIx,
        late: u64,
        repeats: bool,
        overdue: &mut Overdue,
    ) {
        let (shape, store) = (self.shape, &mut *self.store);
        if store.entities.has(place, Flags::OWED) {
            store.owed.remove(&(place, state));
        }
        let layout = &shape[state].layout;
        let has_more_than_deadlines = layout.words.len() > layout.timeouts.len();
        if has_more_than_deadlines {
            let entered = store.time.now.since(Clock { nanos: late, ticks: 0 });
            let gate = if repeats { store.time.half_ticks() % 2 } else { store.time.half_ticks() };
            store.entities.times_mut(shape, place, state).begin(entered, gate);
        }
        for &edge in &layout.timeouts {
            let Trigger::Timeout(delay) = shape[edge].trigger else { continue };
            self.start_timeout(place, edge, delay, late, overdue);
        }
    }

    #[inline]
    pub(super) fn compute_timeout(
        &mut self,
        step: &Situation<'_>,
        edge: EdgeIx,
        late: u64,
        overdue: &mut Overdue,
    ) {
        if let Some(compute) = &self.chart.behavior.edges[edge.index()].delay {
            let delay = self.call(step, self.shape[edge].source, compute);
            self.start_timeout(step.place, edge, delay, late, overdue);
        }
    }

    #[inline(always)]
    fn start_timeout(
        &mut self,
        place: Place,
        edge: EdgeIx,
        delay: Option<Delay>,
        late: u64,
        overdue: &mut Overdue,
    ) {
        let now = self.store.time.now;
        let start = Clock { nanos: now.nanos.saturating_sub(late), ..now };
        let due = delay.map(|delay| Deadline::after(start, delay));
        self.store.arm(self.shape, place, edge, due);
        // A delay of zero would never catch up.
        if let Some(due) = due.filter(|due| late > 0 && due.is_due(now) && due.at() > start.nanos) {
            overdue.extend((!due.in_ticks()).then_some((due, place, edge)));
        }
    }
}
