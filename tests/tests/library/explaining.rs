//! Saying why an entity is stuck, and which mail it has edges for.

use crate::game::*;

units!(Order Later Left Right);

fn is_tired(_: &mut SystemCx<Npc>, (): ()) -> bool {
    false
}

fn is_early(cx: &mut SystemCx<Npc>, (): ()) -> bool {
    cx.clock.ticks() < 4
}

fn has_bed(_: &mut Cx<Npc>) -> bool {
    false
}

fn is_awake(_: &mut Cx<Npc>) -> bool {
    true
}

fn find_prey(_: &mut Cx<Npc>) -> Option<Quarry> {
    None
}

/// What `explain` says of the one edge that begins with `start`.
#[track_caller]
fn status(game: &Game, npc: Entity, start: &str) -> String {
    let text = game.fsm.explain(&game.world, npc);
    let line = text.lines().find(|line| line.trim().starts_with(start));
    line.unwrap_or_else(|| panic!("{text}")).rsplit(": ").next().unwrap().into()
}

#[test]
fn one_call_tells_states_stack_mail_and_every_edge() {
    let (mut game, npc) = Game::started(
        chart()
            .state::<Alive>(|s| {
                s.after(ms(9000)).to::<Dead>();
                s.state::<A>(|s| _ = s.on::<Go>().push::<B>());
                s.state::<B>(|s| {
                    s.defer::<Later>().hold_for(Ticks(9)).on::<Back>().pop();
                    s.on::<Order>().guard(|_, _| false).to::<A>();
                    s.when::<()>(is_tired).to::<A>();
                });
            })
            .state::<Dead>(|_| {})
            .root(|s| _ = s.on::<Died>().to::<Dead>()),
    );
    game.fsm.send(npc, Go);
    game.pass(ms(500));
    (0..2).for_each(|_| game.fsm.send(npc, Later));
    game.fsm.send(npc, Order);
    game.fsm.send(npc, Back);
    game.fsm.send_after(npc, ms(3000), Note(0));
    game.fsm.request(npc, B, Dead);
    game.pass(ms(250));
    game.fsm.force(npc, A);
    let expected = "\
Npc 0v1 in tick 3
states:
  Alive for 750ms (2 ticks)
    B for 250ms (1 tick)
suspended, latest first:
  A
mail:
  Later x2: deferred
  Back: held
  Note: due in 2.75s
requests:
  B -> Dead: held by B
  force -> A: queued
edges:
  B: Back (pop): held by B
  B: Order [guard] -> A: waits for the message; [guard] said no in tick 3
  B: when [is_tired] -> A: its condition was false when last polled
  Alive: after 9s -> Dead: due in 8.25s
  any state: Died -> Dead: waits for the message";
    assert_eq!(game.fsm.explain(&game.world, npc), expected);
}

#[test]
fn the_guard_or_supplier_that_refused_is_named_in_whatever_order_they_were_declared() {
    let waiting = chart().state::<A>(|s| {
        s.after(Ticks(1)).to_with::<Hunting>(find_prey).guard(is_awake);
        s.after(Ticks(2)).guard(is_awake).to_with::<Hunting>(find_prey).guard(has_bed);
    });
    let (mut game, npc) = Game::started(waiting.state::<Hunting>(|_| {}));
    (0..3).for_each(|_| _ = game.tick());
    assert_eq!(
        status(&game, npc, "A: after 1"),
        "has run out; [find_prey] found nothing in tick 2"
    );
    assert_eq!(
        status(&game, npc, "A: after 2"),
        "has run out; [has_bed] (2 of 2) said no in tick 3"
    );
}

#[test]
fn a_condition_is_told_apart_from_its_guard() {
    let waiting = chart().state::<A>(|s| _ = s.when::<()>(is_early).guard(has_bed).to::<B>());
    let (mut game, npc) = Game::started(waiting.state::<B>(|_| {}));
    (0..2).for_each(|_| _ = game.tick());
    assert_eq!(status(&game, npc, "A: when"), "[has_bed] said no in tick 3");
    game.tick();
    assert_eq!(
        status(&game, npc, "A: when"),
        "its condition was false when last polled; [has_bed] said no in tick 3"
    );
}

#[test]
fn a_periodic_condition_keeps_its_refusal_between_polls() {
    for period in [Delay::from(Ticks(5)), ms(50).into()] {
        let waiting = chart()
            .state::<A>(|s| _ = s.when::<()>(|_, ()| true).every(period).guard(has_bed).to::<B>());
        let (mut game, npc) = Game::started(waiting.state::<B>(|_| {}));
        let mut seen: Vec<_> = (0..20)
            .map(|_| {
                game.pass(ms(10)) + &status(&game, npc, "A: every").replace(char::is_numeric, "")
            })
            .skip_while(|status| status == "waits for its first poll")
            .collect();
        seen.dedup();
        assert_eq!(seen, ["[has_bed] said no in tick "]);
    }
}

#[test]
fn a_frozen_entity_is_said_to_be() {
    let waiting = chart().state::<A>(|s| {
        s.when::<()>(is_tired).to::<B>();
        s.after(ms(100)).to::<B>();
    });
    let (mut game, npc) = Game::started(waiting.state::<B>(|_| {}));
    game.fsm.set_pace(npc, 0.0);
    game.pass(ms(70));
    assert!(game.fsm.explain(&game.world, npc).starts_with("Npc 0v1 in tick 2, frozen\n"));
    assert_eq!(status(&game, npc, "A: when"), "not polled while frozen");
    assert_eq!(status(&game, npc, "A: after"), "frozen with 100ms left");
}

#[test]
fn a_refusal_outlasts_neither_the_life_nor_a_rollback() {
    let picky = chart().state::<A>(|s| _ = s.on::<Go>().guard(|_, _| false).to::<B>());
    let (mut game, npc) = Game::started(picky.state::<B>(|_| {}).cloneable::<(Go,)>());
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    game.tell(npc, Go);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(status(&game, npc, "A: Go"), "waits for the message");
    game.tell(npc, Go);
    game.world.despawn(npc).unwrap();
    let heir = game.spawn();
    game.tick();
    assert_eq!(status(&game, heir, "A: Go"), "waits for the message");
}

#[test]
fn an_entity_that_is_not_running_has_a_reason_too() {
    let (mut game, gone) = Game::started(toggle());
    let (starting, prop) = (game.spawn(), game.world.spawn(()));
    game.world.despawn(gone).unwrap();
    assert_eq!(
        [gone, starting, prop].map(|entity| game.fsm.explain(&game.world, entity)),
        [
            "Npc 0v1 is not in the world",
            "Npc 1v1 starts in the next tick",
            "Npc 2v1 is not running: it was stopped, or never had a `Start`",
        ]
    );
}

#[test]
fn an_inspection_prints_names() {
    let timed =
        chart().state::<Alive>(|s| _ = s.after(Ticks(3)).to::<Dead>()).state::<Dead>(|_| {});
    let (game, npc) = Game::started(timed);
    assert_eq!(
        format!("{:?}", game.fsm.inspect(&game.world, npc).unwrap()),
        "Inspection { states: [(\"Alive\", 0ns, 0)], stack: [], \
         timeouts: [(\"Alive: after 3 ticks -> Dead\", Ticks(3))], held: [], mail: [] }"
    );
}

#[test]
fn the_accepted_types_are_those_of_every_active_state() {
    let body = chart().state::<P>(|s| {
        s.parallel().on::<Died>().to::<Dead>();
        s.state::<Left>(|s| _ = s.defer::<Later>().on_value(Note(1)).run(log_note));
        s.state::<Right>(|s| {
            s.state::<A>(|s| _ = s.on::<Go>().guard(|_, _| false).to::<B>());
            s.state::<B>(|s| _ = s.on::<Back>().to::<A>());
        });
    });
    let (mut game, npc) = Game::started(body.state::<Dead>(|s| _ = s.on_any().to::<P>()));
    assert_eq!(game.fsm.accepted(npc), ["Died", "Go", "Note"]);
    let accepts = |game: &Game, npc| {
        let fsm = &game.fsm;
        [
            fsm.accepts::<Note>(npc),
            fsm.accepts::<Go>(npc),
            fsm.accepts::<Back>(npc),
            fsm.accepts::<Later>(npc),
        ]
    };
    assert_eq!(accepts(&game, npc), [true, true, false, false]);
    game.tell(npc, Died);
    assert_eq!(accepts(&game, npc), [true; 4]);
    assert_eq!(accepts(&game, Entity::DANGLING), [false; 4]);
}

#[test]
fn an_unlisted_type_is_narrowed_down_by_who_has_it() {
    let mut game = Game::new(toggle().batch::<(u8, u16, u32)>());
    let start = Start::<Npc>::default();
    game.world.spawn((start, 0u8));
    game.world.spawn((start, 0u8, 0u16, 0u32, 'a'));
    game.world.spawn((start, 0u8, 0u16, 'a'));
    game.world.spawn((0u64,));
    game.tick();
    let unlisted = game.fsm.chart().unlisted(&game.world);
    assert!(matches!(&unlisted[..], [found] if found.is::<char>()));
    assert_eq!(
        unlisted[0].to_string(),
        "entity 1v1 has an unlisted component beside [A, Agent<Npc>, u16, u8], as do 1 more; \
         it is on just those with [u16]; compare 2v1 with 0v1, which lacks it"
    );
}
