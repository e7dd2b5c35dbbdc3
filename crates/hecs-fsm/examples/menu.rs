//! A menu flow with a pause stack, driven ten times a second.
//!
//! Pausing pushes, so the round's time limit stands still until the matching pop. The options
//! screen pops too, and so returns to whichever screen opened it.

use hecs::World;
use hecs_fsm::{Agent, BuildError, Chart, Fsm, Machine, Start};
use std::{error::Error, time::Duration};

const STEP: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Title;
#[derive(Default)]
struct Playing;
#[derive(Default)]
struct Paused;
#[derive(Default)]
struct Options;
#[derive(Default)]
struct TimeUp;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Key {
    Enter,
    Escape,
    O,
}

struct Menu;

impl Machine for Menu {
    type Context<'a> = Jukebox;
}

#[derive(Default)]
struct Jukebox {
    cues: Vec<&'static str>,
}

fn chart() -> Result<Chart<Menu>, BuildError> {
    Chart::<Menu>::builder()
        .state::<Title>(|s| {
            s.on_value(Key::Enter).to::<Playing>();
            s.on_value(Key::O).push::<Options>();
        })
        .state::<Playing>(|s| {
            s.enter(|cx| cx.context.cues.push("play"));
            s.suspend(|cx| cx.context.cues.push("mute"));
            s.resume(|cx| cx.context.cues.push("unmute"));
            s.exit(|cx| cx.context.cues.push("stop"));
            s.on_value(Key::Escape).push::<Paused>();
            s.after(Duration::from_secs(3)).to::<TimeUp>();
        })
        .state::<Paused>(|s| {
            s.on_value(Key::O).push::<Options>();
            s.on_value(Key::Escape).pop();
        })
        .state::<Options>(|s| {
            s.on_value(Key::Escape).pop();
        })
        .state::<TimeUp>(|s| {
            s.on::<Key>().to::<Title>();
        })
        .build()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut menu = Fsm::new(chart()?);
    let mut world = World::new();
    let mut jukebox = Jukebox::default();
    let screen = world.spawn((Start::<Menu>::default(),));

    let presses = [
        (5, Key::O),
        (8, Key::Escape),
        (10, Key::Enter),
        (20, Key::Escape),
        (30, Key::O),
        (60, Key::Escape),
        (70, Key::Escape),
    ];
    let mut shown = Vec::new();
    for step in 1..=100 {
        for &(_, key) in presses.iter().filter(|press| press.0 == step) {
            menu.send(screen, key);
        }
        menu.tick(&mut world, &mut jukebox, STEP)?;
        if menu.changes().next().is_some() {
            let state = world.get::<&Agent<Menu>>(screen)?.state();
            shown.push(format!("{:?} {}", menu.clock().time(), menu.chart().name(state)));
        }
    }
    println!("{}", shown.join("\n"));

    // One second of play, five of pause, and the remaining two of play.
    assert_eq!(
        shown,
        [
            "100ms Title",
            "500ms Options",
            "800ms Title",
            "1s Playing",
            "2s Paused",
            "3s Options",
            "6s Paused",
            "7s Playing",
            "9s TimeUp",
        ]
    );
    assert_eq!(jukebox.cues, ["play", "mute", "unmute", "stop"]);
    Ok(())
}

#[test]
fn pausing_stops_the_time_limit() -> Result<(), Box<dyn Error>> {
    main()
}
