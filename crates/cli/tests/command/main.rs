//! The command, run as a user would run it.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod audit;
mod benchmarks;
mod contamination;
mod design;
mod embed;
mod files;
mod frontier;
mod guard;
mod guard_support;
mod import;
mod lessons;
mod mock_server;
mod probe;
mod protect;
mod real_logs;
mod routing;
mod run;
mod small_commands;
mod study;
mod support;
mod thinking;
mod verdicts;
