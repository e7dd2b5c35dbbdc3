//! Law 5: a state and its data come and go together.

use crate::{game::*, tools::*};

units!(Earlier);

/// A state that owns a [`Velocity`].
struct Dashing;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Velocity(usize);

impl Marker for Dashing {
    type Data = Velocity;

    fn marker() -> Self {
        Self
    }
}

/// `A, P{Hunting}`, where only a `Note` can give `Hunting` its data.
fn hunter() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| {
            logged(s);
            s.on::<Note>().to::<Hunting>();
            s.on::<Go>().to::<Hunting>();
            s.on::<Back>().to::<Earlier>();
            s.on::<Died>().push::<Hunting>();
        })
        .state::<P>(|s| {
            logged(s);
            s.history::<Earlier>(History::Deep);
            s.on::<Back>().to::<A>();
            s.state::<Hunting>(|s| {
                logged(s);
                s.data(|cx| Ok(Quarry(cx.message::<Note>()?.0.to_string())));
                s.system::<&Quarry>(|_, _| {});
                s.on::<Go>().reenter();
            });
        })
}

/// The states that a log has entered and not exited. It panics if the two do not alternate.
#[track_caller]
fn open_states<'a>(mut open: Vec<&'a str>, log: &'a str) -> String {
    for (sign, state) in log.split_whitespace().map(|word| word.split_at(1)) {
        let entering = matches!(sign, "+" | ">");
        assert_eq!(open.contains(&state), !entering, "{state} in {log}");
        if entering { open.push(state) } else { open.retain(|other| *other != state) }
    }
    open.join(" ")
}

#[test]
fn a_failed_builder_leaves_the_entity_where_it_was_with_one_fault() {
    let ways: [fn(&mut Game, Entity); 5] = [
        |game, npc| game.fsm.force(npc, Hunting),
        |game, npc| game.fsm.request(npc, A, P),
        |game, npc| game.fsm.send(npc, Go),
        |game, npc| game.fsm.send(npc, Died),
        |game, npc| {
            _ = [game.tell(npc, Note(1)), game.tell(npc, Back)];
            game.fsm.send(npc, Back);
        },
    ];
    for (way, enter) in ways.into_iter().enumerate() {
        let (mut game, npc) = Game::started(hunter());
        enter(&mut game, npc);
        assert!(matches!(game.faults()[..], [(_, _, FaultKind::NoSuchMessage(_))]), "way {way}");
        assert_eq!(open_states(vec!["A"], &game.tick()), "A", "way {way}");
        assert_eq!(game.states(npc), "A");
        assert!(game.has::<A>(npc) && !game.has::<P>(npc) && !game.has::<Hunting>(npc));
        assert!(game.fsm.inspect(&game.world, npc).unwrap().stack.is_empty());
        assert_eq!(game.tell(npc, Note(2)), "-A +P +Hunting");
    }
}

#[test]
fn an_entity_whose_first_state_cannot_build_its_data_does_not_start_in_it() {
    let mut game = Game::new(hunter());
    let npc = game.world.spawn((Start::<Npc>::at(Hunting),));
    assert_eq!(game.faults().len(), 1);
    assert_eq!(open_states(vec![], &game.tick()), game.states(npc));
    assert!(!game.has::<Hunting>(npc) && !game.has::<P>(npc));
}

#[test]
fn a_failed_reentry_leaves_the_state_with_data_or_not_at_all() {
    let (mut game, npc) = Game::started(hunter());
    game.tell(npc, Note(1));
    game.fsm.send(npc, Go);
    assert_eq!(game.faults().len(), 1);
    assert_eq!(open_states(vec!["P", "Hunting"], &game.tick()), game.states(npc));
    assert_eq!(game.has::<Hunting>(npc), game.has::<Quarry>(npc));
}

#[test]
fn one_failure_in_a_batch_stops_nobody_else() {
    let mut game = Game::new(
        chart()
            .batch::<(u32,)>()
            .state::<A>(|s| _ = s.on::<Go>().to::<Dashing>())
            .state::<Dashing>(|s| {
                s.data(|cx| match cx.entity.id() as usize {
                    id if id % 10 == 3 => Err("lame".into()),
                    id => Ok(Velocity(id)),
                });
            }),
    );
    let crowd = game.crowd(100);
    game.fsm.broadcast(Go);
    assert_eq!(game.faults().len(), 10);
    for (id, npc) in crowd.into_iter().enumerate() {
        let velocity = game.world.get::<&Velocity>(npc).ok().map(|velocity| *velocity);
        assert_eq!(velocity, (id % 10 != 3).then_some(Velocity(id)));
        assert_eq!(game.states(npc), if id % 10 == 3 { "A" } else { "Dashing" });
    }
}

/// `A, Hunting{Dashing}`, where the dash is as fast as the quarry's name is long.
fn nested() -> ChartBuilder<Npc> {
    chart().state::<A>(|s| _ = s.on::<Note>().to::<Dashing>()).state::<Hunting>(|s| {
        s.data(|cx| Ok(Quarry("x".repeat(cx.message().map_or(1, |note: &Note| note.0) as usize))));
        s.on::<Note>().reenter();
        s.state::<Dashing>(|s| _ = s.data(|cx| Ok(Velocity(cx.get::<&Quarry>()?.0.len()))));
    })
}

#[test]
fn a_childs_builder_reads_the_data_that_its_parent_built_in_the_same_step() {
    for chart in [nested(), nested().batch::<(u32,)>()] {
        let mut game = Game::new(chart);
        game.crowd(30);
        game.world.spawn((Start::<Npc>::at(Dashing),));
        game.tick();
        assert_eq!(count::<Velocity>(&mut game.world), 1);
        for length in [5, 9] {
            game.fsm.broadcast(Note(length));
            game.tick();
            let speeds: Vec<_> = game.world.query_mut::<&Velocity>().into_iter().collect();
            assert_eq!(speeds, [&Velocity(length as usize); 31]);
        }
    }
}

#[test]
fn a_parents_data_does_not_stay_behind_when_its_childs_builder_fails() {
    let chart = chart().state::<A>(|s| _ = s.on::<Go>().to::<Hunting>()).state::<Hunting>(|s| {
        s.data(|_| Ok(Quarry("hare".into())));
        s.state::<Dashing>(|s| _ = s.data(|_| HookResult::<Velocity>::Err("lame".into())));
    });
    let (mut game, npc) = Game::started(chart);
    game.fsm.send(npc, Go);
    assert_eq!(game.faults().len(), 1);
    assert_eq!((game.states(npc).as_str(), game.has::<Quarry>(npc)), ("A", false));
}

fn dasher() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| _ = s.on::<Go>().to::<Dashing>())
        .state::<Dashing>(|s| {
            s.data(|_| Ok(Velocity(99))).on::<Back>().to::<A>();
            s.on::<Died>().push::<B>();
        })
        .state::<B>(|s| _ = s.on::<Back>().pop())
}

#[test]
fn an_entitys_own_component_of_the_datas_type_survives_and_the_clash_is_a_fault() {
    for chart in [dasher(), dasher().batch::<(Velocity,)>()] {
        let mut game = Game::new(chart);
        let starts =
            (0..30).map(|n| if n < 20 { Start::<Npc>::default() } else { Start::at(Dashing) });
        let crowd: Vec<_> = starts.map(|start| game.world.spawn((Velocity(1), start))).collect();
        game.fsm.broadcast(Go);
        assert_eq!(game.faults().len(), 30);
        game.fsm.broadcast(Back);
        game.tick();
        game.fsm.shutdown(&mut game.world, &mut game.log).unwrap();
        for npc in crowd {
            assert_eq!(game.world.get::<&Velocity>(npc).ok().as_deref(), Some(&Velocity(1)));
        }
    }
}

#[test]
fn a_component_gained_while_its_state_was_suspended_is_not_overwritten() {
    let (mut game, npc) = Game::started(dasher());
    _ = [game.tell(npc, Go), game.tell(npc, Died)];
    game.world.insert_one(npc, Velocity(1)).unwrap();
    game.fsm.send(npc, Back);
    assert_eq!(game.faults().len(), 1);
    game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap();
    assert_eq!(game.world.get::<&Velocity>(npc).ok().as_deref(), Some(&Velocity(1)));
}

#[test]
fn a_component_that_the_edges_own_action_inserts_is_not_overwritten() {
    let chart = dasher().root(|s| {
        let own = |cx: &mut Cx<Npc>, _: &Note| cx.world.insert_one(cx.entity, Velocity(1)).unwrap();
        s.on::<Note>().run(own).to::<Dashing>();
    });
    let (mut game, npc) = Game::started(chart);
    game.fsm.send(npc, Note(0));
    assert_eq!(game.faults().len(), 1);
    assert_eq!(game.world.get::<&Velocity>(npc).ok().as_deref(), Some(&Velocity(1)));
}

#[test]
fn reset_and_restore_leave_an_entitys_own_component_alone() {
    let mut game = Game::new(dasher().cloneable::<(Velocity, Go, Back, Died)>());
    let npc = game.world.spawn((Velocity(1), Start::<Npc>::default()));
    game.tick();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert!(game.has::<Velocity>(npc));
    game.fsm.reset(&mut game.world);
    assert!(game.has::<Velocity>(npc));
}
