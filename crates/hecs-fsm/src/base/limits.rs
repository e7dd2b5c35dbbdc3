//! The bounds that turn a runaway into a fault.

use alloc::vec::Vec;

/// Run-time bounds, set with [`Fsm::set_limits`](crate::Fsm::set_limits).
///
/// Whatever would pass one is dropped and reported as a fault; everything else goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Steps that one entity takes in a row through immediate edges and raised messages.
    /// The default is 64.
    pub chain: u32,
    /// Messages queued for one tick, and separately the recipients of one tick's broadcasts.
    /// The default is 4,194,304.
    pub queued: usize,
    /// Delayed messages waiting in the machine. The default is 4,194,304.
    pub delayed: usize,
    /// Deferred messages and held edges waiting for one entity. The default is 1,024.
    pub deferred: usize,
    /// Pushes on one entity's stack. The default is 64.
    pub stack: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { chain: 64, queued: 1 << 22, delayed: 1 << 22, deferred: 1024, stack: 64 }
    }
}

/// Empties a buffer for reuse, and gives back the memory of a spike that has passed.
#[inline]
pub(crate) fn recycle<T>(buffer: &mut Vec<T>) {
    let used = buffer.len();
    buffer.clear();
    if buffer.capacity() > 16_384 {
        shrink(buffer, used);
    }
}

#[cold]
fn shrink<T>(buffer: &mut Vec<T>, used: usize) {
    if buffer.capacity() > 8 * used {
        buffer.shrink_to(2 * used);
    }
}
