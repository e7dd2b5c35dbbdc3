//! Intruders: the player, and the scripted ones that keep the other compounds busy.
//!
//! They have no state machine. They are ordinary hecs entities that send mail to guards.

use glam::Vec2;
use hecs::{Entity, World};

pub use crate::components::Intruder;
use crate::components::{Health, INTRUDER_HEALTH, Pose};
pub use crate::input::Input;
use crate::level::{Level, Outcome, Target};
use crate::messages::{Clue, Hit};
use crate::{STEP, plan, script};

/// How far a strike reaches, all round.
pub const STRIKE_RANGE: f32 = 1.5;
/// Ticks between strikes.
pub const STRIKE_TICKS: u8 = 24;
/// How far the noise of a stone carries.
pub const NOISE_RANGE: f32 = 5.0;
/// Ticks that a stone is in the air.
pub const FLIGHT_TICKS: u8 = 24;
/// Ticks between throws.
pub const THROW_TICKS: u8 = 70;

const THROW_RANGE: f32 = 9.0;
const SNEAK: f32 = 2.0;
const RUN: f32 = 4.4;
/// Ticks from the end of one raid to the start of the next.
const LULL: u64 = 240;

/// What an intruder can do to a guard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    /// Strike it.
    Hit(Hit),
    /// Make a noise that it hears.
    Noise(Clue),
}

/// Steps every intruder: the player by `input`, the others by script.
///
/// This goes by compound and not by query, so that mail and spawns keep their order after a load.
pub fn step(
    world: &mut World,
    level: &mut Level,
    input: Input,
    mut tell: impl FnMut(Entity, Deed),
) {
    for index in 0..level.compounds.len() {
        let compound = level.compounds[index];
        if let Some(target) = compound.intruder {
            let input = (index == 0).then_some(input);
            raid(world, level, index, target.entity, input, &mut tell);
        } else {
            let next = compound.last_raid.map(|(_, ended)| ended + LULL);
            if level.tick >= next.unwrap_or_else(|| first_raid(level, index as u64)) {
                break_in(world, level, index);
            }
        }
    }
}

/// The first raids sweep across the map, or all of it would raise the alarm on the same tick.
fn first_raid(level: &Level, compound: u64) -> u64 {
    let columns = u64::from(level.columns());
    (compound % columns + compound / columns) * LULL / columns
}

pub(crate) fn break_in(world: &mut World, level: &mut Level, compound: usize) {
    let position = plan::ENTRANCE;
    let facing = Vec2::X;
    let intruder = Intruder {
        since_strike: u8::MAX,
        since_hurt: u8::MAX,
        since_throw: u8::MAX,
        stone: [position; 2],
        habits: level.roll(),
    };
    level.compounds[compound].intruder = Some(Target {
        entity: world.spawn((Pose { position, facing }, Health(INTRUDER_HEALTH), intruder)),
        position,
        loud: false,
    });
}

fn raid(
    world: &mut World,
    level: &mut Level,
    compound: usize,
    entity: Entity,
    input: Option<Input>,
    tell: &mut impl FnMut(Entity, Deed),
) {
    let found = world.query_one_mut::<(&mut Pose, &Health, &mut Intruder)>(entity);
    let Some((pose, health, intruder)) = found.ok().filter(|(_, health, _)| health.0 > 0) else {
        return leave(world, level, compound, entity, Outcome::Lost);
    };
    let input = input.unwrap_or_else(|| script::play(pose, health, intruder, level.tick));
    let loud = act(pose, intruder, input);
    let (position, intruder) = (pose.position, *intruder);
    if position.distance(plan::VAULT) < 0.8 {
        return leave(world, level, compound, entity, Outcome::Won);
    }
    level.compounds[compound].intruder = Some(Target { entity, position, loud });

    if intruder.since_strike == 0 {
        let hit = Hit { damage: 1, from: position };
        level
            .guards_near(world, compound as u32, position, STRIKE_RANGE)
            .filter(|&(_, at)| plan::in_line_of_sight(position, at))
            .for_each(|(guard, _)| tell(guard, Deed::Hit(hit)));
    }
    if intruder.since_throw == FLIGHT_TICKS {
        let [_, landing] = intruder.stone;
        level
            .guards_near(world, compound as u32, landing, NOISE_RANGE)
            .for_each(|(guard, _)| tell(guard, Deed::Noise(Clue(landing))));
    }
}

fn leave(world: &mut World, level: &mut Level, compound: usize, entity: Entity, outcome: Outcome) {
    // The raid also ends, as lost, when something else has despawned the intruder.
    let _ = world.despawn(entity);
    level.compounds[compound].intruder = None;
    level.compounds[compound].last_raid = Some((outcome, level.tick));
}

/// Applies `input` to the intruder itself, and says whether its footsteps were loud.
fn act(pose: &mut Pose, intruder: &mut Intruder, input: Input) -> bool {
    intruder.since_hurt = intruder.since_hurt.saturating_add(1);
    intruder.since_strike = intruder.since_strike.saturating_add(1);
    intruder.since_throw = intruder.since_throw.saturating_add(1);
    if input.strike && intruder.since_strike >= STRIKE_TICKS {
        intruder.since_strike = 0;
    }
    if let Some(aim) = input.throw.filter(|_| intruder.since_throw >= THROW_TICKS) {
        let (direction, distance) = (aim - pose.position).normalize_and_length();
        let room = plan::ray(pose.position, direction, distance.min(THROW_RANGE));
        let landing = pose.position + direction * (room - plan::BODY).max(0.0);
        intruder.stone = [pose.position, landing];
        intruder.since_throw = 0;
    }
    let Some(heading) = input.heading.try_normalize() else {
        return false;
    };
    let dt = STEP.as_secs_f32();
    let speed = if input.sneak { SNEAK } else { RUN };
    pose.position = plan::slide(pose.position, heading * (speed * dt));
    pose.turn(heading, 3.0 * dt);
    !input.sneak
}
