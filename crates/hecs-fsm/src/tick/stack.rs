//! Suspending states, resuming them, and letting them exit while they are suspended.

use super::{game::Game, step::Decided};
use crate::{
    base::{Agent, Machine, StateIx},
    chart::{Moment, Motion, Plan, Way},
    hooks::Situation,
    moves::Moves,
    store::{Flags, Frame, Stack, Store, Suspended},
};
use alloc::vec::Vec;

impl<M: Machine> Game<'_, '_, M> {
    /// Puts the active states inside `scope` on the stack, with their times and data.
    pub(super) fn suspend(
        &mut self,
        moves: &mut Moves,
        step: &Decided,
        scope: StateIx,
        frame: &mut Frame,
    ) {
        let (shape, Decided { entity, place, .. }, store) = (self.shape, *step, &mut *self.store);
        let Ok(&agent) = self.world.query_one_mut::<&Agent<M>>(entity) else { return };
        let (at, was_early) = (store.time.now, store.time.is_early);
        let mut editor = moves.editor(&self.chart.components, self.world);
        for index in 0..store.active(place).len() {
            let state = store.active(place)[index];
            if !shape.encloses(scope, state) {
                continue;
            }
            let times = store.entities.times(shape, place, state);
            frame.words.extend(times.words);
            let entered = times.entered().unwrap_or(agent.entered(at));
            let unrun = if was_early { store.dt(shape, place, state) as i64 } else { 0 };
            let unrun = unrun + store.owed.remove(&(place, state)).unwrap_or(0);
            let data = editor
                .stow(entity, state)
                .map(|slot| editor.data.move_to(slot, &mut store.suspended_data));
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
        }
        if let Some(extras) = store.entities.extras_to_fill(place, Flags::STACKED) {
            extras.stack.push(frame);
        }
    }

    /// Gives back what the latest push in `scope` kept.
    pub(super) fn resume(
        &mut self,
        moves: &mut Moves,
        step: &Decided,
        plan: &Plan,
        scope: StateIx,
        frame: &mut Frame,
    ) {
        let (shape, place, store) = (self.shape, step.place, &mut *self.store);
        let Some(extras) = store.entities.extras_mut(place) else { return };
        let Some(Suspended { push, .. }) = latest(&extras.stack, |push| push[0].scope == scope)
        else {
            return;
        };
        extras.stack.take(shape, push, frame);
        store.entities.tidy_extras(place);
        let (now, is_early) = (store.time.now, store.time.is_early);
        for (suspended, words) in frame.iter(shape) {
            let (state, pause) = (suspended.state, now.since(suspended.at));
            let mut times = store.entities.times_mut(shape, place, state);
            times.words.copy_from_slice(words);
            times.resume(
                pause,
                (pause.ticks + u64::from(suspended.was_early)).saturating_sub(is_early.into()),
            );
            store.reschedule(shape, place, state);
            if plan.leaf.is_some_and(|leaf| leaf.0 == state)
                && let Ok(agent) = self.world.query_one_mut::<&mut Agent<M>>(step.entity)
            {
                agent.set_entered(suspended.entered.shifted(pause));
            }
            let owed =
                suspended.unrun - if is_early { store.dt(shape, place, state) as i64 } else { 0 };
            store.note_return(shape, place, state, owed);
            if let Some((load, data)) =
                plan.loads.iter().position(|load| load.0 == state).zip(suspended.data)
            {
                let data = store.suspended_data.move_to(data, &mut moves.data.values);
                moves.data.slots[step.first_slot as usize + load] = Some(data);
            }
        }
        frame.clear();
    }

    /// Ends the pushes that a step has overtaken, though the state around them stays. An edge of that
    /// state or a forcing overtakes all, and entering a suspended state overtakes its push.
    pub(super) fn end_overtaken_pushes(
        &mut self,
        moves: &mut Moves,
        step: &Situation<'_>,
        plan: &Plan,
    ) {
        let shape = self.shape;
        let replaces = |way: Way| {
            way.edge()
                .is_none_or(|edge| matches!(shape[edge].motion, Motion::Go | Motion::Computed))
        };
        for hop in plan.hops.iter().filter(|hop| replaces(hop.way)) {
            if let Some(domain) =
                hop.domain.filter(|&domain| shape.contains(hop.way.source(shape), domain))
            {
                self.end_pushes_in(moves, step, domain, 0);
            }
        }
        let is_entered = |push: &[Suspended]| {
            push.iter().any(|s| plan.entries.contains(&(s.state, Moment::Enter)))
        };
        while let Some(Suspended { push, scope, .. }) =
            self.stack(step).and_then(|stack| latest(stack, is_entered))
        {
            if plan.pushes.contains(&scope) {
                self.end_push(moves, step, push);
            } else {
                // The later ones were to lead back here, and now nothing would pop them.
                self.end_pushes_in(moves, step, scope, push);
            }
        }
    }

    /// Lets the states suspended in `scope` exit, the latest first, down to the push `first`.
    pub(super) fn end_pushes_in(
        &mut self,
        moves: &mut Moves,
        step: &Situation<'_>,
        scope: StateIx,
        first: u32,
    ) {
        let is_ending = |push: &[Suspended]| push[0].scope == scope && push[0].push >= first;
        while let Some(Suspended { push, .. }) =
            self.stack(step).and_then(|stack| latest(stack, is_ending))
        {
            self.end_push(moves, step, push);
        }
    }

    fn stack(&self, step: &Situation<'_>) -> Option<&Stack> {
        Some(&self.store.entities.extras(step.place)?.stack)
    }

    /// Runs the exit hooks of one push's states, with their markers and data back in place meanwhile.
    #[cold]
    fn end_push(&mut self, moves: &mut Moves, step: &Situation<'_>, push: u32) {
        let (shape, chart, Situation { entity, place, .. }) = (self.shape, self.chart, *step);
        let mut frame = Frame::default();
        let Store { entities, sets, suspended_data, .. } = &mut *self.store;
        let Some(extras) = entities.extras_mut(place) else { return };
        extras.stack.take(shape, push, &mut frame);
        for owner in
            frame.states.iter().map(|s| s.state).filter(|&s| shape[s].history_word.is_some())
        {
            let mut inside: Vec<_> = frame.states.iter().map(|s| s.state).collect();
            entities
                .extras(place)
                .inspect(|extras| extras.stack.undo_inside(shape, owner, &mut inside));
            inside.retain(|&state| shape.encloses(owner, state));
            entities.remember(shape, place, owner, sets.intern(&inside));
        }
        entities.tidy_extras(place);

        let mut editor = moves.editor(&chart.components, self.world);
        let has_hooks = frame.states.iter().any(|s| shape[s.state].hooked[Moment::Exit as usize]);
        let shown = if has_hooks { &frame.states[..] } else { &[] };
        let present = if has_hooks { editor.marked(shape, entity) } else { Vec::new() };
        let mut displaced = Vec::new();
        for suspended in shown {
            displaced.push(editor.stow(entity, suspended.state));
            let data = suspended.data.map(|slot| suspended_data.move_to(slot, editor.data));
            editor.mark(entity, suspended.state, data);
        }
        if !has_hooks {
            frame.states.iter().filter_map(|s| s.data).for_each(|slot| suspended_data.remove(slot));
        }
        for &Suspended { state, entered, at, .. } in frame.states.iter().rev() {
            if !self.store.is_in(place, state) {
                self.end_pushes_in(moves, step, state, 0);
            }
            self.run_hooks(
                &Situation { age: Some(at.since(entered)), ..*step },
                state,
                Moment::Exit,
            );
        }
        let mut editor = moves.editor(&chart.components, self.world);
        for (&Suspended { state, .. }, displaced) in shown.iter().zip(displaced).rev() {
            editor.put_back(entity, state, present.contains(&state), displaced);
        }
    }
}

/// The outermost state of the latest push that is wanted.
fn latest(stack: &Stack, wanted: impl Fn(&[Suspended]) -> bool) -> Option<Suspended> {
    stack.pushes().rfind(|push| wanted(push)).map(|push| push[0])
}
