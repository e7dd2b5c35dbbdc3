//! Fitting one entity's active, remembered and suspended states.

use super::{Checked, Fitter, Mode, Values, entity, impossible, times::Timing};
use crate::{
    base::{Agent, Clock, EdgeIx, Machine, Payloads, Place, Slot, StateIx},
    persist::{
        PersistError,
        image::{self, Push, State},
    },
    store::{Flags, Frame, Pace, Suspended, Times},
};
use alloc::{format, vec, vec::Vec};
use hecs::Entity;

/// About 36 years in nanoseconds, which leaves room for sums.
const MOST_OWED: i64 = 1 << 60;

/// States in order, each with what the image has of it.
type Set<'s, V> = Vec<(StateIx, Option<&'s State<V>>)>;

fn owed<V>(saved: Option<&State<V>>) -> Option<i64> {
    Some(saved?.owed.as_ref()?.0.clamp(-MOST_OWED, MOST_OWED))
}

fn states<V>(set: &Set<'_, V>) -> Vec<StateIx> {
    set.iter().map(|found| found.0).collect()
}

impl<M: Machine, S> Fitter<'_, M, S> {
    pub(super) fn agent<V>(&mut self, saved: &image::Agent<V>) -> Checked
    where
        S: Values<V>,
    {
        let entity =
            if saved.is_gone { entity(saved.entity)? } else { self.present(saved.entity)? };
        if self.out.store.entities.by_id(entity.id()).is_some() {
            return impossible(format!("it lists entity {entity:?} twice"));
        }
        let place = self.out.store.entities.add(entity);
        self.activate(entity, place, saved)?;
        for (owner, inside) in &saved.histories {
            let Some(owner) = self.edits.find(*owner)? else { continue };
            let mut inside = self.edits.survivors(inside)?;
            inside.retain(|&state| self.shape.encloses(owner, state));
            if !inside.is_empty() {
                let inside =
                    self.out.store.sets.intern(&self.shape.default_entry(owner, &inside)[1..]);
                self.out.store.entities.remember(self.shape, place, owner, inside);
            }
        }
        if let Some(image::Pace { millionths, before, now, remainders }) = saved.pace {
            let (before, now) = (Clock::from(before), Clock::from(now));
            if before.nanos > now.nanos
                || before.ticks > now.ticks
                || now.nanos.max(now.ticks) > Clock::END
            {
                return impossible(format!("the clock of entity {entity:?} is out of range"));
            }
            self.out.store.paces.insert(place, Pace { rate: millionths, before, now, remainders });
            self.out.store.entities.set(place, Flags::PACED, true);
        }
        self.stack(place, saved)?;
        self.waiting(entity, place, saved)
    }

    fn activate<V>(&mut self, entity: Entity, place: Place, agent: &image::Agent<V>) -> Checked
    where
        S: Values<V>,
    {
        let (shape, now) = (self.shape, self.out.store.time.now);
        let is_loaded = self.mode == Mode::Load && !agent.is_gone;
        let mut set = self.named(&agent.active, is_loaded)?;
        if is_loaded {
            set = self.complete(StateIx::ROOT, &set)?;
        } else if set.first().is_none_or(|first| first.0 != StateIx::ROOT) {
            return impossible("it has an empty set of states");
        }
        let active = self.out.store.sets.intern(&states(&set));
        self.out.store.entities.set_active(place, active);
        let mut leaf = (StateIx::ROOT, now);
        for &(state, saved) in &set {
            let mut times = self.out.store.entities.times_mut(shape, place, state);
            let entered = self.edits.begin(&mut times, state, saved, now);
            if times.entered().is_none() && shape.is_leaf(state) {
                leaf = (state, entered);
            }
            for (nth, &edge) in shape[state].layout.timeouts.iter().enumerate() {
                match self.edits.timing(state, nth, saved, now) {
                    Ok(Timing::Due(due)) => times.set_deadline(edge, Some(due)),
                    _ if agent.is_gone => {}
                    Ok(Timing::Unknown) if !is_loaded => {
                        self.out.uncomputed.push((entity, edge, now.since(entered)))
                    }
                    Ok(Timing::Unknown) => return Err(self.lacks_deadline(edge)),
                    other => _ = other?,
                }
            }
            if let Some(nanos) = owed(saved) {
                self.out.store.owe(place, state, nanos);
            }
            if is_loaded {
                let data = saved.and_then(|saved| saved.data.as_ref());
                let slot =
                    data.map(|data| self.source.put(data, &mut self.out.values)).transpose()?;
                self.check_data(state, saved, slot, &self.out.values)?;
                self.out.placed.data.extend(shape[state].data.map(|_| (entity.id(), state, slot)));
            }
        }
        if !agent.is_gone {
            let previous =
                agent.previous.map(|state| self.edits.find(state)).transpose()?.flatten();
            self.out.placed.ids.push(entity.id());
            self.out.placed.agents.push(Agent::new(
                shape.tag,
                leaf.0,
                previous.unwrap_or(StateIx::ROOT),
                leaf.1,
            ));
        }
        Ok(())
    }

    fn lacks_deadline(&self, edge: EdgeIx) -> PersistError {
        let reason = "no deadline is known for a computed one: if it is not new, give it its old \
                      name with `stored_as`";
        self.edits.unclear(self.shape[edge].source, reason)
    }

    /// The chart's states for those of the image. Unless all are `required`, some may be left out.
    fn named<'s, V>(&self, saved: &'s [State<V>], required: bool) -> Checked<Set<'s, V>> {
        let mut set = Vec::with_capacity(saved.len());
        for saved in saved {
            let state = if required {
                Some(self.edits.require(saved.state)?)
            } else {
                self.edits.find(saved.state)?
            };
            set.extend(state.map(|state| (state, Some(saved))));
        }
        set.sort_unstable_by_key(|found| found.0);
        if !set.is_sorted_by(|a, b| a.0 < b.0) {
            return impossible("it lists a state twice for one entity");
        }
        Ok(set)
    }

    /// `scope` and all that is active inside it when `named` is: their ancestors, and the default
    /// entry of whatever they leave open, such as a new region.
    fn complete<'s, V>(&self, scope: StateIx, named: &Set<'s, V>) -> Checked<Set<'s, V>> {
        let (shape, wanted) = (self.shape, states(named));
        if wanted.iter().all(|&state| state == scope) {
            return impossible("it has an empty set of states");
        }
        let all = shape.default_entry(scope, &wanted);
        if let Some(&left_out) = wanted.iter().find(|state| !all.contains(state)) {
            let rival = wanted.iter().rfind(|&&other| other < left_out && all.contains(&other));
            let (rival, left_out) = (&shape[*rival.unwrap_or(&scope)].name, &shape[left_out].name);
            return impossible(format!("{rival} and {left_out} cannot be active together"));
        }
        let saved = |state| wanted.binary_search(&state).ok().and_then(|at| named[at].1);
        Ok(all.into_iter().map(|state| (state, saved(state))).collect())
    }

    /// Data that the game had removed stays absent, and the machine finds that out as it would have.
    fn check_data<V>(
        &self,
        state: StateIx,
        saved: Option<&State<V>>,
        slot: Option<Slot>,
        values: &Payloads,
    ) -> Checked {
        let was_owned =
            saved.is_some_and(|saved| self.edits.outlines[saved.state as usize].owns_data);
        let name = &self.shape[state].name;
        match (slot.map(|slot| values.key(slot)), self.shape[state].data) {
            (None, Some(_)) if !was_owned => impossible(format!("it has no data for {name}")),
            (Some(found), owned) if Some(found) != owned => {
                impossible(format!("its data for {name} is not what that state owns"))
            }
            _ => Ok(()),
        }
    }

    /// From the top down, each push lies in a state that undoing the later ones leaves active.
    fn stack<V>(&mut self, place: Place, agent: &image::Agent<V>) -> Checked
    where
        S: Values<V>,
    {
        if agent.stack.is_empty() {
            return Ok(());
        }
        let (shape, mut active, mut frames) =
            (self.shape, self.out.store.active(place).to_vec(), Vec::new());
        for push in agent.stack.iter().rev() {
            let mut set = self.named(&push.states, !agent.is_gone)?;
            let Some(&(first, _)) = set.first() else { continue };
            let encloses_all =
                |scope: &StateIx| set.iter().all(|found| shape.encloses(*scope, found.0));
            let Some(scope) =
                shape.lineage(first).filter(encloses_all).find(|scope| active.contains(scope))
            else {
                return impossible("it takes the root for a state");
            };
            if !agent.is_gone {
                set = self.complete(scope, &set)?.split_off(1);
            }
            active.retain(|&state| !shape.encloses(scope, state));
            active.extend(states(&set));
            frames.push(self.frame(scope, &set, push, agent.is_gone)?);
        }
        let extras =
            shape.pushes.then(|| self.out.store.entities.extras_to_fill(place, Flags::STACKED));
        match extras.flatten() {
            Some(extras) => frames.iter_mut().rev().for_each(|frame| extras.stack.push(frame)),
            None if agent.is_gone => {}
            None => return impossible("it has suspended states, and the chart never pushes"),
        }
        self.out.store.entities.tidy_extras(place);
        Ok(())
    }

    fn frame<V>(
        &mut self,
        scope: StateIx,
        set: &Set<'_, V>,
        push: &Push<V>,
        is_gone: bool,
    ) -> Checked<Frame>
    where
        S: Values<V>,
    {
        let (shape, at, now) = (self.shape, Clock::from(push.at), self.out.store.time.now);
        if at.nanos > now.nanos || at.ticks > now.ticks {
            return impossible("it has a push in the future");
        }
        let mut frame = Frame::default();
        for &(state, saved) in set {
            let mut words = vec![u64::MAX; shape[state].layout.words.len()];
            let mut times = Times::new(shape, state, &mut words[..]);
            let entered = self.edits.begin(&mut times, state, saved, at);
            for (nth, &edge) in shape[state].layout.timeouts.iter().enumerate() {
                match self.edits.timing(state, nth, saved, at) {
                    Ok(Timing::Due(due)) => times.set_deadline(edge, Some(due)),
                    _ if is_gone => {}
                    Ok(Timing::Unknown) => return Err(self.lacks_deadline(edge)),
                    other => _ = other?,
                }
            }
            let data = saved.and_then(|saved| saved.data.as_ref()).filter(|_| !is_gone);
            let data = data
                .map(|data| self.source.put(data, &mut self.out.store.suspended_data))
                .transpose()?;
            if !is_gone {
                self.check_data(state, saved, data, &self.out.store.suspended_data)?;
            }
            let (was_early, unrun) = (push.was_early, owed(saved).unwrap_or(0));
            frame.states.push(Suspended {
                push: 0,
                scope,
                state,
                entered,
                at,
                was_early,
                unrun,
                data,
            });
            frame.words.append(&mut words);
        }
        Ok(frame)
    }
}
