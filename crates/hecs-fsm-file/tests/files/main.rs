//! Chart files, through the public API.

mod edges;
mod editors;
mod events;
mod game;
mod limits;
mod mistakes;
mod parts;
mod states;
