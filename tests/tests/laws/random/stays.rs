//! Laws 5 and 6: hooks, markers, data and the machine's own account of an entity all agree, and
//! nothing is left stranded, even when data builders fail.

use super::{
    cast::{Body, Citizen, Law, Scene},
    for_each_chart,
    town::{Town, expect_no_surprise, index},
};
use crate::charts::{
    generate::Feature,
    spec::{Hook, ROOT, Spec, StateIx},
    types,
};
use hecs::{Entity, EntityRef, World};
use hecs_fsm::Fsm;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Standing {
    Active,
    Suspended,
}

/// The standing of each hooked state, by its hooks alone.
#[derive(Default)]
struct Stays {
    by_hooks: BTreeMap<(Entity, StateIx), Standing>,
    with_data: usize,
}

impl Stays {
    fn check_data(&mut self, spec: &Spec, entity: EntityRef) {
        let mut owners = types::markers(spec, entity);
        owners.retain(|&state| spec.states[state].owns_data());
        let data: Vec<_> = types::data(spec, entity).into_iter().map(|data| data.0).collect();
        assert_eq!(owners, data, "the markers and the data of {:?}", entity.entity());
        self.with_data += data.len();
    }

    /// Returns the active states.
    fn check(
        &mut self,
        spec: &Spec,
        fsm: &Fsm<Citizen>,
        world: &World,
        who: Entity,
    ) -> Vec<StateIx> {
        let seen = fsm.inspect(world, who).unwrap_or_default();
        let mut active: Vec<_> = seen.states.iter().map(|state| index(fsm, state.0)).collect();
        active.sort_unstable();
        active.splice(..0, (!active.is_empty()).then_some(ROOT));
        let suspended: Vec<_> = seen.stack.concat().into_iter().map(|s| index(fsm, s)).collect();

        for (ix, state) in spec.states.iter().enumerate() {
            let (is_active, is_suspended) = (active.contains(&ix), suspended.contains(&ix));
            let stays = usize::from(is_active) + suspended.iter().filter(|&&s| s == ix).count();
            assert!(stays <= 1, "{who:?} is in {ix} {stays} times");
            let children = state.children.iter().filter(|child| active.contains(child)).count();
            let right =
                if state.parallel { state.children.len() } else { state.children.len().min(1) };
            assert_eq!(children, if is_active { right } else { 0 }, "{who:?} in {active:?}");
            let standing = is_active.then_some(Standing::Active);
            let standing = standing.or(is_suspended.then_some(Standing::Suspended));
            if state.hooked {
                assert_eq!(self.by_hooks.get(&(who, ix)).copied(), standing, "{who:?} and {ix}");
            }
        }
        let marked = active.iter().copied().filter(|&state| spec.states[state].slot.is_some());
        let entity = world.entity(who).unwrap();
        assert_eq!(types::markers(spec, entity), marked.collect::<Vec<_>>(), "{who:?}");
        self.check_data(spec, entity);
        active
    }
}

impl Law for Stays {
    fn hook(&mut self, scene: &Scene, hook: Hook) {
        use Standing::{Active, Suspended};
        self.check_data(scene.spec, scene.world.entity(scene.entity).unwrap());
        let key = |state| (scene.entity, state);
        let follows = match hook {
            Hook::Enter(state) => self.by_hooks.insert(key(state), Active).is_none(),
            Hook::Exit(state) => self.by_hooks.remove(&key(state)).is_some(),
            Hook::Suspend(state) => self.by_hooks.insert(key(state), Suspended) == Some(Active),
            Hook::Resume(state) => self.by_hooks.insert(key(state), Active) == Some(Suspended),
            _ => true,
        };
        assert!(follows, "{:?} ran {hook:?} out of turn", scene.entity);
    }

    fn after_tick(&mut self, spec: &Spec, fsm: &Fsm<Citizen>, world: &mut World) {
        let everyone: Vec<_> = world.query_mut::<Entity>().with::<&Body>().into_iter().collect();
        let active: Vec<_> =
            everyone.into_iter().flat_map(|who| self.check(spec, fsm, world, who)).collect();
        for state in fsm.chart().states() {
            let members = active.iter().filter(|&&ix| ix == index(fsm, state.id)).count();
            assert_eq!(fsm.population(state.id), members, "the population of {}", state.name);
        }
    }
}

fn check_stays(builders_fail: bool) {
    for_each_chart(
        [&[Feature::Data, Feature::Hooks], &[]],
        |_, _| {},
        |spec, seed| {
            let mut stays = Stays::default();
            let mut town = Town::new(spec, seed, &mut stays);
            town.shared.builders_fail = builders_fail;
            town.play(20);
            expect_no_surprise(town.fsm.shutdown(&mut town.world, &mut town.shared));
            assert_eq!(town.running(), []);
            town.tick(Default::default());
            stays.with_data
        },
    );
}

#[test]
fn markers_data_and_hooks_agree() {
    check_stays(false);
}

#[test]
fn markers_data_and_hooks_agree_when_builders_fail() {
    check_stays(true);
}
