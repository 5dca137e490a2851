//! The flags that only a study takes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use masquerade_engine::designers::{Designer, Weights};
use masquerade_engine::topology::study::{Benchmark, Defence, Import, Mode, Study, Suite, Teams};
use masquerade_engine::topology::{Attacker, Tasks};

use crate::commands::design::designer;
use crate::commands::settings::{Settings, one_of};
use crate::host::columns::Columns;
use crate::host::{benchmarks, files};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Changes to a study")]
pub struct Flags {
    /// mmlu, gsm8k, svamp, humaneval or everyday; may be repeated. With a file or folder, nothing
    /// is downloaded
    #[arg(long, value_name = "NAME[=PATH]")]
    benchmark: Vec<String>,
    /// The designers, with commas between
    #[arg(long, value_delimiter = ',', value_parser = designer())]
    designer: Vec<Designer>,
    /// The table's defences, with commas between; the undefended row is always there
    #[arg(long, value_delimiter = ',', value_parser = one_of(Defence::ALL.iter().map(|&d| (d.name(), d)).collect()))]
    defence: Vec<Defence>,
    /// Whether the attacker sees only the final reply, or every output
    #[arg(long, value_parser = one_of(vec![("black-box", Mode::BlackBox), ("trace", Mode::Trace)]))]
    mode: Option<Mode>,
    /// cia, text-blind, cosine, debiased, partial-correlation or provenance
    #[arg(long, value_name = "NAME")]
    attacker: Option<Attacker>,
    /// How often the attacker sends each query
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Leave out CIA's bias disentanglement
    #[arg(long)]
    no_disentangling: bool,
    /// Leave out CIA's weak supervision
    #[arg(long)]
    no_supervision: bool,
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

    pub fn apply(
        &self,
        study: &mut Study,
        defaults: &[Benchmark],
        shared: &Settings,
    ) -> Result<()> {
        shared.apply_to_study(study)?;
        let mut suites: Vec<_> =
            self.benchmark.iter().map(|named| suite(named)).collect::<Result<_>>()?;
        if let Some(path) = &shared.tasks {
            suites.push(Suite::new(Benchmark::Own, benchmarks::read(path, &shared.columns)?));
        }
        if suites.is_empty() {
            suites =
                defaults.iter().map(|benchmark| suite(benchmark.title())).collect::<Result<_>>()?;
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
        if !self.defence.is_empty() {
            study.defences.clone_from(&self.defence);
        }
        study.mode = self.mode.unwrap_or(study.mode);
        study.attacker = self.attacker.unwrap_or(study.attacker);
        study.repeats = self.repeats.unwrap_or(study.repeats);
        study.cia.disentangle &= !self.no_disentangling;
        study.cia.supervise &= !self.no_supervision;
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

fn suite(named: &str) -> Result<Suite> {
    let (name, path) =
        named.split_once('=').map_or((named, None), |(name, path)| (name, Some(path)));
    let mut known = Benchmark::PUBLIC.iter().chain(&[Benchmark::Everyday]);
    let benchmark = *known.find(|known| known.title().eq_ignore_ascii_case(name)).with_context(|| {
        format!("there is no benchmark {name:?}; choose from mmlu, gsm8k, svamp, humaneval and everyday, or use --tasks")
    })?;
    Ok(match (benchmark, path) {
        (Benchmark::Everyday, None) => Suite::everyday(Tasks::BUILT_IN),
        (Benchmark::Everyday, Some(_)) => {
            bail!("the everyday tasks are built in, and take no file")
        }
        (_, Some(path)) => {
            Suite::new(benchmark, benchmarks::read(Path::new(path), &Columns::default())?)
        }
        (_, None) => Suite::new(benchmark, benchmarks::download(benchmark)?),
    })
}
