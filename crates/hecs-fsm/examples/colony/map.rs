//! Putting things on the road, and looking at them.

use hecs::{Component, ComponentError, DynamicBundle, Entity, Query};
use hecs_fsm::{Agent, Start};

use crate::{arrow::Arrow, building::Building, game::Game, parts::*};
use crate::{soldier::Soldier, worker::Worker};

impl Game {
    pub fn node(&mut self, at: f32) -> Entity {
        self.world.spawn((Position(at), Node { claimed: false }))
    }

    pub fn arrow(&mut self) -> Entity {
        self.world.spawn((Position(0.0), Speed(12.0), Start::<Arrow>::default()))
    }

    pub fn building(&mut self, at: f32, sight: f32) -> Entity {
        let (side, start) = (Side::Settlers, Start::<Building>::default());
        self.enlist(side, (side, Position(at), Sight(sight), Health(20), start))
    }

    pub fn worker(&mut self, home: Entity) -> Entity {
        let (side, start) = (Side::Settlers, Start::<Worker>::default());
        self.enlist(side, (side, Position(0.0), Speed(4.0), Health(6), Home(home), start))
    }

    pub fn soldier(&mut self, side: Side, at: f32, sight: f32) -> Entity {
        let start = Start::<Soldier>::default();
        self.enlist(side, (side, Position(at), Speed(2.0), Sight(sight), Health(10), start))
    }

    fn enlist(&mut self, side: Side, components: impl DynamicBundle) -> Entity {
        let entity = self.world.spawn(components);
        self.colony.roll.push((entity, side));
        entity
    }

    pub fn get<T: Component + Copy>(&self, entity: Entity) -> Result<T, ComponentError> {
        Ok(*self.world.get::<&T>(entity)?)
    }

    pub fn is<State: Component>(&self, entity: Entity) -> bool {
        self.world.satisfies::<&State>(entity)
    }

    /// The innermost state, which may have no marker.
    pub fn worker_state(&self, worker: Entity) -> Option<&str> {
        Some(self.workers.chart().name(self.get::<Agent<Worker>>(worker).ok()?.state()))
    }

    pub fn count<Q: Query>(&self) -> usize {
        self.world.query::<Q>().iter().len()
    }
}
