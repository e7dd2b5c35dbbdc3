//! Values of any type, stored unboxed in one column for each type.

use super::{TypeKey, Types, recycle};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::any::{Any, TypeId};
use hecs::{Component, TypeIdMap};

/// Where a value lies in its [`Payloads`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub column: u16,
    pub row: u32,
}

/// What a copy holds in place of a value that cannot be cloned or saved, and that no edge could take.
#[derive(Clone)]
pub(crate) struct Unknown;

pub(super) trait Column: Any + Send + Sync {
    fn key(&self) -> TypeKey;
    fn get(&self, row: u32) -> Option<&dyn Any>;
    fn remove(&mut self, row: u32);
    fn move_to(&mut self, row: u32, to: &mut Payloads) -> Slot;
    fn clear(&mut self);
    fn is_empty(&self) -> bool;
    /// A column with an [`Unknown`] for each value.
    fn masked(&self) -> Box<dyn Column>;
}

#[derive(Clone)]
struct Typed<T> {
    rows: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Typed<T> {
    const NEW: Self = Self { rows: Vec::new(), free: Vec::new() };

    #[inline]
    fn push(&mut self, value: T) -> u32 {
        if let Some(row) = self.free.pop() {
            self.rows[row as usize] = Some(value);
            return row;
        }
        self.rows.push(Some(value));
        self.rows.len() as u32 - 1
    }

    fn take(&mut self, row: u32) -> Option<T> {
        let value = self.rows.get_mut(row as usize)?.take()?;
        self.free.push(row);
        Some(value)
    }
}

impl<T: Component> Column for Typed<T> {
    fn key(&self) -> TypeKey {
        TypeKey::of::<T>()
    }

    fn get(&self, row: u32) -> Option<&dyn Any> {
        Some(self.rows.get(row as usize)?.as_ref()?)
    }

    fn remove(&mut self, row: u32) {
        self.take(row);
    }

    fn move_to(&mut self, row: u32, to: &mut Payloads) -> Slot {
        to.push(self.take(row).expect("each slot is moved once"))
    }

    fn clear(&mut self) {
        recycle(&mut self.free);
        recycle(&mut self.rows);
    }

    fn is_empty(&self) -> bool {
        self.rows.len() == self.free.len()
    }

    fn masked(&self) -> Box<dyn Column> {
        if self.is_empty() {
            return Box::new(Self::NEW);
        }
        let rows = self.rows.iter().map(|row| row.as_ref().map(|_| Unknown)).collect();
        Box::new(Typed { rows, free: self.free.clone() })
    }
}

/// Clones a column of the type that it was made for.
pub(super) type CloneColumn = fn(&dyn Any) -> Option<Box<dyn Column>>;

pub(super) fn clone_column<T: Component + Clone>(column: &dyn Any) -> Option<Box<dyn Column>> {
    Some(Box::new(column.downcast_ref::<Typed<T>>()?.clone()))
}

#[derive(Default)]
pub(crate) struct Payloads {
    columns: Vec<Box<dyn Column>>,
    by_type: TypeIdMap<u16>,
    /// The column pushed to last. Messages tend to come in runs of one type.
    recent: u16,
    /// What a clone can copy.
    types: Option<Arc<Types>>,
}

impl Payloads {
    /// Payloads whose clones keep the values of these types.
    pub fn cloning(types: &Arc<Types>) -> Self {
        Self { types: Some(types.clone()), ..Self::default() }
    }

    #[inline]
    pub fn push<T: Component>(&mut self, value: T) -> Slot {
        let column = self.recent;
        match self.typed::<T>(column) {
            Some(typed) => Slot { column, row: typed.push(value) },
            None => self.push_to_other_column(value),
        }
    }

    #[inline(never)]
    fn push_to_other_column<T: Component>(&mut self, value: T) -> Slot {
        self.recent = *self.by_type.entry(TypeId::of::<T>()).or_insert_with(|| {
            self.columns.push(Box::new(Typed::<T>::NEW));
            self.columns.len() as u16 - 1
        });
        self.push(value)
    }

    #[inline]
    fn typed<T: Component>(&mut self, column: u16) -> Option<&mut Typed<T>> {
        let column: &mut dyn Any = self.columns.get_mut(usize::from(column))?.as_mut();
        column.downcast_mut()
    }

    pub fn get(&self, slot: Slot) -> Option<&dyn Any> {
        self.columns[usize::from(slot.column)].get(slot.row)
    }

    pub fn key(&self, slot: Slot) -> TypeKey {
        self.columns[usize::from(slot.column)].key()
    }

    /// The type of each column, in order.
    pub fn keys(&self) -> impl Iterator<Item = TypeKey> {
        self.columns.iter().map(|column| column.key())
    }

    pub fn take<T: Component>(&mut self, slot: Slot) -> Option<T> {
        self.typed(slot.column)?.take(slot.row)
    }

    pub fn remove(&mut self, slot: Slot) {
        self.columns[usize::from(slot.column)].remove(slot.row);
    }

    pub fn move_to(&mut self, slot: Slot, to: &mut Self) -> Slot {
        self.columns[usize::from(slot.column)].move_to(slot.row, to)
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| column.clear());
    }

    /// The types that have a value here.
    pub fn present(&self) -> impl Iterator<Item = TypeKey> {
        self.columns.iter().filter(|column| !column.is_empty()).map(|column| column.key())
    }
}

/// Keeps every slot. A value whose type is not listed as cloned becomes an [`Unknown`].
impl Clone for Payloads {
    fn clone(&self) -> Self {
        let copy = |column: &dyn Column| {
            let cloner = self.types.as_ref().and_then(|types| types.cloner(column.key().id));
            cloner.and_then(|cloner| (cloner.column)(column)).unwrap_or_else(|| column.masked())
        };
        let columns: Vec<_> = self.columns.iter().map(|column| copy(column.as_ref())).collect();
        let by_type = columns.iter().zip(0..).map(|(column, at)| (column.key().id, at)).collect();
        Self { columns, by_type, recent: self.recent, types: self.types.clone() }
    }
}
