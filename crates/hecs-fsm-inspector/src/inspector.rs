//! The panel.

use hecs::{Entity, World};
use hecs_fsm::{Fsm, Machine, StateRef};
use macroquad::prelude::*;

use crate::details::{self, Row, Tone};
use crate::diagram::{Diagram, Highlights};
use crate::pen::{ACCENT, FAINT, GLOW, INK, PAPER, Pen, RULE, mix};
use crate::traffic::Traffic;

const WIDTH: f32 = 432.0;
const MARGIN: f32 = 12.0;
/// The most of the window's height that the diagram takes. The text has the rest.
const DIAGRAM_SHARE: f32 = 0.65;

/// A panel down the right side of the window that shows one machine at work.
///
/// It lays the chart out when it first draws, and again when the machine has another chart.
pub struct Inspector {
    visible: bool,
    selected: Option<Entity>,
    pen: Pen,
    colors: Vec<(StateRef, Color)>,
    /// Pixels of the diagram, and rows of text, that are scrolled out of view.
    scroll: (f32, usize),
    chart: Option<(Diagram, Traffic)>,
}

impl Inspector {
    /// The width of the panel, in pixels.
    pub const WIDTH: f32 = WIDTH;

    /// A visible panel with no entity selected.
    pub fn new() -> Self {
        Self {
            visible: true,
            selected: None,
            pen: Pen(16),
            colors: Vec::new(),
            scroll: (0.0, 0),
            chart: None,
        }
    }

    /// Sets the size of the text. The default, 16, suits macroquad's built-in font.
    #[must_use]
    pub fn text_size(self, size: u16) -> Self {
        Self { pen: Pen(size), chart: None, ..self }
    }

    /// Gives states the colours that they have in the game, which makes the chart a legend too.
    #[must_use]
    pub fn colors(mut self, colors: impl IntoIterator<Item = (StateRef, Color)>) -> Self {
        self.set_colors(colors);
        self
    }

    /// Replaces the [`colors`](Self::colors), as after a change of chart.
    pub fn set_colors(&mut self, colors: impl IntoIterator<Item = (StateRef, Color)>) {
        (self.colors, self.chart) = (colors.into_iter().collect(), None);
    }

    /// Chooses the entity to show, or none.
    pub fn select(&mut self, entity: Option<Entity>) {
        self.selected = entity;
    }

    /// The entity that is shown.
    pub fn selected(&self) -> Option<Entity> {
        self.selected
    }

    /// Hides the panel, or shows it again.
    pub fn toggle(&mut self) {
        self.visible = !self.visible;
    }

    /// Shows or hides the panel.
    pub fn set_visible(&mut self, visible: bool) {
        self.visible = visible;
    }

    /// The pixels that the panel covers at the right of the window, or zero while it is hidden.
    /// A game can keep its view and its clicks out of them.
    pub fn width(&self) -> f32 {
        if self.visible { WIDTH } else { 0.0 }
    }

    /// Draws the panel and follows the mouse. Call it once a frame, with the default camera.
    ///
    /// The cost depends on the chart, the trace and the waiting mail, not on the number of entities.
    pub fn draw<M: Machine>(&mut self, fsm: &Fsm<M>, world: &World) {
        self.chart.take_if(|(diagram, traffic)| {
            !diagram.is_of(fsm.chart()) || !traffic.is_of(fsm.chart())
        });
        let (diagram, traffic) = self.chart.get_or_insert_with(|| {
            (Diagram::new(fsm.chart(), WIDTH, self.pen, &self.colors), Traffic::new(fsm))
        });
        traffic.update(fsm);
        if !self.visible {
            return;
        }
        let left = screen_width() - WIDTH;
        let divide = diagram.height.min(screen_height() * DIAGRAM_SHARE).round();
        let (corner, cursor) = (vec2(left, -self.scroll.0), Vec2::from(mouse_position()));
        let hovered = diagram.state_at(cursor - corner).filter(|_| cursor.y < divide);
        let found = self.selected.and_then(|entity| fsm.inspect(world, entity));
        let active: Vec<_> =
            found.iter().flat_map(|found| &found.states).map(|&(state, _)| state).collect();
        let rows = match (hovered, self.selected) {
            (Some(state), _) => details::state(fsm.chart(), traffic, state),
            (None, Some(entity)) => details::entity(fsm, world, entity),
            (None, None) => details::overview(fsm, traffic),
        };
        let rows = details::fit(rows, WIDTH - 2.0 * MARGIN, |text| self.pen.width(text));

        draw_rectangle(left, 0.0, WIDTH, divide, PAPER);
        diagram.draw(corner, fsm, &Highlights { traffic, active: &active, hovered });
        draw_rectangle(left, divide, WIDTH, screen_height() - divide, PAPER);
        draw_rectangle(left, divide, WIDTH, 1.0, RULE);
        draw_rectangle(left, 0.0, 1.0, screen_height(), RULE);
        let fitting = ((screen_height() - divide) / self.pen.line_height()) as usize;
        let hidden = self.scroll.1.min(rows.len().saturating_sub(fitting.saturating_sub(3).max(1)));
        draw_rows(self.pen, &rows[hidden..], vec2(left + MARGIN, divide + MARGIN));

        // Platforms disagree on the size of a notch.
        let down = if cursor.x >= left { -mouse_wheel().1.clamp(-1.0, 1.0) } else { 0.0 };
        let (pixels, lines) = if cursor.y < divide { (down * 60.0, 0.0) } else { (0.0, down) };
        self.scroll = (
            (self.scroll.0 + pixels).clamp(0.0, diagram.height - divide.min(diagram.height)),
            hidden.saturating_add_signed(lines.round() as isize),
        );
    }
}

impl Default for Inspector {
    fn default() -> Self {
        Self::new()
    }
}

fn draw_rows(pen: Pen, rows: &[Row], mut left: Vec2) {
    for Row(text, value, tone) in rows {
        let colors = match *tone {
            Tone::Heading => {
                left.y += 6.0;
                [ACCENT, FAINT]
            }
            Tone::Plain => [INK, FAINT],
            Tone::Faint => [FAINT, FAINT],
            Tone::Lit(glow) => [mix(FAINT, GLOW, glow); 2],
        };
        pen.write_pair(text, value, left, WIDTH - 2.0 * MARGIN, colors);
        left.y += pen.line_height();
    }
}
