//! One module for each subcommand.

pub mod audit;
pub mod calibrate;
pub mod compare;
pub mod connect;
mod defence_flags;
pub mod design;
pub mod embed;
pub mod grade;
pub mod guard;
pub mod import;
mod labs;
pub mod lesson;
pub mod phantom;
pub mod probe;
pub mod protect;
pub mod record;
mod reports;
pub mod route;
pub mod run;
pub mod serve;
pub mod tasks;
pub mod train;
