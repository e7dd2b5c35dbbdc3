//! Reads SCXML into a tree, and refuses whatever the runner would not honour.

use super::{CaseError, condition::Condition, pool::POOL};
use hecs_fsm::{History, debug::StateKind};
use roxmltree::Node;
use std::time::Duration;

const NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";

/// `<scxml>`, `<state>`, `<parallel>` or `<final>`.
pub struct State {
    pub id: String,
    pub kind: Option<StateKind>,
    pub initial: Option<Transition>,
    pub histories: Vec<(String, History, Transition)>,
    pub on_entry: Vec<Action>,
    pub on_exit: Vec<Action>,
    pub transitions: Vec<Transition>,
    pub children: Vec<State>,
}

/// `<transition>`, or an `initial` attribute.
#[derive(Default)]
pub struct Transition {
    /// Event descriptors. An eventless transition has none.
    pub events: Vec<String>,
    pub condition: Option<Condition>,
    pub targets: Vec<String>,
    pub actions: Vec<Action>,
}

/// Executable content.
pub enum Action {
    Raise(String),
    Send(String, Duration),
}

impl Action {
    /// The name of the event.
    pub fn event(&self) -> &str {
        let (Self::Raise(name) | Self::Send(name, _)) = self;
        name
    }
}

impl State {
    /// The states around a state or history inside this one, from its parent out to this one.
    pub fn around(&self, id: &str) -> Option<Vec<&Self>> {
        let histories = self.histories.iter().map(|history| &history.0);
        let is_parent =
            self.children.iter().map(|child| &child.id).chain(histories).any(|own| own == id);
        let mut around = match is_parent {
            true => Vec::new(),
            false => self.children.iter().find_map(|child| child.around(id))?,
        };
        around.push(self);
        Some(around)
    }

    /// The executable content of this state and its transitions.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let defaults = self.initial.iter().chain(self.histories.iter().map(|history| &history.2));
        let of_transitions = defaults.chain(&self.transitions).flat_map(|each| &each.actions);
        self.on_entry.iter().chain(&self.on_exit).chain(of_transitions)
    }

    /// Every state inside this one, in document order.
    pub fn descendants(&self) -> Vec<&Self> {
        self.children.iter().flat_map(|child| [vec![child], child.descendants()].concat()).collect()
    }
}

/// Returns the `<scxml>` element.
pub fn parse(text: &str) -> Result<State, CaseError> {
    let document = roxmltree::Document::parse(text)?;
    let root = document.root_element();
    if name(root) != "scxml" {
        return Err(unsupported(root));
    }
    let states: Vec<_> = root.descendants().filter(|&node| is_state(node)).collect();
    if states.len() > POOL.len() {
        return Err(CaseError::Unsupported(format!("more than {} states", POOL.len())));
    }
    let ids: Vec<_> = states.iter().filter_map(|state| state.attribute("id")).collect();
    state(root, &ids)
}

fn state(node: Node, ids: &[&str]) -> Result<State, CaseError> {
    let is_root = name(node) == "scxml";
    let known: &[_] =
        if is_root { &["initial", "name", "version", "datamodel"] } else { &["initial", "id"] };
    allow_attributes(node, known)?;
    let initial = node.attribute("initial");
    let mut parsed = State {
        id: id(node),
        kind: match name(node) {
            "parallel" => Some(StateKind::Parallel),
            "final" => Some(StateKind::Final),
            _ => None,
        },
        initial: initial.map(|ids| Transition { targets: words(ids), ..Transition::default() }),
        histories: Vec::new(),
        on_entry: Vec::new(),
        on_exit: Vec::new(),
        transitions: Vec::new(),
        children: Vec::new(),
    };
    for child in elements(node) {
        match name(child) {
            _ if is_state(child) => parsed.children.push(state(child, ids)?),
            "initial" if parsed.initial.is_none() => {
                parsed.initial = Some(default_transition(child, ids)?);
            }
            "history" => parsed.histories.push(history(child, ids)?),
            "onentry" => parsed.on_entry.extend(actions(child)?),
            "onexit" => parsed.on_exit.extend(actions(child)?),
            "transition" => parsed.transitions.push(transition(child, ids)?),
            _ => return Err(unsupported(child)),
        }
    }
    Ok(parsed)
}

fn history(node: Node, ids: &[&str]) -> Result<(String, History, Transition), CaseError> {
    allow_attributes(node, &["id", "type"])?;
    let depth = match node.attribute("type") {
        None | Some("shallow") => History::Shallow,
        Some("deep") => History::Deep,
        Some(other) => return Err(CaseError::Unsupported(format!("<history type=\"{other}\">"))),
    };
    let is_empty = elements(node).next().is_none();
    let default = if is_empty { Transition::default() } else { default_transition(node, ids)? };
    Ok((id(node), depth, default))
}

/// The transition inside `<initial>` or `<history>`.
fn default_transition(node: Node, ids: &[&str]) -> Result<Transition, CaseError> {
    match elements(node).collect::<Vec<_>>()[..] {
        [only] if name(only) == "transition" => {
            allow_attributes(only, &["target"])?;
            transition(only, ids)
        }
        _ => Err(incomplete(node, "exactly one <transition>")),
    }
}

fn transition(node: Node, ids: &[&str]) -> Result<Transition, CaseError> {
    allow_attributes(node, &["event", "cond", "target", "type"])?;
    if let Some(kind) = node.attribute("type").filter(|&kind| kind != "external") {
        return Err(CaseError::Unsupported(format!("<transition type=\"{kind}\">")));
    }
    Ok(Transition {
        events: words(node.attribute("event").unwrap_or_default()),
        condition: node.attribute("cond").map(|text| Condition::parse(text, ids)).transpose()?,
        targets: words(node.attribute("target").unwrap_or_default()),
        actions: actions(node)?,
    })
}

fn actions(node: Node) -> Result<Vec<Action>, CaseError> {
    elements(node).filter(|&child| name(child) != "log").map(action).collect()
}

fn action(node: Node) -> Result<Action, CaseError> {
    if let Some(child) = elements(node).next().filter(|_| matches!(name(node), "raise" | "send")) {
        return Err(unsupported(child));
    }
    let event = || node.attribute("event").ok_or_else(|| incomplete(node, "an event"));
    match (name(node), node.attribute("target")) {
        ("raise", None) | ("send", Some("#_internal")) => {
            allow_attributes(node, &["event", "target"])?;
            Ok(Action::Raise(event()?.into()))
        }
        ("send", _) => {
            allow_attributes(node, &["event", "delay", "id"])?;
            // SCXML allows `.5s`, where humantime wants a digit first.
            let delay = format!("0{}", node.attribute("delay").unwrap_or("s"));
            Ok(Action::Send(event()?.into(), humantime::parse_duration(&delay)?))
        }
        _ => Err(unsupported(node)),
    }
}

/// The local name of an SCXML element, whatever its prefix. It is empty for any other node.
fn name<'a>(node: Node<'a, '_>) -> &'a str {
    let tag = node.tag_name();
    if tag.namespace().is_none_or(|namespace| namespace == NAMESPACE) { tag.name() } else { "" }
}

fn is_state(node: Node) -> bool {
    matches!(name(node), "state" | "parallel" | "final")
}

/// The id, or for an element without one a name that no id can equal.
fn id(node: Node) -> String {
    node.attribute("id").map_or_else(|| format!("(node {})", node.id().get()), String::from)
}

fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// Attributes of other namespaces, such as a schema's location, mean nothing to SCXML.
fn allow_attributes(node: Node, known: &[&str]) -> Result<(), CaseError> {
    let mut own = node.attributes().filter(|attribute| attribute.namespace().is_none());
    match own.find(|attribute| !known.contains(&attribute.name())) {
        Some(other) => Err(CaseError::Unsupported(format!("<{} {}>", name(node), other.name()))),
        None => Ok(()),
    }
}

fn unsupported(node: Node) -> CaseError {
    CaseError::Unsupported(format!("<{}>", node.tag_name().name()))
}

fn incomplete(node: Node, needs: &'static str) -> CaseError {
    CaseError::Incomplete { element: name(node).into(), needs }
}
