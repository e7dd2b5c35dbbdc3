//! Draws a chart as nested boxes and arrows.

use std::collections::BTreeMap;

use hecs_fsm::{Chart, Fsm, Machine, StateId, StateRef, debug::StateKind};
use macroquad::prelude::*;

use crate::layout::{self, Frame, Node, TITLE};
use crate::pen::{ACCENT, FAINT, GLOW, INK, PAPER, Pen, RULE, brief, mix};
use crate::route::Router;
use crate::traffic::Traffic;

/// Pixels between lattice points.
const PITCH: f32 = 6.0;
const INSET: f32 = 9.0;

struct Shape {
    id: StateId,
    name: String,
    frame: Frame,
    color: Color,
    initial: bool,
    marked: bool,
    parallel: bool,
    /// The edges of this state that have no arrow, as indices into [`Traffic::flows`].
    inner: Vec<usize>,
}

struct Arrow {
    from: StateId,
    corners: Vec<IVec2>,
    /// The edges that share this arrow.
    edges: Vec<usize>,
}

/// What stands out in one frame.
pub(crate) struct Highlights<'a> {
    pub traffic: &'a Traffic,
    pub active: &'a [StateId],
    pub hovered: Option<StateId>,
}

impl Highlights<'_> {
    fn glow(&self, edges: &[usize]) -> f32 {
        edges.iter().map(|&edge| self.traffic.flows[edge].glow).fold(0.0, f32::max)
    }
}

/// A chart laid out for one width.
pub(crate) struct Diagram {
    shapes: Vec<Shape>,
    arrows: Vec<Arrow>,
    pen: Pen,
    pub height: f32,
}

impl Diagram {
    pub fn new<M: Machine>(
        chart: &Chart<M>,
        width: f32,
        pen: Pen,
        colors: &[(StateRef, Color)],
    ) -> Self {
        let index: BTreeMap<_, _> = chart.states().map(|state| state.id).zip(0..).collect();
        let nodes = chart.states().map(|state| Node {
            parent: state.parent.map(|parent| index[&parent]),
            title: ((pen.width(&format!("{} 0000", state.name)) + 2.0 * INSET) / PITCH).ceil()
                as i32,
        });
        let layout = layout::layout(&nodes.collect::<Vec<_>>(), (width / PITCH) as i32);
        let color = |id| colors.iter().find(|(state, _)| chart.id(*state) == Some(id));
        let shapes = chart.states().zip(&layout.frames).map(|(state, &frame)| Shape {
            id: state.id,
            name: state.name.to_owned(),
            frame,
            color: color(state.id).map_or(ACCENT, |&(_, color)| color),
            initial: state.initial,
            marked: state.marked,
            parallel: state.kind == StateKind::Parallel,
            inner: Vec::new(),
        });
        let mut shapes: Vec<_> = shapes.collect();

        let mut links = BTreeMap::<_, Vec<_>>::new();
        for (number, edge) in chart.edges().enumerate() {
            let Some(from) = edge.source.map(|source| index[&source]) else { continue };
            let mut targets =
                edge.targets.iter().map(|to| index[to]).filter(|&to| to != from).peekable();
            if targets.peek().is_none() {
                shapes[from].inner.push(number);
            }
            targets.for_each(|to| links.entry((from, to)).or_default().push(number));
        }
        // Short arrows go first: they have the least choice of way.
        let mut links: Vec<_> = links.into_iter().collect();
        links.sort_by_key(|&((from, to), _)| from.abs_diff(to));
        let mut router = Router::new(&layout);
        let mut arrows = Vec::new();
        for ((from, to), edges) in links {
            match router.route(from, to) {
                Some(corners) => arrows.push(Arrow { from: shapes[from].id, corners, edges }),
                None => shapes[from].inner.extend(edges),
            }
        }
        Self { arrows, shapes, pen, height: layout.size.y as f32 * PITCH }
    }

    /// Whether `chart` has the states that were laid out.
    pub fn is_of<M: Machine>(&self, chart: &Chart<M>) -> bool {
        let drawn = self.shapes.iter().map(|s| (s.id, &*s.name, s.initial, s.marked, s.parallel));
        chart
            .states()
            .map(|s| (s.id, s.name, s.initial, s.marked, s.kind == StateKind::Parallel))
            .eq(drawn)
    }

    /// The innermost state at `point`, counted from the diagram's corner.
    pub fn state_at(&self, point: Vec2) -> Option<StateId> {
        let point = (point / PITCH).round().as_ivec2();
        Some(self.shapes.iter().rfind(|shape| shape.frame.contains(point))?.id)
    }

    pub fn draw<M: Machine>(&self, corner: Vec2, fsm: &Fsm<M>, highlights: &Highlights) {
        // Half a pixel puts one-pixel lines on a pixel instead of between two.
        let place = |point: IVec2| corner.round() + point.as_vec2() * PITCH + 0.5;
        let counts: Vec<_> = self.shapes.iter().map(|shape| fsm.population(shape.id)).collect();
        let top = fsm.chart().states().zip(&counts).filter(|(state, _)| state.parent.is_none());
        let everyone = top.map(|(_, count)| count).sum::<usize>().max(1);
        for (shape, &count) in self.shapes.iter().zip(&counts) {
            let (min, max) = (place(shape.frame.min), place(shape.frame.max));
            shape.draw(min, max, count as f32 / everyone as f32, highlights);
        }

        let brightness = |arrow: &Arrow| match highlights.hovered {
            Some(state) if state == arrow.from => 1.0,
            _ => highlights.glow(&arrow.edges),
        };
        let mut arrows: Vec<_> =
            self.arrows.iter().map(|arrow| (arrow, brightness(arrow))).collect();
        arrows.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (arrow, glow) in arrows {
            let corners: Vec<_> = arrow.corners.iter().map(|&point| place(point)).collect();
            draw_arrow(&corners, glow);
        }

        // Text uses another texture, so keeping it together saves a draw call for each state.
        for (shape, &count) in self.shapes.iter().zip(&counts) {
            let Frame { min, solid_max, .. } = shape.frame;
            let drop = if shape.frame.is_leaf() { TITLE as f32 * PITCH / 2.0 } else { 13.0 };
            let left = place(min) + vec2(INSET + 2.0, drop);
            let room = (solid_max.x - min.x) as f32 * PITCH - 2.0 * INSET;
            let ink = if count > 0 { [INK, shape.color] } else { [FAINT, FAINT] };
            self.pen.write_pair(&shape.name, &brief(count as u64), left, room, ink);
        }
    }
}

impl Shape {
    fn draw(&self, min: Vec2, max: Vec2, share: f32, highlights: &Highlights) {
        let (size, leaf) = (max - min, self.frame.is_leaf());
        let active = highlights.active.contains(&self.id);
        let border = match (active || highlights.hovered == Some(self.id), leaf) {
            (true, true) => INK,
            (true, false) => FAINT,
            (false, true) => mix(RULE, self.color, 0.45),
            (false, false) => RULE,
        };
        if leaf {
            let tint = if active { 0.3 } else { 0.09 };
            draw_rectangle(min.x, min.y, size.x, size.y, mix(PAPER, self.color, tint));
            draw_rectangle(min.x, max.y - 4.0, size.x * share, 4.0, self.color);
        } else {
            draw_rectangle(min.x, min.y, size.x, size.y, INK.with_alpha(0.02));
        }
        if self.initial {
            let drop = if leaf { size.y / 2.0 } else { 13.0 };
            draw_circle(min.x + 5.5, min.y + drop, 2.0, FAINT);
        }
        let border = mix(border, GLOW, 0.7 * highlights.glow(&self.inner));
        if !self.marked {
            let corner = vec2(max.x, min.y);
            draw_triangle(corner, corner - Vec2::X * 8.0, corner + Vec2::Y * 8.0, FAINT);
        }
        let corners = [min, vec2(max.x, min.y), max, vec2(min.x, max.y), min];
        for side in corners.windows(2) {
            let pieces =
                if self.parallel { (side[0].distance(side[1]) / 5.0) as u32 | 1 } else { 1 };
            let along = |piece| side[0].lerp(side[1], piece as f32 / pieces as f32);
            for piece in (0..pieces).step_by(2) {
                stroke(along(piece), along(piece + 1), 1.0, border);
            }
        }
    }
}

fn draw_arrow(corners: &[Vec2], glow: f32) {
    let [.., before, tip] = *corners else { return };
    let color = mix(mix(RULE, FAINT, 0.55), GLOW, glow);
    let back = (before - tip).normalize() * (7.0 + 2.0 * glow);
    for leg in corners.windows(2) {
        let end = if leg[1] == tip { tip + back * 0.5 } else { leg[1] };
        stroke(leg[0], end, 1.0 + 1.5 * glow, color);
    }
    draw_circle(corners[0].x, corners[0].y, 2.0 + glow, color);
    draw_triangle(tip, tip + back + back.perp() * 0.5, tip + back - back.perp() * 0.5, color);
}

/// An upright or level line with square ends, which meet cleanly at corners.
fn stroke(from: Vec2, to: Vec2, width: f32, color: Color) {
    let (min, size) = (from.min(to) - width / 2.0, (to - from).abs() + width);
    draw_rectangle(min.x, min.y, size.x, size.y, color);
}
