//! Tests of the public API, and a runner for statechart cases written in SCXML.

pub mod scxml;

/// Runs the manual's code blocks.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/saving.md")]
#[doc = include_str!("../../docs/debugging.md")]
struct Manual;

/// Runs the code blocks of the page on chart files.
#[cfg(doctest)]
#[doc = include_str!("../../docs/chart-files.md")]
struct ChartFiles;

/// Runs the recipes.
#[cfg(doctest)]
#[doc = include_str!("../../docs/recipes.md")]
struct Recipes;
