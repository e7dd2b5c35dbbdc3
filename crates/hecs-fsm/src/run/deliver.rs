//! The mail phase.

use super::{ROUND, Run, Step, step::Origin};
use crate::{
    Cause, FaultKind, Machine, Outbox,
    limits::recycle,
    mail::{Kind, Letter, Priority},
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

#[derive(Default)]
pub(super) struct Scratch {
    inbox: Outbox,
    /// The chart's kind for each column of the inbox.
    kinds: Vec<Kind>,
    /// The recipients of all broadcasts, and how many of them each has.
    recipients: Vec<Entity>,
    audiences: Vec<usize>,
    first_round: FirstRound,
}

/// Each entity's first message goes in the first round, in the order of the queue.
#[derive(Default)]
struct FirstRound {
    steps: Vec<Step>,
    /// A bit for each entity id that has had one.
    seen: Vec<u64>,
    /// The words of `seen` to clear afterwards.
    marked: Vec<u32>,
    offered: usize,
}

impl FirstRound {
    /// An id past the end has never run, so it does not matter in which round its mail is lost.
    #[inline(always)]
    fn is_first(&mut self, target: Entity) -> bool {
        let (word, bit) = (target.id() / 64, 1 << (target.id() % 64));
        let Some(seen) = self.seen.get_mut(word as usize) else { return true };
        self.marked.push(word);
        let before = *seen;
        *seen |= bit;
        before & bit == 0
    }
}

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn deliver(&mut self) {
        self.retry_held_edges();
        self.check_new_delayed_mail();
        let mut scratch = mem::take(&mut self.engine.scratch.delivery);
        let count = self.engine.mail.collect(&mut scratch.inbox);
        mem::swap(&mut scratch.inbox.payloads, &mut self.engine.books.letters.inbox);
        self.run_first_round(&mut scratch, count);
        self.run_backlog();
        mem::swap(&mut scratch.inbox.payloads, &mut self.engine.books.letters.inbox);
        scratch.inbox.clear();
        self.engine.scratch.delivery = scratch;
    }

    /// Held edges are older than any of this tick's mail, so they go first.
    fn retry_held_edges(&mut self) {
        let roster = &mut self.engine.books.roster;
        if roster.holding.is_empty() {
            return;
        }
        let mut holding =
            mem::replace(&mut roster.holding, mem::take(&mut self.engine.scratch.entities));
        roster.holding.clear();
        holding.sort_unstable();
        holding.dedup();
        holding.retain(|&entity| {
            let Some(extra) = roster.extra_mut(entity) else { return false };
            extra.line.flag(|waiting| Some(waiting.way.is_some()));
            self.world.contains(entity) && extra.line.iter().any(|waiting| waiting.way.is_some())
        });
        self.run_each(
            holding.iter().map(|&entity| Step::new(entity, Origin::Idle, Cause::Request)),
        );
        self.engine.scratch.entities = holding;
    }

    /// Drops delayed mail for an entity that is not running, before another can take its handle.
    fn check_new_delayed_mail(&mut self) {
        let (mail, roster) = (&mut self.engine.mail, &self.engine.books.roster);
        let (first, end) = (mail.delayed.unchecked, mail.sealed_handle);
        if first < end {
            mail.dropped.undeliverable +=
                mail.delayed.purge(first, &mut mail.delayed_payloads, |entry| {
                    entry.handle.0 < end && !roster.seats(entry.target)
                });
            mail.delayed.unchecked = end;
        }
    }

    /// Goes through urgent, delayed and normal mail. What is not an entity's first joins the backlog.
    fn run_first_round(&mut self, scratch: &mut Scratch, count: usize) {
        let Scratch { inbox, kinds, recipients, audiences, first_round: round } = scratch;
        round.seen.resize(self.engine.books.roster.capacity().div_ceil(64), 0);
        kinds.clear();
        kinds.extend(self.engine.books.letters.inbox.keys().map(|key| self.shape.kind(key.id)));
        let queue = || inbox.envelopes.iter().take(count);
        let letter =
            |slot: crate::mail::Slot| Letter::in_inbox(slot, kinds[usize::from(slot.column)]);

        if inbox.envelopes.priorities.iter().any(|&priority| priority != Priority::Normal) {
            self.list_audiences(&inbox.envelopes.priorities[..count], recipients, audiences);
            for (target, _, slot) in queue().filter(|envelope| envelope.1 == Priority::Urgent) {
                self.offer(round, target, letter(slot));
            }
        }
        while let Some((target, slot)) =
            self.engine.mail.delayed.pop_due(self.engine.books.now, self.engine.mail.sealed_handle)
        {
            let letter = self.engine.books.letters.adopt(
                &mut self.engine.mail.delayed_payloads,
                slot,
                self.shape,
            );
            if self.is_there(target, letter) {
                self.offer(round, target, letter);
            }
        }
        let (mut unserved, mut sizes) = (recipients.iter(), audiences.iter());
        for (target, priority, slot) in queue() {
            match priority {
                Priority::Urgent => {}
                Priority::Normal => self.offer(round, target, letter(slot)),
                Priority::Broadcast(_) => {
                    let mut shared = letter(slot);
                    for &target in unserved.by_ref().take(sizes.next().copied().unwrap_or(0)) {
                        let copy = self.engine.books.letters.share(&mut shared);
                        self.offer(round, target, copy);
                    }
                    self.engine.books.letters.release(Some(shared));
                }
            }
        }
        self.run_round(&mut round.steps);

        round.marked.iter().for_each(|&word| round.seen[word as usize] = 0);
        round.offered = 0;
        recycle(&mut round.marked);
        recycle(recipients);
        recycle(audiences);
    }

    fn list_audiences(
        &mut self,
        priorities: &[Priority],
        recipients: &mut Vec<Entity>,
        audiences: &mut Vec<usize>,
    ) {
        for priority in priorities {
            let Priority::Broadcast(state) = *priority else { continue };
            let count = self.count_members(state);
            if recipients.len() + count > self.engine.mail.limits.queued {
                self.engine.mail.overflow(FaultKind::TooManyQueued, count as u64);
                audiences.push(0);
            } else {
                self.list_members(state, None);
                audiences.push(self.engine.scratch.entities.len());
                recipients.append(&mut self.engine.scratch.entities);
            }
        }
    }

    /// Parts end at fixed places in the mail, so it makes no difference which of the despawned have
    /// been swept.
    #[inline(always)]
    fn offer(&mut self, round: &mut FirstRound, target: Entity, letter: Letter) {
        if round.is_first(target) {
            Step::by_message(target, letter, Origin::Mail).join(&mut round.steps);
        } else {
            self.postpone(target, letter);
        }
        round.offered += 1;
        if round.offered.is_multiple_of(ROUND) {
            self.run_round(&mut round.steps);
        }
    }

    #[inline(never)]
    fn postpone(&mut self, target: Entity, letter: Letter) {
        if self.is_there(target, letter) {
            self.engine.scratch.backlog.push(Step::by_message(target, letter, Origin::Mail));
        }
    }

    /// Drops the letter if its target has been despawned.
    fn is_there(&mut self, target: Entity, letter: Letter) -> bool {
        let is_there = self.world.contains(target);
        if !is_there {
            self.lose(target, Some(letter));
            self.engine.books.letters.release(Some(letter));
        }
        is_there
    }
}
