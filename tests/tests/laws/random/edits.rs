//! Law 7: after a random edit to the chart, a load is right or refused with the cause.

use crate::{charts, game::*, saves::load, tools::*};
use fastrand::Rng;
use std::collections::BTreeSet;

/// A state whose timeouts each say their state and their length in seconds.
#[derive(Clone, Debug)]
struct Node {
    number: usize,
    marked: bool,
    parallel: bool,
    timeouts: Vec<u64>,
    children: Vec<Node>,
}

impl Node {
    fn random(rng: &mut Rng, count: &mut usize, depth: u8) -> Self {
        *count += 1;
        let (number, children) = (*count, if depth == 0 { 0 } else { rng.usize(..4) });
        let mut timeouts: Vec<_> = (1..20).collect();
        rng.shuffle(&mut timeouts);
        timeouts.truncate(rng.usize(..4));
        let children = (0..children).map(|_| Self::random(rng, count, depth - 1)).collect();
        Self { number, marked: rng.bool(), parallel: rng.u8(..3) == 0, timeouts, children }
    }

    fn declare(&self, parent: &mut StateBuilder<Npc>) {
        let inside = |s: &mut StateBuilder<Npc>| {
            if self.parallel && !self.children.is_empty() {
                s.parallel();
            }
            for &after in &self.timeouts {
                s.after(secs(after)).run(say(format!("s{}/{after}", self.number)));
            }
            self.children.iter().for_each(|child| child.declare(s));
        };
        let name = format!("s{}", self.number);
        let markers = [
            DynMarker::of::<A>(),
            DynMarker::of::<B>(),
            DynMarker::of::<C>(),
            DynMarker::of::<D>(),
        ];
        match markers.get(self.number - 1).filter(|_| self.marked) {
            Some(&marker) => parent.state_named(&name, marker, inside),
            None => parent.unmarked(&name, inside),
        };
    }

    fn chart(&self) -> ChartBuilder<Npc> {
        chart().root(|root| self.declare(root))
    }

    fn all(&self) -> Vec<&Node> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::all)).collect()
    }

    /// Changes this state or one inside it.
    fn edit(&mut self, rng: &mut Rng, count: &mut usize) {
        if !self.children.is_empty() && rng.bool() {
            return rng.choice(&mut self.children).unwrap().edit(rng, count);
        }
        match rng.u8(..10) {
            0 => self.timeouts.reverse(),
            1 if !self.timeouts.is_empty() => _ = self.timeouts.remove(0),
            2 => self.timeouts.insert(0, 20 + *count as u64),
            3 => rng.shuffle(&mut self.children),
            4 if !self.children.is_empty() => _ = self.children.remove(0),
            5 => self.children.insert(0, Self::random(rng, count, 1)),
            6 => *self = Self { children: vec![self.clone()], ..Self::random(rng, count, 0) },
            7 => self.children = self.children.drain(..).flat_map(|child| child.children).collect(),
            8 => self.parallel = !self.parallel,
            _ => self.marked = !self.marked,
        }
        *count += 1;
    }

    fn alarms(&self) -> BTreeSet<String> {
        let of = |node: &Node| {
            node.timeouts
                .iter()
                .map(|after| format!("s{}/{after}", node.number))
                .collect::<Vec<_>>()
        };
        self.all().into_iter().flat_map(of).collect()
    }
}

fn active(game: &Game, npc: Entity) -> BTreeSet<String> {
    game.states(npc).split(' ').map(String::from).collect()
}

/// The second in which each of `alarms` goes off from now on.
fn future(game: &mut Game, alarms: &BTreeSet<String>) -> Vec<(u32, String)> {
    let mut rung = Vec::new();
    for second in 0..25 {
        game.try_pass(secs(1)).unwrap();
        rung.extend(game.log.drain(..).filter(|it| alarms.contains(it)).map(|it| (second, it)));
    }
    rung.sort();
    rung
}

/// Tells whether the save loaded.
fn check(seed: u64) -> bool {
    let (mut rng, mut count) = (Rng::with_seed(seed), 0);
    let old = Node::random(&mut rng, &mut count, 3);
    let (mut game, npc) = Game::started(old.chart());
    for _ in 0..rng.u8(..8) {
        game.fsm.force(npc, game.fsm.chart().find(&format!("s{}", rng.usize(1..=count))).unwrap());
        game.pass(secs(1));
    }
    let (save, before) = (game.fsm.save(&game.world).unwrap(), active(&game, npc));

    let mut new = old.clone();
    (0..rng.u8(1..4)).for_each(|_| new.edit(&mut rng, &mut count));
    let is_in =
        |states: &BTreeSet<String>, node: &Node| states.contains(&format!("s{}", node.number));
    // The saved states fit if all are there, and no two lie in different children of one state.
    let branches = |node: &Node| {
        node.children.iter().filter(|child| child.all().iter().any(|n| is_in(&before, n))).count()
    };
    let fits = new.all().iter().filter(|node| is_in(&before, node)).count() == before.len()
        && new.all().iter().all(|node| node.parallel || branches(node) <= 1);

    let mut loaded = match load(&game, new.chart(), &save) {
        Ok(loaded) => loaded,
        Err(error) => {
            // Where timeouts have both come and gone, one may or may not be the other retuned.
            let is_in_doubt = matches!(error, PersistError::Timeout { .. })
                && !old.alarms().is_subset(&new.alarms())
                && !new.alarms().is_subset(&old.alarms());
            assert!(!fits || is_in_doubt, "seed {seed} was refused: {error}");
            let names_a_state = before.iter().any(|state| error.to_string().contains(state));
            assert!(names_a_state, "seed {seed}: {error}");
            return false;
        }
    };
    let after = active(&loaded, npc);
    for node in new.all() {
        assert!(is_in(&after, node) || !is_in(&before, node), "seed {seed}: {after:?}");
        let children = node.children.iter().filter(|child| is_in(&after, child)).count();
        let most = if node.parallel { node.children.len() } else { node.children.len().min(1) };
        assert_eq!(children, if is_in(&after, node) { most } else { 0 }, "seed {seed}: {after:?}");
    }
    let mut kept = &old.alarms() & &new.alarms();
    kept.retain(|alarm| before.contains(alarm.split('/').next().unwrap()));
    assert_eq!(future(&mut loaded, &kept), future(&mut game, &kept), "seed {seed}");
    true
}

#[test]
fn after_a_random_edit_a_load_is_right_or_refused() {
    let loaded: Vec<_> = charts::seeds(400).map(check).collect();
    assert!(loaded.contains(&true) && loaded.contains(&false));
}
