//! The cycle's contenders do the same work, and the race notices when one does not.

use anyhow::Result;
use benches::cycle::{self, Scene, Script, State, Width};
use benches::race::{Contender, Track};

const QUICK: Track = Track { turns: 2, sample_size: 1 };
const SCENE: Scene = Scene::new(400, 0.02);

#[test]
fn every_contender_ends_with_the_same_checksum() {
    let scenes = [
        SCENE,
        Scene { churn: 0.0, ..SCENE },
        Scene { churn: 1.0, entities: 100, ..SCENE },
        Scene { width: Width::Wide, freed: 50, churn: 0.3, ..SCENE },
        Scene { mostly: Some(State::Chase), ..SCENE },
    ];
    let mut checksums = Vec::new();
    for scene in scenes {
        let race = cycle::race(&QUICK, &scene, &cycle::names()).unwrap();
        let names: Vec<_> = race.timings.iter().map(|timing| timing.name).collect();
        assert_eq!(names, cycle::names());
        assert!(!checksums.contains(&race.checksum), "{scene} changed nothing");
        checksums.push(race.checksum);
    }
}

/// A contender that skips the last frame of each turn.
struct Lazy {
    honest: Box<dyn Contender>,
    frames_left: usize,
}

impl Contender for Lazy {
    fn prepare(&mut self, frames: usize) {
        self.frames_left = frames;
        self.honest.prepare(frames);
    }

    fn frame(&mut self) -> Result<()> {
        self.frames_left -= 1;
        match self.frames_left {
            0 => Ok(()),
            _ => self.honest.frame(),
        }
    }

    fn checksum(&mut self) -> Result<u64> {
        self.honest.checksum()
    }
}

#[test]
fn a_contender_that_skips_a_frame_fails_the_race() {
    let (name, spawn) = cycle::ROSTER[0];
    let lazy: Box<dyn Contender> =
        Box::new(Lazy { honest: spawn(&SCENE).unwrap(), frames_left: 0 });
    let entrants = [Ok((name, spawn(&SCENE).unwrap())), Ok(("lazy", lazy))];
    let error = QUICK.race("control", SCENE.entities, entrants).unwrap_err();
    assert!(format!("{error:#}").contains("checksum mismatch: lazy"), "{error:#}");
}

#[test]
fn a_crowd_too_small_for_one_message_a_frame_still_gets_its_churn() {
    let mut script = Script::new(&Scene::new(25, 0.01));
    let messages: usize = (0..400).map(|_| script.next_frame(&[(); 25]).len()).sum();
    assert_eq!(messages, 100);
}

#[test]
fn an_uneven_mix_outlasts_the_churn() {
    let scene = Scene { mostly: Some(State::Patrol), ..Scene::new(2_000, 0.05) };
    let mut states: Vec<_> = scene.crowd().map(|(state, _)| state).collect();
    let mut script = Script::new(&scene);
    let places: Vec<_> = (0..states.len()).collect();
    for recipient in (0..200).flat_map(|_| script.next_frame(&places)) {
        states[recipient] = states[recipient].next();
    }
    let patrolling = states.iter().filter(|&&state| state == State::Patrol).count();
    assert!((1_750..1_850).contains(&patrolling), "{patrolling}");
}

#[test]
fn freed_ids_stay_on_the_free_list() {
    let (world, _) = Scene { freed: 70, ..SCENE }.spawn(|_| ());
    assert_eq!((world.len(), world.freelist().len()), (400, 70));
}
