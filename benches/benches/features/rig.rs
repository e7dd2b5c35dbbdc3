//! A crowd running a chart, and the names that the charts here share.

use std::time::Duration;

use anyhow::{Result, ensure};
use benches::cycle::Scene;
use benches::cycle::body::{Body, FRAME};
use hecs::{Component, Entity, World};
use hecs_fsm::{Chart, ChartBuilder, Cx, Fsm, Machine, Start};

use crate::stopwatch::Step;

/// Longer than any benchmark's game time, even at a few nanoseconds a tick.
pub const NEVER: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

pub struct Subject;

impl Machine for Subject {
    /// How many hooks have run in this tick.
    type Context<'a> = usize;
}

/// As many markers as a chart needs.
#[derive(Default)]
pub struct S<const N: u8>;

/// Causes a transition.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Flip;

/// Carries a payload to an action.
#[derive(Clone, Copy)]
pub struct Ping(pub usize);

/// A chart with the crowd's components listed for batch moves.
pub fn chart() -> ChartBuilder<Subject> {
    Chart::builder().batch::<Body>()
}

/// Adds two states, and [`Flip`] leads from each to the other.
pub fn toggle(chart: ChartBuilder<Subject>) -> ChartBuilder<Subject> {
    chart
        .state::<S<0>>(|s| {
            s.on::<Flip>().to::<S<1>>();
        })
        .state::<S<1>>(|s| {
            s.on::<Flip>().to::<S<0>>();
        })
}

pub fn count_hook(cx: &mut Cx<Subject>) {
    *cx.context += 1;
}

/// What a tick must do for each entity that takes part, so that no row times an empty tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expect {
    Changes(usize),
    Hooks(usize),
    Despawned(usize),
}

pub struct Rig {
    pub world: World,
    pub fsm: Fsm<Subject>,
    /// In random order, as a game's mail would be.
    pub crowd: Vec<Entity>,
    hooks: usize,
}

impl Rig {
    /// Starts `entities` entities in the chart's initial state.
    pub fn new(chart: ChartBuilder<Subject>, entities: u32) -> Result<Self> {
        Self::in_scene(chart, &Scene::new(entities, 0.0))
    }

    pub fn in_scene(chart: ChartBuilder<Subject>, scene: &Scene) -> Result<Self> {
        let (world, mut crowd) = scene.spawn(|_| (Start::<Subject>::default(),));
        fastrand::Rng::with_seed(3).shuffle(&mut crowd);
        let fsm = Fsm::new(chart.build()?);
        let mut rig = Self { world, fsm, crowd, hooks: 0 };
        rig.tick()?;
        Ok(rig)
    }

    pub fn tick(&mut self) -> Result<()> {
        self.hooks = 0;
        Ok(self.fsm.tick(&mut self.world, &mut self.hooks, FRAME)?)
    }

    pub fn send_to_all(&mut self, message: impl Component + Copy) {
        for &entity in &self.crowd {
            self.fsm.send(entity, message);
        }
    }

    /// Repeats `before` and a tick, in which `expect` must hold for each entity.
    pub fn each(self, expect: Expect, before: impl FnMut(&mut Self) + 'static) -> Result<Step> {
        let entities = self.crowd.len();
        self.in_all(expect.times(entities), before)
    }

    /// Repeats `before` and a tick, in which `expect` must hold for the crowd as a whole.
    pub fn in_all(
        mut self,
        expect: Expect,
        mut before: impl FnMut(&mut Self) + 'static,
    ) -> Result<Step> {
        // Checked ahead of the timing, in both directions of a toggle, so that checks cost nothing.
        for _ in 0..2 {
            before(&mut self);
            self.tick()?;
            let found = match expect {
                Expect::Changes(_) => Expect::Changes(self.fsm.changes().count()),
                Expect::Hooks(_) => Expect::Hooks(self.hooks),
                Expect::Despawned(_) => Expect::Despawned(self.fsm.despawned().count()),
            };
            ensure!(found == expect, "expected {expect:?}, found {found:?}");
        }
        Ok(Box::new(move || {
            before(&mut self);
            self.tick()
        }))
    }

    /// Repeats a tick in which every entity gets a [`Flip`].
    pub fn flipping(self, expect: Expect) -> Result<Step> {
        self.each(expect, |rig| rig.send_to_all(Flip))
    }

    /// Repeats a tick with no mail.
    pub fn left_alone(self, expect: Expect) -> Result<Step> {
        self.each(expect, |_| {})
    }
}

impl Expect {
    fn times(self, entities: usize) -> Self {
        match self {
            Self::Changes(each) => Self::Changes(each * entities),
            Self::Hooks(each) => Self::Hooks(each * entities),
            Self::Despawned(each) => Self::Despawned(each * entities),
        }
    }
}
