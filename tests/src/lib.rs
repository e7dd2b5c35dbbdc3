//! Tests of the public API, and a runner for statechart cases written in SCXML.

pub mod scxml;
