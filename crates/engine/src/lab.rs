//! What the frontier, routing and contamination labs share, so that one link format, one run file,
//! one command and one worker serve them all.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::formats::{Recording, RunFile};
use crate::llm::Source;
use crate::{Result, Services, Store};

/// Only the engine's own experiments are labs, so the trait can grow.
pub(crate) mod sealed {
    pub trait Sealed {}
}

/// An experiment: the one value that the link, the file, the form and the command all carry.
pub trait Lab:
    sealed::Sealed + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The preset's name, and the `lab` field of its JSON.
    const NAME: &'static str;
    type Report: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What a finished run keeps besides its report.
    type Detail;

    /// The preset, which the recording covers.
    fn recorded(recording: &Recording) -> Self;

    /// Experiments that between them ask for all that a recording should hold.
    fn to_record(recording: &Recording) -> Vec<Self>;

    /// The files of the recording that it draws on.
    fn pack_names(&self, recording: &Recording) -> Vec<String> {
        recording.lab_pack_names(Self::NAME)
    }

    /// The hash of the recording that it draws on, which even a live run may.
    fn recording(&self) -> Option<String> {
        self.source().recording()
    }

    fn source(&self) -> &Source;

    /// Those that it asks besides the source's own.
    fn other_models(&self) -> Vec<String> {
        Vec::new()
    }

    fn use_source(&mut self, source: Source);

    fn validate(&self) -> Result<()>;

    /// An upper bound on the calls to a model.
    fn most_calls(&self) -> u64;

    fn run(&self, services: Services<'_>) -> impl Future<Output = Result<Finished<Self>>> {
        self.run_after(None, services)
    }

    /// The same report, and sooner where the `earlier` run has parts that still hold.
    fn run_after(
        &self,
        earlier: Option<&Finished<Self>>,
        services: Services<'_>,
    ) -> impl Future<Output = Result<Finished<Self>>>;
}

pub struct Finished<T: Lab> {
    pub report: T::Report,
    pub(crate) experiment: T,
    pub(crate) used: Store,
    pub(crate) detail: T::Detail,
}

impl<T: Lab> Finished<T> {
    pub fn experiment(&self) -> &T {
        &self.experiment
    }

    /// What is needed to replay it, and nothing else.
    pub fn run_file(&self) -> String {
        RunFile::write_lab(&self.experiment, &self.used, Some(&self.report))
    }
}

/// All that the lab's recorded experiments draw on.
pub async fn record_lab<T: Lab>(recording: &Recording, services: Services<'_>) -> Result<Store> {
    let need = Store::default();
    for experiment in T::to_record(recording) {
        need.absorb(experiment.run(services).await?.used);
    }
    need.refuse_failures()?;
    Ok(need)
}
