//! The one pipeline: any target, under any defences and either exposure, against any attackers.

mod evaluation;
mod mix;
mod publishing;
mod row;
#[cfg(test)]
mod tests;

pub(crate) use evaluation::{Evaluation, evaluate};
pub use mix::Exposure;
pub(crate) use mix::{Mix, Setting};
pub(crate) use publishing::{Episode, Trial, publish};
pub(crate) use row::Row;
