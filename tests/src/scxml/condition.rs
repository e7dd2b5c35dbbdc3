//! The `cond` attribute: `In('id')` tests, joined by `!`, `&&` and `||`.

use super::CaseError;

/// A parsed `cond`.
#[derive(Clone)]
pub enum Condition {
    /// The state with this id is active.
    In(String),
    /// The opposite.
    Not(Box<Self>),
    /// Every one holds, as is the case when there is none.
    All(Vec<Self>),
    /// At least one holds.
    Any(Vec<Self>),
}

impl Condition {
    /// Parses a condition that may name only `states`.
    pub fn parse(text: &str, states: &[&str]) -> Result<Self, CaseError> {
        let text = text.trim();
        let split = |operator| -> Result<Vec<_>, _> {
            text.split(operator).map(|part| Self::parse(part, states)).collect()
        };
        if text.contains("||") {
            return split("||").map(Self::Any);
        }
        if text.contains("&&") {
            return split("&&").map(Self::All);
        }
        if let Some(rest) = text.strip_prefix('!') {
            return Ok(Self::Not(Box::new(Self::parse(rest, states)?)));
        }
        match tested_id(text) {
            Some(id) if states.contains(&id) => Ok(Self::In(id.into())),
            Some(id) => Err(CaseError::UnknownState(id.into())),
            None => Err(CaseError::Unsupported(format!("the condition `{text}`"))),
        }
    }

    /// Evaluates it, given a test for whether a state is active.
    pub fn holds(&self, is_in: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::In(id) => is_in(id),
            Self::Not(inner) => !inner.holds(is_in),
            Self::All(parts) => parts.iter().all(|part| part.holds(is_in)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(is_in)),
        }
    }
}

fn tested_id(text: &str) -> Option<&str> {
    let quoted = text.strip_prefix("In(")?.strip_suffix(')')?.trim();
    ['\'', '"'].into_iter().find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
}
