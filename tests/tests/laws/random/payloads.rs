//! Law 7: any value that serde can describe survives a save.

use crate::{charts, saves::round_trip};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Nothing;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Wrapper(Option<Box<Any>>);

/// Every shape of serde's data model.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Any {
    Bare,
    Empty((), Nothing, [u8; 0]),
    Options(Option<Option<Nothing>>, Option<Option<()>>),
    Signed(i8, i32, i64, i128),
    Unsigned(u8, u16, u64, u128),
    Floats(f32, f64),
    Text(char, String),
    Outcome(Result<bool, ()>),
    Wrapped(Wrapper),
    List(Vec<Option<Any>>),
    Map(BTreeMap<(Option<Option<Nothing>>, i64), Any>),
    Fields { first: Box<Any>, second: Option<Wrapper> },
}

fn twice_optional<T>(rng: &mut Rng, value: T) -> Option<Option<T>> {
    rng.bool().then(|| rng.bool().then_some(value))
}

fn any(rng: &mut Rng, depth: u8) -> Any {
    // Shifting gives every width of number, and the extremes.
    let bits = (if rng.bool() { u128::MAX } else { rng.u128(..) }) >> rng.u32(..128);
    let signed = if rng.bool() { bits as i128 } else { !(bits as i128) };
    let length = 0..rng.usize(..4);
    let wrapper = |rng: &mut Rng| Wrapper(rng.bool().then(|| Box::new(any(rng, depth - 1))));
    match rng.u8(if depth == 0 { 0..8 } else { 0..16 }) {
        0 => Any::Bare,
        1 => Any::Empty((), Nothing, []),
        2 => Any::Options(twice_optional(rng, Nothing), twice_optional(rng, ())),
        3 => Any::Signed(signed as i8, signed as i32, signed as i64, signed),
        4 => Any::Unsigned(bits as u8, bits as u16, bits as u64, bits),
        5 => Any::Floats(f32::from_bits(signed as u32), f64::from_bits(signed as u64)),
        6 => Any::Text(rng.char(..), length.map(|_| rng.char(..'\u{200}')).collect()),
        7 => Any::Outcome(rng.bool().then(|| rng.bool()).ok_or(())),
        8 | 9 => Any::Wrapped(wrapper(rng)),
        10 | 11 => Any::List(length.map(|_| rng.bool().then(|| any(rng, depth - 1))).collect()),
        12 | 13 => Any::Map(
            length
                .map(|_| ((twice_optional(rng, Nothing), signed as i64), any(rng, depth - 1)))
                .collect(),
        ),
        _ => Any::Fields {
            first: Box::new(any(rng, depth - 1)),
            second: rng.bool().then(|| wrapper(rng)),
        },
    }
}

#[test]
fn arbitrary_payloads_load_equal() {
    for seed in charts::seeds(400) {
        let value = any(&mut Rng::with_seed(seed), 5);
        round_trip(value).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}
