//! This library.

use anyhow::Result;
use hecs_fsm::{Agent, Chart, ChartBuilder, Cx, Fsm, HookResult, Machine, Start, SystemCx, Ticks};

use super::body::{self, Body, Cargo, Colony, Dice, GATHERING, Goal, Home, Loads, Position, Speed};
use super::markers::{self, Carrying, Gathering, Resting, Walking, Working};
use crate::cycle::body::FRAME;
use crate::race::Contender;

struct Worker;

impl Machine for Worker {
    /// The colony's stock.
    type Context<'a> = u64;
}

fn marked() -> ChartBuilder<Worker> {
    Chart::builder()
        .state::<Resting>(|s| {
            s.after_computed(rest).to::<Working>();
        })
        .state::<Working>(|s| {
            s.enter(pick_goal);
            s.state::<Walking>(|s| {
                s.system(walk);
                s.when(at_goal).to::<Gathering>();
            });
            s.state::<Gathering>(|s| {
                s.after(Ticks(GATHERING)).to::<Carrying>();
            });
            s.state::<Carrying>(|s| {
                s.system(carry);
                s.when(at_home).run(deliver).to::<Resting>();
            });
        })
}

fn unmarked() -> ChartBuilder<Worker> {
    Chart::builder()
        .unmarked("Resting", |s| {
            s.after_computed(rest).to_named("Working");
        })
        .unmarked("Working", |s| {
            s.enter(pick_goal);
            s.unmarked("Walking", |s| {
                s.system(walk);
                s.when(at_goal).to_named("Gathering");
            });
            s.unmarked("Gathering", |s| {
                s.after(Ticks(GATHERING)).to_named("Carrying");
            });
            s.unmarked("Carrying", |s| {
                s.system(carry);
                s.when(at_home).run(deliver).to_named("Resting");
            });
        })
}

fn rest(cx: &mut Cx<Worker>) -> HookResult<Ticks> {
    Ok(Ticks(body::rest(cx.get::<&mut Dice>()?)))
}

fn pick_goal(cx: &mut Cx<Worker>) -> HookResult {
    let (goal, home, speed, dice) = cx.get::<(&mut Goal, &Home, &Speed, &mut Dice)>()?;
    *goal = body::pick_goal(home, speed, dice);
    Ok(())
}

fn walk(_: &mut SystemCx<Worker>, (position, goal, speed): (&mut Position, &Goal, &Speed)) {
    body::step(position, goal.0, speed);
}

fn at_goal(_: &mut SystemCx<Worker>, (position, goal, speed): (&Position, &Goal, &Speed)) -> bool {
    body::arrived(position, goal.0, speed)
}

fn carry(_: &mut SystemCx<Worker>, (position, home, speed): (&mut Position, &Home, &Speed)) {
    body::step(position, home.0, speed);
}

fn at_home(_: &mut SystemCx<Worker>, (position, home, speed): (&Position, &Home, &Speed)) -> bool {
    body::arrived(position, home.0, speed)
}

fn deliver(cx: &mut Cx<Worker>) -> HookResult {
    body::deliver(cx.world.query_one_mut::<&mut Loads>(cx.entity)?, cx.context);
    Ok(())
}

struct WithFsm {
    colony: Colony,
    fsm: Fsm<Worker>,
    has_markers: bool,
}

pub fn listed(workers: u32) -> Result<Box<dyn Contender>> {
    spawn(workers, marked().batch::<Body>().batch::<Cargo>(), true)
}

pub fn plain(workers: u32) -> Result<Box<dyn Contender>> {
    spawn(workers, marked(), true)
}

pub fn without_markers(workers: u32) -> Result<Box<dyn Contender>> {
    spawn(workers, unmarked(), false)
}

fn spawn(
    workers: u32,
    chart: ChartBuilder<Worker>,
    has_markers: bool,
) -> Result<Box<dyn Contender>> {
    let colony = Colony::new(workers, |_| (Start::<Worker>::default(),));
    Ok(Box::new(WithFsm { colony, fsm: Fsm::new(chart.build()?), has_markers }))
}

impl Contender for WithFsm {
    fn frame(&mut self) -> Result<()> {
        Ok(self.fsm.tick(&mut self.colony.world, &mut self.colony.stock, FRAME)?)
    }

    fn checksum(&mut self) -> Result<u64> {
        let world = &self.colony.world;
        self.colony.checksum(|worker| match self.has_markers {
            true => markers::read(world, worker),
            false => Ok(self.fsm.chart().name(world.get::<&Agent<Worker>>(worker)?.state())),
        })
    }
}
