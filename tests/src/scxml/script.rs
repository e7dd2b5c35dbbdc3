//! Plays a script against one entity and checks its states and markers.

use super::{
    CaseError, Markers,
    chart::{self, Scxml},
    document::State,
    pool::POOL,
};
use hecs::{Entity, World};
use hecs_fsm::{Fsm, Start};
use hecs_fsm_file::NamedEvent;
use serde::Deserialize;
use std::{collections::BTreeSet, time::Duration};

/// More ticks than this in one wait mean a chart that sends to itself for ever.
const MAX_TICKS: usize = 100_000;

/// The events of a case and the leaf states to expect.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    initial_configuration: Vec<String>,
    events: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    /// Milliseconds to let pass before the event.
    #[serde(default)]
    after: u32,
    event: Named,
    next_configuration: Vec<String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// Stops at the first moment at which the states or markers differ from the script's.
pub fn play(root: &State, script: &Script, markers: Markers) -> Result<(), CaseError> {
    let mut world = World::new();
    let entity = world.spawn((Start::<Scxml>::default(),));
    let sent = script.events.iter().map(|step| step.event.name.as_str());
    let fsm = Fsm::new(chart::build(root, sent, markers)?);
    let mut player = Player { root, markers, world, entity, fsm, due: BTreeSet::new() };

    player.wait(Duration::ZERO)?;
    player.check("at the start".into(), &script.initial_configuration)?;
    for (step, number) in script.events.iter().zip(1..) {
        let name = &step.event.name;
        player.wait(Duration::from_millis(step.after.into()))?;
        player.fsm.send(entity, NamedEvent::new(name.as_str()));
        player.wait(Duration::ZERO)?;
        player.check(format!("after event {number} ({name})"), &step.next_configuration)?;
    }
    Ok(())
}

struct Player<'a> {
    root: &'a State,
    markers: Markers,
    world: World,
    entity: Entity,
    fsm: Fsm<Scxml>,
    due: BTreeSet<Duration>,
}

impl Player<'_> {
    /// Lets `span` pass with a tick at each time that a send falls due, so that what one event
    /// sends takes its right place among the others.
    fn wait(&mut self, span: Duration) -> Result<(), CaseError> {
        let end = self.fsm.clock().time() + span;
        self.due.insert(end);
        for _ in 0..MAX_TICKS {
            let Some(&next) = self.due.range(..=end).next() else { return Ok(()) };
            self.due.remove(&next);
            let dt = next - self.fsm.clock().time();
            self.fsm.tick(&mut self.world, &mut self.due, dt)?;
        }
        Err(CaseError::Restless)
    }

    fn check(&self, moment: String, leaves: &[String]) -> Result<(), CaseError> {
        let states = self.root.descendants();
        if let Some(id) = leaves.iter().find(|&id| states.iter().all(|state| state.id != *id)) {
            return Err(CaseError::UnknownState(id.clone()));
        }
        let is_listed = |state: &State| leaves.contains(&state.id);
        let is_expected =
            |state: &State| is_listed(state) || state.descendants().into_iter().any(is_listed);
        let active = self.fsm.inspect(&self.world, self.entity).unwrap_or_default().states;
        let (mut expected, mut marked) = (BTreeSet::new(), BTreeSet::new());
        for (state, pooled) in states.into_iter().zip(POOL) {
            expected.extend(is_expected(state).then(|| state.id.clone()));
            marked.extend((pooled.is_on)(&self.world, self.entity).then(|| state.id.clone()));
        }
        let markers = self.markers;
        let compare = |what, expected, found| match expected == found {
            true => Ok(()),
            false => {
                Err(CaseError::Mismatch { markers, what, moment: moment.clone(), expected, found })
            }
        };
        let active = active.into_iter().map(|(state, _)| self.fsm.chart().name(state).to_string());
        compare("states", expected.clone(), active.collect())?;
        compare(
            "markers",
            if markers == Markers::With { expected } else { BTreeSet::new() },
            marked,
        )
    }
}
