//! Handing mail to the machine that runs its target.

use super::{
    Class, End, Mailbox, Order,
    peers::{Link, UNLINKED},
};
use core::any::TypeId;
use hecs::{Entity, World};

/// Hands each machine's waiting mail to the machine that runs its target, so that no sender needs
/// to know which that is. Call it once a frame, just before the ticks.
///
/// Delayed mail goes too, and so do the requests to stop, restart, despawn or pace an entity. A
/// machine gets its own mail first, then the others' in the order given here. If several run the
/// target, a message stays with the sender's if that chart names its type, and otherwise goes to the
/// first that does.
///
/// ```
/// # use hecs_fsm::*; use std::time::Duration;
/// # struct Arrow; impl Machine for Arrow { type Context<'a> = (); }
/// # struct Building; impl Machine for Building { type Context<'a> = (); }
/// # #[derive(Default)] struct Flying; #[derive(Default)] struct Standing;
/// # #[derive(Default)] struct Razed; struct Hit;
/// # let mut arrows = Fsm::new(Chart::<Arrow>::builder().state::<Flying>(|_| {}).build()?);
/// # let mut buildings = Fsm::new(Chart::<Building>::builder()
/// #     .state::<Standing>(|s| { s.on::<Hit>().to::<Razed>(); }).state::<Razed>(|_| {}).build()?);
/// # let mut world = hecs::World::new();
/// let tower = world.spawn((Start::<Building>::default(),));
/// arrows.send(tower, Hit);
///
/// relay(&world, [&mut arrows, &mut buildings]);
/// buildings.tick(&mut world, &mut (), Duration::ZERO)?;
/// assert!(world.satisfies::<&Razed>(tower));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn relay<const N: usize>(world: &World, mut machines: [&mut Mailbox; N]) {
    machines.iter_mut().for_each(|mail| mail.apply_cuts());
    let marks = machines.each_ref().map(|mail| mail.mark());
    for (from, mark) in marks.into_iter().enumerate() {
        for index in 0..(mark.queued - machines[from].first) as usize {
            relay_queued(world, &mut machines, from, index);
        }
        let mut index = machines[from].delayed.bound;
        while machines[from].delayed.entries.get(index).is_some_and(|e| e.handle.0 < mark.delayed) {
            relay_delayed(world, &mut machines, from, index);
            index += 1;
        }
    }
    let link = Link::new(machines.iter().map(|mail| [mail.runs, mail.has_start]).collect());
    machines.iter_mut().for_each(|mail| mail.peers.join(&link));
}

/// When a message was sent: at which count of ended lives, and whether its target may have had a
/// `Start` by then.
#[derive(Clone, Copy)]
struct Sent {
    count: u32,
    may_be_early: bool,
}

impl Sent {
    /// The target, or nobody if the life that the message was sent to has ended since.
    fn target(self, world: &World, [sender, receiver]: [&Mailbox; 2], target: Entity) -> Entity {
        let is_after = |end: &End| end.count > self.count && !(end.by_start && self.may_be_early);
        let is_late = || {
            receiver.peers.latest_end(target).is_some_and(is_after)
                || (!self.may_be_early && (receiver.has_start)(world, target))
        };
        let is_known = self.count != UNLINKED && sender.peers.agrees_with(&receiver.peers);
        if is_known && is_late() { Entity::DANGLING } else { target }
    }
}

/// The machine that should get a message, unless that is the sender's.
fn receiver(
    world: &World,
    machines: &[&mut Mailbox],
    from: usize,
    target: Entity,
    message: TypeId,
) -> Option<usize> {
    let sender_first = core::iter::once(from).chain((0..machines.len()).filter(|&to| to != from));
    let mut running = sender_first.filter(|&to| (machines[to].runs)(world, target)).peekable();
    let first = *running.peek()?;
    Some(running.find(|&to| machines[to].shape.wants(message)).unwrap_or(first))
        .filter(|&to| to != from)
}

fn relay_queued(world: &World, machines: &mut [&mut Mailbox], from: usize, index: usize) {
    let Mailbox { queue, first, peers, early, seen, .. } = &*machines[from];
    let number = first + index as u64;
    let may_be_early = number >= seen.queued || early.contains(&number);
    let sent = Sent { count: peers.queued.of(number), may_be_early };
    let (target, class, slot) = (queue.targets[index], queue.classes[index], queue.slots[index]);
    match class {
        Class::Normal | Class::Urgent => {
            let to = receiver(world, machines, from, target, queue.payloads.key(slot).id);
            if let Some(Ok([sender, receiver])) = to.map(|to| machines.get_disjoint_mut([from, to]))
            {
                let target = sent.target(world, [sender, receiver], target);
                receiver.transfer(target, class, &mut sender.queue.payloads, slot);
                sender.queue.set_gone(index);
            }
        }
        Class::Order => {
            let order = queue.payloads.get(slot).and_then(|order| order.downcast_ref());
            let Some(&order) = order else { return };
            let is_own = (machines[from].runs)(world, target) && !matches!(order, Order::Recall(_));
            if is_own {
                return;
            }
            for to in (0..machines.len()).filter(|&to| to != from) {
                if (machines[to].runs)(world, target) {
                    // A pace belongs to a life. The other orders are for the entity.
                    let target = match order {
                        Order::Pace(_) => {
                            sent.target(world, [machines[from], machines[to]], target)
                        }
                        _ => target,
                    };
                    machines[to].order(target, order);
                    machines[from].queue.payloads.remove(slot);
                    machines[from].queue.set_gone(index);
                }
            }
        }
        Class::Broadcast(_) | Class::Gone => {}
    }
}

/// The sender keeps a receipt in the message's place, so that its handle can still cancel it.
fn relay_delayed(world: &World, machines: &mut [&mut Mailbox], from: usize, index: usize) {
    let delayed = &machines[from].delayed;
    let entry = delayed.entries[index];
    let Some(slot) = entry.slot.filter(|_| !entry.is_receipt) else { return };
    let to = receiver(world, machines, from, entry.target, delayed.payloads.key(slot).id);
    if let Some(Ok([sender, receiver])) = to.map(|to| machines.get_disjoint_mut([from, to])) {
        let slot = sender.delayed.payloads.move_to(slot, &mut receiver.delayed.payloads);
        let may_be_early = entry.is_early || entry.handle.0 >= sender.seen.delayed;
        let sent = Sent { count: sender.peers.delayed.of(entry.handle.0), may_be_early };
        let target = sent.target(world, [sender, receiver], entry.target);
        let handle = receiver.delay(target, entry.due.remaining(sender.now), slot);
        let receipt = sender.delayed.payloads.push(Order::Recall(handle));
        let entry = &mut sender.delayed.entries[index];
        (entry.slot, entry.is_receipt) = (Some(receipt), true);
    }
}
