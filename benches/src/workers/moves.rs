//! Archetype moves written by hand for the workers' one set of components.

use anyhow::{Context, Result};
use hecs::{Archetype, Bundle, ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};
use hecs_fsm::Agent;

use super::body::{Body, Cargo, Dice, Goal, Home, Loads, Position, Speed};
use crate::cycle::Cycler;
use crate::cycle::body::cargo::{A, B, C, D, E, F, G, H};

/// A column as large as the library's `Agent`, which every transition writes.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub entered: [u8; 8],
    _rest: [u8; size_of::<Agent<Cycler>>() - 8],
}

/// The markers of one state and of those around it.
pub trait Markers: Bundle + Default + 'static {
    /// The one that no other state has.
    type Leaf: Component;

    fn fill(batch: &ColumnBatchBuilder) -> Option<()>;
}

impl<Leaf: Component + Default> Markers for (Leaf,) {
    type Leaf = Leaf;

    fn fill(batch: &ColumnBatchBuilder) -> Option<()> {
        let mut writer = batch.writer::<Leaf>()?;
        while writer.push(Leaf::default()).is_ok() {}
        Some(())
    }
}

impl<Parent: Component + Default, Leaf: Component + Default> Markers for (Parent, Leaf) {
    type Leaf = Leaf;

    fn fill(batch: &ColumnBatchBuilder) -> Option<()> {
        <(Parent,)>::fill(batch).and(<(Leaf,)>::fill(batch))
    }
}

/// The archetype of the workers with marker `Leaf`. There is only one.
fn archetype<Leaf: Component>(world: &World) -> Option<&Archetype> {
    world.archetypes().find(|archetype| archetype.has::<Leaf>())
}

/// The workers that are about to take one edge.
pub struct Movers {
    smallest_batch: usize,
    entities: Vec<Entity>,
    /// The address of each one's [`Record`]: hecs tells no entity's row, but this gives it away.
    addresses: Vec<usize>,
}

impl Movers {
    pub fn new(smallest_batch: usize) -> Self {
        Self { smallest_batch, entities: Vec::new(), addresses: Vec::new() }
    }

    pub fn push(&mut self, worker: Entity, record: &Record) {
        self.entities.push(worker);
        self.addresses.push(std::ptr::from_ref(record).addr());
    }

    /// Moves each from the markers `From` to `To`, in one move.
    pub fn apply<From: Markers, To: Markers>(&mut self, world: &mut World) -> Result<()> {
        if self.entities.len() >= self.smallest_batch {
            let batch = self.gather::<From, To>(world).context("a column is missing")?;
            world.spawn_column_batch_at(&self.entities, batch.build()?);
        } else {
            for &worker in &self.entities {
                world.exchange::<From, To>(worker, To::default())?;
            }
        }
        self.entities.clear();
        self.addresses.clear();
        Ok(())
    }

    fn gather<From: Markers, To: Markers>(&mut self, world: &World) -> Option<ColumnBatchBuilder> {
        fn copy<T: Component + Copy>(
            source: &Archetype,
            rows: &[usize],
            batch: &ColumnBatchBuilder,
        ) -> Option<()> {
            let (column, mut writer) = (source.get::<&T>()?, batch.writer()?);
            rows.iter().try_for_each(|&row| writer.push(column[row]).ok())
        }
        #[rustfmt::skip]
        let columns = [
            copy::<Position>, copy::<Home>, copy::<Goal>, copy::<Speed>, copy::<Dice>,
            copy::<Loads>, copy::<Record>, copy::<A>, copy::<B>, copy::<C>,
            copy::<D>, copy::<E>, copy::<F>, copy::<G>, copy::<H>,
        ];

        let source = archetype::<From::Leaf>(world)?;
        let first = source.get::<&Record>()?.as_ptr().addr();
        let rows = &mut self.addresses;
        rows.iter_mut().for_each(|address| *address = (*address - first) / size_of::<Record>());

        let mut types = ColumnBatchType::new();
        types.add_bundle::<Body>().add_bundle::<Cargo>().add_bundle::<To>().add::<Record>();
        let batch = types.into_batch(rows.len() as u32);
        columns.iter().try_for_each(|copy| copy(source, rows, &batch))?;
        To::fill(&batch)?;
        Some(batch)
    }
}
