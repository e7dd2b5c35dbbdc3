//! What guards do, as plain functions over components and the level.
//!
//! Nothing here knows about states, so a chart and an `enum` can drive the very same code. Only
//! arithmetic and square roots are used, which give the same bits in every build.

use std::time::Duration;

use fastrand::Rng;
use glam::{Vec2, vec2};
use hecs::{Entity, World};

use crate::components::{Health, Intruder, Mind, Pose, Post, Quarry};
use crate::level::{Level, Target};
use crate::messages::{Clue, Escaped, Hit, Shout, Spotted};
use crate::{paths, plan};

/// The period of the sight sensor.
pub const GLANCE: Duration = Duration::from_millis(200);
/// How long a suspicious guard stares before it goes to look.
pub const STARE: Duration = Duration::from_millis(900);
/// How long a search lasts.
pub const SEARCH: Duration = Duration::from_secs(6);
/// The time from raising a weapon to the blow.
pub const SWING: Duration = Duration::from_millis(450);
/// How long a hit stuns.
pub const STUN: Duration = Duration::from_millis(1500);
/// How long a body lies before a relief is sent.
pub const RELIEF: Duration = Duration::from_secs(10);

/// Within this many metres, a guard is sure of what it sees.
pub const CLEAR_SIGHT: f32 = 4.0;
/// Within this many metres, a guard notices an intruder that runs.
pub const SIGHT: f32 = 5.5;
/// The cosine of half the vision cone's angle.
pub const CONE: f32 = 0.8;
/// How far a shout carries.
pub const SHOUT_RANGE: f32 = 8.0;

const FOOTSTEP_RANGE: f32 = 2.2;
const TRACKING_RANGE: f32 = 8.0;
const REACH: f32 = 1.0;
const WALK: f32 = 1.4;
const HURRY: f32 = 2.2;
const RUN: f32 = 3.5;

/// What a guard that hunts nobody can notice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sighting {
    /// An intruder in plain view.
    Spotted(Spotted),
    /// Footsteps, or something running at the far end of the cone.
    Clue(Clue),
}

/// The sight sensor of a guard that hunts nobody.
#[inline]
pub fn look(level: &Level, pose: &Pose, post: &Post) -> Option<Sighting> {
    let target = level.intruder(post)?;
    let offset = target.position - pose.position;
    let distance = offset.length();
    let range = if target.loud { SIGHT } else { CLEAR_SIGHT };
    let seen = distance <= range && offset.dot(pose.facing) >= CONE * distance;
    let heard = target.loud && distance <= FOOTSTEP_RANGE;
    if !(seen || heard) || !plan::in_line_of_sight(pose.position, target.position) {
        None
    } else if seen && distance <= CLEAR_SIGHT {
        Some(Sighting::Spotted(Spotted(target.entity)))
    } else {
        Some(Sighting::Clue(Clue(target.position)))
    }
}

/// The sight sensor of a hunting guard, which sees all round and notes where its quarry is.
#[inline]
pub fn track(
    level: &Level,
    pose: &Pose,
    post: &Post,
    quarry: &Quarry,
    mind: &mut Mind,
) -> Option<Escaped> {
    match locate(level, post, quarry) {
        Some(at)
            if within(pose, at, TRACKING_RANGE) && plan::in_line_of_sight(pose.position, at) =>
        {
            mind.lead = at;
            None
        }
        _ => Some(Escaped),
    }
}

/// Walks the route, corner after corner.
#[inline]
pub fn patrol(pose: &mut Pose, post: &mut Post, dt: f32) {
    if walk_at(pose, next_corner(post), WALK, dt) {
        post.corner = (post.corner + 1) % 4;
    }
}

/// Turns towards the lead.
#[inline]
pub fn stare(pose: &mut Pose, mind: &Mind, dt: f32) {
    let direction = (mind.lead - pose.position).normalize_or(pose.facing);
    pose.turn(direction, dt);
}

/// Goes to the lead, then pokes about near it.
#[inline]
pub fn search(pose: &mut Pose, mind: &mut Mind, dt: f32) {
    travel(pose, mind.lead, HURRY, dt);
    if within(pose, mind.lead, 0.3) {
        let mut rng = Rng::with_seed(mind.dice);
        let direction = (vec2(rng.f32(), rng.f32()) - 0.5).normalize_or(Vec2::X);
        let room = plan::ray(pose.position, direction, 3.5);
        mind.lead = plan::centre(plan::cell(pose.position + direction * room * 0.9));
        mind.dice = rng.get_seed();
    }
}

/// Walks back to the route.
#[inline]
pub fn walk_back(pose: &mut Pose, post: &Post, dt: f32) {
    travel(pose, next_corner(post), HURRY, dt);
}

/// Whether the guard is back on its route.
#[inline]
pub fn on_route(pose: &Pose, post: &Post) -> bool {
    within(pose, next_corner(post), 0.2)
}

/// Runs to where the quarry was last seen.
#[inline]
pub fn chase(pose: &mut Pose, mind: &Mind, dt: f32) {
    travel(pose, mind.lead, RUN, dt);
}

/// Runs for the barracks. The guard chart has no use for this, but an edited one may.
#[inline]
pub fn flee(pose: &mut Pose, dt: f32) {
    travel(pose, plan::BARRACKS, RUN, dt);
}

/// Whether the quarry is close enough to start a swing.
#[inline]
pub fn in_reach(level: &Level, pose: &Pose, post: &Post, quarry: &Quarry) -> bool {
    locate(level, post, quarry).is_some_and(|at| within(pose, at, REACH))
}

/// Whether the quarry has dodged. The margin over [`in_reach`] keeps a guard from flapping.
#[inline]
pub fn out_of_reach(level: &Level, pose: &Pose, post: &Post, quarry: &Quarry) -> bool {
    !locate(level, post, quarry).is_some_and(|at| within(pose, at, REACH * 1.8))
}

/// Lands a blow on the quarry, if it is still there.
pub fn swing(world: &mut World, quarry: Quarry) {
    if let Ok((health, intruder)) = world.query_one_mut::<(&mut Health, &mut Intruder)>(quarry.0) {
        health.0 = health.0.saturating_sub(1);
        intruder.since_hurt = 0;
    }
}

/// Takes a hit, and says whether it was fatal.
pub fn take_hit(health: &mut Health, mind: &mut Mind, hit: &Hit) -> bool {
    mind.lead = hit.from;
    health.0 = health.0.saturating_sub(hit.damage);
    health.0 == 0
}

/// Begins a hunt: `guard` notes where the intruder is and tells the guards in earshot.
///
/// # Errors
/// If `guard` is not a guard.
pub fn shout(
    world: &mut World,
    level: &mut Level,
    guard: Entity,
    mut tell: impl FnMut(Entity, Shout),
) -> Result<(), hecs::QueryOneError> {
    let (&pose, &post, mind) = world.query_one_mut::<(&Pose, &Post, &mut Mind)>(guard)?;
    if let Some(Target { position, .. }) = level.intruder(&post) {
        mind.lead = position;
        level.compounds[post.compound as usize].last_shout = Some((pose.position, level.tick));
        level
            .guards_near(world, post.compound, pose.position, SHOUT_RANGE)
            .filter(|&(ally, _)| ally != guard)
            .for_each(|(ally, _)| tell(ally, Shout(position)));
    }
    Ok(())
}

#[inline]
fn locate(level: &Level, post: &Post, quarry: &Quarry) -> Option<Vec2> {
    let target = level.intruder(post)?;
    (target.entity == quarry.0).then_some(target.position)
}

#[inline]
fn next_corner(post: &Post) -> Vec2 {
    plan::ROUTES[post.route as usize][post.corner as usize]
}

#[inline]
fn within(pose: &Pose, point: Vec2, range: f32) -> bool {
    pose.position.distance_squared(point) <= range * range
}

#[inline]
fn travel(pose: &mut Pose, to: Vec2, speed: f32, dt: f32) {
    walk_at(pose, paths::next_point(pose.position, to), speed, dt);
}

/// Steps straight at `point`, and says whether the guard is there.
#[inline]
fn walk_at(pose: &mut Pose, point: Vec2, speed: f32, dt: f32) -> bool {
    let (direction, distance) = (point - pose.position).normalize_and_length();
    let arrived = distance <= speed * dt;
    if arrived {
        pose.position = point;
    } else {
        pose.position += direction * (speed * dt);
        pose.turn(direction, dt);
    }
    arrived
}
