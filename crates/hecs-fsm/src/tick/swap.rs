//! The steps around a swap of charts.
//!
//! Entities leave states in the old chart and enter others in the new. In between their sets of
//! states are incomplete, so these steps are not chosen as others are, and nothing follows a leaving.

use super::{
    Ending, Rounds,
    round::ROUND,
    step::{Input, NO_LANE, Step},
};
use crate::{
    base::{Cause, Clock, Deadline, EdgeIx, Machine, Place, StateIx},
    chart::{Transition, Way},
    hooks::Situation,
    store::{Store, What},
};
use hecs::Entity;

impl<M: Machine> Rounds<'_, '_, M> {
    /// Lets each entity exit all but the given states. This engine can take no step afterwards.
    pub fn leave_chart<'s>(&mut self, leavers: impl Iterator<Item = (Entity, &'s [StateIx])>) {
        for (entity, kept) in leavers {
            let Some(place) = self.running(entity) else { continue };
            let transition = self.swap_transition(place, Way::Leave, kept);
            self.join(step(entity, Way::Leave), place, NO_LANE, transition, 0);
            if self.round.steps.len() >= ROUND {
                self.carry_out();
            }
        }
        self.carry_out();
        self.post_raised();
    }

    /// Completes each entity's states, towards the given ones.
    pub fn join_chart<'s>(&mut self, joiners: impl Iterator<Item = (Entity, &'s [StateIx])>) {
        for (entity, aims) in joiners {
            let Some(place) = self.running(entity) else { continue };
            let transition = self.swap_transition(place, Way::Join, aims);
            if self.plans[transition.plan].loads.is_empty() {
                self.join(step(entity, Way::Join), place, NO_LANE, transition, 0);
            } else {
                self.join_alone(entity, aims);
            }
            if self.round.steps.len() >= ROUND {
                self.finish();
            }
        }
        self.finish();
    }

    /// A data builder sees all earlier steps. If it fails, the entity takes the default entry of the
    /// states that it has kept, and failing that it restarts.
    fn join_alone(&mut self, entity: Entity, aims: &[StateIx]) {
        self.finish();
        let Some(place) = self.running(entity) else { return };
        let (lane, before) =
            (self.open_lane(entity, place), self.game.store.entities.active(place));
        let mut tried = None;
        for aims in [aims, &[]] {
            let transition = self.swap_transition(place, Way::Join, aims);
            if tried.replace(transition.to) != Some(transition.to) {
                self.join(step(entity, Way::Join), place, lane, transition, 0);
                self.carry_out();
            }
            if self.running(entity).is_none() || self.game.store.entities.active(place) != before {
                return self.finish();
            }
        }
        self.end(&[entity], Ending::Restart(self.game.store.mail.mark()));
        self.finish_orders();
    }

    /// Starts a computed timeout that a state has gained, from the state's entry.
    pub fn compute_gained(&mut self, entity: Entity, edge: EdgeIx, age: Clock) {
        let (chart, shape) = (self.game.chart, self.game.shape);
        let Some((place, compute)) =
            self.running(entity).zip(chart.behavior.edges[edge.index()].delay.as_ref())
        else {
            return;
        };
        let (store, state) = (&*self.game.store, shape[edge].source);
        // The entering may have led on, out of the state or into it afresh.
        if !store.is_in(place, state) || store.deadline(shape, place, edge).is_some() {
            return;
        }
        let delay =
            self.game.call(&Situation::new(entity, place, None, Cause::Swap), state, compute);
        let due = delay.map(|delay| Deadline::after_entry(self.game.store.time.now, age, delay));
        self.game.store.arm(shape, place, edge, due);
        let lane = self.open_lane(entity, place);
        self.collect_raised(lane);
        self.carry_out();
        self.run_alone(lane, None);
        self.finish();
    }

    /// Tries the immediate edges of each entity.
    pub fn recheck(&mut self, entities: impl Iterator<Item = Entity>) {
        for entity in entities {
            let input = Input::Retry(What::Immediate, self.game.store.arrivals);
            self.game.store.arrivals += 1;
            self.submit(Step::new(entity, input, Cause::Immediate));
        }
        self.finish();
    }

    fn running(&self, entity: Entity) -> Option<Place> {
        self.game.store.entities.find(entity).filter(|_| self.game.is_alive(entity))
    }

    fn swap_transition(&mut self, place: Place, way: Way, chosen: &[StateIx]) -> Transition {
        let Store { sets, entities, .. } = &mut *self.game.store;
        self.plans.find(self.game.shape, sets, entities.active(place), &[way], |sets, _| {
            sets.intern(chosen)
        })
    }
}

fn step(entity: Entity, way: Way) -> Step {
    Step::new(entity, Input::Way(way), Cause::Swap)
}
