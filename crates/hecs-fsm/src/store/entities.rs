//! The entity table: who is running, in which states, and each one's record.
//!
//! A chart with no timeout, history, nesting, period, stack, deferral or hold has no records.

use super::{
    Stack, Suspended, Times, Waiting,
    times::{UNSET, to_deadline, to_word},
};
use crate::{
    base::{Deadline, Pages, Place, StateIx, fetch},
    chart::{Edge, Question, SetId, Sets, Shape},
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::Entity;

/// What a step must know of an entity before it looks any further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Flags(u32);

impl Flags {
    /// It has a step in the round being gathered.
    pub const BUSY: Self = Self(1 << 31);
    /// It has further steps that wait for that one.
    pub const QUEUED: Self = Self(1 << 30);
    /// It may have deferred mail or something held.
    pub const WAITING: Self = Self(1 << 29);
    /// It may have suspended states.
    pub const STACKED: Self = Self(1 << 28);
    pub const PACED: Self = Self(1 << 27);
    /// Some state of it may be owed time or a turn.
    pub const OWED: Self = Self(1 << 26);
    const ALL: u32 = u32::MAX << 26;

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
struct Row {
    entity: Option<Entity>,
    /// The set of active states, below the flags.
    active: u32,
}

impl Row {
    /// Reads both its ends, which may lie in two cache lines.
    #[inline]
    fn touch(&self) -> u64 {
        u64::from(self.active) ^ u64::from(self.entity.is_some())
    }
}

/// The part of a record whose size varies.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    pub waiting: Waiting,
    pub stack: Stack,
}

#[derive(Clone, Default)]
pub(crate) struct Entities {
    pages: Pages,
    rows: Vec<Row>,
    len: usize,
    /// The records, `stride` words for each place.
    words: Vec<u64>,
    stride: usize,
    extras_word: Option<usize>,
    /// Lent to entities for as long as they need them, and reused with their buffers.
    extras: Vec<Extras>,
    free_extras: Vec<u32>,
}

/// Lengthens a column by an eighth at a time. Doubling would waste up to 12 bytes an entity.
fn grow<T: Clone>(column: &mut Vec<T>, len: usize, blank: T) {
    if len > column.capacity() {
        column.reserve_exact(len + len / 8 - column.len());
    }
    column.resize(len, blank);
}

impl Entities {
    pub fn new(shape: &Shape) -> Self {
        Self { stride: shape.words, extras_word: shape.extras_word, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Every place is below this.
    pub fn places(&self) -> usize {
        self.rows.len()
    }

    /// The place of a running entity.
    #[inline]
    pub fn find(&self, entity: Entity) -> Option<Place> {
        self.pages.find(entity.id()).filter(|&place| self.entity(place) == Some(entity))
    }

    /// Whoever runs under this id.
    #[inline]
    pub fn by_id(&self, id: u32) -> Option<(Entity, Place)> {
        let place = self.pages.find(id)?;
        Some((self.entity(place)?, place))
    }

    /// The place for the id of an entity that is likely to be running. It reads no row.
    #[inline]
    pub fn place_of(&self, id: u32) -> Option<Place> {
        self.pages.find(id).filter(|place| place.index() < self.rows.len())
    }

    #[inline]
    pub fn entity(&self, place: Place) -> Option<Entity> {
        self.rows.get(place.index())?.entity
    }

    /// Every entity, in no order that a game may see.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, Place)> {
        self.rows.iter().zip(0..).filter_map(|(row, place)| Some((row.entity?, Place(place))))
    }

    /// Adds an entity whose id is not in use, with no active state and a blank record.
    pub fn add(&mut self, entity: Entity) -> Place {
        let place = self.pages.take(entity.id());
        grow(&mut self.rows, self.pages.places(), Row { entity: None, active: 0 });
        grow(&mut self.words, self.pages.places() * self.stride, UNSET);
        self.rows[place.index()].entity = Some(entity);
        self.len += 1;
        place
    }

    /// Gives back the room to grow, after a crowd has joined.
    pub fn shrink(&mut self) {
        self.rows.shrink_to_fit();
        self.words.shrink_to_fit();
    }

    /// Its extras must have been emptied.
    pub(super) fn remove(&mut self, place: Place) {
        let Some(entity) = self.entity(place) else { return };
        self.tidy_extras(place);
        self.record_mut(place).fill(UNSET);
        self.rows[place.index()] = Row { entity: None, active: 0 };
        self.pages.vacate(entity.id());
        self.len -= 1;
    }

    #[inline]
    pub fn active(&self, place: Place) -> SetId {
        SetId(self.rows[place.index()].active & !Flags::ALL)
    }

    pub fn set_active(&mut self, place: Place, set: SetId) {
        let row = &mut self.rows[place.index()];
        row.active = row.active & Flags::ALL | set.0;
    }

    /// Begins a step for a running entity that has nothing under way, waiting or suspended, if
    /// `decide` finds one for its states.
    #[inline(always)]
    pub fn begin_step<T>(
        &mut self,
        entity: Entity,
        decide: impl FnOnce(SetId) -> Option<T>,
    ) -> Option<(Place, T)> {
        let place = self.pages.find(entity.id())?;
        let row = self.rows.get_mut(place.index()).filter(|row| row.entity == Some(entity))?;
        if row.active & Flags::BUSY.or(Flags::WAITING).or(Flags::STACKED).0 != 0 {
            return None;
        }
        let decided = decide(SetId(row.active & !Flags::ALL))?;
        row.active |= Flags::BUSY.0;
        Some((place, decided))
    }

    /// Ends a step that leads to these states, and returns those that were active.
    #[inline]
    pub fn end_step(&mut self, place: Place, set: SetId) -> SetId {
        let row = &mut self.rows[place.index()];
        let before = row.active & !Flags::ALL;
        row.active = row.active & Flags::ALL & !Flags::BUSY.0 | set.0;
        SetId(before)
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn has(&self, place: Place, flags: Flags) -> bool {
        self.rows[place.index()].active & flags.0 != 0
    }

    #[inline]
    pub fn set(&mut self, place: Place, flags: Flags, on: bool) {
        let row = &mut self.rows[place.index()];
        row.active = if on { row.active | flags.0 } else { row.active & !flags.0 };
    }

    pub(super) fn map_sets(&mut self, shape: &Shape, mut map: impl FnMut(SetId) -> SetId) {
        let histories: Vec<_> =
            shape.states.iter().filter_map(|state| state.history_word).collect();
        for place in (0..self.rows.len() as u32).map(Place) {
            self.set_active(place, map(self.active(place)));
            for &word in &histories {
                let word = &mut self.record_mut(place)[word];
                if *word != UNSET {
                    *word = map(SetId(*word as u32)).0.into();
                }
            }
        }
        self.extras.iter_mut().for_each(|extras| extras.waiting.map_sets(&mut map));
    }
}

/// # Records
impl Entities {
    #[inline(always)]
    fn record(&self, place: Place) -> &[u64] {
        &self.words[place.index() * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn record_mut(&mut self, place: Place) -> &mut [u64] {
        &mut self.words[place.index() * self.stride..][..self.stride]
    }

    /// Reads the row, and this word of the record if there is one, so that they are in the cache.
    #[inline]
    pub fn touch(&self, place: Place, word: Option<usize>) -> u64 {
        let word = word.and_then(|word| self.words.get(place.index() * self.stride + word));
        word.unwrap_or(&0) ^ self.rows[place.index()].touch()
    }

    /// The same for both ends of many records.
    #[inline]
    pub fn prefetch(&self, places: impl Iterator<Item = Place>) {
        let row = |place: Place| self.rows.get(place.index());
        let Some(last) = self.stride.checked_sub(1) else {
            return fetch(places.filter_map(row), Row::touch);
        };
        let parts = places.filter_map(|place| Some((row(place)?, self.record(place))));
        fetch(parts, |(row, record)| row.touch() ^ record[0] ^ record[last]);
    }

    #[inline(always)]
    fn span(&self, shape: &Shape, place: Place, state: StateIx) -> Range<usize> {
        let (first, words) = (place.index() * self.stride, &shape[state].layout.words);
        first + words.start..first + words.end
    }

    /// The times of a state, which mean something only while it is active.
    #[inline(always)]
    pub fn times<'a>(
        &'a self,
        shape: &'a Shape,
        place: Place,
        state: StateIx,
    ) -> Times<'a, &'a [u64]> {
        Times::new(shape, state, &self.words[self.span(shape, place, state)])
    }

    #[inline(always)]
    pub fn times_mut<'a>(
        &'a mut self,
        shape: &'a Shape,
        place: Place,
        state: StateIx,
    ) -> Times<'a, &'a mut [u64]> {
        let span = self.span(shape, place, state);
        Times::new(shape, state, &mut self.words[span])
    }

    /// A timeout's deadline, which means something only while its state is active.
    #[inline(always)]
    pub fn deadline(&self, place: Place, timeout: &Edge) -> Option<Deadline> {
        to_deadline(self.words[place.index() * self.stride + timeout.record_word])
    }

    #[inline(always)]
    pub fn set_deadline(&mut self, place: Place, timeout: &Edge, due: Option<Deadline>) {
        self.words[place.index() * self.stride + timeout.record_word] = to_word(due);
    }

    /// What was last active inside a state with a history.
    pub fn remembered(&self, shape: &Shape, place: Place, owner: StateIx) -> SetId {
        let word = shape[owner].history_word.map(|word| self.record(place)[word]);
        word.filter(|&word| word != UNSET).map_or(SetId::EMPTY, |word| SetId(word as u32))
    }

    pub fn remember(&mut self, shape: &Shape, place: Place, owner: StateIx, states: SetId) {
        if let Some(word) = shape[owner].history_word {
            self.record_mut(place)[word] = states.0.into();
        }
    }

    /// `buffer` is scratch space.
    pub fn answer(
        &self,
        shape: &Shape,
        sets: &mut Sets,
        place: Place,
        question: Question,
        buffer: &mut Vec<StateIx>,
    ) -> SetId {
        let stack = self.extras(place).map(|extras| &extras.stack);
        buffer.clear();
        match question {
            Question::Remembered(owner) => {
                // A suspended owner exits when it is entered, and then remembers what it holds now.
                let holds_owner = |push: &&[Suspended]| push.iter().any(|it| it.state == owner);
                let push = stack.and_then(|stack| stack.pushes().rev().find(holds_owner));
                let Some((stack, push)) = stack.zip(push) else {
                    return self.remembered(shape, place, owner);
                };
                buffer.extend(push.iter().map(|suspended| suspended.state));
                stack.undo_inside(shape, owner, buffer);
                buffer.retain(|&state| shape.encloses(owner, state));
            }
            Question::Chosen => {}
            Question::Beneath(owner) => {
                buffer.extend(&sets[self.active(place)]);
                stack.inspect(|stack| stack.undo_inside(shape, owner, buffer));
                buffer.retain(|&state| shape.encloses(owner, state));
            }
            Question::Suspended(source) => {
                let top = stack.and_then(|stack| stack.top_for(shape, source));
                buffer.extend(top.into_iter().flatten().map(|suspended| suspended.state));
            }
        }
        sets.intern(buffer)
    }

    fn extras_index(&self, place: Place) -> Option<usize> {
        let word = self.record(place)[self.extras_word?];
        (word != UNSET).then_some(word as usize)
    }

    pub fn extras(&self, place: Place) -> Option<&Extras> {
        self.extras_index(place).map(|index| &self.extras[index])
    }

    pub fn extras_mut(&mut self, place: Place) -> Option<&mut Extras> {
        self.extras_index(place).map(|index| &mut self.extras[index])
    }

    /// The entity's extras, to add what `flag` stands for. `None` if the chart has no use for any.
    pub fn extras_to_fill(&mut self, place: Place, flag: Flags) -> Option<&mut Extras> {
        let word = self.extras_word?;
        if self.extras_index(place).is_none() {
            let index = self.free_extras.pop().unwrap_or_else(|| {
                self.extras.push(Extras::default());
                self.extras.len() as u32 - 1
            });
            self.record_mut(place)[word] = index.into();
        }
        self.set(place, flag, true);
        self.extras_mut(place)
    }

    /// Clears the flags that no longer apply, and takes back extras that are empty.
    pub fn tidy_extras(&mut self, place: Place) {
        let Some((index, word)) = self.extras_index(place).zip(self.extras_word) else { return };
        let Extras { waiting, stack } = &self.extras[index];
        let (waits, is_stacked) = (waiting.len() > 0, !stack.is_empty());
        self.set(place, Flags::WAITING, waits);
        self.set(place, Flags::STACKED, is_stacked);
        if !waits && !is_stacked {
            self.record_mut(place)[word] = UNSET;
            self.free_extras.push(index as u32);
        }
    }
}
