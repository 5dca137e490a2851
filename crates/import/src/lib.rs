//! Reads other tools' team files and logs into one [`System`].

mod agent_parts;
mod arrange;
mod draft;
mod files;
mod json;
mod limits;
mod logs;
mod streams;
mod system;
mod teams;
mod text;
mod yaml;

pub use arrange::{Arranged, Cycles};
pub use streams::{SystemReader, read_system};
pub use system::{Agent, Ends, Meaning, Run, System, Turn};
pub use teams::orders_in;

use masquerade_core::{Edge, Error, Result, bad_input, ensure};
