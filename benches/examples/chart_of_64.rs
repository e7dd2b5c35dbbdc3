//! A whole program with a chart of 64 states. `build-time.sh` times its build.

use benches::ring;
use hecs_fsm::{Chart, Machine};

struct Walker;

impl Machine for Walker {
    type Context<'a> = ();
}

fn main() -> anyhow::Result<()> {
    ring::walk(ring::of_64(Chart::<Walker>::builder()))
}
