//! Edges that bring their target's data.

use super::{EdgeBuilder, On, systems::name_of};
use crate::{
    base::{HookResult, Machine, Marker, Payloads, TypeKey},
    chart::Supply,
    hooks::{Cx, Supplier},
};
use alloc::boxed::Box;
use hecs::Component;

impl<M: Machine, S: Marker, P> EdgeBuilder<'_, M, S, P> {
    fn supplying<T: Marker>(mut self, supply: Supply, supplier: Supplier<M>) -> Self {
        self.draft.supplies.push((self.ix, TypeKey::of_marker::<T>(), supply));
        if self.behavior().supplier.replace(supplier).is_some() {
            let source = self.edge().source;
            self.draft.contradiction(source, "has an edge that supplies data twice");
        }
        self.to::<T>()
    }

    fn with_supplier<T: Marker>(
        mut self,
        name: &'static str,
        supply: impl Fn(&mut Cx<'_, '_, M>) -> HookResult<Option<T::Data>> + Send + Sync + 'static,
    ) -> Self {
        self.edge().supplier_test = Some(self.edge().tests.len());
        self.add_test(name);
        let supplier = Supplier::Function(Box::new(move |cx, values| {
            Ok(supply(cx)?.map(|data| values.push(data)))
        }));
        self.supplying::<T>(Supply::Function, supplier)
    }
}

impl<M: Machine, S: Marker> EdgeBuilder<'_, M, S> {
    /// Leads to `T` with the data that `supply` finds. If it finds none, the edge is closed.
    ///
    /// It runs after the guards and holds, so it may claim what it finds. Should another state's data
    /// builder then fail, `T`'s enter and exit hooks still run, to release the claim. If `T` is active, a message or timeout enters it again, and it alone.
    #[doc = example!(state: "
    fn claim_a_node(cx: &mut Cx<Guard>) -> Option<Claim> {
        let mut nodes = cx.world.query_mut::<(Entity, &mut Node)>().into_iter();
        let (entity, node) = nodes.find(|(_, node)| !node.is_taken)?;
        node.is_taken = true;
        Some(Claim(entity))
    }
    s.poll().to_with::<Mining>(claim_a_node);")]
    pub fn to_with<T: Marker>(
        self,
        supply: impl Fn(&mut Cx<'_, '_, M>) -> Option<T::Data> + Send + Sync + 'static,
    ) -> Self {
        self.with_supplier::<T>(name_of(&supply), move |cx| Ok(supply(cx)))
    }
}

impl<M: Machine, S: Marker, P: Component> EdgeBuilder<'_, M, S, On<P>> {
    /// Leads to `T` with the data that `supply` makes from the message. If it makes none, the edge
    /// is closed. It runs last, as for an edge with no message.
    #[doc = example!(state: "
    struct Dig(Entity);
    s.on::<Dig>().to_with::<Mining>(|cx, dig| cx.world.contains(dig.0).then_some(Claim(dig.0)));")]
    pub fn to_with<T: Marker>(
        self,
        supply: impl Fn(&mut Cx<'_, '_, M>, &P) -> Option<T::Data> + Send + Sync + 'static,
    ) -> Self {
        self.with_supplier::<T>(name_of(&supply), move |cx| Ok(supply(cx, cx.message()?)))
    }

    /// Leads to `T`, and moves the message into its data after the actions. It need not be `Clone`,
    /// unless it is broadcast.
    #[doc = example!(state: "
    s.on::<Claim>().hand_to::<Mining>();")]
    pub fn hand_to<T: Marker<Data: From<P>>>(self) -> Self {
        let convert = |values: &mut Payloads, slot| {
            let message = values.take::<P>(slot)?;
            Some(values.push(T::Data::from(message)))
        };
        self.supplying::<T>(Supply::Message, Supplier::Message(convert))
    }
}
