//! The guard game: its chart against an enum that drives the same behaviour functions.

mod brain;
mod with_enum;

use anyhow::Result;
use guards::components::{Health, Mind, Pose, Post};
use guards::intruder::Input;
use guards::{Game, Guard, Level};
use hecs::{Entity, World};
use hecs_fsm::Agent;
use rayon::ThreadPoolBuilder;

use crate::cycle::{BATCHED, ENUM};
use crate::race::{self, Contender, Entrant, Standings, Track};
use with_enum::WithEnum;

/// This library, with the chart read from `guard.ron`.
pub const FROM_FILE: &str = "hecs-fsm-file";

/// The guard counts of the default table.
pub const COUNTS: [u32; 4] = [100, 1_000, 10_000, 100_000];

const SEED: u64 = 1;
/// Every guard starts on patrol. After this many steps the raids have spread them over the states.
const WARM_UP: usize = 1_200;

/// Races the chart, its file and the enum on one thread, in a game of `guards` guards.
pub fn race(track: &Track, guards: u32) -> Result<Standings> {
    // The chart has parallel systems, which would otherwise use every core.
    ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let game = Game::new(guards, SEED)?;
        let with_enum = WithEnum::from_opening(&game)?;
        let chart = guards::vocabulary().load("guard.ron", guards::CHART_FILE)?;
        let from_file = Game::with_chart(chart, guards, SEED)?;
        let entrants: [Entrant; 3] = [
            (BATCHED, Box::new(game)),
            (FROM_FILE, Box::new(from_file)),
            (ENUM, Box::new(with_enum)),
        ];
        let warmed = entrants.into_iter().map(|(name, mut contender)| {
            (0..WARM_UP).try_for_each(|_| contender.frame())?;
            Ok((name, contender))
        });
        track.race(&format!("{guards} guards"), guards, warmed)
    })
}

impl Contender for Game {
    fn frame(&mut self) -> Result<()> {
        Ok(self.step(Input::default())?)
    }

    fn checksum(&mut self) -> Result<u64> {
        checksum(&self.world, &self.level, |guard| {
            let state = self.world.get::<&Agent<Guard>>(guard)?.state();
            Ok(self.fsm.chart().name(state))
        })
    }
}

/// Covers every guard with the name of its state, and every intruder.
fn checksum<'a>(
    world: &World,
    level: &Level,
    state: impl Fn(Entity) -> Result<&'a str>,
) -> Result<u64> {
    let body = |entity| {
        let mut query = world.query_one::<(&Pose, &Health)>(entity);
        let (pose, health) = query.get()?;
        let pose = [pose.position, pose.facing].map(|part| part.to_array().map(f32::to_bits));
        anyhow::Ok((entity, pose, health.0))
    };
    let guards = level.roster().iter().map(|&guard| {
        let mut query = world.query_one::<(&Post, &Mind)>(guard);
        let (post, mind) = query.get()?;
        let lead = mind.lead.to_array().map(f32::to_bits);
        Ok((state(guard)?, body(guard)?, post.corner, lead, mind.dice))
    });
    let intruders = (level.compounds.iter())
        .map(|compound| compound.intruder.map(|target| body(target.entity)).transpose());
    race::checksum([race::checksum(guards), race::checksum(intruders)])
}
