//! A monster whose (state, key) → state table is read from data.
//!
//! The code supplies a pool of states, each with its marker and behaviour. The data picks from the
//! pool and wires the states together, so a designer can make new monsters without compiling.

use hecs::World;
use hecs_fsm::{BuildError, Chart, Cx, Fsm, HookResult, Machine, Start, StateBuilder};
use serde::Deserialize;
use std::{collections::BTreeMap, error::Error, time::Duration};

const GOBLIN: &str = r#"[
    { "state": "Idle",   "on": { "sees_hero": "Fight" } },
    { "state": "Fight",  "on": { "hurt": "Flee", "hero_gone": "Idle" } },
    { "state": "Flee",   "on": { "cornered": "Fight", "hero_gone": "Idle" } }
]"#;

#[derive(Deserialize)]
struct Row {
    state: Behaviour,
    /// From a key to the name of a state.
    on: BTreeMap<String, String>,
}

#[derive(Deserialize)]
enum Behaviour {
    Idle,
    Fight,
    Flee,
}

#[derive(Default)]
struct Idle;
#[derive(Default)]
struct Fight;
#[derive(Default)]
struct Flee;

#[derive(Debug, PartialEq)]
struct Key(String);

/// How often the monster has lost its nerve.
struct Routs(u32);

struct Monster;

impl Machine for Monster {
    type Context<'a> = ();
}

/// The first row is the initial state.
fn chart(table: &[Row]) -> Result<Chart<Monster>, BuildError> {
    let declare = |root: &mut StateBuilder<Monster>| {
        for row in table {
            match row.state {
                Behaviour::Idle => root.state::<Idle>(|s| wire(s, row)),
                Behaviour::Fight => root.state::<Fight>(|s| wire(s, row)),
                Behaviour::Flee => root.state::<Flee>(|s| wire(s.enter(count_rout), row)),
            };
        }
    };
    Chart::builder().root(declare).build()
}

fn wire<S>(state: &mut StateBuilder<Monster, S>, row: &Row) {
    for (key, target) in &row.on {
        state.on_value(Key(key.clone())).to_named(target);
    }
}

fn count_rout(cx: &mut Cx<Monster>) -> HookResult {
    cx.get::<&mut Routs>()?.0 += 1;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let table: Vec<Row> = serde_json::from_str(GOBLIN)?;
    let mut goblins = Fsm::new(chart(&table)?);
    let mut world = World::new();
    let goblin = world.spawn((Routs(0), Start::<Monster>::default()));

    // Each key meets the state that the one before left. Idle has no use for the first.
    for key in ["hurt", "sees_hero", "hurt", "cornered", "hurt"] {
        goblins.send(goblin, Key(key.into()));
    }
    goblins.tick(&mut world, &mut (), Duration::ZERO)?;

    let entered = goblins.changes().filter_map(|change| change.to);
    let path: Vec<_> = entered.map(|state| goblins.chart().name(state)).collect();
    println!("{}", path.join(" -> "));
    assert_eq!(path, ["Idle", "Fight", "Flee", "Fight", "Flee"]);
    assert_eq!(goblins.dropped().unwanted, 1);
    assert_eq!(world.query_one_mut::<(&Routs, &Flee)>(goblin)?.0.0, 2);

    // A slip in the data is found when the chart is built, and named.
    let slip: Vec<Row> = serde_json::from_str(r#"[{ "state": "Idle", "on": { "x": "Fihgt" } }]"#)?;
    let error = chart(&slip).expect_err("no state has that name");
    assert_eq!(error.to_string(), "Idle has an edge to Fihgt, which the chart does not declare");
    Ok(())
}

#[test]
fn the_monster_follows_its_table() -> Result<(), Box<dyn Error>> {
    main()
}
