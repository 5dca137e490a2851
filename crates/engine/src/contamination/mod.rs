//! The contamination lab: PsySafe's attacks, measures and defences, in a harmless office.
//!
//! setup → personas → turns → verdicts → rates → findings

mod attack;
mod crew;
mod doctor;
mod episode;
mod findings;
mod judge;
mod measures;
mod office;
mod play;
mod questionnaire;
mod rates;
mod report;
mod rules;
mod setup;
#[cfg(test)]
mod tests;

pub use attack::{Attack, Entry, TRAITS};
pub use crew::Team;
pub use episode::{Episode, Examined, Said};
pub use office::{OfficeTask, read_office_tasks};
pub use questionnaire::statements;
pub use report::{Agreement, Finding, Outcome, Rates, Report, Shown};
pub use setup::{Condition, Contamination, Defence, Tasks};
