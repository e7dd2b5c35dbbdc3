//! Putting a snapshot's state back into a machine and its world.

use super::{PersistError, Snapshot, image::Outline, placed::Placed, snapshot::Contents};
use crate::{
    base::{Agent, Machine, Paced, Payloads, Start, StateIx},
    chart::{Edge, KindInfo, SetId, Shape, State},
    fsm::Fsm,
    moves::{self, Editor},
    store::{Entities, Store},
};
use alloc::{sync::Arc, vec, vec::Vec};
use core::{mem, ops::Range};
use hecs::{Entity, World};

/// In a table by place: no agent belongs here.
const NOBODY: u32 = u32::MAX;

impl<M: Machine> Fsm<M> {
    /// Returns the machine to a snapshot, and runs no hook. Its limits and counters stay, and the
    /// trace forgets the later ticks.
    ///
    /// The world must hold the snapshot's entities, so restore it first. Markers, agents and state
    /// data are then put right, whether it has the old ones, others or none. No entity that has the
    /// right ones is moved, so a copied world keeps its query order.
    ///
    /// A snapshot from before a [swap](Self::swap_chart) is fitted to the present chart as a save
    /// would be, or refused with the cause.
    pub fn restore(
        &mut self,
        world: &mut World,
        snapshot: &Snapshot<M>,
    ) -> Result<(), PersistError> {
        let Contents { shape, store, placed, values } = &*snapshot.0;
        let is_same = is_same_shape(shape, &self.chart.shape);
        if is_same && has_same_timing(shape, &self.chart.shape) {
            return self.install(world, store.clone(), placed, values.clone());
        }
        if !is_same && !self.former.iter().any(|former| former.as_ptr() == Arc::as_ptr(shape)) {
            return Err(PersistError::OtherChart);
        }
        let fitted = self.refit(world, &snapshot.0)?;
        self.install(world, fitted.store, &fitted.placed, fitted.values)
    }

    /// Changes nothing until it has made all its checks. The slots of `placed` refer to `values`.
    pub(super) fn install(
        &mut self,
        world: &mut World,
        store: Store,
        placed: &Placed<M>,
        mut values: Payloads,
    ) -> Result<(), PersistError> {
        check(world, &store.entities, placed)?;
        self.adopt(store);
        let mut editor = Editor { components: &self.chart.components, world, data: &mut values };
        self.put_agents(&mut editor, placed);
        put_data(&mut editor, &self.engine.store.entities, placed);
        put_starts(&mut editor, placed);
        Ok(())
    }

    /// Takes over a store, and derives the rest of the engine from it.
    pub(super) fn adopt(&mut self, mut store: Store) {
        let (chart, engine) = (&self.chart, &mut self.engine);
        (store.mail.limits, store.mail.dropped) =
            (engine.store.mail.limits, engine.store.mail.dropped);
        store.mail.peers.take_link_of(&engine.store.mail.peers);
        store.mail.shape = chart.shape.clone();
        if engine.poisoned {
            // A panic may have left the buffers of a round half used.
            engine.log.traffic = engine.renew(chart).log.traffic;
        }
        if engine.store.sets.extends(&store.sets) {
            mem::swap(&mut store.sets, &mut engine.store.sets);
        } else {
            engine.plans.forget_sets();
        }
        engine.store = store;
        engine.recount(&chart.shape);
        let log = &mut engine.log;
        log.trace.rewind(engine.store.time.now.ticks + 1);
        (log.changes, log.despawned, log.flapping, log.refusals) = Default::default();
    }

    /// Copies the agents of all who are still in the row that they had, which is most after a few
    /// ticks. Returns the other agents' indices, and for each archetype the rows still to be seen to.
    fn put_unmoved(&self, world: &World, placed: &Placed<M>) -> (Vec<u32>, Vec<Unsettled>) {
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let (mut pending, mut unsettled, mut next) = (Vec::new(), Vec::new(), 0);
        for (index, archetype) in world.archetypes().enumerate().filter(|found| !found.1.is_empty())
        {
            let Some(mut column) = archetype.get::<&mut Agent<M>>() else { continue };
            let mut marked: Vec<_> = shape.marked(archetype.component_types()).collect();
            marked.sort();
            let is_paced = archetype.has::<Paced<M>>();
            let belongs_here = |run: &Range<usize>| {
                store.entities.by_id(placed.ids[run.start]).is_some_and(|(_, place)| {
                    store.sets[self.engine.plans.markers(store.entities.active(place))]
                        == marked[..]
                        && is_paced == store.paces.contains_key(&place)
                })
            };
            let run = placed.runs.binary_search_by_key(&index, |run| run.0);
            let run = run
                .ok()
                .map(|at| placed.runs[at].1.clone())
                .filter(belongs_here)
                .unwrap_or(next..next);
            let shared = run.start..run.start + run.len().min(column.len());
            column[..shared.len()].copy_from_slice(&placed.agents[shared.clone()]);
            let pairs = archetype.ids().iter().zip(&placed.ids[shared.clone()]);
            let mut rows: Vec<_> =
                pairs.enumerate().filter(|(_, (a, b))| a != b).map(|odd| odd.0).collect();
            let displaced = rows.iter().map(|row| shared.start + row);
            pending.extend((next..shared.start).chain(displaced).map(|index| index as u32));
            next = shared.end;
            rows.extend(shared.len()..column.len());
            unsettled.push(Unsettled { archetype: index, marked, is_paced, rows });
        }
        pending.extend(next as u32..placed.ids.len() as u32);
        (pending, unsettled)
    }

    /// Gives the entities their agents and the markers to match, and takes both from all others.
    fn put_agents(&self, editor: &mut Editor<'_>, placed: &Placed<M>) {
        let (shape, store, plans) = (&*self.chart.shape, &self.engine.store, &self.engine.plans);
        let (entities, (pending, unsettled)) =
            (&store.entities, self.put_unmoved(editor.world, placed));
        // By place: the index of the agent that is yet to be put there.
        let mut by_place = vec![NOBODY; entities.places()];
        for &index in &pending {
            if let Some((_, place)) = entities.by_id(placed.ids[index as usize]) {
                by_place[place.index()] = index;
            }
        }
        // For each archetype its markers, whether it is paced, and those who do not belong there.
        let (mut misplaced, mut strays) = (Vec::new(), Vec::new());
        for Unsettled { archetype, marked, is_paced, rows } in unsettled {
            let Some(archetype) = editor.world.archetypes().nth(archetype) else { continue };
            let Some(mut column) = archetype.get::<&mut Agent<M>>() else { continue };
            let (mut markers, mut movers) = (None::<SetId>, Vec::new());
            for (row, id) in rows.into_iter().map(|row| (row, archetype.ids()[row])) {
                let Some(place) =
                    entities.place_of(id).filter(|place| by_place[place.index()] != NOBODY)
                else {
                    strays.push(id);
                    continue;
                };
                column[row] =
                    placed.agents[mem::replace(&mut by_place[place.index()], NOBODY) as usize];
                let wanted = plans.markers(entities.active(place));
                if markers.is_none() && store.sets[wanted] == marked[..] {
                    markers = Some(wanted);
                }
                if markers != Some(wanted) || is_paced != store.paces.contains_key(&place) {
                    movers.push(id);
                }
            }
            misplaced.push((marked, is_paced, movers));
        }
        if !strays.is_empty() {
            strays.sort_unstable();
            let all = editor.world.query_mut::<Entity>().with::<&Agent<M>>().into_iter();
            let strays: Vec<_> =
                all.filter(|entity| strays.binary_search(&entity.id()).is_ok()).collect();
            strays.into_iter().for_each(|entity| editor.strip::<M>(shape, entity));
        }
        let paced = |place| store.paces.contains_key(&place).then(Paced::<M>::default);
        for (marked, is_paced, movers) in misplaced {
            // The last rows first, so that fewer are moved to fill a gap before their own turn.
            for (entity, place) in movers.iter().rev().filter_map(|&id| entities.by_id(id)) {
                let wanted = &store.sets[plans.markers(entities.active(place))];
                editor.remark(entity, &marked, wanted);
                if is_paced != paced(place).is_some() {
                    moves::set(editor.world, entity, paced(place));
                }
            }
        }
        for index in pending.into_iter().map(|index| index as usize) {
            let found = entities.by_id(placed.ids[index]);
            let Some((entity, place)) = found.filter(|found| by_place[found.1.index()] != NOBODY)
            else {
                continue;
            };
            moves::set(editor.world, entity, Some(placed.agents[index]));
            editor.set_markers(shape, entity, store.active(place), |_, _| {});
            moves::set(editor.world, entity, paced(place));
        }
    }
}

/// An archetype with agents, and those of its rows that may hold the wrong one.
struct Unsettled {
    archetype: usize,
    marked: Vec<StateIx>,
    is_paced: bool,
    rows: Vec<usize>,
}

/// Checks that the world has every entity.
fn check<M>(world: &World, entities: &Entities, placed: &Placed<M>) -> Result<(), PersistError> {
    let require = |entity| match world.contains(entity) {
        true => Ok(()),
        false => Err(PersistError::MissingEntity(entity)),
    };
    // The table is quicker to go through, but it also lists those despawned since the last tick.
    if entities.len() != placed.ids.len() || !entities.iter().all(|found| world.contains(found.0)) {
        for &id in &placed.ids {
            require(entities.by_id(id).ok_or(PersistError::ForeignAgent)?.0)?;
        }
    }
    placed.starts.iter().try_for_each(|start| require(start.0))
}

fn put_data<M>(editor: &mut Editor<'_>, entities: &Entities, placed: &Placed<M>) {
    for run in placed.data.chunk_by(|a, b| a.1 == b.1) {
        let owners = run.iter().filter_map(|&(id, _, slot)| Some((entities.by_id(id)?.0, slot)));
        editor.set_data(run[0].1, run.len(), owners);
    }
}

fn put_starts<M: Machine>(editor: &mut Editor<'_>, placed: &Placed<M>) {
    let mut wanted: Vec<_> = placed.starts.iter().map(|start| start.0).collect();
    wanted.sort_unstable();
    let all = editor.world.query_mut::<Entity>().with::<&Start<M>>().into_iter();
    let later: Vec<_> = all.filter(|entity| wanted.binary_search(entity).is_err()).collect();
    later.into_iter().for_each(|entity| moves::set::<Start<M>>(editor.world, entity, None));
    placed.starts.iter().for_each(|&(entity, start)| moves::set(editor.world, entity, Some(start)));
    placed.brought.iter().for_each(|&(entity, state, slot)| editor.put_data(entity, state, slot));
}

/// Whether the deadlines of one chart are those that the other would have set.
fn has_same_timing(a: &Arc<Shape>, b: &Arc<Shape>) -> bool {
    Arc::ptr_eq(a, b) || a.all().all(|state| Outline::of(a, state) == Outline::of(b, state))
}

/// Whether ids, kinds and record words mean the same in both, as when one function built them.
fn is_same_shape(a: &Arc<Shape>, b: &Arc<Shape>) -> bool {
    fn same<T, K: PartialEq>(a: &[T], b: &[T], key: impl Fn(&T) -> K) -> bool {
        a.iter().map(&key).eq(b.iter().map(&key))
    }
    let state = |state: &State| {
        let (layout, words) = (&state.layout, state.layout.words.clone());
        let times = (words, layout.entered, layout.gate, layout.periodic.clone());
        (state.marker, state.parent, state.kind, state.history_word, times)
    };
    let edge = |edge: &Edge| (edge.source, mem::discriminant(&edge.trigger), edge.motion);
    let kind = |kind: &KindInfo| (kind.key, kind.value.as_ref().map(|value| value.text.clone()));
    Arc::ptr_eq(a, b)
        || ((a.tag, a.words, a.extras_word) == (b.tag, b.words, b.extras_word)
            && same(&a.states, &b.states, state)
            && same(&a.edges, &b.edges, edge)
            && same(&a.kinds, &b.kinds, kind))
}
