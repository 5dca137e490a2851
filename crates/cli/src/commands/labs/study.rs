//! `masquerade run`, for a study of the paper's evaluation.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use masquerade_experiment::{Finished, Lab};
use masquerade_topology::Tasks;
use masquerade_topology::designers::{Designer, Weights};
use masquerade_topology::study::{Benchmark, Import, Part, Preset, Report, Study, Suite, Teams};

use super::command::Command;
use super::settings::Settings;
use super::study_tables;
use crate::choices::designer;
use crate::host::columns::Columns;
use crate::host::{benchmarks, files};
use crate::print::{self, Output};

/// A reply with its vectors takes a kilobyte or more.
const CALLS_A_FILE: u64 = 100_000;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "study")]
#[command(next_help_heading = "Changes to a study")]
pub struct Flags {
    /// mmlu, gsm8k, svamp, humaneval or everyday; may be repeated. With a file or folder, nothing
    /// is downloaded
    #[arg(long, value_name = "NAME[=PATH]")]
    benchmark: Vec<String>,
    /// The designers, with commas between
    #[arg(long, value_delimiter = ',', value_parser = designer())]
    designer: Vec<Designer>,
    /// How often the attacker sends each query
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// A designer's weights from `masquerade train`; may be repeated
    #[arg(long, value_name = "FILE")]
    weights: Vec<PathBuf>,
    /// Write what the attacker saw in each row of the table
    #[arg(long, value_name = "FILE")]
    pub export_traces: Option<PathBuf>,
    /// Add another attacker's scores for those traces, or another defence's rewriting of them; may
    /// be repeated
    #[arg(long, value_name = "FILE")]
    import: Vec<PathBuf>,
    /// Run the model's code on this machine, in a limited child process, to grade code tasks
    #[arg(long)]
    pub run_code: bool,
}

impl Flags {
    /// The files and folders that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let own = self.benchmark.iter().filter_map(|named| named.split_once('='));
        let others = self.weights.iter().chain(&self.import).map(PathBuf::as_path);
        own.map(|(_, path)| Path::new(path)).chain(others)
    }

    /// `defaults` are the benchmarks to download, unless the flags name others.
    fn apply(&self, study: &mut Study, defaults: &[Benchmark], shared: &Settings) -> Result<()> {
        let mut suites: Vec<_> =
            self.benchmark.iter().map(|named| suite(named)).collect::<Result<_>>()?;
        if let Some(path) = &shared.tasks {
            suites.push(Suite::new(Benchmark::Own, benchmarks::read(path, &shared.columns)?));
        }
        if suites.is_empty() {
            suites = defaults.iter().map(|one| suite(one.title())).collect::<Result<_>>()?;
        }
        let is_chosen = !suites.is_empty();
        if is_chosen {
            study.suites = suites;
        }
        if let Some(limit) = shared.limit.or(is_chosen.then_some(Suite::DEFAULT_TASKS)) {
            study.suites.iter_mut().for_each(|suite| suite.tasks.truncate(limit));
        }

        if !self.designer.is_empty() {
            study.teams = Teams::Designed(self.designer.clone());
        }
        study.repeats = self.repeats.unwrap_or(study.repeats);
        for path in &self.weights {
            study.use_weights(files::read(path, Weights::read)?);
        }
        for path in &self.import {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            study.use_import(files::read(path, |bytes| Import::read(&name, bytes))?);
        }
        Ok(())
    }
}

impl Command for Study {
    type Flags = Flags;

    fn adjust(&mut self, flags: &Flags, shared: &Settings, preset: Option<&str>) -> Result<()> {
        // Live, a preset has the paper's settings and benchmarks.
        let is_live = self.source.recording().is_none();
        let place = Self::PRESETS.iter().position(|one| is_live && Some(one.0) == preset);
        let preset = place.map(|place| Preset::ALL[place]);
        if let Some(preset) = preset {
            *self = preset.live(self.source.clone());
        }
        shared.apply_to_study(self)?;
        flags.apply(self, preset.map_or(&[], Preset::benchmarks), shared)?;
        if is_live && self.most_calls() > CALLS_A_FILE {
            print::warn(
                "its --record file may pass 200 MB, and could not then be resumed; run one benchmark at a time",
            );
        }
        if !flags.run_code && self.has(Part::Table) && self.suites.iter().any(Suite::has_code) {
            print::warn("without --run-code, code that has no saved verdict is not graded");
        }
        Ok(())
    }

    fn output(&self, report: &Report, _: &Flags) -> Result<Output> {
        Output::new(report, study_tables::report(report, self))
    }

    fn export(finished: &Finished<Self>, flags: &Flags) -> Result<()> {
        let Some(path) = &flags.export_traces else { return Ok(()) };
        files::replace(path, finished.experiment.traces(&finished.detail).as_bytes())
    }
}

fn suite(named: &str) -> Result<Suite> {
    let (name, path) =
        named.split_once('=').map_or((named, None), |(name, path)| (name, Some(path)));
    let mut known = Benchmark::PUBLIC.iter().chain(&[Benchmark::Everyday]);
    let benchmark = *known.find(|known| known.title().eq_ignore_ascii_case(name)).with_context(|| {
        format!("there is no benchmark {name:?}; choose from mmlu, gsm8k, svamp, humaneval and everyday, or use --tasks")
    })?;
    let tasks = match (benchmark, path) {
        (Benchmark::Everyday, None) => return Ok(Suite::everyday(Tasks::BUILT_IN)),
        (Benchmark::Everyday, _) => bail!("the everyday tasks are built in, and take no file"),
        (_, Some(path)) => benchmarks::read(Path::new(path), &Columns::default())?,
        (_, None) => benchmarks::download(benchmark)?,
    };
    Ok(Suite::new(benchmark, tasks))
}
