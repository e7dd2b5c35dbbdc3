//! Finds a way for each arrow between the boxes of a [`Layout`].

use macroquad::math::{IVec2, ivec2};
use pathfinding::prelude::astar;

use crate::layout::{Frame, Layout};

const STEP: u32 = 2;
const BEND: u32 = 7;
/// Paid for each point on a border or another arrow: crossing is cheap, following is dear.
const OVERLAP: u32 = 14;
const BESIDE: u32 = 3;
/// Boxes further apart than this are never on screen together, and cost the most to join.
const FARTHEST: i32 = 90;

/// A point of an arrow and the direction that it was reached in; `None` before the arrow begins.
type Head = Option<(IVec2, IVec2)>;

/// Routes arrows one by one, each keeping clear of those before it.
pub(crate) struct Router<'a> {
    layout: &'a Layout,
    /// The price of each lattice point, or `None` where no arrow may go.
    tolls: Vec<Option<u32>>,
}

impl<'a> Router<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let tolls = vec![Some(0); ((layout.size.x + 1) * (layout.size.y + 1)) as usize];
        let mut router = Self { layout, tolls };
        for frame in &layout.frames {
            ports(frame).for_each(|(point, outwards)| router.occupy(point, outwards));
            for y in frame.min.y..=frame.solid_max.y {
                for x in frame.min.x..=frame.solid_max.x {
                    if let Some(index) = router.index(ivec2(x, y)) {
                        router.tolls[index] = None;
                    }
                }
            }
        }
        router
    }

    /// The corners of an arrow from the border of one box to the border of another, or `None`
    /// if they are too far apart.
    pub fn route(&mut self, from: usize, to: usize) -> Option<Vec<IVec2>> {
        let (from, to) = (&self.layout.frames[from], &self.layout.frames[to]);
        if (from.min.y - to.max.y).max(to.min.y - from.max.y) > FARTHEST {
            return None;
        }
        let remaining = |head: &Head| {
            head.map_or(0, |(point, _)| {
                let away = (point - point.clamp(to.min, to.max)).abs();
                (away.x + away.y) as u32 * STEP
            })
        };
        let arrived = |head: &Head| head.is_some_and(|(point, _)| to.is_border(point));
        let moves = |head: &Head| self.moves(*head, from, to);
        let (path, _) = astar(&None, moves, remaining, arrived)?;

        let path: Vec<_> = path.into_iter().flatten().collect();
        let bends = path.windows(2).filter(|pair| pair[0].1 != pair[1].1);
        let mut corners = vec![path[0].0 - path[0].1];
        corners.extend(bends.map(|pair| pair[0].0));
        corners.extend(path.last().map(|&(point, _)| point));
        for &(point, direction) in &path {
            self.occupy(point, direction.perp());
        }
        // Two tails back to back on one border would read as a single arrow.
        let (tail, direction) = path[0];
        for offset in -2..=2 {
            self.occupy(tail - direction * 2 + direction.perp() * offset, direction.perp());
        }
        Some(corners)
    }

    fn moves(&self, head: Head, from: &Frame, to: &Frame) -> Vec<(Head, u32)> {
        let enter = |point: IVec2, direction: IVec2, cost: u32| {
            let toll = if to.is_border(point) {
                off_centre(to, point)?
            } else {
                self.tolls[self.index(point)?]?
            };
            Some((Some((point, direction)), STEP + cost + toll))
        };
        match head {
            None => {
                let inwards = from.contains(to.min) && from.contains(to.max);
                ports(from)
                    .filter_map(|(point, outwards)| {
                        let direction = if inwards { -outwards } else { outwards };
                        enter(point + direction, direction, off_centre(from, point)?)
                    })
                    .collect()
            }
            Some((point, ahead)) => [(ahead, 0), (ahead.perp(), BEND), (-ahead.perp(), BEND)]
                .into_iter()
                // An arrowhead needs a straight run behind it.
                .filter(|&(direction, _)| direction == ahead || !to.is_border(point + direction))
                .filter_map(|(direction, cost)| enter(point + direction, direction, cost))
                .collect(),
        }
    }

    /// Raises the price of a point on a line, and of the points to either `side`.
    fn occupy(&mut self, point: IVec2, side: IVec2) {
        for (point, rise) in [(point, OVERLAP), (point + side, BESIDE), (point - side, BESIDE)] {
            if let Some(toll) = self.index(point).and_then(|i| self.tolls[i].as_mut()) {
                // Capped, or a crowded chart would make every search cover the whole lattice.
                *toll = (*toll + rise).min(OVERLAP + BESIDE);
            }
        }
    }

    fn index(&self, point: IVec2) -> Option<usize> {
        let size = self.layout.size;
        // An arrow on the outermost line would be lost in the panel's edge.
        let inside = point.cmpgt(IVec2::ZERO).all() && point.cmplt(size).all();
        inside.then(|| (point.y * (size.x + 1) + point.x) as usize)
    }
}

/// Every point on the border of `frame` but its corners, with the direction that leads out.
fn ports(&Frame { min, max, .. }: &Frame) -> impl Iterator<Item = (IVec2, IVec2)> {
    let across = (min.x + 1..max.x)
        .flat_map(move |x| [(ivec2(x, min.y), IVec2::NEG_Y), (ivec2(x, max.y), IVec2::Y)]);
    let down = (min.y + 1..max.y)
        .flat_map(move |y| [(ivec2(min.x, y), IVec2::NEG_X), (ivec2(max.x, y), IVec2::X)]);
    across.chain(down)
}

/// The price of meeting the border of `frame` at `point`, or `None` at a corner.
fn off_centre(frame: &Frame, point: IVec2) -> Option<u32> {
    let edges = point.cmpeq(frame.min) | point.cmpeq(frame.max);
    let offset = (point * 2 - frame.min - frame.max).abs();
    let along = IVec2::select(edges, IVec2::ZERO, offset).max_element() as u32;
    (!edges.all()).then_some(along / if frame.is_leaf() { 3 } else { 12 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{layout, tests::tree};

    #[test]
    fn arrows_join_their_boxes_and_cross_no_other_leaf() {
        let mut rng = fastrand::Rng::with_seed(2);
        let layout = layout(&tree(12, &mut rng), 66);
        let mut router = Router::new(&layout);
        for from in 0..12 {
            let to = (from + rng.usize(1..12)) % 12;
            let corners = router.route(from, to).unwrap();
            assert!(layout.frames[from].is_border(corners[0]));
            assert!(layout.frames[to].is_border(corners[corners.len() - 1]));
            assert!(corners.iter().all(|corner| (1..layout.size.x).contains(&corner.x)));
            for leg in corners.windows(2) {
                assert!(leg[0].cmpeq(leg[1]).any(), "a slanted leg: {leg:?}");
                let (min, max) = (leg[0].min(leg[1]), leg[0].max(leg[1]));
                for leaf in layout.frames.iter().filter(|frame| frame.is_leaf()) {
                    assert!((max.cmple(leaf.min) | min.cmpge(leaf.max)).any());
                }
            }
        }
    }
}
