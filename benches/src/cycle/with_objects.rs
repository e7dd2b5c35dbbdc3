//! The object-oriented way: each entity owns a map of boxed states and a message queue.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use hecs::{Entity, PreparedQuery, World};
use rustc_hash::FxHashMap;

use super::body::{Parts, Position, Stamina, attack, chase, patrol};
use super::{Cycle, Scene, State};

enum Message {
    Advance,
}

trait Behaviour: Send + Sync {
    fn handle(&mut self, message: Message) -> State;
    fn update(&mut self, parts: Parts<'_>);
}

macro_rules! behaviour {
    ($name:ident, $next:ident, |$parts:pat_param| $work:expr) => {
        struct $name;

        impl Behaviour for $name {
            fn handle(&mut self, Message::Advance: Message) -> State {
                State::$next
            }

            fn update(&mut self, $parts: Parts<'_>) {
                $work
            }
        }
    };
}

behaviour!(Idle, Patrol, |_| ());
behaviour!(Patrol, Chase, |parts| patrol(parts.position, parts.velocity));
behaviour!(Chase, Attack, |parts| chase(parts.position, parts.goal));
behaviour!(Attack, Idle, |parts| attack(parts.stamina));

struct Brain {
    state: State,
    /// Kept out of the map, so that a frame with no mail needs no look-up.
    active: Box<dyn Behaviour>,
    resting: FxHashMap<State, Box<dyn Behaviour>>,
    queue: VecDeque<Message>,
}

impl Brain {
    fn new(state: State) -> Self {
        let behaviours: [Box<dyn Behaviour>; 4] =
            [Box::new(Idle), Box::new(Patrol), Box::new(Chase), Box::new(Attack)];
        let mut resting: FxHashMap<_, _> = State::ALL.into_iter().zip(behaviours).collect();
        Self {
            state,
            active: resting.remove(&state).expect("every state is in the map"),
            resting,
            queue: VecDeque::new(),
        }
    }

    fn think(&mut self, parts: Parts<'_>) {
        while let Some(message) = self.queue.pop_front() {
            let target = self.active.handle(message);
            if let Some(entered) = self.resting.remove(&target) {
                let left = std::mem::replace(&mut self.active, entered);
                self.resting.insert(self.state, left);
                self.state = target;
            }
        }
        self.active.update(parts);
    }
}

pub struct WithObjects {
    world: World,
    brains: PreparedQuery<&'static mut Brain>,
}

impl Cycle for WithObjects {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let (world, handles) = scene.spawn(|state| (Brain::new(state),));
        let brains = PreparedQuery::new();
        Ok((Self { world, brains }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        let mut brains = self.brains.view_mut(&mut self.world);
        for &entity in recipients {
            let brain = brains.get_mut(entity).context("no such entity")?;
            brain.queue.push_back(Message::Advance);
        }
        self.world
            .query_mut::<(&mut Brain, Parts)>()
            .into_iter()
            .for_each(|(brain, parts)| brain.think(parts));
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        let (brain, parts) = self.world.query_one_mut::<(&Brain, Parts)>(entity)?;
        Ok((brain.state, *parts.position, *parts.stamina))
    }
}
