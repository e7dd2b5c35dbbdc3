//! The game as bytes: a signature, a hash of the rest, and the rest in postcard.

use std::borrow::Cow;

use hecs::{Entity, World};
use hecs_fsm::{Chart, Fsm};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::components::{GuardBundle, Health, Intruder, IntruderBundle, Mind, Pose, Post};
use crate::{Game, GameError, Guard, Level, chart};

/// Change the number whenever [`Contents`] changes.
const SIGNATURE: &[u8] = b"hecs-fsm guards 1\n";

/// What one entity id stands for.
#[derive(Serialize, Deserialize)]
enum Record {
    Guard(GuardBundle),
    Intruder(IntruderBundle),
    /// A freed id, and its place in the free list, which decides the handles of later spawns.
    Free(usize),
}

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    /// In order of id, because query order differs between a game and its loaded copy.
    entities: Vec<(Entity, Record)>,
    level: Cow<'a, Level>,
    fsm: hecs_fsm::Save,
}

impl Game {
    /// Encodes the whole game.
    ///
    /// # Errors
    /// If the machine holds mail of a type that the chart does not save.
    pub fn save(&self) -> Result<Vec<u8>, GameError> {
        let body = self.encode()?;
        Ok([SIGNATURE, &xxh3_64(&body).to_le_bytes(), &body].concat())
    }

    /// A hash of all that [`save`](Self::save) keeps. Games with equal checksums play on alike.
    ///
    /// # Errors
    /// As for `save`.
    pub fn checksum(&self) -> Result<u64, GameError> {
        Ok(xxh3_64(&self.encode()?))
    }

    /// Decodes what [`save`](Self::save) made.
    ///
    /// # Errors
    /// If `bytes` are anything else.
    pub fn load(bytes: &[u8]) -> Result<Self, GameError> {
        Self::load_with_chart(chart()?, bytes)
    }

    /// Decodes a save for guards that run `chart`. A save does not hold its chart.
    ///
    /// # Errors
    /// As for [`load`](Self::load), and if a guard was saved in a state that `chart` lacks.
    pub fn load_with_chart(chart: Chart<Guard>, bytes: &[u8]) -> Result<Self, GameError> {
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(GameError::NotASave)?;
        let (hash, body) = rest.split_first_chunk().ok_or(GameError::Damaged)?;
        if u64::from_le_bytes(*hash) != xxh3_64(body) {
            return Err(GameError::Damaged);
        }
        let contents: Contents = postcard::from_bytes(body)?;
        let mut world = rebuild(contents.entities).ok_or(GameError::Impossible)?;
        if !contents.level.fits(&mut world) {
            return Err(GameError::Impossible);
        }
        let mut fsm = Fsm::new(chart);
        fsm.load(&mut world, &contents.fsm)?;
        Ok(Self { world, level: contents.level.into_owned(), fsm })
    }

    fn encode(&self) -> Result<Vec<u8>, GameError> {
        let mut guards = self.world.query::<(Entity, &Pose, &Post, &Mind, &Health)>();
        let guards = guards.iter().map(|(entity, &pose, &post, &mind, &health)| {
            (entity, Record::Guard((pose, post, mind, health)))
        });
        let mut intruders = self.world.query::<(Entity, &Pose, &Health, &Intruder)>();
        let intruders = intruders.iter().map(|(entity, &pose, &health, &intruder)| {
            (entity, Record::Intruder((pose, health, intruder)))
        });
        let free = self.world.freelist().zip((0..).map(Record::Free));
        let mut entities: Vec<_> = guards.chain(intruders).chain(free).collect();
        entities.sort_unstable_by_key(|(entity, _)| entity.id());
        let (level, fsm) = (Cow::Borrowed(&self.level), self.fsm.save(&self.world)?);
        Ok(postcard::to_stdvec(&Contents { entities, level, fsm })?)
    }
}

/// `None` unless the ids count up from zero, which also bounds the memory that a save can ask for.
fn rebuild(entities: Vec<(Entity, Record)>) -> Option<World> {
    let mut world = World::new();
    let mut free = Vec::new();
    for (id, (entity, record)) in (0..).zip(entities) {
        if entity.id() != id {
            return None;
        }
        match record {
            Record::Guard(guard) => world.spawn_at(entity, guard),
            Record::Intruder(intruder) => world.spawn_at(entity, intruder),
            Record::Free(place) => {
                // Held until the end: `spawn_at` searches the free list, so it must stay empty.
                world.spawn_at(entity, ());
                free.push((place, entity));
            }
        }
    }
    free.sort_unstable();
    let free: Vec<_> = free.into_iter().map(|(_, entity)| entity).collect();
    free.iter().try_for_each(|&entity| world.despawn(entity)).ok()?;
    world.set_freelist(&free);
    Some(world)
}
