//! The view onto the map. Drawing is in pixels throughout, so this is the only conversion.

use glam::Vec2;

/// Pixels to a metre, at the closest.
const MAX_ZOOM: f32 = 90.0;

/// A rectangle, in metres or in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn centre(&self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

/// Shows part of the map in part of the window.
#[derive(Default)]
pub struct Camera {
    /// The pixels that the map is drawn to.
    pub viewport: Area,
    map: Area,
    /// The metres that are kept in view however the window is resized.
    subject: Area,
}

impl Camera {
    /// Shows the whole of `subject`, on a map that panning may not leave.
    pub fn frame(&mut self, subject: Area, map: Area) {
        (self.subject, self.map) = (subject, map);
    }

    /// Pixels to a metre.
    pub fn scale(&self) -> f32 {
        (self.viewport.size().max(Vec2::ONE) / self.subject.size()).min_element()
    }

    pub fn to_screen(&self, point: Vec2) -> Vec2 {
        (point - self.subject.centre()) * self.scale() + self.viewport.centre()
    }

    pub fn to_map(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.viewport.centre()) / self.scale() + self.subject.centre()
    }

    /// Drags the map by `pixels`.
    pub fn pan(&mut self, pixels: Vec2) {
        let centre = self.subject.centre();
        let shift = (centre - pixels / self.scale()).clamp(self.map.min, self.map.max) - centre;
        self.subject.min += shift;
        self.subject.max += shift;
    }

    /// Magnifies by `factor`, keeping the point under `pixel` still.
    pub fn zoom(&mut self, factor: f32, pixel: Vec2) {
        let farthest = 0.7 * (self.subject.size() / self.map.size()).min_element();
        let factor = factor.min(MAX_ZOOM / self.scale()).max(farthest);
        let pivot = self.to_map(pixel);
        self.subject.min = pivot + (self.subject.min - pivot) / factor;
        self.subject.max = pivot + (self.subject.max - pivot) / factor;
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn camera() -> Camera {
        let area = |x, y| Area { min: Vec2::ZERO, max: vec2(x, y) };
        Camera { viewport: area(800.0, 600.0), map: area(360.0, 240.0), subject: area(36.0, 24.0) }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_cursor() {
        let (mut camera, cursor) = (camera(), vec2(100.0, 450.0));
        let (point, scale) = (camera.to_map(cursor), camera.scale());
        camera.zoom(2.0, cursor);
        assert!(camera.to_screen(point).distance(cursor) < 0.01);
        assert!((camera.scale() / scale - 2.0).abs() < 0.001);
    }

    #[test]
    fn panning_stops_at_the_edge_of_the_map() {
        let mut camera = camera();
        camera.pan(Vec2::splat(-1e6));
        assert_eq!(camera.to_map(camera.viewport.centre()), camera.map.max);
    }
}
