//! Workers claim a node, dig, and haul the ore home. When hit they flee, and then carry on.

use hecs::Entity;
use hecs_fsm::{BuildError, Chart, Cx, HookResult, Machine, Marker, SystemCx, Types};

use crate::{errand::go_then, parts::*};

pub struct Worker;
impl Machine for Worker {
    type Context<'a> = Colony;
}

#[derive(Default)]
pub struct Idle;
#[derive(Default)]
pub struct Hauling;

pub struct Mining;
impl Marker for Mining {
    type Data = Claim;
    fn marker() -> Self {
        Self
    }
}

pub struct Fleeing;
impl Marker for Fleeing {
    type Data = Hit;
    fn marker() -> Self {
        Self
    }
}

pub fn chart(types: &Types) -> Result<Chart<Worker>, BuildError> {
    Chart::<Worker>::builder()
        .types(types)
        .root(|s| {
            s.on::<Hit>().run(wound).hand_to::<Fleeing>().push_targets();
        })
        .state::<Idle>(|s| {
            s.poll().to_with::<Mining>(claim_a_node);
        })
        .state::<Mining>(|s| {
            s.exit(release);
            go_then::<Claim, _, _>(s, "Dig", |s| {
                s.after(DIG).to::<Hauling>();
            });
        })
        .state::<Hauling>(|s| {
            go_then::<Home, _, _>(s, "Unload", |s| {
                s.after(UNLOAD).run(|cx| cx.context.stock += 1).to::<Idle>();
            });
        })
        .state::<Fleeing>(|s| {
            s.system(flee);
            s.after(FRIGHT).pop();
        })
        .build()
}

fn claim_a_node(cx: &mut Cx<Worker>) -> Option<Claim> {
    let mut nodes = cx.world.query_mut::<(Entity, &mut Node)>().into_iter();
    let (entity, node) = nodes.find(|(_, node)| !node.claimed)?;
    node.claimed = true;
    Some(Claim(entity))
}

fn release(cx: &mut Cx<Worker>) -> HookResult {
    let node = cx.get::<&Claim>()?.0;
    cx.world.query_one_mut::<&mut Node>(node)?.claimed = false;
    Ok(())
}

fn flee(cx: &mut SystemCx<Worker>, (at, speed, hit): (&mut Position, &Speed, &Hit)) {
    at.0 += (at.0 - hit.from).signum() * speed.0 * cx.dt;
}
