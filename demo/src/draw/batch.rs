//! Collects flat shapes into one reused mesh, so that a crowd takes a few draw calls.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};
use macroquad::color::Color;
use macroquad::models::{Mesh, Vertex, draw_mesh};

/// Vertices in a draw call: as many as 16-bit indices can name.
pub const VERTICES: usize = 1 << 16;
/// Indices in a draw call. A fan has fewer than three for each vertex.
pub const INDICES: usize = 3 * VERTICES;

/// Shapes in pixels, drawn in the order given.
pub struct Batch(Mesh);

impl Batch {
    pub fn new() -> Self {
        Self(Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None })
    }

    /// A polygon whose whole outline can be seen from its first point. At most 256 points.
    pub fn fan(&mut self, points: impl IntoIterator<Item = (Vec2, Color)>) {
        if self.0.vertices.len() + 256 >= VERTICES {
            self.flush();
        }
        let Mesh { vertices, indices, .. } = &mut self.0;
        let first = vertices.len() as u16;
        let vertex = |(at, colour): (Vec2, Color)| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, colour);
        vertices.extend(points.into_iter().map(vertex));
        indices.extend((first + 2..vertices.len() as u16).flat_map(|i| [first, i - 1, i]));
    }

    pub fn polygon(&mut self, points: impl IntoIterator<Item = Vec2>, colour: Color) {
        self.fan(points.into_iter().map(|point| (point, colour)));
    }

    pub fn rectangle(&mut self, min: Vec2, max: Vec2, colour: Color) {
        self.polygon([min, vec2(max.x, min.y), max, vec2(min.x, max.y)], colour);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Color) {
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.polygon([from + side, to + side, to - side, from - side], colour);
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Color) {
        self.polygon(spokes(radius).map(|spoke| centre + spoke * radius), colour);
    }

    pub fn ring(&mut self, centre: Vec2, radius: f32, width: f32, colour: Color) {
        let (inner, outer) = (radius - width / 2.0, radius + width / 2.0);
        for (a, b) in spokes(radius).zip(spokes(radius).skip(1)) {
            let corners = [a * inner, a * outer, b * outer, b * inner];
            self.polygon(corners.map(|corner| centre + corner), colour);
        }
    }

    /// Hands everything so far to macroquad.
    pub fn flush(&mut self) {
        draw_mesh(&self.0);
        self.0.vertices.clear();
        self.0.indices.clear();
    }
}

/// Unit vectors once round, the first repeated: enough of them to look round at `radius` pixels.
fn spokes(radius: f32) -> impl Iterator<Item = Vec2> {
    let count = (radius.sqrt() * 6.0).clamp(6.0, 96.0) as usize;
    let turn = Vec2::from_angle(TAU / count as f32);
    std::iter::successors(Some(Vec2::X), move |&spoke| Some(turn.rotate(spoke))).take(count + 1)
}
