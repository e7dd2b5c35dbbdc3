//! Heavy per-entity work in a parallel system, on one thread and on two.

use anyhow::Result;
use hecs::{Entity, World};
use hecs_fsm::{Chart, Fsm, Machine, Start, SystemCx};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::cycle::Scene;
use crate::cycle::body::{Body, FRAME, Goal, Position, chase};
use crate::race::{self, Contender, Standings, Track};

/// The contender with one thread in its pool.
pub const ONE_THREAD: &str = "1 thread";
/// The contender with two.
pub const TWO_THREADS: &str = "2 threads";
/// The crowd behind the published figure.
pub const ENTITIES: u32 = 10_000;

/// Each step depends on the last, so the work cannot be vectorised away.
const STEPS: usize = 32;
/// This close to its goal an entity stops to pick another, so threads also request transitions.
const ARRIVED: f32 = 1.0;

/// Races one thread against two.
pub fn race(track: &Track, entities: u32) -> Result<Standings> {
    let entrants = [(ONE_THREAD, 1), (TWO_THREADS, 2)]
        .map(|(name, threads)| Ok((name, contender(entities, threads)?)));
    track.race("heavy work", entities, entrants)
}

/// A crowd whose system runs on a pool of `threads` threads.
pub fn contender(entities: u32, threads: usize) -> Result<Box<dyn Contender>> {
    let chart = Chart::builder()
        .state::<Travelling>(|s| {
            s.par_system(travel);
        })
        .state::<Turning>(|s| {
            s.system(turn);
        })
        .batch::<Body>()
        .build()?;
    let (world, handles) = Scene::new(entities, 0.0).spawn(|_| (Start::<Traveller>::default(),));
    Ok(Box::new(Heavy {
        pool: ThreadPoolBuilder::new().num_threads(threads).build()?,
        fsm: Fsm::new(chart),
        world,
        handles,
    }))
}

struct Traveller;

impl Machine for Traveller {
    type Context<'a> = ();
}

#[derive(Default)]
struct Travelling;
#[derive(Default)]
struct Turning;

fn travel(cx: &mut SystemCx<Traveller>, (position, goal): (&mut Position, &Goal)) {
    for _ in 0..STEPS {
        chase(position, goal);
    }
    if position.0.distance(goal.0) < ARRIVED {
        cx.request(Turning);
    }
}

fn turn(cx: &mut SystemCx<Traveller>, goal: &mut Goal) {
    goal.0 = goal.0.perp();
    cx.request(Travelling);
}

struct Heavy {
    pool: ThreadPool,
    fsm: Fsm<Traveller>,
    world: World,
    handles: Vec<Entity>,
}

impl Contender for Heavy {
    fn frame(&mut self) -> Result<()> {
        Ok((self.pool).install(|| self.fsm.tick(&mut self.world, &mut (), FRAME))?)
    }

    fn checksum(&mut self) -> Result<u64> {
        race::checksum(self.handles.iter().map(|&entity| {
            let position = self.world.get::<&Position>(entity)?.0;
            let turning = self.world.satisfies::<&Turning>(entity);
            Ok((turning, position.to_array().map(f32::to_bits)))
        }))
    }
}
