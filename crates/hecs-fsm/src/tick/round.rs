//! Gathering steps into rounds.
//!
//! A step that the chart alone decides joins the round, and is carried out together with the others.
//! Before game code decides one, all earlier steps are finished, and it is then taken alone.

use super::{
    agents, choose,
    follow_up::Lanes,
    game::Game,
    offer::Offer,
    step::{Decided, Input, NO_LANE, Step},
    transition,
};
use crate::{
    base::{Deadline, EdgeIx, Kind, Machine, Place, Slot, StateIx},
    chart::{Key, Needs, Plans, Reaction, Transition, Way},
    log::Fate,
    mail::Message,
    moves::{Moves, Populations},
    store::{Entities, Flags, What},
};
use alloc::{boxed::Box, vec::Vec};
use hecs::Entity;

/// A round takes at most this many steps. It goes over them several times, and with more the
/// processor would have forgotten the pages of the first by then.
pub(super) const ROUND: usize = 1024;

#[derive(Default)]
pub(crate) struct Round {
    pub(super) steps: Vec<Decided>,
    pub(super) needs: Needs,
    /// Steps of entities that have one in the round already.
    pub(super) queued: Vec<(Place, u32, Step)>,
    pub(super) lanes: Lanes,
    /// The data that the edges of the step being decided have brought.
    pub(super) supplied: Vec<(StateIx, Slot)>,
    /// Timeouts that were due as soon as they started, as their states count from an earlier deadline.
    pub(super) overdue: Vec<(Deadline, Place, EdgeIx)>,
    /// Entities that hooks have stopped, to start again at the end of the phase.
    pub(super) restarting: Vec<Entity>,
    /// Boxed, as it is taken out for each search.
    pub(super) choosing: Option<Box<choose::Scratch>>,
    pub(super) moving: agents::Scratch,
    pub(super) carrying: transition::Scratch,
}

/// A machine at work, with what it has borrowed for one call.
pub(crate) struct Rounds<'a, 'c, M: Machine> {
    pub game: Game<'a, 'c, M>,
    pub plans: &'a mut Plans,
    pub populations: &'a mut Populations,
    pub moves: &'a mut Moves,
    pub round: &'a mut Round,
}

impl<M: Machine> Rounds<'_, '_, M> {
    /// Takes a step, now or with a later one. [`finish`](Self::finish) takes all that are left.
    pub fn submit(&mut self, step: Step) {
        let Some(mut place) = self.locate(&step) else { return };
        let entities = &self.game.store.entities;
        if entities.has(place, Flags::BUSY.or(Flags::WAITING)) {
            // A step before it may end a hold, and what was held must then go first.
            let is_behind_held = step.input == Input::Mail && self.is_held(step.entity);
            if entities.has(place, Flags::BUSY) && !is_behind_held && !self.may_ask(&step) {
                self.game.store.entities.set(place, Flags::QUEUED, true);
                self.round.queued.push((place, self.round.queued.len() as u32, step));
                return self.finish_if_full();
            }
            self.make_way(&step, place);
            let Some(found) = self.locate(&step) else { return };
            place = found;
        }
        if self.offer(step, place, NO_LANE, false) == Offer::MustBeAlone {
            let is_first = self.round.is_idle();
            self.finish();
            if let Some(place) = if is_first { Some(place) } else { self.locate(&step) } {
                let lane = self.open_lane(step.entity, place);
                self.run_alone(lane, Some(step));
            }
            return self.finish();
        }
        self.finish_if_full();
    }

    /// The same for a step that nothing can have overtaken, with a short cut.
    #[inline(always)]
    pub fn submit_fresh(&mut self, step: Step, key: Key) {
        if !self.game.log.trace.is_on()
            && self.game.is_alive(step.entity)
            && let Some((place, transition)) =
                short_cut(&mut self.game.store.entities, self.plans, step.entity, key)
        {
            let mut late = 0;
            if let Input::Timeout(edge, due) = step.input {
                self.disarm(place, edge);
                late = self.lateness(place, edge, due, transition.plan);
            }
            self.round
                .add(Decided { late, ..Decided::new(&step, place, transition) }, transition.needs);
            self.finish_if_full();
        } else {
            self.submit(step);
        }
    }

    /// Takes some or none of the first of these messages by the short cut, and counts them. They lie
    /// in the inbox, and `kinds` has the kind of each of its columns.
    #[inline]
    pub fn submit_run(&mut self, targets: &[Entity], slots: &[Slot], kinds: &[Kind]) -> usize {
        if self.game.is_unaudited || self.game.log.trace.is_on() {
            return 0;
        }
        let room = ROUND - self.round.steps.len() - self.round.queued.len();
        let mail = (&targets[..targets.len().min(room)], slots, kinds);
        let count = self.round.add_mail(&mut self.game.store.entities, self.plans, mail);
        self.finish_if_full();
        count
    }

    #[inline]
    pub fn submit_mail(&mut self, entity: Entity, message: Message) {
        self.submit_fresh(
            Step::message(entity, Input::Mail, message),
            Key::message(message.kind()),
        );
    }

    #[inline]
    pub(super) fn disarm(&mut self, place: Place, timeout: EdgeIx) {
        self.game.store.entities.set_deadline(place, &self.game.shape[timeout], None);
    }

    #[inline]
    fn finish_if_full(&mut self) {
        if self.round.steps.len() + self.round.queued.len() >= ROUND {
            self.finish();
        }
    }

    /// The place of the step's entity. If that is not running, the step is dropped.
    #[inline]
    fn locate(&mut self, step: &Step) -> Option<Place> {
        let place = self.game.store.entities.find(step.entity);
        let place = place.filter(|_| self.game.is_alive(step.entity));
        if place.is_none() {
            self.pass(step, Fate::TargetGone);
        }
        place
    }

    /// Whether a guard might judge the step in some state. It then keeps its place among the others.
    fn may_ask(&self, step: &Step) -> bool {
        let shape = self.game.shape;
        match self.way(step) {
            Some(way) => way.edge().is_some_and(|edge| shape[edge].asks()),
            None => step.message.is_some_and(|message| shape[message.kind()].asks),
        }
    }

    /// Finishes the entity's earlier steps, and lets mail whose hold has ended go ahead of new mail.
    #[cold]
    fn make_way(&mut self, step: &Step, place: Place) {
        if self.game.store.entities.has(place, Flags::BUSY) {
            self.finish();
        }
        if step.input == Input::Mail && self.is_held(step.entity) {
            self.poll_holds(step.entity);
        }
    }

    /// The way that a step comes with, unless it has to search for edges.
    #[inline]
    pub(super) fn way(&self, step: &Step) -> Option<Way> {
        match step.input {
            Input::Timeout(edge, _) => Some(Way::Edge(edge)),
            Input::Request(index) => self.game.store.requests.list[index as usize].way,
            Input::Retry(What::Way(way), _) | Input::Way(way) => Some(way),
            Input::Start { state, .. } => Some(Way::Start(state)),
            Input::Mail | Input::Raised | Input::Immediate | Input::Retry(..) => None,
        }
    }

    #[inline]
    pub(super) fn join(&mut self, step: Step, place: Place, lane: u32, to: Transition, late: u64) {
        let first_slot = if to.needs.has(Needs::DATA) { self.reserve_slots(to.plan) } else { 0 };
        let (entities, mut needs) = (&mut self.game.store.entities, to.needs);
        if entities.has(place, Flags::STACKED) {
            needs.add(Needs::EXITS);
        }
        if lane != NO_LANE || entities.has(place, Flags::WAITING) {
            needs.add(Needs::FOLLOW_UP);
        }
        entities.set(place, Flags::BUSY, true);
        self.round.add(Decided { late, lane, first_slot, ..Decided::new(&step, place, to) }, needs);
    }
}

impl Round {
    /// Whether there is nothing to finish.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.steps.is_empty() && self.lanes.is_empty()
    }

    #[inline(always)]
    fn add(&mut self, step: Decided, needs: Needs) {
        self.needs.add(needs);
        if step.message.is_some_and(Message::is_kept) {
            self.needs.add(Needs::RELEASE);
        }
        self.steps.push(step);
    }

    /// Adds messages for as long as the short cut serves them, and counts them. As a function of its
    /// own, it can keep all that it borrows in registers.
    #[inline(never)]
    fn add_mail(
        &mut self,
        entities: &mut Entities,
        plans: &Plans,
        (targets, slots, kinds): (&[Entity], &[Slot], &[Kind]),
    ) -> usize {
        let (before, mut needs) = (self.steps.len(), self.needs);
        for (&entity, &slot) in targets.iter().zip(slots) {
            let kind = kinds[usize::from(slot.column)];
            let Some((place, to)) = short_cut(entities, plans, entity, Key::message(kind)) else {
                break;
            };
            let step = Step::message(entity, Input::Mail, Message::in_inbox(slot, kind));
            self.steps.push(Decided::new(&step, place, to));
            needs.add(to.needs);
        }
        self.needs = needs;
        self.steps.len() - before
    }
}

/// The commonest case: the table has the transition, and the entity has nothing else under way.
/// The table has none that brings data.
#[inline(always)]
fn short_cut(
    entities: &mut Entities,
    plans: &Plans,
    entity: Entity,
    key: Key,
) -> Option<(Place, Transition)> {
    entities.begin_step(entity, |active| match plans.reaction(active, key)? {
        Reaction::Take(transition) => Some(transition),
        _ => None,
    })
}
