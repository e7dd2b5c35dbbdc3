//! A system that reads other entities' positions while it writes its own, against plain hecs.

use anyhow::Result;
use benches::cycle::body::{self, FRAME, Goal, Position};
use benches::cycle::{BATCHED, Scene};
use benches::race::{self, Contender, Entrant, Track};
use benches::table;
use benches::workers::BY_HAND;
use fastrand::Rng;
use hecs::{Entity, World};
use hecs_fsm::{Fsm, Start, SystemCx};

use crate::rig::{S, Subject, chart};
use crate::sheet::Sheet;

type Resting = S<0>;
type Chasing = S<1>;

#[derive(Clone, Copy)]
struct Target(Entity);

pub fn measure(sheet: &Sheet) -> Result<()> {
    let crowds = [(100, 100), (100, 100_000), (10_000, 100_000), (100_000, 100_000)];
    let header = ["Chasers", "Among", "`hecs-fsm`", "`by-hand`", "Times as long"];
    sheet.table("Chasing", &header, crowds.map(|crowd| ("other", crowd)), |(chasers, entities)| {
        let entrants = [
            with_fsm(chasers, entities),
            by_hand(chasers, entities, looking_up()),
            by_hand(chasers, entities, copying()),
        ];
        let race = Track::default().race("chasing", chasers, entrants)?;
        let times @ [ours, theirs] = [0, 1].map(|place| race.timings[place].frame_ns);
        let mut row = [[chasers, entities].map(table::count), times.map(table::time)].concat();
        row.push(table::ratio(ours / theirs));
        Ok(row)
    })
}

struct Chase<Frame> {
    world: World,
    crowd: Vec<Entity>,
    frame: Frame,
}

impl<Frame: FnMut(&mut World) -> Result<()>> Contender for Chase<Frame> {
    fn frame(&mut self) -> Result<()> {
        (self.frame)(&mut self.world)
    }

    fn checksum(&mut self) -> Result<u64> {
        race::checksum(
            self.crowd.iter().map(|&entity| {
                Ok(self.world.get::<&Position>(entity)?.0.to_array().map(f32::to_bits))
            }),
        )
    }
}

/// Everyone has a target, chosen at random. The crowd is in random order, chasers first.
fn spawn(entities: u32) -> Result<(World, Vec<Entity>)> {
    let (mut world, mut crowd) = Scene::new(entities, 0.0).spawn(|_| ());
    let mut rng = Rng::with_seed(7);
    for &entity in &crowd {
        world.insert_one(entity, Target(crowd[rng.usize(..crowd.len())]))?;
    }
    rng.shuffle(&mut crowd);
    Ok((world, crowd))
}

fn pursue(cx: &mut SystemCx<Subject>, (position, target): (&mut Position, &Target)) {
    if let Some(goal) = cx.other::<Position>(target.0) {
        body::chase(position, &Goal(goal.0));
    }
}

fn with_fsm(chasers: u32, entities: u32) -> Result<Entrant> {
    let chart = chart().state::<Resting>(|_| {}).state::<Chasing>(|s| {
        s.reading::<(Position,)>().system(pursue);
    });
    let mut fsm = Fsm::new(chart.build()?);
    let (mut world, crowd) = spawn(entities)?;
    for (place, &entity) in (0..).zip(&crowd) {
        let start = if place < chasers { Start::at(S::<1>) } else { Start::<Subject>::default() };
        world.insert_one(entity, start)?;
    }
    let frame = move |world: &mut World| Ok(fsm.tick(world, &mut 0, FRAME)?);
    Ok((BATCHED, Box::new(Chase { world, crowd, frame })))
}

fn by_hand(
    chasers: u32,
    entities: u32,
    mut pursue: impl FnMut(&mut World) + 'static,
) -> Result<Entrant> {
    let (mut world, crowd) = spawn(entities)?;
    for &chaser in &crowd[..chasers as usize] {
        world.insert_one(chaser, Chasing::default())?;
    }
    let frame = move |world: &mut World| {
        pursue(world);
        Ok(())
    };
    Ok((BY_HAND, Box::new(Chase { world, crowd, frame })))
}

/// Looks every target up, then moves the chasers in a loop over slices, which vectorises.
fn looking_up() -> impl FnMut(&mut World) {
    let mut goals = Vec::new();
    move |world| {
        goals.clear();
        let positions = world.view::<&Position>();
        world.query::<(&Position, &Target)>().with::<&Chasing>().iter().for_each(
            |(own, target)| {
                goals.push(Goal(positions.get(target.0).unwrap_or(own).0));
            },
        );
        drop(positions);
        let mut goals = &goals[..];
        let chasers = world.archetypes().filter(|archetype| archetype.has::<Chasing>());
        for mut column in chasers.filter_map(|archetype| archetype.get::<&mut Position>()) {
            column.iter_mut().zip(goals).for_each(|(position, goal)| body::chase(position, goal));
            goals = &goals[column.len()..];
        }
    }
}

/// Copies every position into a table by id, so that a target costs one read.
fn copying() -> impl FnMut(&mut World) {
    let mut table = Vec::new();
    move |world| {
        table.clear();
        table.resize(world.len() as usize + world.freelist().len(), None);
        (world.query_mut::<(Entity, &Position)>().into_iter())
            .for_each(|(entity, at)| table[entity.id() as usize] = Some((entity, Goal(at.0))));
        let chasers = world.query_mut::<(&mut Position, &Target)>().with::<&Chasing>();
        chasers.into_iter().for_each(|(position, &Target(target))| {
            if let Some(Some((entity, goal))) = table.get(target.id() as usize)
                && *entity == target
            {
                body::chase(position, goal);
            }
        });
    }
}
