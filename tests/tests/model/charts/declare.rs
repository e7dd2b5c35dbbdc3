//! Declares a [`Spec`] through the library's builder. Each state is named by its index.

use super::{
    spec::{EdgeIx, Hold, Hook, Motion, ROOT, Spec, StateIx, Target, Trigger},
    types::{Data, Note, Owner, Plain, with_marker},
};
use hecs::Component;
use hecs_fsm::{
    Chart, ChartBuilder, Cx, Delay, EdgeBuilder, HookResult, Machine, Marker, StateBuilder,
    StateId, SystemCx, build::Untyped,
};

/// The game's side of a random chart.
pub trait Cast: Machine + Sized {
    /// The component that systems and conditions query.
    type Body: Component;

    fn hook(cx: &mut Cx<Self>, hook: Hook);
    fn data(cx: &mut Cx<Self>, state: StateIx) -> HookResult<u64>;
    fn guard(cx: &mut Cx<Self>, edge: EdgeIx) -> bool;
    fn is_busy(cx: &mut Cx<Self>, state: StateIx) -> bool;
    fn delay(cx: &mut Cx<Self>, edge: EdgeIx) -> Delay;
    fn target(cx: &mut Cx<Self>, edge: EdgeIx) -> StateId;
    fn system(cx: &mut SystemCx<Self>, body: &mut Self::Body, state: StateIx);
    fn condition(cx: &mut SystemCx<Self>, body: &Self::Body, edge: EdgeIx) -> bool;
}

pub fn chart<M: Cast>(spec: &Spec) -> ChartBuilder<M> {
    Chart::builder()
        .root(|root| declare(root, spec, ROOT))
        .saved::<Note<0>>("note 0")
        .saved::<Note<1>>("note 1")
        .saved::<Note<2>>("note 2")
        .saved::<Note<3>>("note 3")
        .saved::<Data<12>>("data 12")
        .saved::<Data<13>>("data 13")
        .saved::<Data<14>>("data 14")
}

/// The parts of the builder that depend on the type of the state being declared.
trait Source: Marker + Sized {
    fn to<M: Cast>(edge: EdgeBuilder<'_, M, Self>, slot: usize) -> EdgeBuilder<'_, M, Self>;
    fn when<'b, M: Cast>(_: &'b mut StateBuilder<M, Self>, _: EdgeIx) -> EdgeBuilder<'b, M, Self>;
    fn system<M: Cast>(_: &mut StateBuilder<M, Self>, _: StateIx, _: Option<Delay>);
    fn data<M: Cast>(_: &mut StateBuilder<M, Self>, _: StateIx) {}
}

/// Typed targets have a move of their own. A few of them keep the build short.
const TYPED_TARGETS: [usize; 4] = [0, 1, 2, 12];

macro_rules! typed_parts {
    () => {
        fn to<M: Cast>(edge: EdgeBuilder<'_, M, Self>, slot: usize) -> EdgeBuilder<'_, M, Self> {
            match slot {
                0 => edge.to::<Plain<0>>(),
                1 => edge.to::<Plain<1>>(),
                2 => edge.to::<Plain<2>>(),
                _ => edge.to::<Owner<12>>(),
            }
        }

        fn when<'b, M: Cast>(
            builder: &'b mut StateBuilder<M, Self>,
            edge: EdgeIx,
        ) -> EdgeBuilder<'b, M, Self> {
            builder.when::<&M::Body>(move |cx, body| M::condition(cx, body, edge))
        }

        fn system<M: Cast>(builder: &mut StateBuilder<M, Self>, ix: StateIx, every: Option<Delay>) {
            let system = builder.system::<&mut M::Body>(move |cx, body| M::system(cx, body, ix));
            if let Some(period) = every {
                system.every(period);
            }
        }
    };
}

impl Source for Untyped {
    typed_parts!();
}

impl<const SLOT: usize> Source for Plain<SLOT> {
    typed_parts!();
}

impl<const SLOT: usize> Source for Owner<SLOT> {
    typed_parts!();

    fn data<M: Cast>(builder: &mut StateBuilder<M, Self>, state: StateIx) {
        builder.data(move |cx| M::data(cx, state).map(|value| Data(Box::new(value))));
    }
}

fn declare<M: Cast, S: Source>(builder: &mut StateBuilder<M, S>, spec: &Spec, state: StateIx) {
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
    S::data(builder, state);
    add_behaviour(&mut builder.untyped(), spec, state);
    if declared.system.is_some() {
        S::system(builder, state, declared.period);
    }
    declared.edges.iter().for_each(|&edge| add_edge(builder, spec, edge));
    for &child in &declared.children {
        let name = child.to_string();
        match spec.states[child].slot {
            Some(slot) => with_marker!(slot, C => {
                builder.state::<C>(|builder| declare(builder.name(&name), spec, child));
            }),
            None => _ = builder.unmarked(&name, |builder| declare(builder, spec, child)),
        }
    }
}

fn add_behaviour<M: Cast>(builder: &mut StateBuilder<M>, spec: &Spec, state: StateIx) {
    let declared = &spec.states[state];
    if declared.hooked {
        builder.enter(hook(Hook::Enter(state))).exit(hook(Hook::Exit(state)));
        builder.suspend(hook(Hook::Suspend(state))).resume(hook(Hook::Resume(state)));
    }
    if declared.updates {
        let update = builder.update(hook(Hook::Update(state)));
        if let Some(period) = declared.period {
            update.every(period);
        }
    }
    match declared.defers {
        Some(0) => builder.defer::<Note<0>>(),
        Some(1) => builder.defer::<Note<1>>(),
        Some(_) => builder.defer::<Note<2>>(),
        None => builder,
    };
    match declared.hold {
        Some(Hold::For(delay)) => builder.hold_for(delay),
        Some(Hold::WhileBusy) => builder.hold_while(move |cx| M::is_busy(cx, state)),
        None => builder,
    };
}

fn add_edge<M: Cast, S: Source>(builder: &mut StateBuilder<M, S>, spec: &Spec, ix: EdgeIx) {
    let edge = match spec.edges[ix].trigger {
        Trigger::Note(0) => builder.on::<Note<0>>().without_message(),
        Trigger::Note(1) => builder.on::<Note<1>>().without_message(),
        Trigger::Note(_) => builder.on::<Note<2>>().without_message(),
        Trigger::Value(value) => builder.on_value(Note::<0>(value, None)).without_message(),
        Trigger::Done => builder.on_done().without_message(),
        Trigger::Default => builder.initial(),
        Trigger::AnyMessage => builder.on_any(),
        Trigger::Immediate => builder.always(),
        Trigger::After(delay) => builder.after(delay),
        Trigger::AfterComputed => builder.after_computed(move |cx| Ok(M::delay(cx, ix))),
        Trigger::When => S::when(builder, ix),
        Trigger::Poll => builder.poll(),
    };
    finish(edge, spec, ix);
}

fn finish<M: Cast, S: Source>(mut edge: EdgeBuilder<M, S>, spec: &Spec, ix: EdgeIx) {
    let declared = &spec.edges[ix];
    if declared.guarded {
        edge = edge.guard(move |cx| M::guard(cx, ix));
    }
    if declared.acts {
        edge = edge.run(hook(Hook::Action(ix)));
    }
    if declared.reenter {
        edge = edge.reenter();
    }
    if declared.forced {
        edge = edge.forced();
    }
    match declared.motion {
        Motion::Go(ref targets) => targets.iter().fold(edge, |edge, target| match *target {
            Target::State(to) => match spec.states[to].slot {
                Some(slot) if TYPED_TARGETS.contains(&slot) => S::to(edge, slot),
                _ => edge.to_named(&to.to_string()),
            },
            Target::HistoryOf(owner) => edge.to_named(&format!("history {owner}")),
        }),
        Motion::Computed => edge.to_computed(move |cx| M::target(cx, ix)),
        Motion::Push(to) => edge.push_named(&to.to_string()),
        Motion::Pop => edge.pop(),
    };
}

fn hook<M: Cast>(hook: Hook) -> impl Fn(&mut Cx<M>) + Send + Sync + 'static {
    move |cx| M::hook(cx, hook)
}
