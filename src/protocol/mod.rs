//! Messages between the pages and their workers.

pub mod audit;
pub mod lab;
pub mod lessons;
pub mod live;
pub mod nearby;
pub mod routing;
pub mod runs;
pub mod study;
pub mod topology;
mod upload;

pub use live::Terms;
use masquerade_core::Error;
use masquerade_models::Progress;
use serde::{Deserialize, Serialize};
pub use upload::Upload;

/// From the embedding worker, which is sent a list of texts.
#[derive(Serialize, Deserialize)]
pub enum Embedded {
    Downloading(Progress),
    Done { texts: Vec<String>, vectors: Result<Vec<Vec<f32>>, Error> },
}
