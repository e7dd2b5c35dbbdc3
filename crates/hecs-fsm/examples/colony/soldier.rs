//! Soldiers attack what they see or are told to, whichever machine runs it. Frost slows them.

use hecs_fsm::{BuildError, Chart, Cx, HookResult, Machine, Marker, StateBuilder, Types};

use crate::errand::{go_then, is_gone};
use crate::parts::*;

pub struct Soldier;
impl Machine for Soldier {
    type Context<'a> = Colony;
}

#[derive(Default)]
pub struct Guarding;

pub struct Combat;
impl Marker for Combat {
    type Data = Attack;
    fn marker() -> Self {
        Self
    }
}

pub struct Chilled;
impl Marker for Chilled {
    type Data = Frost;
    fn marker() -> Self {
        Self
    }
}

pub fn chart(types: &Types) -> Result<Chart<Soldier>, BuildError> {
    Chart::builder()
        .types(types)
        .root(|s| {
            s.parallel().unmarked("Duty", duty).unmarked("Status", status);
        })
        .build()
}

fn duty(s: &mut StateBuilder<Soldier>) {
    s.on::<Hit>().run(wound);
    // The order becomes Combat's data. In Combat already, it replaces the target.
    s.on::<Attack>().hand_to::<Combat>();
    s.state::<Guarding>(|s| {
        s.reading::<(Position,)>()
            .when_some(nearest_enemy)
            .every(GLANCE)
            .to_with::<Combat>(|_, &enemy| Some(Attack(enemy)));
    });
    s.state::<Combat>(|s| {
        s.reading::<(Position,)>().when(is_gone::<Attack, _>).to::<Guarding>();
        go_then::<Attack, _, _>(s, "Strike", |s| {
            s.after(SWING).run(strike).reenter();
        });
    });
}

fn status(s: &mut StateBuilder<Soldier>) {
    // Otherwise the timeout that ends a freeze would be frozen too.
    s.ignore_pace();
    s.on::<Frost>().hand_to::<Chilled>();
    s.unmarked("Warm", |_| {});
    s.state::<Chilled>(|s| {
        s.enter(slow_down).exit(|cx| cx.set_pace(cx.entity, 1.0));
        s.after(CHILL).to_named("Warm");
    });
}

fn strike(cx: &mut Cx<Soldier>) -> HookResult {
    let (&Position(from), &Attack(target)) = cx.get::<(&Position, &Attack)>()?;
    cx.send(target, Hit { damage: 2, from });
    Ok(())
}

fn slow_down(cx: &mut Cx<Soldier>) -> HookResult {
    let pace = cx.get::<&Frost>()?.pace;
    cx.set_pace(cx.entity, pace);
    Ok(())
}
