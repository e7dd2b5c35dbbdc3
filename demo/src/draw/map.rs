//! Floors, walls and vaults.

use std::sync::LazyLock;

use glam::{Vec2, ivec2, vec2};
use guards::Level;
use guards::plan::{self, HEIGHT, WIDTH};

use super::batch::Batch;
use super::palette::{FLOOR, GOLD, SEAM, WALL, WALL_FACE};
use crate::camera::{Area, Camera};

/// A compound's size in metres.
pub const COMPOUND: Vec2 = vec2(WIDTH as f32, HEIGHT as f32);
/// From this many pixels to a metre, things are drawn in full.
pub const CLOSE: f32 = 9.0;
/// Below this many, walls would only shimmer.
pub const FAR: f32 = 1.6;

/// The walls, as runs of cells along each row.
static WALLS: LazyLock<Vec<Area>> = LazyLock::new(|| {
    let cells: Vec<_> = (0..WIDTH * HEIGHT)
        .map(|i| ivec2(i % WIDTH, i / WIDTH))
        .filter(|&cell| plan::is_wall(cell))
        .collect();
    cells
        .chunk_by(|&a, &b| b - a == ivec2(1, 0))
        .map(|run| Area { min: run[0].as_vec2(), max: run[run.len() - 1].as_vec2() + 1.0 })
        .collect()
});

/// The whole map, in metres.
pub fn extent(level: &Level) -> Area {
    let rows = (level.compounds.len() as u32).div_ceil(level.columns());
    Area { min: Vec2::ZERO, max: vec2(level.columns() as f32, rows as f32) * COMPOUND }
}

/// One compound as it lies on the screen.
#[derive(Clone, Copy)]
pub struct Plot {
    corner: Vec2,
    /// Pixels to a metre.
    pub scale: f32,
}

impl Plot {
    /// Each compound's plot, or `None` where it is out of view.
    pub fn all(level: &Level, camera: &Camera) -> Vec<Option<Self>> {
        let (view, scale) = (camera.viewport, camera.scale());
        let corners = Area { min: view.min - COMPOUND * scale, max: view.max };
        (0..level.compounds.len() as u32)
            .map(|compound| camera.to_screen(level.origin(compound)))
            .map(|corner| corners.contains(corner).then_some(Self { corner, scale }))
            .collect()
    }

    /// The pixel for a point of the compound.
    pub fn at(self, point: Vec2) -> Vec2 {
        self.corner + point * self.scale
    }
}

pub fn floor(batch: &mut Batch, plot: Plot) {
    batch.rectangle(plot.at(Vec2::ONE), plot.at(COMPOUND - 1.0), FLOOR);
    if plot.scale >= CLOSE {
        for x in (1..WIDTH).map(|x| x as f32) {
            batch.line(plot.at(vec2(x, 0.0)), plot.at(COMPOUND.with_x(x)), 1.0, SEAM);
        }
        for y in (1..HEIGHT).map(|y| y as f32) {
            batch.line(plot.at(vec2(0.0, y)), plot.at(COMPOUND.with_y(y)), 1.0, SEAM);
        }
    }
}

pub fn walls(batch: &mut Batch, plot: Plot) {
    if plot.scale < FAR {
        return;
    }
    // A wall's top is drawn a little north of its foot, which shows its south face.
    let height = Vec2::Y * 0.22;
    if plot.scale >= CLOSE {
        for wall in WALLS.iter() {
            batch.rectangle(plot.at(wall.min), plot.at(wall.max), WALL_FACE);
        }
    }
    let colour = if plot.scale >= CLOSE { WALL } else { WALL_FACE };
    for wall in WALLS.iter() {
        batch.rectangle(plot.at(wall.min - height), plot.at(wall.max - height), colour);
    }
}

pub fn vault(batch: &mut Batch, plot: Plot) {
    if plot.scale >= CLOSE {
        let centre = plot.at(plan::VAULT);
        batch.disc(centre, 0.8 * plot.scale, GOLD.with_alpha(0.15));
        batch.ring(centre, 0.8 * plot.scale, 1.5, GOLD);
        let gem = [(0.0, 0.45), (-0.45, -0.1), (-0.25, -0.35), (0.25, -0.35), (0.45, -0.1)];
        batch.polygon(gem.map(|point| centre + Vec2::from(point) * plot.scale), GOLD);
    }
}
