//! Law 3, on cost: ten times the waiting mail, restarts or requests is about ten times the work.
//!
//! Work is what a game can count: calls of its own functions, trace records and allocated bytes.

use crate::{game::*, tools::*};
use allocation_counter::measure;

/// Checks the growth of each count from `size` to ten times that. `play` logs a word a call.
#[track_caller]
fn assert_linear(size: u32, chart: impl Fn() -> ChartBuilder<Npc>, play: impl Fn(&mut Game, u32)) {
    let work = |size| {
        let mut game = Game::new(chart());
        game.fsm.set_limits(Limits { deferred: 1 << 20, ..Limits::default() });
        game.fsm.set_trace(Traced::Everyone, 1 << 20);
        let used = measure(|| play(&mut game, size));
        [game.log.len() as u64, game.fsm.trace().count() as u64, used.count_total, used.bytes_total]
    };
    let (small, large) = (work(size), work(10 * size));
    // A buffer that doubles can have twice the room for its share.
    let is_linear = small.iter().zip(large).all(|(small, large)| large <= 20 * small);
    assert!(is_linear, "calls, records, allocations and bytes: {small:?}, then {large:?}");
}

fn step(game: &mut Game) {
    game.try_pass(ms(16)).unwrap();
}

fn handled(game: &Game) -> u32 {
    game.log.iter().filter(|word| word.parse::<u32>().is_ok()).count() as u32
}

fn holding() -> ChartBuilder<Npc> {
    chart()
        .state::<A>(|s| {
            s.hold_while(|cx| {
                say("hold")(cx);
                cx.get::<&Alive>().is_err()
            });
            let open = |cx: &mut Cx<Npc>, _: &Note| {
                say("guard")(cx);
                true
            };
            s.on::<Note>().guard(open).run(log_note).to::<B>();
        })
        .state::<B>(|s| _ = s.on::<Note>().run(log_note))
}

#[test]
fn mail_during_a_hold_costs_in_proportion() {
    assert_linear(50, holding, |game, size| {
        let npc = game.spawn();
        for n in 0..size {
            game.fsm.send(npc, Note(n));
            step(game);
        }
        game.world.insert_one(npc, Alive).unwrap();
        step(game);
        assert_eq!(handled(game), size);
    });
}

#[test]
fn requests_during_a_hold_cost_in_proportion() {
    assert_linear(50, holding, |game, size| {
        let npc = game.spawn();
        for _ in 0..size {
            game.fsm.request(npc, A, B);
            step(game);
        }
        game.world.insert_one(npc, Alive).unwrap();
        step(game);
        assert_eq!(game.states(npc), "B");
    });
}

#[test]
fn a_queue_worked_off_one_job_a_tick_costs_in_proportion() {
    for holds in [false, true] {
        let worker = || {
            chart().state::<A>(|s| _ = s.on::<Note>().run(log_note).to::<B>()).state::<B>(|s| {
                if holds {
                    s.hold_for(Ticks(1)).on::<Note>().run(log_note).reenter();
                } else {
                    s.defer::<Note>().after(Ticks(1)).to::<A>();
                }
            })
        };
        assert_linear(50, worker, |game, size| {
            let npc = game.spawn();
            (0..size).for_each(|n| game.fsm.send(npc, Note(n)));
            (0..size).for_each(|_| step(game));
            assert_eq!(game.log.join(" "), numbers(0..size));
        });
    }
}

#[test]
fn mail_deferred_by_a_parent_costs_nothing_while_its_children_change() {
    let restless = || {
        chart().state::<P>(|s| {
            s.defer::<Note>();
            s.state::<A>(|s| _ = s.after(Ticks(1)).to::<B>());
            s.state::<B>(|s| _ = s.after(Ticks(1)).to::<A>());
        })
    };
    assert_linear(50, restless, |game, size| {
        let npc = game.spawn();
        for n in 0..size {
            game.fsm.send(npc, Note(n));
            step(game);
        }
        assert_eq!(game.fsm.inspect(&game.world, npc).unwrap().mail.len(), size as usize);
    });
}

#[test]
fn restarts_one_by_one_cost_in_proportion() {
    assert_linear(100, toggle, |game, size| {
        let crowd = game.crowd(size as usize);
        step(game);
        for &npc in &crowd {
            game.fsm.send(npc, Go);
            game.fsm.send_after(npc, secs(300), Go);
            game.fsm.request(npc, A, B);
        }
        for &npc in &crowd {
            game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
        }
        step(game);
        assert_eq!(count::<A>(&mut game.world), size as usize);
    });
}

#[test]
fn many_requests_and_messages_for_one_entity_cost_in_proportion() {
    assert_linear(100, toggle, |game, size| {
        let npc = game.spawn();
        for _ in 0..size {
            game.fsm.send(npc, Go);
            game.fsm.send(npc, Back);
            game.fsm.force(npc, B);
            game.fsm.force(npc, A);
        }
        step(game);
        assert_eq!(game.fsm.changes().count(), 4 * size as usize + 1);
    });
}
