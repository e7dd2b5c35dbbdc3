//! What last kept each entity from taking each edge of its active states.

use crate::base::{Clock, EdgeIx, Place, StateIx};
use alloc::vec::Vec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The guard with this number among the edge's guards said no, or failed.
    Guard(u16),
    /// Its supplier found nothing, or failed.
    Supplier,
    /// Its target could not be computed.
    Target,
    /// This state held it.
    Held(StateIx),
    /// An edge of an inner state or an earlier region would exit the same state.
    Preempted,
    /// The data of this state could not be built or put on.
    Data(StateIx),
    StackFull,
}

#[derive(Default)]
pub(crate) struct Refusals {
    /// By place: each edge that has been refused, why, and when.
    by_place: Vec<Vec<(EdgeIx, Refusal, Clock)>>,
}

impl Refusals {
    pub fn note(&mut self, place: Place, edge: EdgeIx, refusal: Refusal, now: Clock) {
        self.by_place.resize_with(self.by_place.len().max(place.index() + 1), Vec::new);
        let known = &mut self.by_place[place.index()];
        match known.iter_mut().find(|known| known.0 == edge) {
            Some(known) => *known = (edge, refusal, now),
            None => known.push((edge, refusal, now)),
        }
    }

    /// The latest refusal and its time, which may lie before the state was last entered.
    pub fn last(&self, place: Place, edge: EdgeIx) -> Option<(Refusal, Clock)> {
        let mut known = self.by_place.get(place.index())?.iter();
        known.find(|known| known.0 == edge).map(|known| (known.1, known.2))
    }

    pub fn forget(&mut self, place: Place) {
        self.by_place.get_mut(place.index()).into_iter().for_each(Vec::clear);
    }
}
