//! Copies each part into the states that use it.

mod size;
mod texts;

use crate::{
    error::Mistake,
    format::{ChartFile, State, Text, Use},
    limits::{DEPTH, EVENTS, PART_DEPTH},
    report::Report,
};
use size::{Size, check_length};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
};
use texts::Role;

/// In a part, the state that uses it.
const SELF: &str = "$self";

/// Returns the root with all states inside it and no uses left. Only a limit ends it early.
pub(crate) fn expand(file: &ChartFile, report: &mut Report) -> Result<State, Mistake> {
    EVENTS.check(file.events.len()).map_err(|kind| Mistake::new(kind, file.events[0].address))?;
    file.events.iter().try_for_each(check_length)?;
    let mut parts = BTreeMap::new();
    for (name, part) in &file.parts {
        if parts.insert(&**name, part).is_some() {
            report.duplicate("part", name);
        }
    }
    let mut root = file.root.clone();
    root.states.extend(file.states.iter().cloned());
    let mut expander = Expander { parts, open: Vec::new(), size: Size::default(), report };
    expander.expand(&mut root, None, None, 0)?;
    Ok(root)
}

struct Expander<'a> {
    parts: BTreeMap<&'a str, &'a State>,
    /// The parts that are being expanded, outermost first.
    open: Vec<Text>,
    size: Size,
    report: &'a mut Report,
}

impl Expander<'_> {
    /// The root and the top of a part have no `name`.
    fn expand(
        &mut self,
        state: &mut State,
        name: Option<&Text>,
        address: Option<usize>,
        depth: usize,
    ) -> Result<(), Mistake> {
        DEPTH.check(depth).map_err(|kind| Mistake::new(kind, address))?;
        self.size.add(state, address)?;
        for (name, child) in &mut state.states {
            self.expand(child, Some(name), name.address.or(address), depth + 1)?;
        }
        for used in take(&mut state.uses) {
            self.report.near = address;
            if let Some(mut part) = self.copy(&used.part, depth)? {
                self.report.near = used.part.address.or(address);
                self.fit(&mut part, &used, name)?;
                merge(state, part);
            }
        }
        Ok(())
    }

    /// A copy of a part, with the parts that it uses inside it.
    fn copy(&mut self, name: &Text, depth: usize) -> Result<Option<State>, Mistake> {
        check_length(name)?;
        let Some(&part) = self.parts.get(&**name) else {
            self.report.unknown("part", name, self.parts.keys().copied());
            return Ok(None);
        };
        if self.open.contains(name) {
            self.report.misfit(name, "is a part that uses itself");
            return Ok(None);
        }
        self.open.push(name.clone());
        PART_DEPTH.check(self.open.len()).map_err(|kind| Mistake::new(kind, name.address))?;
        let mut copy = part.clone();
        self.expand(&mut copy, None, name.address, depth)?;
        self.open.pop();
        Ok(Some(copy))
    }

    /// Fills in a part's parameters, and names its states after the state that uses it.
    fn fit(&mut self, part: &mut State, used: &Use, user: Option<&Text>) -> Result<(), Mistake> {
        let mut arguments = BTreeMap::new();
        for (key, value) in &used.with {
            check_length(key)?;
            if arguments.insert(&**key, value).is_some() {
                self.report.duplicate("parameter", key);
            }
        }
        let texts = texts::all(part);
        let declared = texts.iter().filter(|(_, role)| *role == Role::Declared);
        let declared: BTreeSet<_> = declared.map(|(name, _)| name.to_string()).collect();
        let mut parameters = BTreeSet::new();
        for (text, role) in texts {
            // A parameter can stand before a dot, as the user of a further part.
            let (head, tail) = text.split_at(text.find('.').unwrap_or(text.len()));
            let is_own = match role {
                Role::Declared | Role::Stored => true,
                Role::Target => declared.contains(&**text),
                Role::Other => false,
            };
            *text = match (head.strip_prefix('$'), user) {
                (Some(_), Some(user)) if head == SELF => {
                    text.reworded(&format!("{}{tail}", &**user))
                }
                (Some(key), _) if head != SELF => {
                    parameters.insert(key.to_owned());
                    let Some(&value) = arguments.get(key) else { continue };
                    value.reworded(&format!("{}{tail}", &**value))
                }
                (None, Some(user)) if is_own => text.reworded(&format!("{}.{}", &**user, &**text)),
                _ => continue,
            };
            check_length(text)?;
        }
        for (key, _) in used.with.iter().filter(|(key, _)| !parameters.contains(&**key)) {
            self.report.unknown("parameter of this part", key, parameters.iter().map(|key| &**key));
        }
        for key in parameters.iter().filter(|key| !arguments.contains_key(key.as_str())) {
            self.report.misfit(&used.part, format!("needs a value for \"{key}\" in `with`"));
        }
        Ok(())
    }
}

/// What the state says itself comes first, or wins.
fn merge(state: &mut State, part: State) {
    state.marker = state.marker.take().or(part.marker);
    state.stored_as = state.stored_as.take().or(part.stored_as);
    state.data = state.data.take().or(part.data);
    state.initial = state.initial.take().or(part.initial);
    state.hold_for = state.hold_for.take().or(part.hold_for);
    state.unmarked |= part.unmarked;
    state.parallel |= part.parallel;
    state.is_final |= part.is_final;
    state.ignore_pace |= part.ignore_pace;
    state.history.extend(part.history);
    state.enter.extend(part.enter);
    state.exit.extend(part.exit);
    state.suspend.extend(part.suspend);
    state.resume.extend(part.resume);
    state.systems.extend(part.systems);
    state.hold_while.extend(part.hold_while);
    state.defer.extend(part.defer);
    state.edges.extend(part.edges);
    state.states.extend(part.states);
}
