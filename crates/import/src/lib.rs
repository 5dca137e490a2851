//! Reads other tools' team files and logs into one [`System`].
//!
//! The crate knows nothing of the engine, and uses no file, network or clock.

mod agent_parts;
mod arrange;
mod draft;
mod error;
mod files;
mod json;
mod logs;
mod system;
mod teams;
mod text;
mod yaml;

pub use arrange::{Arranged, Cycles};
pub use error::Error;
pub use files::{Reader, is_protobuf, read};
pub use system::{Agent, Ends, Meaning, Run, System, Turn};

type Edge = (usize, usize);
