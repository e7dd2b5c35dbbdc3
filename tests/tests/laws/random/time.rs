//! Law 2: each entity's `dt` sums to its time in the state, under uneven frames and at any pace.

use super::{
    add_periods,
    cast::{Body, Citizen, Law, Scene},
    for_each_chart,
    town::Town,
};
use crate::charts::{
    generate::Feature,
    spec::{Hook, Spec, StateIx},
};
use hecs::{Entity, World};
use hecs_fsm::{Delay, Fsm};
use std::{collections::BTreeMap, time::Duration};

const SYSTEM: usize = 0;
const UPDATE: usize = 1;
/// The longest tick, at the highest pace.
const LONGEST: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
struct Stay {
    is_suspended: bool,
    pace: f64,
    /// The time of the ticks that began with the entity in the state.
    age: f64,
    /// How far the sums may be off: a tick for each time that the entity came or went.
    slack: f64,
    /// The sum of `dt`, for the system and for the update hook.
    given: [f64; 2],
    /// The time and ticks since each last ran, or since the entity came.
    idle: [(f64, u64); 2],
}

#[derive(Default)]
struct Stopwatch {
    stays: BTreeMap<(Entity, StateIx), Stay>,
    /// The latest tick's length at the highest pace.
    tick: f64,
    runs: usize,
}

impl Stopwatch {
    fn run(&mut self, who: Entity, state: StateIx, work: usize, dt: f32) {
        let stay = self.stays.get_mut(&(who, state)).filter(|stay| !stay.is_suspended);
        let stay = stay.unwrap_or_else(|| panic!("{who:?} did the work of {state} outside it"));
        stay.given[work] += f64::from(dt);
        stay.idle[work] = (0.0, 0);
        let is_right = (stay.given[work] - stay.age).abs() <= stay.slack + 1e-4;
        assert!(is_right, "{who:?} in {state}, work {work}: {stay:?}");
        self.runs += 1;
    }

    fn collect_runs(&mut self, world: &World, who: Entity) {
        for (state, dt) in world.get::<&mut Body>(who).unwrap().runs.drain(..) {
            self.run(who, state, SYSTEM, dt);
        }
    }
}

impl Law for Stopwatch {
    fn before_tick(&mut self, fsm: &Fsm<Citizen>, world: &World, dt: Duration) {
        self.tick = 2.0 * dt.as_secs_f64();
        self.stays.retain(|key, _| world.contains(key.0));
        for (key, stay) in self.stays.iter_mut().filter(|entry| !entry.1.is_suspended) {
            let pace = f64::from(fsm.pace(key.0));
            // Another pace is another clock, on which the next turn may be a whole period away.
            if std::mem::replace(&mut stay.pace, pace) != pace {
                stay.idle = Default::default();
            }
            stay.age += pace * dt.as_secs_f64();
            for (time, ticks) in &mut stay.idle {
                *time += pace * dt.as_secs_f64();
                *ticks += u64::from(pace >= 1.0 && !dt.is_zero());
            }
        }
    }

    fn hook(&mut self, scene: &Scene, hook: Hook) {
        self.collect_runs(scene.world, scene.entity);
        let key = |state| (scene.entity, state);
        match hook {
            Hook::Enter(state) => {
                self.stays.insert(key(state), Stay { slack: self.tick, ..Stay::default() });
            }
            Hook::Exit(state) => _ = self.stays.remove(&key(state)),
            Hook::Suspend(state) | Hook::Resume(state) => {
                let stay = self.stays.get_mut(&key(state)).unwrap();
                stay.is_suspended = hook == Hook::Suspend(state);
                stay.slack += self.tick;
                stay.idle = Default::default();
            }
            Hook::Update(state) => self.run(scene.entity, state, UPDATE, scene.dt),
            _ => {}
        }
    }

    fn after_tick(&mut self, spec: &Spec, _: &Fsm<Citizen>, world: &mut World) {
        let everyone: Vec<_> = world.query_mut::<Entity>().with::<&Body>().into_iter().collect();
        everyone.into_iter().for_each(|who| self.collect_runs(world, who));
        for (&(who, ix), stay) in self.stays.iter().filter(|entry| world.contains(entry.0.0)) {
            let state = &spec.states[ix];
            for (idle, has_work) in
                stay.idle.into_iter().zip([state.system.is_some(), state.updates])
            {
                let is_starved = match state.period {
                    None => idle.1 > 0,
                    Some(Delay::Ticks(ticks)) => idle.1 > ticks,
                    Some(Delay::Time(time)) => idle.0 > time.as_secs_f64() + LONGEST,
                };
                assert!(!(has_work && is_starved), "{who:?} is starved in {ix}: {stay:?}");
            }
        }
    }
}

fn check_time(paces: &[f32]) {
    for_each_chart([&[Feature::Systems], &[]], add_periods, |spec, seed| {
        let mut stopwatch = Stopwatch::default();
        let mut town = Town::new(spec, seed, &mut stopwatch);
        for _ in 0..10 {
            town.play(4);
            for &pace in paces {
                town.fsm.set_pace(town.shared.anyone(), pace);
            }
            // A pace takes effect with the next tick, which must tell it to the stopwatch.
            town.tick(Duration::ZERO);
        }
        stopwatch.runs
    });
}

#[test]
fn dt_sums_to_the_time_in_state_and_nobody_is_starved() {
    check_time(&[]);
}

#[test]
fn dt_sums_to_the_time_in_state_at_each_entitys_own_pace() {
    check_time(&[0.0, 0.25, 0.5, 1.0, 1.0, 2.0]);
}
