//! The rows of text under the diagram.

use std::cmp::Reverse;

use hecs::Entity;
use hecs_fsm::{
    Chart, Delay, Fsm, Machine, StateId, debug::EdgeId, debug::EdgeInfo, debug::Event, debug::Fate,
    debug::Inspection, debug::Pending,
};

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
    [heading].into_iter().chain(flows.map(|flow| flow_row(chart, flow, ""))).collect()
}

/// All about one entity. `found` is `None` if the machine does not run it.
pub(crate) fn entity<M: Machine>(
    fsm: &Fsm<M>,
    entity: Entity,
    found: Option<&Inspection>,
) -> Vec<Row> {
    let mut rows = vec![row(format!("Entity {entity:?}"), "", Tone::Heading)];
    match found {
        Some(found) => standing(fsm.chart(), found, &mut rows),
        None => rows.push(row("is not in this machine", "", Tone::Faint)),
    }
    for flap in fsm.flapping().filter(|flap| flap.entity == entity) {
        let states = names(fsm.chart(), &[flap.from, flap.to], " and ");
        rows.push(row(format!("flaps between {states}"), flap.cause.to_string(), Tone::Lit(1.0)));
    }
    rows.push(row("Trace, latest first", "tick", Tone::Heading));
    rows.extend(trace(fsm, entity));
    rows
}

fn standing<M: Machine>(chart: &Chart<M>, found: &Inspection, rows: &mut Vec<Row>) {
    let edge = |id: EdgeId| chart.edge(id).map(|edge| describe(chart, &edge)).unwrap_or_default();
    for &(state, stay) in &found.states {
        let stay = format!("for {:.1} s", stay.time().as_secs_f32());
        rows.push(row(format!("in     {}", chart.name(state)), stay, Tone::Plain));
    }
    for states in found.stack.iter().rev() {
        rows.push(row(format!("under  {}", names(chart, states, ", ")), "suspended", Tone::Plain));
    }
    for &(id, left) in &found.timeouts {
        rows.push(row(format!("timer  {}", edge(id)), wait(left), Tone::Plain));
    }
    rows.extend(
        found.held.iter().map(|&id| row(format!("edge   {}", edge(id)), "held", Tone::Plain)),
    );
    for (name, pending) in found.mail.iter().take(LIST) {
        let why = match *pending {
            Pending::Delayed(left) => wait(left),
            other => format!("{other:?}").to_lowercase(),
        };
        rows.push(row(format!("mail   {name}"), why, Tone::Plain));
    }
    match found.mail.len() {
        0 => rows.push(row("mail   none", "", Tone::Faint)),
        1..=LIST => {}
        all => rows.push(row(format!("mail   and {} more", all - LIST), "", Tone::Faint)),
    }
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

fn wait(left: Delay) -> String {
    match left {
        Delay::Time(time) => format!("in {:.1} s", time.as_secs_f32()),
        ticks => format!("in {ticks}"),
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::time::Duration;

    use hecs::World;
    use hecs_fsm::{Start, Traced};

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
        let rows = entity(fsm, door, fsm.inspect(world, door).as_ref());
        rows[1..].iter().map(|Row(text, value, _)| format!("{text} | {value}")).collect()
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
                "in     Open | for 0.2 s",
                "timer  after 10s -> Shut | in 9.8 s",
                "mail   Knock | urgent",
                "Trace, latest first | tick",
                "Knock unwanted x2 | 4",
                "Shut -> Open (message Knock) | 2",
            ]
        );
    }

    #[test]
    fn a_despawned_entity_is_said_to_be_gone() {
        let (fsm, mut world, door) = door();
        world.despawn(door).unwrap();
        assert_eq!(lines(&fsm, &world, door)[0], "is not in this machine | ");
    }
}
