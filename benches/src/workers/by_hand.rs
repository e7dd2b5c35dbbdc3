//! What hecs allows: the library's markers and a column of its agent's size, with a timing wheel
//! and one move for each transition, all written for this one chart.

use anyhow::{Context, Result};
use hecs::{Entity, PreparedQuery, With};

use super::body::{
    self, Colony, Dice, GATHERING, Goal, Home, LONGEST_REST, Loads, Position, Speed,
};
use super::markers::{self, Carrying, Gathering, Resting, Walking, Working};
use super::moves::{Markers, Movers, Record};
use crate::race::Contender;

/// From this many movers up, a column batch is faster than single moves.
const SMALLEST_BATCH: usize = 6;
const SLOTS: usize = (LONGEST_REST as usize + 1).next_power_of_two();

/// The workers whose timeout is due in each of the coming ticks.
struct Wheel([Vec<Entity>; SLOTS]);

impl Wheel {
    fn new() -> Self {
        Self([const { Vec::new() }; SLOTS])
    }

    fn slot(&mut self, tick: u64) -> &mut Vec<Entity> {
        &mut self.0[tick as usize % SLOTS]
    }
}

/// What the work at a transition touches.
#[derive(hecs::Query)]
struct Parts<'a> {
    record: &'a mut Record,
    home: &'a Home,
    goal: &'a mut Goal,
    speed: &'a Speed,
    dice: &'a mut Dice,
    loads: &'a mut Loads,
}

/// Workers in the state `S`, on their way to the point in component `P`.
type Travellers<P, S> =
    With<(Entity, &'static mut Position, &'static P, &'static Speed), &'static S>;

struct Crew {
    colony: Colony,
    now: u64,
    parts: PreparedQuery<Parts<'static>>,
    movers: Movers,
}

impl Crew {
    /// Empties `workers`, runs `work` for each, and moves them.
    fn transition<From: Markers, To: Markers>(
        &mut self,
        workers: &mut Vec<Entity>,
        mut work: impl FnMut(Entity, Parts, &mut u64),
    ) -> Result<()> {
        if workers.is_empty() {
            return Ok(());
        }
        let mut view = self.parts.view_mut(&mut self.colony.world);
        for worker in workers.drain(..) {
            let parts = view.get_mut(worker).context("no such worker")?;
            parts.record.entered = self.now.to_ne_bytes();
            self.movers.push(worker, parts.record);
            work(worker, parts, &mut self.colony.stock);
        }
        self.movers.apply::<From, To>(&mut self.colony.world)
    }

    /// Takes a step for everyone in the state `S`, and lists those who have arrived.
    fn travel<P: hecs::Component, S: hecs::Component>(
        &mut self,
        point: impl Fn(&P) -> glam::Vec2,
        arrivals: &mut Vec<Entity>,
    ) {
        // Two loops, because a push would keep the square roots from being vectorised.
        let world = &mut self.colony.world;
        (world.query_mut::<Travellers<P, S>>().into_iter())
            .for_each(|(_, position, to, speed)| body::step(position, point(to), speed));
        world.query_mut::<Travellers<P, S>>().into_iter().for_each(
            |(worker, position, to, speed)| {
                if body::arrived(position, point(to), speed) {
                    arrivals.push(worker);
                }
            },
        );
    }
}

struct ByHand {
    crew: Crew,
    rested: Wheel,
    gathered: Wheel,
    arrivals: Vec<Entity>,
}

pub fn batched(workers: u32) -> Result<Box<dyn Contender>> {
    spawn(workers, SMALLEST_BATCH)
}

pub fn single(workers: u32) -> Result<Box<dyn Contender>> {
    spawn(workers, usize::MAX)
}

fn spawn(workers: u32, smallest_batch: usize) -> Result<Box<dyn Contender>> {
    let mut colony = Colony::new(workers, |_| (Resting, Record::default()));
    let mut rested = Wheel::new();
    for (worker, dice) in colony.world.query_mut::<(Entity, &mut Dice)>() {
        rested.slot(1 + body::rest(dice)).push(worker);
    }
    let (parts, movers) = (PreparedQuery::new(), Movers::new(smallest_batch));
    let crew = Crew { colony, now: 0, parts, movers };
    Ok(Box::new(ByHand { crew, rested, gathered: Wheel::new(), arrivals: Vec::new() }))
}

impl Contender for ByHand {
    fn frame(&mut self) -> Result<()> {
        let Self { crew, rested, gathered, arrivals } = self;
        crew.now += 1;
        let now = crew.now;

        crew.transition::<(Resting,), (Working, Walking)>(rested.slot(now), |_, parts, _| {
            *parts.goal = body::pick_goal(parts.home, parts.speed, parts.dice);
        })?;
        crew.transition::<(Working, Gathering), (Working, Carrying)>(
            gathered.slot(now),
            |_, _, _| {},
        )?;

        crew.travel::<Goal, Walking>(|goal| goal.0, arrivals);
        gathered.slot(now + GATHERING).extend(&*arrivals);
        crew.transition::<(Working, Walking), (Working, Gathering)>(arrivals, |_, _, _| {})?;

        crew.travel::<Home, Carrying>(|home| home.0, arrivals);
        crew.transition::<(Working, Carrying), (Resting,)>(arrivals, |worker, parts, stock| {
            body::deliver(parts.loads, stock);
            rested.slot(now + body::rest(parts.dice)).push(worker);
        })
    }

    fn checksum(&mut self) -> Result<u64> {
        let colony = &self.crew.colony;
        colony.checksum(|worker| markers::read(&colony.world, worker))
    }
}
