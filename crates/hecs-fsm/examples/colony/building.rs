//! Buildings shoot arrows from a shared pool at what they see, until they are razed.

use hecs::Entity;
use hecs_fsm::{BuildError, Chart, Cx, HookResult, Machine, Types};

use crate::parts::*;

pub struct Building;
impl Machine for Building {
    type Context<'a> = Colony;
}

#[derive(Default)]
pub struct Standing;

pub fn chart(types: &Types) -> Result<Chart<Building>, BuildError> {
    Chart::<Building>::builder()
        .types(types)
        .state::<Standing>(|s| {
            s.on::<Hit>().run(wound);
            s.exit(|cx| cx.context.razed += 1);
            s.unmarked("Watching", |s| {
                s.reading::<(Position,)>()
                    .when_some(nearest_enemy)
                    .guard(has_arrows)
                    .run(shoot)
                    .to_named("Reloading");
            });
            s.unmarked("Reloading", |s| {
                s.after(RELOAD).to_named("Watching");
            });
        })
        .build()
}

fn has_arrows(cx: &mut Cx<Building>, _: &Entity) -> bool {
    !cx.context.quiver.is_empty()
}

fn shoot(cx: &mut Cx<Building>, &target: &Entity) -> HookResult {
    let from = cx.get::<&Position>()?.0;
    if let Some(arrow) = cx.context.quiver.pop() {
        cx.context.shots += 1;
        cx.send(arrow, Shot { from, target });
    }
    Ok(())
}
