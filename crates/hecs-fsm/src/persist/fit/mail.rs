//! Fitting queued and delayed mail.

use super::{Checked, Fitter, Values, entity, impossible};
use crate::{
    base::{Clock, Machine},
    mail::{Class, End, MailHandle, Mark},
    persist::image::{Address, Mail},
    store::Store,
};
use hecs::Entity;

impl<M: Machine, S> Fitter<'_, M, S> {
    pub(super) fn mail<V>(&mut self, saved: &Mail<V>) -> Checked
    where
        S: Values<V>,
    {
        let handles = saved.delayed.iter().map(|delayed| delayed.handle).chain([saved.next_handle]);
        if !handles.is_sorted_by(|a, b| a < b) || saved.seen_handle > saved.next_handle {
            return impossible("its delayed mail is out of order");
        }
        if saved.next_handle.0 >= Clock::END {
            return impossible("its count of delayed mail is out of range");
        }
        let Store { mail, entities, time, .. } = &mut self.out.store;
        mail.now = time.now;
        mail.delayed.next_handle = saved.next_handle.0;
        mail.seen = Mark { queued: 0, delayed: saved.seen_handle.0 };
        mail.sealed = mail.seen;
        mail.peers.uncounted = Some(Default::default());
        for &(ended, count, by_start) in &saved.ends {
            mail.peers.ends.insert(entity(ended)?, End { count, by_start });
        }

        for (queued, at) in saved.queue.iter().zip(0..) {
            let (target, class) = match queued.address {
                Address::Normal(target) => (entity(target)?, Class::Normal),
                Address::Urgent(target) => (entity(target)?, Class::Urgent),
                Address::Order(target) => (entity(target)?, Class::Order),
                Address::Broadcast(state) => match self.edits.find(state)? {
                    Some(state) => (Entity::DANGLING, Class::Broadcast(state)),
                    // Nobody is in a state that is gone.
                    None => continue,
                },
            };
            mail.early.extend(queued.is_early.then_some(mail.queue.len() as u64));
            mail.peers.queued.note(mail.queue.len() as u64, queued.after_ends);
            mail.seen.queued += u64::from(at < saved.seen_queued);
            let slot = self.source.put(&queued.message, &mut mail.queue.payloads)?;
            mail.queue.address(target, class, slot);
        }
        for (at, delayed) in saved.delayed.iter().enumerate() {
            let target = entity(delayed.target)?;
            let slot = self.source.put(&delayed.message, &mut mail.delayed.payloads)?;
            mail.delayed.push(MailHandle(delayed.handle.0), target, delayed.deadline.into(), slot);
            mail.peers.delayed.note(delayed.handle.0, delayed.after_ends);
            let entry = &mut mail.delayed.entries[at];
            (entry.is_early, entry.is_receipt) = (delayed.is_early, delayed.is_receipt);
            if at < saved.bound as usize {
                mail.delayed.bind(entities.find(target).filter(|_| !delayed.is_receipt));
            }
        }
        Ok(())
    }
}
