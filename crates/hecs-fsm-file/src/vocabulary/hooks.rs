//! Naming the functions that get a [`Cx`].

use super::{
    Vocabulary,
    words::{Function, Hook, Supplier, Type},
};
use hecs::Component;
use hecs_fsm::{
    Cx, Delay, HookResult, Machine, StateId,
    build::{IntoHookResult, Messages},
};
use std::sync::Arc;

fn plain<M: Machine, O, R: IntoHookResult<O>>(
    hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
) -> Hook<M, O> {
    Arc::new(move |cx| hook(cx).into_hook_result())
}

fn with_message<M: Machine, T: Component, O, R: IntoHookResult<O>>(
    hook: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
) -> Hook<M, O> {
    Arc::new(move |cx| hook(cx, cx.message()?).into_hook_result())
}

/// # Hooks, guards and actions
///
/// A function added with a method that ends in `_on` is given a message. A file can use it only on
/// an edge for that type of message.
impl<M: Machine> Vocabulary<M> {
    /// Adds an action, for an edge's `run`, for `enter`, `exit`, `suspend` and `resume`, and among
    /// `systems` as an update hook.
    pub fn action<R: IntoHookResult<()>>(
        self,
        name: &str,
        action: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, None, Function::Action(plain(action)))
    }

    /// Adds an action that reads the edge's message.
    pub fn action_on<T: Component, R: IntoHookResult<()>>(
        self,
        name: &str,
        action: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, Some(Type::of::<T>()), Function::Action(with_message(action)))
    }

    /// Adds an action that [drains](hecs_fsm::EdgeBuilder::drain) an edge's messages, for `run`.
    pub fn drain<T: Component, R: IntoHookResult<()>>(
        self,
        name: &str,
        action: impl Fn(&mut Messages<'_, '_, M, T>) -> R + Send + Sync + 'static,
    ) -> Self {
        let action = Arc::new(action);
        let drain = Function::Drain(Box::new(move |edge| {
            let action = action.clone();
            edge.with_message::<T>().drain(move |messages| action(messages)).without_message()
        }));
        self.add_function(name, Some(Type::of::<T>()), drain)
    }

    /// Adds a guard, for `guard` and `hold_while`. In `when` it is polled, which is far slower than
    /// a [`condition`](Self::condition).
    pub fn guard<R: IntoHookResult<bool>>(
        self,
        name: &str,
        guard: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, None, Function::Guard(plain(guard)))
    }

    /// Adds a guard that reads the edge's message.
    pub fn guard_on<T: Component, R: IntoHookResult<bool>>(
        self,
        name: &str,
        guard: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, Some(Type::of::<T>()), Function::Guard(with_message(guard)))
    }

    /// Adds a function that computes a timeout, for `after_computed`.
    pub fn delay<D: Into<Delay>>(
        self,
        name: &str,
        delay: impl Fn(&mut Cx<'_, '_, M>) -> HookResult<D> + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, None, Function::Delay(Arc::new(move |cx| Ok(delay(cx)?.into()))))
    }

    /// Adds a function that picks an edge's target, for `to_computed`. It should look the state up
    /// in [`Cx::chart`], since ids change with the file.
    pub fn target<R: IntoHookResult<StateId>>(
        self,
        name: &str,
        choose: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_function(name, None, Function::Target(plain(choose)))
    }

    /// Adds a builder, for the `data` of any state whose marker owns a `D`.
    pub fn data<D: Component>(
        self,
        name: &str,
        build: impl Fn(&mut Cx<'_, '_, M>) -> HookResult<D> + Send + Sync + 'static,
    ) -> Self {
        let build: Hook<M, D> = Arc::new(build);
        self.add_function(name, None, Function::Data(Box::new(build), Type::of::<D>()))
    }

    /// Adds a supplier, for the `with` of an edge to a state whose marker owns a `D`. It works as in
    /// [`to_with`](hecs_fsm::EdgeBuilder::to_with): `None` closes the edge.
    pub fn supplier<D: Component>(
        self,
        name: &str,
        supply: impl Fn(&mut Cx<'_, '_, M>) -> Option<D> + Send + Sync + 'static,
    ) -> Self {
        self.add_supplier(name, None, Arc::new(supply))
    }

    /// Adds a supplier that reads the edge's message.
    pub fn supplier_on<T: Component, D: Component>(
        self,
        name: &str,
        supply: impl Fn(&mut Cx<'_, '_, M>, &T) -> Option<D> + Send + Sync + 'static,
    ) -> Self {
        let reads = Some(Type::of::<T>());
        self.add_supplier(name, reads, Arc::new(move |cx| supply(cx, cx.message().ok()?)))
    }

    fn add_supplier<D: Component>(
        self,
        name: &str,
        reads: Option<Type>,
        supply: Supplier<M, D>,
    ) -> Self {
        self.add_function(name, reads, Function::Supplier(Box::new(supply), Type::of::<D>()))
    }
}
