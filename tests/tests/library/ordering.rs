//! Results depend on handles and calls, never on hecs' order or the threads.

use crate::game::*;

#[derive(Clone, Copy)]
struct Leader(Entity);

fn report(cx: &mut SystemCx<Npc>, leader: &Leader) {
    cx.send(leader.0, Note(cx.entity.id()));
    if cx.entity.id().is_multiple_of(7) {
        cx.request(B);
    }
}

fn is_chosen(cx: &mut SystemCx<Npc>, leader: &Leader) -> bool {
    cx.send_urgent(leader.0, Note(1_000_000 + cx.entity.id()));
    cx.entity.id().is_multiple_of(3)
}

/// Many send to one. `shuffled` changes the order of the archetypes and of their rows.
fn run(count: u32, shuffled: bool, declare: fn(&mut StateBuilder<Npc, A>)) -> String {
    let id = |cx: &mut Cx<Npc>| cx.context.push(format!("#{}", cx.entity.id()));
    let mut game = Game::new(
        chart()
            .state::<A>(declare)
            .state::<B>(|s| _ = s.enter(id).after(Ticks(1)).to::<C>())
            .state::<C>(|s| {
                s.update(id);
                s.on::<Note>().run(log_note);
            }),
    );
    let leader = Leader(game.world.spawn((Start::<Npc>::at(C),)));
    let mut crowd: Vec<_> =
        (0..count).map(|_| game.world.spawn((leader, Start::<Npc>::default()))).collect();
    if shuffled {
        game.world.insert_one(crowd[0], 0u8).unwrap();
        game.world.remove_one::<u8>(crowd[0]).unwrap();
    }
    let mut log = game.tick();
    if shuffled {
        fastrand::Rng::with_seed(1).shuffle(&mut crowd);
    }
    for npc in crowd {
        match npc.id() % 2 {
            0 => game.world.insert_one(npc, 0u8).unwrap(),
            _ => game.world.insert_one(npc, 0u16).unwrap(),
        }
    }
    for _ in 0..3 {
        log += &game.tick();
        log += &format!("{:?}", game.fsm.changes().collect::<Vec<_>>());
    }
    log
}

fn serial(s: &mut StateBuilder<Npc, A>) {
    s.system(report);
    s.when(is_chosen).to::<C>();
}

#[test]
fn the_order_of_archetypes_and_rows_cannot_be_seen() {
    let log = run(40, false, serial);
    assert!(log.contains("1000039 1000040 1 2 3"), "{log}");
    assert_eq!(log, run(40, true, serial));
}

#[test]
fn any_number_of_threads_gives_the_result_of_one() {
    let parallel = |s: &mut StateBuilder<Npc, A>| {
        s.par_system(report);
        s.par_when(is_chosen).to::<C>();
    };
    let expected = run(2000, false, serial);
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| run(2000, true, parallel)) == expected, "with {threads} threads");
    }
}
