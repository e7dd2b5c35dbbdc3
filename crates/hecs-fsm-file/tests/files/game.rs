//! A small game with one word of each kind, and a log of what its functions did.

use hecs::{Component, Entity, World};
use hecs_fsm::{Chart, Cx, Fsm, Machine, Marker, Start, SystemCx, Ticks, Types, build::Messages};
use hecs_fsm_file::{NamedEvent, Vocabulary};
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub struct Miner;

impl Machine for Miner {
    type Context<'a> = Vec<String>;
}

#[derive(Default)]
pub struct Idle;
#[derive(Default)]
pub struct Walking;
pub struct Mining;

impl Marker for Mining {
    type Data = Claim;

    fn marker() -> Self {
        Self
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim(pub u32);
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(pub u32);
pub struct Leader(pub Entity);
pub struct Hit(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Up,
    Down,
}

fn walk(_: &mut SystemCx<Miner>, position: &mut Position) {
    position.0 += 1;
}

fn is_far(_: &mut SystemCx<Miner>, position: &Position) -> bool {
    position.0 >= 3
}

fn sees_ore(_: &mut SystemCx<Miner>, position: &Position) -> Option<Claim> {
    (position.0 >= 2).then_some(Claim(position.0))
}

fn follow(cx: &mut SystemCx<Miner>, (position, leader): (&mut Position, &Leader)) {
    *position = *cx.other(leader.0).unwrap();
}

fn count_hits(round: &mut Messages<Miner, Hit>) {
    let count = round.messages().count();
    round.context.push(format!("{count} hits"));
}

pub fn vocabulary() -> Vocabulary<Miner> {
    let note = |word: &'static str| move |cx: &mut Cx<Miner>| cx.context.push(word.into());
    Vocabulary::<Miner>::new()
        .types(&Types::new().saved::<(Key,)>())
        .marker::<Idle>()
        .marker::<Walking>()
        .marker::<Mining>()
        .message::<Hit>()
        .message_as::<Claim>("Offer")
        .value("up", Key::Up)
        .value("down", Key::Down)
        .handover::<Claim, Mining>()
        .system("walk", walk)
        .condition("far", is_far)
        .finder("sees_ore", sees_ore)
        .reading::<(Position,)>()
        .system("follow", follow)
        .action("one", note("one"))
        .action("two", note("two"))
        .action("three", note("three"))
        .action("ring", |cx| cx.raise(NamedEvent::new("Bell")))
        .action_on("take_hit", |cx, hit: &Hit| cx.context.push(format!("hit {}", hit.0)))
        .drain("count_hits", count_hits)
        .guard("at_start", |cx| Ok(cx.get::<&Position>()?.0 == 0))
        .guard("has_moved", |cx| Ok(cx.get::<&Position>()?.0 > 0))
        .guard_on("is_hard", |_, hit: &Hit| hit.0 > 5)
        .delay("two_ticks", |_| Ok(Ticks(2)))
        .target("the_last", |cx| cx.chart().states().last().unwrap().id)
        .data("first_claim", |_| Ok(Claim(1)))
        .data("a_position", |_| Ok(Position(0)))
        .supplier("claim_here", |cx| Some(Claim(cx.get::<&Position>().ok()?.0)))
        .supplier_on("claim_hit", |_, hit: &Hit| (hit.0 > 0).then_some(Claim(hit.0)))
}

pub fn load(text: &str) -> Chart<Miner> {
    vocabulary().load("miner.ron", text).unwrap()
}

/// The lines of the error that a text is refused with.
pub fn refusal(text: &str) -> Vec<String> {
    let error = vocabulary().load("miner.ron", text).expect_err("the text should be refused");
    error.to_string().lines().map(String::from).collect()
}

pub struct Game {
    pub world: World,
    pub fsm: Fsm<Miner>,
    pub miner: Entity,
    pub log: Vec<String>,
}

impl Game {
    /// One miner, which has had its first tick.
    pub fn new(text: &str) -> Self {
        let mut world = World::new();
        let miner = world.spawn((Position(0), Start::<Miner>::default()));
        let mut game = Self { world, fsm: Fsm::new(load(text)), miner, log: Vec::new() };
        game.wait(0);
        game
    }

    /// Runs one tick of this many milliseconds, and returns the active states.
    pub fn wait(&mut self, millis: u64) -> String {
        self.fsm.tick(&mut self.world, &mut self.log, Duration::from_millis(millis)).unwrap();
        self.states()
    }

    pub fn send(&mut self, message: impl Component) -> String {
        self.fsm.send(self.miner, message);
        self.wait(0)
    }

    pub fn event(&mut self, name: &str) -> String {
        self.send(NamedEvent::new(name))
    }

    pub fn states(&self) -> String {
        let states = self.fsm.inspect(&self.world, self.miner).unwrap().states;
        states.iter().map(|state| self.fsm.chart().name(state.0)).collect::<Vec<_>>().join(" ")
    }

    pub fn get<T: Component + Copy>(&self) -> Option<T> {
        self.world.get::<&T>(self.miner).ok().map(|found| *found)
    }

    pub fn has<T: Component>(&self) -> bool {
        self.world.satisfies::<&T>(self.miner)
    }
}
