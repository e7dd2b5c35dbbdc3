//! The library's behaviour, through its public API.

#[macro_use]
mod game;

mod abuse;
mod arena;
mod batch_moves;
mod building;
mod debugging;
mod explaining;
mod faults;
mod hecs_facts;
mod leaving;
mod lifecycle;
mod loads;
mod mail;
mod ordering;
mod others;
mod pace;
mod relay;
mod save_corners;
mod save_edits;
mod save_formats;
mod save_values;
mod saves;
mod snapshots;
mod statecharts;
mod supplying;
mod swap_edits;
mod swaps;
mod timing;
mod tracking;
mod transitions;
mod unmarked;
mod waiting;
mod world_copies;
mod world_saves;
