//! The topology lab: attackers that read a team's wiring from its text, and MIRAGE.
//!
//! experiment → plan → calls → exposed texts → scores → report

mod attackers;
mod audit;
mod cia;
mod defence;
mod evaluate;
mod experiment;
mod exposure;
mod features;
pub mod frontier;
mod inflection;
#[cfg(test)]
mod isolation;
mod key_agent;
mod leak;
#[cfg(test)]
mod live_tests;
mod lottery;
mod marks;
mod material;
mod phantom;
mod plan;
mod pooling;
mod protect;
mod ratio;
mod report;
mod run;
pub mod study;
mod superset;
#[cfg(test)]
mod tests;
mod trained;
mod view;

pub use attackers::Attacker;
pub use audit::{
    Audit, AuditOptions, AuditedRun, Conclusion, Excerpt, Finding, FindingKind, Gate, Part, Price,
    Recovered, RecoveredEdge, Reference, Remains, Screening, Severity, Sighting, Trial, Verdict,
    audit, read_baseline, screen,
};
pub use cia::Cia;
pub use defence::{Cures, Defence};
pub use evaluate::{Attack, AttackerMetrics, Metrics, Unit};
pub use experiment::{Experiment, Mirage, Tasks, View};
pub use leak::Pick;
pub use phantom::Phantoms;
pub use plan::RunPlan;
pub use pooling::Pooled;
pub use protect::{AnswerSource, Protection, protect};
pub use ratio::Ratio;
pub use report::{Condition, Report, RunSummary};
pub use run::{Outcome, preview, run};
pub use superset::{Coverage, record};
pub use view::{Evidence, Guess, RunView, Side};
