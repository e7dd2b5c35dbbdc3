//! Law 3, on cost: ten times the mail, requests or restarts is about ten times the work.

use super::{
    for_each_chart,
    town::{Town, expect_no_surprise},
};
use crate::charts::{generate::Feature, spec::Spec};
use allocation_counter::measure;
use hecs::Entity;
use hecs_fsm::Traced;
use std::time::Duration;

/// Trace records and allocated bytes, for `size` ticks with a `deed` before each.
fn work(spec: &Spec, seed: u64, size: u64, deed: fn(&mut Town, Entity)) -> [u64; 2] {
    let mut no_law = ();
    let mut town = Town::new(spec, seed, &mut no_law);
    town.fsm.set_trace(Traced::Everyone, 1 << 20);
    town.spawn(2);
    let bytes = measure(|| {
        for _ in 0..size {
            town.shared.crowd.clone().into_iter().for_each(|who| deed(&mut town, who));
            town.tick(Duration::from_millis(16));
        }
    });
    [town.fsm.trace().count() as u64, bytes.bytes_total]
}

/// A guard may tell each waiting message from the last, so charts with guards are left out.
fn assert_linear(deed: fn(&mut Town, Entity)) {
    use Feature::{Deferral, Finals, Guards, Holds};
    for_each_chart(
        [&[Deferral, Holds], &[Guards, Finals]],
        |_, _| {},
        |spec, seed| {
            let (small, large) = (work(spec, seed, 100, deed), work(spec, seed, 1000, deed));
            // A short run may be untypically quiet, and a buffer that doubles has room to spare.
            let most = [30 * small[0].max(200), 30 * small[1].max(50_000)];
            assert!(large[0] <= most[0] && large[1] <= most[1], "{small:?}, then {large:?}");
            small[0] as usize
        },
    );
}

#[test]
fn waiting_mail_costs_in_proportion() {
    assert_linear(|town, who| town.shared.write(&mut town.fsm, who));
}

#[test]
fn requests_cost_in_proportion() {
    assert_linear(|town, who| {
        let (from, to) = (town.shared.any_state(), town.shared.any_state());
        town.fsm.request(who, from, to);
    });
}

#[test]
fn restarts_cost_in_proportion() {
    assert_linear(|town, who| {
        (0..3).for_each(|_| town.shared.write(&mut town.fsm, who));
        expect_no_surprise(town.fsm.restart(&mut town.world, &mut town.shared, [who]));
    });
}
