//! After a chart has been edited, a load is right or is refused with the cause.

use crate::{game::*, saves::save};

type Declare = fn(&mut StateBuilder<Npc, A>);

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn reload(game: &mut Game, edited: ChartBuilder<Npc>) -> Result<(), PersistError> {
    let save = save(game);
    game.fsm = Game::new(edited).fsm;
    game.fsm.load(&mut game.world, &save)
}

/// Saves `A` at an age of three seconds, loads it as `after`, and tells what is logged at which second.
fn fires(before: Declare, after: Declare) -> Result<String, PersistError> {
    let whole = |a| chart().state(a).state::<B>(logged).state::<C>(logged);
    let (mut game, _) = Game::started(whole(before));
    game.pass(secs(3));
    reload(&mut game, whole(after))?;
    let logs = (4..100).map(|second| (game.pass(secs(1)), second)).filter(|log| !log.0.is_empty());
    Ok(logs.map(|(log, second)| format!("{log}@{second}")).collect::<Vec<_>>().join(" "))
}

fn ring(s: &mut StateBuilder<Npc, A>, seconds: u64) {
    s.after(secs(seconds)).run(say(format!("ring{seconds}")));
}

fn rings<const FIRST: u64, const SECOND: u64>(s: &mut StateBuilder<Npc, A>) {
    [FIRST, SECOND].into_iter().filter(|&seconds| seconds > 0).for_each(|seconds| ring(s, seconds));
}

fn is_unclear<T>(result: Result<T, PersistError>) -> bool {
    matches!(result, Err(PersistError::Timeout { state, .. }) if state == "A")
}

#[test]
fn fixed_timeouts_can_be_deleted_reordered_and_added() {
    assert_eq!(fires(rings::<2, 60>, rings::<60, 0>).unwrap(), "ring60@60");
    assert_eq!(fires(rings::<2, 60>, rings::<60, 2>).unwrap(), "ring60@60");
    assert_eq!(fires(rings::<5, 60>, rings::<60, 5>).unwrap(), "ring5@5 ring60@60");
    assert_eq!(fires(rings::<60, 0>, rings::<10, 60>).unwrap(), "ring10@10 ring60@60");
}

#[test]
fn a_retuned_timeout_counts_from_the_entry_and_never_fires_twice() {
    assert_eq!(fires(rings::<60, 0>, rings::<10, 0>).unwrap(), "ring10@10");
    assert_eq!(fires(rings::<60, 0>, rings::<1, 0>).unwrap(), "ring1@4");
    assert_eq!(fires(rings::<2, 0>, rings::<10, 0>).unwrap(), "");
    assert_eq!(fires(rings::<1, 2>, rings::<10, 20>).unwrap(), "");
    assert_eq!(fires(rings::<5, 6>, rings::<10, 20>).unwrap(), "ring10@10 ring20@20");
    assert_eq!(fires(rings::<60, 0>, |s| _ = s.after(Ticks(5)).to::<B>()).unwrap(), "+B@7");
}

#[test]
fn which_timeout_has_fired_is_told_by_name_or_not_guessed() {
    assert!(is_unclear(fires(rings::<2, 60>, rings::<10, 20>)));
    fn named<const EARLY: u64, const LATE: u64>(s: &mut StateBuilder<Npc, A>) {
        s.after(secs(EARLY)).stored_as("early").run(say("early"));
        s.after(secs(LATE)).stored_as("late").run(say("late"));
    }
    assert_eq!(fires(named::<2, 60>, named::<60, 20>).unwrap(), "late@20");
}

fn patience(_: &mut Cx<Npc>) -> HookResult<Duration> {
    Ok(secs(7))
}

fn boredom(_: &mut Cx<Npc>) -> HookResult<Duration> {
    Ok(secs(9))
}

#[test]
fn computed_timeouts_go_by_their_functions_names() {
    let both: Declare = |s| {
        s.after_computed(patience).run(say("patience"));
        s.after_computed(boredom).run(say("boredom"));
    };
    let reordered: Declare = |s| {
        s.after_computed(boredom).run(say("boredom"));
        s.after(secs(8)).run(say("fixed"));
        s.after_computed(patience).run(say("patience"));
    };
    assert_eq!(fires(both, reordered).unwrap(), "patience@7 fixed@8 boredom@9");
    let first: Declare = |s| _ = s.after_computed(patience).to::<B>();
    assert!(is_unclear(fires(first, |s| _ = s.after_computed(boredom).to::<B>())));
    let renamed: Declare = |s| _ = s.after_computed(boredom).stored_as("patience").to::<B>();
    assert_eq!(fires(first, renamed).unwrap(), "+B@7");
}

#[test]
fn computed_closures_go_by_their_targets() {
    let before: Declare = |s| {
        s.after_computed(|_| Ok(secs(9))).to::<B>();
        s.after_computed(|_| Ok(secs(7))).to::<C>();
    };
    assert_eq!(fires(before, |s| _ = s.after_computed(|_| Ok(secs(1))).to::<B>()).unwrap(), "+B@9");
    let alike: Declare = |s| {
        s.after_computed(|_| Ok(secs(9))).to::<B>();
        s.after_computed(|_| Ok(secs(7))).to::<B>();
    };
    assert!(is_unclear(fires(alike, |s| _ = s.after_computed(|_| Ok(secs(1))).to::<B>())));
}

#[test]
fn a_state_that_everyone_has_left_can_be_deleted() {
    units!(Resume);
    let before = chart().saved::<Go>("go").state::<P>(|s| {
        s.history::<Resume>(History::Deep);
        s.state::<A>(|s| _ = s.on::<Go>().to::<B>());
    });
    let (mut game, npc) = Game::started(before.state::<B>(|_| {}));
    game.tell(npc, Go);
    game.fsm.broadcast_to(A, Go);
    game.fsm.request(npc, A, B);
    let after =
        chart().saved::<Go>("go").state::<B>(|s| _ = s.on::<Go>().to::<Resume>()).state::<P>(|s| {
            s.history::<Resume>(History::Deep);
            s.state::<C>(logged);
        });
    reload(&mut game, after).unwrap();
    assert_eq!(game.world.get::<&Agent<Npc>>(npc).unwrap().previous(), None);
    assert_eq!([game.tick(), game.tell(npc, Go)], ["", "+C"]);
}

#[test]
fn a_state_in_use_cannot_be_deleted() {
    let (mut game, _) = Game::started(chart().state::<A>(|_| {}));
    assert_eq!(
        reload(&mut game, chart().state::<B>(|_| {})),
        Err(PersistError::UnknownState("A".into()))
    );
}

#[test]
fn a_leaf_that_gains_children_is_in_the_first() {
    let (mut game, npc) = Game::started(chart().state::<A>(|_| {}));
    let nested = chart().state::<A>(|s| {
        s.initial().run(say("initial"));
        s.state::<B>(|_| {}).state::<C>(|_| {});
    });
    reload(&mut game, nested).unwrap();
    assert_eq!((game.states(npc).as_str(), game.has::<C>(npc)), ("A B", false));
}

#[test]
fn a_state_that_gains_data_is_refused() {
    let (mut game, _) = Game::started(chart().unmarked("Hunting", |_| {}));
    let owner = chart()
        .saved::<Quarry>("quarry")
        .state::<Hunting>(|s| _ = s.data(|_| Ok(Quarry("fox".into()))));
    assert!(reload(&mut game, owner).unwrap_err().to_string().contains("no data for Hunting"));
}

#[test]
fn mail_that_is_no_longer_deferred_is_handled() {
    let (mut game, npc) =
        Game::started(chart().saved::<Note>("note").state::<A>(|s| _ = s.defer::<Note>()));
    (1..=2).for_each(|note| _ = game.tell(npc, Note(note)));
    reload(&mut game, listener().saved::<Note>("note")).unwrap();
    assert_eq!(game.tell(npc, Note(3)), "1 2 3");
}

#[test]
fn a_new_immediate_edge_is_tried() {
    assert_eq!(fires(|_| {}, |s| _ = s.always().to::<B>()).unwrap(), "+B@4");
}
