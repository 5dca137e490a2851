//! An experiment of any lab.

use masquerade_core::{Asset, Kit, Result};
use masquerade_models::{Scheduler, Services, Source, Store};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Recording;

/// A ready-made experiment that a recording covers, with its name.
pub type Preset<T> = (&'static str, fn(&Recording) -> T);

/// An experiment: the one value that the link, the file, the form and the command all carry.
pub trait Lab: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The `lab` field of its JSON.
    const NAME: &'static str;
    const PRESETS: &'static [Preset<Self>] = &[(Self::NAME, Self::recorded)];
    /// The data that its requests are made from.
    const ASSETS: &'static [&'static Asset];
    /// The last release whose methods changed this lab's figures.
    const SCORED_SINCE: &'static str = "0.1.0";
    type Report: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What a finished run keeps besides its report.
    type Detail;

    /// The one that its page opens on.
    fn recorded(recording: &Recording) -> Self;

    /// Experiments that between them ask for all that a recording should hold.
    fn to_record(recording: &Recording) -> Vec<Self> {
        vec![Self::recorded(recording)]
    }

    /// The files of the recording that it draws on.
    fn pack_names(&self, recording: &Recording) -> Vec<String> {
        recording.lab_pack_names(Self::NAME)
    }

    /// The hash of the recording that it draws on, which even a live run may.
    fn recording(&self) -> Option<String> {
        self.source().recording()
    }

    fn source(&self) -> &Source;

    fn use_source(&mut self, source: Source);

    /// Those that it asks besides the source's own.
    fn other_models(&self) -> Vec<String> {
        Vec::new()
    }

    fn validate(&self) -> Result<()>;

    /// Whether parts of a run of `earlier` still hold.
    fn builds_on(&self, _earlier: &Self) -> bool {
        false
    }

    /// Its work, once it is known to be valid. It builds on any `earlier` run.
    fn perform(
        &self,
        earlier: Option<&Finished<Self>>,
        scheduler: &Scheduler<'_>,
    ) -> impl Future<Output = Result<(Self::Report, Self::Detail)>>;

    fn run(&self, services: Services<'_>) -> impl Future<Output = Result<Finished<Self>>> {
        self.run_after(None, services)
    }

    /// The same report, and sooner where the `earlier` run has parts that still hold.
    fn run_after(
        &self,
        earlier: Option<&Finished<Self>>,
        services: Services<'_>,
    ) -> impl Future<Output = Result<Finished<Self>>> {
        async move {
            self.validate()?;
            let (scheduler, kit) = (Scheduler::new(services), services.kit.select(Self::ASSETS));
            let earlier = earlier.filter(|one| one.kit == kit && self.builds_on(&one.experiment));
            earlier.iter().for_each(|earlier| scheduler.used.absorb(earlier.used.clone()));
            let (report, detail) = self.perform(earlier, &scheduler).await?;
            Ok(Finished { experiment: self.clone(), report, detail, kit, used: scheduler.used })
        }
    }
}

pub struct Finished<T: Lab> {
    pub experiment: T,
    pub report: T::Report,
    pub detail: T::Detail,
    pub kit: Kit,
    /// The replies and vectors that it drew on.
    pub used: Store,
}
