//! A chart as Mermaid or Graphviz text.
//!
//! States go by number in both, and names appear only as escaped labels, so any name is safe.

use super::{EdgeInfo, StateInfo};
use crate::{
    base::{Machine, StateId},
    chart::StateKind,
    hooks::Chart,
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// A state, or `None` for the whole chart.
type Place = Option<StateId>;

/// A chart's description, and the lines of its diagram so far.
struct Diagram<'a> {
    states: BTreeMap<StateId, (usize, StateInfo<'a>)>,
    edges: Vec<EdgeInfo>,
    /// The nodes that Mermaid is to draw with no border.
    captions: Vec<String>,
    text: String,
    depth: usize,
}

impl<'a> Diagram<'a> {
    fn new<M: Machine>(chart: &'a Chart<M>, header: &str) -> Self {
        let states = (1..).zip(chart.states()).map(|(number, state)| (state.id, (number, state)));
        let (edges, text) = (chart.edges().collect(), format!("{header}\n"));
        Self { states: states.collect(), edges, captions: Vec::new(), text, depth: 1 }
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

    fn node(&self, place: Place) -> String {
        place.map_or("any".into(), |state| format!("s{}", self.states[&state].0))
    }

    fn children(&self, parent: Place) -> Vec<StateInfo<'a>> {
        let states = self.states.values().map(|&(_, state)| state);
        states.filter(|state| state.parent == parent).collect()
    }

    /// Whether `outer` is a state with children, and `inner` is that state or lies in it.
    fn encloses(&self, outer: Place, inner: Place) -> bool {
        let mut line = core::iter::successors(inner, |state| self.states[state].1.parent);
        outer.is_some_and(|outer| {
            has_children(&self.states[&outer].1) && line.any(|state| state == outer)
        })
    }

    /// The labels of the edges with no fixed target. As in UML, they are written in the state's box.
    fn internal(&self, place: Place) -> impl Iterator<Item = &str> {
        let edges = self.edges.iter().filter(move |edge| edge.source == place);
        edges.filter(|edge| edge.targets.is_empty()).map(|edge| edge.label.as_str())
    }

    /// The source, target and labels of each arrow. Edges with the same ends share one, because
    /// Mermaid draws only one loop on a state.
    fn arrows(&self, escape: fn(&str) -> String) -> Vec<(Place, Place, Vec<String>)> {
        let mut arrows = BTreeMap::<_, Vec<_>>::new();
        for edge in &self.edges {
            for &target in &edge.targets {
                arrows.entry((edge.source, Some(target))).or_default().push(escape(&edge.label));
            }
        }
        arrows.into_iter().map(|((source, target), labels)| (source, target, labels)).collect()
    }

    /// Whether an arrow joins `place` to itself or to something in it.
    fn has_inward_arrow(&self, place: Place) -> bool {
        self.edges.iter().any(|edge| {
            edge.targets.iter().any(|&target| {
                (edge.source == place && self.encloses(place, Some(target)))
                    || (Some(target) == place && self.encloses(place, edge.source))
            })
        })
    }

    fn mermaid_states(&mut self, parent: Place, regions: bool) {
        for (index, state) in self.children(parent).into_iter().enumerate() {
            let (place, id) = (Some(state.id), self.node(Some(state.id)));
            let declaration = format!("state \"{}\" as {id}", mermaid_text(state.name));
            if regions && index > 0 {
                self.line("--");
            }
            if has_children(&state) {
                self.block(&declaration, |this| {
                    let regions = state.kind == StateKind::Parallel;
                    let heading = this.has_inward_arrow(place).then_some(state.name);
                    if this.mermaid_caption(&format!("in_{id}"), heading, place) && regions {
                        this.line("--");
                    }
                    this.mermaid_states(place, regions);
                });
            } else {
                self.line(&declaration);
                let lines: Vec<_> = self.internal(place).map(mermaid_text).collect();
                lines.iter().for_each(|line| self.line(&format!("{id}: {line}")));
            }
            if state.initial && !regions {
                self.line(&format!("[*] --> {id}"));
            }
            if state.kind == StateKind::Final {
                self.line(&format!("{id} --> [*]"));
            }
        }
    }

    /// Borderless text that stands for a state inside its own box. Mermaid gives a state with
    /// children no room for text, and loses or rejects arrows between it and its inside.
    /// Says whether there was anything to write.
    fn mermaid_caption(&mut self, id: &str, heading: Option<&str>, place: Place) -> bool {
        let heading = heading.map(|name| format!("<b>{}</b>", mermaid_text(name)));
        let lines: Vec<_> =
            heading.into_iter().chain(self.internal(place).map(mermaid_text)).collect();
        if !lines.is_empty() {
            self.line(&format!("state \"{}\" as {id}", lines.join("<br>")));
            self.captions.push(id.into());
        }
        !lines.is_empty()
    }

    fn mermaid_end(&self, end: Place, other: Place) -> String {
        let prefix = if self.encloses(end, other) { "in_" } else { "" };
        format!("{prefix}{}", self.node(end))
    }

    /// A nested state is a cluster with a point in it, where its initial edge and its own edges begin.
    fn dot_states(&mut self, parent: Place, parallel: bool) {
        let start = format!("{}_start", self.node(parent));
        let hidden = if parallel { ", style=invis" } else { "" };
        self.line(&format!("{start} [shape=point, width=0.12{hidden}];"));
        for state in self.children(parent) {
            let place = Some(state.id);
            let (id, label) = (self.node(place), self.dot_label(state.name, place));
            let style = if parallel { "rounded,dashed" } else { "rounded" };
            if has_children(&state) {
                self.block(&format!("subgraph cluster_{id}"), |this| {
                    this.line(&format!("label=\"{label}\"; style=\"{style}\";"));
                    this.dot_states(place, state.kind == StateKind::Parallel);
                });
            } else {
                let borders = if state.kind == StateKind::Final { 2 } else { 1 };
                self.line(&format!(
                    "{id} [label=\"{label}\", style=\"{style}\", peripheries={borders}];"
                ));
            }
            if state.initial && !parallel {
                let (head, clip) = self.dot_end(place, parent, "lhead");
                self.line(&format!("{start} -> {head} [arrowsize=0.7{clip}];"));
            }
        }
    }

    /// A centred name, and under it the internal edges, flush left.
    fn dot_label(&self, name: &str, place: Place) -> String {
        let lines: String = self.internal(place).map(|line| dot_text(line) + "\\l").collect();
        let gap = if lines.is_empty() { "" } else { "\\n\\n" };
        format!("{}{gap}{lines}", dot_text(name))
    }

    /// The node for one end of an edge, and the attribute that clips it at a cluster's border.
    /// Graphviz cannot clip an edge whose other end lies inside the cluster.
    fn dot_end(&self, end: Place, other: Place, attribute: &str) -> (String, String) {
        let id = self.node(end);
        if !self.encloses(end, end) {
            (id, String::new())
        } else if self.encloses(end, other) {
            (format!("{id}_start"), String::new())
        } else {
            (format!("{id}_start"), format!(", {attribute}=cluster_{id}"))
        }
    }

    fn has_root_edges(&self) -> bool {
        self.edges.iter().any(|edge| edge.source.is_none())
    }
}

fn has_children(state: &StateInfo<'_>) -> bool {
    matches!(state.kind, StateKind::Nested | StateKind::Parallel)
}

/// Escapes what Mermaid, Markdown or HTML would read as syntax, and leaves the rest legible.
fn mermaid_text(text: &str) -> String {
    let escape = |(index, c): (usize, char)| {
        let (before, after) = (&text[..index], &text[index + c.len_utf8()..]);
        let follows = |word: &str| {
            let start = before.len().checked_sub(word.len());
            start.and_then(|at| before.get(at..)).is_some_and(|end| end.eq_ignore_ascii_case(word))
        };
        let numbers_a_list =
            || before.bytes().all(|b| b.is_ascii_digit()) && after.starts_with(' ');
        let plain = match c {
            ',' | '/' | '!' | '?' | '\'' | ']' => true,
            // Wherever it stands, `direction` and a space begin a statement.
            ' ' => !before.is_empty() && !follows("direction") && !follows(" "),
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            '-' | '+' | '=' => !before.is_empty() && !before.ends_with(c),
            '.' | ')' => !numbers_a_list() && !follows("www"),
            '[' => !follows("["),
            '(' => !follows("]"),
            _ => c.is_alphanumeric(),
        };
        // Even when escaped, these become a line break and an icon. An invisible joiner stops it.
        let splits =
            (c == '\\' && after.starts_with('n')) || (c == ':' && after.starts_with("fa-"));
        let joiner = if splits { "#8288;" } else { "" };
        if plain { String::from(c) } else { format!("#{};{joiner}", u32::from(c)) }
    };
    if text.is_empty() { "#32;".into() } else { text.char_indices().map(escape).collect() }
}

fn dot_text(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    escaped.replace('\n', "\\n").replace(char::is_control, " ")
}

impl<M: Machine> Chart<M> {
    /// The chart as a state diagram for Mermaid 10 or later.
    ///
    /// An edge that only acts, pops or computes its target is written in its state's box. Arrows
    /// between a state and its own inside meet its name in bold.
    ///
    /// The layout of Mermaid 10 and 11 fails on a few charts that nest four deep. 13 draws them.
    pub fn mermaid(&self) -> String {
        let mut diagram = Diagram::new(self, "stateDiagram-v2");
        diagram.mermaid_states(None, false);
        diagram.mermaid_caption("any", diagram.has_root_edges().then_some("any state"), None);
        for (source, target, labels) in diagram.arrows(mermaid_text) {
            let (tail, head) =
                (diagram.mermaid_end(source, target), diagram.mermaid_end(target, source));
            diagram.line(&format!("{tail} --> {head}: {}", labels.join("<br>")));
        }
        if !diagram.captions.is_empty() {
            diagram.line("classDef caption fill:none,stroke:none");
            diagram.line(&format!("class {} caption", diagram.captions.join(",")));
        }
        diagram.text
    }

    /// The chart in Graphviz's DOT language.
    ///
    /// An edge that only acts, pops or computes its target is written in its state's box.
    pub fn dot(&self) -> String {
        let mut diagram = Diagram::new(self, "digraph {");
        diagram.line("compound=true; fontname=sans; node [shape=box, fontname=sans]; edge [fontname=sans, fontsize=10];");
        let initial = diagram.children(None).iter().filter(|state| state.initial).count();
        diagram.dot_states(None, initial > 1);
        if diagram.has_root_edges() {
            let label = diagram.dot_label("any state", None);
            diagram.line(&format!("any [label=\"{label}\", shape=plaintext];"));
        }
        for (source, target, labels) in diagram.arrows(dot_text) {
            let (tail, tail_clip) = diagram.dot_end(source, target, "ltail");
            let (head, head_clip) = diagram.dot_end(target, source, "lhead");
            let label = labels.join("\\n");
            diagram.line(&format!("{tail} -> {head} [label=\"{label}\"{tail_clip}{head_clip}];"));
        }
        diagram.text + "}\n"
    }
}
