//! Masquerade's science. It knows no DOM, network, clock or file: the page and the command hand
//! those in through [`llm::Client`], [`embed::Embedder`] and [`Services`].
//!
//! Results repeat on every platform: one portable generator, sums in a fixed order, no
//! floating-point function but `sqrt` and those of `libm`, and nothing that depends on the order of replies.

mod comparison;
pub mod contamination;
pub mod designers;
pub mod embed;
mod error;
pub mod formats;
mod key;
mod lab;
mod learn;
mod ledger;
pub mod limits;
pub mod llm;
mod numbering;
pub mod perplexity;
mod random;
pub mod routing;
mod scheduler;
mod stats;
mod store;
pub mod tasks;
pub mod team;
#[cfg(test)]
mod testing;
mod text;
mod thinking;
pub mod topology;

pub use comparison::{Compared, Comparison, compare};
pub use error::{Error, Result};
pub use lab::{Finished, Lab, record_lab};
pub use scheduler::{Event, Progress, Services, Stage};
pub use stats::{Correlation, Estimate, PermutationTest};
pub use store::Store;
pub use text::{Phrase, shared_phrases};
