//! Weighs values by what dropping them gives back to the heap.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

/// An allocator that counts bytes.
pub type Counting = StatsAlloc<System>;

/// A program that weighs values must make this its global allocator.
pub static COUNTING: &Counting = &INSTRUMENTED_SYSTEM;

/// The heap bytes that `value` alone holds, spare capacity included.
pub fn freed_by_dropping<T>(value: T) -> usize {
    let region = Region::new(COUNTING);
    drop(value);
    let change = region.change();
    change.bytes_deallocated - change.bytes_allocated
}
