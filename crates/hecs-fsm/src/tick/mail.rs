//! The mail phase: what was held is tried again, then urgent, delayed and normal mail is delivered.

use super::{Rounds, game::Game, round::ROUND};
use crate::{
    base::{Deadline, FaultKind, Kind, Machine, Slot, StateIx, recycle},
    mail::{Class, MailHandle, Message, Queue},
    store::Store,
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

#[derive(Default)]
pub(super) struct Scratch {
    /// Its payloads are in flight meanwhile.
    inbox: Queue,
    /// The chart's kind for each column of those.
    kinds: Vec<Kind>,
    due: Vec<(Deadline, MailHandle, Entity, Slot)>,
    /// The recipients of all broadcasts, and how many of them each has.
    recipients: Vec<Entity>,
    audiences: Vec<usize>,
    holding: Vec<Entity>,
}

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    if !rounds.game.store.time.is_mid_tick {
        return rounds.game.log.faults.push(None, None, FaultKind::NotAdvanced);
    }
    if !rounds.game.store.holding.is_empty() {
        poll_holds(rounds, &mut scratch.holding);
    }
    rounds.game.store.mail.apply_cuts();
    bind_delayed(&mut rounds.game);
    let Store { mail, messages, time, .. } = &mut *rounds.game.store;
    mail.peers.uncounted = None;
    mail.peers.delayed.forget_before(mail.sealed.delayed);
    mail.delayed.pop_due(time.now, &mut scratch.due);
    if mail.sealed.queued == mail.first && scratch.due.is_empty() {
        return;
    }
    mem::swap(&mut scratch.inbox.payloads, &mut messages.inbox);
    let count = mail.collect(&mut scratch.inbox);
    mem::swap(&mut scratch.inbox.payloads, &mut messages.inbox);
    scratch.kinds.clear();
    scratch.kinds.extend(messages.inbox.keys().map(|key| rounds.game.shape.kind(key.id)));

    if scratch.inbox.is_mixed {
        list_audiences(rounds, scratch, count);
        for (target, _, slot) in
            scratch.inbox.iter().take(count).filter(|sent| sent.1 == Class::Urgent)
        {
            rounds.submit_mail(target, open(&rounds.game, &scratch.kinds, slot));
        }
    }
    for &(_, _, target, slot) in &scratch.due {
        let Store { mail, messages, .. } = &mut *rounds.game.store;
        let message = messages.adopt(&mut mail.delayed.payloads, slot, rounds.game.shape);
        rounds.submit_mail(target, message);
    }
    deliver_normal(rounds, scratch, count);
    rounds.finish();

    rounds.game.store.messages.inbox.clear();
    scratch.inbox.clear();
    recycle(&mut scratch.due);
    recycle(&mut scratch.recipients);
    recycle(&mut scratch.audiences);
}

/// What is held is older than any of this tick's mail, so it goes first.
fn poll_holds<M: Machine>(rounds: &mut Rounds<'_, '_, M>, holding: &mut Vec<Entity>) {
    mem::swap(holding, &mut rounds.game.store.holding);
    holding.sort_unstable();
    holding.dedup();
    for &entity in &*holding {
        if rounds.is_held(entity) {
            rounds.poll_holds(entity);
        }
        if rounds.is_held(entity) {
            rounds.game.store.holding.push(entity);
        }
    }
    recycle(holding);
}

/// Ties new delayed mail to its target's life, or drops it before another can take the handle.
fn bind_delayed<M: Machine>(game: &mut Game<'_, '_, M>) {
    loop {
        let Store { mail, messages, entities, .. } = &mut *game.store;
        let (index, sealed) = (mail.delayed.bound, mail.sealed.delayed);
        let Some(&entry) = mail.delayed.entries.get(index).filter(|entry| entry.handle.0 < sealed)
        else {
            return;
        };
        let owner = entities.find(entry.target).filter(|_| !entry.is_receipt);
        let is_lost = owner.is_none() && !entry.is_receipt;
        let lost = if is_lost { mail.delayed.take(index) } else { None };
        mail.delayed.bind(owner);
        if let Some(slot) = lost {
            let message = messages.adopt(&mut mail.delayed.payloads, slot, game.shape);
            game.misdeliver(entry.target, message);
        }
    }
}

#[inline]
fn open<M: Machine>(game: &Game<'_, '_, M>, kinds: &[Kind], slot: Slot) -> Message {
    let kind =
        game.shape.narrow(kinds[usize::from(slot.column)], || game.store.messages.inbox.get(slot));
    Message::in_inbox(slot, kind)
}

fn list_audiences<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch, count: usize) {
    let Scratch { inbox, recipients, audiences, .. } = scratch;
    for class in &inbox.classes[..count] {
        let Class::Broadcast(state) = *class else { continue };
        let (first, size) = (recipients.len(), rounds.populations.count(state));
        let mail = &mut rounds.game.store.mail;
        if first + size > mail.limits.queued {
            mail.overflow(FaultKind::TooManyQueued, size as u64);
        } else {
            list_members(rounds, state, recipients);
            recipients[first..].sort_unstable();
        }
        audiences.push(recipients.len() - first);
    }
}

fn list_members<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    state: StateIx,
    members: &mut Vec<Entity>,
) {
    rounds.game.discover();
    let Game { shape, store, homes, world, .. } = &rounds.game;
    let (table, places) = ((*shape, &store.sets, &store.entities), (&**homes, &**world));
    rounds.populations.for_each_member(
        table,
        places,
        (state, None),
        |_| true,
        |entity, _| members.push(entity),
    );
}

fn deliver_normal<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &Scratch, count: usize) {
    let Scratch { inbox, kinds, recipients, audiences, .. } = scratch;
    let (mut unserved, mut sizes) = (&recipients[..], audiences.iter());
    let is_plain =
        !inbox.is_mixed && kinds.iter().all(|&kind| rounds.game.shape[kind].values.is_empty());
    let (mut index, mut fetched) = (0, 0);
    while index < count {
        if index == fetched {
            fetched = count.min(index + ROUND);
            if rounds.game.is_crowd() {
                rounds.game.prefetch(inbox.targets[index..fetched].iter().copied());
            }
        }
        if is_plain {
            index +=
                rounds.submit_run(&inbox.targets[index..fetched], &inbox.slots[index..], kinds);
            if index == fetched {
                continue;
            }
        }
        let (target, class, slot) =
            (inbox.targets[index], inbox.classes[index], inbox.slots[index]);
        index += 1;
        match class {
            Class::Normal => rounds.submit_mail(target, open(&rounds.game, kinds, slot)),
            Class::Broadcast(_) => {
                let mut shared = open(&rounds.game, kinds, slot);
                let audience;
                (audience, unserved) = unserved.split_at(sizes.next().copied().unwrap_or(0));
                for &target in audience {
                    let copy = rounds.game.store.messages.share(&mut shared);
                    rounds.submit_mail(target, copy);
                }
                rounds.game.store.messages.release(Some(shared));
            }
            Class::Urgent | Class::Order | Class::Gone => {}
        }
    }
}
