//! Edges that supply their target's data, and starts that bring it.

use crate::game::*;

/// A quarry that nobody has claimed.
struct Free(&'static str);

fn claim(cx: &mut Cx<Npc>) -> Option<Quarry> {
    let node = cx.world.query_mut::<Entity>().with::<&Free>().into_iter().min()?;
    cx.world.remove_one::<Free>(node).ok().map(|free| Quarry(free.0.into()))
}

fn named(_: &mut Cx<Npc>, note: &Note) -> Option<Quarry> {
    Some(Quarry(note.0.to_string()))
}

fn quarry(game: &Game, npc: Entity) -> Option<String> {
    game.world.get::<&Quarry>(npc).ok().map(|quarry| quarry.0.clone())
}

fn hunters(idle: impl FnOnce(&mut StateBuilder<Npc, A>)) -> Game {
    let hunting = |s: &mut StateBuilder<Npc, Hunting>| {
        logged(s);
        s.on::<Back>().pop();
    };
    let mut game =
        Game::new(chart().batch::<(u32,)>().state(idle).state(hunting).state::<B>(|_| {}));
    game.world.extend([(Free("hare"),), (Free("deer"),)]);
    game
}

#[test]
fn each_node_is_claimed_once_and_finding_nothing_closes_the_edge() {
    let ways: [fn(&mut StateBuilder<Npc, A>); 5] = [
        |s| _ = s.on::<Go>().to_with::<Hunting>(|cx, _| claim(cx)),
        |s| _ = s.always().to_with::<Hunting>(claim),
        |s| _ = s.poll().to_with::<Hunting>(claim),
        |s| _ = s.when::<()>(|_, ()| true).to_with::<Hunting>(claim),
        |s| _ = s.after(Ticks(1)).to_with::<Hunting>(claim),
    ];
    for way in ways {
        let mut game = hunters(way);
        let crowd = game.crowd(30);
        game.fsm.broadcast(Go);
        assert_eq!(game.tick() + &game.tick(), "+Hunting +Hunting");
        let claims: Vec<_> = crowd.iter().filter_map(|&npc| quarry(&game, npc)).collect();
        assert_eq!((claims.join(" ").as_str(), game.fsm.population(A)), ("hare deer", 28));
    }
}

#[test]
fn a_closed_edge_runs_no_hook_and_leaves_the_message_to_the_next() {
    let mut game = hunters(|s| {
        s.on::<Go>().run(|cx, _| say("acted")(cx)).to_with::<Hunting>(|_, _| None);
        s.on::<Go>().run(|cx, _| say("gave up")(cx));
        logged(s);
    });
    let npc = game.spawn();
    assert_eq!(game.tell(npc, Go), "+A gave up");
}

#[test]
fn nothing_is_claimed_while_a_guard_or_hold_can_stop_the_edge() {
    let mut game = hunters(|s| {
        s.hold_for(Ticks(2));
        s.on::<Back>().to_with::<Hunting>(|cx, _| claim(cx)).guard(|_, _| false).forced();
        s.on::<Go>().to_with::<Hunting>(|cx, _| claim(cx));
    });
    let npc = game.spawn();
    game.fsm.send(npc, Back);
    assert_eq!([game.tell(npc, Go), game.tick(), game.tick()], ["", "", "+Hunting"]);
    assert_eq!(quarry(&game, npc).unwrap(), "hare");
    assert_eq!(game.world.query_mut::<&Free>().into_iter().len(), 1);
}

#[test]
fn nothing_is_claimed_by_an_edge_that_loses_to_another_regions() {
    let chart = chart().state::<P>(|s| {
        s.parallel().state::<A>(|s| _ = s.on::<Go>().to::<Dead>());
        s.state::<B>(|s| _ = s.on::<Go>().to_with::<Hunting>(|cx, _| claim(cx)));
    });
    let (mut game, npc) = Game::started(chart.state::<Dead>(|_| {}).state::<Hunting>(|_| {}));
    let node = game.world.spawn((Free("hare"),));
    game.tell(npc, Go);
    assert!(game.has::<Dead>(npc) && game.has::<Free>(node));
}

#[test]
fn a_condition_passes_on_what_it_found() {
    let mut game = hunters(|s| {
        s.when_some::<&u32, _>(|_, &n| (n % 2 == 1).then_some(Note(n))).to_with::<Hunting>(named);
    });
    let crowd: Vec<_> =
        (0..40u32).map(|n| game.world.spawn((n, Start::<Npc>::default()))).collect();
    game.tick();
    for (n, npc) in crowd.into_iter().enumerate() {
        assert_eq!(quarry(&game, npc), (n % 2 == 1).then(|| n.to_string()));
    }
    assert_eq!(game.fsm.dropped(), Default::default());
}

/// A payload that cannot be cloned.
struct Order(String);

impl From<Order> for Quarry {
    fn from(order: Order) -> Self {
        Self(order.0)
    }
}

#[test]
fn an_edge_moves_its_message_into_the_state() {
    let mut game = hunters(|s| {
        s.hold_for(Ticks(1));
        s.on::<Order>().run(|cx, order| say(&order.0)(cx)).hand_to::<Hunting>();
    });
    let (npc, name) = (game.spawn(), String::from("hare"));
    let buffer = name.as_ptr();
    assert_eq!([game.tell(npc, Order(name)), game.tick()], ["", "hare +Hunting"]);
    assert_eq!(game.world.get::<&Quarry>(npc).unwrap().0.as_ptr(), buffer);
}

#[test]
fn a_broadcast_that_cannot_be_handed_to_everyone_is_a_fault_and_strands_nobody() {
    let mut game = hunters(|s| _ = s.on::<Order>().hand_to::<Hunting>());
    let crowd = game.crowd(3);
    game.fsm.broadcast(Order("hare".into()));
    let faults = game.faults().len();
    assert_eq!(game.fsm.population(A), faults);
    assert!(crowd.iter().all(|&npc| game.has::<Hunting>(npc) == game.has::<Quarry>(npc)));
}

#[test]
fn a_new_order_replaces_the_data_without_reentering_the_parent() {
    let (mut game, npc) = Game::started(chart().state::<P>(|s| {
        logged(s);
        s.on::<Note>().to_with::<Hunting>(named);
        s.on::<Order>().hand_to::<Hunting>();
        s.state::<A>(logged).state::<Hunting>(|s| {
            s.enter(|cx| cx.get::<&Quarry>().map(|it| format!("+{}", it.0)).map(|it| say(it)(cx)));
            s.exit(|cx| cx.get::<&Quarry>().map(|it| format!("-{}", it.0)).map(|it| say(it)(cx)));
        });
    }));
    assert_eq!(game.tell(npc, Note(1)), "-A +1");
    assert_eq!(game.tell(npc, Note(2)), "-1 +2");
    assert_eq!(game.tell(npc, Order("hare".into())), "-2 +hare");
}

#[test]
fn a_condition_that_stays_true_claims_only_once() {
    let chart = chart().root(|s| _ = s.poll().to_with::<Hunting>(claim));
    let mut game = Game::new(chart.state::<A>(|_| {}).state::<Hunting>(logged));
    game.world.extend([(Free("hare"),), (Free("deer"),)]);
    game.spawn();
    assert_eq!([game.tick(), game.tick()], ["+Hunting", ""]);
    assert_eq!(game.world.query_mut::<&Free>().into_iter().len(), 1);
}

#[test]
fn a_push_supplies_data_and_the_pop_takes_it_away() {
    let mut game = hunters(|s| {
        logged({
            s.on::<Note>().to_with::<Hunting>(named).push_targets();
            s
        })
    });
    let npc = game.spawn();
    assert_eq!(game.tell(npc, Note(1)), "+A <A +Hunting");
    assert_eq!(quarry(&game, npc).unwrap(), "1");
    assert_eq!((game.tell(npc, Back).as_str(), quarry(&game, npc)), ("-Hunting >A", None));
}

#[test]
fn supplied_data_goes_before_the_states_own_builder() {
    let chart = chart().root(|s| _ = s.on::<Note>().to_with::<Hunting>(named));
    let (mut game, npc) =
        Game::started(chart.state::<Hunting>(|s| _ = s.data(|_| Ok(Quarry("any".into())))));
    assert_eq!(quarry(&game, npc).unwrap(), "any");
    game.tell(npc, Note(1));
    assert_eq!(quarry(&game, npc).unwrap(), "1");
}

#[test]
fn a_way_in_that_supplies_nothing_is_a_fault_or_a_build_error() {
    let mut game = hunters(|s| _ = s.on::<Note>().to_with::<Hunting>(named));
    let npc = game.spawn();
    game.fsm.force(npc, Hunting);
    assert_eq!((game.faults().len(), game.states(npc)), (1, "A".into()));

    let unsupplied = chart().state::<A>(|s| _ = s.on::<Go>().to::<Hunting>());
    let error = unsupplied.state::<Hunting>(|_| {}).build().err().unwrap();
    assert!(error.to_string().contains("Hunting"), "{error}");
}

#[test]
fn a_start_brings_its_states_data_which_leaves_with_the_state() {
    let mut game = hunters(|s| _ = s.on::<Note>().to_with::<Hunting>(named));
    let npc = game.world.spawn((Start::<Npc>::with_data(Hunting), Quarry("fox".into())));
    assert_eq!((game.tick(), quarry(&game, npc)), ("+Hunting".into(), Some("fox".into())));
    game.fsm.force(npc, B);
    assert_eq!((game.tick(), quarry(&game, npc)), ("-Hunting".into(), None));

    let bare = game.world.spawn((Start::<Npc>::with_data(Hunting),));
    assert_eq!((game.faults().len(), game.has::<Hunting>(bare)), (1, false));
}

#[test]
fn a_claim_is_released_when_another_states_builder_fails() {
    struct Doomed;
    impl Marker for Doomed {
        type Data = u8;
        fn marker() -> Self {
            Self
        }
    }
    let claim = |cx: &mut Cx<Npc>, _: &Go| {
        cx.context.push("claim".into());
        Some(Quarry("fox".into()))
    };
    let chart = chart().state::<A>(|s| {
        logged(s);
        s.on::<Go>().to_with::<Hunting>(claim);
    });
    let (mut game, npc) = Game::started(chart.state::<Hunting>(|s| {
        s.enter(say("+Hunting")).exit(|cx| {
            let release = format!("release {}", cx.get::<&Quarry>()?.0);
            cx.context.push(release);
            Ok(())
        });
        s.state::<Doomed>(|s| _ = s.data(|_| HookResult::<u8>::Err("no luck".into())));
    }));
    game.fsm.send(npc, Go);
    assert_eq!(game.faults().len(), 1);
    assert_eq!(game.take_log(), "claim -A +Hunting release fox +A");
    assert!(game.has::<A>(npc) && !game.has::<Hunting>(npc) && !game.has::<Quarry>(npc));
}
