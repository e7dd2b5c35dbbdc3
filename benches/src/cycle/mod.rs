//! The cycle workload: Idle → Patrol → Chase → Attack → Idle, one step per message.

pub mod body;
mod driver;
mod markers;
#[cfg(feature = "peers")]
mod peers;
mod scene;
mod script;
mod with_enum;
mod with_fsm;
mod with_markers;
mod with_objects;
mod with_statig;

use anyhow::Result;

pub use driver::Cycle;
use driver::drive;
pub use scene::{Scene, State, Width};
pub use script::Script;
pub use with_fsm::{Cycler, WithFsm};

use crate::race::{Contender, Standings, Track};

/// This library, with its components listed for batch moves.
pub const BATCHED: &str = "hecs-fsm";
/// This library, with nothing listed.
pub const PLAIN: &str = "hecs-fsm-plain";
/// This library, with states that have no marker.
pub const UNMARKED: &str = "hecs-fsm-unmarked";
/// Every way in which this library takes part.
pub const LIBRARY: [&str; 3] = [BATCHED, PLAIN, UNMARKED];
/// An enum component and a `match`.
pub const ENUM: &str = "enum";
/// Boxed state objects and a queue per entity.
pub const OBJECTS: &str = "objects";
/// A statig machine per entity.
pub const STATIG: &str = "statig";
/// Markers swapped by hand on hecs.
pub const MARKERS: &str = "hecs-markers";
/// The contenders that the `peers` feature adds.
pub const PEERS: [&str; 4] = ["seldom_state", "bevy-markers", "flecs", "bevy_gearbox"];

/// The entity counts of the default table.
pub const COUNTS: [u32; 5] = [100, 1_000, 10_000, 100_000, 1_000_000];

/// Builds a contender for a scene.
pub type Spawn = fn(&Scene) -> Result<Box<dyn Contender>>;

/// Every contender in this build. A name appears twice where there are two good ways to write it.
pub const ROSTER: &[(&str, Spawn)] = &[
    (BATCHED, drive::<WithFsm<true>>),
    (PLAIN, drive::<WithFsm<false>>),
    (UNMARKED, drive::<with_fsm::WithUnmarked>),
    (ENUM, drive::<with_enum::WithEnum>),
    (OBJECTS, drive::<with_objects::WithObjects>),
    (STATIG, drive::<with_statig::WithStatig>),
    (MARKERS, drive::<with_markers::WithMarkers>),
    #[cfg(feature = "peers")]
    (PEERS[0], drive::<peers::WithSeldomState>),
    #[cfg(feature = "peers")]
    (PEERS[1], drive::<peers::WithBevyMarkers<peers::Table>>),
    #[cfg(feature = "peers")]
    (PEERS[1], drive::<peers::WithBevyMarkers<peers::Sparse>>),
    #[cfg(feature = "peers")]
    (PEERS[2], drive::<peers::WithFlecs>),
    #[cfg(feature = "peers")]
    (PEERS[3], drive::<peers::WithBevyGearbox>),
];

/// The name of every contender in this build.
pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = ROSTER.iter().map(|&(name, _)| name).collect();
    names.dedup();
    names
}

/// Races the contenders in `names` on `scene`.
pub fn race(track: &Track, scene: &Scene, names: &[&str]) -> Result<Standings> {
    let entrants = (ROSTER.iter())
        .filter(|(name, _)| names.contains(name))
        .map(|&(name, spawn)| Ok((name, spawn(scene)?)));
    track.race(&scene.to_string(), scene.entities, entrants)
}
