//! Plays a script with the library, on a real world.

mod components;
mod game;

use crate::{
    charts::{
        declare,
        spec::{Hook, Spec, StateIx},
        types::{self, with_note},
    },
    mind::{Dice, Mind},
    script::{Deed, Frame, Order, Sight},
};
use components::{Index, MOVED_IN_BATCHES, Name, Oddity};
use game::{Game, Subject};
use hecs::{Entity, World};
use hecs_fsm::{Agent, Change, Fault, Faults, Fsm, Limits, Save, Start, Take, WorldCopier};
use std::{collections::HashMap, mem, time::Duration};

/// Ways to run a script that must not change its outcome.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    pub batched: bool,
    pub detour: Option<Detour>,
    /// How many entities are spawned and despawned first. It changes the handles.
    pub freed: usize,
}

/// What happens before every third tick.
#[derive(Clone, Copy, Debug)]
pub enum Detour {
    /// A snapshot, two ticks that are thrown away, and a restore.
    Rollback,
    /// A save, loaded into a new machine and a world that has only the game's own components.
    Reload,
}

/// All that a run showed.
pub struct Outcome {
    /// For each tick, each entity.
    pub sights: Vec<Vec<Sight>>,
    /// The hooks of all entities, in the order they ran.
    pub hooks: Vec<(Entity, Hook)>,
    pub changes: Vec<Change>,
    /// Those of the script's entities, and then of more that are spawned at the end.
    pub handles: Vec<Entity>,
    /// How many messages no state wanted.
    pub unwanted: u64,
    pub moved_in_batches: usize,
    /// Whether some call had more faults than it lists.
    pub omits_faults: bool,
}

pub fn play(spec: &Spec, script: &[Frame], setup: Setup) -> Outcome {
    MOVED_IN_BATCHES.set(0);
    let mut player = Player::new(spec, setup);
    let (mut sights, mut changes, mut unwanted) = (Vec::new(), Vec::new(), 0);
    for (tick, frame) in script.iter().enumerate() {
        // A snapshot does not hold the changes that a stop leaves for the next tick to list.
        let stops = |order: &Order| matches!(order, Order::For(_, Deed::Stop | Deed::Restart));
        let split = frame.orders.iter().position(stops).unwrap_or(frame.orders.len());
        let (early, late) = frame.orders.split_at(split);
        early.iter().for_each(|order| player.obey(order));
        match setup.detour.filter(|_| tick % 3 == 2) {
            Some(Detour::Rollback) => player.roll_back(),
            Some(Detour::Reload) => player.reload(setup),
            None => {}
        }
        late.iter().for_each(|order| player.obey(order));
        let unwanted_before = player.fsm.dropped().unwanted;
        let result = player.fsm.tick(&mut player.world, &mut player.game, frame.dt);
        player.note_faults(result);
        unwanted += player.fsm.dropped().unwanted - unwanted_before;
        changes.extend(player.fsm.changes());
        sights.push(player.sights());
    }
    let Player { mut world, game, omits_faults, .. } = player;
    let handles = game.entities.into_iter().chain((0..20).map(|_| world.spawn(()))).collect();
    let (hooks, moved_in_batches) = (game.order, MOVED_IN_BATCHES.get());
    Outcome { sights, hooks, changes, handles, unwanted, moved_in_batches, omits_faults }
}

struct Player<'a> {
    fsm: Fsm<Subject>,
    world: World,
    game: Game<'a>,
    faults: Vec<Fault>,
    omits_faults: bool,
}

fn machine(spec: &Spec, setup: Setup) -> Fsm<Subject> {
    let chart = declare::chart(spec);
    let chart = if setup.batched { chart.batch::<(Index, Dice, Take<Name>)>() } else { chart };
    let mut fsm = Fsm::new(chart.build().unwrap());
    fsm.set_limits(Limits { chain: 10_000, stack: 10_000, deferred: 10_000, ..Limits::default() });
    fsm
}

impl<'a> Player<'a> {
    fn new(spec: &'a Spec, setup: Setup) -> Self {
        let fsm = machine(spec, setup);
        let mut world = World::new();
        let freed: Vec<_> = (0..setup.freed).map(|_| world.spawn(())).collect();
        freed.into_iter().for_each(|entity| world.despawn(entity).unwrap());
        let game = Game {
            spec,
            ids: fsm.chart().states().map(|state| state.id).collect(),
            entities: Vec::new(),
            minds: HashMap::new(),
            latest_reminders: HashMap::new(),
            order: Vec::new(),
        };
        Self { fsm, world, game, faults: Vec::new(), omits_faults: false }
    }

    fn obey(&mut self, order: &Order) {
        match *order {
            Order::Spawn { dice, partner, at } => self.spawn(dice, partner, at),
            Order::Broadcast(None, message) => {
                with_note!(message, note => self.fsm.broadcast(note))
            }
            Order::Broadcast(Some(state), message) => {
                with_note!(message, note => self.fsm.broadcast_to(self.game.id(state), note));
            }
            Order::For(index, deed) => self.perform(self.game.entities[index], deed),
        }
    }

    fn spawn(&mut self, dice: Dice, partner: usize, at: Option<StateIx>) {
        let index = self.game.entities.len();
        let start = at.map_or(Start::<Subject>::default(), |at| Start::at(self.game.id(at)));
        let entity = self.world.spawn((Index(index), dice, Name(index.to_string()), start));
        if index % 16 == 15 {
            self.world.insert_one(entity, Oddity).unwrap();
        }
        self.game.entities.push(entity);
        self.game.minds.insert(entity, Mind::new(dice, partner));
    }

    fn perform(&mut self, entity: Entity, deed: Deed) {
        let Self { fsm, world, game, .. } = self;
        let mut result = Ok(());
        match deed {
            Deed::Send(message) => with_note!(message, note => fsm.send(entity, note)),
            Deed::SendUrgent(message) => with_note!(message, note => fsm.send_urgent(entity, note)),
            Deed::Remind(delay, message) => game.remind(fsm, entity, delay, message),
            Deed::CancelReminder => game.cancel_reminder(fsm, entity),
            Deed::Request(from, to) => fsm.request(entity, game.id(from), game.id(to)),
            Deed::Force(to) => fsm.force(entity, game.id(to)),
            Deed::Stop => result = fsm.stop(world, game, [entity]),
            Deed::Restart => result = fsm.restart(world, game, [entity]),
            Deed::Rejoin if world.contains(entity) => {
                if !world.satisfies::<&Agent<Subject>>(entity) {
                    world.insert_one(entity, Start::<Subject>::default()).unwrap();
                }
            }
            Deed::Despawn if world.contains(entity) => world.despawn(entity).unwrap(),
            Deed::Rejoin | Deed::Despawn => {}
        }
        self.note_faults(result);
    }

    fn note_faults(&mut self, result: Result<(), Faults>) {
        self.omits_faults |= result.as_ref().is_err_and(|faults| faults.omitted > 0);
        self.faults.extend(result.err().into_iter().flat_map(|faults| faults.listed));
        assert!(self.faults.iter().all(|fault| fault.entity.is_some()), "{:?}", self.faults);
    }

    fn roll_back(&mut self) {
        let copier = WorldCopier::new().components::<(Index, Dice, Name, Oddity)>();
        let kept = copier.machine(self.fsm.chart()).copy(&self.world).unwrap();
        let snapshot = self.fsm.snapshot(&self.world).unwrap();
        let mut scratch = self.game.clone();
        for _ in 0..2 {
            // Empty pops are expected, and these ticks are undone with their faults.
            _ = self.fsm.tick(&mut self.world, &mut scratch, Duration::from_millis(70));
        }
        self.world = kept;
        self.fsm.restore(&mut self.world, &snapshot).unwrap();
    }

    fn reload(&mut self, setup: Setup) {
        let bytes = postcard::to_stdvec(&self.fsm.save(&self.world).unwrap()).unwrap();
        let mut world = World::new();
        // Backwards, so that rows lie in another order than before.
        for old in self.game.entities.iter().rev().filter_map(|&e| self.world.entity(e).ok()) {
            let mut query = old.query::<(&Index, &Dice, &Name)>();
            let (&index, &dice, name) = query.get().unwrap();
            world.spawn_at(old.entity(), (index, dice, name.clone()));
            if old.has::<Oddity>() {
                world.insert_one(old.entity(), Oddity).unwrap();
            }
        }
        world.set_freelist(&self.world.freelist().collect::<Vec<_>>());
        self.world = world;
        self.fsm = machine(self.game.spec, setup);
        self.fsm.load(&mut self.world, &postcard::from_bytes::<Save>(&bytes).unwrap()).unwrap();
    }

    fn sights(&mut self) -> Vec<Sight> {
        let changes: Vec<_> = self.fsm.changes().collect();
        let sights =
            (0..self.game.entities.len()).map(|index| self.sight(index, &changes)).collect();
        self.faults.clear();
        sights
    }

    fn sight(&mut self, index: usize, changes: &[Change]) -> Sight {
        let handle = self.game.entities[index];
        let calls = mem::take(&mut self.game.minds.get_mut(&handle).unwrap().calls);
        let Ok(entity) = self.world.entity(handle) else {
            return Sight { calls, ..Sight::default() };
        };
        assert_eq!(entity.get::<&Index>().unwrap().0, index);
        assert_eq!(entity.get::<&Name>().unwrap().0, index.to_string());

        let game = &self.game;
        let states = self.fsm.inspect(&self.world, handle).unwrap_or_default().states;
        let faults = self.faults.iter().filter(|fault| fault.entity == Some(handle));
        let ix = |id| game.index(id);
        let changes = changes.iter().filter(|change| change.entity == handle);
        Sight {
            calls,
            exists: true,
            states: states.iter().map(|state| ix(state.0)).collect(),
            markers: types::markers(game.spec, entity),
            state: entity.get::<&Agent<Subject>>().map(|agent| ix(agent.state())),
            data: types::data(game.spec, entity),
            changes: changes.map(|it| (it.from.map(ix), it.to.map(ix), it.cause)).collect(),
            faults: faults.map(|fault| fault.kind.clone()).collect(),
        }
    }
}
