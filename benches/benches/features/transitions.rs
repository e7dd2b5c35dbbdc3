//! Each kind of transition.

use anyhow::Result;
use benches::cycle::body::Stamina;
use benches::ring::{self, Advance};
use hecs_fsm::{Chart, Cx, Marker, StateBuilder, SystemCx, Traced};

use crate::rig::Expect::{Changes, Hooks};
use crate::rig::{Flip, Ping, Rig, S, Subject, chart, count_hook, toggle};
use crate::stopwatch::Step;

pub fn everyone(entities: u32) -> Result<Step> {
    Rig::new(toggle(chart()), entities)?.flipping(Changes(1))
}

pub fn everyone_plain(entities: u32) -> Result<Step> {
    Rig::new(toggle(Chart::builder()), entities)?.flipping(Changes(1))
}

pub fn one(entities: u32) -> Result<Step> {
    Rig::new(toggle(chart()), entities)?.in_all(Changes(1), |rig| rig.fsm.send(rig.crowd[0], Flip))
}

pub fn traced(entities: u32) -> Result<Step> {
    let mut rig = Rig::new(toggle(chart()), entities)?;
    rig.fsm.set_trace(Traced::Everyone, 4096);
    rig.flipping(Changes(1))
}

pub fn hooks(entities: u32) -> Result<Step> {
    fn hooked<From: Marker, To: Marker>(s: &mut StateBuilder<Subject, From>) {
        s.enter(count_hook).exit(count_hook);
        s.on::<Flip>().run(|cx, _| count_hook(cx)).to::<To>();
    }
    let chart = chart().state(hooked::<S<0>, S<1>>).state(hooked::<S<1>, S<0>>);
    Rig::new(chart, entities)?.flipping(Hooks(3))
}

pub fn guard_open(entities: u32) -> Result<Step> {
    guarded(entities, true)?.flipping(Changes(1))
}

pub fn guard_shut(entities: u32) -> Result<Step> {
    guarded(entities, false)?.flipping(Hooks(1))
}

fn guarded(entities: u32, is_open: bool) -> Result<Rig> {
    let guard = move |cx: &mut Cx<Subject>, _: &Flip| {
        count_hook(cx);
        is_open
    };
    let chart = chart()
        .state::<S<0>>(|s| _ = s.on::<Flip>().guard(guard).to::<S<1>>())
        .state::<S<1>>(|s| _ = s.on::<Flip>().guard(guard).to::<S<0>>());
    Rig::new(chart, entities)
}

pub fn depth_3(entities: u32) -> Result<Step> {
    fn branch<Top: Marker, Middle: Marker, Leaf: Marker, To: Marker>(
        s: &mut StateBuilder<Subject, Top>,
    ) {
        s.state::<Middle>(|s| {
            s.state::<Leaf>(|s| {
                s.on::<Flip>().to::<To>();
            });
        });
    }
    let chart =
        chart().state(branch::<S<0>, S<1>, S<2>, S<5>>).state(branch::<S<3>, S<4>, S<5>, S<2>>);
    Rig::new(chart, entities)?.flipping(Changes(1))
}

pub fn parallel(entities: u32) -> Result<Step> {
    fn region<Region: Marker, A: Marker, B: Marker>(s: &mut StateBuilder<Subject, Region>) {
        s.state::<A>(|s| {
            s.on::<Flip>().to::<B>();
        });
        s.state::<B>(|s| {
            s.on::<Flip>().to::<A>();
        });
    }
    let chart = chart().root(|s| {
        s.parallel();
        s.state(region::<S<0>, S<1>, S<2>>);
        s.state(region::<S<3>, S<4>, S<5>>);
    });
    Rig::new(chart, entities)?.flipping(Changes(2))
}

pub fn push_pop(entities: u32) -> Result<Step> {
    let chart = chart()
        .state::<S<0>>(|s| {
            s.on::<Flip>().push::<S<1>>();
        })
        .state::<S<1>>(|s| {
            s.on::<Flip>().pop();
        });
    Rig::new(chart, entities)?.flipping(Changes(1))
}

pub fn unmarked(entities: u32) -> Result<Step> {
    let chart = [["A", "B"], ["B", "A"]].iter().fold(chart(), |chart, [from, to]| {
        chart.unmarked(from, |s| _ = s.on::<Flip>().to_named(to))
    });
    Rig::new(chart, entities)?.flipping(Changes(1))
}

struct Owner;

impl Marker for Owner {
    type Data = Ping;

    fn marker() -> Self {
        Self
    }
}

/// Toggles between a plain state, which `lead_in` gives its edge, and one that owns data.
fn owning(
    entities: u32,
    lead_in: impl FnOnce(&mut StateBuilder<Subject, S<0>>),
    owner: impl FnOnce(&mut StateBuilder<Subject, Owner>),
) -> Result<Rig> {
    let chart = chart().batch::<(Ping,)>().state(lead_in).state(|s| {
        s.on::<Ping>().to::<S<0>>();
        owner(s);
    });
    Rig::new(chart, entities)
}

fn pinging(rig: Rig) -> Result<Step> {
    rig.each(Changes(1), |rig| rig.send_to_all(Ping(1)))
}

pub fn state_data(entities: u32) -> Result<Step> {
    let build = |s: &mut StateBuilder<_, Owner>| _ = s.data(|_| Ok(Ping(1)));
    pinging(owning(entities, |s| _ = s.on::<Ping>().to::<Owner>(), build)?)
}

pub fn to_with(entities: u32) -> Result<Step> {
    pinging(owning(
        entities,
        |s| _ = s.on::<Ping>().to_with::<Owner>(|_, &ping| Some(ping)),
        |_| {},
    )?)
}

pub fn hand_to(entities: u32) -> Result<Step> {
    pinging(owning(entities, |s| _ = s.on::<Ping>().hand_to::<Owner>(), |_| {})?)
}

pub fn when_some(entities: u32) -> Result<Step> {
    fn find(_: &mut SystemCx<Subject>, stamina: &Stamina) -> Option<Ping> {
        (stamina.0 > 0.0).then_some(Ping(1))
    }
    let rig = owning(
        entities,
        |s| _ = s.when_some(find).to_with::<Owner>(|_, &ping| Some(ping)),
        |s| _ = s.when_some(find).to::<S<0>>(),
    );
    rig?.left_alone(Changes(1))
}

pub fn ring_of_64(entities: u32) -> Result<Step> {
    let mut rig = Rig::new(ring::of_64(chart()), entities)?;
    let states: Vec<_> = rig.fsm.chart().states().map(|state| state.id).collect();
    for (&entity, &state) in rig.crowd.iter().zip(states.iter().cycle()) {
        rig.fsm.force(entity, state);
    }
    rig.tick()?;
    rig.each(Changes(1), |rig| rig.send_to_all(Advance))
}
