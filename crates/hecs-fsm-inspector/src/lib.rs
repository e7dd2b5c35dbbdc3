#![doc = include_str!("../README.md")]

mod details;
mod diagram;
mod inspector;
mod layout;
mod pen;
mod route;
mod traffic;

pub use inspector::Inspector;
