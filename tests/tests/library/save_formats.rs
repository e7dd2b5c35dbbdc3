//! The saved form: in each serde format, in each version, and damaged.

use crate::{
    game::*,
    saves::{load, save},
    snapshots::{future, in_full_swing, rich},
};
use serde_json::{Value, json};

const VERSION_1: &str = include_str!("../fixtures/save-version-1.json");
const VERSION_2: &str = include_str!("../fixtures/save-version-2.json");

/// A game with a little of everything, and with numbers that need all 64 bits.
fn awkward() -> Game {
    let mut game = in_full_swing(20);
    let crowd: Vec<_> = game.world.iter().map(|entity| entity.entity()).collect();
    game.fsm.set_pace(crowd[0], 0.3);
    game.pass(Duration::from_secs(200 * 24 * 3600));
    game.spawn();
    game.world.spawn((Start::<Npc>::with_data(Hunting), Quarry("fox".into())));
    game.fsm.send(Entity::DANGLING, Go);
    game.fsm.send_after(crowd[1], Duration::MAX, Note(1));
    game.fsm.set_pace(crowd[2], 2.0);
    game.fsm.force(crowd[3], A);
    game.world.despawn(crowd[4]).unwrap();
    game
}

/// What `JSON.parse` and `JSON.stringify` make of it.
fn through_javascript(value: Value) -> Value {
    match value {
        Value::Number(number) => {
            serde_json::from_str(&number.as_f64().unwrap().to_string()).unwrap()
        }
        Value::Array(items) => items.into_iter().map(through_javascript).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, v)| (key, through_javascript(v))).collect()
        }
        other => other,
    }
}

#[test]
fn a_save_survives_postcard_json_javascript_and_toml() {
    let mut game = awkward();
    let before = save(&game);
    let copies: [Save; 4] = [
        postcard::from_bytes(&postcard::to_stdvec(&before).unwrap()).unwrap(),
        serde_json::from_str(&serde_json::to_string(&before).unwrap()).unwrap(),
        serde_json::from_value(through_javascript(json!(before))).unwrap(),
        toml::from_str(&toml::to_string(&before).unwrap()).unwrap(),
    ];
    for copy in copies {
        assert_eq!(copy, before);
        game.fsm.load(&mut game.world, &copy).unwrap();
        assert_eq!(save(&game), before);
    }
}

/// Loads a fixture into a world of just the entities that it names.
fn load_fixture(text: &str, handles: impl Iterator<Item = u64>) -> Game {
    let mut world = World::new();
    handles.for_each(|bits| world.spawn_at(Entity::from_bits(bits).unwrap(), (7u32,)));
    let free_list: Vec<_> = world.freelist().collect();
    load(rich(), world, &free_list, &serde_json::from_str(text).unwrap())
}

fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().unwrap().iter()
}

fn entity(value: &Value) -> Entity {
    Entity::from_bits(value.as_u64().unwrap()).unwrap()
}

fn version_1() -> (Game, Value) {
    let body = serde_json::from_str::<Value>(VERSION_1).unwrap()["body"].take();
    let agents = list(&body["agents"]).map(|agent| &agent["entity"]);
    let handles = agents.chain(list(&body["starts"]).map(|start| &start[0]));
    (load_fixture(VERSION_1, handles.map(|handle| handle.as_u64().unwrap())), body)
}

#[test]
fn a_save_of_format_version_1_keeps_every_state_time_and_message() {
    let (game, body) = version_1();
    let id = |index: &Value| {
        game.fsm.chart().find(body["states"][index.as_u64().unwrap() as usize].as_str().unwrap())
    };
    let (now, mut messages) = (game.fsm.clock(), 0);
    assert_eq!((now.time(), now.ticks()), (ms(806), 62));
    for agent in list(&body["agents"]) {
        let npc = entity(&agent["entity"]);
        let found = game.fsm.inspect(&game.world, npc).unwrap();
        let ages = found
            .states
            .iter()
            .map(|(id, age)| (Some(*id), json!([age.time().as_nanos(), age.ticks()])));
        assert!(ages.eq(list(&agent["active"]).map(|state| (id(&state["state"]), state["age"].clone()))));
        let deadlines = found.timeouts.iter().map(|timeout| match timeout.1 {
            Delay::Time(left) => json!({"Nanos": (now.time() + left).as_nanos()}),
            Delay::Ticks(left) => json!({"Ticks": now.ticks() + left}),
        });
        assert!(
            deadlines
                .eq(list(&agent["active"]).flat_map(|state| list(&state["timeouts"])).cloned())
        );
        let stack = list(&agent["stack"])
            .map(|push| list(push).filter_map(|s| id(&s["state"])).collect::<Vec<_>>());
        assert_eq!(found.stack, stack.collect::<Vec<_>>());
        let waiting =
            found.mail.iter().filter(|mail| matches!(mail.1, Pending::Deferred | Pending::Held));
        assert_eq!(waiting.count(), list(&agent["waiting"]).len());
        assert_eq!(game.has::<Quarry>(npc), game.has::<Hunting>(npc));
        let previous = game.world.get::<&Agent<Npc>>(npc).unwrap().previous();
        assert_eq!(previous, agent["previous"].as_u64().and_then(|_| id(&agent["previous"])));
        messages += found.mail.iter().filter(|mail| matches!(mail.1, Pending::Delayed(_))).count();
    }
    assert_eq!(messages, list(&body["delayed"]).len());
    let again = &json!(save(&game))["machine"];
    assert_eq!(list(&again["mail"]["queue"]).len(), list(&body["queue"]).len());
    assert_eq!((list(&again["starts"]).len(), list(&again["requests"]).len()), (2, 1));
    let histories =
        |agents| list(agents).map(|agent| agent["histories"].clone()).collect::<Vec<_>>();
    assert_eq!(histories(&again["agents"]), histories(&body["agents"]));
}

#[test]
fn what_waited_in_a_save_of_format_version_1_is_handled() {
    let (mut game, _) = version_1();
    let npc = |id: u64| Entity::from_bits(1 << 32 | id).unwrap();
    // Its stun has 11 ms to go, and two notes wait for the end of it.
    let log = game.pass(ms(13));
    assert!(log.contains("2491562736") && log.contains("1302964209"), "{log}");
    assert_eq!(game.states(npc(1)), "Alive A");
    // Three ticks into a dodge of six, a `Died` is held.
    game.pass(ms(1));
    assert_eq!(game.states(npc(16)), "Alive Dodge");
    game.pass(ms(1));
    assert_eq!(game.states(npc(16)), "Alive Stunned");
}

/// The chart of `save-version-1-timeouts.json`.
fn timeouts() -> ChartBuilder<Npc> {
    let root = chart().root(|s| _ = s.after(ms(400)).run(say("root")));
    let late = root.state::<A>(|s| _ = s.after(ms(10)).to::<B>()).state::<B>(|s| {
        s.after(ms(20)).run(say("early"));
        s.after_computed(|_| Ok(ms(150))).run(say("computed"));
        s.after(ms(200)).run(say("fixed"));
        s.after_computed(|_| Ok(Ticks(3))).run(say("ticks"));
    });
    let held = late.state::<C>(|s| _ = s.hold_for(ms(250)).after(ms(5)).to::<Dead>());
    let done = held.state::<P>(|s| {
        s.on_done().run(|cx, _| cx.context.push("done".into()));
        s.state::<D>(|s| _ = s.final_state().defer::<Done>());
        s.after(ms(300)).to::<Alive>();
        s.state::<Alive>(|_| {});
    });
    done.state::<Dead>(logged)
}

#[test]
fn timeouts_of_format_version_1_fire_as_they_would_have() {
    let mut game = Game::new(timeouts());
    game.world.extend([(); 3]);
    let text = include_str!("../fixtures/save-version-1-timeouts.json");
    game.fsm.load(&mut game.world, &serde_json::from_str(text).unwrap()).unwrap();
    let logs: Vec<_> = (0..7).map(|_| game.pass(ms(50))).collect();
    assert_eq!(logs.join("|"), "|computed ticks|+Dead fixed|done||root root root|");

    let mut edited = Game::new(timeouts().root(|s| _ = s.after_computed(|_| Ok(ms(1))).to::<A>()));
    let error = edited.fsm.load(&mut game.world, &serde_json::from_str(text).unwrap());
    assert!(matches!(error, Err(PersistError::Timeout { .. })), "{error:?}");
}

#[test]
fn a_handle_from_format_version_1_still_cancels() {
    let (mut game, _) = version_1();
    let handle: MailHandle = serde_json::from_str("63").unwrap();
    let again = save(&game);
    game.fsm.load(&mut game.world, &again).unwrap();
    assert_eq!([game.fsm.cancel(handle), game.fsm.cancel(handle)], [true, false]);
}

#[test]
fn format_version_1_loads_from_among_other_fields_in_postcard() {
    let (mut game, _) = version_1();
    let (old, expected) = (serde_json::from_str::<Save>(VERSION_1).unwrap(), save(&game));
    let bytes = postcard::to_stdvec(&(7u8, &old, "after")).unwrap();
    let (_, read, after): (u8, Save, &str) = postcard::from_bytes(&bytes).unwrap();
    game.tick();
    game.fsm.load(&mut game.world, &read).unwrap();
    assert_eq!((save(&game), after), (expected, "after"));
}

#[test]
fn format_version_2_is_written_as_it_was_read() {
    let fixture: Value = serde_json::from_str(VERSION_2).unwrap();
    let present = list(&fixture["machine"]["agents"]).filter(|agent| agent["is_gone"] == false);
    let handles =
        present.chain(list(&fixture["machine"]["starts"])).map(|it| it["entity"].as_u64().unwrap());
    assert_eq!(json!(save(&load_fixture(VERSION_2, handles))), fixture);
}

#[test]
fn a_bad_save_gets_a_clear_error_and_changes_nothing() {
    type Damage = fn(&mut Value);
    let cases: [(Damage, &str); 12] = [
        (|it| it["clock"][1] = json!(1000), "checksum does not match"),
        (|it| it["clock"][1] = json!(u64::MAX), "out of range"),
        (|it| it["clock"][1] = json!("soon"), "invalid digit"),
        (|it| it["states"][1]["name"] = json!("Asleep"), "names the state \"Asleep\""),
        (|it| it["agents"][0]["active"] = json!([]), "empty set of states"),
        (|it| it["agents"][0]["active"][0]["state"] = json!(6), "cannot be active together"),
        (|it| it["agents"][0]["active"][0]["state"] = json!(u32::MAX), "no name for state"),
        (|it| it["agents"][0]["active"][1]["timeouts"] = json!([]), "fewer deadlines"),
        (|it| it["agents"][0]["entity"] = json!(u64::MAX - 1), "the world has no entity"),
        (|it| it["agents"][1] = it["agents"][0].clone(), "twice"),
        (|it| it["mail"]["queue"][0]["message"][0] = json!("shout"), "saves no type by that name"),
        (
            |it| it["mail"]["queue"][0]["message"] = json!(["quarry", "(4)"]),
            "\"quarry\" could not be",
        ),
    ];
    let mut game = in_full_swing(5);
    let before = save(&game);
    for (damage, expected) in cases {
        let mut text = json!(before);
        damage(&mut text["machine"]);
        let error = match serde_json::from_value(text) {
            Ok(damaged) => game.fsm.load(&mut game.world, &damaged).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(error.contains(expected), "{error}");
        assert_eq!(save(&game), before);
    }
    assert_eq!(future(&mut game), future(&mut in_full_swing(5)));
}

#[test]
fn a_later_version_is_refused_by_its_number() {
    let text = json!({"checksum": 0, "layout": {"yet": "unknown"}, "version": 3});
    let error = serde_json::from_value::<Save>(text).unwrap_err().to_string();
    assert!(error.contains("format version 3"), "{error}");
}

#[test]
fn no_truncation_flipped_bit_or_absurd_length_gets_through() {
    let mut game = in_full_swing(20);
    let before = save(&game);
    let bytes = postcard::to_stdvec(&before).unwrap();
    for place in 0..bytes.len() {
        let (head, tail) = bytes.split_at(place);
        let flipped = [head, &[tail[0] ^ (1 << (place % 8))], &tail[1..]].concat();
        let absurd = [head, &[255, 255, 255, 255, 255, 255, 255, 127], &tail[1..]].concat();
        for damaged in [head, &flipped, &absurd] {
            if let Ok(damaged) = postcard::from_bytes::<Save>(damaged) {
                assert!(
                    damaged == before || game.fsm.load(&mut game.world, &damaged).is_err(),
                    "at byte {place}"
                );
            }
        }
    }
    assert_eq!(save(&game), before);
}
