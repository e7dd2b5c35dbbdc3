//! Messages and state data load equal, or the save is refused.

use crate::game::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt::Debug,
    sync::{Arc, Mutex},
};

trait Saved: Clone + Debug + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Debug + Send + Sync + Serialize + DeserializeOwned + 'static> Saved for T {}

/// Saves a message of one type, and has it delivered as another.
fn reloaded_as<T: Saved, U: Saved>(value: T) -> Result<U, PersistError> {
    let (mut game, npc) =
        Game::started(chart().saved::<T>("it").state::<A>(|s| _ = s.defer::<T>()));
    game.fsm.send(npc, value);
    let save = game.fsm.save(&game.world)?;
    let seen = Arc::new(Mutex::new(None));
    let inbox = seen.clone();
    let keep = move |_: &mut Cx<Npc>, value: &U| *inbox.lock().unwrap() = Some(value.clone());
    game.fsm = Game::new(chart().saved::<U>("it").state::<A>(|s| _ = s.on::<U>().run(keep))).fsm;
    game.fsm.load(&mut game.world, &save).expect("what was saved loads");
    game.tick();
    Ok(seen.lock().unwrap().take().unwrap())
}

#[track_caller]
fn survives<T: Saved + PartialEq>(value: T) {
    assert_eq!(reloaded_as(value.clone()), Ok(value));
}

#[track_caller]
fn is_refused<T: Saved>(value: T) {
    let result = reloaded_as::<T, T>(value);
    assert!(
        matches!(&result, Err(PersistError::Payload { name, .. }) if name == "it"),
        "{result:?}"
    );
}

/// Declares types that can be saved and compared.
macro_rules! values {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

#[test]
fn options_of_nothing_stay_apart() {
    values!(
        struct Key;
        struct Carried(Option<Key>);
    );
    survives(Carried(Some(Key)));
    survives(Carried(None));
    survives([None, Some(None), Some(Some(()))]);
}

#[test]
fn numbers_keep_every_bit() {
    survives((u128::MAX, i128::MIN, u64::MAX, i64::MIN));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut floats = vec![(-0.0, 5e-324), (f32::INFINITY, f64::MIN), (f32::MIN_POSITIVE, 0.1)];
    floats.extend((0..2000).map(|_| (f32::from_bits(rng.u32(..)), f64::from_bits(rng.u64(..)))));
    floats.retain(|pair| !pair.0.is_nan() && !pair.1.is_nan());
    let bits =
        |all: &[(f32, f64)]| all.iter().map(|x| (x.0.to_bits(), x.1.to_bits())).collect::<Vec<_>>();
    assert_eq!(bits(&reloaded_as::<_, Vec<_>>(floats.clone()).unwrap()), bits(&floats));
    assert!(reloaded_as::<_, f32>(f32::NAN).unwrap().is_nan());
}

#[test]
fn any_text_survives() {
    let mut rng = fastrand::Rng::with_seed(2);
    let text: String = ('\0'..='\u{ff}').chain((0..500).map(|_| rng.char(..))).collect();
    survives((text.chars().collect::<Vec<_>>(), text, "\r\n// \"# /*".to_string()));
}

#[test]
fn hashed_collections_survive_in_whatever_order() {
    survives((0..50).map(|n| ((n, n % 2 == 0), vec![n; 2])).collect::<HashMap<_, _>>());
    survives((0..50).collect::<HashSet<u32>>());
}

#[test]
fn serde_attributes_survive() {
    values! {
        #[serde(untagged)] enum Loose { Number(u32), Text(String), At { x: f32, y: f32 }, Nothing }
        #[serde(tag = "kind")] enum Inner { Melee { reach: f32 }, Idle }
        #[serde(tag = "kind", content = "with")] enum Beside { Shot(u8, u8), Idle }
        #[serde(rename_all = "kebab-case")] struct Stats { hit_points: u8, r#type: Option<u8> }
        struct Flat { id: u8, #[serde(flatten)] stats: Stats, #[serde(flatten)] rest: BTreeMap<String, i32> }
    }
    survives([
        Loose::Number(1),
        Loose::Text("1".into()),
        Loose::At { x: 0.1, y: 2.0 },
        Loose::Nothing,
    ]);
    survives([Inner::Melee { reach: 0.1 }, Inner::Idle]);
    survives([Beside::Shot(1, 2), Beside::Idle]);
    survives(Flat {
        id: 1,
        stats: Stats { hit_points: 2, r#type: Some(3) },
        rest: [("a b".into(), -1)].into(),
    });
}

#[test]
fn a_value_that_would_load_as_another_is_refused() {
    values! {
        #[serde(untagged)] enum Twins { First(u32), Second(u32) }
        #[serde(untagged)] enum Sizes { Small(u8), Large(u64) }
        struct Lopsided { #[serde(skip_deserializing)] count: u8 }
        struct Unreadable { #[serde(skip_serializing)] count: u8 }
    }
    survives(Twins::First(1));
    is_refused(Twins::Second(1));
    survives(vec![Sizes::Small(1), Sizes::Large(1000)]);
    is_refused(vec![Sizes::Large(1)]);
    is_refused(Lopsided { count: 1 });
    is_refused(Unreadable { count: 1 });
}

#[test]
fn a_deep_value_loads_or_is_refused_at_the_save() {
    values!(
        struct Nest(Option<Box<Nest>>);
    );
    let nest = |depth| (0..depth).fold(Nest(None), |inner, _| Nest(Some(Box::new(inner))));
    survives(nest(150));
    for depth in [250, 255, 256, 257, 300] {
        assert!(
            reloaded_as::<_, Nest>(nest(depth)).ok().is_none_or(|loaded| loaded == nest(depth))
        );
    }
    is_refused(nest(1000));
}

#[test]
fn a_type_can_be_renamed_widened_and_given_a_field() {
    values! {
        struct Hit { damage: u8 }
        struct Blow { #[serde(default)] is_critical: bool, damage: u32 }
    }
    assert_eq!(reloaded_as(Hit { damage: 3 }), Ok(Blow { is_critical: false, damage: 3 }));
}
