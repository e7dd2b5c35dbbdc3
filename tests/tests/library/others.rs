//! Systems and conditions that read other entities.

use crate::game::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Position(i64);

#[derive(Clone, Copy)]
struct Target(Entity);

fn position(game: &Game, npc: Entity) -> i64 {
    game.world.get::<&Position>(npc).unwrap().0
}

fn catch_up(cx: &mut SystemCx<Npc>, (position, target): (&mut Position, &Target)) {
    position.0 = cx.other::<Position>(target.0).map_or(-1, |other| other.0);
}

/// Each entity takes the place of the one `step` further round a ring, for three ticks.
fn ring(chart: ChartBuilder<Npc>, size: usize, step: usize) -> Vec<i64> {
    let mut game = Game::new(chart);
    let crowd = game.crowd(size);
    for (n, &npc) in crowd.iter().enumerate() {
        game.world.insert(npc, (Position(n as i64), Target(crowd[(n + step) % size]))).unwrap();
        if n % 3 == 0 {
            game.world.insert_one(npc, Alive).unwrap();
        }
    }
    (0..3).for_each(|_| _ = game.tick());
    crowd.iter().map(|&npc| position(&game, npc)).collect()
}

#[test]
fn a_system_reads_the_type_it_writes_as_it_was_before_the_loop() {
    let charts: [fn() -> ChartBuilder<Npc>; 4] = [
        || chart().state::<A>(|s| _ = s.reading::<(Position,)>().system(catch_up)),
        || chart().state::<A>(|s| _ = s.reading::<(Position,)>().par_system(catch_up)),
        || chart().unmarked("U", |s| _ = s.reading::<(Position,)>().system(catch_up)),
        || chart().unmarked("U", |s| _ = s.reading::<(Position,)>().par_system(catch_up)),
    ];
    for (chart, size) in charts.into_iter().flat_map(|chart| [(chart, 5), (chart, 5000)]) {
        for step in [0, 1, size - 1] {
            let right: Vec<_> = (0..size).map(|n| ((n + 3 * step) % size) as i64).collect();
            assert!(ring(chart(), size, step) == right, "{size} entities, {step} apart");
        }
    }
}

#[test]
fn a_later_system_reads_what_an_earlier_one_wrote() {
    let twice = chart().state::<A>(|s| {
        s.reading::<(Position,)>().system(catch_up);
        s.reading::<(Position,)>().system(catch_up);
    });
    assert_eq!(ring(twice, 7, 1), [6, 0, 1, 2, 3, 4, 5]);
}

#[test]
fn any_entity_can_be_read_and_one_that_is_gone_or_lacks_the_type_gives_none() {
    let chart = chart().state::<A>(|s| _ = s.reading::<(Position,)>().system(catch_up));
    let mut game = Game::new(chart.state::<B>(|_| {}));
    let gone = game.world.spawn((Position(9),));
    game.world.despawn(gone).unwrap();
    let targets = [
        game.world.spawn((Position(1),)),
        game.world.spawn((Position(2), Start::<Npc>::at(B))),
        game.world.spawn(()),
        gone,
        Entity::DANGLING,
    ];
    assert_eq!(targets[0].id(), gone.id(), "a newer entity has the id");
    let chasers =
        targets.map(|it| game.world.spawn((Position(0), Target(it), Start::<Npc>::default())));
    game.tick();
    assert_eq!(chasers.map(|npc| position(&game, npc)), [1, 2, -1, -1, -1]);

    game.world.despawn(targets[0]).unwrap();
    game.world.remove_one::<Position>(targets[1]).unwrap();
    game.world.insert_one(targets[2], Position(3)).unwrap();
    game.tick();
    assert_eq!(chasers.map(|npc| position(&game, npc)), [-1, -1, 3, -1, -1]);
}

#[test]
fn conditions_read_several_types_of_other_entities() {
    fn is_prey(cx: &mut SystemCx<Npc>, target: &Target) -> bool {
        cx.other::<Position>(target.0).is_some_and(|at| at.0 < 5)
            && cx.other::<Quarry>(target.0).is_some_and(|quarry| quarry.0 == "hare")
    }
    let watchers: [fn(&mut StateBuilder<Npc, A>); 3] = [
        |s| _ = s.reading::<(Position, Quarry)>().when(is_prey).to::<B>(),
        |s| _ = s.reading::<(Position, Quarry)>().par_when(is_prey).to::<B>(),
        |s| {
            let mut reading = s.reading::<(Position, Quarry)>();
            reading.when_some::<&Target, _>(|cx, it| is_prey(cx, it).then_some(it.0)).to::<B>();
        },
    ];
    for watcher in watchers {
        let mut game = Game::new(chart().state(watcher).state::<B>(|_| {}));
        let hunters = [(1, "hare"), (9, "hare"), (1, "bear")].map(|(at, name)| {
            let prey = game.world.spawn((Position(at), Quarry(name.into())));
            game.world.spawn((Target(prey), Start::<Npc>::default()))
        });
        game.tick();
        assert_eq!(hunters.map(|npc| game.states(npc)), ["B", "A", "A"]);
    }
}

#[test]
fn reading_a_type_that_was_not_declared_is_a_fault() {
    let mut game = Game::new(chart().state::<A>(|s| _ = s.system(catch_up)));
    let prey = game.world.spawn((Position(1),));
    game.world.spawn((Position(0), Target(prey), Start::<Npc>::default()));
    let faults = game.try_pass(ms(16)).unwrap_err().to_string();
    assert!(faults.contains("Position") && faults.contains("reading"), "{faults}");
}
