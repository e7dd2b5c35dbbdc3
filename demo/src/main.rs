//! A small stealth game whose guards and screens run on hecs-fsm.

mod camera;
mod controls;
mod draw;
mod history;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod play;
mod screens;
mod session;
mod stopwatch;
mod view;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    native::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    web::main();
}
