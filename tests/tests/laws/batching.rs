//! Law 1: batching cannot be seen.

use crate::{game::*, tools::*};

units!(Awake Busy Tired Wake);

/// What shows that a bed has been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Claim {
    Action,
    Drain,
    ExitHook,
    EnterHook,
    Builder,
    Data,
    Marker,
}

/// What makes an entity look for a bed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Urge {
    Message,
    Urgent,
    Delayed,
    Broadcast,
    Raised,
    Deferred,
    Held,
    Timeout,
    Condition,
    Poll,
    Immediate,
}

/// `Hunting` stands for sleeping here, since it owns data.
fn dormitory(beds: usize, claim: Claim, urge: Urge) -> ChartBuilder<Npc> {
    let is_free = move |cx: &mut Cx<Npc>| match claim {
        Claim::Data => count::<Quarry>(cx.world) < beds,
        Claim::Marker => count::<Hunting>(cx.world) < beds,
        _ => cx.context.len() < beds,
    };
    let take =
        move |by: Claim| move |cx: &mut Cx<Npc>| cx.context.extend((by == claim).then(String::new));
    let plain = |edge: EdgeBuilder<Npc, Awake>| {
        edge.guard(is_free).run(take(Claim::Action)).run(take(Claim::Drain)).to::<Hunting>();
    };
    chart()
        .state::<Busy>(|s| _ = s.defer::<Tired>().on::<Go>().to::<Awake>())
        .state::<Awake>(|s| {
            s.exit(take(Claim::ExitHook));
            s.on::<Back>().run(|cx, _| cx.raise(Tired));
            s.on::<Tired>()
                .guard(move |cx, _| is_free(cx))
                .run(move |cx, _| take(Claim::Action)(cx))
                .drain(move |all| {
                    let taken = if claim == Claim::Drain { all.messages().count() } else { 0 };
                    all.context.extend((0..taken).map(|_| String::new()));
                })
                .to::<Hunting>();
            match urge {
                Urge::Held => _ = s.hold_for(Ticks(2)),
                Urge::Timeout => plain(s.after(Ticks(1))),
                Urge::Condition => plain(s.when::<()>(|_, ()| true)),
                Urge::Poll => plain(s.poll()),
                Urge::Immediate => plain(s.always()),
                _ => {}
            }
        })
        .state::<Hunting>(|s| {
            s.enter(take(Claim::EnterHook)).data(move |cx| {
                take(Claim::Builder)(cx);
                Ok(Quarry(String::new()))
            });
        })
}

fn sleepers(chart: ChartBuilder<Npc>, urge: Urge, size: usize) -> Vec<usize> {
    let mut game = Game::new(chart);
    let crowd = game.crowd(size);
    for &npc in &crowd {
        if urge == Urge::Deferred {
            game.fsm.send(npc, Tired);
        }
        game.fsm.send(npc, Go);
    }
    game.try_pass(ms(10)).unwrap();
    for &npc in &crowd {
        match urge {
            Urge::Message | Urge::Held => game.fsm.send(npc, Tired),
            Urge::Urgent => game.fsm.send_urgent(npc, Tired),
            Urge::Delayed => _ = game.fsm.send_after(npc, ms(15), Tired),
            Urge::Raised => game.fsm.send(npc, Back),
            _ => {}
        }
    }
    if urge == Urge::Broadcast {
        game.fsm.broadcast(Tired);
    }
    (0..3).for_each(|_| game.try_pass(ms(10)).unwrap());
    (0..size).filter(|&index| game.has::<Hunting>(crowd[index])).collect()
}

#[test]
fn the_last_bed_goes_to_one_entity_at_any_crowd_size() {
    for size in [2, 3, 11, 12, 13, 100, 1025, 4097, 9000] {
        let chart = dormitory(1, Claim::Action, Urge::Message);
        assert_eq!(sleepers(chart, Urge::Message, size), [0], "among {size}");
    }
}

#[test]
fn beds_go_to_the_first_comers_however_they_are_sought_and_claimed() {
    use {Claim::*, Urge::*};
    let urges = [
        Message, Urgent, Delayed, Broadcast, Raised, Deferred, Held, Timeout, Condition, Poll,
        Immediate,
    ];
    for claim in [Action, Drain, ExitHook, EnterHook, Builder, Data, Marker] {
        for (urge, beds) in urges.into_iter().flat_map(|urge| [(urge, 1), (urge, 20)]) {
            let plain = || dormitory(beds, claim, urge);
            for chart in [plain(), plain().batch::<(u32,)>()] {
                let first: Vec<_> = (0..beds).collect();
                assert_eq!(sleepers(chart, urge, 40), first, "{urge:?}, claimed by {claim:?}");
            }
        }
    }
}

/// Whether the second of two entities gets the bed that the first leaves in the same tick.
fn gets_the_bed(asks_first: bool) -> bool {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| _ = s.on::<Go>().guard(|cx, _| count::<B>(cx.world) == 0).to::<B>())
            .state::<B>(|s| _ = s.on::<Wake>().to::<C>())
            .state::<C>(|_| {}),
    );
    let (sleeper, asker) = (game.world.spawn((Start::<Npc>::at(B),)), game.spawn());
    game.tick();
    if asks_first {
        game.fsm.send(asker, Go);
    }
    game.fsm.send(sleeper, Wake);
    if !asks_first {
        game.fsm.send(asker, Go);
    }
    game.tick();
    game.has::<B>(asker)
}

#[test]
fn a_guard_sees_the_unguarded_steps_before_it_and_none_after_it() {
    assert_eq!((gets_the_bed(false), gets_the_bed(true)), (true, false));
}

#[test]
fn a_computed_target_sees_where_the_others_went() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| {
                s.on::<Go>().to_computed(|cx| {
                    let b_is_shorter = count::<B>(cx.world) <= count::<C>(cx.world);
                    cx.chart().find(if b_is_shorter { "B" } else { "C" }).unwrap()
                });
            })
            .state::<B>(|_| {})
            .state::<C>(|_| {}),
    );
    game.crowd(50).into_iter().for_each(|npc| game.fsm.send(npc, Go));
    game.tick();
    assert_eq!((count::<B>(&mut game.world), count::<C>(&mut game.world)), (25, 25));
}

#[test]
fn a_hold_sees_who_has_left_before() {
    let mut game = Game::new(
        chart()
            .state::<A>(|s| _ = s.hold_while(|cx| count::<A>(cx.world) <= 3).on::<Go>().to::<B>())
            .state::<B>(|_| {}),
    );
    game.crowd(30).into_iter().for_each(|npc| game.fsm.send(npc, Go));
    game.tick();
    assert_eq!(count::<A>(&mut game.world), 3, "three must stay on watch");
}

#[test]
fn a_data_builder_sees_the_data_built_before_it() {
    let mut game = Game::new(chart().state::<Hunting>(|s| {
        s.data(|cx| Ok(Quarry(count::<Quarry>(cx.world).to_string())));
    }));
    let crowd = game.crowd(30);
    game.tick();
    let tickets: Vec<_> =
        crowd.iter().map(|&npc| game.world.get::<&Quarry>(npc).unwrap().0.clone()).collect();
    assert_eq!(tickets.join(" "), numbers(0..30));
}

#[test]
fn an_entity_that_an_earlier_step_despawned_is_asked_no_guard() {
    struct Shoot(Entity);
    let mut game = Game::new(chart().state::<A>(|s| {
        s.on::<Shoot>()
            .guard(|cx, shot| cx.world.contains(shot.0))
            .run(|cx, shot| cx.world.despawn(shot.0).unwrap());
    }));
    let (first, second) = (game.spawn(), game.spawn());
    game.fsm.send(first, Shoot(second));
    game.tell(second, Shoot(first));
    assert_eq!(query_order(&mut game.world), [first]);
    assert_eq!(game.fsm.dropped().undeliverable, 1);
}

/// The query order after `each` entities from each of three archetypes have taken one edge.
fn order_after_a_batch(each: u8, heap: u64, restored: bool) -> Vec<Entity> {
    let mut game = Game::new(toggle().cloneable::<(Go, Back)>().batch::<(u8, u16, u32)>());
    let mut held = vec![litter(heap)];
    let mut crowd = Vec::new();
    for n in 0..each {
        crowd.push(game.world.spawn((n, Start::<Npc>::default())));
        crowd.push(game.world.spawn((u16::from(n), Start::<Npc>::default())));
        crowd.push(game.world.spawn((u32::from(n), Start::<Npc>::default())));
    }
    held.push(litter(heap + 100));
    game.tick();
    if restored {
        let copier = WorldCopier::new().components::<(u8, u16, u32)>().machine(game.fsm.chart());
        let snapshot = game.fsm.snapshot(&game.world).unwrap();
        held.push(litter(heap + 200));
        game.world = copier.copy(&game.world).unwrap();
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
    }
    crowd.into_iter().for_each(|npc| game.fsm.send(npc, Go));
    game.tick();
    query_order(&mut game.world)
}

#[test]
fn query_order_after_a_batch_does_not_depend_on_the_heap_or_a_restore() {
    for each in [4, 7, 12, 40] {
        let first = order_after_a_batch(each, 0, false);
        for heap in 1..20 {
            assert_eq!(order_after_a_batch(each, heap, heap % 2 == 0), first, "{each}, {heap}");
        }
    }
}
