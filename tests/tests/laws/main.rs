//! Seven laws that hold for every chart: a file of chosen inputs for each, and in `random` the
//! same laws over seeded charts and crowds.

#[path = "../model/charts/mod.rs"]
#[allow(dead_code, reason = "shared with the model, which uses the rest")]
mod charts;
#[macro_use]
#[path = "../library/game.rs"]
#[allow(unused, reason = "shared with the other tests, which use the rest")]
mod game;
mod tools;

mod batching;
mod data;
mod edges;
mod lives;
mod mail;
mod random;
mod saves;
mod time;
mod work;
