//! The components, messages and rules that the four machines share.

use std::time::Duration;

use hecs::Entity;
use hecs_fsm::{Cx, HookResult, Machine, SystemCx, Types};
use serde::{Deserialize, Serialize};

use crate::errand::Place;

pub const DIG: Duration = Duration::from_secs(2);
pub const UNLOAD: Duration = Duration::from_millis(500);
pub const FRIGHT: Duration = Duration::from_secs(2);
pub const GLANCE: Duration = Duration::from_millis(250);
pub const SWING: Duration = Duration::from_millis(500);
pub const CHILL: Duration = Duration::from_secs(1);
pub const RELOAD: Duration = Duration::from_millis(1500);

/// What every hook may change, and every system may read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Colony {
    pub stock: u32,
    pub shots: u32,
    pub razed: u32,
    /// The arrows that are free to be shot.
    pub quiver: Vec<Entity>,
    /// All who have ever joined a side. A larger game would keep a grid here.
    pub roll: Vec<(Entity, Side)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    Settlers,
    Raiders,
}

/// The map is one road.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Position(pub f32);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Speed(pub f32);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sight(pub f32);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Health(pub i32);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Home(pub Entity);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Node {
    pub claimed: bool,
}

/// The node that a worker is mining.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Claim(pub Entity);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hit {
    pub damage: i32,
    pub from: f32,
}
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Attack(pub Entity);
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Frost {
    pub pace: f32,
}
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shot {
    pub from: f32,
    pub target: Entity,
}

/// One list serves batch moves, rollback and saves.
pub fn types() -> Types {
    Types::new().saved::<(Side, Position, Speed, Sight, Health, Home, Node)>().saved::<(
        Claim,
        Hit,
        Attack,
        Frost,
        Shot,
    )>()
}

impl Place for Home {
    fn entity(&self) -> Entity {
        self.0
    }
}

impl Place for Claim {
    fn entity(&self) -> Entity {
        self.0
    }
}

impl Place for Attack {
    fn entity(&self) -> Entity {
        self.0
    }
}

impl Place for Shot {
    fn entity(&self) -> Entity {
        self.target
    }
}

/// The despawn runs the exit hooks, so whoever dies gives up what it holds.
pub fn wound<M: Machine>(cx: &mut Cx<M>, hit: &Hit) -> HookResult {
    let health = cx.get::<&mut Health>()?;
    health.0 -= hit.damage;
    if health.0 <= 0 {
        cx.despawn(cx.entity);
    }
    Ok(())
}

pub fn nearest_enemy<M: for<'a> Machine<Context<'a> = Colony>>(
    cx: &mut SystemCx<M>,
    (at, sight, side): (&Position, &Sight, &Side),
) -> Option<Entity> {
    (cx.context.roll.iter())
        .filter(|(_, theirs)| theirs != side)
        .filter_map(|&(enemy, _)| Some((enemy, (cx.other::<Position>(enemy)?.0 - at.0).abs())))
        .filter(|&(_, distance)| distance < sight.0)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(enemy, _)| enemy)
}
