//! Random charts.

use super::spec::{
    Edge, EdgeIx, Hold, Motion, PLAIN_SLOTS, ROOT, SLOTS, Spec, State, StateIx, Target, Trigger,
};
use fastrand::Rng;
use hecs_fsm::{Delay, History};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Nesting,
    Regions,
    History,
    Finals,
    Hooks,
    Guards,
    Immediate,
    Timeouts,
    Systems,
    Stack,
    Deferral,
    Holds,
    Unmarked,
    Data,
}

/// Each chart has only some features, since the library takes shortcuts where one is unused.
pub fn chart(rng: &mut Rng, always: &[Feature], never: &[Feature]) -> Spec {
    let share = rng.u8(2..=10);
    let mut features: Vec<_> = (0..=Feature::Data as u8).map(|_| rng.u8(..10) < share).collect();
    always.iter().for_each(|&feature| features[feature as usize] = true);
    never.iter().for_each(|&feature| features[feature as usize] = false);
    let mut generator = Generator { rng, features, spec: Spec::default() };
    generator.generate();
    generator.spec
}

pub fn delay(rng: &mut Rng) -> Delay {
    match rng.u8(..3) {
        0 => Delay::Ticks(rng.u64(..5)),
        _ => Delay::Time(Duration::from_millis(10 * rng.u64(..16))),
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    features: Vec<bool>,
    spec: Spec,
}

impl Generator<'_> {
    fn generate(&mut self) {
        let mut slots: Vec<_> =
            (0..if self.uses(Feature::Data, 100) { SLOTS } else { PLAIN_SLOTS }).collect();
        self.rng.shuffle(&mut slots);
        self.spec.states.push(State::default());
        let size = self.rng.usize(2..=slots.len());
        self.grow(ROOT, size, &mut slots);
        let states = 0..self.spec.states.len();
        states.clone().for_each(|state| self.add_history(state));
        states.for_each(|state| self.furnish(state));
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn uses(&mut self, feature: Feature, percent: u8) -> bool {
        self.features[feature as usize] && self.chance(percent)
    }

    /// Puts `size` states inside `parent`.
    fn grow(&mut self, parent: StateIx, mut size: usize, slots: &mut Vec<usize>) {
        let parallel =
            size > 1 && self.uses(Feature::Regions, if parent == ROOT { 15 } else { 45 });
        self.spec.states[parent].parallel = parallel;
        while size > 0 {
            let nests = parallel || self.uses(Feature::Nesting, 60);
            let inside = if nests { self.rng.usize(..size.min(8)) } else { 0 };
            let is_final = inside == 0 && !parallel && self.uses(Feature::Finals, 40);
            let child = self.spec.states.len();
            self.spec.states[parent].children.push(child);
            let (parent, slot) =
                (Some(parent), slots.pop().filter(|_| !self.uses(Feature::Unmarked, 50)));
            self.spec.states.push(State { parent, slot, is_final, ..State::default() });
            self.grow(child, inside, slots);
            size -= 1 + inside;
        }
    }

    fn add_history(&mut self, state: StateIx) {
        let has_children = !self.spec.states[state].children.is_empty();
        if state != ROOT && has_children && self.uses(Feature::History, 60) {
            let depth = if self.rng.bool() { History::Deep } else { History::Shallow };
            let targets = self.states_inside(state);
            self.spec.states[state].history = Some((depth, self.add_default(state, targets)));
        }
    }

    fn furnish(&mut self, state: StateIx) {
        let is_root = state == ROOT;
        let has_children = !self.spec.states[state].children.is_empty();
        let initial = (has_children && self.chance(30)).then(|| {
            let targets = self.targets_inside(state);
            self.add_default(state, targets)
        });
        let hold = (!is_root && self.uses(Feature::Holds, 25))
            .then(|| if self.rng.bool() { Hold::WhileBusy } else { Hold::For(delay(self.rng)) });
        self.spec.states[state] = State {
            initial,
            hold,
            hooked: self.uses(Feature::Hooks, 80),
            updates: self.uses(Feature::Systems, 20),
            system: self.uses(Feature::Systems, 25).then(|| self.any_state()),
            defers: self.uses(Feature::Deferral, 25).then(|| self.rng.u8(..3)),
            ..std::mem::take(&mut self.spec.states[state])
        };
        for _ in 0..self.rng.u8(if is_root { 0..2 } else { 1..5 }) {
            self.add_edge(state);
        }
    }

    fn add_edge(&mut self, source: StateIx) {
        let (trigger, motion) = (self.trigger(source), self.motion(source));
        let Spec { states, edges } = &self.spec;
        let mut earlier = states[source].edges.iter().map(|&edge| &edges[edge]);
        if earlier.any(|edge| !edge.guarded && shadows(edge.trigger, trigger)) {
            return;
        }
        // Guards close once enough actions have run, which ends every chain.
        let may_loop = trigger == Trigger::Immediate
            || matches!(trigger, Trigger::Done | Trigger::AnyMessage)
                && self.uses(Feature::Finals, 100);
        // The builder refuses a timeout to its own state that would not repeat.
        let must_reenter = matches!(trigger, Trigger::After(_) | Trigger::AfterComputed)
            && matches!(&motion, Motion::Go(to) if to[..] == [Target::State(source)]);
        // It also refuses an edge that neither takes a message, nor acts, nor leads anywhere.
        let must_act = motion == Motion::Go(Vec::new()) && !trigger.is_message();
        let edge = Edge {
            source,
            trigger,
            guarded: may_loop || trigger == Trigger::Poll || self.uses(Feature::Guards, 40),
            acts: may_loop || must_act || self.uses(Feature::Hooks, 70),
            reenter: must_reenter
                || matches!(&motion, Motion::Go(to) if !to.is_empty()) && self.chance(30),
            forced: self.uses(Feature::Holds, 20),
            motion,
        };
        self.spec.states[source].edges.push(self.spec.edges.len());
        self.spec.edges.push(edge);
    }

    fn add_default(&mut self, source: StateIx, targets: Vec<Target>) -> EdgeIx {
        let acts = self.uses(Feature::Hooks, 50);
        self.spec.edges.push(Edge {
            source,
            trigger: Trigger::Default,
            motion: Motion::Go(targets),
            guarded: false,
            acts,
            reenter: false,
            forced: false,
        });
        self.spec.edges.len() - 1
    }

    fn trigger(&mut self, source: StateIx) -> Trigger {
        let has_children = !self.spec.states[source].children.is_empty();
        match self.rng.u8(..20) {
            0..3 if self.uses(Feature::Immediate, 100) => Trigger::Immediate,
            3..6 if self.uses(Feature::Timeouts, 100) => Trigger::After(delay(self.rng)),
            6 if self.uses(Feature::Timeouts, 100) => Trigger::AfterComputed,
            7..9 if self.uses(Feature::Systems, 100) => Trigger::When,
            9 if self.uses(Feature::Systems, 100) => Trigger::Poll,
            10..13 if has_children && source != ROOT && self.uses(Feature::Finals, 100) => {
                Trigger::Done
            }
            13 => Trigger::Value(self.rng.u32(..3)),
            14 if self.rng.bool() => Trigger::AnyMessage,
            _ => Trigger::Note(self.rng.u8(..3)),
        }
    }

    fn motion(&mut self, source: StateIx) -> Motion {
        // Most edges stay near home, or regions would seldom move side by side.
        let parent = self.spec.states[source].parent.filter(|_| self.rng.u8(..3) > 0);
        let near = parent.unwrap_or(ROOT);
        match self.rng.u8(..20) {
            0..3 if self.uses(Feature::Stack, 100) => Motion::Push(self.state_inside(near)),
            3..6 if self.uses(Feature::Stack, 100) => Motion::Pop,
            6 => Motion::Computed,
            7..9 => Motion::Go(Vec::new()),
            _ => Motion::Go(self.targets_inside(near)),
        }
    }

    fn any_state(&mut self) -> StateIx {
        self.state_inside(ROOT)
    }

    fn state_inside(&mut self, outer: StateIx) -> StateIx {
        let inside = (0..self.spec.states.len()).filter(|&state| self.spec.encloses(outer, state));
        self.rng.choice(inside.collect::<Vec<_>>()).expect("the state has children")
    }

    /// One state, or two in different regions.
    fn states_inside(&mut self, outer: StateIx) -> Vec<Target> {
        let (a, b) = (self.state_inside(outer), self.state_inside(outer));
        let common = self.spec.lineage(a).find(|&state| self.spec.contains(state, b));
        let apart = common.is_some_and(|c| c != a && c != b && self.spec.states[c].parallel);
        [a, b].into_iter().take(1 + usize::from(apart)).map(Target::State).collect()
    }

    fn targets_inside(&mut self, outer: StateIx) -> Vec<Target> {
        let owner = if self.chance(20) { outer } else { self.state_inside(outer) };
        if self.spec.states[owner].history.is_some() && self.chance(70) {
            vec![Target::HistoryOf(owner)]
        } else {
            self.states_inside(outer)
        }
    }
}

/// Whether `build` would refuse `later` behind an `earlier` that has no guard.
fn shadows(earlier: Trigger, later: Trigger) -> bool {
    use Trigger::{AnyMessage, Note, Value};
    later.is_message()
        && (earlier == later || matches!((earlier, later), (AnyMessage, _) | (Note(0), Value(_))))
}
