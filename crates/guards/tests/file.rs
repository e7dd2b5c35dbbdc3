//! The guard chart as a file.

use guards::components::Quarry;
use guards::{CHART_FILE, Game, Guard, vocabulary};
use hecs_fsm::Chart;

fn load(text: &str) -> Chart<Guard> {
    vocabulary().load("guard.ron", text).unwrap()
}

fn play(game: &mut Game, ticks: u32) -> u64 {
    for _ in 0..ticks {
        game.step(game.scripted_input()).unwrap();
    }
    game.checksum().unwrap()
}

#[test]
fn the_file_plays_to_the_checksums_of_the_rust_chart() {
    assert_eq!(load(CHART_FILE).mermaid(), guards::chart().unwrap().mermaid());
    for (guards, seed) in [(10, 20), (30, 1)] {
        let mut rust = Game::new(guards, seed).unwrap();
        let mut file = Game::with_chart(load(CHART_FILE), guards, seed).unwrap();
        for _ in 0..30 {
            assert_eq!(play(&mut file, 50), play(&mut rust, 50), "tick {}", rust.level.tick);
        }
    }
}

#[test]
fn swapping_between_the_two_in_mid_game_changes_nothing_and_an_edit_does() {
    let (mut straight, mut swapped) = (Game::new(30, 1).unwrap(), Game::new(30, 1).unwrap());
    for chart in [load(CHART_FILE), guards::chart().unwrap()].iter().cycle().take(60) {
        swapped.swap_chart(chart.clone()).unwrap();
        assert_eq!(play(&mut swapped, 17), play(&mut straight, 17), "tick {}", swapped.level.tick);
    }
    swapped.swap_chart(load(&CHART_FILE.replace("6s", "1s"))).unwrap();
    assert_ne!(play(&mut swapped, 600), play(&mut straight, 600));
}

#[test]
fn a_hunt_can_begin_with_no_sighting() {
    let text = CHART_FILE.replace(r#"run: "note_shout", to: "Searching""#, r#"to: "Hunting""#);
    let mut game = Game::with_chart(load(&text), 10, 20).unwrap();
    // Guard 0 spots the player on tick 169, and guard 7 hears the shout.
    play(&mut game, 170);
    let quarry = *game.world.get::<&Quarry>(game.level.roster()[7]).unwrap();
    assert_eq!(Some(quarry.0), game.player());
}

#[test]
fn a_relief_arrives_under_a_chart_with_no_returning_state() {
    let mut game =
        Game::with_chart(load(&CHART_FILE.replace("Returning", "Back")), 10, 20).unwrap();
    let first = game.level.roster().to_vec();
    play(&mut game, 1000);
    assert_ne!(game.level.roster(), first);
}
