//! Calling a system or condition for one row after another.

use super::{Act, Effects, SystemCx, others::Others};
use crate::{
    base::{Clock, FaultKind, Machine, ones},
    moves::Lookup,
};
use alloc::vec::Vec;
use core::{cell::Cell, mem};
use hecs::{BatchedIter, Component, Entity, Query, With};

/// What a loop runs over: the query `Q`, for the entities that pass the filter `F`.
pub(super) type Rows<Q, F> = With<(Entity, Q), F>;

/// By entity id, the `dt` of those that have their own. All others have NaN.
#[derive(Default)]
pub(crate) struct Dts(Vec<f32>);

impl Dts {
    pub fn set(&mut self, list: &[(Entity, f32)]) {
        for &(entity, dt) in list {
            let id = entity.id() as usize;
            self.0.resize(self.0.len().max(id + 1), f32::NAN);
            self.0[id] = dt;
        }
    }

    pub fn unset(&mut self, list: &[(Entity, f32)]) {
        list.iter().for_each(|own| self.0[own.0.id() as usize] = f32::NAN);
    }

    #[inline]
    fn get(&self, entity: Entity) -> Option<f32> {
        self.0.get(entity.id() as usize).copied().filter(|dt| !dt.is_nan())
    }
}

/// What a loop's function returns: nothing for a system, the verdict for a condition.
pub(crate) trait Verdict: Sized {
    const IS_FLAG: bool = false;

    /// Notes what it has found, and tells whether it is a flag that is set.
    fn note(self, entity: Entity, effects: &mut Effects) -> bool;
}

impl Verdict for () {
    #[inline]
    fn note(self, _: Entity, _: &mut Effects) -> bool {
        false
    }
}

impl Verdict for bool {
    const IS_FLAG: bool = true;

    #[inline]
    fn note(self, _: Entity, _: &mut Effects) -> bool {
        self
    }
}

impl<T: Component> Verdict for Option<T> {
    #[inline]
    fn note(self, entity: Entity, effects: &mut Effects) -> bool {
        if let Some(found) = self {
            effects.acts.push((entity, Act::Found(effects.payloads.push(found))));
        }
        false
    }
}

/// How many verdicts are written down at a time, each as the entity's id or as a miss, and how many
/// of those are searched at a time.
const STRETCH: usize = 1024;
const GROUP: usize = 16;
const MISS: u32 = u32::MAX;

/// Adds the ids among the first `count` verdicts to `hits`. Hits are rare and come at random, so the
/// groups that have any are found without a branch.
#[inline(never)]
fn note_hits(verdicts: &mut [u32], count: usize, hits: &mut Vec<u32>) {
    verdicts[count..][..GROUP].fill(MISS);
    let groups = &verdicts.as_chunks::<GROUP>().0[..count.div_ceil(GROUP)];
    let has_hit = |group: &[u32; GROUP]| group.iter().fold(MISS, |all, id| all & id) != MISS;
    let found = groups.iter().rfold(0, |found, group| found << 1 | u64::from(has_hit(group)));
    for group in ones(found).map(|at| &groups[at as usize]) {
        let found = group.iter().rfold(0, |found, &id| found << 1 | u32::from(id != MISS));
        hits.extend(ones(found.into()).map(|at| group[at as usize % GROUP]));
    }
}

/// Calls a loop's function, for one thread.
pub(super) struct Visitor<'a, 'c, M: Machine, O, E> {
    pub context: &'a M::Context<'c>,
    pub clock: Clock,
    pub others: &'a O,
    pub each: &'a E,
}

impl<M: Machine, O: Others, E> Visitor<'_, '_, M, O, E> {
    #[inline(always)]
    fn call<I, V: Verdict>(&self, entity: Entity, item: I, dt: f32, effects: &mut Effects) -> bool
    where
        E: Fn(&mut SystemCx<'_, '_, M>, I) -> V,
    {
        let (&Self { context, clock, others, each }, unread) = (self, &Cell::new(None));
        let verdict =
            each(&mut SystemCx { entity, context, dt, clock, effects, others, unread }, item);
        if let Some(name) = unread.get() {
            effects.mistake = Some(FaultKind::NotReading(name));
        }
        verdict.note(entity, effects)
    }

    #[inline(always)]
    fn visit<I, V: Verdict>(&self, entity: Entity, item: I, dt: f32, effects: &mut Effects)
    where
        E: Fn(&mut SystemCx<'_, '_, M>, I) -> V,
    {
        if self.call(entity, item, dt, effects) {
            effects.hits.push(entity.id());
        }
    }

    /// `fold` lets the compiler vectorise the loop, which `for` does not. Nor would a branch on a
    /// condition's verdict, so those are first written down.
    #[inline]
    pub fn visit_all<I, V: Verdict>(
        &self,
        mut rows: impl Iterator<Item = (Entity, I)>,
        dt: f32,
        effects: &mut Effects,
    ) -> usize
    where
        E: Fn(&mut SystemCx<'_, '_, M>, I) -> V,
    {
        if const { !V::IS_FLAG } {
            return rows.fold(0, |count, (entity, item)| {
                self.call(entity, item, dt, effects);
                count + 1
            });
        }
        let (mut total, mut verdicts) = (0, mem::take(&mut effects.verdicts));
        verdicts.resize(STRETCH + GROUP, MISS);
        loop {
            let stretch = verdicts[..STRETCH].iter_mut().zip(&mut rows);
            let count = stretch.fold(0, |count, (id, (entity, item))| {
                *id = entity.id() | if self.call(entity, item, dt, effects) { 0 } else { MISS };
                count + 1
            });
            note_hits(&mut verdicts, count, &mut effects.hits);
            total += count;
            if count < STRETCH {
                effects.verdicts = verdicts;
                return total;
            }
        }
    }

    /// Gives each row its own `dt`, or else `usual`. One with neither is passed over.
    #[inline]
    pub fn visit_sieved<I, V: Verdict>(
        &self,
        rows: impl Iterator<Item = (Entity, I)>,
        (dts, usual): (&Dts, Option<f32>),
        effects: &mut Effects,
    ) -> usize
    where
        E: Fn(&mut SystemCx<'_, '_, M>, I) -> V,
    {
        let mut count = 0;
        for (entity, item) in rows {
            if let Some(dt) = dts.get(entity).or(usual) {
                self.visit(entity, item, dt, effects);
                count += 1;
            }
        }
        count
    }

    #[inline]
    pub fn visit_chosen<Q: Query, F: Query, V: Verdict>(
        &self,
        parts: BatchedIter<'_, Rows<Q, F>>,
        (chosen, dt, dts): (&[bool], f32, Option<&Dts>),
        effects: &mut Effects,
    ) -> usize
    where
        E: Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V,
    {
        let mut count = 0;
        for (rows, at) in parts.zip(0..) {
            count += match dts {
                _ if chosen.get(at) == Some(&false) => 0,
                None => self.visit_all(rows, dt, effects),
                Some(dts) => self.visit_sieved(rows, (dts, Some(dt)), effects),
            };
        }
        count
    }

    #[inline]
    pub fn visit_listed<Q: Query, F: Query, V: Verdict>(
        &self,
        mut rows: Lookup<'_, Rows<Q, F>>,
        listed: &[(Entity, f32)],
        effects: &mut Effects,
    ) -> usize
    where
        E: Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V,
    {
        let mut count = 0;
        for &(entity, dt) in listed {
            if let Some((_, item)) = rows.get(entity) {
                self.visit(entity, item, dt, effects);
                count += 1;
            }
        }
        count
    }
}
