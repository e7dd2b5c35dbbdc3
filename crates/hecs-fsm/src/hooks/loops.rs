//! The typed loops of systems and conditions.

use super::{
    Effects, ReadList, SystemCx,
    visit::{Dts, Rows, Verdict, Visitor},
};
use crate::{
    base::{Agent, Clock, Machine, Marker},
    moves::Lookup,
};
use alloc::{boxed::Box, vec::Vec};
use core::any::{Any, TypeId, type_name};
use hecs::{BatchedIter, Entity, Query, TypeIdMap, World};

/// Which archetypes a loop runs over as a whole, among those that its types match.
#[derive(Clone, Copy)]
pub(crate) enum Whole<'a> {
    None,
    All,
    /// Those whose first entity passes.
    Where(&'a dyn Fn(Entity) -> bool),
}

/// Whom one run of a loop is for.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub clock: Clock,
    pub whole: Whole<'a>,
    /// For the whole archetypes.
    pub dt: f32,
    /// Whether those go row by row, each with its own `dt` if [`LoopScratch::dts`] has one.
    pub is_sieved: bool,
    /// Further entities, each with a `dt` of its own.
    pub listed: &'a [(Entity, f32)],
}

#[derive(Default)]
pub(crate) struct LoopScratch {
    /// One for each part of the loop, and at least one once it has run.
    pub effects: Vec<Effects>,
    /// For each part of the query, whether it is run over as a whole.
    chosen: Vec<bool>,
    pub dts: Dts,
    /// By list of types read.
    copies: TypeIdMap<Box<dyn Any + Send + Sync>>,
}

/// Returns how many entities it ran for.
type RunLoop<M> = dyn for<'c> Fn(&mut World, &<M as Machine>::Context<'c>, &Pass<'_>, &mut LoopScratch) -> usize
    + Send
    + Sync;

pub(crate) struct SystemLoop<M: Machine> {
    pub run: Box<RunLoop<M>>,
    /// Whether its types match only the entities with its state's marker.
    pub is_typed: bool,
    pub matches: fn(&World, Entity) -> bool,
    pub query: &'static str,
}

/// Calls `$run` with the filter for the entities of state `S`, which is all agents if that is untyped.
macro_rules! filtered {
    ($run:ident $arguments:tt) => {
        if const { S::IS_UNTYPED } {
            $run::<M, &Agent<M>, Q, R, V> $arguments
        } else {
            $run::<M, (&S, &Agent<M>), Q, R, V> $arguments
        }
    };
}

impl<M: Machine> SystemLoop<M> {
    fn new<S: Marker, Q: Query>(run: Box<RunLoop<M>>) -> Self {
        // hecs panics on a query that borrows one type twice. Better now than on the first entry.
        _ = World::new().query_mut::<Q>();
        Self {
            run,
            is_typed: !S::IS_UNTYPED,
            matches: World::satisfies::<Q>,
            query: type_name::<Q>(),
        }
    }

    pub fn serial<S: Marker, Q: Query + 'static, R: ReadList, V: Verdict>(
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V + Send + Sync + 'static,
    ) -> Self {
        Self::new::<S, Q>(Box::new(move |world, context, pass, scratch| {
            filtered!(run_serial(world, context, pass, scratch, &each))
        }))
    }

    #[cfg(feature = "rayon")]
    pub fn parallel<S: Marker, Q: Query + 'static, R: ReadList, V: Verdict>(
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V + Send + Sync + 'static,
    ) -> Self
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        Self::new::<S, Q>(Box::new(move |world, context, pass, scratch| {
            if rayon::current_num_threads() == 1 {
                filtered!(run_serial(world, context, pass, scratch, &each))
            } else {
                filtered!(run_parallel(world, context, pass, scratch, &each))
            }
        }))
    }
}

impl LoopScratch {
    fn copies<R: ReadList>(copies: &mut TypeIdMap<Box<dyn Any + Send + Sync>>) -> &mut R::Copies {
        let copies = copies.entry(TypeId::of::<R>()).or_insert_with(|| Box::<R::Copies>::default());
        copies.downcast_mut().expect("each list keeps copies of its own type")
    }
}

impl Whole<'_> {
    /// Notes for each part of a query whether it is to be run over. It notes nothing if all are.
    fn choose<Q: Query, F: Query>(
        self,
        parts: BatchedIter<'_, Rows<Q, F>>,
        chosen: &mut Vec<bool>,
    ) {
        if let Self::Where(passes) = self {
            chosen.extend(parts.map(|mut part| part.next().is_some_and(|row| passes(row.0))));
        }
    }
}

#[inline]
fn run_serial<M: Machine, F: Query + 'static, Q: Query, R: ReadList, V: Verdict>(
    world: &mut World,
    context: &M::Context<'_>,
    &Pass { clock, whole, dt, is_sieved, listed }: &Pass<'_>,
    scratch: &mut LoopScratch,
    each: &impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V,
) -> usize {
    let LoopScratch { effects, chosen, dts, copies } = scratch;
    if effects.is_empty() {
        effects.push(Effects::default());
    }
    let (effects, mut count) = (&mut effects[0], 0);
    let dts = is_sieved.then_some(&*dts);
    chosen.clear();
    // Without others to read, hecs need not count borrows.
    if const { R::IS_EMPTY } {
        let visitor = Visitor::<M, _, _> { context, clock, others: &(), each };
        if let Whole::Where(_) = whole {
            whole.choose(world.query_mut::<Rows<Q, F>>().into_iter_batched(u32::MAX), chosen);
        }
        if !matches!(whole, Whole::None) {
            let parts = world.query_mut::<Rows<Q, F>>().into_iter_batched(u32::MAX);
            count += visitor.visit_chosen(parts, (chosen, dt, dts), effects);
        }
        if !listed.is_empty() {
            count += visitor.visit_listed(
                Lookup::<Rows<Q, F>>::new(world, listed.len()),
                listed,
                effects,
            );
        }
    } else {
        let others = &R::open::<F>(world, LoopScratch::copies::<R>(copies));
        let visitor = Visitor::<M, _, _> { context, clock, others, each };
        let mut query = world.query::<Rows<Q, F>>();
        if !matches!(whole, Whole::None) {
            if let Whole::Where(_) = whole {
                whole.choose(query.iter_batched(u32::MAX), chosen);
            }
            count += visitor.visit_chosen(query.iter_batched(u32::MAX), (chosen, dt, dts), effects);
        }
        if !listed.is_empty() {
            count += visitor.visit_listed(Lookup::Many(query.view()), listed, effects);
        }
    }
    count
}

/// Threads cannot share a view, so each sieves its part of the rows for those that are listed.
#[cfg(feature = "rayon")]
fn run_parallel<M: Machine, F: Query + 'static, Q: Query, R: ReadList, V: Verdict>(
    world: &mut World,
    context: &M::Context<'_>,
    &Pass { clock, whole, dt, is_sieved, listed }: &Pass<'_>,
    scratch: &mut LoopScratch,
    each: &(impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> V + Sync),
) -> usize
where
    for<'a> Q::Item<'a>: Send,
    for<'a> M::Context<'a>: Sync,
{
    use rayon::prelude::*;

    let LoopScratch { effects, chosen, dts, copies } = scratch;
    let others = &R::open::<F>(world, LoopScratch::copies::<R>(copies));
    let visitor = Visitor::<M, _, _> { context, clock, others, each };
    let mut query = world.query::<Rows<Q, F>>();
    // Several parts for each thread even out uneven work.
    let size = (query.iter().len() / (8 * rayon::current_num_threads())).max(64) as u32;
    chosen.clear();
    whole.choose(query.iter_batched(size), chosen);
    let parts: Vec<_> = query.iter_batched(size).collect();
    chosen.resize(parts.len(), matches!(whole, Whole::All));
    effects.resize_with(effects.len().max(parts.len()).max(1), Effects::default);

    let parts = parts.into_par_iter().zip(&*chosen).zip(effects.par_iter_mut());
    dts.set(listed);
    let counts = parts.map(|((rows, &is_whole), effects)| match is_whole {
        true if !is_sieved => visitor.visit_all(rows, dt, effects),
        false if listed.is_empty() => 0,
        _ => visitor.visit_sieved(rows, (dts, is_whole.then_some(dt)), effects),
    });
    let count = counts.sum();
    dts.unset(listed);
    count
}
