//! Random charts, edited at random while a crowd plays them. `SWAP_SEEDS` sets how many.

mod charts;

use crate::game::*;
use charts::{
    Books, Crowd, Item, Key, Node, Owned, Owner, Plain, STATES, build, edited, first_chart,
};
use fastrand::Rng;
use std::{collections::BTreeMap, sync::Arc};

struct Run {
    fsm: Fsm<Crowd>,
    world: World,
    books: Books,
    crowd: Vec<Entity>,
    has_restarts: bool,
}

impl Run {
    fn new(nodes: &[Node]) -> Self {
        let mut world = World::new();
        let crowd = world.spawn_batch([(Start::<Crowd>::default(),); 8]).collect();
        Self {
            fsm: Fsm::new(build(nodes).unwrap()),
            world,
            books: Books::default(),
            crowd,
            has_restarts: false,
        }
    }

    fn play(&mut self, seed: u64, nodes: &[Node]) -> Result<(), Faults> {
        let mut rng = Rng::with_seed(seed);
        let result = self.fsm.tick(&mut self.world, &mut self.books, ms(rng.u64(5..40)));
        for &entity in &self.crowd {
            let key = Key(rng.u8(..4), Some(self.books.messages.clone()));
            match (
                rng.u8(..16),
                self.fsm.chart().find(&nodes[rng.usize(..STATES)].name.to_string()),
            ) {
                (0..=6, _) => self.fsm.send(entity, key),
                (7, _) => _ = self.fsm.send_after(entity, ms(50), key),
                (8 | 9, Some(state)) => self.fsm.force(entity, state),
                (10, _) => self.fsm.set_pace(entity, [0.0, 0.5, 1.0, 1.0][rng.usize(..4)]),
                _ => {}
            }
        }
        result
    }

    fn swap(&mut self, nodes: &[Node]) -> Result<Swapped, PersistError> {
        self.fsm.swap_chart(&mut self.world, &mut self.books, build(nodes).unwrap())
    }

    fn inspect(&self, entity: Entity) -> Inspection {
        self.fsm.inspect(&self.world, entity).unwrap_or_default()
    }

    fn name(&self, state: StateId) -> usize {
        self.fsm.chart().name(state).parse().unwrap()
    }

    /// For each entity, the age of each active state.
    fn ages(&self) -> Vec<BTreeMap<usize, Clock>> {
        let of = |entity| {
            self.inspect(entity).states.iter().map(|found| (self.name(found.0), found.1)).collect()
        };
        self.crowd.iter().copied().map(of).collect()
    }

    fn check(&mut self, nodes: &[Node]) {
        let mut waiting = 0;
        for (&entity, ages) in self.crowd.iter().zip(self.ages()) {
            let (found, parts) = (self.inspect(entity), self.world.entity(entity).unwrap());
            for node in nodes {
                let suspended =
                    found.stack.iter().flatten().filter(|&&state| self.name(state) == node.name);
                let open = self.books.open.get(&(entity, node.name)).map_or(0, Vec::len);
                assert_eq!(
                    open,
                    suspended.count() + usize::from(ages.contains_key(&node.name)),
                    "enters pair with exits"
                );
            }
            for parent in
                ages.keys().copied().map(Some).chain(parts.has::<Agent<Crowd>>().then_some(None))
            {
                let children = nodes.iter().filter(|node| node.parent == parent);
                let is_parallel =
                    nodes.iter().any(|node| Some(node.name) == parent && node.is_parallel);
                let expected = children.clone().take(if is_parallel { STATES } else { 1 }).count();
                assert_eq!(children.filter(|node| ages.contains_key(&node.name)).count(), expected);
            }
            let marked = [
                parts.has::<Plain<0>>(),
                parts.has::<Plain<1>>(),
                parts.has::<Plain<2>>(),
                parts.has::<Owner<3>>(),
                parts.has::<Owner<4>>(),
            ];
            assert_eq!(marked, [0, 1, 2, 3, 4].map(|name| ages.contains_key(&name)));
            let data =
                [parts.get::<&Owned<3>>().map(|it| it.0), parts.get::<&Owned<4>>().map(|it| it.0)];
            assert_eq!(data, [3, 4].map(|name| marked[name].then_some(name)));
            for &(edge, left) in &found.timeouts {
                let edge = self.fsm.chart().edge(edge).unwrap();
                let (delay, age) = (
                    ms(edge.label.split(' ').next().unwrap().parse().unwrap()),
                    ages[&self.name(edge.source.unwrap())],
                );
                assert_eq!(
                    left,
                    Delay::Time(delay.saturating_sub(age.time())),
                    "it counts from the entry"
                );
            }
            waiting += found.mail.len();
        }
        // Mail for a life that has ended is only dropped by the next tick.
        let alive = Arc::strong_count(&self.books.messages) - 1;
        let may_restart = |node: &Node| node.items.iter().any(|item| matches!(item, Item::Restart));
        self.has_restarts |= nodes.iter().any(may_restart)
            || self.crowd.iter().any(|&e| !self.world.satisfies::<&Agent<Crowd>>(e));
        assert!(alive == waiting || self.has_restarts, "each message is waiting or gone");
    }
}

/// Whether the chart itself asks for this fault.
fn is_the_charts(fault: &Fault) -> bool {
    matches!(
        fault.kind,
        FaultKind::EmptyStack | FaultKind::Other(_) | FaultKind::ChainTooLong { .. }
    )
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SWAP_SEEDS").map_or(40, |count| count.parse().unwrap())
}

#[test]
fn a_crowd_is_whole_after_any_edit() {
    let mut moves = 0;
    for seed in seeds() {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let mut nodes = first_chart(rng);
        let mut run = Run::new(&nodes);
        for _ in 0..20 {
            for _ in 0..rng.usize(1..6) {
                let faults = run.play(rng.u64(..), &nodes).err().unwrap_or_default().listed;

                assert!(faults.iter().all(is_the_charts), "{faults:?}");
            }
            run.check(&nodes);
            let (next, before) = (edited(&nodes, rng.usize(1..4), rng), run.ages());
            let is_stacked: Vec<_> =
                run.crowd.iter().map(|&entity| !run.inspect(entity).stack.is_empty()).collect();
            run.books.log.clear();
            let Ok(swapped) = run.swap(&next) else {
                assert!(run.books.log.is_empty() && run.ages() == before);
                continue;
            };
            run.has_restarts |= !swapped.faults.listed.is_empty();
            run.check(&next);
            moves += swapped.moved.len();
            assert!(swapped.faults.listed.iter().all(is_the_charts), "{swapped}");
            for (at, (before, after)) in before.iter().zip(run.ages()).enumerate() {
                let has_exited =
                    |name| run.books.log.contains(&(run.crowd[at], format!("-{name}")));
                assert!(
                    before.iter().all(|(name, age)| has_exited(name)
                        || after.get(name).is_none_or(|now| now == age))
                );
                let is_untouched = next.iter().all(|new| {
                    let old = nodes.iter().find(|old| old.name == new.name).unwrap();
                    let has_immediate =
                        new.items.iter().any(|item| matches!(item, Item::Always(_)));
                    (old.parent, old.is_parallel) == (new.parent, new.is_parallel)
                        && !(has_immediate && before.contains_key(&new.name))
                });
                assert!(
                    !is_untouched || is_stacked[at] || *before == after,
                    "nobody moves without a cause"
                );
            }
            nodes = next;
        }
    }
    assert!(moves > 100, "the edits should move entities");
}

#[test]
fn an_equal_chart_changes_no_result_of_any_chart() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let nodes = first_chart(rng);
        let (mut plain, mut swapped) = (Run::new(&nodes), Run::new(&nodes));
        for _ in 0..60 {
            let inputs = rng.u64(..);
            assert_eq!(swapped.swap(&nodes), Ok(Swapped::default()));
            assert_eq!(swapped.play(inputs, &nodes), plain.play(inputs, &nodes), "seed {seed}");
            assert_eq!(
                std::mem::take(&mut swapped.books.log),
                std::mem::take(&mut plain.books.log),
                "seed {seed}"
            );
            assert_eq!(
                (swapped.ages(), swapped.fsm.dropped()),
                (plain.ages(), plain.fsm.dropped()),
                "seed {seed}"
            );
        }
    }
}
