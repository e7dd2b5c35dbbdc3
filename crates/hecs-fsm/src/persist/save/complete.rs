//! Fitting a saved set of states to a chart that may have changed.

use crate::{PersistError, StateId, StateKind, chart::Shape};
use alloc::{format, vec::Vec};

/// All that is active inside `scope` when `named` is: their ancestors, and the initial states of
/// whatever they leave open, such as a new region. Sorted.
pub(super) fn complete(
    shape: &Shape,
    scope: StateId,
    named: &[StateId],
) -> Result<Vec<StateId>, PersistError> {
    if named.is_empty() {
        return Err(PersistError::Impossible("it has an empty set of states".into()));
    }
    if let Some(&outsider) = named.iter().find(|&&state| !shape.encloses(scope, state)) {
        let (outsider, scope) = (&shape[outsider].name, &shape[scope].name);
        return Err(PersistError::Impossible(format!("{outsider} does not lie inside {scope}")));
    }
    let mut active = Vec::new();
    descend(shape, scope, named, &mut active)?;
    Ok(active)
}

fn descend(
    shape: &Shape,
    state: StateId,
    named: &[StateId],
    active: &mut Vec<StateId>,
) -> Result<(), PersistError> {
    let children = shape[state].children.iter().copied();
    let chosen = if shape[state].kind == StateKind::Nested {
        let mut wanted = children
            .clone()
            .filter(|&child| named.iter().any(|&state| shape.contains(child, state)));
        match (wanted.next(), wanted.next()) {
            (Some(a), Some(b)) => {
                let (a, b) = (&shape[a].name, &shape[b].name);
                return Err(PersistError::Impossible(format!(
                    "{a} and {b} cannot be active together"
                )));
            }
            (first, _) => first.or_else(|| children.clone().find(|&child| shape.is_initial(child))),
        }
    } else {
        None
    };
    for child in children.filter(|&child| chosen.is_none_or(|chosen| chosen == child)) {
        active.push(child);
        descend(shape, child, named, active)?;
    }
    Ok(())
}
