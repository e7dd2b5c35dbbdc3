//! The guard game on an enum: one loop over the mail, then one over the guards.

use anyhow::{Context, Result};
use guards::behaviour::{self, GLANCE, Sighting};
use guards::components::{GuardBundle, Health, Mind, Pose, Post, Quarry};
use guards::intruder::{self, Deed, Input, Intruder};
use guards::messages::{Clue, Hit, Shout, Spotted};
use guards::{Game, Level, STEP};
use hecs::{Entity, World};

use super::brain::{Brain, State, Suspended, nanos};
use crate::race::Contender;

const DT: f32 = STEP.as_secs_f32();

enum Message {
    Spotted(Spotted),
    Escaped,
    Clue(Clue),
    Shout(Shout),
    Hit(Hit),
}

pub struct WithEnum {
    world: World,
    level: Level,
    mail: Vec<(Entity, Message)>,
    /// Last frame's `mail`, kept for its memory.
    inbox: Vec<(Entity, Message)>,
    /// The urgent mail: guards that die before they hear anything else.
    dying: Vec<Entity>,
    /// Work that needs the whole world, put off until the loop over guards has ended.
    swings: Vec<Quarry>,
    vacated: Vec<(Entity, Post)>,
}

impl WithEnum {
    /// Copies a game that has not been stepped yet, with the same handles.
    pub fn from_opening(game: &Game) -> Result<Self> {
        let mut world = World::new();
        for &guard in game.level.roster() {
            let mut query = game.world.query_one::<(&Pose, &Post, &Mind, &Health)>(guard);
            let (&pose, &post, &mind, &health) = query.get()?;
            world.spawn_at(guard, enlist((pose, post, mind, health), State::Patrolling));
        }
        let player = game.player().context("the game has no player")?;
        let mut query = game.world.query_one::<(&Pose, &Health, &Intruder)>(player);
        let (&pose, &health, &intruder) = query.get()?;
        world.spawn_at(player, (pose, health, intruder));
        Ok(Self {
            world,
            level: game.level.clone(),
            mail: Vec::new(),
            inbox: Vec::new(),
            dying: Vec::new(),
            swings: Vec::new(),
            vacated: Vec::new(),
        })
    }

    fn deliver(&mut self, now: u64) {
        for guard in self.dying.drain(..) {
            if let Ok(brain) = self.world.query_one_mut::<&mut Brain>(guard)
                && brain.state != State::Dead
            {
                *brain = Brain::new(State::Dead, now);
            }
        }
        let mut inbox = std::mem::replace(&mut self.mail, std::mem::take(&mut self.inbox));
        for (guard, message) in inbox.drain(..) {
            self.handle(guard, message, now);
        }
        self.inbox = inbox;
    }

    /// Returns `None` if the guard is gone.
    fn handle(&mut self, guard: Entity, message: Message, now: u64) -> Option<()> {
        type Receiver<'a> = (&'a mut Brain, &'a mut Suspended, &'a mut Mind, &'a mut Health);
        let (brain, suspended, mind, health) = self.world.query_one_mut::<Receiver>(guard).ok()?;
        let state = brain.state;
        match message {
            Message::Hit(hit) if state != State::Dead => {
                if behaviour::take_hit(health, mind, &hit) {
                    self.dying.push(guard);
                } else if state != State::Stunned {
                    *suspended = brain.suspend(now);
                    *brain = Brain::new(State::Stunned, now);
                }
            }
            Message::Spotted(Spotted(intruder)) if state.is_watching() => {
                *brain = Brain::new(State::Chasing(Quarry(intruder)), now);
                let tell = |ally, shout| self.mail.push((ally, Message::Shout(shout)));
                behaviour::shout(&mut self.world, &mut self.level, guard, tell).ok()?;
            }
            Message::Shout(Shout(place)) if state.is_watching() => {
                mind.lead = place;
                if state != State::Searching {
                    *brain = Brain::new(State::Searching, now);
                }
            }
            Message::Clue(Clue(place)) if state.is_watching() => {
                mind.lead = place;
                if matches!(state, State::Patrolling | State::Returning) {
                    *brain = Brain::new(State::Suspicious, now);
                }
            }
            Message::Escaped if state.is_hunting() => *brain = Brain::new(State::Searching, now),
            _ => {}
        }
        Some(())
    }

    fn think(&mut self, now: u64) {
        let Self { world, level, mail, swings, vacated, .. } = self;
        let glances = glances(now);
        let guards = world.query_mut::<(Entity, &mut Brain, &Suspended, Body)>();
        // This body cannot vectorise, and `for_each` would cost a call per guard.
        for (guard, brain, suspended, mut body) in guards {
            if brain.deadline <= now {
                *brain = match brain.state {
                    State::Suspicious => Brain::new(State::Searching, brain.deadline),
                    State::Searching => Brain::new(State::Returning, brain.deadline),
                    State::Stunned => suspended.resume(now),
                    State::Attacking(quarry) => {
                        swings.push(quarry);
                        Brain::new(brain.state, brain.deadline)
                    }
                    State::Dead => {
                        vacated.push((guard, *body.post));
                        continue;
                    }
                    State::Patrolling | State::Returning | State::Chasing(_) => *brain,
                };
            }
            if glances(guard) {
                mail.extend(body.sense(brain.state, level).map(|message| (guard, message)));
            }
            if let Some(state) = body.act(brain.state, level) {
                *brain = Brain::new(state, now);
            }
        }
        swings.drain(..).for_each(|quarry| behaviour::swing(world, quarry));
        // Reliefs draw random numbers, so their order must not be the query's.
        vacated.sort_unstable_by_key(|&(guard, _)| guard);
        vacated.drain(..).for_each(|(_, post)| level.vacate(post));
    }
}

impl Contender for WithEnum {
    fn frame(&mut self) -> Result<()> {
        let Self { world, level, mail, .. } = self;
        level.tick += 1;
        level.relieve(world, |world, guard| world.spawn(enlist(guard, State::Returning)));
        intruder::step(world, level, Input::default(), |guard, deed| match deed {
            Deed::Hit(hit) => mail.push((guard, Message::Hit(hit))),
            Deed::Noise(clue) => mail.push((guard, Message::Clue(clue))),
        });
        let now = level.tick * nanos(STEP);
        self.deliver(now);
        self.think(now);
        Ok(())
    }

    fn checksum(&mut self) -> Result<u64> {
        let state = |guard| Ok(self.world.get::<&Brain>(guard)?.state.name());
        super::checksum(&self.world, &self.level, state)
    }
}

#[derive(hecs::Query)]
struct Body<'a> {
    pose: &'a mut Pose,
    post: &'a mut Post,
    mind: &'a mut Mind,
}

impl Body<'_> {
    fn sense(&mut self, state: State, level: &Level) -> Option<Message> {
        match state {
            State::Stunned | State::Dead => None,
            State::Chasing(quarry) | State::Attacking(quarry) => {
                behaviour::track(level, self.pose, self.post, &quarry, self.mind)
                    .map(|_| Message::Escaped)
            }
            _ => behaviour::look(level, self.pose, self.post).map(|sighting| match sighting {
                Sighting::Spotted(spotted) => Message::Spotted(spotted),
                Sighting::Clue(clue) => Message::Clue(clue),
            }),
        }
    }

    /// Does the state's work, and returns the state that its condition leads to.
    #[inline(always)]
    fn act(self, state: State, level: &Level) -> Option<State> {
        let Self { pose, post, mind } = self;
        match state {
            State::Patrolling => behaviour::patrol(pose, post, DT),
            State::Suspicious => behaviour::stare(pose, mind, DT),
            State::Searching => behaviour::search(pose, mind, DT),
            State::Returning => {
                behaviour::walk_back(pose, post, DT);
                return behaviour::on_route(pose, post).then_some(State::Patrolling);
            }
            State::Chasing(quarry) => {
                behaviour::chase(pose, mind, DT);
                let caught = behaviour::in_reach(level, pose, post, &quarry);
                return caught.then_some(State::Attacking(quarry));
            }
            State::Attacking(quarry) => {
                behaviour::stare(pose, mind, DT);
                let dodged = behaviour::out_of_reach(level, pose, post, &quarry);
                return dodged.then_some(State::Chasing(quarry));
            }
            State::Stunned | State::Dead => {}
        }
        None
    }
}

/// Neither state that a guard starts in has a timeout, so the time does not matter.
fn enlist((pose, post, mind, health): GuardBundle, state: State) -> impl hecs::DynamicBundle {
    let brain = Brain::new(state, 0);
    (pose, post, mind, health, brain, brain.suspend(0))
}

/// Who looks in the step that ends at `now`. For the games to match, this spreads guards over the
/// period as the library does: by multiples of the golden ratio round a circle of 2^32 points.
fn glances(now: u64) -> impl Fn(Entity) -> bool {
    let point = |time: u64| (((time % nanos(GLANCE)) << 32) / nanos(GLANCE)) as u32;
    let start = point(now - nanos(STEP));
    let length = point(now).wrapping_sub(start);
    move |guard| guard.id().wrapping_mul(0x9E37_79B9).wrapping_sub(start) < length
}
