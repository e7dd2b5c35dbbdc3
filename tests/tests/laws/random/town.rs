//! A crowd under a random chart, and a game that meddles with it.

use super::cast::{Body, Citizen, Law, Shared};
use crate::charts::{
    declare,
    spec::{ROOT, Spec, StateIx},
};
use fastrand::Rng;
use hecs::{Entity, World};
use hecs_fsm::*;
use std::time::Duration;

pub struct Town<'a> {
    pub fsm: Fsm<Citizen>,
    pub world: World,
    pub shared: Shared<'a>,
}

/// The index of a state, which is its name.
pub fn index(fsm: &Fsm<Citizen>, state: StateId) -> StateIx {
    fsm.chart().name(state).parse().unwrap_or(ROOT)
}

impl<'a> Town<'a> {
    /// Odd seeds move in batches.
    pub fn new(spec: &'a Spec, seed: u64, law: &'a mut dyn Law) -> Self {
        let mut chart = declare::chart(spec);
        if seed % 2 == 1 {
            chart = chart.batch::<(Take<Body>, u8, u16)>();
        }
        let mut fsm = Fsm::new(chart.build().unwrap());
        fsm.set_limits(Limits { chain: 100_000, deferred: 100_000, ..Limits::default() });
        let shared = Shared {
            spec,
            law,
            ids: fsm.chart().states().map(|state| state.id).collect(),
            rng: Rng::with_seed(seed),
            crowd: Vec::new(),
            energy: 0,
            builders_fail: false,
        };
        Self { fsm, world: World::new(), shared }
    }

    /// Spawns into three archetypes, with few kinds of luck so that many move together.
    pub fn spawn(&mut self, count: usize) {
        for _ in 0..count {
            let body = Body { luck: self.shared.rng.u64(..3) << 32, runs: Vec::new() };
            let start = Start::<Citizen>::default();
            let entity = match self.shared.rng.u8(..8) {
                0..3 => self.world.spawn((body, start, 0u8)),
                3..7 => self.world.spawn((body, start, 0u16)),
                _ => {
                    let start = Start::<Citizen>::at(self.shared.any_state());
                    self.world.spawn((body, start))
                }
            };
            self.shared.crowd.push(entity);
        }
    }

    pub fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.meddle();
            self.shared.energy = 2000;
            let millis = [0, 5, 16, 17, 33, 50][self.shared.rng.usize(..6)];
            self.tick(Duration::from_millis(millis));
        }
    }

    pub fn tick(&mut self, dt: Duration) {
        self.shared.law.before_tick(&self.fsm, &self.world, dt);
        expect_no_surprise(self.fsm.tick(&mut self.world, &mut self.shared, dt));
        self.shared.law.after_tick(self.shared.spec, &self.fsm, &mut self.world);
    }

    fn meddle(&mut self) {
        if self.shared.crowd.is_empty() {
            self.spawn(48);
        }
        for _ in 0..self.shared.rng.u8(..5) {
            let Self { fsm, world, shared } = self;
            let (one, from, to) = (shared.anyone(), shared.any_state(), shared.any_state());
            let everyone = shared.crowd.clone().into_iter();
            match shared.rng.u8(..20) {
                0..9 => everyone.for_each(|entity| shared.write(fsm, entity)),
                9 => (0..20).for_each(|_| shared.write(fsm, one)),
                10..12 => everyone.for_each(|entity| fsm.request(entity, from, to)),
                12 => everyone.for_each(|entity| fsm.force(entity, to)),
                13 => expect_no_surprise(fsm.stop(world, shared, [one])),
                14 => expect_no_surprise(fsm.restart(world, shared, [one])),
                15 => expect_no_surprise(fsm.despawn(world, shared, [one])),
                16 if world.contains(one) => world.despawn(one).unwrap(),
                17 if world.contains(one) => {
                    world.insert_one(one, Start::<Citizen>::at(to)).unwrap();
                }
                _ => self.spawn(2),
            }
        }
    }

    pub fn running(&mut self) -> Vec<Entity> {
        self.world.query_mut::<Entity>().with::<&Agent<Citizen>>().into_iter().collect()
    }
}

/// A random chart may pop with nothing pushed, and its builders may fail. Nothing else may.
pub fn expect_no_surprise(result: Result<(), Faults>) {
    for fault in result.err().into_iter().flat_map(|faults| faults.listed) {
        assert!(matches!(fault.kind, FaultKind::EmptyStack | FaultKind::Other(_)), "{fault}");
    }
}
