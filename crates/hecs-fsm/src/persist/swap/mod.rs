//! Giving a running machine another chart.
//!
//! All that can be refused is checked first. Entities then leave in the old chart what the new one
//! has no room for, the machine's image is fitted to the new chart, and they enter what is missing.

mod carry;
mod logs;
mod namesakes;
mod plan;

use super::{
    PersistError,
    fit::{Fitted, Mode},
    image::{Image, Source},
    placed::Placed,
};
use crate::{
    base::{Agent, Faults, Machine, Payloads, Start, StateIx},
    fsm::Fsm,
    hooks::Chart,
};
use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};
use core::{fmt, mem};
use hecs::{Entity, World};
use namesakes::Namesakes;
use plan::Plan;

/// What [`Fsm::swap_chart`] has done. It displays as a line for each move and fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Swapped {
    /// The name of a state that entities had to leave or complete, that of the state in which they
    /// ended up, and how many they were. Sorted by name.
    pub moved: Vec<(String, String, usize)>,
    /// What went wrong in the hooks that ran. The swap has been made all the same.
    pub faults: Faults,
}

impl fmt::Display for Swapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves =
            self.moved.iter().map(|(from, to, count)| format!("{count} moved from {from} to {to}"));
        let mut lines: Vec<_> = moves.collect();
        lines.extend(lines.is_empty().then(|| "nobody moved".into()));
        lines.extend((!self.faults.listed.is_empty()).then(|| format!("{}", self.faults)));
        f.write_str(&lines.join("\n"))
    }
}

impl<M: Machine> Fsm<M> {
    /// Gives the machine another chart between two ticks, in time linear in its entities and mail.
    ///
    /// States are matched by name, and keep their time, data and waiting mail. A fixed timeout
    /// counts from its state's entry with its new delay, and new immediate edges are tried. An
    /// entity whose state was removed or has another parent goes to the nearest state that there
    /// is, with the old chart's exit hooks and the new one's enter hooks. No type need be listed.
    ///
    /// After an error nothing has changed. A [`StateId`](crate::StateId) that the game has kept
    /// stays valid only if the states are the same.
    #[doc = example!(running: "
    let edited = Chart::<Guard>::builder().state::<Walking>(|_| {}).build()?;
    let swapped = guards.swap_chart(&mut world, &mut (), edited)?;
    assert_eq!(swapped.to_string(), \"1 moved from Patrolling to Walking\");
    assert!(world.satisfies::<&Walking>(guard));")]
    pub fn swap_chart(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        chart: Chart<M>,
    ) -> Result<Swapped, PersistError> {
        if self.engine.poisoned {
            return Err(PersistError::Poisoned);
        }
        let old = self.chart.clone();
        let names = Namesakes::new(&old.shape, &chart.shape);
        check_markers::<M>(&names, world)?;
        let mut image = self.image(world)?;
        let mut plan = Plan::new(&names, &self.engine.store, &image)?;

        if plan.iter().next().is_some() {
            // Putting right what the game has done by hand can move entities too.
            if let Err(faults) = self.engine.run(&old, world, context, |_, _| {}) {
                self.engine.log.faults = faults;
                plan = Plan::new(&names, &self.engine.store, &self.image(world)?)?;
            }
            let leavers = plan
                .iter()
                .filter(|planned| planned.1.leaves)
                .map(|(entity, way)| (entity, &way.kept[..]));
            let result =
                self.engine.run(&old, world, context, |rounds, _| rounds.leave_chart(leavers));
            self.engine.log.faults = result.err().unwrap_or_default();
            // With incomplete sets of states, the old engine must never run again.
            self.engine.poisoned = true;
            image = self.image(world)?;
        }
        let values = (&mut self.engine.store, Payloads::default());
        let mut fitted = carry::carry((&chart, &names), world, &image, values, Mode::Swap)?;
        let uncomputed = mem::take(&mut fitted.uncomputed);
        self.take_over(world, &chart, &names, fitted);

        // Even a run with nothing to do would tell the mail sent so far from what follows.
        if plan.iter().next().is_none() && uncomputed.is_empty() {
            return Ok(Swapped::default());
        }
        let result = self.engine.run(&chart, world, context, |rounds, _| {
            rounds.join_chart(
                plan.iter().filter_map(|(entity, way)| Some((entity, way.aims.as_deref()?))),
            );
            uncomputed
                .into_iter()
                .for_each(|(entity, edge, age)| rounds.compute_gained(entity, edge, age));
            let staying = plan.iter().filter(|(_, way)| way.aims.is_none());
            rounds.recheck(staying.map(|planned| planned.0));
            rounds.finish_restarts();
        });
        Ok(Swapped { moved: self.moved(&names, &plan), faults: result.err().unwrap_or_default() })
    }

    /// State data and starts stay in the world, so the image has neither.
    fn image(&self, world: &World) -> Result<Image<Source>, PersistError> {
        let (store, mut placed) = (&self.engine.store, Placed::<M>::default());
        for (entity, &agent) in &mut world.query::<(Entity, &Agent<M>)>() {
            if store.entities.find(entity).is_some() {
                placed.ids.push(entity.id());
                placed.agents.push(agent);
            }
        }
        carry::image(&self.chart.shape, store, &placed)
    }

    /// No entity moves, as those states that are still active have the same markers and data.
    fn take_over(
        &mut self,
        world: &mut World,
        chart: &Chart<M>,
        names: &Namesakes<'_>,
        fitted: Fitted<M>,
    ) {
        let Fitted { mut store, placed, .. } = fitted;
        let mut agents = world.view_mut::<&mut Agent<M>>();
        for (id, agent) in placed.ids.into_iter().zip(placed.agents) {
            let found = store.entities.by_id(id).and_then(|(entity, _)| agents.get_mut(entity));
            found.into_iter().for_each(|found| *found = agent);
        }
        for start in world.query_mut::<&mut Start<M>>() {
            start.state = start.state.and_then(|state| names.start(state));
        }
        let former = Arc::downgrade(&mem::replace(&mut self.chart, chart.clone()).shape);
        self.former.retain(|shape| shape.strong_count() > 0 && !shape.ptr_eq(&former));
        self.former.push(former);
        let old = self.engine.renew(chart);
        self.engine.store.mail.dropped = old.store.mail.dropped;
        store.mail.peers.take_link_of(&old.store.mail.peers);
        store.mail.mistakes = old.store.mail.mistakes;
        self.adopt(store);
        names.retell(old.log, &old.plans, &mut self.engine);
    }

    fn moved(&self, names: &Namesakes<'_>, plan: &Plan) -> Vec<(String, String, usize)> {
        let (old, new, store) = (names.old, names.new, &self.engine.store);
        let mut counts = BTreeMap::new();
        for (entity, way) in plan.iter().filter(|planned| planned.1.changes_state()) {
            let active = store.entities.find(entity).map_or(&[][..], |place| store.active(place));
            let is_new =
                |&state: &StateIx| way.kept.iter().all(|&kept| names.find(kept) != Some(state));
            let entered = active.iter().copied().find(|state| new.is_leaf(*state) && is_new(state));
            let to = entered.or(new.first_leaf(active)).map_or("(stop)", |state| &new[state].name);
            *counts.entry((&*old[way.from].name, to)).or_default() += 1;
        }
        counts.into_iter().map(|((from, to), count)| (from.into(), to.into(), count)).collect()
    }
}

/// The machine would take such a component for a stray marker, and remove it.
fn check_markers<M: Machine>(names: &Namesakes<'_>, world: &World) -> Result<(), PersistError> {
    let running =
        world.archetypes().filter(|archetype| !archetype.is_empty() && archetype.has::<Agent<M>>());
    let own = running.flat_map(|archetype| archetype.component_types());
    match names.new.marked(own.filter(|id| !names.old.by_marker.contains_key(id))).min() {
        Some(state) => Err(PersistError::CannotSwap(format!(
            "some entities have the marker of {} as a component of their own",
            names.new[state].name
        ))),
        None => Ok(()),
    }
}
