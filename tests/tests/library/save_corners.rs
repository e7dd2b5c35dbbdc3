//! Awkward moments to save at. A save and a load in between must change nothing.

use crate::game::*;

/// What `after` logs, which must be the same with and without a save and a load before it.
#[track_caller]
fn either_way(
    chart: fn() -> ChartBuilder<Npc>,
    before: fn(&mut Game, Entity),
    after: fn(&mut Game) -> String,
) -> String {
    let [unbroken, loaded] = [false, true].map(|reload| {
        let (mut game, npc) =
            Game::started(chart().saved::<Go>("go").saved::<Back>("back").saved::<Note>("note"));
        before(&mut game, npc);
        game.take_log();
        if reload {
            let save = game.fsm.save(&game.world).unwrap();
            game.fsm.load(&mut game.world, &save).unwrap();
        }
        after(&mut game)
    });
    assert!(unbroken == loaded, "{unbroken:.80} became {loaded:.80}");
    loaded
}

#[test]
fn with_a_timeout_of_the_root_running() {
    let chart = || toggle().root(|s| _ = s.after(ms(100)).to::<B>());
    let log = either_way(
        chart,
        |game, _| _ = game.pass(ms(60)),
        |game| game.pass(ms(39)) + "|" + &game.pass(ms(1)),
    );
    assert_eq!(log, "|-A +B");
}

#[test]
fn with_a_computed_edge_held() {
    let declare = || {
        let held = |s: &mut StateBuilder<Npc, A>| {
            let edge = s.hold_for(ms(100)).on::<Go>().guard(|cx, _| cx.clock().time() != ms(50));
            edge.to_computed(|cx| cx.chart().id(B).unwrap());
        };
        chart().state(held).state::<B>(logged)
    };
    assert_eq!(
        either_way(
            declare,
            |game, npc| _ = game.tell(npc, Go),
            |game| game.pass(ms(50)) + &game.pass(ms(50))
        ),
        "+B"
    );
}

#[test]
fn with_delayed_mail_from_before_a_clear() {
    let before = |game: &mut Game, npc| {
        game.fsm.send_after(npc, ms(100), Note(1));
        game.tick();
        game.fsm.send_after(npc, ms(100), Note(2));
        game.world.clear();
        game.spawn();
    };
    assert_eq!(either_way(listener, before, |game| game.tick() + &game.pass(ms(200))), "");
}

#[test]
fn with_void_mail_in_a_round_so_long_that_it_is_divided() {
    let before = |game: &mut Game, first| {
        let crowd = game.crowd(4096);
        game.tell(first, Back);
        game.fsm.send(first, Go);
        crowd.into_iter().for_each(|npc| game.fsm.send(npc, Go));
        game.fsm.stop(&mut game.world, &mut game.log, [first]).unwrap();
    };
    assert!(either_way(toggle, before, Game::tick).contains("+B -A"));
}

#[test]
fn with_a_request_that_a_restart_has_voided() {
    let before = |game: &mut Game, npc| {
        game.fsm.force(npc, B);
        game.fsm.restart(&mut game.world, &mut game.log, [npc]).unwrap();
    };
    assert_eq!(either_way(toggle, before, Game::tick), "");
}

#[test]
fn a_save_that_could_not_be_loaded_is_refused() {
    let (mut game, npc) = Game::started(chart().state::<A>(|_| {}));
    let mut parts = hecs::EntityBuilder::new();
    parts.add_bundle(game.world.take(npc).unwrap());
    game.world.spawn(parts.build());
    assert_eq!(game.fsm.save(&game.world), Err(PersistError::ForeignAgent));
}
