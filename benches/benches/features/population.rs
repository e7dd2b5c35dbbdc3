//! Entities joining and leaving, and the rest of the world.

use std::mem;

use anyhow::Result;
use benches::cycle::body::Body;
use hecs::{Entity, EntityBuilder, World};
use hecs_fsm::Start;

use crate::rig::Expect::{Changes, Despawned, Hooks};
use crate::rig::{Flip, Rig, S, Subject, chart, count_hook, toggle};
use crate::stopwatch::Step;

pub fn idle(entities: u32) -> Result<Step> {
    Rig::new(toggle(chart()), entities)?.left_alone(Changes(0))
}

pub fn among_archetypes(entities: u32) -> Result<Step> {
    cluttered(entities)?.flipping(Changes(1))
}

pub fn idle_among_archetypes(entities: u32) -> Result<Step> {
    cluttered(entities)?.left_alone(Changes(0))
}

/// Adds one bystander in each of 1,000 archetypes, made from the subsets of ten components.
fn cluttered(entities: u32) -> Result<Rig> {
    fn add<const N: u8>(builder: &mut EntityBuilder) {
        builder.add(S::<N>);
    }
    #[rustfmt::skip]
    let bits = [
        add::<100>, add::<101>, add::<102>, add::<103>, add::<104>,
        add::<105>, add::<106>, add::<107>, add::<108>, add::<109>,
    ];
    let mut rig = Rig::new(toggle(chart()), entities)?;
    let mut builder = EntityBuilder::new();
    for subset in 1..=1_000 {
        for (bit, add) in bits.iter().enumerate() {
            if subset >> bit & 1 == 1 {
                add(&mut builder);
            }
        }
        rig.world.spawn(builder.build());
    }
    Ok(rig)
}

/// Each tick lists a stop and a start for every entity.
pub fn spawn_and_stop(entities: u32) -> Result<Step> {
    Rig::new(toggle(chart()), entities)?.each(Changes(2), |rig| {
        let crowd = rig.crowd.iter().copied();
        (rig.fsm.stop(&mut rig.world, &mut 0, crowd)).expect("stopping has no fault");
        replace(&mut rig.world, &mut rig.crowd);
    })
}

pub fn spawn_and_despawn(entities: u32) -> Result<Step> {
    let rig = Rig::new(toggle(chart()), entities)?;
    rig.each(Changes(1), |rig| replace(&mut rig.world, &mut rig.crowd))
}

pub fn one_replaced(entities: u32) -> Result<Step> {
    let rig = Rig::new(toggle(chart()), entities)?;
    rig.in_all(Changes(1), |rig| replace(&mut rig.world, &mut rig.crowd[..1]))
}

/// The dead agent's id goes to a bystander, so no new agent gives the despawn away.
pub fn one_unnoticed(entities: u32) -> Result<Step> {
    let mut rig = Rig::new(toggle(chart()), entities)?;
    let mut bystander = rig.world.spawn(());
    rig.in_all(Despawned(1), move |Rig { world, crowd, .. }| {
        world.despawn(bystander).expect("the bystander is alive");
        let old = mem::replace(&mut crowd[0], enlist(world));
        world.despawn(old).expect("the crowd is alive");
        bystander = world.spawn(());
    })
}

/// An exit hook counts those who leave, and a [`Flip`] makes its receiver despawn itself.
fn mortals(entities: u32) -> Result<Rig> {
    let chart = chart().state::<S<0>>(|s| {
        s.exit(count_hook).on::<Flip>().run(|cx, _| cx.despawn(cx.entity));
    });
    Rig::new(chart, entities)
}

pub fn despawn_by_game(entities: u32) -> Result<Step> {
    mortals(entities)?.each(Changes(2), |Rig { world, fsm, crowd, .. }| {
        fsm.despawn(world, &mut 0, crowd.iter().copied()).expect("despawning has no fault");
        crowd.fill_with(|| enlist(world));
    })
}

pub fn despawn_by_hook(entities: u32) -> Result<Step> {
    mortals(entities)?.each(Hooks(1), |rig| {
        rig.crowd.fill_with(|| enlist(&mut rig.world));
        rig.send_to_all(Flip);
    })
}

fn replace(world: &mut World, crowd: &mut [Entity]) {
    for &entity in &*crowd {
        world.despawn(entity).expect("the crowd is alive");
    }
    crowd.fill_with(|| enlist(world));
}

fn enlist(world: &mut World) -> Entity {
    let (position, velocity, goal, stamina) = Body::default();
    world.spawn((position, velocity, goal, stamina, Start::<Subject>::default()))
}
