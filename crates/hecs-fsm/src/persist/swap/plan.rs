//! Deciding where each entity goes, before anything has changed.

use super::namesakes::Namesakes;
use crate::{
    base::{Clock, StateIx},
    chart::SetId,
    persist::{
        PersistError,
        fit::{Edits, Timing},
        image::{Agent, Image, Source, State},
    },
    store::{Stack, Store},
};
use alloc::{collections::BTreeMap, format, vec::Vec};
use hecs::Entity;

type Planned<T> = Result<T, PersistError>;

/// The states beneath all of a stack's pushes, and the active ones that unwinding it leaves alone.
type Unwound = [Vec<StateIx>; 2];

/// What becomes of all entities with the same states.
pub(super) struct Move {
    /// The old states that it remains in.
    pub kept: Vec<StateIx>,
    pub leaves: bool,
    /// The new states that it enters towards, unless it enters none.
    pub aims: Option<Vec<StateIx>>,
    /// The old state to report it by.
    pub from: StateIx,
    /// A state that it keeps has a new immediate edge.
    pub rechecks: bool,
}

impl Move {
    pub fn changes_state(&self) -> bool {
        self.leaves || self.aims.is_some()
    }
}

#[derive(Default)]
pub(super) struct Plan {
    moves: Vec<Move>,
    /// By the active states.
    known: BTreeMap<(SetId, Option<Unwound>), usize>,
    /// Those for whom there is something to do, in order.
    entities: Vec<(Entity, usize)>,
}

impl Plan {
    pub fn new(names: &Namesakes<'_>, store: &Store, image: &Image<Source>) -> Planned<Self> {
        let (mut plan, edits) = (Self::default(), Edits::new(names.new, &image.states));
        for agent in image.agents.iter().filter(|agent| !agent.is_gone) {
            let found = Entity::from_bits(agent.entity.0)
                .and_then(|entity| store.entities.by_id(entity.id()));
            let Some((entity, place)) = found else { continue };
            let active = store.entities.active(place);
            let stack = store
                .entities
                .extras(place)
                .map(|extras| &extras.stack)
                .filter(|stack| !stack.is_empty());
            let mut chosen = plan.choose(names, store, active, None);
            // A `pop` must never be left with nothing to return to.
            if let Some(stack) = stack
                && (chosen.as_ref().map_or(true, |&at| plan.moves[at].leaves)
                    || !is_intact(names, &edits, stack, agent)?)
            {
                chosen = plan.choose(names, store, active, Some(stack));
            }
            let chosen = chosen?;
            let way = &plan.moves[chosen];
            for saved in agent.active.iter().filter(|saved| way.kept.contains(&old_state(saved))) {
                has_known_timeouts(names, &edits, saved, store.time.now)?;
            }
            if way.changes_state() || way.rechecks {
                plan.entities.push((entity, chosen));
            }
        }
        Ok(plan)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, &Move)> {
        self.entities.iter().map(|&(entity, at)| (entity, &self.moves[at]))
    }

    /// With a stack, the entity goes to what lies beneath all its pushes.
    fn choose(
        &mut self,
        names: &Namesakes<'_>,
        store: &Store,
        set: SetId,
        unwound: Option<&Stack>,
    ) -> Planned<usize> {
        let active = &store.sets[set];
        let unwound = unwound.map(|stack| {
            let (mut beneath, mut outside) = (active.to_vec(), active.to_vec());
            stack.undo_inside(names.old, StateIx::ROOT, &mut beneath);
            outside.retain(|&state| {
                stack.pushes().all(|push| !names.old.encloses(push[0].scope, state))
            });
            [beneath, outside]
        });
        let key = (set, unwound);
        if let Some(&at) = self.known.get(&key) {
            return Ok(at);
        }
        let [wanted, keepable] =
            key.1.as_ref().map_or([active; 2], |both| both.each_ref().map(Vec::as_slice));
        self.moves.push(work_out(names, active, wanted, keepable)?);
        self.known.insert(key, self.moves.len() - 1);
        Ok(self.moves.len() - 1)
    }
}

fn old_state(saved: &State<Source>) -> StateIx {
    StateIx(saved.state as u16)
}

/// Takes the entity as near to the `wanted` states as the new chart allows. All are of the old chart.
fn work_out(
    names: &Namesakes<'_>,
    active: &[StateIx],
    wanted: &[StateIx],
    keepable: &[StateIx],
) -> Planned<Move> {
    let Namesakes { old, new, .. } = *names;
    let from_leaf = |states: &[StateIx]| old.first_leaf(states);
    // Where not all can be had, what the entity is doing counts for more than what that is part of.
    let mut candidates = wanted[1..].to_vec();
    candidates.sort_by_key(|&state| (!old.is_leaf(state), old.inner_first(state)));
    let mut candidates: Vec<_> =
        candidates.into_iter().filter_map(|state| names.find(state)).collect();
    loop {
        let mut aims = Vec::new();
        for &state in &candidates {
            if aims.iter().all(|&aim| names.are_compatible(aim, state)) {
                aims.push(state);
            }
        }
        aims.sort_unstable();
        let all = new.default_entry(StateIx::ROOT, &aims);
        let is_kept =
            |state: &StateIx| names.staying(*state).is_some_and(|state| all.contains(&state));
        let kept: Vec<_> = keepable.iter().copied().filter(is_kept).collect();
        let is_entered =
            |state: &&StateIx| kept.iter().all(|&old| names.find(old) != Some(**state));
        let lacks_data = |state: &&StateIx| new[**state].data.is_some() && !new[**state].builds;
        let Some(&closed) = all.iter().filter(is_entered).find(lacks_data) else {
            let left: Vec<_> =
                active.iter().copied().filter(|state| !kept.contains(state)).collect();
            return Ok(Move {
                leaves: !left.is_empty(),
                aims: (all.len() > kept.len()).then_some(aims),
                from: from_leaf(&left).or(from_leaf(active)).unwrap_or(StateIx::ROOT),
                rechecks: kept.iter().any(|&state| names.has_new_immediate(state)),
                kept,
            });
        };
        // Only an edge can bring its data, so give up the innermost aim that leads there.
        let is_aimed_at = |outer: &StateIx| candidates.iter().any(|&aim| new.contains(*outer, aim));
        let Some(given_up) = new.lineage(closed).find(is_aimed_at) else {
            let (from, closed) =
                (&old[from_leaf(active).unwrap_or(StateIx::ROOT)].name, &new[closed].name);
            let reason = format!(
                "entities in {from} would have to enter {closed}, which has no `data` builder"
            );
            return Err(PersistError::CannotSwap(reason));
        };
        candidates.retain(|&aim| !new.contains(given_up, aim));
    }
}

/// Whether every push can be resumed in the new chart just as it is.
fn is_intact(
    names: &Namesakes<'_>,
    edits: &Edits<'_>,
    stack: &Stack,
    agent: &Agent<Source>,
) -> Planned<bool> {
    let is_whole = stack.pushes().all(|push| {
        let states =
            [push[0].scope].into_iter().chain(push.iter().map(|suspended| suspended.state));
        states.map(|state| names.staying(state)).collect::<Option<Vec<_>>>().is_some_and(
            |mut states| {
                states.sort_unstable();
                names.new.default_entry(states[0], &states) == states
            },
        )
    });
    if !is_whole || !names.new.pushes {
        return Ok(false);
    }
    let mut suspended =
        agent.stack.iter().flat_map(|push| push.states.iter().map(|saved| (saved, push.at.into())));
    suspended
        .try_fold(true, |all, (saved, at)| Ok(all && has_known_timeouts(names, edits, saved, at)?))
}

/// False if the state has gained a computed timeout, and an error if its timeouts are in doubt.
fn has_known_timeouts(
    names: &Namesakes<'_>,
    edits: &Edits<'_>,
    saved: &State<Source>,
    now: Clock,
) -> Planned<bool> {
    let Some(state) = names.find(old_state(saved)) else { return Ok(false) };
    let mut timings = (0..names.new[state].layout.timeouts.len())
        .map(|nth| edits.timing(state, nth, Some(saved), now));
    timings.try_fold(true, |all, timing| Ok(timing? != Timing::Unknown && all))
}
