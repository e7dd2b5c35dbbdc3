//! Random charts, and random edits to them.

use crate::game::*;
use fastrand::Rng;
use std::{collections::BTreeMap, sync::Arc};

pub const STATES: usize = 10;

pub struct Crowd;

impl Machine for Crowd {
    type Context<'a> = Books;
}

/// What the hooks have seen.
#[derive(Default)]
pub struct Books {
    pub log: Vec<(Entity, String)>,
    /// For each entry that has not exited yet, the timeouts that have rung in it.
    pub open: BTreeMap<(Entity, usize), Vec<Vec<u32>>>,
    /// Each message holds a clone.
    pub messages: Arc<()>,
}

#[derive(Default)]
pub struct Plain<const N: usize>;
pub struct Owner<const N: usize>;
pub struct Owned<const N: usize>(pub usize);

impl<const N: usize> Marker for Owner<N> {
    type Data = Owned<N>;

    fn marker() -> Self {
        Self
    }
}

/// A message.
#[derive(Debug)]
pub struct Key(pub u8, #[expect(dead_code, reason = "it is only counted")] pub Option<Arc<()>>);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Go(u8, usize),
    Push(u8, usize),
    Pop(u8),
    Defer(u8),
    After(u64, usize),
    Computed(usize),
    /// A timeout with only an action, and its number.
    Ring(u64, u32),
    Always(usize),
    Hold,
    Work,
    History,
    /// Its exit hook raises a key.
    Raise(u8),
    /// Its exit hook sometimes restarts the entity.
    Restart,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: usize,
    pub parent: Option<usize>,
    pub is_parallel: bool,
    pub items: Vec<Item>,
}

fn item(rng: &mut Rng) -> Item {
    let (key, to, millis) = (rng.u8(..4), rng.usize(..STATES), rng.u64(1..200));
    match rng.u8(..18) {
        0..=3 => Item::Go(key, to),
        4 | 5 => Item::Push(key, to),
        6 => Item::Pop(key),
        7 => Item::Defer(key),
        8 | 9 => Item::After(millis, to),
        10 => Item::Computed(to),
        11 => Item::Ring(millis, rng.u32(..)),
        12 => Item::Always(to),
        13 => Item::Hold,
        14 => Item::Work,
        15 => Item::Raise(key),
        16 => Item::Restart,
        _ => Item::History,
    }
}

/// States that no longer hang from the root are left out of the chart, until an edit brings them back.
fn edit(nodes: &mut [Node], rng: &mut Rng) {
    let (at, other) = (rng.usize(..STATES), rng.usize(..STATES));
    let node = &mut nodes[at];
    match rng.u8(..8) {
        0 => node.parent = None,
        1 | 2 => node.parent = Some(other),
        3 => node.is_parallel ^= rng.bool(),
        4 => nodes.swap(at, other),
        5 if !node.items.is_empty() => _ = node.items.swap_remove(other % node.items.len()),
        6 => {
            for item in &mut node.items {
                if let Item::After(millis, _) | Item::Ring(millis, _) = item {
                    *millis = rng.u64(1..200);
                }
            }
        }
        _ => node.items.insert(0, item(rng)),
    }
}

/// Its name and its ancestors', unless it is left out.
fn lineage(nodes: &[Node], name: usize) -> Option<Vec<usize>> {
    let parent = |name: &usize| nodes.iter().find(|node| node.name == *name)?.parent;
    Some(std::iter::successors(Some(name), parent).take(STATES + 1).collect())
        .filter(|all: &Vec<_>| all.len() <= STATES)
}

fn is_lucky(cx: &mut Cx<Crowd>) -> bool {
    (cx.clock.ticks() + u64::from(cx.entity.id())).is_multiple_of(5)
}

fn flaky(cx: &mut Cx<Crowd>) -> HookResult<Owned<4>> {
    if is_lucky(cx) { Err("flaky".into()) } else { Ok(Owned(4)) }
}

fn declare_children(s: &mut StateBuilder<Crowd>, nodes: &[Node], parent: Option<usize>) {
    for node in nodes.iter().filter(|node| node.parent == parent) {
        let fill = |s: &mut StateBuilder<Crowd>| declare(s, nodes, node);
        match node.name {
            0 => s.state::<Plain<0>>(|s| fill(&mut s.untyped())),
            1 => s.state::<Plain<1>>(|s| fill(&mut s.untyped())),
            2 => s.state::<Plain<2>>(|s| fill(&mut s.untyped())),
            3 => s.state::<Owner<3>>(|s| fill(&mut s.data(|_| Owned(3)).untyped())),
            4 => s.state::<Owner<4>>(|s| fill(&mut s.data(flaky).untyped())),
            name => s.unmarked(&name.to_string(), fill),
        };
    }
}

fn declare(s: &mut StateBuilder<Crowd>, nodes: &[Node], node: &Node) {
    let (name, has_children) =
        (node.name, nodes.iter().any(|other| other.parent == Some(node.name)));
    s.name(&name.to_string()).enter(move |cx| {
        cx.context.log.push((cx.entity, format!("+{name}")));
        cx.context.open.entry((cx.entity, name)).or_default().push(Vec::new());
    });
    s.exit(move |cx| {
        cx.context.log.push((cx.entity, format!("-{name}")));
        cx.context.open.entry((cx.entity, name)).or_default().pop().expect("it was entered");
    });
    _ = (node.is_parallel && has_children).then(|| s.parallel());

    for (index, &item) in node.items.iter().enumerate() {
        let to = match item {
            Item::Go(_, to)
            | Item::Push(_, to)
            | Item::After(_, to)
            | Item::Computed(to)
            | Item::Always(to) => to,
            _ => name,
        };
        let to = &if lineage(nodes, to).is_some() { to } else { name }.to_string();
        match item {
            Item::Go(key, _) => _ = s.on_value(Key(key, None)).to_named(to),
            Item::Push(key, _) => _ = s.on_value(Key(key, None)).push_named(to),
            Item::Pop(key) => _ = s.on_value(Key(key, None)).pop(),
            Item::Defer(key) => _ = s.defer_value(Key(key, None)),
            Item::After(millis, _) => {
                _ = s.after(ms(millis)).label(&millis.to_string()).to_named(to)
            }
            Item::Computed(_) => _ = s.after_computed(|_| Ok(ms(90))).label("90").to_named(to),
            Item::Ring(millis, number) => {
                let edge =
                    s.after(ms(millis)).label(&millis.to_string()).stored_as(&number.to_string());
                edge.run(move |cx| {
                    let rung =
                        cx.context.open.get_mut(&(cx.entity, name)).unwrap().last_mut().unwrap();
                    assert!(!rung.contains(&number), "it has rung before");
                    rung.push(number);
                });
            }
            Item::Always(_) => _ = s.always().guard(is_lucky).to_named(to),
            Item::Hold => _ = s.hold_for(ms(60)),
            Item::Raise(key) => {
                _ = s.exit(move |cx| cx.raise(Key(key, Some(cx.context.messages.clone()))))
            }
            Item::Restart => {
                _ = s.exit(|cx| {
                    if is_lucky(cx) && cx.cause() != Cause::Interruption {
                        cx.restart(cx.entity)
                    }
                })
            }
            Item::Work => {
                s.update(|cx| cx.context.log.push((cx.entity, cx.dt.to_string()))).every(ms(40))
            }
            Item::History if has_children => {
                s.history_named(&format!("{name}.{index}"), History::Deep);
                s.after(ms(150)).label("150").to_named(&format!("{name}.{index}")).reenter();
            }
            Item::History => {}
        }
    }
    declare_children(s, nodes, Some(name));
}

pub fn build(nodes: &[Node]) -> Option<Chart<Crowd>> {
    Chart::builder().root(|s| declare_children(s, nodes, None)).build().ok()
}

/// Makes edits until the chart builds.
pub fn edited(nodes: &[Node], edits: usize, rng: &mut Rng) -> Vec<Node> {
    for _ in 0..1000 {
        let mut nodes = nodes.to_vec();
        (0..edits).for_each(|_| edit(&mut nodes, rng));
        if build(&nodes).is_some() {
            return nodes;
        }
    }
    panic!("no edit of {nodes:?} builds")
}

pub fn first_chart(rng: &mut Rng) -> Vec<Node> {
    let bare =
        (0..STATES).map(|name| Node { name, parent: None, is_parallel: false, items: Vec::new() });
    (0..80).fold(bare.collect(), |nodes: Vec<_>, _| edited(&nodes, 1, rng))
}
