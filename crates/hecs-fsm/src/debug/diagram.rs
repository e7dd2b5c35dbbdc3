//! A chart as Mermaid or Graphviz text.
//!
//! States go by number in both, and names appear only as escaped labels, so any name is safe.

use crate::{Chart, EdgeInfo, Machine, StateId, StateInfo, StateKind};
use alloc::{format, string::String, vec::Vec};

/// The lines of a diagram, indented by depth.
struct Diagram<'a> {
    states: Vec<StateInfo<'a>>,
    text: String,
    depth: usize,
}

impl<'a> Diagram<'a> {
    fn new<M: Machine>(chart: &'a Chart<M>, header: &str) -> Self {
        Self { states: chart.states().collect(), text: format!("{header}\n"), depth: 1 }
    }

    fn line(&mut self, line: &str) {
        self.text.extend(core::iter::repeat_n("    ", self.depth));
        self.text.extend([line, "\n"]);
    }

    fn block(&mut self, opening: &str, body: impl FnOnce(&mut Self)) {
        self.line(&format!("{opening} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    fn children(&self, parent: Option<StateId>) -> Vec<StateInfo<'a>> {
        self.states.iter().copied().filter(|state| state.parent == parent).collect()
    }

    fn mermaid_states(&mut self, parent: Option<StateId>, parallel: bool) {
        for (index, state) in self.children(parent).into_iter().enumerate() {
            let id = node(Some(state.id));
            let declaration = format!("state \"{}\" as {id}", mermaid_text(state.name));
            if parallel && index > 0 && parent.is_some() {
                self.line("--");
            }
            if has_children(&state) {
                self.block(&declaration, |this| {
                    this.mermaid_states(Some(state.id), state.kind == StateKind::Parallel)
                });
            } else {
                self.line(&declaration);
            }
            if state.initial && !(parallel && parent.is_some()) {
                self.line(&format!("[*] --> {id}"));
            }
            if state.kind == StateKind::Final {
                self.line(&format!("{id} --> [*]"));
            }
        }
    }

    /// A nested state is a cluster with a point in it, where its initial edge and its own edges begin.
    fn dot_states(&mut self, parent: Option<StateId>, parallel: bool) {
        let start = format!("{}_start", node(parent));
        self.line(&format!(
            "{start} [shape=point, width=0.12{}];",
            if parallel { ", style=invis" } else { "" }
        ));
        for state in self.children(parent) {
            let (id, name) = (node(Some(state.id)), dot_text(state.name));
            let style = if parallel { "rounded,dashed" } else { "rounded" };
            if has_children(&state) {
                self.block(&format!("subgraph cluster_{id}"), |this| {
                    this.line(&format!("label=\"{name}\"; style=\"{style}\";"));
                    this.dot_states(Some(state.id), state.kind == StateKind::Parallel);
                });
            } else {
                let borders = if state.kind == StateKind::Final { 2 } else { 1 };
                self.line(&format!(
                    "{id} [label=\"{name}\", style=\"{style}\", peripheries={borders}];"
                ));
            }
            if state.initial && !parallel {
                let (head, clip) = self.dot_end(Some(state.id), parent, "lhead");
                self.line(&format!("{start} -> {head} [arrowsize=0.7{clip}];"));
            }
        }
    }

    /// The node for one end of an edge, and the attribute that clips it at a cluster's border.
    /// Graphviz cannot clip an edge whose other end lies inside the cluster.
    fn dot_end(
        &self,
        end: Option<StateId>,
        other: Option<StateId>,
        attribute: &str,
    ) -> (String, String) {
        let info = |state: Option<StateId>| state.map(|state| self.states[state.index() - 1]);
        let id = node(end);
        if !info(end).is_some_and(|state| has_children(&state)) {
            return (id, String::new());
        }
        let is_inside = core::iter::successors(info(other), |state| info(state.parent))
            .any(|state| Some(state.id) == end);
        let clip = if is_inside { String::new() } else { format!(", {attribute}=cluster_{id}") };
        (format!("{id}_start"), clip)
    }
}

fn has_children(state: &StateInfo<'_>) -> bool {
    matches!(state.kind, StateKind::Nested | StateKind::Parallel)
}

fn node(state: Option<StateId>) -> String {
    state.map_or("any".into(), |state| format!("s{}", state.index()))
}

/// Each edge's source, target and label. One with no fixed target is a loop.
fn arrows(edges: &[EdgeInfo]) -> impl Iterator<Item = (Option<StateId>, Option<StateId>, &str)> {
    edges.iter().flat_map(|edge| {
        let targets = edge
            .targets
            .iter()
            .copied()
            .map(Some)
            .chain(edge.targets.is_empty().then_some(edge.source));
        targets.map(|target| (edge.source, target, edge.label.as_str()))
    })
}

fn mermaid_text(text: &str) -> String {
    // Mermaid reads `direction` and two letters after a space as a statement, wherever it stands.
    let escape = |c: char| match c {
        _ if c.is_alphanumeric() || " ,.()".contains(c) => String::from(c),
        _ => format!("#{};", u32::from(c)),
    };
    let escaped: String = text.chars().map(escape).collect();
    let after_direction = |index: usize| escaped[..index].to_lowercase().ends_with("direction");
    let spaces = escaped
        .char_indices()
        .map(|(i, c)| if c == ' ' && after_direction(i) { "#32;".into() } else { String::from(c) });
    if text.trim().is_empty() { "#32;".into() } else { spaces.collect() }
}

fn dot_text(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    escaped.replace('\n', "\\n").replace(char::is_control, " ")
}

impl<M: Machine> Chart<M> {
    /// The chart as a Mermaid state diagram.
    pub fn mermaid(&self) -> String {
        let edges: Vec<_> = self.edges().collect();
        let mut diagram = Diagram::new(self, "stateDiagram-v2");
        diagram.mermaid_states(None, self.shape[StateId::ROOT].kind == StateKind::Parallel);
        if edges.iter().any(|edge| edge.source.is_none()) {
            diagram.line("state \"any state\" as any");
        }
        for (source, target, label) in arrows(&edges) {
            diagram.line(&format!(
                "{} --> {}: {}",
                node(source),
                node(target),
                mermaid_text(label)
            ));
        }
        diagram.text
    }

    /// The chart in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        let edges: Vec<_> = self.edges().collect();
        let mut diagram = Diagram::new(self, "digraph {");
        diagram.line("compound=true; fontname=sans; node [shape=box, fontname=sans]; edge [fontname=sans, fontsize=10];");
        diagram.dot_states(None, self.shape[StateId::ROOT].kind == StateKind::Parallel);
        if edges.iter().any(|edge| edge.source.is_none()) {
            diagram.line("any [label=\"any state\", shape=plaintext];");
        }
        for (source, target, label) in arrows(&edges) {
            let (tail, tail_clip) = diagram.dot_end(source, target, "ltail");
            let (head, head_clip) = diagram.dot_end(target, source, "lhead");
            diagram.line(&format!(
                "{tail} -> {head} [label=\"{}\"{tail_clip}{head_clip}];",
                dot_text(label)
            ));
        }
        diagram.text + "}\n"
    }
}
