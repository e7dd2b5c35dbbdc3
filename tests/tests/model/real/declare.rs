//! Declares a [`Spec`] through the library's builder.

use super::{
    game::{Subject, call, mind},
    types::{Data, Index, Name, Note, Owner, Plain, with_marker, with_note},
};
use crate::{
    mind::{Dice, Hook, Wish},
    spec::{EdgeIx, Hold, Motion, ROOT, Spec, StateIx, Target, Trigger},
};
use hecs::Component;
use hecs_fsm::{Chart, Cx, EdgeBuilder, Marker, StateBuilder, Take, build::On, build::Untyped};

pub fn chart(spec: &Spec, batched: bool) -> Chart<Subject> {
    let builder = Chart::builder()
        .root(|root| declare(root, spec, ROOT))
        .saved::<Note<0>>("note 0")
        .saved::<Note<1>>("note 1")
        .saved::<Note<2>>("note 2")
        .saved::<Note<3>>("note 3")
        .saved::<Data<12>>("data 12")
        .saved::<Data<13>>("data 13")
        .saved::<Data<14>>("data 14");
    let builder = if batched { builder.batch::<(Index, Dice, Take<Name>)>() } else { builder };
    builder.build().unwrap()
}

/// The parts of the builder that depend on the type of the state being declared.
trait Source: Marker {
    fn to<P>(
        edge: EdgeBuilder<'_, Subject, Self, P>,
        _slot: usize,
        name: StateIx,
    ) -> Edge<'_, Self, P> {
        edge.to_named(&name.to_string())
    }

    fn when<'b>(_: &'b mut StateBuilder<Subject, Self>, _: EdgeIx) -> Edge<'b, Self, ()> {
        panic!("the root has no typed condition")
    }

    fn system(_: &mut StateBuilder<Subject, Self>, _: StateIx, _: StateIx) {
        panic!("the root has no typed system")
    }

    fn data(_: &mut StateBuilder<Subject, Self>, _: StateIx) {}
}

type Edge<'b, S, P> = EdgeBuilder<'b, Subject, S, P>;

impl Source for Untyped {}

macro_rules! typed_parts {
    () => {
        /// Typed targets have a move of their own. A few of them keep the build short.
        fn to<P>(edge: Edge<'_, Self, P>, slot: usize, name: StateIx) -> Edge<'_, Self, P> {
            match slot {
                0 => edge.to::<Plain<0>>(),
                1 => edge.to::<Plain<1>>(),
                2 => edge.to::<Plain<2>>(),
                12 => edge.to::<Owner<12>>(),
                _ => edge.to_named(&name.to_string()),
            }
        }

        fn when<'b>(
            state: &'b mut StateBuilder<Subject, Self>,
            edge: EdgeIx,
        ) -> Edge<'b, Self, ()> {
            state.when::<&Dice>(move |cx, dice| dice.condition(edge, cx.clock.ticks()))
        }

        fn system(builder: &mut StateBuilder<Subject, Self>, state: StateIx, to: StateIx) {
            system(builder, state, to);
        }
    };
}

impl<const SLOT: usize> Source for Plain<SLOT> {
    typed_parts!();
}

impl<const SLOT: usize> Source for Owner<SLOT> {
    typed_parts!();

    fn data(builder: &mut StateBuilder<Subject, Self>, state: StateIx) {
        builder.data(move |cx| {
            call(cx, Hook::Data(state));
            Ok(Data(Box::new(mind(cx).count)))
        });
    }
}

fn system<S: Marker>(builder: &mut StateBuilder<Subject, S>, state: StateIx, to: StateIx) {
    builder.system::<&Dice>(move |cx, dice| match dice.wish(state, cx.clock.ticks()) {
        Some(Wish::Request) => cx.request(cx.context.id(to)),
        Some(Wish::Raise(message)) => with_note!(message, note => cx.raise(note)),
        None => {}
    });
}

fn declare<S: Source>(builder: &mut StateBuilder<Subject, S>, spec: &Spec, state: StateIx) {
    let declared = &spec.states[state];
    if declared.parallel {
        builder.parallel();
    }
    if declared.is_final {
        builder.final_state();
    }
    if let Some(edge) = declared.initial {
        finish(builder.initial(), spec, edge);
    }
    if let Some((depth, edge)) = declared.history {
        finish(builder.history_named(&format!("history {state}"), depth), spec, edge);
    }
    add_behaviour(builder, spec, state);
    declared.edges.iter().for_each(|&edge| add_edge(builder, spec, edge));
    for &child in &declared.children {
        with_marker!(slot(spec, child), C => builder.state::<C>(|builder| {
            declare(builder.name(&child.to_string()), spec, child);
        }));
    }
}

fn add_behaviour<S: Source>(builder: &mut StateBuilder<Subject, S>, spec: &Spec, state: StateIx) {
    let declared = &spec.states[state];
    if declared.hooked {
        builder.enter(hook(Hook::Enter(state))).exit(hook(Hook::Exit(state)));
        builder.suspend(hook(Hook::Suspend(state))).resume(hook(Hook::Resume(state)));
    }
    S::data(builder, state);
    if declared.updates {
        builder.update(move |cx| {
            let spent = cx.in_state_for();
            call(cx, Hook::Update(state, spent.time(), spent.ticks()));
        });
    }
    if let Some(to) = declared.system {
        S::system(builder, state, to);
    }
    match declared.defers {
        Some(0) => builder.defer::<Note<0>>(),
        Some(1) => builder.defer::<Note<1>>(),
        Some(_) => builder.defer::<Note<2>>(),
        None => builder,
    };
    match declared.hold {
        Some(Hold::For(delay)) => builder.hold_for(delay),
        Some(Hold::WhileBusy) => {
            builder.hold_while(move |cx| mind(cx).dice.is_busy(state, cx.clock.ticks()))
        }
        None => builder,
    };
}

fn add_edge<S: Source>(builder: &mut StateBuilder<Subject, S>, spec: &Spec, ix: EdgeIx) {
    let edge = match spec.edges[ix].trigger {
        Trigger::Note(0) => return finish_on(builder.on::<Note<0>>(), spec, ix),
        Trigger::Note(1) => return finish_on(builder.on::<Note<1>>(), spec, ix),
        Trigger::Note(_) => return finish_on(builder.on::<Note<2>>(), spec, ix),
        Trigger::Value(value) => return finish_on(builder.on_value(Note::<0>(value)), spec, ix),
        Trigger::Done => return finish_on(builder.on_done(), spec, ix),
        Trigger::Default => builder.initial(),
        Trigger::AnyMessage => builder.on_any(),
        Trigger::Immediate => builder.always(),
        Trigger::After(delay) => builder.after(delay),
        Trigger::AfterComputed => {
            builder.after_computed(move |cx| Ok(mind(cx).dice.delay(ix, cx.clock.ticks())))
        }
        Trigger::When => S::when(builder, ix),
        Trigger::Poll => builder.poll(),
    };
    finish(edge, spec, ix);
}

fn finish<S: Source>(mut edge: Edge<S, ()>, spec: &Spec, ix: EdgeIx) {
    if spec.edges[ix].guarded {
        edge = edge.guard(guard(ix, spec.edges[ix].trigger));
    }
    if spec.edges[ix].acts {
        edge = edge.run(hook(Hook::Action(ix)));
    }
    lead(edge, spec, ix);
}

fn finish_on<S: Source, T: Component>(mut edge: Edge<S, On<T>>, spec: &Spec, ix: EdgeIx) {
    if spec.edges[ix].guarded {
        let guard = guard(ix, spec.edges[ix].trigger);
        edge = edge.guard(move |cx, _| guard(cx));
    }
    if spec.edges[ix].acts {
        edge = edge.run(move |cx, _| call(cx, Hook::Action(ix)));
    }
    lead(edge, spec, ix);
}

fn lead<S: Source, P>(mut edge: Edge<S, P>, spec: &Spec, ix: EdgeIx) {
    let declared = &spec.edges[ix];
    if declared.reenter {
        edge = edge.reenter();
    }
    if declared.forced {
        edge = edge.forced();
    }
    match declared.motion {
        Motion::Go(ref targets) => targets.iter().fold(edge, |edge, target| match *target {
            Target::State(to) => S::to(edge, slot(spec, to), to),
            Target::HistoryOf(owner) => edge.to_named(&format!("history {owner}")),
        }),
        Motion::Computed => edge.to_computed(move |cx| {
            cx.context.id(mind(cx).dice.target(ix, cx.context.spec.states.len()))
        }),
        Motion::Push(to) => edge.push_named(&to.to_string()),
        Motion::Pop => edge.pop(),
    };
}

fn hook(hook: Hook) -> impl Fn(&mut Cx<Subject>) {
    move |cx| call(cx, hook)
}

fn guard(edge: EdgeIx, trigger: Trigger) -> impl Fn(&mut Cx<Subject>) -> bool {
    move |cx| mind(cx).guard(edge, trigger, cx.clock.ticks())
}

fn slot(spec: &Spec, state: StateIx) -> usize {
    spec.states[state].slot.expect("only the root has no marker")
}
