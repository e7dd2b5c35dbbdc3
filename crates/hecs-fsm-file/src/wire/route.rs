//! Where an edge leads, and the data that it brings.

use super::{Wiring, lookup::Given};
use crate::{
    format::{Edge, Text},
    vocabulary::words::{Addition, Erased, Function, Hook, MarkerWord, OpenEdge},
};
use hecs_fsm::{Machine, StateId};

pub(super) struct Route<'a, M: Machine> {
    edge: &'a Edge,
    /// With the target that it is for.
    supply: Option<(&'a Text, Supply<'a, M>)>,
    computed: Option<Hook<M, StateId>>,
}

enum Supply<'a, M: Machine> {
    Function(&'a Text, &'a Erased, &'a MarkerWord<M>),
    Message(&'a Addition<M>),
}

impl<'a, M: Machine> Wiring<'a, M> {
    pub(super) fn route(&mut self, edge: &'a Edge, given: Given) -> Route<'a, M> {
        let goes = !edge.to.is_empty() || (edge.hand_to.is_some() && edge.push.is_empty());
        let ways = [goes, !edge.push.is_empty(), edge.pop, edge.to_computed.is_some()];
        if ways.into_iter().filter(|&way| way).count() > 1 {
            self.report
                .fields("an edge can have only one of `to`, `push`, `pop` and `to_computed`");
        }
        if edge.with.is_some() && edge.hand_to.is_some() {
            self.report.fields("an edge can have only one of `with` and `hand_to`");
        }
        let are_known = self.check_targets(&edge.to) & self.check_targets(&edge.push);
        let supplied =
            edge.with.as_ref().and_then(|name| self.supplier(name, edge, given, are_known));
        let handed = edge.hand_to.as_ref().and_then(|target| self.handover(target, given));
        let computed = edge.to_computed.as_ref().and_then(|name| {
            self.function("target function", name, given, |function| match function {
                Function::Target(choose) => Some(choose.clone()),
                _ => None,
            })
        });
        Route { edge, supply: supplied.or(handed), computed }
    }

    pub(super) fn check_targets(&mut self, names: &[Text]) -> bool {
        names.iter().filter(|name| self.target(name).is_none()).count() == 0
    }

    fn supplier(
        &mut self,
        name: &'a Text,
        edge: &'a Edge,
        given: Given,
        are_targets_known: bool,
    ) -> Option<(&'a Text, Supply<'a, M>)> {
        let (supply, data) = self.function("supplier", name, given, |function| match function {
            Function::Supplier(supply, data) => Some((supply.as_ref(), *data)),
            _ => None,
        })?;
        let owner = edge.to.iter().chain(&edge.push).find_map(|target| {
            let marker = self.targets.get(&**target)?.marker.filter(|word| word.data == data)?;
            Some((target, Supply::Function(name, supply, marker)))
        });
        if owner.is_none() && are_targets_known {
            let reason = format!("supplies a `{data}`: name the state that owns it as a target");
            self.report.misfit(name, reason);
        }
        owner
    }

    fn handover(&mut self, target: &'a Text, given: Given) -> Option<(&'a Text, Supply<'a, M>)> {
        let reason = match (self.target(target)?.marker, given) {
            (_, Given::Unknown) => return None,
            (_, Given::Nothing) => "cannot be handed a message, as this edge has none".into(),
            (None, _) => "has no marker, so it owns no data".into(),
            (Some(word), Given::Message(message)) => {
                match self.vocabulary.handovers.get(&(message, word.marker)) {
                    Some(hand) => return Some((target, Supply::Message(hand.as_ref()))),
                    None => {
                        format!("cannot be handed a `{message}`: the game has no such handover")
                    }
                }
            }
        };
        self.report.misfit(target, reason);
        None
    }
}

impl<M: Machine> Route<'_, M> {
    pub fn add_to<'d>(&self, mut open: OpenEdge<'d, M>) -> OpenEdge<'d, M> {
        let mut targets: Vec<_> = self.edge.to.iter().chain(&self.edge.push).collect();
        targets.extend(
            self.edge
                .hand_to
                .iter()
                .filter(|target| !self.edge.to.contains(target))
                .filter(|target| !self.edge.push.contains(target)),
        );
        let mut supply = self.supply.as_ref();
        for target in targets {
            open = match supply.take_if(|(owner, _)| *owner == target) {
                Some((_, Supply::Function(name, supply, marker))) => {
                    (marker.supply)(open, *supply).test_name(name)
                }
                Some((_, Supply::Message(hand))) => hand(open),
                None => open.to_named(target),
            };
        }
        match self.computed.clone() {
            Some(choose) => open.to_computed(move |cx| choose(cx)),
            None if self.edge.pop => open.pop(),
            None if self.edge.push.is_empty() => open,
            None => open.push_targets(),
        }
    }
}
