//! Types as values and as text.

use core::{
    any::{TypeId, type_name},
    hash::Hasher,
};

/// A type's identity, with its name for messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TypeKey {
    pub id: TypeId,
    pub name: &'static str,
}

impl TypeKey {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}

/// Displays a type name without its module paths: `Slot<Key>` for `game::Slot<game::Key>`.
pub(crate) struct Short<'a>(pub &'a str);

impl core::fmt::Display for Short<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.split_inclusive(['<', '>', '(', ')', '[', ']', ',', ';', ' ', '&']).try_for_each(
            |path| {
                // `Hit::{{constructor}}` says nothing without the `Hit`.
                let named = path.find("::{{").unwrap_or(path.len());
                f.write_str(&path[path[..named].rfind("::").map_or(0, |at| at + 2)..])
            },
        )
    }
}

/// An FNV-1a digest of what `feed` writes. It has no seed, so it is the same in every run.
pub(crate) fn fingerprint(feed: impl FnOnce(&mut dyn Hasher)) -> u64 {
    struct Fnv(u64);

    impl Hasher for Fnv {
        fn finish(&self) -> u64 {
            self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        }

        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
            }
        }
    }

    let mut hasher = Fnv(0xCBF2_9CE4_8422_2325);
    feed(&mut hasher);
    hasher.finish()
}
