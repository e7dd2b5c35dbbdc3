//! Arrows are never despawned: one that has landed, or lost its target, goes back into the pool.

use hecs_fsm::{BuildError, Chart, Cx, HookResult, Machine, Marker, Types};

use crate::errand::{go_then, is_gone};
use crate::parts::*;

pub struct Arrow;
impl Machine for Arrow {
    type Context<'a> = Colony;
}

#[derive(Default)]
pub struct Pooled;

pub struct Flying;
impl Marker for Flying {
    type Data = Shot;
    fn marker() -> Self {
        Self
    }
}

pub fn chart(types: &Types) -> Result<Chart<Arrow>, BuildError> {
    Chart::<Arrow>::builder()
        .types(types)
        .state::<Pooled>(|s| {
            s.enter(|cx| cx.context.quiver.push(cx.entity));
            s.on::<Shot>().hand_to::<Flying>();
        })
        .state::<Flying>(|s| {
            s.enter(launch);
            s.reading::<(Position,)>().when(is_gone::<Shot, _>).to::<Pooled>();
            go_then::<Shot, _, _>(s, "Land", |s| {
                s.always().run(land).to::<Pooled>();
            });
        })
        .build()
}

fn launch(cx: &mut Cx<Arrow>) -> HookResult {
    let (at, shot) = cx.get::<(&mut Position, &Shot)>()?;
    at.0 = shot.from;
    Ok(())
}

fn land(cx: &mut Cx<Arrow>) -> HookResult {
    let &Shot { from, target } = cx.get::<&Shot>()?;
    cx.send(target, Hit { damage: 1, from });
    cx.send(target, Frost { pace: 0.5 });
    Ok(())
}
