//! Each way to send a message.

use anyhow::Result;
use benches::cycle::body::{FRAME, Stamina};
use hecs_fsm::{Chart, Cx, Fsm, Machine, Ticks, relay};

use crate::rig::Expect::Hooks;
use crate::rig::{Flip, NEVER, Ping, Rig, S, Subject, chart, count_hook};
use crate::stopwatch::Step;

fn add(cx: &mut Cx<Subject>, ping: &Ping) {
    *cx.context += ping.0;
}

fn listeners(entities: u32) -> Result<Rig> {
    let chart = chart().state::<S<0>>(|s| {
        s.on::<Ping>().run(add);
    });
    Rig::new(chart, entities)
}

pub fn send(entities: u32) -> Result<Step> {
    listeners(entities)?.each(Hooks(1), |rig| rig.send_to_all(Ping(1)))
}

pub fn send_to_one(entities: u32) -> Result<Step> {
    listeners(entities)?.each(Hooks(1), move |rig| {
        (0..entities).for_each(|_| rig.fsm.send(rig.crowd[0], Ping(1)));
    })
}

pub fn drain(entities: u32) -> Result<Step> {
    let chart = chart().state::<S<0>>(|s| {
        s.on::<Ping>().drain(|batch| {
            *batch.context += batch.messages().map(|ping| ping.message.0).sum::<usize>();
        });
    });
    Rig::new(chart, entities)?.each(Hooks(1), |rig| rig.send_to_all(Ping(1)))
}

pub fn urgent(entities: u32) -> Result<Step> {
    listeners(entities)?.each(Hooks(1), |rig| {
        for &entity in &rig.crowd {
            rig.fsm.send_urgent(entity, Ping(1));
        }
    })
}

pub fn delayed(entities: u32) -> Result<Step> {
    listeners(entities)?.each(Hooks(1), |rig| {
        for &entity in &rig.crowd {
            rig.fsm.send_after(entity, Ticks(1), Ping(1));
        }
    })
}

pub fn cancel(entities: u32) -> Result<Step> {
    let mut handles = Vec::new();
    listeners(entities)?.each(Hooks(0), move |Rig { fsm, crowd, .. }| {
        handles.extend(crowd.iter().map(|&entity| fsm.send_after(entity, Ticks(1), Ping(1))));
        for handle in handles.drain(..) {
            fsm.cancel(handle);
        }
    })
}

pub fn broadcast(entities: u32) -> Result<Step> {
    listeners(entities)?.each(Hooks(1), |rig| rig.fsm.broadcast(Ping(1)))
}

/// Each state defers the message that the other handles.
pub fn deferral(entities: u32) -> Result<Step> {
    #[derive(Clone, Copy)]
    struct Pong(Ping);

    let chart = chart()
        .state::<S<0>>(|s| {
            s.defer::<Ping>();
            s.on::<Pong>().run(|cx, pong| add(cx, &pong.0));
            s.on::<Flip>().to::<S<1>>();
        })
        .state::<S<1>>(|s| {
            s.defer::<Pong>();
            s.on::<Ping>().run(add);
            s.on::<Flip>().to::<S<0>>();
        });
    let mut in_first = false;
    Rig::new(chart, entities)?.each(Hooks(1), move |rig| {
        in_first = !in_first;
        if in_first {
            rig.send_to_all(Ping(1));
        } else {
            rig.send_to_all(Pong(Ping(1)));
        }
        rig.send_to_all(Flip);
    })
}

pub fn idle_with_delayed(entities: u32) -> Result<Step> {
    let mut rig = listeners(entities)?;
    for &entity in &rig.crowd {
        rig.fsm.send_after(entity, NEVER, Ping(1));
    }
    rig.left_alone(Hooks(0))
}

struct Other;

impl Machine for Other {
    type Context<'a> = ();
}

/// A second machine runs beside the crowd's, and the mail is given to one or the other.
fn beside_another(entities: u32, crosses: bool) -> Result<Step> {
    let mut other = Fsm::new(Chart::<Other>::builder().unmarked("Waiting", |_| {}).build()?);
    listeners(entities)?.each(Hooks(1), move |rig| {
        let sender = if crosses { &mut *other } else { &mut *rig.fsm };
        rig.crowd.iter().for_each(|&entity| sender.send(entity, Ping(1)));
        relay(&rig.world, [&mut other, &mut rig.fsm]);
        other.tick(&mut rig.world, &mut (), FRAME).expect("all its mail was handed on");
    })
}

pub fn relayed(entities: u32) -> Result<Step> {
    beside_another(entities, true)
}

pub fn not_relayed(entities: u32) -> Result<Step> {
    beside_another(entities, false)
}

pub fn delayed_by_system(entities: u32) -> Result<Step> {
    let chart = chart().state::<S<0>>(|s| {
        s.system::<&Stamina>(|cx, _| cx.send_after(cx.entity, Ticks(1), Ping(1)));
        s.on::<Ping>().run(add);
    });
    Rig::new(chart, entities)?.left_alone(Hooks(1))
}

pub fn discard(entities: u32) -> Result<Step> {
    let chart = chart().state::<S<0>>(|s| {
        s.defer::<Ping>();
        s.on::<Flip>().run(|cx, _| {
            cx.discard_deferred::<Ping>();
            count_hook(cx);
        });
    });
    Rig::new(chart, entities)?.each(Hooks(1), |rig| {
        rig.send_to_all(Ping(1));
        rig.send_to_all(Flip);
    })
}
