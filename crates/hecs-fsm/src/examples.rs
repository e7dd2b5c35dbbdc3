//! The surroundings of the short examples in the reference, which a reader does not see.

/// A doc test: of the state `s` of a chart with these markers and messages, or of a `running` guard.
macro_rules! example {
    (state: $code:literal) => {
        example!(
            "# Chart::<Guard>::builder().state::<Patrolling>(|s| {",
            $code,
            "# }).state::<Chasing>(|_| {}).state::<Mining>(|s| { s.data(|_| Claim(Entity::DANGLING)); }).build()?;"
        )
    };
    (running: $code:literal) => {
        example!(
            "# let mut guards = Fsm::new(Chart::<Guard>::builder().cloneable::<(Spotted,)>()
# .state::<Patrolling>(|s| { s.on::<Spotted>().to::<Chasing>(); }).state::<Chasing>(|_| {}).build()?);
# let mut world = hecs::World::new(); let guard = world.spawn((Start::<Guard>::default(),));
# guards.tick(&mut world, &mut (), Duration::ZERO)?;",
            $code,
            ""
        )
    };
    ($before:literal, $code:literal, $after:literal) => {
        concat!(
            "\n```
# use hecs::Entity; use hecs_fsm::*; use std::time::Duration;
# struct Guard; impl Machine for Guard { type Context<'a> = (); }
# #[derive(Default)] struct Patrolling; #[derive(Default)] struct Chasing;
# #[derive(Default)] struct Walking; #[derive(Default)] struct Looking;
# struct Mining; impl Marker for Mining { type Data = Claim; fn marker() -> Self { Self } }
# struct Claim(Entity); struct Node { is_taken: bool } struct Target(Entity);
# #[derive(Clone)] struct Position(f32); struct Health(i32); #[derive(Clone)] struct Spotted; struct Hit(i32);
# fn main() -> Result<(), Box<dyn std::error::Error>> {\n",
            $before,
            $code,
            "\n",
            $after,
            "\n# Ok(()) }\n```"
        )
    };
}
