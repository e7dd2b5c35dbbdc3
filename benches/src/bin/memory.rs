//! Prints the memory that the cycle takes per entity.
//!
//! It is a program of its own because counting allocations would slow the timed contenders.

use anyhow::{Context, Result};
use benches::cycle::{self, Cycle, Cycler, ENUM, Scene, Script, WithFsm};
use benches::heap::{self, Counting};
use benches::table::{self, Titled};
use hecs_fsm::Agent;

#[global_allocator]
static HEAP: &Counting = heap::COUNTING;

const SCENE: Scene = Scene::new(100_000, 0.01);
/// Enough frames for every buffer to reach its working size.
const FRAMES: usize = 64;

fn main() -> Result<()> {
    println!("{}", Titled::new("Memory of the library", library_state()?));
    println!("{}", Titled::new("Memory of the world", contenders()?));
    Ok(())
}

fn library_state() -> Result<String> {
    let weigh = |scene: Scene| {
        let (mut cycle, handles) = WithFsm::<true>::spawn(&scene)?;
        let mut script = Script::new(&scene);
        for _ in 0..FRAMES {
            cycle.frame(&script.next_frame(&handles))?;
        }
        anyhow::Ok(per_entity(heap::freed_by_dropping(cycle.fsm)))
    };
    let agent = size_of::<Agent<Cycler>>() as f64;
    let (still, machine) = (weigh(Scene { churn: 0.0, ..SCENE })?, weigh(SCENE)?);
    let rows = [
        ("The `Agent` component", agent),
        ("The `Fsm` with no mail", still),
        ("Its buffers for the mail and moves", machine - still),
        ("Total", agent + machine),
    ];
    let rows = rows.map(|(part, bytes)| vec![part.to_owned(), format!("{bytes:.1}")]);
    Ok(table::markdown(["Library state", "Bytes per entity"], rows))
}

/// Compares with the enum, which takes the components and the harness out of the figures.
fn contenders() -> Result<String> {
    let weigh = |&(name, spawn): &(_, cycle::Spawn)| {
        let mut contender = spawn(&SCENE)?;
        for _ in 0..FRAMES {
            contender.prepare(1);
            contender.frame()?;
        }
        Ok((name, per_entity(heap::freed_by_dropping(contender))))
    };
    // flecs allocates in C, where the counter cannot see it.
    let counted = cycle::ROSTER.iter().filter(|&&(name, _)| name != "flecs");
    let mut weights: Vec<(&str, f64)> = counted.map(weigh).collect::<Result<_>>()?;
    weights.dedup_by_key(|&mut (name, _)| name);
    let place = weights.iter().position(|&(name, _)| name == ENUM);
    let (_, baseline) = weights.remove(place.context("the enum is missing")?);
    let rows = (weights.iter())
        .map(|(name, bytes)| vec![format!("`{name}`"), format!("{:.0}", bytes - baseline)]);
    Ok(table::markdown(["Contender", "Heap bytes per entity beyond `enum`"], rows))
}

fn per_entity(bytes: usize) -> f64 {
    bytes as f64 / f64::from(SCENE.entities)
}
