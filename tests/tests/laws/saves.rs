//! Law 7: what was saved is what loads.

use crate::{game::*, tools::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{collections::BTreeMap, fmt::Debug, marker::PhantomData};

units!(Key Unheard);

/// Loads `save` under `chart` into a world with the same handles as `game`'s.
pub fn load(game: &Game, chart: ChartBuilder<Npc>, save: &Save) -> Result<Game, PersistError> {
    let mut loaded = Game::new(chart);
    game.world.iter().for_each(|entity| loaded.world.spawn_at(entity.entity(), ()));
    loaded.fsm.load(&mut loaded.world, save).map(|()| loaded)
}

fn reload(game: &Game, chart: ChartBuilder<Npc>) -> Result<Game, PersistError> {
    let text = serde_json::to_string(&game.fsm.save(&game.world).unwrap()).unwrap();
    load(game, chart, &serde_json::from_str(&text).unwrap())
}

/// A state whose data is a `T`.
struct Carrying<T>(PhantomData<fn() -> T>);

impl<T: hecs::Component> Marker for Carrying<T> {
    type Data = T;

    fn marker() -> Self {
        Self(PhantomData)
    }
}

/// Saves `value` as state data and as queued mail, through text and bytes, and checks that each
/// loads equal. An error is a refusal to save.
pub fn round_trip<T>(value: T) -> Result<(), PersistError>
where
    T: hecs::Component + Clone + Debug + Serialize + DeserializeOwned,
{
    let carrier = || {
        let data = value.clone();
        chart().saved::<T>("value").state::<Carrying<T>>(|s| {
            s.data(move |_| HookResult::<T>::Ok(data.clone()));
            s.on::<T>().run(|cx, value| cx.context.push(format!("{value:?}")));
        })
    };
    let (mut game, npc) = Game::started(carrier());
    game.fsm.send(npc, value.clone());
    let save = game.fsm.save(&game.world)?;
    let text = serde_json::from_str(&serde_json::to_string(&save).unwrap()).unwrap();
    let bytes = postcard::from_bytes(&postcard::to_stdvec(&save).unwrap()).unwrap();
    for save in [text, bytes] {
        let mut loaded = load(&game, carrier(), &save).unwrap();
        let data = format!("{:?}", *loaded.world.get::<&T>(npc).unwrap());
        assert_eq!([data, loaded.tick()], [format!("{value:?}"), format!("{value:?}")]);
    }
    Ok(())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Carried<T>(T);

#[test]
fn options_of_nothing_load_equal() {
    round_trip(Carried(Some(Key))).unwrap();
    round_trip(Carried(Some(None::<u8>))).unwrap();
    round_trip(Carried(Some(Some(())))).unwrap();
    round_trip(Carried(vec![None, Some(Carried(None)), Some(Carried(Some(Key)))])).unwrap();
}

#[test]
fn extreme_numbers_and_odd_text_load_equal() {
    round_trip(Carried((u64::MAX, i64::MIN, u128::MAX, i128::MIN))).unwrap();
    round_trip(Carried((f32::NAN, f64::NEG_INFINITY, -0.0f32, f64::MIN_POSITIVE, 0.1f32))).unwrap();
    round_trip(Carried(('\0', "\"\\\u{0}\u{10ffff}".to_string(), "é".repeat(5000)))).unwrap();
    round_trip(Carried(BTreeMap::from([((1, None), 2), ((1, Some(())), 3)]))).unwrap();
}

#[test]
fn types_with_serde_attributes_load_equal() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u32),
        Text(String),
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Walk { to: (i32, i32) },
        Stop,
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Order {
        #[serde(flatten)]
        what: Tagged,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<Untagged>,
    }
    round_trip(Order { what: Tagged::Stop, by: None }).unwrap();
    round_trip(Order { what: Tagged::Stop, by: Some(Untagged::Number(1)) }).unwrap();
    let by = Some(Untagged::Text("1".into()));
    round_trip(Order { what: Tagged::Walk { to: (-1, 2) }, by }).unwrap();
}

#[test]
fn a_deep_payload_loads_or_is_refused_when_saved() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Chain(Vec<Chain>);
    let chain = |depth| (0..depth).fold(Chain(vec![]), |inner, _| Chain(vec![inner]));
    round_trip(chain(20)).unwrap();
    for depth in [31, 32, 63, 64, 65, 127, 128, 129, 255, 256, 257, 300] {
        assert!(matches!(round_trip(chain(depth)), Ok(()) | Err(PersistError::Payload { .. })));
    }
}

fn alarms(seconds: &[u64]) -> ChartBuilder<Npc> {
    chart().state::<A>(|s| {
        seconds.iter().for_each(|&after| _ = s.after(secs(after)).run(say(format!("{after}s"))));
    })
}

#[test]
fn a_timeout_keeps_its_deadline_when_its_neighbours_are_edited() {
    let edits: [(&[u64], &[&str]); 4] = [
        (&[60], &["59: 60s"]),
        (&[2], &["1: 2s"]),
        (&[60, 2], &["1: 2s", "59: 60s"]),
        (&[30, 2, 60], &["1: 2s", "29: 30s", "59: 60s"]),
    ];
    for (edited, right) in edits {
        let (mut game, _) = Game::started(alarms(&[2, 60]));
        game.pass(secs(1));
        assert_eq!(timeline(&mut reload(&game, alarms(edited)).unwrap(), 99, secs(1)), right);
    }
}

#[test]
fn a_timeout_that_has_fired_does_not_fire_again_after_an_edit() {
    let (mut game, _) = Game::started(alarms(&[2, 60]));
    timeline(&mut game, 3, secs(1));
    assert_eq!(timeline(&mut reload(&game, alarms(&[60, 2])).unwrap(), 99, secs(1)), ["57: 60s"]);
}

#[test]
fn computed_timeouts_that_swap_places_keep_their_deadlines_or_are_refused() {
    let computed = |swapped: bool| {
        chart().state::<B>(|_| {}).state::<C>(|_| {}).root(|root| {
            root.initial().to::<A>();
            root.state::<A>(|s| {
                for (name, delay) in
                    if swapped { [("C", 9), ("B", 2)] } else { [("B", 2), ("C", 9)] }
                {
                    s.after_computed(move |_| Ok(secs(delay))).run(say(name)).to_named(name);
                }
            });
        })
    };
    let (game, _) = Game::started(computed(false));
    match reload(&game, computed(true)) {
        Ok(mut loaded) => assert_eq!(timeline(&mut loaded, 20, secs(1)), ["2: B"]),
        Err(error) => assert!(error.to_string().contains('A'), "{error}"),
    }
}

#[test]
fn a_state_that_everyone_has_left_can_be_deleted() {
    let (mut game, npc) = Game::started(toggle().saved::<Go>("go").saved::<Back>("back"));
    game.tell(npc, Go);
    assert_eq!(reload(&game, chart().state::<B>(|_| {})).unwrap().states(npc), "B");
    let refusal = reload(&game, chart().state::<A>(|_| {})).err().unwrap();
    assert!(refusal.to_string().contains('B'), "{refusal}");
}

#[test]
fn a_leaf_that_gains_children_loads_into_one_of_them() {
    let (game, npc) = Game::started(chart().state::<P>(|_| {}));
    let grown = |initial: fn(&mut StateBuilder<Npc, P>)| {
        chart().state::<P>(|s| initial(s.state::<A>(|_| {}).state::<B>(|_| {})))
    };
    let states = |chart| reload(&game, chart).unwrap().states(npc);
    assert_eq!(states(grown(|s| _ = s.initial().run(say("first")))), "P A");
    assert_eq!(states(grown(|s| _ = s.initial().to::<B>())), "P B");
    assert_eq!(states(grown(|s| _ = s.parallel())), "P A B");
}

#[test]
fn mail_that_no_edge_could_take_hinders_no_snapshot_or_save() {
    let listed = || listener().saved::<Note>("note");
    let (mut game, npc) = Game::started(listed());
    game.fsm.send(npc, Unheard);
    game.fsm.send(npc, Note(1));
    game.fsm.broadcast(Unheard);
    game.fsm.send_after(npc, Ticks(2), Unheard);
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    assert_eq!(timeline(&mut reload(&game, listed()).unwrap(), 3, ms(16)), ["1: 1"]);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(timeline(&mut game, 3, ms(16)), ["1: 1"]);
}

/// What is left of `value` in a language whose numbers are doubles, or in a format with no null.
fn narrowed(value: Value) -> Value {
    match value {
        Value::Number(number) => {
            serde_json::from_str(&number.as_f64().unwrap().to_string()).unwrap()
        }
        Value::Array(items) => items.into_iter().filter(|v| !v.is_null()).map(narrowed).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(_, value)| !value.is_null());
            kept.map(|(key, value)| (key, narrowed(value))).collect()
        }
        other => other,
    }
}

#[test]
fn a_save_goes_through_toml_and_javascript() {
    let patient =
        || alarms(&[u64::MAX, 400 * 86_400]).saved::<Note>("note").root(|s| _ = s.on::<Note>());
    let (mut game, npc) = Game::started(patient());
    game.pass(secs(200 * 86_400) + Duration::from_nanos(1));
    game.fsm.send_after(npc, Duration::MAX, Note(1));
    game.fsm.send_after(npc, Ticks(u64::MAX), Note(2));
    game.fsm.send(Entity::DANGLING, Note(3));
    game.fsm.broadcast(Note(4));
    game.spawn();
    let save = game.fsm.save(&game.world).unwrap();
    let text = narrowed(serde_json::to_value(&save).unwrap());
    let through_toml = toml::from_str(&toml::to_string(&save).unwrap()).unwrap();
    for travelled in [serde_json::from_value(text).unwrap(), through_toml] {
        let loaded = load(&game, patient(), &travelled).unwrap();
        assert_eq!(loaded.fsm.save(&loaded.world).unwrap(), save);
    }
}
