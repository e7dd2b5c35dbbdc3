//! Steps that wait, because a state defers or holds them.

use super::{
    Rounds,
    choose::Choice,
    step::{Input, Step},
};
use crate::{
    base::{Cause, FaultKind, Machine, Place, StateIx},
    chart::Way,
    hooks::Situation,
    log::Fate,
    store::{Flags, Store, Waiter, What},
};
use core::mem;
use hecs::Entity;

impl<M: Machine> Rounds<'_, '_, M> {
    /// Puts a deferred or held step in the entity's line, if there is room.
    pub(super) fn wait(
        &mut self,
        step: &mut Step,
        place: Place,
        way: Option<Way>,
        choice: &Choice,
    ) -> bool {
        let what = match (way, step.message) {
            (Some(way), _) => What::Way(way),
            (None, Some(message)) => What::Mail { kind: message.kind(), served: choice.served },
            (None, None) => What::Immediate,
        };
        let Store { entities, messages, mail, holding, arrivals, .. } = &mut *self.game.store;
        let Some(extras) = entities.extras_to_fill(place, Flags::WAITING) else { return false };
        if step.message.is_none() && extras.waiting.has(what) {
            return true;
        }
        let arrival = match step.input {
            Input::Retry(_, arrival) => arrival,
            _ if extras.waiting.len() >= mail.limits.deferred => {
                entities.tidy_extras(place);
                self.game.fault(step.entity, self.leaf(place), FaultKind::TooManyDeferred);
                return false;
            }
            _ => mem::replace(arrivals, *arrivals + 1),
        };
        let message = step.message.as_mut().map(|message| messages.share(message));
        // The rest of its line would fare the same, unless guards tell them apart or it has just
        // left that line.
        let is_in_same_line = matches!(step.input, Input::Retry(before, _) if before == what);
        let blocks = is_in_same_line && (choice.holder.is_some() || !choice.was_refused);
        extras.waiting.put(what, Waiter { arrival, message }, choice.holder, blocks);
        holding.extend(choice.holder.map(|_| step.entity));
        true
    }

    pub(super) fn is_held(&self, entity: Entity) -> bool {
        let entities = &self.game.store.entities;
        let extras = entities.find(entity).and_then(|place| entities.extras(place));
        extras.is_some_and(|extras| extras.waiting.holders().next().is_some())
    }

    /// Asks the states that hold something for an entity, and tries again what they let go.
    pub(super) fn poll_holds(&mut self, entity: Entity) {
        self.finish();
        let Some(place) = self.game.store.entities.find(entity) else { return };
        let (lane, mut asked) = (self.open_lane(entity, place), None);
        let situation = Situation::new(entity, place, None, Cause::Condition);
        while let Some(extras) = self.game.store.entities.extras(place)
            && let Some(holder) =
                extras.waiting.holders().filter(|&state| Some(state) > asked).min()
        {
            asked = Some(holder);
            let is_active = self.game.store.is_in(place, holder);
            let holds = is_active && self.game.holds(&situation, holder);
            if is_active && !holds && holder != StateIx::ROOT {
                self.collect_raised(lane);
                self.fire_before_release(&situation, lane, holder);
            }
            if let Some(extras) = self.game.store.entities.extras_mut(place).filter(|_| !holds) {
                extras.waiting.wake(Some(holder));
            }
        }
        self.collect_raised(lane);
        self.carry_out();
        self.run_alone(lane, None);
        self.finish();
    }

    /// Drops the waiting mail that hooks have asked to be rid of.
    pub(super) fn discard_deferred(&mut self) {
        let shape = self.game.shape;
        let mut dropped = mem::take(&mut self.round.carrying.messages);
        while let Some((entity, id)) = self.game.output.discards.pop() {
            let entities = &mut self.game.store.entities;
            let Some(extras) = entities.find(entity).and_then(|place| entities.extras_mut(place))
            else {
                continue;
            };
            let is_named =
                |what| matches!(what, What::Mail { kind, .. } if shape[kind].key.id == id);
            extras
                .waiting
                .retain(|what| !is_named(what), |_, waiter| dropped.extend(waiter.message));
            dropped
                .drain(..)
                .for_each(|message| self.game.drop_message(entity, message, Fate::Discarded));
        }
        self.round.carrying.messages = dropped;
    }
}
