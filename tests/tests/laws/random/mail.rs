//! Laws 3 and 4: every message is handled, waiting or counted as dropped, and only the living
//! keep payloads.

use super::{
    cast::{Law, Scene},
    for_each_chart,
    town::{Town, expect_no_surprise},
};
use crate::{
    charts::{
        generate::Feature,
        spec::{EdgeIx, Hook, Message, Motion, Spec},
    },
    tools::lost,
};
use hecs::Entity;
use std::{collections::HashMap, sync::Arc, time::Duration};

struct Sent {
    tag: Arc<usize>,
    to: Entity,
    message: Message,
    in_line: bool,
    handled_by: Vec<EdgeIx>,
}

#[derive(Default)]
struct Post {
    sent: Vec<Sent>,
    /// The tags in the order they were first handled.
    handled: Vec<usize>,
}

impl Law for Post {
    fn tag(&mut self, to: Entity, message: Message, in_line: bool) -> Option<Arc<usize>> {
        let tag = Arc::new(self.sent.len());
        self.sent.push(Sent { tag: tag.clone(), to, message, in_line, handled_by: Vec::new() });
        Some(tag)
    }

    fn hook(&mut self, scene: &Scene, hook: Hook) {
        let (Hook::Action(edge), Some(tag)) = (hook, scene.tag) else { return };
        if scene.spec.edges[edge].trigger.is_message() {
            let sent = &mut self.sent[tag];
            assert_eq!(sent.to, scene.entity, "{:?} went astray", sent.message);
            let again = sent.handled_by.contains(&edge);
            assert!(!again, "edge {edge} took one {:?} twice for {:?}", sent.message, sent.to);
            self.handled.extend(sent.handled_by.is_empty().then_some(tag));
            sent.handled_by.push(edge);
        }
    }
}

/// An action shows that a message was handled. `Done` is left out, since it has no tag.
fn for_each_post(never: &[Feature], check: impl Fn(&Spec, u64) -> usize) {
    for_each_chart(
        [&[Feature::Deferral], &[never, &[Feature::Finals]].concat()],
        |spec, _| {
            for edge in spec.edges.iter_mut().filter(|edge| edge.trigger.is_message()) {
                edge.acts = true;
                // A random target would tell equal messages apart, as a guard does.
                if edge.motion == Motion::Computed && never.contains(&Feature::Guards) {
                    edge.motion = Motion::Go(Vec::new());
                }
            }
        },
        check,
    );
}

/// Plays, ends half the lives by `despawn`, and lets things calm down. Returns the post, how many
/// messages the living wait for, how many payloads are held, and how many messages were dropped.
fn account(spec: &Spec, seed: u64) -> (Post, [usize; 3]) {
    let mut post = Post::default();
    let mut town = Town::new(spec, seed, &mut post);
    town.play(20);
    town.running().into_iter().step_by(2).for_each(|gone| town.world.despawn(gone).unwrap());
    town.shared.energy = 0;
    (0..6).for_each(|_| town.tick(Duration::from_millis(40)));
    let running = town.running();
    let waiting = running.iter().map(|&who| town.fsm.inspect(&town.world, who).unwrap().mail.len());
    let (waiting, dropped) = (waiting.sum(), lost(&town.fsm) as usize);

    let Town { mut fsm, mut world, .. } = town;
    let held = post.sent.iter().filter(|sent| Arc::strong_count(&sent.tag) > 1).count();
    let mut town = Town::new(spec, seed, &mut post);
    running.into_iter().for_each(|gone| world.despawn(gone).unwrap());
    expect_no_surprise(fsm.tick(&mut world, &mut town.shared, Duration::ZERO));
    assert!(post.sent.iter().all(|sent| Arc::strong_count(&sent.tag) == 1), "the dead hold mail");
    (post, [waiting, held, dropped])
}

#[test]
fn every_message_is_handled_once_or_waits_or_is_counted_as_dropped() {
    for_each_post(&[Feature::Regions], |spec, seed| {
        let (post, [waiting, held, dropped]) = account(spec, seed);
        assert!(post.sent.iter().all(|sent| sent.handled_by.len() <= 1));
        assert_eq!(post.handled.len() + waiting + dropped, post.sent.len());
        assert_eq!(held, waiting);
        waiting
    });
}

/// One region may have handled a message that another still waits for, or has lost.
#[test]
fn with_regions_no_message_vanishes_or_takes_an_edge_twice() {
    for_each_post(&[], |spec, seed| {
        let (post, [waiting, held, dropped]) = account(spec, seed);
        assert!(post.handled.len() + held + dropped >= post.sent.len());
        assert!(held + dropped <= post.sent.len(), "a loss was counted twice");
        assert!(held <= waiting);
        post.sent.iter().filter(|sent| sent.handled_by.len() > 1).count()
    });
}

/// Only a guard could tell two such messages apart, and let the later one pass the earlier.
#[test]
fn equal_messages_are_handled_in_the_order_sent() {
    for_each_post(&[Feature::Regions, Feature::Guards], |spec, seed| {
        let (post, _) = account(spec, seed);
        let mut latest = HashMap::new();
        for (tag, sent) in post.handled.iter().map(|&tag| (tag, &post.sent[tag])) {
            let (Message::Note(kind, value), true) = (sent.message, sent.in_line) else { continue };
            let before = latest.insert((sent.to, kind, (kind == 0).then_some(value)), tag);
            assert!(before < Some(tag), "{:?} got {:?} late", sent.to, sent.message);
        }
        latest.len()
    });
}
