//! Getting the data of the states that a step enters. No state is entered without its own.

use super::{Rounds, game::Game, step::Decided};
use crate::{
    base::{Agent, Clock, FaultKind, Machine, Slot, StateIx},
    chart::{Moment, Plan, PlanId, Source, Supply, Trigger},
    hooks::{Situation, Supplier},
    log::Refusal,
    moves::Moves,
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

impl<M: Machine> Game<'_, '_, M> {
    /// Whether the entity has a component of a state's data type that is not about to go.
    fn has_own(&self, entity: Entity, plan: &Plan, state: StateIx) -> bool {
        let Some(data) = self.shape[state].data else { return false };
        let found = self.world.entity(entity);
        found.is_ok_and(|found| found.component_types().any(|id| id == data.id))
            && !plan.exits.iter().any(|exit| self.shape[exit.0].data == Some(data))
    }

    /// Runs the enter and exit hooks of a state that is not entered after all, with the data that a
    /// supplier has made for it, so that they can release what it has claimed.
    fn give_back(&mut self, moves: &mut Moves, step: &Situation<'_>, state: StateIx, data: Slot) {
        let (components, entity) = (&self.chart.components, step.entity);
        let mut editor = moves.editor(components, self.world);
        let displaced = editor.stow(entity, state);
        editor.mark(entity, state, Some(data));
        let step = Situation { age: Some(Clock::default()), ..*step };
        self.run_hooks(&step, state, Moment::Enter);
        self.run_hooks(&step, state, Moment::Exit);
        let was_marked = self.store.is_in(step.place, state);
        moves.editor(components, self.world).put_back(entity, state, was_marked, displaced);
    }

    fn data_name(&self, state: StateIx) -> &'static str {
        self.shape[state].data.map_or("", |data| data.name)
    }
}

impl<M: Machine> Rounds<'_, '_, M> {
    /// Checks that a way's data can be had, and gets what its edge supplies or its `Start` `adopts`.
    pub(super) fn secure_data(
        &mut self,
        step: &Situation<'_>,
        plan: PlanId,
        adopts: bool,
    ) -> Result<(), Refusal> {
        let (game, plan) = (&mut self.game, &self.plans[plan]);
        for &(state, source) in &plan.loads {
            let uncloneable = step.message.filter(|&message| {
                let messages = &game.store.messages;
                messages.is_shared(message)
                    && game.chart.types.cloner(messages.key(message).id).is_none()
            });
            let mistake = match (source, game.has_own(step.entity, plan, state)) {
                (_, true) if adopts => continue,
                (_, true) => FaultKind::DataTaken(game.data_name(state)),
                (Source::Builder, _) if !game.shape[state].builds => {
                    FaultKind::NoData(game.data_name(state))
                }
                (Source::Edge(_, Supply::Message), _) => match uncloneable {
                    Some(message) => {
                        FaultKind::SharedMessage(game.store.messages.key(message).name)
                    }
                    None => continue,
                },
                _ => continue,
            };
            game.fault(step.entity, state, mistake);
            return Err(Refusal::Data(state));
        }
        for &(state, source) in &plan.loads {
            if adopts {
                let data =
                    self.moves.editor(&game.chart.components, game.world).stow(step.entity, state);
                self.round.supplied.extend(data.map(|slot| (state, slot)));
            } else if let Source::Edge(edge, _) = source
                && let Some(Supplier::Function(supply)) =
                    &game.chart.behavior.edges[edge.index()].supplier
            {
                let values = &mut self.moves.data.values;
                let data = game.call_with(step, game.shape[edge].source, |cx| supply(cx, values));
                self.round.supplied.push((state, data.flatten().ok_or(Refusal::Supplier)?));
            }
        }
        Ok(())
    }

    /// Gives a step a slot for each piece of data, with what has been supplied. Returns the first.
    pub(super) fn reserve_slots(&mut self, plan: PlanId) -> u32 {
        let (slots, supplied) = (&mut self.moves.data.slots, &mut self.round.supplied);
        let first = slots.len() as u32;
        let find = |state| supplied.iter().find(|found| found.0 == state).map(|found| found.1);
        slots.extend(self.plans[plan].loads.iter().map(|load| find(load.0)));
        supplied.clear();
        first
    }

    /// Fills the slots that are still empty, but for those of resumed states.
    pub(super) fn make_data(&mut self, steps: &mut [Decided]) {
        for (index, step) in steps.iter_mut().enumerate() {
            if self.plans[step.plan].loads.is_empty() || !self.game.is_alive(step.entity) {
                continue;
            }
            let mut shown = Vec::new();
            let mut outcome = self.fill_slots(step, index, &mut shown);
            let mut editor = self.moves.editor(&self.game.chart.components, self.game.world);
            let loads = &self.plans[step.plan].loads;
            for (load, data) in shown.iter_mut().enumerate() {
                let displaced = mem::replace(data, editor.stow(step.entity, loads[load].0));
                displaced.inspect(|&slot| editor.put_data(step.entity, loads[load].0, slot));
                outcome = outcome.and(data.map(|_| ()).ok_or(loads[load].0));
            }
            self.moves.data.slots[step.first_slot as usize..][..shown.len()]
                .copy_from_slice(&shown);
            if let Err(state) = outcome
                && self.game.is_alive(step.entity)
            {
                self.turn_back(step, index, state);
            }
        }
    }

    /// A builder can read the data of the outer states, so that is put on the entity meanwhile.
    /// `shown` gets what each piece has displaced there. An error names the state that has no data.
    fn fill_slots(
        &mut self,
        step: &Decided,
        index: usize,
        shown: &mut Vec<Option<Slot>>,
    ) -> Result<(), StateIx> {
        let (game, plan) = (&mut self.game, &self.plans[step.plan]);
        let (chart, first) = (game.chart, step.first_slot as usize);
        for (load, &(state, source)) in plan.loads.iter().enumerate() {
            // An exit hook or action may have added it since the step was decided.
            if game.has_own(step.entity, plan, state) {
                game.fault(step.entity, state, FaultKind::DataTaken(game.data_name(state)));
                return Err(state);
            }
            if source == Source::Stack || self.moves.data.slots[first + load].is_some() {
                continue;
            }
            let data = match (source, &chart.behavior.states[state.index()].data) {
                (Source::Edge(edge, _), _) => {
                    let (values, messages) =
                        (&mut self.moves.data.values, &mut game.store.messages);
                    let data = match chart.behavior.edges[edge.index()].supplier {
                        Some(Supplier::Message(convert)) => step
                            .message
                            .and_then(|message| messages.extract(message, &chart.types, values))
                            .and_then(|slot| convert(values, slot)),
                        _ => None,
                    };
                    if data.is_none() {
                        game.fault(step.entity, state, FaultKind::NoData(game.data_name(state)));
                    }
                    data
                }
                (_, Some(build)) => {
                    while let Some(slot) = self.moves.data.slots[first..first + load]
                        .get_mut(shown.len())
                        .and_then(Option::take)
                    {
                        let outer = plan.loads[shown.len()].0;
                        let mut editor = self.moves.editor(&chart.components, game.world);
                        shown.push(editor.stow(step.entity, outer));
                        editor.put_data(step.entity, outer, slot);
                    }
                    let values = &mut self.moves.data.values;
                    game.call_with(&step.situation(plan, index), state, |cx| build(cx, values))
                        .flatten()
                }
                (_, None) => None,
            };
            self.moves.data.slots[first + load] = Some(data.ok_or(state)?);
        }
        Ok(())
    }

    /// Gives up a step whose exit hooks have run. The states that it left are entered again, so
    /// that their hooks still come in pairs.
    #[cold]
    fn turn_back(&mut self, step: &mut Decided, index: usize, failed: StateIx) {
        let (game, plan) =
            (&mut self.game, &self.plans[mem::replace(&mut step.plan, PlanId::NONE)]);
        let (shape, now) = (game.shape, game.store.time.now);
        let situation = Situation { hops: &[], ..step.situation(plan, index) };
        for (load, &(state, source)) in plan.loads.iter().enumerate() {
            if matches!(source, Source::Edge(_, Supply::Function))
                && let Some(claim) = self.moves.data.slots[step.first_slot as usize + load].take()
            {
                game.give_back(self.moves, &situation, state, claim);
            }
        }
        self.moves.data.discard(step.first_slot, plan.loads.len());
        for &edge in &plan.edges {
            game.log.refusals.note(step.place, edge, Refusal::Data(failed), now);
        }
        for &(state, moment) in plan.exits.iter().rev() {
            if moment == Moment::Suspend {
                game.run_hooks(&situation, state, Moment::Resume);
                continue;
            }
            game.begin_state(step.place, state, 0, false, &mut self.round.overdue);
            if let Ok(agent) = game.world.query_one_mut::<&mut Agent<M>>(step.entity)
                && agent.state().ix() == state
            {
                agent.set_entered(now);
            }
            game.run_hooks(&situation, state, Moment::Enter);
            let timeouts = shape[state].layout.timeouts.iter();
            for &edge in timeouts.filter(|&&edge| shape[edge].trigger == Trigger::Timeout(None)) {
                game.compute_timeout(&situation, edge, 0, &mut self.round.overdue);
            }
        }
    }
}
