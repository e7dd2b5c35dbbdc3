//! Loading scattered values into the cache.

use core::hint::black_box;

/// Calls `touch` for each item. The items are worked out first, a stretch at a time: the shorter the
/// loop that misses the cache, the more of its misses the processor has under way at once.
#[inline]
pub(crate) fn fetch<T: Copy>(mut items: impl Iterator<Item = T>, touch: impl Fn(T) -> u64) {
    while let Some(first) = items.next() {
        let mut stretch = [first; 128];
        let filled =
            stretch[1..].iter_mut().zip(&mut items).map(|(place, item)| *place = item).count();
        black_box(stretch[..=filled].iter().fold(0, |sum, &item| sum ^ touch(item)));
    }
}
