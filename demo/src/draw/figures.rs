//! Guards and intruders, and the sights and sounds between them.

use glam::{Vec2, vec2};
use guards::behaviour::{CLEAR_SIGHT, CONE, SHOUT_RANGE, SIGHT};
use guards::components::{GUARD_HEALTH, Health, Pose, Post};
use guards::intruder::{FLIGHT_TICKS, Intruder, NOISE_RANGE, STRIKE_RANGE};
use guards::plan::{self, BODY, ROUTES};
use guards::states::{Dead, Hunting, Watching};
use guards::{Compound, Game, Guard};
use hecs::{Entity, Satisfies};
use hecs_fsm::{Agent, StateId};
use macroquad::color::Color;

use super::batch::Batch;
use super::map::{CLOSE, FAR, Plot};
use super::palette::{self, BLOOD, GOLD, Look, NIGHT, PLAYER, TEXT};
use super::text;

const CONE_RAYS: usize = 32;
/// Ticks that a ripple of sound takes to spread.
const RIPPLE_TICKS: f32 = 30.0;

/// One frame's view of a game.
pub struct Figures<'a> {
    game: &'a Game,
    plots: &'a [Option<Plot>],
    looks: Vec<(StateId, Look<'a>)>,
}

impl<'a> Figures<'a> {
    pub fn new(game: &'a Game, plots: &'a [Option<Plot>]) -> Self {
        let looks = palette::looks(game.fsm.chart()).collect();
        Self { game, plots, looks }
    }

    /// Calls `draw` for each guard in view, with its answer to the query `Q`.
    fn each_guard<Q: hecs::Query>(&self, mut draw: impl FnMut(Plot, &Pose, Look, Q::Item<'_>)) {
        let mut guards = self.game.world.query::<(&Pose, &Post, &Agent<Guard>, Q)>();
        guards.iter().for_each(|(pose, post, agent, item)| {
            if let Some(plot) = self.plots[post.compound as usize]
                && let Some(&(_, look)) = self.looks.iter().find(|(id, _)| *id == agent.state())
            {
                draw(plot, pose, look, item);
            }
        });
    }

    fn compounds(&self) -> impl Iterator<Item = (Plot, &Compound)> {
        let both = self.plots.iter().zip(&self.game.level.compounds);
        both.filter_map(|(plot, compound)| Some(((*plot)?, compound)))
    }

    /// Vision cones, cut off by walls. The brighter part is where a guard is sure.
    pub fn cones(&self, batch: &mut Batch) {
        let half = CONE.acos();
        let turns: [_; CONE_RAYS + 1] = std::array::from_fn(|i| {
            Vec2::from_angle(half * (2.0 * i as f32 / CONE_RAYS as f32 - 1.0))
        });
        self.each_guard::<hecs::Or<&Watching, &Hunting>>(|plot, pose, look, _| {
            let rays = turns.map(|turn| {
                let direction = turn.rotate(pose.facing);
                (direction, plan::ray(pose.position, direction, SIGHT))
            });
            for (range, alpha) in [(SIGHT, 0.08), (CLEAR_SIGHT, 0.13)] {
                let rim = rays.map(|(direction, length)| direction * length.min(range));
                let outline = [Vec2::ZERO].into_iter().chain(rim);
                let outline = outline.map(|offset| plot.at(pose.position + offset));
                batch.polygon(outline, look.colour.with_alpha(alpha));
            }
        });
    }

    /// Every guard as one triangle, for when they are too small for more.
    pub fn crowd(&self, batch: &mut Batch) {
        self.each_guard::<()>(|plot, pose, look, ()| {
            // With no room for signs, size is what makes an alarm stand out from afar.
            let emphasis = if look.sign.is_empty() { 1.6 } else { 3.0 };
            let size = (plot.scale * 0.8).max(plot.scale.sqrt() * emphasis);
            let (centre, ahead) = (plot.at(pose.position), pose.facing * size);
            let (tail, side) = (centre - ahead * 0.7, ahead.perp() * 0.75);
            batch.polygon([centre + ahead, tail + side, tail - side], look.colour);
        });
    }

    /// Every guard in full.
    pub fn guards(&self, batch: &mut Batch) {
        self.each_guard::<(&Health, Satisfies<&Dead>)>(|plot, pose, look, (health, dead)| {
            let (centre, radius) = (plot.at(pose.position), BODY * plot.scale);
            if dead {
                for arm in [vec2(radius, radius) * 0.8, vec2(radius, -radius) * 0.8] {
                    batch.line(centre - arm, centre + arm, radius * 0.5, look.colour);
                }
                return;
            }
            body(batch, plot, pose, look.colour);
            for pip in (0..health.0).filter(|_| health.0 < GUARD_HEALTH) {
                let offset = vec2(f32::from(pip) * 0.7 - 0.7, 1.6) * radius;
                batch.disc(centre + offset, radius * 0.25, BLOOD);
            }
        });
    }

    /// The signs over guards' heads. Text breaks a batch, so they come after all shapes.
    pub fn signs(&self) {
        self.each_guard::<()>(|plot, pose, look, ()| {
            let above = plot.at(pose.position - Vec2::Y * BODY * 1.5);
            text::centred(look.sign, above, if plot.scale < 16.0 { 13 } else { 18 }, look.colour);
        });
    }

    /// Intruders with their strikes and stones, and the guards' shouts.
    pub fn intruders(&self, batch: &mut Batch) {
        for (plot, compound) in self.compounds().filter(|(plot, _)| plot.scale >= FAR) {
            if let Some((from, tick)) = compound.last_shout {
                let age = self.game.level.tick.saturating_sub(tick) as f32 / RIPPLE_TICKS;
                ripple(batch, plot, from, SHOUT_RANGE, age, BLOOD);
            }
            let Some(target) = compound.intruder else { continue };
            let mut query = self.game.world.query_one::<(&Pose, &Intruder)>(target.entity);
            if let Ok((pose, state)) = query.get() {
                intruder(batch, plot, pose, state);
            }
        }
    }

    /// Rings the player, once there are other intruders to take for it.
    pub fn beacon(&self, batch: &mut Batch) {
        if let ([Some(plot), _, ..], Some(player)) =
            (self.plots, self.game.level.compounds[0].intruder)
        {
            batch.ring(plot.at(player.position), BODY * plot.scale + 7.0, 2.0, GOLD);
        }
    }

    /// Rings the guard under inspection and shows its route.
    pub fn selection(&self, batch: &mut Batch, guard: Entity) {
        let mut query = self.game.world.query_one::<(&Pose, &Post)>(guard);
        let Ok((pose, post)) = query.get() else { return };
        let Some(plot) = self.plots[post.compound as usize] else { return };
        let route = ROUTES[post.route as usize].map(|corner| plot.at(corner));
        for (i, &from) in route.iter().enumerate() {
            batch.line(from, route[(i + 1) % route.len()], 1.0, TEXT.with_alpha(0.16));
        }
        batch.ring(plot.at(pose.position), BODY * plot.scale + 6.0, 1.5, TEXT);
    }
}

fn body(batch: &mut Batch, plot: Plot, pose: &Pose, colour: Color) {
    let (centre, radius) = (plot.at(pose.position), BODY * plot.scale);
    let (ahead, side) = (pose.facing * radius, pose.facing.perp() * radius);
    batch.disc(centre, radius + 1.5, NIGHT);
    batch.disc(centre, radius, colour);
    if plot.scale >= CLOSE {
        for eye in [-0.36, 0.36] {
            batch.disc(centre + ahead * 0.48 + side * eye, radius * 0.2, NIGHT);
        }
    }
}

fn intruder(batch: &mut Batch, plot: Plot, pose: &Pose, state: &Intruder) {
    body(batch, plot, pose, if state.since_hurt < 10 { BLOOD } else { PLAYER });
    let swung = f32::from(state.since_strike) / 10.0;
    ripple(batch, plot, pose.position, STRIKE_RANGE, swung, PLAYER);

    let [from, landing] = state.stone;
    if let Some(landed) = state.since_throw.checked_sub(FLIGHT_TICKS) {
        ripple(batch, plot, landing, NOISE_RANGE, f32::from(landed) / RIPPLE_TICKS, GOLD);
    } else {
        let flown = f32::from(state.since_throw) / f32::from(FLIGHT_TICKS);
        let arc = Vec2::Y * 3.0 * flown * (1.0 - flown);
        batch.disc(plot.at(from.lerp(landing, flown) - arc), 0.14 * plot.scale, GOLD);
    }
}

/// A ring that spreads to `range` and fades as `age` goes from zero to one.
fn ripple(batch: &mut Batch, plot: Plot, centre: Vec2, range: f32, age: f32, colour: Color) {
    if age < 1.0 {
        let radius = range * plot.scale * (0.1 + 0.9 * age).sqrt();
        let width = (plot.scale * 0.1).max(1.0);
        batch.ring(plot.at(centre), radius, width, colour.with_alpha(0.8 * (1.0 - age)));
    }
}
