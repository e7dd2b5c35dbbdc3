//! Puts a frame together: the map, the bars and the inspector.

use glam::{Vec2, vec2};
use guards::components::{Pose, Post};
use guards::{Game, Level};
use hecs::Entity;
use hecs_fsm::Traced;
use hecs_fsm_inspector::Inspector;
use macroquad::window::{clear_background, screen_height, screen_width};

use crate::camera::{Area, Camera};
use crate::controls::{HELP, SHORT_HELP};
use crate::draw::batch::Batch;
use crate::draw::figures::Figures;
use crate::draw::hud::{self, Bar};
use crate::draw::map::{self, CLOSE, COMPOUND, Plot};
use crate::draw::notice::Notice;
use crate::draw::palette;
use crate::play::{Meter, Play};
use crate::screens::Screen;
use crate::stopwatch::Stopwatch;

/// The narrowest map that the inspector stands beside without being asked.
const LEAST_MAP: f32 = 440.0;
/// The most of the window's height that the list of keys takes from the map without being asked.
const HELP_SHARE: f32 = 0.17;

/// What the window shows, apart from the game itself.
pub struct View {
    pub camera: Camera,
    pub inspector: Inspector,
    /// Whether the player wants the inspector. Until asked, it shows where there is room.
    wants_inspector: Option<bool>,
    /// The same for the full list of keys.
    wants_help: Option<bool>,
    /// Word of the latest edit to the chart.
    pub notice: Option<Notice>,
    batch: Batch,
    drawing: Meter,
    /// The time between frames. Only live play notes it: a capture has no frame rate.
    pub frame: Meter,
}

impl View {
    pub fn new(game: &Game) -> Self {
        let mut view = Self {
            camera: Camera::default(),
            inspector: Inspector::new().text_size(13),
            wants_inspector: None,
            wants_help: None,
            notice: None,
            batch: Batch::new(),
            drawing: Meter::default(),
            frame: Meter::default(),
        };
        view.show_all(&game.level);
        view.recolour(game);
        view
    }

    /// Gives the inspector the colours that the guards have under the game's chart.
    pub fn recolour(&mut self, game: &Game) {
        let looks = palette::looks(game.fsm.chart());
        self.inspector.set_colors(looks.map(|(state, look)| (state.into(), look.colour)));
    }

    pub fn show_all(&mut self, level: &Level) {
        self.show(map::extent(level).max, level);
    }

    pub fn show_player(&mut self, level: &Level) {
        self.show(COMPOUND, level);
    }

    fn show(&mut self, size: Vec2, level: &Level) {
        let subject = Area { min: Vec2::splat(-0.5), max: size + 0.5 };
        self.camera.frame(subject, map::extent(level));
    }

    /// The guard nearest to a point of the map, if one is near enough to have been meant.
    pub fn pick(&self, game: &Game, point: Vec2) -> Option<Entity> {
        let slack = (16.0 / self.camera.scale()).max(1.2);
        let mut guards = game.world.query::<(Entity, &Pose, &Post)>();
        let distances = guards.iter().map(|(guard, pose, post)| {
            (guard, point.distance(game.level.origin(post.compound) + pose.position))
        });
        let (guard, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance <= slack).then_some(guard)
    }

    /// Shows `guard` in the inspector. A small garrison is all traced, so a guard has a past when
    /// it is first clicked; a crowd would flood the trace.
    pub fn inspect(&mut self, play: &mut Play, guard: Option<Entity>) {
        self.inspector.select(guard);
        play.trace(match guard {
            _ if play.game.level.roster().len() <= 1000 => Traced::Everyone,
            Some(guard) => Traced::Only(vec![guard]),
            None => Traced::Nobody,
        });
    }

    pub fn toggle_inspector(&mut self) {
        self.wants_inspector = Some(!self.shows_inspector());
    }

    pub fn toggle_help(&mut self) {
        self.wants_help = Some(!self.shows_help());
    }

    fn shows_inspector(&self) -> bool {
        let room = screen_width() - Inspector::WIDTH >= LEAST_MAP;
        self.wants_inspector.unwrap_or(room)
    }

    fn shows_help(&self) -> bool {
        let width = screen_width() - self.inspector.width();
        let spare = screen_height() * (1.0 - HELP_SHARE) - width * COMPOUND.y / COMPOUND.x;
        let room = screen_height() * HELP_SHARE + spare.max(0.0) / 2.0;
        self.wants_help.unwrap_or(Bar::keys(&HELP, width).height <= room)
    }

    pub fn draw(&mut self, play: &Play, screen: Screen) {
        let began = Stopwatch::start();
        self.inspector.set_visible(self.shows_inspector());
        let size = vec2(screen_width() - self.inspector.width(), screen_height());
        let top = Bar::readings(play, self.drawing, self.frame, size.x);
        let bottom = Bar::keys(if self.shows_help() { &HELP } else { &SHORT_HELP }, size.x);
        let between = Area { min: Vec2::Y * top.height, max: size - Vec2::Y * bottom.height };
        self.notice.take_if(|notice| notice.is_stale());
        let trouble = play.trouble.as_ref().map(|error| {
            let text = error.to_string();
            Notice::bad(format!("The chart had a fault.\n{}", text.lines().next().unwrap_or("")))
        });
        let lasting = self.notice.as_ref().or(trouble.as_ref()).filter(|notice| notice.lasts());
        let taken = lasting.map_or(0.0, |notice| notice.height(between));
        self.camera.viewport = Area { max: between.max - Vec2::Y * taken, ..between };

        clear_background(palette::NIGHT);
        self.draw_game(&play.game);
        hud::screen(screen, self.camera.viewport);
        if let Some(notice) = self.notice.as_ref().or(trouble.as_ref()) {
            notice.draw(between);
        }
        top.draw(0.0);
        hud::health(play);
        bottom.draw(between.max.y);
        self.inspector.draw(&play.game.fsm, &play.game.world);
        self.drawing.note(began.elapsed());
    }

    fn draw_game(&mut self, game: &Game) {
        let (batch, close) = (&mut self.batch, self.camera.scale() >= CLOSE);
        let plots = Plot::all(&game.level, &self.camera);
        let figures = Figures::new(game, &plots);
        plots.iter().flatten().for_each(|&plot| map::floor(batch, plot));
        if close {
            figures.cones(batch);
        }
        for &plot in plots.iter().flatten() {
            map::walls(batch, plot);
            map::vault(batch, plot);
        }
        if close {
            figures.guards(batch);
        } else {
            figures.crowd(batch);
        }
        figures.intruders(batch);
        figures.beacon(batch);
        if let Some(guard) = self.inspector.selected() {
            figures.selection(batch, guard);
        }
        batch.flush();
        if close {
            figures.signs();
        }
    }
}
