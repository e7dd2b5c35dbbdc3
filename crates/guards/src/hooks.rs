//! Joins the chart to the [`behaviour`] functions: each fetches their arguments and posts their mail.

use hecs::Entity;
use hecs_fsm::HookResult;

use crate::behaviour::{self, Sighting};
use crate::components::{Health, Mind, Pose, Post, Quarry};
use crate::machine::Guard;
use crate::messages::{Clue, Dazed, Died, Hit, Shout};

type Cx<'a, 'c> = hecs_fsm::Cx<'a, 'c, Guard>;
type SystemCx<'a, 'c> = hecs_fsm::SystemCx<'a, 'c, Guard>;

#[inline]
pub fn look(cx: &mut SystemCx, (pose, post): (&Pose, &Post)) {
    match behaviour::look(cx.context, pose, post) {
        Some(Sighting::Spotted(spotted)) => cx.send(cx.entity, spotted),
        Some(Sighting::Clue(clue)) => cx.send(cx.entity, clue),
        None => {}
    }
}

#[inline]
pub fn track(cx: &mut SystemCx, (pose, post, quarry, mind): (&Pose, &Post, &Quarry, &mut Mind)) {
    if let Some(escaped) = behaviour::track(cx.context, pose, post, quarry, mind) {
        cx.send(cx.entity, escaped);
    }
}

#[inline]
pub fn patrol(cx: &mut SystemCx, (pose, post): (&mut Pose, &mut Post)) {
    behaviour::patrol(pose, post, cx.dt);
}

#[inline]
pub fn stare(cx: &mut SystemCx, (pose, mind): (&mut Pose, &Mind)) {
    behaviour::stare(pose, mind, cx.dt);
}

#[inline]
pub fn search(cx: &mut SystemCx, (pose, mind): (&mut Pose, &mut Mind)) {
    behaviour::search(pose, mind, cx.dt);
}

#[inline]
pub fn walk_back(cx: &mut SystemCx, (pose, post): (&mut Pose, &Post)) {
    behaviour::walk_back(pose, post, cx.dt);
}

#[inline]
pub fn chase(cx: &mut SystemCx, (pose, mind): (&mut Pose, &Mind)) {
    behaviour::chase(pose, mind, cx.dt);
}

#[inline]
pub fn flee(cx: &mut SystemCx, pose: &mut Pose) {
    behaviour::flee(pose, cx.dt);
}

#[inline]
pub fn on_route(_: &mut SystemCx, (pose, post): (&Pose, &Post)) -> bool {
    behaviour::on_route(pose, post)
}

#[inline]
pub fn in_reach(cx: &mut SystemCx, (pose, post, quarry): (&Pose, &Post, &Quarry)) -> bool {
    behaviour::in_reach(cx.context, pose, post, quarry)
}

#[inline]
pub fn out_of_reach(cx: &mut SystemCx, (pose, post, quarry): (&Pose, &Post, &Quarry)) -> bool {
    behaviour::out_of_reach(cx.context, pose, post, quarry)
}

pub fn note_clue(cx: &mut Cx, clue: &Clue) -> HookResult {
    cx.get::<&mut Mind>().map(|mind| mind.lead = clue.0)
}

pub fn note_shout(cx: &mut Cx, shout: &Shout) -> HookResult {
    cx.get::<&mut Mind>().map(|mind| mind.lead = shout.0)
}

pub fn shout(cx: &mut Cx) -> HookResult {
    let tell = |ally, shout| cx.mail.send(ally, shout);
    Ok(behaviour::shout(cx.world, cx.context, cx.entity, tell)?)
}

/// The quarry of a hunt that began with no sighting. With no intruder, the next glance ends it.
pub fn intruder(cx: &mut Cx) -> HookResult<Quarry> {
    let post = *cx.get::<&Post>()?;
    Ok(Quarry(cx.context.intruder(&post).map_or(Entity::DANGLING, |target| target.entity)))
}

pub fn swing(cx: &mut Cx) -> HookResult {
    let quarry = *cx.get::<&Quarry>()?;
    behaviour::swing(cx.world, quarry);
    Ok(())
}

pub fn take_hit(cx: &mut Cx, hit: &Hit) -> HookResult {
    let (health, mind) = cx.get::<(&mut Health, &mut Mind)>()?;
    if behaviour::take_hit(health, mind, hit) {
        cx.send_urgent(cx.entity, Died);
    } else {
        cx.raise(Dazed);
    }
    Ok(())
}

pub fn call_relief(cx: &mut Cx) -> HookResult {
    let post = *cx.get::<&Post>()?;
    cx.context.vacate(post);
    Ok(())
}
