//! A system's logs, with its team files.

use std::path::PathBuf;

use anyhow::Result;
use masquerade_engine::formats::import::System;
use masquerade_engine::formats::{Traces, read_logs};

use super::files;
use crate::print;

#[derive(clap::Args)]
pub struct Logs {
    /// OpenTelemetry spans as JSON, or JSON Lines of {"task": …, "agents": [{"role": …, "output": …}], "edges": [[0, 1]], "team": …}
    traces: PathBuf,
    /// The team, in any format that `import` reads; may be repeated. This confirms that its edges say
    /// who reads whom, for runs whose logs do not
    #[arg(long, value_name = "FILE")]
    team: Vec<PathBuf>,
    /// Believe the team's edges even where the logs show others
    #[arg(long, requires = "team")]
    trust_team: bool,
}

impl Logs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.team.iter().chain([&self.traces])
    }

    /// Also gives notes on how they were read, which it has printed.
    pub fn read(&self, needs_edges: bool) -> Result<(Traces, Option<System>, Vec<String>)> {
        let bytes = files::bytes_of(&self.traces)?;
        let (mut traces, mut notes) = read_logs((&self.traces.display().to_string(), &bytes))?;
        let team = (!self.team.is_empty()).then(|| files::read_system(&self.team)).transpose()?;
        if let Some(team) = team.as_ref().filter(|_| needs_edges) {
            let assumed;
            (traces, assumed) = if self.trust_team { traces.without_edges() } else { traces }
                .with_edges_of(team)?;
            notes.extend([team.warnings.clone(), assumed].concat());
        }
        notes.iter().for_each(|note| print::warn(note));
        Ok((traces, team, notes))
    }
}
