//! A chart file as serde types, to read it from other formats or to make one in code.
//!
//! Every field is optional, and an unknown one is an error. A list of one item needs no brackets.
//! Maps keep their order. The short forms need a self-describing format.

mod forms;
mod text;

pub use text::Text;

use forms::{list, map, short, short_list};
use serde::Deserialize;

/// A whole file. [`Vocabulary::build`](crate::Vocabulary::build) makes a chart of it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChartFile {
    /// The names of the chart's [`NamedEvent`](crate::NamedEvent)s.
    #[serde(deserialize_with = "list")]
    pub events: Vec<Text>,
    /// Pieces of chart that states can [use](State::uses), by name.
    #[serde(deserialize_with = "map")]
    pub parts: Vec<(Text, State)>,
    /// The unmarked state that holds all others, for what applies to the whole chart.
    pub root: State,
    /// The top-level states, by name. The first is the initial one.
    #[serde(deserialize_with = "map")]
    pub states: Vec<(Text, State)>,
}

/// A state or a part. The fields mean what the methods of [`hecs_fsm::StateBuilder`] do.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct State {
    /// The marker to use in place of the one with the state's name.
    pub marker: Option<Text>,
    /// Takes no marker, even if one has the state's name or a similar one.
    pub unmarked: bool,
    /// The name that saves use.
    pub stored_as: Option<Text>,
    /// Makes the children regions, all active at once.
    pub parallel: bool,
    /// Makes it a final state. It is written `final`.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// Keeps the machine's time, whatever the entity's pace.
    pub ignore_pace: bool,
    /// The function that builds the data that its marker owns.
    pub data: Option<Text>,
    /// Where entering it leads, in place of the first child. A name alone is the target.
    #[serde(deserialize_with = "short")]
    pub initial: Option<Initial>,
    /// Targets that lead back to where it was when last left, by name.
    #[serde(deserialize_with = "map")]
    pub history: Vec<(Text, History)>,
    /// Runs on entry.
    #[serde(deserialize_with = "short_list")]
    pub enter: Vec<Action>,
    /// Runs on exit.
    #[serde(deserialize_with = "short_list")]
    pub exit: Vec<Action>,
    /// Runs when a push suspends it.
    #[serde(deserialize_with = "short_list")]
    pub suspend: Vec<Action>,
    /// Runs when a pop resumes it.
    #[serde(deserialize_with = "short_list")]
    pub resume: Vec<Action>,
    /// Runs every tick.
    #[serde(deserialize_with = "short_list")]
    pub systems: Vec<System>,
    /// Guards that hold back the edges out of it while any is true.
    #[serde(deserialize_with = "list")]
    pub hold_while: Vec<Text>,
    /// A duration for which the edges out of it are held back.
    pub hold_for: Option<Text>,
    /// Messages and events to keep until the state changes.
    #[serde(deserialize_with = "list")]
    pub defer: Vec<Text>,
    /// Parts whose contents are added after its own.
    #[serde(deserialize_with = "short_list")]
    pub uses: Vec<Use>,
    /// Its edges, in order of priority.
    #[serde(deserialize_with = "list")]
    pub edges: Vec<Edge>,
    /// Its children, by name. The first is the initial one.
    #[serde(deserialize_with = "map")]
    pub states: Vec<(Text, State)>,
}

/// An edge, which has one trigger. The fields mean what the methods of
/// [`hecs_fsm::EdgeBuilder`] do.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Edge {
    /// Trigger: a message or event. A list makes one edge for each.
    #[serde(deserialize_with = "list")]
    pub on: Vec<Text>,
    /// Trigger: every message.
    pub on_any: bool,
    /// Trigger: the state is done.
    pub on_done: bool,
    /// Trigger: on entry and after each step.
    pub always: bool,
    /// Trigger: a duration has passed since entry.
    pub after: Option<Text>,
    /// Trigger: the time that a delay function gives has passed since entry.
    pub after_computed: Option<Text>,
    /// Trigger: a condition, finder or guard that is tried every tick.
    pub when: Option<Text>,
    /// How often `when` is tried. Alone, it is a trigger that fires that often.
    pub every: Option<Text>,
    /// Guards, which must all pass.
    #[serde(deserialize_with = "list")]
    pub guard: Vec<Text>,
    /// Runs between the exit hooks and the move.
    #[serde(deserialize_with = "short_list")]
    pub run: Vec<Action>,
    /// The states or histories that it leads to.
    #[serde(deserialize_with = "list")]
    pub to: Vec<Text>,
    /// The states that it pushes.
    #[serde(deserialize_with = "list")]
    pub push: Vec<Text>,
    /// Resumes what the latest push suspended.
    pub pop: bool,
    /// The function that picks its target.
    pub to_computed: Option<Text>,
    /// The supplier of the data of a state in `to` or `push`.
    pub with: Option<Text>,
    /// A target whose data the message becomes. To push it, name it in `push` too.
    pub hand_to: Option<Text>,
    /// Exits and enters its own state and its targets even where they would stay active.
    pub reenter: bool,
    /// Ignores every hold.
    pub forced: bool,
    /// What diagrams show in place of the trigger and guards.
    pub label: Option<Text>,
    /// What saves call a computed timeout, in place of the name of its function.
    pub stored_as: Option<Text>,
}

/// Something to do. It has one of `call`, `raise` and `send`. A name alone is a `call`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    /// An action of the vocabulary.
    pub call: Option<Text>,
    /// An event or value that the entity handles in this tick.
    pub raise: Option<Text>,
    /// An event or value that the entity sends to itself.
    pub send: Option<Text>,
    /// The duration by which a `send` is delayed.
    pub after: Option<Text>,
    /// Puts a `send` ahead of normal mail.
    pub urgent: bool,
}

/// Work for every tick. A name alone is its `run`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System {
    /// A system, or an action to run as an update hook.
    pub run: Text,
    /// Runs it only once in this duration.
    pub every: Option<Text>,
}

/// The edge that entering a state follows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Initial {
    /// States or a history inside it.
    #[serde(deserialize_with = "list")]
    pub to: Vec<Text>,
    /// Runs on the way.
    #[serde(deserialize_with = "short_list")]
    pub run: Vec<Action>,
}

/// A history, with the edge that is followed while nothing is remembered.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// Remembers every level, and not only the children.
    pub deep: bool,
    /// States inside its owner.
    #[serde(deserialize_with = "list")]
    pub to: Vec<Text>,
    /// Runs on the way.
    #[serde(deserialize_with = "short_list")]
    pub run: Vec<Action>,
}

/// One use of a part. A name alone is its `part`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Use {
    /// The part's name.
    pub part: Text,
    /// What stands for each `"$name"` in the part.
    #[serde(default, deserialize_with = "map")]
    pub with: Vec<(Text, Text)>,
}

impl From<Text> for Action {
    fn from(name: Text) -> Self {
        Self { call: Some(name), ..Self::default() }
    }
}

impl From<Text> for System {
    fn from(run: Text) -> Self {
        Self { run, every: None }
    }
}

impl From<Text> for Initial {
    fn from(target: Text) -> Self {
        Self { to: vec![target], run: Vec::new() }
    }
}

impl From<Text> for Use {
    fn from(part: Text) -> Self {
        Self { part, with: Vec::new() }
    }
}
