//! Small cases of the differences that the model has found.

use hecs::{Entity, World};
use hecs_fsm::{Chart, Fsm, History, Machine, Start, StateBuilder, Ticks};
use std::time::Duration;

struct Toy;

impl Machine for Toy {
    type Context<'a> = ();
}

#[derive(Default)]
struct S<const NAME: char>;

/// Returns the machine after the tick that delivered `messages`.
fn deliver(declare: fn(&mut StateBuilder<Toy>), messages: &str) -> (Fsm<Toy>, World, Entity) {
    let mut fsm = Fsm::new(Chart::builder().root(declare).saved::<char>("char").build().unwrap());
    let mut world = World::new();
    let entity = world.spawn((Start::<Toy>::default(),));
    messages.chars().for_each(|message| fsm.send(entity, message));
    fsm.tick(&mut world, &mut (), Duration::ZERO).unwrap();
    (fsm, world, entity)
}

#[test]
fn an_edge_into_two_regions_leaves_a_third_alone() {
    let (fsm, world, entity) = deliver(
        |root| {
            root.parallel().on_value('2').to::<S<'b'>>().to::<S<'d'>>();
            root.state::<S<'X'>>(|s| _ = s.state::<S<'a'>>(|_| {}).state::<S<'b'>>(|_| {}));
            root.state::<S<'Y'>>(|s| _ = s.state::<S<'c'>>(|_| {}).state::<S<'d'>>(|_| {}));
            root.state::<S<'Z'>>(|s| {
                s.state::<S<'e'>>(|s| _ = s.on_value('1').to::<S<'f'>>()).state::<S<'f'>>(|_| {});
            });
        },
        "12",
    );
    assert!(world.satisfies::<(&S<'b'>, &S<'d'>, &S<'f'>)>(entity));
    let entered: Vec<_> = fsm.changes().skip(2).map(|change| change.to).collect();
    assert_eq!(entered, [fsm.chart().id(S::<'b'>), fsm.chart().id(S::<'d'>)]);
}

#[test]
fn a_change_names_the_state_that_history_returns_to_past_a_push() {
    let (fsm, world, entity) = deliver(
        |root| {
            root.state::<S<'P'>>(|s| {
                s.history::<S<'H'>>(History::Shallow);
                s.on_value('2').to::<S<'H'>>().reenter();
                s.state::<S<'a'>>(|s| _ = s.on_value('1').push::<S<'b'>>());
                s.state::<S<'b'>>(|_| {});
            });
        },
        "12",
    );
    assert!(world.satisfies::<&S<'a'>>(entity));
    let last = fsm.changes().last().unwrap();
    assert_eq!((last.from, last.to), (fsm.chart().id(S::<'b'>), fsm.chart().id(S::<'a'>)));
}

#[test]
fn an_edge_to_a_suspended_state_of_another_region_changes_only_that_region() {
    let (_, world, entity) = deliver(
        |root| {
            root.parallel().state::<S<'X'>>(|s| {
                s.state::<S<'a'>>(|s| _ = s.on_value('1').push::<S<'b'>>());
                s.state::<S<'b'>>(|_| {});
            });
            root.state::<S<'Y'>>(|s| {
                s.state::<S<'c'>>(|s| _ = s.on_value('1').to::<S<'d'>>());
                s.state::<S<'d'>>(|s| _ = s.on_value('2').to::<S<'a'>>());
            });
        },
        "12",
    );
    assert!(world.satisfies::<(&S<'a'>, &S<'d'>)>(entity));
}

#[test]
fn a_timeout_that_is_held_as_soon_as_it_starts_is_not_tried_again_during_the_hold() {
    let declare = |root: &mut StateBuilder<Toy>| {
        root.state::<S<'a'>>(|s| _ = s.after(Duration::from_millis(10)).to::<S<'b'>>());
        root.state::<S<'b'>>(|s| {
            let timeout = s.hold_for(Ticks(3)).after(Duration::from_millis(10));
            timeout.guard(|cx| cx.clock.ticks() != 3).to::<S<'c'>>();
        });
        root.state::<S<'c'>>(|_| {});
    };
    let (mut fsm, mut world, entity) = deliver(declare, "");
    for tick in 2..=5 {
        fsm.tick(&mut world, &mut (), Duration::from_millis(50)).unwrap();
        if tick == 3 {
            let save = fsm.save(&world).unwrap();
            fsm.load(&mut world, &save).unwrap();
        }
    }
    assert!(world.satisfies::<&S<'c'>>(entity));
}

#[test]
fn a_timeout_of_the_whole_chart_survives_a_save() {
    let (fsm, mut world, entity) = deliver(
        |root| {
            root.after(Ticks(1)).to::<S<'b'>>();
            root.state::<S<'a'>>(|_| {}).state::<S<'b'>>(|_| {});
        },
        "",
    );
    let save = fsm.save(&world).unwrap();
    let mut loaded = Fsm::new(fsm.chart().clone());
    loaded.load(&mut world, &save).unwrap();
    loaded.tick(&mut world, &mut (), Duration::ZERO).unwrap();
    assert!(world.satisfies::<&S<'b'>>(entity));
}

#[test]
fn a_held_edge_with_a_computed_target_keeps_waiting_after_a_load() {
    let declare = |root: &mut StateBuilder<Toy>| {
        root.state::<S<'a'>>(|s| {
            s.hold_for(Ticks(2));
            s.on::<char>()
                .guard(|cx, _| cx.clock.ticks() != 2)
                .to_computed(|cx| cx.chart().id(S::<'b'>).unwrap());
        });
        root.state::<S<'b'>>(|_| {});
    };
    let (mut fsm, mut world, entity) = deliver(declare, "1");
    let save = fsm.save(&world).unwrap();
    fsm.load(&mut world, &save).unwrap();
    for _ in 0..2 {
        fsm.tick(&mut world, &mut (), Duration::ZERO).unwrap();
    }
    assert!(world.satisfies::<&S<'b'>>(entity));
}
