//! A slice of a colony game: workers, soldiers, buildings and arrows, each on a machine of its own.
//!
//! Start with the charts in `worker.rs` and `soldier.rs`. This file plays a short story on them, and
//! checks each turn of it. Run it with `--features serde`.

mod arrow;
mod building;
mod errand;
mod game;
mod map;
mod parts;
mod soldier;
mod worker;

use std::error::Error;

use arrow::{Flying, Pooled};
use building::Standing;
use game::{Game, STEP};
use hecs::Entity;
use parts::*;
use soldier::{Chilled, Combat};
use worker::{Fleeing, Hauling, Idle, Mining};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let mut game = Game::new()?;
    let depot = game.building(0.0, 0.0);
    game.node(20.0);
    game.node(24.0);
    let [first, _, third] = [(); 3].map(|()| game.worker(depot));
    let scout = game.soldier(Side::Raiders, 22.0, 0.0);

    two_nodes_keep_two_workers_busy(&mut game, third)?;
    a_worker_flees_and_resumes(&mut game, scout, first)?;
    frost_slows_and_freezes(&mut game, scout)?;
    a_battle_survives_a_save_and_a_rollback(&mut game)?;
    the_dead_give_up_their_claims(&mut game, first)
}

/// Steps until `done`, and returns how many steps that took.
fn until(game: &mut Game, done: impl Fn(&Game) -> bool) -> Outcome<u32> {
    for steps in 0..2_000 {
        if done(game) {
            return Ok(steps);
        }
        game.step()?;
    }
    Err("it never happened".into())
}

fn two_nodes_keep_two_workers_busy(game: &mut Game, third: Entity) -> Outcome {
    game.step()?;
    assert_eq!((game.count::<&Mining>(), game.count::<&Idle>()), (2, 1));
    let why = game.workers.explain(&game.world, third);
    println!("Why does the third worker wait?\n{why}");
    assert!(why.contains("claim_a_node"));
    Ok(())
}

fn a_worker_flees_and_resumes(game: &mut Game, scout: Entity, worker: Entity) -> Outcome {
    let Claim(node) = game.get(worker)?;
    until(game, |game| game.worker_state(worker) == Some("Dig"))?;
    game.soldiers.send(scout, Attack(worker));
    until(game, |game| game.is::<Fleeing>(worker))?;
    assert!(game.get::<Node>(node)?.claimed, "the node is kept for it meanwhile");

    // A new order replaces the target. It can be sent through any machine.
    let Home(depot) = game.get(worker)?;
    game.arrows.send(scout, Attack(depot));
    until(game, |game| game.is::<Mining>(worker))?;
    assert_eq!((game.get::<Claim>(worker)?.0, game.get::<Attack>(scout)?.0), (node, depot));

    // It has run far from its node, so it walks back before it digs.
    until(game, |game| game.is::<Hauling>(worker))?;
    assert!((game.get::<Position>(worker)?.0 - game.get::<Position>(node)?.0).abs() < 1.0);
    Ok(())
}

fn frost_slows_and_freezes(game: &mut Game, scout: Entity) -> Outcome {
    let stride = |game: &mut Game| -> Outcome<f32> {
        let Position(before) = game.get(scout)?;
        game.step()?;
        Ok((before - game.get::<Position>(scout)?.0) / STEP.as_secs_f32())
    };
    for pace in [0.5, 0.0] {
        game.soldiers.send(scout, Frost { pace });
        game.step()?;
        assert!((stride(game)? - 2.0 * pace).abs() < 0.01);
        assert!(game.is::<Combat>(scout));
        let steps = 1 + until(game, |game| !game.is::<Chilled>(scout))?;
        assert_eq!(STEP * steps, CHILL, "the chill itself is not slowed");
        assert!((stride(game)? - 2.0).abs() < 0.01);
    }
    Ok(())
}

fn the_dead_give_up_their_claims(game: &mut Game, worker: Entity) -> Outcome {
    until(game, |game| game.is::<Mining>(worker))?;
    // It dies in flight, while Mining is suspended.
    game.workers.send(worker, Hit { damage: 1, from: 30.0 });
    until(game, |game| game.is::<Fleeing>(worker))?;
    game.workers.send(worker, Hit { damage: 9, from: 30.0 });
    until(game, |game| !game.world.contains(worker))?;
    let claimed = game.world.query::<&Node>().iter().filter(|node| node.claimed).count();
    assert_eq!(claimed, game.count::<&Mining>());
    Ok(())
}

fn a_battle_survives_a_save_and_a_rollback(game: &mut Game) -> Outcome {
    let arrows = [(); 2].map(|()| game.arrow());
    let outpost = game.building(40.0, 9.0);
    game.building(32.0, 12.0);
    game.soldier(Side::Settlers, 30.0, 9.0);
    game.soldier(Side::Settlers, 2.0, 5.0);
    for at in [50.0, 51.0, 52.0] {
        game.soldier(Side::Raiders, at, 30.0);
    }
    until(game, |game| game.count::<&Flying>() > 0 && game.count::<(&Chilled, &Combat)>() > 1)?;
    let (moment, saved) = (game.moment()?, game.save()?);

    let ending = fight_it_out(game)?;
    let Colony { stock, shots, razed, .. } = game.colony;
    println!("{shots} shots, {razed} razed, {stock} in stock");
    assert!(!game.world.contains(outpost) && game.count::<&Standing>() == 3 - razed as usize);
    assert!(stock > 0 && shots > 2 * arrows.len() as u32);
    assert!(arrows.iter().all(|&arrow| game.is::<Pooled>(arrow)));

    game.roll_back(&moment)?;
    assert!(game.world.contains(outpost));
    assert_eq!(fight_it_out(game)?, ending);
    assert_eq!(fight_it_out(&mut Game::load(&saved)?)?, ending);
    Ok(())
}

/// Plays until no raider is left and all is calm, and returns a save of the whole game.
fn fight_it_out(game: &mut Game) -> Outcome<String> {
    until(game, |game| !game.world.query::<&Side>().iter().any(|&side| side == Side::Raiders))?;
    until(game, |game| game.count::<&Combat>() + game.count::<&Flying>() == 0)?;
    game.save()
}

#[test]
fn the_story_plays_out() -> Outcome {
    main()
}
