//! Collects mistakes, and finds the name that was probably meant.

use crate::{
    error::{LoadError, Mistake, MistakeKind},
    format::Text,
};
use std::collections::BTreeSet;

/// The pairs of bytes that one load compares in search of similar names. It is enough for
/// hundreds of mistakes, and keeps a file with thousands from being slow to refuse.
const EFFORT: usize = 4_000_000;

pub(crate) struct Report {
    mistakes: Vec<Mistake>,
    /// A mistake in a part is met once for each use, and told once.
    told: BTreeSet<(Option<usize>, String)>,
    effort: usize,
    /// How often a mistake has been met.
    pub count: usize,
    /// The address of the state or edge being read, for a name that has none.
    pub near: Option<usize>,
}

impl Report {
    pub fn new() -> Self {
        Self { mistakes: Vec::new(), told: BTreeSet::new(), effort: EFFORT, count: 0, near: None }
    }

    pub fn add(&mut self, address: Option<usize>, kind: MistakeKind) {
        let address = address.or(self.near);
        self.count += 1;
        if self.told.insert((address, kind.to_string())) {
            self.mistakes.push(Mistake::new(kind, address));
        }
    }

    pub fn fields(&mut self, reason: &'static str) {
        self.add(None, MistakeKind::Fields(reason));
    }

    pub fn misfit(&mut self, name: &Text, reason: impl Into<String>) {
        let kind = MistakeKind::Misfit { name: name.to_string(), reason: reason.into() };
        self.add(name.address, kind);
    }

    pub fn duplicate(&mut self, what: &'static str, name: &Text) {
        self.add(name.address, MistakeKind::Duplicate { what, name: name.to_string() });
    }

    pub fn unknown<'a>(
        &mut self,
        what: &'static str,
        name: &Text,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        let nearest = self.nearest(name, known).map(|(_, nearest)| nearest.into());
        self.add(name.address, MistakeKind::Unknown { what, name: name.to_string(), nearest });
    }

    /// The most similar name and the edits to it, unless over half of it would have to change.
    pub fn nearest<'a>(
        &mut self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<(usize, &'a str)> {
        let name = name.to_lowercase();
        let affordable = known.into_iter().take_while(|known| {
            self.effort = self.effort.saturating_sub((name.len() + 4) * (known.len() + 4));
            self.effort > 0
        });
        affordable
            .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
            .filter(|(edits, known)| 2 * edits <= name.chars().count().max(known.chars().count()))
            .min()
    }

    pub fn into_error(self) -> LoadError {
        LoadError::new(self.mistakes)
    }
}
