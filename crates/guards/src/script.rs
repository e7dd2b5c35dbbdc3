//! A scripted intruder: it creeps or runs to the vault, fights whoever catches it, then flees.

use glam::{Vec2, vec2};

use crate::components::{Health, INTRUDER_HEALTH, Intruder, Pose};
use crate::input::Input;
use crate::{paths, plan};

/// The doors in the two long walls, south and north.
const SOUTH_DOORS: [Vec2; 3] = [vec2(7.5, 13.5), vec2(17.5, 13.5), vec2(27.5, 13.5)];
const NORTH_DOORS: [Vec2; 3] = [vec2(5.5, 6.5), vec2(17.5, 6.5), vec2(29.5, 6.5)];
/// Ticks that it stands its ground after a wound: long enough for three strikes.
const GRUDGE: u8 = 55;
const THROW_PERIOD: u64 = 1500;

/// The intruder's next move. It remembers nothing, so a loaded game plays on the same way.
pub(crate) fn play(pose: &Pose, health: &Health, intruder: &Intruder, tick: u64) -> Input {
    let habit = |nth: u32, choices: u64| (intruder.habits >> (16 * nth)) % choices;
    let goal = match pose.position.y {
        15.0.. => SOUTH_DOORS[habit(0, 3) as usize],
        8.0.. => NORTH_DOORS[habit(1, 3) as usize],
        _ => plan::VAULT,
    };
    let onwards = paths::next_point(pose.position, goal) - pose.position;
    let fighting = intruder.since_hurt < GRUDGE && health.0 > 2;
    let careful = habit(3, 2) == 0 && pose.position.distance(plan::ENTRANCE) > 5.0;
    let throwing = tick % THROW_PERIOD == habit(2, THROW_PERIOD);
    Input {
        heading: if fighting { Vec2::ZERO } else { onwards },
        sneak: careful && health.0 == INTRUDER_HEALTH,
        strike: fighting,
        throw: throwing.then(|| pose.position + (pose.facing + pose.facing.perp()) * 5.0),
    }
}
