//! Joining, stopping, and living beside other machines.

use crate::game::*;
use hecs::{CommandBuffer, EntityBuilder};

#[test]
fn entities_join_in_every_way_that_hecs_offers() {
    let mut game = Game::new(toggle());
    let (initial, chosen) = (Start::<Npc>::default(), Start::<Npc>::at(B));
    game.world.spawn((initial,));
    game.world.spawn_batch([(chosen,)]);
    game.world.spawn(EntityBuilder::new().add(initial).build());
    let mut commands = CommandBuffer::new();
    commands.spawn((chosen,));
    commands.run_on(&mut game.world);
    let late = game.world.spawn((1u8,));
    game.world.insert_one(late, initial).unwrap();
    assert_eq!(game.tick(), "+A +B +A +B +A");
    assert!(!game.has::<Start<Npc>>(late));
}

#[test]
fn stopping_runs_exit_hooks_removes_what_was_added_and_drops_the_mail() {
    let mut game = Game::new(chart().state::<P>(|s| {
        logged(s);
        s.on::<Note>().run(log_note);
        s.state::<Hunting>(|s| logged(s.data(|_| Ok(Quarry("fox".into())))));
    }));
    let npc = game.world.spawn((1u8, Start::<Npc>::default()));
    game.tick();
    game.fsm.send(npc, Note(1));
    game.fsm.send_after(npc, Ticks(1), Note(2));
    game.fsm.stop(&mut game.world, &mut game.log, [npc, npc]).unwrap();
    assert_eq!(
        (game.take_log().as_str(), game.world.entity(npc).unwrap().len()),
        ("-Hunting -P", 1)
    );

    game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
    assert_eq!(game.tell(npc, Note(3)), "+P +Hunting 3");
    assert_eq!(game.fsm.dropped().undeliverable, 2);
}

#[test]
fn stopping_an_entity_that_is_not_running_drops_its_mail_too() {
    let mut game = Game::new(listener());
    let npc = game.world.spawn(());
    game.fsm.send(npc, Note(1));
    game.fsm.stop(&mut game.world, &mut game.log, [npc]).unwrap();
    game.world.insert_one(npc, Start::<Npc>::default()).unwrap();
    assert_eq!(game.tell(npc, Note(2)), "2");
}

#[test]
fn restarting_is_a_stop_and_a_start_caused_by_an_interruption() {
    let cause = |cx: &mut Cx<Npc>| cx.context.push(cx.cause().to_string());
    let (mut game, npc) = Game::started(toggle().root(|s| _ = s.enter(cause).exit(cause)));
    game.tell(npc, Go);
    game.fsm.send(npc, Go);
    game.fsm.force(npc, B);
    game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
    assert_eq!(game.tick(), "-B interruption interruption +A");
    game.world.insert_one(npc, Start::<Npc>::at(B)).unwrap();
    assert_eq!(game.tick(), "-A interruption interruption +B");
}

#[test]
fn shutting_down_stops_everyone() {
    let (mut game, _) = Game::started(toggle());
    game.spawn();
    game.fsm.shutdown(&mut game.world, &mut game.log).unwrap();
    assert_eq!(game.tick(), "-A");
    assert!(game.world.iter().all(|entity| entity.is_empty()));
}

struct Other;

impl Machine for Other {
    type Context<'a> = &'a str;
}

fn other<S: Marker>() -> Fsm<Other> {
    let count = |cx: &mut SystemCx<Other>, count: &mut usize| *count += cx.context.len();
    Fsm::new(Chart::builder().state::<S>(|s| _ = s.system::<&mut usize>(count)).build().unwrap())
}

#[test]
fn two_machines_run_on_one_entity() {
    let (mut game, mut other) = (Game::new(toggle()), other::<C>());
    let npc = game.world.spawn((0usize, Start::<Npc>::default(), Start::<Other>::default()));
    let borrowed = String::from("abc");
    other.tick(&mut game.world, &mut borrowed.as_str(), ms(1)).unwrap();
    game.tell(npc, Go);
    other.tick(&mut game.world, &mut borrowed.as_str(), ms(1)).unwrap();
    assert_eq!(*game.world.query_one_mut::<(&usize, &B, &C)>(npc).unwrap().0, 6);
}

#[test]
fn two_machines_share_a_marker_on_different_entities() {
    let (mut game, mut other) = (Game::new(toggle()), other::<A>());
    let ours = game.world.spawn((0usize, Start::<Npc>::default()));
    let theirs = game.world.spawn((0usize, Start::<Other>::default()));
    game.tick();
    other.tick(&mut game.world, &mut "a", ms(1)).unwrap();
    game.fsm.broadcast(Go);
    game.tick();
    assert_eq!(
        [ours, theirs].map(|npc| (*game.world.get::<&usize>(npc).unwrap(), game.has::<A>(npc))),
        [(0, false), (1, true)]
    );
}

#[test]
fn two_machines_claiming_one_marker_on_one_entity_is_a_fault() {
    let (mut game, mut other) = (Game::new(toggle()), other::<A>());
    let npc = game.world.spawn((0usize, Start::<Npc>::default(), Start::<Other>::default()));
    other.tick(&mut game.world, &mut "a", ms(1)).unwrap();
    assert_eq!(game.faults(), [(Some(npc), "A".into(), FaultKind::MarkerTaken)]);
    other.tick(&mut game.world, &mut "a", ms(1)).unwrap();
}

#[test]
fn a_machine_entering_a_state_whose_marker_another_uses_is_a_fault_too() {
    let (mut game, mut other) = (Game::new(toggle()), other::<B>());
    let npc = game.world.spawn((0usize, Start::<Npc>::default(), Start::<Other>::default()));
    game.tick();
    other.tick(&mut game.world, &mut "a", ms(1)).unwrap();
    assert_eq!(game.faults(), [(Some(npc), "B".into(), FaultKind::MarkerStray)]);
    let faults = other.tick(&mut game.world, &mut "a", ms(1)).unwrap_err();
    assert_eq!(faults.listed[0].kind, FaultKind::MarkerMissing);
}

#[test]
fn a_machine_and_its_snapshots_can_be_shared_between_threads() {
    let (game, npc) = Game::started(toggle().cloneable::<(Go, Back)>());
    let snapshot =
        std::thread::scope(|scope| scope.spawn(|| game.fsm.snapshot(&game.world)).join().unwrap())
            .unwrap();
    let mut game = game;
    game.tell(npc, Go);
    let game = std::thread::spawn(move || {
        game.fsm.restore(&mut game.world, &snapshot).unwrap();
        game
    });
    assert!(game.join().unwrap().has::<A>(npc));
}
