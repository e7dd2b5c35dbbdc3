//! Fitting a state's times: its entry, its timeouts and its periodic work.

use super::{
    Checked, Edits, impossible,
    pairing::{Origin, Pairing},
};
use crate::{
    base::{Clock, Deadline, EdgeIx, StateIx},
    chart::Trigger,
    persist::{
        PersistError,
        image::{Span, State, Timer},
    },
    store::Times,
};

/// What one of the chart's timeouts does for one entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    Fired,
    Due(Deadline),
    /// It is computed, and the image has no deadline for it.
    Unknown,
}

impl Edits<'_> {
    /// What the chart's `nth` timeout of `state` does. With nothing saved, the state begins `now`.
    pub fn timing<V>(
        &self,
        state: StateIx,
        nth: usize,
        saved: Option<&State<V>>,
        now: Clock,
    ) -> Checked<Timing> {
        let delay = match self.shape[self.shape[state].layout.timeouts[nth]].trigger {
            Trigger::Timeout(delay) => delay,
            _ => None,
        };
        let age = saved.map(|saved| saved.age.into()).unwrap_or_default();
        let afresh = delay
            .map_or(Timing::Unknown, |delay| Timing::Due(Deadline::after_entry(now, age, delay)));
        let Some((saved, pairing)) = saved.and_then(|saved| Some((saved, self.pairing(saved)?)))
        else {
            return Ok(afresh);
        };
        let outline = &self.outlines[saved.state as usize];
        if saved.timeouts.len() != outline.timeouts.len() {
            return impossible("it has more or fewer deadlines than timeouts");
        }
        match &pairing.timeouts[nth] {
            &Origin::Same(old) => Ok(match saved.timeouts[old] {
                Timer::Fired => Timing::Fired,
                Timer::Due(due) if outline.timeouts[old].delay == delay.map(Span::from) => {
                    Timing::Due(due.into())
                }
                Timer::Due(_) => afresh,
            }),
            Origin::Among { candidates, is_surplus } => {
                match candidates.iter().filter(|&&old| saved.timeouts[old] == Timer::Fired).count()
                {
                    0 => Ok(afresh),
                    fired if fired == candidates.len() && !is_surplus => Ok(Timing::Fired),
                    _ => Err(self.unclear(
                        state,
                        "one has fired, but not which: name them with `stored_as`",
                    )),
                }
            }
        }
    }

    pub fn unclear(&self, state: StateIx, reason: &'static str) -> PersistError {
        PersistError::Timeout { state: (*self.shape[state].name).into(), reason }
    }

    /// The chart's edge for a timeout of the image, if that is certain.
    pub(super) fn timeout_edge(&self, state: u32, nth: u32) -> Option<EdgeIx> {
        let (state, pairing) = self.states.get(state as usize)?.as_ref()?;
        let is_it = |origin: &Origin| matches!(*origin, Origin::Same(old) if old == nth as usize);
        Some(self.shape[*state].layout.timeouts[pairing.timeouts.iter().position(is_it)?])
    }

    pub(super) fn pairing<V>(&self, saved: &State<V>) -> Option<&Pairing> {
        Some(&self.states.get(saved.state as usize)?.as_ref()?.1)
    }

    /// Writes all of a state's words but its deadlines, and returns when it was entered.
    pub(super) fn begin<V>(
        &self,
        times: &mut Times<'_, &mut [u64]>,
        state: StateIx,
        saved: Option<&State<V>>,
        now: Clock,
    ) -> Clock {
        let age: Clock = saved.map(|saved| saved.age.into()).unwrap_or_default();
        // One that was suspended before a tick's systems and resumed after them counts from the next.
        let gate = saved.and_then(|saved| saved.gate).map(|gate| gate.0.min(2 * now.ticks + 2));
        times.begin(now.since(age), gate.unwrap_or(2 * now.ticks.saturating_sub(age.ticks)));
        if let Some((saved, pairing)) = saved.and_then(|saved| Some((saved, self.pairing(saved)?)))
        {
            for (word, origin) in self.shape[state].layout.periodic.clone().zip(&pairing.periods) {
                // New work is owed none of the time that has passed.
                let run = origin.and_then(|old| saved.runs.get(old));
                let (since, has_run) =
                    run.map_or((0, true), |&(since, has_run)| (since.0, has_run));
                times.set_run(word, now.nanos.wrapping_sub(since), has_run);
            }
        }
        now.since(age)
    }
}
