//! Declaring a state: its children, hooks and edges.

use super::{EdgeBuilder, On, draft::Draft, systems::name_of};
use crate::{
    base::{Delay, HookResult, IntoHookResult, Machine, Marker, Short, StateIx, TypeKey, Untyped},
    chart::{Done, History, Moment, StateKind, Trigger, Value},
    hooks::{Cx, Hook},
    moves::{MarkerOps, NestedOps},
};
use alloc::{boxed::Box, format, string::ToString};
use core::{fmt::Debug, marker::PhantomData};
use hecs::Component;

/// A marker type as a value, so that a pool of them can serve a chart made at run time.
#[derive(Clone, Copy)]
pub struct DynMarker(MarkerOps);

impl DynMarker {
    /// Stands for `S`.
    pub fn of<S: Marker>() -> Self {
        Self(MarkerOps::of::<S>())
    }
}

fn described<T: Component + PartialEq + Debug>(value: T) -> Value {
    let text = format!("{value:?}");
    Value::new(value, text)
}

pub(super) fn boxed<M: Machine, T, R: IntoHookResult<T>>(
    hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
) -> Hook<M, T> {
    Box::new(move |cx| hook(cx).into_hook_result())
}

/// Declares the state with marker `S`. Everything here is optional.
///
/// When a message arrives, the innermost active state with an open edge for it takes it, and
/// within a state the edge declared first.
pub struct StateBuilder<'d, M: Machine, S = Untyped, R = ()> {
    pub(super) draft: &'d mut Draft<M>,
    pub(super) id: StateIx,
    marker: PhantomData<fn() -> (S, R)>,
}

impl<'d, M: Machine, S, R> StateBuilder<'d, M, S, R> {
    pub(super) fn new(draft: &'d mut Draft<M>, id: StateIx) -> Self {
        Self { draft, id, marker: PhantomData }
    }
}

/// # Structure
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Declares a child state, named after its marker. The first is the initial one.
    #[doc = example!(state: "
    s.state::<Walking>(|s| {
        s.after(Duration::from_secs(4)).to::<Looking>();
    });
    s.state::<Looking>(|_| {});")]
    pub fn state<C: Marker>(
        &mut self,
        declare: impl FnOnce(&mut StateBuilder<'_, M, C>),
    ) -> &mut Self
    where
        S: Marker,
    {
        let nested = if const { S::IS_UNTYPED } { None } else { Some(NestedOps::of::<S, C>()) };
        let id = self.draft.add_child(self.id, MarkerOps { nested, ..MarkerOps::of::<C>() });
        declare(&mut StateBuilder::new(self.draft, id));
        self
    }

    /// Declares a child state by name alone. It has no marker, so no hecs query can ask for it, and
    /// entering or leaving it moves nothing. It can do all that other states can, except own data.
    #[doc = example!(state: r#"
    s.unmarked("WindUp", |s| {
        s.after(Ticks(3)).to_named("Strike");
    });
    s.unmarked("Strike", |_| {});"#)]
    pub fn unmarked(
        &mut self,
        name: &str,
        declare: impl FnOnce(&mut StateBuilder<'_, M>),
    ) -> &mut Self {
        let id = self.draft.add_state(self.id, name, None);
        declare(&mut StateBuilder::new(self.draft, id));
        self
    }

    /// Declares a child state whose name and marker are chosen at run time.
    pub fn state_named(
        &mut self,
        name: &str,
        marker: DynMarker,
        declare: impl FnOnce(&mut StateBuilder<'_, M>),
    ) -> &mut Self {
        let id = self.draft.add_state(self.id, name, Some(marker.0));
        declare(&mut StateBuilder::new(self.draft, id));
        self
    }

    /// The same state without its marker type, for code that declares any state.
    pub fn untyped(&mut self) -> StateBuilder<'_, M> {
        StateBuilder::new(self.draft, self.id)
    }

    /// Lets this state and those inside it keep the machine's time, whatever the entity's
    /// [pace](crate::Mailbox::set_pace). So a state that freezes the entity can time out.
    pub fn ignore_pace(&mut self) -> &mut Self {
        self.draft.state(self.id).ignores_pace = true;
        self
    }

    /// Names the state something other than its marker's name. Names are unique in a chart.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.draft.state(self.id).name = name.into();
        self
    }

    /// Sets the name that saves use, so that old ones load after the state is renamed.
    pub fn stored_as(&mut self, name: &str) -> &mut Self {
        self.draft.state(self.id).stored_as = Some(name.into());
        self
    }

    /// Makes the children regions, all active at once.
    pub fn parallel(&mut self) -> &mut Self {
        self.draft.state(self.id).kind = StateKind::Parallel;
        self
    }

    /// Makes this a final state: entering it raises [`Done`] for its parent.
    pub fn final_state(&mut self) -> &mut Self {
        self.draft.state(self.id).kind = StateKind::Final;
        self
    }

    /// The edge that entering this state follows, in place of going to the first child.
    pub fn initial(&mut self) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_edge(self.id, Trigger::Default);
        if self.draft.state(self.id).initial.replace(edge).is_some() {
            self.draft
                .contradiction(self.id, "has two initial edges: chain `to` for several targets");
        }
        EdgeBuilder::new(self.draft, edge)
    }

    /// Makes `H` a target that leads back to where this state was when it was last left.
    ///
    /// The edge returned is followed while nothing is remembered. It may be left empty.
    pub fn history<H: Marker>(&mut self, depth: History) -> EdgeBuilder<'_, M, S> {
        let key = TypeKey::of_marker::<H>();
        let edge =
            self.draft.add_history(self.id, &Short(key.name).to_string(), Some(key.id), depth);
        EdgeBuilder::new(self.draft, edge)
    }

    /// A [`history`](Self::history) that edges reach by name.
    pub fn history_named(&mut self, name: &str, depth: History) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_history(self.id, name, None, depth);
        EdgeBuilder::new(self.draft, edge)
    }
}

/// # Hooks
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Runs on entry, outer state first, with the new markers in place.
    #[doc = example!(state: r#"
    s.enter(|cx| println!("{:?} is on patrol", cx.entity));"#)]
    pub fn enter<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Enter, boxed(hook))
    }

    /// Runs on exit, inner state first, with the old markers in place.
    pub fn exit<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Exit, boxed(hook))
    }

    /// Runs in place of [`exit`](Self::exit) when a push suspends the state.
    pub fn suspend<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Suspend, boxed(hook))
    }

    /// Runs in place of [`enter`](Self::enter) when a pop resumes the state.
    pub fn resume<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Resume, boxed(hook))
    }

    fn hook(&mut self, moment: Moment, hook: Hook<M>) -> &mut Self {
        self.draft.state(self.id).hooked[moment as usize] = true;
        self.draft.behavior.states[self.id.index()].hooks[moment as usize].push(hook);
        self
    }

    /// Builds the state's [`Marker::Data`] on each entry, just before the move that inserts it.
    ///
    /// It runs after the exit hooks and actions, outer state first, and can read the data of the
    /// states around it. It is not needed where the edge [supplies](EdgeBuilder::to_with) the data.
    ///
    /// If it fails, that is a fault, and the entity enters again the states that it has just left.
    pub fn data<R: IntoHookResult<S::Data>>(
        &mut self,
        build: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self
    where
        S: Marker,
    {
        self.draft.state(self.id).builds = true;
        self.draft.behavior.states[self.id.index()].data = Some(Box::new(move |cx, values| {
            Ok(Some(values.push::<S::Data>(build(cx).into_hook_result()?)))
        }));
        self
    }
}

/// # Waiting
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Holds back every edge that would leave this state while `busy` is true, unless the edge is
    /// [`forced`](EdgeBuilder::forced).
    ///
    /// A held message waits as a [deferred](Self::defer) one does, until the hold ends or the state
    /// changes, and then meets the state that it finds. Timeouts and requests wait in the same line.
    pub fn hold_while<R: IntoHookResult<bool>>(
        &mut self,
        busy: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        let state = self.draft.state(self.id);
        (state.holds, state.hold_for) = (true, None);
        self.draft.behavior.states[self.id.index()].holds.push(boxed(busy));
        self
    }

    /// [Holds](Self::hold_while) the exit until the state has been active for `delay`, at the entity's
    /// pace. So an edge that is to thaw a frozen entity here must be [`forced`](EdgeBuilder::forced).
    #[doc = example!(state: "
    s.hold_for(Duration::from_millis(300));
    s.on::<Spotted>().to::<Chasing>(); // Waits until the 300 ms are over.")]
    pub fn hold_for(&mut self, delay: impl Into<Delay>) -> &mut Self {
        let (delay, is_only) = (delay.into(), !self.draft.state(self.id).holds);
        self.hold_while(move |cx| cx.in_state_for().in_unit_of(delay) < delay.amount());
        self.draft.state(self.id).hold_for = is_only.then_some(delay);
        self
    }

    /// Keeps messages of type `T` that no edge of this state or inside it takes, and delivers
    /// them again, ahead of other mail, when the entity's state next changes. Other regions handle
    /// them at once, and not again.
    pub fn defer<T: Component>(&mut self) -> &mut Self {
        let kind = self.draft.kind(TypeKey::of::<T>());
        self.draft.state(self.id).defers.push(kind);
        self
    }

    /// [Defers](Self::defer) the messages that equal `value`.
    pub fn defer_value<T: Component + PartialEq + Debug>(&mut self, value: T) -> &mut Self {
        let kind = self.draft.value_kind(TypeKey::of::<T>(), described(value));
        self.draft.state(self.id).defers.push(kind);
        self
    }
}

/// # Edges
impl<M: Machine, S> StateBuilder<'_, M, S> {
    fn edge<P>(&mut self, trigger: Trigger) -> EdgeBuilder<'_, M, S, P> {
        let edge = self.draft.add_edge(self.id, trigger);
        EdgeBuilder::new(self.draft, edge)
    }

    /// An edge for messages of type `T`.
    #[doc = example!(state: "
    s.on::<Spotted>().to::<Chasing>();")]
    pub fn on<T: Component>(&mut self) -> EdgeBuilder<'_, M, S, On<T>> {
        let kind = self.draft.kind(TypeKey::of::<T>());
        self.edge(Trigger::Message(kind))
    }

    /// An edge for messages equal to `value`.
    pub fn on_value<T: Component + PartialEq + Debug>(
        &mut self,
        value: T,
    ) -> EdgeBuilder<'_, M, S, On<T>> {
        let kind = self.draft.value_kind(TypeKey::of::<T>(), described(value));
        self.edge(Trigger::Message(kind))
    }

    /// An edge for when this state is [`Done`]. The root never is.
    pub fn on_done(&mut self) -> EdgeBuilder<'_, M, S, On<Done>> {
        let kind = self.draft.done_kind(self.id);
        self.edge(Trigger::Message(kind))
    }

    /// An edge for every message. [`Cx::message`] reads it.
    pub fn on_any(&mut self) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::AnyMessage)
    }

    /// An immediate edge: tried on entry and after each step, so a chain ends within the tick.
    pub fn always(&mut self) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::Immediate)
    }

    /// An edge that is tried once, `delay` after entry. Leaving cancels it; waiting costs nothing.
    ///
    /// The state's systems run at least once first, and `n` times for `Ticks(n)`. To repeat,
    /// [`reenter`](EdgeBuilder::reenter).
    #[doc = example!(state: "
    s.after(Duration::from_secs(5)).to::<Chasing>();")]
    pub fn after(&mut self, delay: impl Into<Delay>) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::Timeout(Some(delay.into())))
    }

    /// An [`after`](Self::after) edge whose delay is computed on each entry, after the enter hooks.
    pub fn after_computed<D: Into<Delay>>(
        &mut self,
        delay: impl Fn(&mut Cx<'_, '_, M>) -> HookResult<D> + Send + Sync + 'static,
    ) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_edge(self.id, Trigger::Timeout(None));
        let name = Short(name_of(&delay)).to_string();
        self.draft.behavior.edges[edge.index()].delay =
            Some(Box::new(move |cx| Ok(delay(cx)?.into())));
        EdgeBuilder::new(self.draft, edge).stored_as(&name)
    }
}
