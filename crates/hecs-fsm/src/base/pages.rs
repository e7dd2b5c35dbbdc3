//! From entity ids to places in dense arrays.

use alloc::vec::Vec;

/// Where an entity's values lie in the arrays that a [`Pages`] serves. Places depend on the order of
/// arrival, which differs after a load, so nothing observable may follow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const PAGE: u32 = 16;
const PAGES_IN_TABLE: u32 = 128;
const NONE: u32 = u32::MAX;

/// Gives places to sixteen neighbouring ids at a time, through two levels of tables. A crowd so
/// costs half a byte for each entity, and a few entities with high ids cost a few kilobytes.
#[derive(Clone, Default)]
pub(crate) struct Pages {
    /// For each run of ids, where its table begins in `tables`.
    top: Vec<u32>,
    /// For each page of ids, its first place.
    tables: Vec<u32>,
    /// For each page, how many of its places are taken.
    taken: Vec<u8>,
    free: Vec<u32>,
}

impl Pages {
    /// How many places the arrays need.
    pub fn places(&self) -> usize {
        self.taken.len() * PAGE as usize
    }

    /// Past the end of `tables` if the id has no table.
    #[inline]
    fn entry(&self, id: u32) -> Option<usize> {
        let table = *self.top.get((id / PAGE / PAGES_IN_TABLE) as usize)?;
        Some((table | (id / PAGE % PAGES_IN_TABLE)) as usize)
    }

    /// The place for this id, which may be vacant or past the end of the arrays.
    #[inline]
    pub fn find(&self, id: u32) -> Option<Place> {
        Some(Place(self.tables.get(self.entry(id)?)? | (id % PAGE)))
    }

    /// Takes the vacant place for this id.
    pub fn take(&mut self, id: u32) -> Place {
        let top = (id / PAGE / PAGES_IN_TABLE) as usize;
        self.top.resize(self.top.len().max(top + 1), NONE);
        if self.top[top] == NONE {
            self.top[top] = self.tables.len() as u32;
            self.tables.extend([NONE; PAGES_IN_TABLE as usize]);
        }
        let page = &mut self.tables[(self.top[top] + id / PAGE % PAGES_IN_TABLE) as usize];
        if *page == NONE {
            *page = self.free.pop().unwrap_or_else(|| {
                self.taken.push(0);
                (self.taken.len() as u32 - 1) * PAGE
            });
        }
        self.taken[(*page / PAGE) as usize] += 1;
        Place(*page + id % PAGE)
    }

    /// Gives back the place that this id has taken.
    pub fn vacate(&mut self, id: u32) {
        let Some(entry) = self.entry(id) else { return };
        let page = self.tables[entry];
        let taken = &mut self.taken[(page / PAGE) as usize];
        *taken -= 1;
        if *taken == 0 {
            self.tables[entry] = NONE;
            self.free.push(page);
        }
    }
}
