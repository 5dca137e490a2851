//! What the command adds to a lab.

use anyhow::Result;
use masquerade_experiment::{Finished, Lab};

use super::settings::Settings;
use crate::print::Output;

pub trait Command: Lab {
    type Flags: Default + PartialEq;

    /// `preset` names the one that this is, if any. Any live model is in place already.
    fn adjust(
        &mut self,
        flags: &Self::Flags,
        settings: &Settings,
        preset: Option<&str>,
    ) -> Result<()>;

    fn output(&self, report: &Self::Report, flags: &Self::Flags) -> Result<Output>;

    /// Writes any files that the flags ask for.
    fn export(_: &Finished<Self>, _: &Self::Flags) -> Result<()> {
        Ok(())
    }
}
