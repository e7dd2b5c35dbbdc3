//! Law 7: a game goes on the same after a save, a restore or a swap to an equal chart, with paces
//! and periodic work too.

use super::{
    add_periods,
    cast::{Body, Citizen, Law, Scene},
    for_each_chart,
    town::Town,
};
use crate::charts::spec::{Hook, Spec};
use hecs::{Entity, World};
use hecs_fsm::Fsm;

/// Every hook that has run, with its entity and `dt`.
#[derive(Default)]
struct Diary(Vec<String>);

impl Law for Diary {
    fn hook(&mut self, scene: &Scene, hook: Hook) {
        self.0.push(format!("{:?} {hook:?} {}", scene.entity, scene.dt));
    }

    fn after_tick(&mut self, _: &Spec, fsm: &Fsm<Citizen>, world: &mut World) {
        let bodies = world.query_mut::<(Entity, &mut Body)>().into_iter();
        let mut runs: Vec<_> =
            bodies.map(|(who, body)| (who, std::mem::take(&mut body.runs))).collect();
        runs.sort_by_key(|run| run.0);
        self.0.extend(runs.iter().map(|run| format!("systems of {run:?}")));
        self.0.push(format!("the end of {:?}, with {:?}", fsm.clock(), fsm.dropped()));
    }
}

fn diary(spec: &Spec, seed: u64, detour: fn(&mut Town)) -> Vec<String> {
    let mut diary = Diary::default();
    let mut town = Town::new(spec, seed, &mut diary);
    for _ in 0..16 {
        town.play(1);
        for pace in [0.0, 0.3, 1.0, 1.0, 2.0] {
            town.fsm.set_pace(town.shared.anyone(), pace);
        }
        detour(&mut town);
    }
    diary.0
}

fn check(detour: fn(&mut Town)) {
    for_each_chart([&[], &[]], add_periods, |spec, seed| {
        let (expected, found) = (diary(spec, seed, |_| {}), diary(spec, seed, detour));
        if let Some(at) = (0..expected.len()).find(|&at| found.get(at) != expected.get(at)) {
            let tick = expected[at..].iter().find(|line| line.starts_with("the end"));
            panic!("{:?} in place of {:?}, before {tick:?}", found.get(at), expected[at]);
        }
        expected.len()
    });
}

#[test]
fn a_save_and_load_between_any_two_ticks_changes_nothing() {
    check(|Town { fsm, world, .. }| fsm.load(world, &fsm.save(world).unwrap()).unwrap());
}

#[test]
fn a_snapshot_and_restore_between_any_two_ticks_changes_nothing() {
    check(|Town { fsm, world, .. }| fsm.restore(world, &fsm.snapshot(world).unwrap()).unwrap());
}

#[test]
fn a_swap_to_an_equal_chart_between_any_two_ticks_changes_nothing() {
    check(|Town { fsm, world, shared }| {
        _ = fsm.swap_chart(world, shared, fsm.chart().clone()).unwrap()
    });
}
