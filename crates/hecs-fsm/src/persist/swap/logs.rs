//! Retelling what a machine has noted down in the ids of its new chart. What names a state that is
//! gone is forgotten.

use super::namesakes::Namesakes;
use crate::{
    base::{Change, EdgeIx, Kind, StateId},
    chart::{Hop, PlanId, Plans, Way},
    log::{Event, Fate, Flap, Log, Taken},
    tick::Engine,
};
use alloc::{vec, vec::Vec};

/// `None` if there is a state, and it has no namesake.
fn map<T>(state: Option<T>, find: impl Fn(T) -> Option<T>) -> Option<Option<T>> {
    state.map_or(Some(None), |state| find(state).map(Some))
}

impl Namesakes<'_> {
    /// `engine` has the trace already.
    pub(super) fn retell(&self, old: Log, old_plans: &Plans, engine: &mut Engine) {
        let Engine { log, plans, .. } = engine;
        log.faults = old.faults;
        log.trace.translate(|event| self.event(event));
        if self.has_same_edges() {
            (log.traffic, log.flapping) = (old.traffic, old.flapping);
        }
        log.despawned = old.despawned.translated(|(entity, states)| {
            Some((entity, states.iter().filter_map(|&state| self.find(state)).collect()))
        });
        let mut retold: Vec<Option<PlanId>> = vec![None; old_plans.len()];
        log.changes = old.changes.translated(|taken| {
            let hops =
                || old_plans[taken.plan].hops.iter().filter_map(|&hop| self.hop(hop)).collect();
            let plan = *retold[taken.plan.index()].get_or_insert_with(|| plans.add_told(hops()));
            let kind = if taken.kind == Kind::OTHER {
                taken.kind
            } else {
                self.new.kind(self.old[taken.kind].key.id)
            };
            Some(Taken { plan, kind, ..taken })
        });
    }

    fn has_same_edges(&self) -> bool {
        (self.old.edge_tag, self.old.edges.len()) == (self.new.edge_tag, self.new.edges.len())
    }

    fn edge(&self, edge: EdgeIx) -> Option<EdgeIx> {
        self.has_same_edges().then_some(edge)
    }

    fn hop(&self, hop: Hop) -> Option<Hop> {
        let way = hop.way.edge().and_then(|edge| self.edge(edge)).map_or(Way::Leave, Way::Edge);
        let find = |state| self.find(state);
        Some(Hop { way, from: map(hop.from, find)?, to: map(hop.to, find)?, ..hop })
    }

    fn event(&self, event: Event) -> Option<Event> {
        let state = |state: Option<StateId>| map(state, |state| self.id(state));
        let retold = |fate| {
            Some(match fate {
                Fate::Handled { by } => Fate::Handled { by: state(by)? },
                Fate::Refused { by } => Fate::Refused { by: state(by)? },
                Fate::Deferred { by } => Fate::Deferred { by: state(by)? },
                Fate::Held { by } => Fate::Held { by: state(by)? },
                Fate::Unwanted | Fate::TargetGone | Fate::OverLimit | Fate::Discarded => fate,
            })
        };
        Some(match event {
            Event::Change(change) => {
                let edge = change.edge.filter(|_| self.has_same_edges());
                Event::Change(Change {
                    from: state(change.from)?,
                    to: state(change.to)?,
                    edge,
                    ..change
                })
            }
            Event::Message { name, fate } => Event::Message { name, fate: retold(fate)? },
            Event::Attempt { cause, fate } => Event::Attempt { cause, fate: retold(fate)? },
            Event::Flap(flap) => {
                Event::Flap(Flap { from: self.id(flap.from)?, to: self.id(flap.to)?, ..flap })
            }
        })
    }
}
