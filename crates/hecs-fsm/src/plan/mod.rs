//! Plans: what a step does, worked out once and shared by every entity that takes it.

mod assemble;
mod needs;
mod route;
mod sets;

pub(crate) use needs::Needs;
pub(crate) use route::Question;
pub(crate) use sets::{SetId, Sets};

use crate::{
    Cause, EdgeId, StateId,
    chart::{Moment, Shape, Trigger},
    mail::Kind,
    moves::Relabel,
};
use alloc::{boxed::Box, collections::BTreeMap, vec, vec::Vec};
use core::ops::Index;

/// A way to leave the active states: a declared edge, or something the game or machine asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    Edge(EdgeId),
    /// An edge with the target that it computed.
    Computed(EdgeId, StateId),
    Request {
        from: StateId,
        to: StateId,
    },
    Force(StateId),
    Start(StateId),
    Stop,
    /// Undoes the latest push inside a state that is about to be left.
    Unwind(StateId),
}

impl Way {
    pub fn edge(self) -> Option<EdgeId> {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => Some(edge),
            _ => None,
        }
    }

    /// The state that must be active for it.
    pub fn source(self, shape: &Shape) -> StateId {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => shape[edge].source,
            Self::Request { from, .. } => from,
            _ => StateId::ROOT,
        }
    }

    /// The cause of a step that takes it. Restarts say their own.
    pub fn cause(self, shape: &Shape) -> Cause {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => match shape[edge].trigger {
                Trigger::Message(_) | Trigger::AnyMessage => Cause::Message,
                Trigger::Timeout(_) => Cause::Timeout,
                Trigger::Polled => Cause::Condition,
                Trigger::Immediate | Trigger::Default => Cause::Immediate,
            },
            Self::Request { .. } => Cause::Request,
            Self::Force(_) => Cause::Force,
            Self::Start(_) => Cause::Start,
            Self::Stop | Self::Unwind(_) => Cause::Stop,
        }
    }

    fn ignores_holds(self, shape: &Shape) -> bool {
        self.edge().map_or(!matches!(self, Self::Request { .. }), |edge| shape[edge].forced)
    }
}

/// One way's part of a plan. A plan has several when regions move together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub way: Way,
    /// The state inside which things change, or `None` if nothing does.
    pub domain: Option<StateId>,
    pub from: Option<StateId>,
    pub to: Option<StateId>,
}

/// Something done for each entity before or after the move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Call {
    Hooks(StateId, Moment),
    /// The actions of an initial or history edge.
    Actions(EdgeId),
    /// Starts a timeout whose deadline lies in this record word.
    Arm(EdgeId, usize),
    Done(StateId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PlanId(pub u32);

impl PlanId {
    /// The plan of a step that takes no edge.
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub from: SetId,
    pub to: SetId,
    pub hops: Vec<Hop>,
    /// Inner first. The moment is exit or suspend.
    pub exits: Vec<(StateId, Moment)>,
    /// Outer first. The moment is enter or resume.
    pub entries: Vec<(StateId, Moment)>,
    pub before: Vec<Call>,
    pub actions: Vec<EdgeId>,
    pub after: Vec<Call>,
    pub relabel: Relabel,
    /// The agent's new state, if the first region's leaf is entered.
    pub leaf: Option<(StateId, Moment)>,
    /// The states left that can hold the step back.
    pub holders: Vec<StateId>,
    /// Record words, with what their histories now remember.
    pub remembers: Vec<(usize, SetId)>,
    pub pushes: Vec<SetId>,
    /// The states inside which the latest push is undone.
    pub pops: Vec<StateId>,
    pub pops_empty_stack: bool,
    pub needs: Needs,
}

impl Plan {
    /// Each way once, though one that moves several regions has a hop in each.
    pub fn ways(&self) -> impl Iterator<Item = Way> {
        self.hops.chunk_by(|a, b| a.way == b.way).map(|same| same[0].way)
    }

    #[inline]
    pub fn changes_state(&self) -> bool {
        !self.exits.is_empty() || !self.entries.is_empty()
    }

    #[inline]
    pub fn count_traffic(&self, by_edge: &mut [u64], takers: usize) {
        for edge in self.ways().filter_map(|way| way.edge()) {
            by_edge[edge.index()] += takers as u64;
        }
    }

    /// Whether the state exits or is suspended.
    pub fn leaves(&self, state: StateId) -> bool {
        self.exits.iter().any(|exit| exit.0 == state)
    }
}

/// One part of the key under which a plan is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Way(Way),
    /// The plan whose domains are kept.
    Earlier(PlanId),
    Answer(SetId),
}

/// Plans that depend on an entity's history or stack are found by answering questions in turn.
#[derive(Clone, Copy)]
enum Found {
    Plan(PlanId),
    Ask(Question),
}

pub(crate) struct Plans {
    pub sets: Sets,
    all: Vec<Plan>,
    /// By the set that is active.
    known: Vec<BTreeMap<Box<[Part]>, Found>>,
    /// By active set and message kind: the plan, where no game code or record has a say in it.
    reactions: Vec<Option<PlanId>>,
    /// By the plan first chosen and the remainder that was carried out.
    amended: BTreeMap<(PlanId, PlanId), PlanId>,
    kinds: usize,
    key: Vec<Part>,
}

impl Plans {
    pub fn new(shape: &Shape, mut sets: Sets) -> Self {
        let nothing = assemble::assemble(shape, &mut sets, SetId::EMPTY, &[]);
        Self {
            sets,
            all: vec![nothing],
            known: Vec::new(),
            reactions: Vec::new(),
            amended: BTreeMap::new(),
            kinds: shape.messages.len() + 1,
            key: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn reaction(&self, active: SetId, kind: Kind) -> Option<PlanId> {
        *self
            .reactions
            .get((active.0 as usize).checked_mul(self.kinds)?.checked_add(kind.0.into())?)?
    }

    pub fn set_reaction(&mut self, active: SetId, kind: Kind, plan: PlanId) {
        self.reactions.resize(self.sets.len() * self.kinds, None);
        self.reactions[active.0 as usize * self.kinds + usize::from(kind.0)] = Some(plan);
    }

    /// The plan for taking `ways` together. `answer` speaks for the entity's record.
    pub fn find(
        &mut self,
        shape: &Shape,
        active: SetId,
        ways: &[Way],
        answer: impl FnMut(Question) -> SetId,
    ) -> PlanId {
        self.look_up(shape, active, ways, None, answer)
    }

    /// What is left to do of `plan` once pushes have been undone and `active` is active. Which
    /// states are replaced was settled by `plan`, whatever has been resumed since.
    pub fn remainder(
        &mut self,
        shape: &Shape,
        active: SetId,
        ways: &[Way],
        plan: PlanId,
        answer: impl FnMut(Question) -> SetId,
    ) -> PlanId {
        self.look_up(shape, active, ways, Some(plan), answer)
    }

    /// `plan` as it turned out: undoing a push can change where a history leads.
    pub fn amended(&mut self, plan: PlanId, remainder: PlanId) -> PlanId {
        if self[plan].to == self[remainder].to {
            return plan;
        }
        let all = &mut self.all;
        *self.amended.entry((plan, remainder)).or_insert_with(|| {
            let (first, mut whole) = (&all[plan.index()], all[remainder.index()].clone());
            (whole.from, whole.exits) = (first.from, first.exits.clone());
            whole.hops.iter_mut().zip(&first.hops).for_each(|(hop, first)| hop.from = first.from);
            all.push(whole);
            PlanId(all.len() as u32 - 1)
        })
    }

    fn look_up(
        &mut self,
        shape: &Shape,
        active: SetId,
        ways: &[Way],
        earlier: Option<PlanId>,
        mut answer: impl FnMut(Question) -> SetId,
    ) -> PlanId {
        self.known.resize_with(self.sets.len(), BTreeMap::new);
        self.key.clear();
        self.key.extend(ways.iter().map(|&way| Part::Way(way)));
        self.key.extend(earlier.map(Part::Earlier));
        loop {
            let known = self.known[active.0 as usize].get(&self.key[..]).copied();
            match known.unwrap_or_else(|| self.work_out(shape, active, ways, earlier)) {
                Found::Plan(plan) => return plan,
                Found::Ask(question) => self.key.push(Part::Answer(answer(question))),
            }
        }
    }

    #[cold]
    fn work_out(
        &mut self,
        shape: &Shape,
        active: SetId,
        ways: &[Way],
        earlier: Option<PlanId>,
    ) -> Found {
        let answers = self.key.iter().filter_map(|part| match *part {
            Part::Answer(set) => Some(set),
            Part::Way(_) | Part::Earlier(_) => None,
        });
        let earlier = earlier.map(|plan| &self[plan].hops[..]);
        let found = match route::routes(shape, &self.sets, active, ways, earlier, answers.collect())
        {
            Ok(routes) => {
                self.all.push(assemble::assemble(shape, &mut self.sets, active, &routes));
                Found::Plan(PlanId(self.all.len() as u32 - 1))
            }
            Err(question) => Found::Ask(question),
        };
        self.known[active.0 as usize].insert(self.key[..].into(), found);
        found
    }
}

impl Index<PlanId> for Plans {
    type Output = Plan;

    #[inline]
    fn index(&self, id: PlanId) -> &Plan {
        &self.all[id.index()]
    }
}
