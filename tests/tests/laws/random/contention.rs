//! Law 1: a contended resource is never taken twice, and no question meets a half-done step.

use super::{
    cast::{Citizen, Law, Scene},
    for_each_chart,
    town::Town,
};
use crate::charts::{
    generate::Feature,
    spec::{EdgeIx, Hook, StateIx},
    types,
};
use hecs::{Entity, World};
use hecs_fsm::Fsm;
use std::{collections::BTreeMap, time::Duration};

/// Each guarded edge has a few tokens a tick. Its guard looks for one and its action takes it.
struct Tokens {
    left: Vec<u32>,
    refusals: usize,
}

impl Law for Tokens {
    fn before_tick(&mut self, fsm: &Fsm<Citizen>, _: &World, _: Duration) {
        self.left.fill(1 + fsm.clock().ticks() as u32 % 3);
    }

    fn allows(&mut self, edge: EdgeIx) -> bool {
        self.refusals += usize::from(self.left[edge] == 0);
        self.left[edge] > 0
    }

    fn hook(&mut self, scene: &Scene, hook: Hook) {
        if let Hook::Action(edge) = hook
            && scene.spec.edges[edge].guarded
        {
            assert!(self.left[edge] > 0, "{:?} took a token of edge {edge} twice", scene.entity);
            self.left[edge] -= 1;
        }
    }
}

#[test]
fn a_contended_resource_is_never_taken_twice() {
    for_each_chart(
        [&[Feature::Guards], &[]],
        |spec, _| spec.edges.iter_mut().for_each(|edge| edge.acts |= edge.guarded),
        |spec, seed| {
            let mut tokens = Tokens { left: vec![0; spec.edges.len()], refusals: 0 };
            Town::new(spec, seed, &mut tokens).play(25);
            tokens.refusals
        },
    );
}

/// What the hooks since the last question have said about who is in which state.
#[derive(Default)]
struct Announcements {
    is_in: BTreeMap<(Entity, StateIx), bool>,
    checked: usize,
}

impl Law for Announcements {
    fn hook(&mut self, scene: &Scene, hook: Hook) {
        let (state, is_in) = match hook {
            Hook::Enter(state) | Hook::Resume(state) => (state, true),
            Hook::Exit(state) | Hook::Suspend(state) => (state, false),
            _ => return,
        };
        if scene.spec.states[state].slot.is_some() {
            self.is_in.insert((scene.entity, state), is_in);
        }
    }

    fn question(&mut self, scene: &Scene) {
        for ((entity, state), is_in) in self.is_in.extract_if(.., |key, _| key.0 != scene.entity) {
            let Ok(other) = scene.world.entity(entity) else { continue };
            let is_marked = types::markers(scene.spec, other).contains(&state);
            assert_eq!(is_marked, is_in, "{:?} saw {entity:?} half in {state}", scene.entity);
            self.checked += 1;
        }
    }
}

#[test]
fn a_question_sees_every_earlier_step_finished() {
    for_each_chart(
        [&[Feature::Hooks, Feature::Guards], &[]],
        |_, _| {},
        |spec, seed| {
            let mut announcements = Announcements::default();
            Town::new(spec, seed, &mut announcements).play(25);
            announcements.checked
        },
    );
}
