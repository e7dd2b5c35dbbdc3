//! When timeouts fire.

use super::{Actor, Due, Occasion, Time, Waiting, Way};
use crate::charts::spec::{Edge, EdgeIx, Hold, Motion, ROOT, StateIx, Target, Trigger};
use hecs_fsm::{Cause, Delay};
use std::{collections::BTreeSet, mem::discriminant, time::Duration};

/// A timeout that is due. They fire in this order: by deadline, and then inner state first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alarm {
    due: Due,
    rank: usize,
    edge: EdgeIx,
}

impl Actor<'_> {
    pub(super) fn timeouts(&self, state: StateIx) -> Vec<(Delay, EdgeIx)> {
        let timeout = |&edge: &EdgeIx| match self.spec.edges[edge].trigger {
            Trigger::After(delay) => Some((delay, edge)),
            Trigger::AfterComputed => Some((self.mind.dice.delay(edge, self.now.ticks), edge)),
            _ => None,
        };
        self.spec.states[state].edges.iter().filter_map(timeout).collect()
    }

    /// Fires these, and then those that are due as soon as they start. Returns those that must let
    /// the systems run first.
    pub(super) fn fire_timeouts(&mut self, mut due: Vec<Alarm>) -> Vec<Alarm> {
        let mut postponed = Vec::new();
        while !due.is_empty() {
            let (running, first_new) = (self.alarms(), self.serial);
            due.retain(|alarm| running.contains(alarm));
            due.sort();
            // Deadlines in time keep their order, so one that waits holds up the later ones.
            let mut is_behind = false;
            postponed.extend(due.extract_if(.., |alarm| {
                is_behind &= matches!(alarm.due, Due::Time(_));
                is_behind |= self.waits_for_systems(*alarm);
                is_behind
            }));
            for alarm in due {
                if self.alarms().contains(&alarm) {
                    self.fire(alarm);
                }
            }
            // A loop of no length does not catch up, or it would stall the tick.
            due = self.alarms();
            due.retain(|&alarm| {
                self.active[&self.spec.edges[alarm.edge].source].serial > first_new
                    && matches!(self.delay(alarm), Delay::Time(time) if !time.is_zero())
            });
        }
        postponed
    }

    fn delay(&self, alarm: Alarm) -> Delay {
        let timeouts = &self.active[&self.spec.edges[alarm.edge].source].timeouts;
        timeouts.iter().find(|timeout| timeout.1 == alarm.edge).expect("it is running").0
    }

    fn due_timeouts(&self) -> Vec<Alarm> {
        let mut alarms = Vec::new();
        for (rank, state) in self.spec.inner_first(ROOT).into_iter().enumerate() {
            let Some(stay) = self.active.get(&state) else { continue };
            let start = Time { ticks: stay.first_tick, ..stay.entered };
            let alarm = |&(delay, edge)| Alarm { due: start.after(delay), rank, edge };
            alarms.extend(stay.timeouts.iter().map(alarm));
        }
        alarms.retain(|alarm| self.now.has_reached(alarm.due));
        alarms
    }

    /// The timeouts that are due and not held.
    pub(super) fn alarms(&self) -> Vec<Alarm> {
        let mut alarms = self.due_timeouts();
        alarms.retain(|alarm| !self.is_held(Way::Edge(alarm.edge)));
        alarms
    }

    /// Fires the timeouts that came due while a hold lasted, and that it would not have held.
    pub(super) fn fire_before_release(&mut self, holder: StateIx) {
        let spec = self.spec;
        let end = match (spec.states[holder].hold, self.active.get(&holder)) {
            (Some(Hold::For(delay)), Some(stay)) => Some(stay.entered.after(delay)),
            _ => None,
        };
        let came_in_time =
            |due| end.is_none_or(|end| discriminant(&end) != discriminant(&due) || due <= end);
        let is_inside = |target: &Target| {
            let (Target::State(state) | Target::HistoryOf(state)) = *target;
            spec.encloses(holder, state)
        };
        let passes = |edge: &Edge| {
            let goes_inside = matches!(&edge.motion, Motion::Go(to) if to.iter().all(is_inside));
            let only_acts = edge.motion == Motion::Go(Vec::new());
            edge.forced || only_acts || spec.encloses(holder, edge.source) && goes_inside
        };
        let is_free = |alarm: &Alarm| came_in_time(alarm.due) && passes(&spec.edges[alarm.edge]);
        while let Some(alarm) =
            self.due_timeouts().into_iter().filter(is_free).min_by_key(|it| (it.due, it.edge))
            && self.exists
            && self.is_in(holder)
            && !self.waits_for_systems(alarm)
        {
            self.fire(alarm);
            if self
                .due_timeouts()
                .iter()
                .any(|next| next.edge == alarm.edge && next.due <= alarm.due)
            {
                break;
            }
        }
    }

    pub(super) fn is_held(&self, way: Way) -> bool {
        self.waiting.values().any(|waiting| matches!(waiting.0, Waiting::Way(it, _) if it == way))
    }

    fn waits_for_systems(&self, alarm: Alarm) -> bool {
        let source = self.spec.edges[alarm.edge].source;
        let (stay, ticks) = (&self.active[&source], self.delay(alarm));
        let owed = if let Delay::Ticks(ticks) = ticks { ticks } else { 0 };
        self.spec.has_work(source) && stay.runs < owed.max(u64::from(!stay.is_repeat))
    }

    fn fire(&mut self, alarm: Alarm) {
        let lateness = match alarm.due {
            Due::Time(at) => (self.now.time - at).min(self.pulse.dt),
            Due::Tick(_) => Duration::ZERO,
        };
        let occasion = Occasion { lateness, ..Cause::Timeout.into() };
        let outcome = self.attempt(Way::Edge(alarm.edge), occasion, None);
        self.settle(outcome);
    }

    /// Whether the time that a stall has cost would make a timeout of these states due at once.
    pub(super) fn would_burst(&self, states: &BTreeSet<StateIx>) -> bool {
        let mut edges = states.iter().flat_map(|&state| &self.spec.states[state].edges);
        self.pulse.is_stall
            && edges.any(|&edge| match self.spec.edges[edge].trigger {
                Trigger::After(Delay::Time(time)) => time <= self.occasion.lateness,
                trigger => trigger == Trigger::AfterComputed,
            })
    }
}
