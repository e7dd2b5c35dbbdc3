//! Races hecs-fsm against other ways to run state machines. `docs/performance.md` has the method
//! and the results.

pub mod cycle;
pub mod game;
pub mod heap;
pub mod race;
pub mod report;
pub mod ring;
pub mod table;
pub mod threads;
pub mod workers;
