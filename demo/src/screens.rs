//! Title, playing, paused and game over: a second machine, with one entity.

use std::time::Duration;

use guards::{GameError, Outcome};
use hecs::{Entity, World};
use hecs_fsm::{BuildError, Chart, Cx, Fsm, Machine, Start};

use crate::play::{Action, Play};

/// What a key asks for. The screen that is showing decides what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Confirm,
    Back,
    Pause,
    Step,
    Rewind,
    /// The rewind key came up.
    Release,
    /// A game was swapped in, and should be played as it stands.
    NewGame,
    /// The chart was edited, and nothing should hide the guards.
    Edited,
}

#[derive(Default)]
struct Title;
#[derive(Default)]
struct Card;
#[derive(Default)]
struct Uncovered;
#[derive(Default)]
struct InGame;
#[derive(Default)]
struct Playing;
#[derive(Default)]
struct Paused;
#[derive(Default)]
struct GameOver;
#[derive(Default)]
struct Rewinding;

struct Flow;

impl Machine for Flow {
    type Context<'a> = Play;
}

fn chart() -> Result<Chart<Flow>, BuildError> {
    use Command::*;
    Chart::builder()
        .state::<Title>(|s| {
            s.update(|cx| act(cx, |play| play.catch_up(Play::step_scripted)));
            s.on_value(Confirm).run(|cx, _| act(cx, Play::restart)).to::<Playing>();
            s.on_value(NewGame).to::<Playing>();
            s.state::<Card>(|s| _ = s.on_value(Edited).to::<Uncovered>());
            s.state::<Uncovered>(|s| _ = s.on_value(Back).to::<Card>());
        })
        .state::<InGame>(|s| {
            s.on_value(NewGame).to::<Playing>().reenter();
            s.on_value(Back).to::<Title>();
            s.on_value(Rewind).push::<Rewinding>();
            s.state::<Playing>(|s| {
                s.update(|cx| act(cx, |play| play.catch_up(Play::step)));
                s.on_value(Pause).to::<Paused>();
                s.on_value(Step).to::<Paused>();
                s.poll().guard(is_over).to::<GameOver>();
            });
            s.state::<Paused>(|s| {
                s.on_value(Step).run(|cx, _| act(cx, Play::step));
                s.on_value(Pause).to::<Playing>();
                s.poll().guard(is_over).to::<GameOver>();
            });
            s.state::<GameOver>(|s| {
                s.on_value(Confirm).run(|cx, _| act(cx, Play::restart)).to::<Playing>();
                s.always().guard(|cx| !is_over(cx)).to::<Playing>();
            });
            s.state::<Rewinding>(|s| {
                s.update(|cx| act(cx, |play| play.catch_up(Play::rewind)));
                s.on_value(Rewind); // Already rewinding.
                s.on_value(Release).pop();
            });
        })
        .build()
}

fn act(cx: &mut Cx<Flow>, action: Action) {
    cx.context.attempt(action);
}

fn is_over(cx: &mut Cx<Flow>) -> bool {
    cx.context.game.outcome().is_some()
}

/// What to lay over the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Title,
    /// The game behind the title, with the card taken away.
    Script,
    Playing,
    Paused,
    Rewinding,
    GameOver(Outcome),
}

/// The running machine. It has its own world, which a rewind of the game's leaves alone.
pub struct Screens {
    world: World,
    fsm: Fsm<Flow>,
    entity: Entity,
}

impl Screens {
    pub fn new() -> Result<Self, GameError> {
        let mut world = World::new();
        let entity = world.spawn((Start::<Flow>::default(),));
        Ok(Self { world, fsm: Fsm::new(chart()?), entity })
    }

    pub fn send(&mut self, command: Command) {
        self.fsm.send(self.entity, command);
    }

    /// Handles the commands sent, and moves `play` on by a frame that took `dt`.
    pub fn tick(&mut self, play: &mut Play, dt: Duration) -> Result<Screen, GameError> {
        play.owe(dt);
        self.fsm.tick(&mut self.world, play, dt)?;
        Ok(match play.game.outcome() {
            _ if self.shows::<Card>() => Screen::Title,
            _ if self.shows::<Uncovered>() => Screen::Script,
            _ if self.shows::<Paused>() => Screen::Paused,
            _ if self.shows::<Rewinding>() => Screen::Rewinding,
            Some(outcome) if self.shows::<GameOver>() => Screen::GameOver(outcome),
            _ => Screen::Playing,
        })
    }

    fn shows<S: hecs::Component>(&self) -> bool {
        self.world.satisfies::<&S>(self.entity)
    }
}

#[cfg(test)]
mod tests {
    use guards::{Game, STEP};
    use hecs_fsm::StateRef;

    use super::*;

    struct Player(Screens, Play);

    impl Player {
        /// Past the title, with one tick played.
        fn new(guards: u32) -> Self {
            let play = Play::new(Game::new(guards, 1).unwrap()).unwrap();
            let mut player = Self(Screens::new().unwrap(), play);
            assert_eq!(player.wait(5), (Screen::Title, 5));
            assert_eq!(player.press(Command::Confirm), (Screen::Playing, 1));
            player
        }

        fn press(&mut self, command: Command) -> (Screen, u64) {
            self.0.send(command);
            self.wait(1)
        }

        /// The screen and the game's tick after some frames.
        fn wait(&mut self, frames: u32) -> (Screen, u64) {
            let screens = (0..frames).map(|_| self.0.tick(&mut self.1, STEP).unwrap());
            (screens.last().unwrap(), self.1.game.level.tick)
        }
    }

    #[test]
    fn a_paused_game_moves_one_tick_for_each_step() {
        let mut player = Player::new(10);
        player.press(Command::Pause);
        assert_eq!(player.wait(30), (Screen::Paused, 1));
        assert_eq!(player.press(Command::Step), (Screen::Paused, 2));
        assert_eq!(player.press(Command::Pause), (Screen::Playing, 3));
    }

    #[test]
    fn rewinding_returns_to_the_very_same_game_and_to_the_screen_it_began_on() {
        let mut player = Player::new(10);
        player.wait(19);
        let earlier = player.1.game.checksum().unwrap();
        player.wait(10);
        player.press(Command::Pause);
        player.press(Command::Rewind);
        assert_eq!(player.wait(9), (Screen::Rewinding, 20));
        assert_eq!(player.press(Command::Release), (Screen::Paused, 20));
        assert_eq!(player.1.game.checksum().unwrap(), earlier);
    }

    #[test]
    fn a_long_frame_takes_no_more_steps_than_the_run_has_left() {
        let mut player = Player::new(0);
        player.1.steps_left = Some(3);
        for _ in 0..5 {
            player.0.tick(&mut player.1, STEP * 8).unwrap();
        }
        assert_eq!(player.1.game.level.tick, 4);
    }

    fn swap(player: &mut Player, from: &str, to: &str) {
        let chart = guards::vocabulary().load("edit", &guards::CHART_FILE.replace(from, to));
        player.1.swap_chart(chart.unwrap()).unwrap();
    }

    #[test]
    fn an_edit_outlasts_a_rewind_a_restart_and_a_new_crowd() {
        let mut player = Player::new(10);
        player.wait(9);
        swap(&mut player, "Patrolling", "Strolling");
        player.wait(10);
        let strolling = |play: &Play| play.game.fsm.population(StateRef::named("Strolling"));
        player.press(Command::Rewind);
        assert_eq!((player.wait(14), strolling(&player.1)), ((Screen::Rewinding, 5), 10));
        player.1.restart().unwrap();
        assert_eq!((player.1.game.level.tick, strolling(&player.1)), (0, 10));
        player.1.replace(20, 1).unwrap();
        assert_eq!(strolling(&player.1), 20);
        assert!(player.1.trouble.is_none());
    }

    #[test]
    fn an_edit_that_faults_is_reported_and_the_game_goes_on() {
        let mut player = Player::new(10);
        swap(&mut player, r#"systems: "patrol","#, r#"systems: "swing","#);
        assert_eq!(player.wait(5), (Screen::Playing, 6));
        assert!(player.1.trouble.as_ref().unwrap().to_string().contains("Quarry"));
    }

    #[test]
    fn a_finished_game_can_be_rewound_or_played_again() {
        let mut player = Player::new(0);
        let finish = |player: &mut Player| {
            for _ in 0..3000 {
                player.1.input = player.1.game.scripted_input();
                player.wait(1);
            }
            player.wait(1)
        };
        let (screen, end) = finish(&mut player);
        assert_eq!(screen, Screen::GameOver(Outcome::Won));
        player.press(Command::Rewind);
        player.wait(20);
        assert_eq!(player.press(Command::Release), (Screen::Playing, end - 20));
        assert_eq!(finish(&mut player).0, screen);
        assert_eq!(player.press(Command::Confirm), (Screen::Playing, 1));
    }
}
