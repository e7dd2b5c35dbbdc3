//! The rows of text under the diagram.

use std::cmp::Reverse;

use hecs::{Entity, World};
use hecs_fsm::debug::{EdgeInfo, Event, Fate};
use hecs_fsm::{Chart, Fsm, Machine, StateId};

use crate::pen::brief;
use crate::traffic::{Flow, Traffic};

/// The most rows given to a list that can be long.
const LIST: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tone {
    Heading,
    Plain,
    Faint,
    Lit(f32),
}

/// Text on the left, and a short value on the right.
#[derive(Debug, PartialEq)]
pub(crate) struct Row(pub String, pub String, pub Tone);

fn row(text: impl Into<String>, value: impl Into<String>, tone: Tone) -> Row {
    Row(text.into(), value.into(), tone)
}

/// Gives the value of a row that is too wide a line of its own, and wraps what is still too wide.
pub(crate) fn fit(rows: Vec<Row>, room: f32, width: impl Fn(&str) -> f32) -> Vec<Row> {
    let wrap = |text: &str| {
        let columns = text.chars().count() as f32 * room / width(text).max(1.0);
        let lines = textwrap::wrap(text, (columns as usize).max(1));
        lines.into_iter().map(String::from).collect::<Vec<_>>()
    };
    let mut fitted = Vec::new();
    for Row(text, value, tone) in rows {
        let mut lines: Vec<_> = wrap(&text).into_iter().map(|line| row(line, "", tone)).collect();
        match lines.last_mut() {
            Some(last) if value.is_empty() || width(&format!("{} {value}", last.0)) <= room => {
                last.1 = value
            }
            _ => lines.extend(wrap(&value).into_iter().map(|line| row("", line, tone))),
        }
        fitted.extend(lines);
    }
    fitted
}

/// The edges taken most recently.
pub(crate) fn overview<M: Machine>(fsm: &Fsm<M>, traffic: &Traffic) -> Vec<Row> {
    let mut rows = vec![row("Latest edges", "taken", Tone::Heading)];
    let mut flows: Vec<_> = traffic.flows.iter().filter(|flow| flow.rose.is_some()).collect();
    flows.sort_by_key(|flow| Reverse(flow.rose));
    flows.truncate(LIST);
    // Listed in the chart's order, or a busy machine would shuffle them every frame.
    flows.sort_by_key(|flow| flow.edge.id);
    for flow in flows {
        let source = flow.edge.source.map_or("any state", |state| fsm.chart().name(state));
        rows.push(flow_row(fsm.chart(), flow, &format!("{source}: ")));
    }
    if rows.len() == 1 {
        rows.push(row("none yet; point at a state to list its edges", "", Tone::Faint));
    }
    let flapping = fsm.flapping().count();
    rows.extend(
        (flapping > 0).then(|| row("entities flapping", brief(flapping as u64), Tone::Lit(1.0))),
    );
    rows
}

/// The edges that `state` declares.
pub(crate) fn state<M: Machine>(chart: &Chart<M>, traffic: &Traffic, state: StateId) -> Vec<Row> {
    let heading = row(format!("Edges of {}", chart.name(state)), "taken", Tone::Heading);
    let flows = traffic.flows.iter().filter(|flow| flow.edge.source == Some(state));
    let unmarked = chart.states().any(|info| info.id == state && !info.marked);
    let note = unmarked.then(|| row("This state has no marker.", "", Tone::Faint));
    [heading].into_iter().chain(flows.map(|flow| flow_row(chart, flow, ""))).chain(note).collect()
}

/// All about one entity: what the machine says of it, and its trace.
pub(crate) fn entity<M: Machine>(fsm: &Fsm<M>, world: &World, entity: Entity) -> Vec<Row> {
    let explanation = fsm.explain(world, entity);
    let mut rows: Vec<_> = explanation.lines().map(explained).collect();
    for flap in fsm.flapping().filter(|flap| flap.entity == entity) {
        let states = names(fsm.chart(), &[flap.from, flap.to], " and ");
        rows.push(row(format!("flaps between {states}"), flap.cause.to_string(), Tone::Lit(1.0)));
    }
    rows.push(row("Trace, latest first", "tick", Tone::Heading));
    rows.extend(trace(fsm, entity));
    rows
}

/// A line of `Fsm::explain`. Its headings are the lines that are not indented.
fn explained(line: &str) -> Row {
    let Some(line) = line.strip_prefix("  ") else {
        return row(line.trim_end_matches(':'), "", Tone::Heading);
    };
    let (text, value) = line.rsplit_once(": ").or(line.rsplit_once(" for ")).unwrap_or((line, ""));
    row(text, value, Tone::Plain)
}

fn trace<M: Machine>(fsm: &Fsm<M>, entity: Entity) -> Vec<Row> {
    let mut records: Vec<_> = fsm.trace().filter(|record| record.entity == entity).collect();
    records.reverse();
    // A transition names its message, so the message needs no row of its own.
    records.dedup_by(|earlier, later| match (earlier.event, later.event) {
        (Event::Message { name, fate: Fate::Handled { .. } }, Event::Change(change)) => {
            earlier.tick == later.tick && change.message == Some(name)
        }
        _ => false,
    });
    let runs = records.chunk_by(|a, b| a.event == b.event).take(LIST);
    let rows = runs.map(|run| {
        let times = if run.len() > 1 { format!(" x{}", run.len()) } else { String::new() };
        let tone =
            if matches!(run[0].event, Event::Message { .. }) { Tone::Faint } else { Tone::Plain };
        row(format!("{:#}{times}", run[0]), run[0].tick.to_string(), tone)
    });
    let hint =
        records.is_empty().then(|| row("nothing recorded by Fsm::set_trace", "", Tone::Faint));
    rows.chain(hint).collect()
}

fn flow_row<M: Machine>(chart: &Chart<M>, flow: &Flow, prefix: &str) -> Row {
    row(format!("{prefix}{}", describe(chart, &flow.edge)), brief(flow.total), Tone::Lit(flow.glow))
}

fn describe<M: Machine>(chart: &Chart<M>, edge: &EdgeInfo) -> String {
    if edge.targets.is_empty() {
        edge.label.clone()
    } else {
        format!("{} -> {}", edge.label, names(chart, &edge.targets, ", "))
    }
}

fn names<M: Machine>(chart: &Chart<M>, states: &[StateId], separator: &str) -> String {
    states.iter().map(|&state| chart.name(state)).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
pub(crate) mod tests {
    use std::time::Duration;

    use hecs_fsm::{Cx, Start, Traced};

    use super::*;

    pub struct Door;
    pub struct Knock;
    #[derive(Default)]
    struct Shut;
    #[derive(Default)]
    struct Open;

    impl Machine for Door {
        type Context<'a> = ();
    }

    /// A shut door that a knock opens for ten seconds.
    pub fn door() -> (Fsm<Door>, World, Entity) {
        let chart = Chart::builder()
            .state::<Shut>(|s| _ = s.on::<Knock>().to::<Open>())
            .state::<Open>(|s| _ = s.after(Duration::from_secs(10)).to::<Shut>());
        let (mut fsm, mut world) = (Fsm::new(chart.build().unwrap()), World::new());
        let entity = world.spawn((Start::<Door>::default(),));
        tick(&mut fsm, &mut world, 1);
        (fsm, world, entity)
    }

    /// Ticks of a tenth of a second.
    pub fn tick(fsm: &mut Fsm<Door>, world: &mut World, count: u32) {
        for _ in 0..count {
            fsm.tick(world, &mut (), Duration::from_millis(100)).unwrap();
        }
    }

    fn lines(fsm: &Fsm<Door>, world: &World, door: Entity) -> Vec<String> {
        let rows = entity(fsm, world, door);
        rows.iter().map(|Row(text, value, _)| format!("{text} | {value}")).collect()
    }

    #[test]
    fn an_entity_shows_its_state_timer_mail_and_trace() {
        let (mut fsm, mut world, door) = door();
        fsm.set_trace(Traced::Everyone, 100);
        for _ in 0..3 {
            fsm.send(door, Knock);
            tick(&mut fsm, &mut world, 1);
        }
        fsm.send_urgent(door, Knock);
        assert_eq!(
            lines(&fsm, &world, door),
            [
                "Door 0v1 in tick 4 | ",
                "states | ",
                "Open | 200ms (2 ticks)",
                "mail | ",
                "Knock | queued as urgent",
                "edges | ",
                "Open: after 10s -> Shut | due in 9.8s",
                "Trace, latest first | tick",
                "Knock unwanted x2 | 4",
                "Shut -> Open (message Knock) | 2",
            ]
        );
    }

    #[test]
    fn a_long_row_is_wrapped_and_loses_no_word() {
        let rows =
            vec![row("one two three", "four five six", Tone::Plain), row("a", "b", Tone::Plain)];
        let fitted = fit(rows, 10.0, |text| text.len() as f32);
        let pairs: Vec<_> = fitted.iter().map(|row| (&*row.0, &*row.1)).collect();
        assert_eq!(
            pairs,
            [("one two", ""), ("three", ""), ("", "four five"), ("", "six"), ("a", "b")]
        );
    }

    #[test]
    fn a_despawned_entity_is_said_to_be_gone() {
        let (fsm, mut world, door) = door();
        world.despawn(door).unwrap();
        assert_eq!(lines(&fsm, &world, door)[0], "Door 0v1 is not in the world | ");
    }

    #[test]
    fn an_unmarked_state_is_shown_with_the_guard_that_keeps_an_entity_in_it() {
        fn has_key(_: &mut Cx<Door>, _: &Knock) -> bool {
            false
        }
        let chart = Chart::builder()
            .unmarked("Locked", |s| _ = s.on::<Knock>().guard(has_key).to::<Open>())
            .state::<Open>(|_| {});
        let (mut fsm, mut world) = (Fsm::new(chart.build().unwrap()), World::new());
        let door = world.spawn((Start::<Door>::default(),));
        fsm.send(door, Knock);
        tick(&mut fsm, &mut world, 2);
        let shown = lines(&fsm, &world, door).join("\n");
        assert!(shown.contains("\nLocked | ") && shown.contains("[has_key] said no"), "{shown}");

        let is_noted = |name| {
            let rows = state(fsm.chart(), &Traffic::new(&fsm), fsm.chart().find(name).unwrap());
            rows.iter().any(|row| row.0.contains("no marker"))
        };
        assert_eq!((is_noted("Locked"), is_noted("Open")), (true, false));
    }
}
