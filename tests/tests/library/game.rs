//! A world, a machine and a log of what its hooks did.

pub use hecs::{Entity, World};
pub use hecs_fsm::{build::*, debug::*, *};
pub use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Declares unit structs that serve as markers or messages.
macro_rules! units {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name;
    )*};
}

units!(A B C D P Go Back Died Dead Alive);

/// A message that tells itself from others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note(pub u32);

/// The marker of a state that owns a [`Quarry`].
pub struct Hunting;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quarry(pub String);

impl Marker for Hunting {
    type Data = Quarry;

    fn marker() -> Self {
        Self
    }
}

pub struct Npc;

impl Machine for Npc {
    type Context<'a> = Vec<String>;
}

pub fn chart() -> ChartBuilder<Npc> {
    Chart::builder()
}

pub fn say(text: impl Into<String>) -> impl Fn(&mut Cx<Npc>) + Send + Sync + 'static {
    let text = text.into();
    move |cx| cx.context.push(text.clone())
}

pub fn log_note(cx: &mut Cx<Npc>, note: &Note) {
    cx.context.push(note.0.to_string());
}

/// Logs `+A` on entry, `-A` on exit, `<A` on suspension and `>A` on resumption.
pub fn logged<S>(s: &mut StateBuilder<Npc, S>) {
    let name = std::any::type_name::<S>().rsplit("::").next().unwrap();
    s.enter(say(format!("+{name}"))).exit(say(format!("-{name}")));
    s.suspend(say(format!("<{name}"))).resume(say(format!(">{name}")));
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub struct Game {
    pub world: World,
    pub fsm: Fsm<Npc>,
    pub log: Vec<String>,
}

impl Game {
    pub fn new(chart: ChartBuilder<Npc>) -> Self {
        Self { world: World::new(), fsm: Fsm::new(chart.build().unwrap()), log: Vec::new() }
    }

    /// A game with one entity that has started, and an empty log.
    pub fn started(chart: ChartBuilder<Npc>) -> (Self, Entity) {
        let mut game = Self::new(chart);
        let entity = game.spawn();
        game.tick();
        (game, entity)
    }

    pub fn spawn(&mut self) -> Entity {
        self.world.spawn((Start::<Npc>::default(),))
    }

    pub fn crowd(&mut self, count: usize) -> Vec<Entity> {
        (0..count).map(|_| self.spawn()).collect()
    }

    pub fn try_pass(&mut self, dt: Duration) -> Result<(), Faults> {
        self.fsm.tick(&mut self.world, &mut self.log, dt)
    }

    /// Ticks, and returns what has been logged.
    #[track_caller]
    pub fn pass(&mut self, dt: Duration) -> String {
        self.try_pass(dt).unwrap();
        self.take_log()
    }

    #[track_caller]
    pub fn tick(&mut self) -> String {
        self.pass(Duration::ZERO)
    }

    /// Sends and ticks.
    #[track_caller]
    pub fn tell(&mut self, entity: Entity, message: impl hecs::Component) -> String {
        self.fsm.send(entity, message);
        self.tick()
    }

    /// Ticks, and returns the faults that there must be.
    #[track_caller]
    pub fn faults(&mut self) -> Vec<(Option<Entity>, String, FaultKind)> {
        let faults = self.try_pass(Duration::ZERO).unwrap_err().listed.into_iter();
        faults
            .map(|fault| (fault.entity, fault.state.as_deref().unwrap_or("").into(), fault.kind))
            .collect()
    }

    pub fn take_log(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }

    /// The active states, outer first.
    pub fn states(&self, entity: Entity) -> String {
        let states = self.fsm.inspect(&self.world, entity).unwrap_or_default().states;
        let names: Vec<_> = states.iter().map(|state| self.fsm.chart().name(state.0)).collect();
        names.join(" ")
    }

    pub fn has<T: hecs::Component>(&self, entity: Entity) -> bool {
        self.world.satisfies::<&T>(entity)
    }
}

/// `A` and `B`, logged, with `Go` and `Back` between them.
pub fn toggle() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| {
            logged(s);
            s.on::<Go>().to::<B>();
        })
        .state::<B>(|s| {
            logged(s);
            s.on::<Back>().to::<A>();
        })
}

/// One state that logs every note.
pub fn listener() -> ChartBuilder<Npc> {
    chart().state::<A>(|s| {
        s.on::<Note>().run(log_note);
    })
}
