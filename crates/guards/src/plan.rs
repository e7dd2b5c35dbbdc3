//! The floor plan that every compound shares: walls, landmarks, patrol routes and lines of sight.
//!
//! A cell is one metre square, and positions count from the compound's top left corner.

use glam::{IVec2, Vec2, vec2};

/// Cells from west to east.
pub const WIDTH: i32 = 36;
/// Cells from north to south.
pub const HEIGHT: i32 = 24;
/// Where an intruder comes in.
pub const ENTRANCE: Vec2 = vec2(2.5, 21.5);
/// What an intruder is after.
pub const VAULT: Vec2 = vec2(33.5, 2.5);
/// Where a dead guard's relief comes in.
pub const BARRACKS: Vec2 = vec2(33.5, 21.5);
/// The radius of anyone's body.
pub const BODY: f32 = 0.36;

/// One closed patrol route per guard, with no wall between a corner and the next.
pub const ROUTES: [[Vec2; 4]; 10] = [
    circuit(12, 17, 23, 21),
    circuit(14, 13, 2, 10),
    circuit(26, 2, 31, 6),
    circuit(19, 10, 33, 13),
    circuit(11, 2, 22, 6),
    circuit(7, 2, 2, 6),
    circuit(27, 21, 32, 17),
    circuit(16, 4, 18, 19),
    circuit(25, 14, 9, 9),
    circuit(23, 1, 10, 7),
];

const CELLS: &[u8] = include_bytes!("plan.txt");
/// The length of a line of `plan.txt`, whichever line ending the checkout gave it.
const LINE: usize = CELLS.len() / HEIGHT as usize;

const fn circuit(x0: u8, y0: u8, x1: u8, y1: u8) -> [Vec2; 4] {
    let (x0, y0) = (x0 as f32 + 0.5, y0 as f32 + 0.5);
    let (x1, y1) = (x1 as f32 + 0.5, y1 as f32 + 0.5);
    [vec2(x0, y0), vec2(x1, y0), vec2(x1, y1), vec2(x0, y1)]
}

/// The cell that holds `point`.
#[inline]
pub fn cell(point: Vec2) -> IVec2 {
    // Truncating is enough: the outer wall keeps everything well away from negative coordinates.
    point.as_ivec2()
}

/// The middle of `cell`.
#[inline]
pub fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}

/// Whether `cell` is solid. Everything outside the plan is.
#[inline]
pub fn is_wall(cell: IVec2) -> bool {
    let inside = (0..WIDTH).contains(&cell.x) && (0..HEIGHT).contains(&cell.y);
    !inside || CELLS[cell.y as usize * LINE + cell.x as usize] == b'#'
}

/// How far a ray from `from` along the unit vector `direction` gets before a wall, up to `limit`.
pub fn ray(from: Vec2, direction: Vec2, limit: f32) -> f32 {
    let mut at = cell(from);
    let step = direction.signum().as_ivec2();
    // The floor keeps a ray along an axis from computing zero times infinity.
    let per_cell = direction.abs().max(Vec2::splat(1e-9)).recip();
    let border = at + step.max(IVec2::ZERO);
    let mut crossing = (border.as_vec2() - from).abs() * per_cell;
    loop {
        let axis = usize::from(crossing.y < crossing.x);
        let travelled = crossing[axis];
        at[axis] += step[axis];
        if travelled >= limit || is_wall(at) {
            return travelled.min(limit);
        }
        crossing[axis] += per_cell[axis];
    }
}

/// Whether no wall stands between two points.
pub fn in_line_of_sight(from: Vec2, to: Vec2) -> bool {
    let (direction, distance) = (to - from).normalize_and_length();
    ray(from, direction, distance) >= distance
}

/// Moves a body by a `stride` shorter than a cell, sliding along any wall in the way.
pub fn slide(mut position: Vec2, stride: Vec2) -> Vec2 {
    for along in [Vec2::X, Vec2::Y] {
        let moved = position + stride * along;
        let corners = [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)];
        if !corners.iter().any(|&c| is_wall(cell(moved + c * BODY))) {
            position = moved;
        }
    }
    position
}
