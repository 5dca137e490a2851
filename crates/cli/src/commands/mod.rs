//! One module for each subcommand.

pub mod audit;
pub mod design;
pub mod embed;
pub mod grade;
pub mod phantom;
pub mod record;
pub mod run;
mod settings;
mod study;
pub mod tasks;
pub mod train;
