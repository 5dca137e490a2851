//! Reads other tools' team files and logs into one [`System`].

mod agent_parts;
mod arrange;
mod draft;
mod error;
mod files;
mod json;
mod logs;
mod streams;
mod system;
mod teams;
mod text;
mod yaml;

pub use arrange::{Arranged, Cycles};
pub use error::Error;
pub use files::{Reader, is_protobuf, read};
pub use streams::{SystemReader, read_system};
pub use system::{Agent, Ends, Meaning, Run, System, Turn};

type Edge = (usize, usize);
