//! One module for each subcommand.

pub mod audit;
pub mod embed;
pub mod grade;
pub mod phantom;
pub mod record;
pub mod run;
mod settings;
pub mod tasks;
