//! How guards react, each in a scene set by hand.

use glam::{Vec2, vec2};
use guards::components::{Health, Mind, Pose, Post, Quarry};
use guards::intruder::Input;
use guards::messages::Hit;
use guards::states::*;
use guards::{Game, Outcome, plan};
use hecs::{Component, Entity};

/// In the first room that the first route circles, on the route's northern side.
const POST: Vec2 = vec2(12.5, 17.5);

/// A game in which the first guard stands at [`POST`] and walks east.
fn scene(guards: u32, player: Vec2) -> (Game, Entity) {
    let mut game = Game::new(guards, 1).unwrap();
    let guard = game.level.roster()[0];
    put(&mut game, guard, POST);
    game.world.get::<&mut Post>(guard).unwrap().corner = 1;
    put_player(&mut game, player);
    (game, guard)
}

fn put(game: &mut Game, entity: Entity, position: Vec2) {
    *game.world.get::<&mut Pose>(entity).unwrap() = Pose { position, facing: Vec2::X };
}

fn put_player(game: &mut Game, position: Vec2) {
    put(game, game.player().unwrap(), position);
}

/// Steps with `input` until `guard` is in `S`, and says whether that took at most `ticks`.
fn reaches<S: Component>(game: &mut Game, guard: Entity, ticks: u32, input: Input) -> bool {
    (0..ticks).any(|_| {
        game.step(input).unwrap();
        game.world.satisfies::<&S>(guard)
    })
}

fn becomes<S: Component>(game: &mut Game, guard: Entity, ticks: u32) -> bool {
    reaches::<S>(game, guard, ticks, Input::default())
}

#[test]
fn a_player_in_plain_view_is_chased_attacked_and_cut_down() {
    let (mut game, guard) = scene(1, POST + Vec2::X * 3.0);
    assert!(becomes::<Chasing>(&mut game, guard, 13));
    assert_eq!(Some(game.world.get::<&Quarry>(guard).unwrap().0), game.player());
    assert!(becomes::<Attacking>(&mut game, guard, 60));
    assert!(becomes::<Searching>(&mut game, guard, 180));
    assert_eq!(game.outcome(), Some(Outcome::Lost));
}

#[test]
fn running_behind_a_guard_or_far_ahead_raises_suspicion_and_sneaking_does_not() {
    for player in [POST - Vec2::X, POST + Vec2::X * 5.2] {
        for sneak in [false, true] {
            let (mut game, guard) = scene(1, player);
            let input = Input { heading: Vec2::NEG_Y, sneak, ..Input::default() };
            assert_eq!(reaches::<Suspicious>(&mut game, guard, 13, input), !sneak);
        }
    }
}

#[test]
fn a_pillar_hides_a_player_inside_the_cone() {
    let (mut game, guard) = scene(1, vec2(16.4, 19.5));
    assert!(!becomes::<Chasing>(&mut game, guard, 40));
    assert!(game.world.satisfies::<&Patrolling>(guard));
}

#[test]
fn a_guard_that_loses_the_player_searches_and_returns_to_its_route() {
    let (mut game, guard) = scene(1, POST + Vec2::X * 3.0);
    assert!(becomes::<Chasing>(&mut game, guard, 13));
    put_player(&mut game, plan::ENTRANCE);
    assert!(becomes::<Searching>(&mut game, guard, 13));
    assert_eq!(game.world.get::<&Mind>(guard).unwrap().lead, POST + Vec2::X * 3.0);
    put_player(&mut game, vec2(2.5, 2.5));
    assert!(becomes::<Returning>(&mut game, guard, 361));
    assert!(becomes::<Patrolling>(&mut game, guard, 900));
}

#[test]
fn a_shout_brings_the_near_guard_and_not_the_far_one() {
    let (mut game, guard) = scene(3, POST + Vec2::X * 3.0);
    let [_, near, far] = *game.level.roster() else { unreachable!() };
    put(&mut game, near, vec2(12.5, 13.5));
    assert!(becomes::<Chasing>(&mut game, guard, 13));
    assert!(becomes::<Searching>(&mut game, near, 1));
    assert!(game.world.satisfies::<&Patrolling>(far));
}

#[test]
fn a_stone_draws_a_guard_to_where_it_lands() {
    let (mut game, guard) = scene(1, vec2(8.5, 20.5));
    let landing = vec2(13.0, 20.5);
    let throw = Input { throw: Some(landing), ..Input::default() };
    assert!(reaches::<Suspicious>(&mut game, guard, 30, throw));
    assert!(game.world.get::<&Mind>(guard).unwrap().lead.distance(landing) < 0.5);
}

#[test]
fn a_stunned_guard_resumes_its_hunt() {
    let (mut game, guard) = scene(1, POST + Vec2::X * 3.0);
    assert!(becomes::<Attacking>(&mut game, guard, 90));
    assert!(reaches::<Stunned>(&mut game, guard, 1, Input { strike: true, ..Input::default() }));
    assert_eq!(*game.world.get::<&Health>(guard).unwrap(), Health(2));
    assert!(!becomes::<Attacking>(&mut game, guard, 89));
    assert!(becomes::<Attacking>(&mut game, guard, 1));
    assert!(game.world.satisfies::<&Quarry>(guard));
}

#[test]
fn a_dead_guard_is_relieved() {
    let (mut game, guard) = scene(1, plan::ENTRANCE);
    game.fsm.send(guard, Hit { damage: 3, from: POST });
    assert!(becomes::<Dead>(&mut game, guard, 2));
    assert!(!becomes::<Alive>(&mut game, guard, 601));
    assert!(!game.world.contains(guard));
    assert!(game.world.satisfies::<&Returning>(game.level.roster()[0]));
}

#[test]
fn no_guard_of_a_busy_crowd_enters_a_wall_or_flaps() {
    let mut game = Game::new(95, 3).unwrap();
    for _ in 0..1500 {
        game.step(game.scripted_input()).unwrap();
        assert_eq!(game.fsm.flapping().next(), None);
        for pose in game.world.query_mut::<&Pose>() {
            assert!(!plan::is_wall(plan::cell(pose.position)), "{pose:?}");
        }
    }
}
