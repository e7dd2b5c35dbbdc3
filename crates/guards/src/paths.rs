//! Shortest ways round the walls of the [`plan`].

use std::sync::OnceLock;

use glam::{IVec2, U8Vec2, Vec2, ivec2};
use pathfinding::prelude::dijkstra_all;

use crate::plan::{self, HEIGHT, WIDTH};

const CELLS: usize = (WIDTH * HEIGHT) as usize;

/// For one destination, the cell to enter next from each cell.
type Field = Box<[U8Vec2; CELLS]>;

/// Compounds share one plan, so a search made for one guard serves every guard after it.
static FIELDS: [OnceLock<Field>; CELLS] = [const { OnceLock::new() }; CELLS];

/// The point to walk straight at, on the shortest way from `from` to `to`.
///
/// The first call for a destination cell searches the plan; later ones are a table look-up.
#[inline]
pub fn next_point(from: Vec2, to: Vec2) -> Vec2 {
    let goal = plan::cell(to);
    let field = FIELDS[index(goal)].get_or_init(|| search(goal));
    let next = field[index(plan::cell(from))].as_ivec2();
    if next == goal { to } else { plan::centre(next) }
}

#[inline]
fn index(cell: IVec2) -> usize {
    let cell = cell.clamp(IVec2::ZERO, ivec2(WIDTH - 1, HEIGHT - 1));
    (cell.y * WIDTH + cell.x) as usize
}

fn search(goal: IVec2) -> Field {
    let towards_goal = dijkstra_all(&goal, |&cell| neighbours(cell));
    Box::new(std::array::from_fn(|i| {
        let cell = ivec2(i as i32 % WIDTH, i as i32 / WIDTH);
        let next = towards_goal.get(&cell).map_or(cell, |&(next, _)| next);
        next.as_u8vec2()
    }))
}

/// The open cells around `cell` and their cost. A diagonal step may not cut a wall's corner.
fn neighbours(cell: IVec2) -> impl Iterator<Item = (IVec2, u32)> {
    (0..9)
        .map(|i| ivec2(i % 3 - 1, i / 3 - 1))
        .filter(move |&step| {
            let swept = [step, step * IVec2::X, step * IVec2::Y];
            step != IVec2::ZERO && !swept.iter().any(|&s| plan::is_wall(cell + s))
        })
        .map(move |step| (cell + step, if step.x * step.y == 0 { 10 } else { 14 }))
}
