//! Reads other tools' team files and OpenTelemetry logs into one [`System`].
//!
//! The crate knows nothing of the engine, and uses no file, network or clock.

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
pub use files::read;
pub use system::{Agent, Ends, Meaning, Run, System, Turn};

type Edge = (usize, usize);
