//! Calling the game's code, and telling it what became of its messages.

use crate::{
    base::{Agent, FaultKind, HookResult, Machine, Start, StateIx, has_other_machine},
    chart::Shape,
    hooks::{Chart, Cx, Hook, Output, Situation},
    log::{Event, Fate, Log},
    mail::{Mark, Message},
    moves::Homes,
    store::{Store, Time},
};
use core::{any::TypeId, ops::Range};
use hecs::{Entity, World};

/// All that a hook can reach.
pub(crate) struct Game<'a, 'c, M: Machine> {
    pub chart: &'a Chart<M>,
    pub shape: &'a Shape,
    pub world: &'a mut World,
    pub context: &'a mut M::Context<'c>,
    pub store: &'a mut Store,
    pub log: &'a mut Log,
    pub homes: &'a mut Homes,
    pub output: &'a mut Output,
    /// Where the mail stood when the game made this call.
    pub began: Mark,
    /// Whether game code has had the world since the last audit.
    pub is_unaudited: bool,
    /// Something has looked wrong that the counts of the archetypes need not show.
    pub is_suspect: bool,
}

impl<'c, M: Machine> Game<'_, 'c, M> {
    /// Whether a running entity has not been despawned since the last audit.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        !self.is_unaudited || self.homes.is_alive::<M>(self.world, entity)
    }

    #[inline]
    pub fn call<T>(
        &mut self,
        step: &Situation<'_>,
        state: StateIx,
        hook: &Hook<M, T>,
    ) -> Option<T> {
        self.call_with(step, state, |cx| hook(cx))
    }

    /// Runs game code that `state` declared, unless an earlier hook has despawned the entity.
    #[inline]
    pub fn call_with<T>(
        &mut self,
        step: &Situation<'_>,
        state: StateIx,
        hook: impl FnOnce(&mut Cx<'_, 'c, M>) -> HookResult<T>,
    ) -> Option<T> {
        if !self.is_alive(step.entity) {
            return None;
        }
        let result = self.lend(step, state, hook);
        result.map_err(|kind| self.fault(step.entity, state, kind)).ok()
    }

    #[inline]
    pub fn lend<T>(
        &mut self,
        step: &Situation<'_>,
        state: StateIx,
        hook: impl FnOnce(&mut Cx<'_, 'c, M>) -> T,
    ) -> T {
        let pace = self.store.pace(self.shape, step.place, state);
        let dt = pace.map_or(self.store.time.seconds, |pace| Time::seconds(pace.dt()));
        let Store { time, mail, entities, sets, paces, messages, .. } = &mut *self.store;
        let before = mail.mark();
        self.is_unaudited = true;
        let result = hook(&mut Cx {
            entity: step.entity,
            world: self.world,
            context: self.context,
            mail,
            dt,
            clock: time.now,
            chart: self.chart,
            entities,
            sets,
            paces,
            messages,
            output: self.output,
            step,
            state,
        });
        self.note_early(before..self.store.mail.mark());
        result
    }

    /// Mail to an entity that has a `Start` is for the life that is about to begin.
    #[inline]
    pub fn note_early(&mut self, sent: Range<Mark>) {
        if sent.start != sent.end && self.is_anyone_starting() {
            self.store.mail.note_early(sent, |entity| self.world.satisfies::<&Start<M>>(entity));
        }
    }

    pub fn is_anyone_starting(&mut self) -> bool {
        self.discover();
        self.homes.starting(self.world).next().is_some()
    }

    #[inline]
    pub fn discover(&mut self) {
        self.homes.discover::<M>(self.shape, &mut self.store.sets, self.world);
    }

    pub fn has_other_machine(&self, entity: Entity) -> bool {
        has_other_machine(self.world, entity, TypeId::of::<Agent<M>>())
    }

    pub fn fault(&mut self, entity: Entity, state: StateIx, kind: FaultKind) {
        self.log.fault(self.shape, entity, state, kind);
    }

    /// Counts a message if it is dropped, and traces its fate.
    #[inline]
    pub fn note_fate(&mut self, entity: Entity, message: Message, fate: Fate) {
        let dropped = &mut self.store.mail.dropped;
        match fate {
            Fate::Unwanted | Fate::Refused { .. } => dropped.unwanted += 1,
            Fate::TargetGone => dropped.undeliverable += 1,
            Fate::OverLimit => dropped.over_limit += 1,
            Fate::Discarded => dropped.discarded += 1,
            Fate::Handled { .. } | Fate::Deferred { .. } | Fate::Held { .. } => {}
        }
        if self.log.trace.follows(entity) {
            let name = self.store.messages.key(message).name;
            self.log.trace.record(self.store.time.now, entity, Event::Message { name, fate });
        }
    }

    /// Drops a message for this reason.
    pub fn drop_message(&mut self, entity: Entity, message: Message, fate: Fate) {
        self.note_fate(entity, message, fate);
        self.store.messages.release(Some(message));
    }

    /// Drops a message whose target this machine does not run.
    #[cold]
    pub fn misdeliver(&mut self, entity: Entity, message: Message) {
        if self.world.satisfies::<&Agent<M>>(entity) {
            self.is_suspect |= self.store.entities.find(entity).is_none();
        } else if self.has_other_machine(entity) {
            let name = self.store.messages.key(message).name;
            self.fault(entity, StateIx::ROOT, FaultKind::OtherMachine(name));
        }
        self.drop_message(entity, message, Fate::TargetGone);
    }
}
