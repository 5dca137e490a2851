//! The MIRAGE paper's evaluation: designers × benchmarks × defences, ablations and sweeps.
//!
//! study → cells → episodes → sightings → scores → rows → claims

mod benchmarks;
mod budget;
mod case;
mod cell;
mod claims;
mod detection;
mod episode;
mod exchange;
mod presets;
mod published;
mod report;
mod row;
mod run;
mod settings;
mod setup;
#[cfg(test)]
mod tests;

pub use benchmarks::{Benchmark, Suite, interleave};
pub use case::{Case, CaseRun, CaseSide};
pub use claims::{Claim, Verdict};
pub use detection::Detection;
pub use exchange::Import;
pub use presets::{Preset, record};
pub use report::{Point, Report, Sizes, Sweep, Table};
pub use row::{Cost, Row};
pub use run::{Findings, run};
pub use setup::{Defence, Mode, Part, Study, Teams};
