//! Pac-Man's ghosts: they scatter and chase by turns, flee after a power pellet, and go home when
//! eaten.
//!
//! The maze is one corridor, so that the chart is all there is to read.

use hecs::World;
use hecs_fsm::{BuildError, Chart, Fsm, Machine, Start, SystemCx};
use std::{error::Error, time::Duration};

const STEP: Duration = Duration::from_millis(250);
const HOUSE: i32 = 0;
const WALL: i32 = 14;

#[derive(Default)]
struct Hunting;
#[derive(Default)]
struct Scatter;
#[derive(Default)]
struct Chase;
#[derive(Default)]
struct Frightened;
#[derive(Default)]
struct Eaten;

struct PowerPellet;
struct Touched;

struct Tile(i32);
struct Corner(i32);

struct Ghost;

impl Machine for Ghost {
    type Context<'a> = PacMan;
}

struct PacMan {
    tile: i32,
    score: u32,
    lives: u32,
}

fn chart() -> Result<Chart<Ghost>, BuildError> {
    Chart::<Ghost>::builder()
        .state::<Hunting>(|s| {
            // The push pauses the timeouts inside, so the wave goes on where it broke off.
            s.on::<PowerPellet>().push::<Frightened>();
            s.on::<Touched>().run(|cx, _| cx.context.lives -= 1);
            s.state::<Scatter>(|s| {
                s.system(go_to_corner);
                s.after(Duration::from_secs(7)).to::<Chase>();
            });
            s.state::<Chase>(|s| {
                s.system(pursue);
                s.after(Duration::from_secs(20)).to::<Scatter>();
            });
        })
        .state::<Frightened>(|s| {
            s.system(flee);
            s.on::<PowerPellet>().reenter();
            s.on::<Touched>().run(|cx, _| cx.context.score += 200).to::<Eaten>();
            s.after(Duration::from_secs(6)).pop();
        })
        .state::<Eaten>(|s| {
            s.system(go_home);
            s.when(is_home).pop();
        })
        .build()
}

fn go_to_corner(_: &mut SystemCx<Ghost>, (tile, corner): (&mut Tile, &Corner)) {
    tile.0 += (corner.0 - tile.0).signum();
}

fn pursue(cx: &mut SystemCx<Ghost>, tile: &mut Tile) {
    tile.0 += (cx.context.tile - tile.0).signum();
}

fn flee(cx: &mut SystemCx<Ghost>, tile: &mut Tile) {
    tile.0 = (tile.0 + (tile.0 - cx.context.tile).signum()).clamp(-WALL, WALL);
}

fn go_home(_: &mut SystemCx<Ghost>, tile: &mut Tile) {
    tile.0 += (HOUSE - tile.0).signum();
}

fn is_home(_: &mut SystemCx<Ghost>, tile: &Tile) -> bool {
    tile.0 == HOUSE
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut ghosts = Fsm::new(chart()?);
    let mut world = World::new();
    let mut pac_man = PacMan { tile: 3, score: 0, lives: 3 };
    let blinky = world.spawn(("Blinky", Tile(HOUSE), Corner(WALL), Start::<Ghost>::default()));
    let clyde = world.spawn(("Clyde", Tile(HOUSE), Corner(-WALL), Start::<Ghost>::default()));

    let mut story = Vec::new();
    for step in 1..=72 {
        // Whoever sends need not know what state a ghost is in.
        match step {
            16 | 24 => ghosts.broadcast(PowerPellet),
            28 => ghosts.send(blinky, Touched),
            72 => ghosts.send(clyde, Touched),
            _ => {}
        }
        ghosts.tick(&mut world, &mut pac_man, STEP)?;
        for change in ghosts.changes().filter(|change| change.from != change.to) {
            let ghost = *world.get::<&&str>(change.entity)?;
            let state = change.to.map_or("gone", |state| ghosts.chart().name(state));
            story.push(format!("{:?} {ghost} {state}", ghosts.clock().time()));
        }
    }
    println!("{}", story.join("\n"));

    // Each had 3.25 s of scattering left at the first pellet, and serves it after its return.
    assert_eq!(
        story,
        [
            "250ms Blinky Scatter",
            "250ms Clyde Scatter",
            "4s Blinky Frightened",
            "4s Clyde Frightened",
            "7s Blinky Eaten",
            "10.25s Blinky Scatter",
            "12s Clyde Scatter",
            "13.5s Blinky Chase",
            "15.25s Clyde Chase",
        ]
    );
    assert_eq!((pac_man.score, pac_man.lives), (200, 2));
    assert_eq!(world.query_mut::<(&Hunting, &Chase)>().into_iter().count(), 2);
    Ok(())
}

#[test]
fn ghosts_resume_their_wave_after_a_fright() -> Result<(), Box<dyn Error>> {
    main()
}
