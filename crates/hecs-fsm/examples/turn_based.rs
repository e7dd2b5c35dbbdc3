//! A troll in a turn-based game. One tick is one turn, `dt` is zero, and delays count ticks.

use hecs::World;
use hecs_fsm::{Agent, BuildError, Chart, Cx, Fsm, HookResult, Machine, Start, Ticks};
use std::{error::Error, time::Duration};

#[derive(Default)]
struct Alive;
#[derive(Default)]
struct Asleep;
#[derive(Default)]
struct WindingUp;
#[derive(Default)]
struct Recovering;
#[derive(Default)]
struct Dead;

struct Hit(i32);
struct Slain;

struct Health(i32);

struct Troll;

impl Machine for Troll {
    /// The hero's health.
    type Context<'a> = Health;
}

fn chart() -> Result<Chart<Troll>, BuildError> {
    Chart::<Troll>::builder()
        .state::<Alive>(|s| {
            s.on::<Hit>().run(take_damage);
            s.on::<Slain>().to::<Dead>();
            s.state::<Asleep>(|s| {
                s.on::<Hit>().run(take_damage).to::<WindingUp>();
            });
            s.state::<WindingUp>(|s| {
                s.after(Ticks(2)).run(|cx| cx.context.0 -= 6).to::<Recovering>();
            });
            s.state::<Recovering>(|s| {
                s.after(Ticks(1)).to::<WindingUp>();
            });
        })
        .state::<Dead>(|_| {})
        .build()
}

fn take_damage(cx: &mut Cx<Troll>, hit: &Hit) -> HookResult {
    let health = cx.get::<&mut Health>()?;
    health.0 -= hit.0;
    if health.0 <= 0 {
        // Raised, not sent: the troll dies in this turn, before its club can fall.
        cx.raise(Slain);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut trolls = Fsm::new(chart()?);
    let mut world = World::new();
    let mut hero = Health(10);
    let troll = world.spawn((Health(9), Start::<Troll>::default()));

    let mut turns = Vec::new();
    for action in ["wait", "stab", "wait", "wait", "throw a bomb", "wait", "wait"] {
        match action {
            "stab" => trolls.send(troll, Hit(3)),
            "throw a bomb" => _ = trolls.send_after(troll, Ticks(3), Hit(8)),
            _ => {}
        }
        trolls.tick(&mut world, &mut hero, Duration::ZERO)?;
        let state = world.get::<&Agent<Troll>>(troll)?.state();
        println!("You {action}. The troll is {}.", trolls.chart().name(state));
        turns.push(trolls.chart().name(state).to_owned());
    }

    // The bomb and the second blow are due in the same turn, and mail comes before timeouts.
    assert_eq!(
        turns,
        ["Asleep", "WindingUp", "WindingUp", "Recovering", "WindingUp", "WindingUp", "Dead"]
    );
    assert_eq!(hero.0, 4);
    Ok(())
}

#[test]
fn the_troll_dies_before_its_second_blow() -> Result<(), Box<dyn Error>> {
    main()
}
