//! Finds the first difference between two runs and tells its story.

use crate::{
    charts::spec::Spec,
    mind::Call,
    script::{Frame, Order, Sight},
};

/// The chart, and the life of the first entity that differs up to the tick in which it does.
pub fn difference(
    spec: &Spec,
    script: &[Frame],
    expected: &[Vec<Sight>],
    found: &[Vec<Sight>],
) -> Option<String> {
    let tick = (0..script.len()).find(|&tick| expected[tick] != found[tick])?;
    let entity = (0..expected[tick].len()).find(|&e| expected[tick][e] != found[tick][e])?;
    let mut lines = vec![spec.to_string()];
    for (index, frame) in script[..=tick].iter().enumerate() {
        let concerns = |order: &&Order| match order {
            Order::For(target, _) => *target == entity,
            Order::Broadcast(..) => true,
            Order::Spawn { .. } => false,
        };
        let orders: Vec<_> = frame.orders.iter().filter(concerns).collect();
        lines.push(format!("tick {} of {:?} after {orders:?}", index + 1, frame.dt));
        lines.extend(expected[index].get(entity).into_iter().flat_map(sight));
    }
    lines.push(format!("but the library gave entity {entity}:"));
    lines.extend(sight(&found[tick][entity]));
    Some(lines.join("\n"))
}

fn sight(sight: &Sight) -> Vec<String> {
    let Sight { calls, states, markers, state, data, changes, faults, .. } = sight;
    let calls = calls.iter().map(|Call { hook, cause, message, markers, spent }| {
        format!("    {hook:?} {cause:?} {message:?} in {markers:?} {spent:?}")
    });
    let end = format!("  => {states:?} {markers:?} {state:?} {data:?} {changes:?} {faults:?}");
    calls.chain([end]).collect()
}
