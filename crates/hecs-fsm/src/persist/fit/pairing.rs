//! Telling which of a state's timeouts and periods are which, after the state has been edited.

use crate::persist::image::{Outline, Span, Timeout};
use alloc::{vec, vec::Vec};

/// What a timeout was in the image, by places in the image's outline.
#[derive(Clone)]
pub(super) enum Origin {
    Same(usize),
    /// Any of these, or new if there is none. `is_surplus` if more timeouts than that are in doubt.
    Among {
        candidates: Vec<usize>,
        is_surplus: bool,
    },
}

/// How one state of the image differs from its namesake in the chart.
#[derive(Clone)]
pub(super) struct Pairing {
    /// For each of the chart's timeouts.
    pub timeouts: Vec<Origin>,
    /// For each of the chart's periods, its place in the image's outline.
    pub periods: Vec<Option<usize>>,
    pub has_new_immediate: bool,
    pub has_other_handlers: bool,
}

impl Pairing {
    pub fn new(old: &Outline, new: &Outline) -> Self {
        let count =
            |of: &Outline, targets| of.immediates.iter().filter(|&other| other == targets).count();
        Self {
            timeouts: timeouts(&old.timeouts, &new.timeouts),
            periods: periods(&old.periods, &new.periods),
            has_new_immediate: new
                .immediates
                .iter()
                .any(|edge| count(new, edge) > count(old, edge)),
            has_other_handlers: old.handlers != new.handlers,
        }
    }
}

/// The pairs found so far.
struct Pairs<'a, T> {
    old: &'a [T],
    new: &'a [T],
    origins: Vec<Option<usize>>,
}

impl<'a, T> Pairs<'a, T> {
    fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, origins: vec![None; new.len()] }
    }

    /// The unpaired old ones that are like the new one at `at`.
    fn candidates(&self, at: usize, alike: impl Fn(&T, &T) -> bool) -> Vec<usize> {
        let unpaired = (0..self.old.len()).filter(|&old| !self.origins.contains(&Some(old)));
        unpaired.filter(|&old| alike(&self.old[old], &self.new[at])).collect()
    }

    /// How many unpaired new ones are like any of these old ones.
    fn rivals(&self, candidates: &[usize], alike: impl Fn(&T, &T) -> bool) -> usize {
        let unpaired = self.new.iter().zip(&self.origins).filter(|new| new.1.is_none());
        unpaired.filter(|new| candidates.iter().any(|&old| alike(&self.old[old], new.0))).count()
    }

    /// Pairs those that are like each other and like nothing else.
    fn unique(&mut self, alike: impl Fn(&T, &T) -> bool) {
        for at in 0..self.new.len() {
            if let (None, &[old]) = (self.origins[at], &self.candidates(at, &alike)[..])
                && self.rivals(&[old], &alike) == 1
            {
                self.origins[at] = Some(old);
            }
        }
    }

    /// Pairs those that are so alike that it does not matter which is which.
    fn interchangeable(&mut self, alike: impl Fn(&T, &T) -> bool) {
        for at in 0..self.new.len() {
            self.origins[at] = self.origins[at].or(self.candidates(at, &alike).first().copied());
        }
    }
}

fn periods(old: &[Span], new: &[Span]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::new(old, new);
    pairs.interchangeable(Span::eq);
    pairs.unique(|_, _| true);
    pairs.origins
}

fn timeouts(old: &[Timeout], new: &[Timeout]) -> Vec<Origin> {
    if old == new {
        return (0..new.len()).map(Origin::Same).collect();
    }
    let same_name = |a: &Timeout, b: &Timeout| a.name.is_some() && a.name == b.name;
    let may_be =
        |a: &Timeout, b: &Timeout| a.name.is_none() || b.name.is_none() || a.name == b.name;
    let same_targets = |a: &Timeout, b: &Timeout| may_be(a, b) && a.targets == b.targets;
    let same_delay =
        |a: &Timeout, b: &Timeout| may_be(a, b) && a.delay.is_some() && a.delay == b.delay;

    let mut pairs = Pairs::new(old, new);
    pairs.unique(|a, b| same_name(a, b) && same_targets(a, b));
    pairs.unique(same_name);
    pairs.interchangeable(|a, b| same_targets(a, b) && same_delay(a, b));
    pairs.unique(|a, b| same_targets(a, b) && a.delay == b.delay);
    pairs.unique(same_targets);
    pairs.unique(same_delay);
    let alike =
        |a: &Timeout, b: &Timeout| same_name(a, b) || same_targets(a, b) || same_delay(a, b);
    let in_doubt = |at| {
        let candidates = pairs.candidates(at, alike);
        Origin::Among {
            is_surplus: pairs.rivals(&candidates, alike) > candidates.len(),
            candidates,
        }
    };
    (0..new.len()).map(|at| pairs.origins[at].map_or_else(|| in_doubt(at), Origin::Same)).collect()
}
