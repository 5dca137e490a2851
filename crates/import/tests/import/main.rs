//! The crate, tested through its public API.
#![cfg(test)]

mod arrange;
mod bad_input;
mod logs;
mod shapes;
mod teams;

use masquerade_import::{System, read_system};

fn read(files: &[(&str, &str)]) -> masquerade_core::Result<System> {
    read_system(&Vec::from_iter(files.iter().map(|&(name, text)| (name, text.as_bytes()))))
}

fn one(text: &str) -> System {
    read(&[("file", text)]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn ids(system: &System) -> Vec<&str> {
    system.agents.iter().map(|agent| agent.id.as_str()).collect()
}

/// The edges as sorted `from>to` pairs.
fn edges(system: &System) -> String {
    let ids = ids(system);
    let mut edges: Vec<_> =
        system.edges.iter().map(|&(from, to)| format!("{}>{}", ids[from], ids[to])).collect();
    edges.sort();
    edges.join(" ")
}
