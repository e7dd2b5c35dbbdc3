//! States with no marker, and the limit on combinations of markers.

use crate::game::*;

/// `P{WindUp, Strike, Recover}`, of which only `P` has a marker.
fn fighter() -> ChartBuilder<Npc> {
    chart().saved::<Go>("go").state::<P>(|s| {
        s.unmarked("WindUp", |s| _ = s.exit(say("wound")).on::<Go>().to_named("Strike"));
        s.unmarked("Strike", |s| {
            s.enter(say("strike")).after(Ticks(2)).to_named("Recover");
            s.system::<&mut u32>(|_, hits| *hits += 1);
        });
        s.unmarked("Recover", |s| {
            s.update(say("rest"));
            s.when::<&u32>(|_, hits| *hits > 0).to_named("WindUp");
        });
    })
}

fn fighters(size: usize) -> (Game, Vec<Entity>) {
    let mut game = Game::new(fighter());
    let crowd = (0..size).map(|_| game.world.spawn((0u32, Start::<Npc>::default()))).collect();
    game.tick();
    (game, crowd)
}

#[test]
fn hooks_edges_timeouts_systems_and_conditions_serve_only_the_members() {
    let (mut game, crowd) = fighters(3);
    let log = [game.tell(crowd[1], Go), game.tick(), game.tick(), game.tick()];
    assert_eq!(log, ["wound strike", "", "rest", ""]);
    let hits: Vec<_> = crowd.iter().map(|&npc| *game.world.get::<&u32>(npc).unwrap()).collect();
    assert_eq!((hits, game.states(crowd[1])), (vec![0, 2, 0], "P WindUp".into()));
}

#[test]
fn entering_and_leaving_moves_nothing() {
    let (mut game, crowd) = fighters(50);
    let layout = |game: &mut Game| {
        let rows: Vec<_> = game.world.query_mut::<Entity>().into_iter().collect();
        (game.world.archetypes().len(), rows)
    };
    let before = layout(&mut game);
    for npc in crowd {
        game.tell(npc, Go);
        assert_eq!(layout(&mut game), before);
    }
}

#[test]
fn they_show_in_populations_agents_changes_traces_and_diagrams() {
    let (mut game, crowd) = fighters(3);
    let strike = game.fsm.chart().find("Strike").unwrap();
    game.fsm.set_trace(Traced::Everyone, 100);
    game.tell(crowd[0], Go);
    assert_eq!(game.fsm.population(strike), 1);
    assert_eq!(game.world.get::<&Agent<Npc>>(crowd[0]).unwrap().state(), strike);
    assert_eq!(game.fsm.changes().map(|change| change.to).collect::<Vec<_>>(), [Some(strike)]);
    assert!(game.fsm.trace().any(|record| record.to_string().contains("Strike")));
    assert!(game.fsm.chart().mermaid().to_string().contains("Strike"));

    game.world.despawn(crowd[1]).unwrap();
    game.tick();
    assert_eq!(game.fsm.population(StateRef::named("WindUp")), 1);
}

#[test]
fn a_name_serves_wherever_a_marker_does() {
    let (mut game, crowd) = fighters(3);
    let [wind_up, strike] = ["WindUp", "Strike"].map(StateRef::named);
    let late = game.world.spawn((0u32, Start::<Npc>::at(strike)));
    game.fsm.force(crowd[0], strike);
    game.fsm.request(crowd[1], wind_up, strike);
    game.tick();
    assert_eq!([late, crowd[0], crowd[1]].map(|npc| game.states(npc)), ["P Strike"; 3]);
    game.fsm.broadcast_to(wind_up, Go);
    assert_eq!((game.tick().as_str(), game.fsm.dropped().unwanted), ("wound strike", 0));

    game.fsm.force(late, StateRef::named("Parry"));
    assert!(game.try_pass(ms(0)).unwrap_err().to_string().contains("Parry"));
}

#[test]
fn a_member_that_does_not_match_the_system_is_a_fault_and_an_outsider_is_not() {
    let mut game = Game::new(fighter());
    let crowd = game.crowd(2);
    game.fsm.send(crowd[1], Go);
    let faults = game.faults();
    assert!(
        matches!(&faults[..], [(npc, state, _)] if *npc == Some(crowd[1]) && state == "Strike")
    );
}

#[test]
fn they_come_back_from_snapshots_and_saves() {
    let (mut game, crowd) = fighters(2);
    game.tell(crowd[0], Go);
    let (snapshot, save) = (game.fsm.snapshot(&game.world), game.fsm.save(&game.world));
    let future = |game: &mut Game| (game.states(crowd[0]), [(); 3].map(|()| game.tick()));
    let right = future(&mut game);
    game.fsm.restore(&mut game.world, &snapshot.unwrap()).unwrap();
    assert_eq!(future(&mut game), right);
    game.fsm.load(&mut game.world, &save.unwrap()).unwrap();
    assert_eq!(future(&mut game), right);
}

#[test]
fn a_marked_state_lies_inside_an_unmarked_one_and_a_name_is_used_once() {
    let nested = || chart().unmarked("Outer", |s| _ = s.state::<A>(|s| _ = s.on::<Go>().to::<B>()));
    let (mut game, npc) = Game::started(nested().state::<B>(|_| {}));
    assert!(game.has::<A>(npc));
    game.tell(npc, Go);
    assert!(game.has::<B>(npc) && !game.has::<A>(npc));

    let error = nested().state::<B>(|_| {}).unmarked("A", |_| {}).build().err().unwrap();
    assert!(matches!(error.faults[..], [ChartFault::DuplicateName { .. }]), "{error}");
}

#[derive(Default)]
struct Cell<const REGION: u8, const STATE: u8>;

fn cells<const REGION: u8>() -> [DynMarker; 4] {
    [
        DynMarker::of::<Cell<REGION, 0>>(),
        DynMarker::of::<Cell<REGION, 1>>(),
        DynMarker::of::<Cell<REGION, 2>>(),
        DynMarker::of::<Cell<REGION, 3>>(),
    ]
}

/// Eight regions of four states, each stepped by its own note. The first `marked` have markers.
fn regions(marked: usize) -> ChartBuilder<Npc> {
    let markers = [
        cells::<0>, cells::<1>, cells::<2>, cells::<3>, cells::<4>, cells::<5>, cells::<6>,
        cells::<7>,
    ];
    chart().state::<P>(|s| {
        for (region, markers) in markers.into_iter().enumerate() {
            s.parallel().unmarked(&format!("Region{region}"), |s| {
                for (state, marker) in markers().into_iter().enumerate() {
                    let (name, next) =
                        (format!("{region}.{state}"), format!("{region}.{}", (state + 1) % 4));
                    let step = |s: &mut StateBuilder<Npc>| {
                        _ = s.on_value(Note(region as u32)).to_named(&next)
                    };
                    if region < marked {
                        s.state_named(&name, marker, step)
                    } else {
                        s.unmarked(&name, step)
                    };
                }
            });
        }
    })
}

#[test]
fn too_many_combinations_of_markers_are_refused_with_the_regions_and_the_remedy() {
    assert!(regions(7).build().is_ok(), "exactly 16,384");
    let error = regions(8).build().err().unwrap();
    assert!(matches!(error.faults[..], [ChartFault::TooManyCombinations { .. }]), "{error}");
    for word in ["Region0", "Region7", "unmarked", "max_combinations"] {
        assert!(error.to_string().contains(word), "{error}");
    }
}

#[test]
fn the_limit_is_adjustable_and_alternatives_add_up_where_regions_multiply() {
    assert!(regions(8).max_combinations(65_536).build().is_ok());
    let with_two_more = || regions(2).state::<A>(|_| {}).state::<B>(|_| {});
    assert!(with_two_more().max_combinations(18).build().is_ok());
    assert!(with_two_more().max_combinations(17).build().is_err());
}

#[test]
fn eight_unmarked_regions_keep_to_one_archetype_and_count_their_members() {
    let (mut game, mut rng) = (Game::new(regions(0)), fastrand::Rng::with_seed(1));
    let (crowd, mut steps) = (game.crowd(100), [[0; 8]; 100]);
    game.tick();
    let archetypes = game.world.archetypes().len();
    for _ in 0..100 {
        for (&npc, steps) in crowd.iter().zip(&mut steps) {
            let region = rng.usize(..8);
            steps[region] += 1;
            game.fsm.send(npc, Note(region as u32));
        }
        game.tick();
    }
    assert_eq!(game.world.archetypes().len(), archetypes);
    for (region, state) in (0..32).map(|n| (n / 4, n % 4)) {
        let members = steps.iter().filter(|steps| steps[region] % 4 == state).count();
        let id = game.fsm.chart().find(&format!("{region}.{state}")).unwrap();
        assert_eq!(game.fsm.population(id), members);
    }
}
