//! Who is running, and each entity's record: what its agent has no room for.
//!
//! A chart with no timeout, history, nesting, stack, deferral or hold has no records.

mod stack;
mod timeouts;
mod waiting;

pub(crate) use stack::{Kept, Stack};
pub(crate) use waiting::{Waiting, WaitingLine};

use crate::{
    Agent, Clock,
    chart::{Shape, State},
    plan::{Question, SetId},
    schedule::Schedule,
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::Entity;

/// A word that holds nothing.
const UNSET: u64 = u64::MAX;

/// The part of a record whose size varies.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub line: WaitingLine,
    pub stack: Stack,
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// By entity id: the generation of the entity that has the seat, or zero.
    generations: Vec<u32>,
    /// Counts despawned entities too, until they are swept.
    seated: usize,
    /// By entity id: the index of its record.
    records: Vec<u32>,
    free_records: Vec<u32>,
    record_count: u32,
    /// The records' words, `stride` for each.
    words: Vec<u64>,
    stride: usize,
    timeout_words: Range<usize>,
    extras: Option<Vec<Extra>>,
    /// Entity ids and words. An entry counts only while its word holds its deadline.
    schedule: Schedule<(u32, u32)>,
    armed: usize,
    /// Entities that may have a held edge.
    pub holding: Vec<Entity>,
    /// Despawned entities still seated, summed over the audits since the last sweep.
    pub sweep_debt: usize,
}

fn generation(entity: Entity) -> u32 {
    (entity.to_bits().get() >> 32) as u32
}

impl Roster {
    pub fn new(shape: &Shape) -> Self {
        Self {
            stride: shape.words,
            timeout_words: shape.first_timeout_word..shape.words,
            extras: shape.has_extras.then(Vec::new),
            ..Self::default()
        }
    }

    pub fn seated(&self) -> usize {
        self.seated
    }

    /// One more than the highest id ever seated.
    pub fn capacity(&self) -> usize {
        self.generations.len()
    }

    #[inline]
    pub fn seats(&self, entity: Entity) -> bool {
        self.generations.get(entity.id() as usize) == Some(&generation(entity))
    }

    pub fn occupant(&self, id: u32) -> Option<Entity> {
        Entity::from_bits(u64::from(*self.generations.get(id as usize)?) << 32 | u64::from(id))
    }

    /// Whether the seat has held this entity or a later one, which only `World::clear` brings about.
    pub fn is_reused(&self, entity: Entity) -> bool {
        self.occupant(entity.id()).is_some_and(|last| generation(last) >= generation(entity))
    }

    fn has_records(&self) -> bool {
        self.stride > 0 || self.extras.is_some()
    }

    /// Gives the entity its seat, which must be empty, and a blank record.
    pub fn seat(&mut self, entity: Entity) {
        let id = entity.id() as usize;
        if id >= self.generations.capacity() {
            // Doubling would waste up to four of the 32 bytes that an entity may cost.
            self.generations.reserve_exact(id + id / 8 + 16 - self.capacity());
        }
        self.generations.resize(self.capacity().max(id + 1), 0);
        self.generations[id] = generation(entity);
        self.seated += 1;
        if self.has_records() {
            let record = self.free_records.pop().unwrap_or_else(|| {
                self.words.resize(self.words.len() + self.stride, UNSET);
                self.extras.iter_mut().for_each(|extras| extras.push(Extra::default()));
                self.record_count += 1;
                self.record_count - 1
            });
            self.records.resize(self.capacity(), 0);
            self.records[id] = record;
        }
    }

    /// Empties a seated entity's seat, and returns what it had waiting and suspended.
    pub fn unseat(&mut self, entity: Entity) -> Option<Extra> {
        self.generations[entity.id() as usize] = 0;
        self.seated -= 1;
        if !self.has_records() {
            return None;
        }
        for word in self.timeout_words.clone() {
            self.disarm(entity, word);
        }
        self.drop_cancelled_timeouts();
        let record = self.records[entity.id() as usize];
        self.words[record as usize * self.stride..][..self.stride].fill(UNSET);
        self.free_records.push(record);
        Some(core::mem::take(&mut self.extras.as_mut()?[record as usize]))
    }

    fn place(&self, id: u32, word: usize) -> usize {
        self.records[id as usize] as usize * self.stride + word
    }

    fn word(&self, entity: Entity, word: usize) -> Option<u64> {
        let value = self.seats(entity).then(|| self.words[self.place(entity.id(), word)]);
        value.filter(|&value| value != UNSET)
    }

    fn word_mut(&mut self, entity: Entity, word: usize) -> &mut u64 {
        let place = self.place(entity.id(), word);
        &mut self.words[place]
    }

    /// When the entity entered an active state, unless its agent holds that.
    pub fn entered(&self, state: &State, entity: Entity) -> Option<Clock> {
        let word = state.entered_word?;
        Some(Clock { nanos: self.word(entity, word)?, ticks: self.word(entity, word + 1)? })
    }

    /// How long the entity has been in an active state.
    pub fn age<M>(&self, state: &State, entity: Entity, agent: &Agent<M>, now: Clock) -> Clock {
        now.minus(self.entered(state, entity).unwrap_or(agent.entered))
    }

    /// Returns false if the entry time is for the agent to hold.
    pub fn set_entered(&mut self, state: &State, entity: Entity, when: Clock) -> bool {
        let Some(word) = state.entered_word else { return false };
        *self.word_mut(entity, word) = when.nanos;
        *self.word_mut(entity, word + 1) = when.ticks;
        true
    }

    pub fn remember(&mut self, entity: Entity, word: usize, states: SetId) {
        *self.word_mut(entity, word) = states.0.into();
    }

    pub fn answer(&self, shape: &Shape, entity: Entity, question: Question) -> SetId {
        let answer = match question {
            Question::Remembered(word) => self.word(entity, word).map(|set| SetId(set as u32)),
            Question::Suspended(source) => {
                self.extra(entity).and_then(|extra| extra.stack.top_for(shape, source))
            }
        };
        answer.unwrap_or(SetId::EMPTY)
    }

    pub fn extra(&self, entity: Entity) -> Option<&Extra> {
        let extras = self.extras.as_ref().filter(|_| self.seats(entity))?;
        Some(&extras[self.records[entity.id() as usize] as usize])
    }

    pub fn extra_mut(&mut self, entity: Entity) -> Option<&mut Extra> {
        let seated = self.seats(entity);
        let extras = self.extras.as_mut().filter(|_| seated)?;
        Some(&mut extras[self.records[entity.id() as usize] as usize])
    }
}
