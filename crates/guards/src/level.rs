//! The map: a square of walled compounds, each with its guards and one intruder.

use fastrand::Rng;
use glam::{Vec2, vec2};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

use crate::components::{GUARD_HEALTH, GuardBundle, Health, Mind, Pose, Post};
use crate::plan::{self, ROUTES};

/// Guards in a full compound.
pub const GARRISON: usize = ROUTES.len();

/// What the guards know of the game beyond their own components: their machine's context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// Steps taken so far.
    pub tick: u64,
    /// The player's compound comes first; scripted intruders raid the rest.
    pub compounds: Vec<Compound>,
    /// The guard at each post, [`GARRISON`] to a compound.
    roster: Vec<Entity>,
    /// Posts whose guard is dead and due for relief.
    vacancies: Vec<Post>,
    dice: u64,
}

/// One copy of the [`plan`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compound {
    /// The intruder as guards perceive it, copied here so that their systems need no `World`.
    pub intruder: Option<Target>,
    /// How the last raid ended, and on which tick.
    pub last_raid: Option<(Outcome, u64)>,
    /// Where a guard last shouted, and on which tick.
    pub last_shout: Option<(Vec2, u64)>,
}

/// What can be seen and heard of an intruder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The intruder.
    pub entity: Entity,
    /// Where it is.
    pub position: Vec2,
    /// Whether its footsteps can be heard.
    pub loud: bool,
}

/// How a raid ended, for the intruder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// It reached the vault.
    Won,
    /// The guards cut it down.
    Lost,
}

impl Level {
    /// Lays out enough compounds for `guards` guards, and has `spawn` create each guard.
    pub fn new(guards: u32, seed: u64, spawn: impl FnMut(GuardBundle) -> Entity) -> Self {
        let mut rng = Rng::with_seed(seed);
        let roster: Vec<_> =
            (0..guards).map(|number| on_patrol(number, &mut rng)).map(spawn).collect();
        let quiet = Compound { intruder: None, last_raid: None, last_shout: None };
        Self {
            tick: 0,
            compounds: vec![quiet; roster.len().div_ceil(GARRISON).max(1)],
            roster,
            vacancies: Vec::new(),
            dice: rng.get_seed(),
        }
    }

    /// Every guard, in order of post.
    pub fn roster(&self) -> &[Entity] {
        &self.roster
    }

    /// The guards of one compound.
    pub fn garrison(&self, compound: u32) -> &[Entity] {
        let nth = self.roster.chunks(GARRISON).nth(compound as usize);
        nth.unwrap_or_default()
    }

    /// The guards of `compound` within `radius` of `point`, through walls or not.
    pub fn guards_near<'a>(
        &'a self,
        world: &'a World,
        compound: u32,
        point: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = (Entity, Vec2)> + 'a {
        self.garrison(compound).iter().filter_map(move |&guard| {
            let position = world.get::<&Pose>(guard).ok()?.position;
            (position.distance_squared(point) <= radius * radius).then_some((guard, position))
        })
    }

    /// The intruder in the compound of `post`.
    #[inline]
    pub fn intruder(&self, post: &Post) -> Option<Target> {
        self.compounds[post.compound as usize].intruder
    }

    /// Compounds in each row of the map.
    pub fn columns(&self) -> u32 {
        (self.compounds.len() as u32 - 1).isqrt() + 1
    }

    /// The top left corner of `compound` on the map.
    pub fn origin(&self, compound: u32) -> Vec2 {
        let columns = self.columns();
        let place = vec2((compound % columns) as f32, (compound / columns) as f32);
        place * vec2(plan::WIDTH as f32, plan::HEIGHT as f32)
    }

    /// Asks for the guard at `post` to be replaced by the next [`relieve`](Self::relieve).
    pub fn vacate(&mut self, post: Post) {
        self.vacancies.push(post);
    }

    /// Despawns the guards whose posts were vacated, and has `spawn` create their reliefs.
    pub fn relieve(
        &mut self,
        world: &mut World,
        mut spawn: impl FnMut(&mut World, GuardBundle) -> Entity,
    ) {
        while let Some(post) = self.vacancies.pop() {
            let relief = recruit(post, plan::BARRACKS, Vec2::NEG_X, self.roll());
            let holder = &mut self.roster[post.compound as usize * GARRISON + post.route as usize];
            // A body that something else has already cleared away needs a relief all the same.
            let _ = world.despawn(*holder);
            *holder = spawn(world, relief);
        }
    }

    /// Whether every post in `world` and among the vacancies is one that this level has.
    pub(crate) fn fits(&self, world: &mut World) -> bool {
        let exists = |post: &Post| {
            (post.route as usize) < self.garrison(post.compound).len() && post.corner < 4
        };
        let mut posts = world.query_mut::<&Post>().into_iter().chain(&self.vacancies);
        self.compounds.len() == self.roster.len().div_ceil(GARRISON).max(1) && posts.all(exists)
    }

    /// A random number, for callers that run in a fixed order.
    pub(crate) fn roll(&mut self) -> u64 {
        let mut rng = Rng::with_seed(self.dice);
        let roll = rng.u64(..);
        self.dice = rng.get_seed();
        roll
    }
}

/// The guard with this `number`, somewhere along its route.
fn on_patrol(number: u32, rng: &mut Rng) -> GuardBundle {
    let post = Post {
        compound: number / GARRISON as u32,
        route: (number % GARRISON as u32) as u8,
        corner: rng.u8(..4),
    };
    let route = ROUTES[post.route as usize];
    let from = route[(post.corner as usize + 3) % 4];
    let leg = route[post.corner as usize] - from;
    recruit(post, from + leg * rng.f32(), leg.normalize(), rng.u64(..))
}

fn recruit(post: Post, position: Vec2, facing: Vec2, dice: u64) -> GuardBundle {
    let lead = position;
    let pose = Pose { position, facing };
    (pose, post, Mind { lead, dice }, Health(GUARD_HEALTH))
}
