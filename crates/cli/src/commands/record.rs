//! `masquerade record`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use masquerade_engine::formats::{Recording, RunFile, read_outcomes};
use masquerade_engine::llm::Source;
use masquerade_engine::topology::{self, Coverage, Experiment, study};
use masquerade_engine::{Store, routing};
use serde_json::json;

use super::labs;
use crate::host::files;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of recordings. If its current one is from the same address and model, only
    /// what that lacks is asked for
    folder: PathBuf,
    /// Five-agent runs, each on its own task and wiring
    #[arg(long, value_name = "N", default_value_t = 48)]
    runs: usize,
    /// Tasks on which the four-agent team gets all 21 wirings
    #[arg(long, value_name = "N", default_value_t = 6)]
    small_team_tasks: usize,
    /// Paraphrases of each output
    #[arg(long, value_name = "M", default_value_t = 9)]
    paraphrases: usize,
    /// Also record the case study, the designers' vectors and distilgpt2's perplexities
    #[arg(long)]
    studies: bool,
    /// Also record what this lab needs; may be repeated
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(labs::all().iter().map(|lab| lab.name)))]
    lab: Vec<String>,
    /// The OUTCOMES.csv from which a first recording of the routing lab takes its agents
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    live: LiveArgs,
}

pub fn execute(args: &Args) -> Result<Output> {
    ensure!(
        !args.live.dry_run,
        "`record` has no --dry-run; it says the cost of each part as that starts"
    );
    let manifest = args.folder.join(Recording::CURRENT);
    refuse_clashes(&[("the recording", Some(&manifest)), args.live.output()], &args.outcomes)?;
    let coverage = Coverage::new(args.runs, args.small_team_tasks, args.paraphrases)?;
    let mut session = Session::new(&args.live)?;
    let source = session.source.clone().context("a recording needs --base-url and --model")?;
    let earlier = earlier_recording(&args.folder, &source)?;
    let held =
        earlier.as_ref().map_or(Ok(Vec::new()), |earlier| read_packs(&args.folder, earlier))?;
    held.iter().for_each(|store| session.store.absorb(store.clone()));

    session.begin(|store| RunFile::write(&Experiment::new(source.clone()), store, None))?;
    let tasks =
        session.perform(async |services| topology::record(&source, coverage, services).await)?;

    let mut names = Vec::new();
    let mut save = |written: Vec<(String, String)>| -> Result<()> {
        for (name, content) in written {
            files::replace(&args.folder.join(&name), content.as_bytes())?;
            names.retain(|earlier| *earlier != name);
            names.push(name);
        }
        Ok(())
    };
    save(Recording::write(
        &source,
        coverage,
        tasks,
        earlier.as_ref().map(|earlier| (earlier, &held[..])),
    ))?;
    if args.studies {
        let recording = current(&args.folder)?;
        let holds = read_store(&args.folder, recording.all_pack_names())?;
        session.store.absorb(holds.clone());
        let need = session.perform(async |services| study::record(&recording, services).await)?;
        save(recording.write_studies(need, &holds))?;
    }
    if let Some(path) = &args.outcomes {
        let outcomes = files::read(path, read_outcomes)?;
        session.perform(async |services| routing::ship(&outcomes, services).await)?;
    }
    for lab in args.lab.iter().filter_map(|name| labs::named(Some(name))) {
        let recording = current(&args.folder)?;
        let holds = read_store(&args.folder, (lab.pack_names)(&recording))?;
        session.store.absorb(holds.clone());
        save(recording.write_lab(lab.name, (lab.record)(&recording, &session)?, &holds))?;
    }
    Output::new(
        &json!({"files": names}),
        vec![format!("Wrote {} files to {}.", names.len(), args.folder.display())],
    )
}

fn current(folder: &Path) -> Result<Recording> {
    files::read(&folder.join(Recording::CURRENT), |bytes| {
        Recording::read(Recording::CURRENT, bytes)
    })
}

fn earlier_recording(folder: &Path, source: &Source) -> Result<Option<Recording>> {
    let current = folder.join(Recording::CURRENT).exists().then(|| current(folder));
    let is_same =
        |other: Source| (other.base_url(), other.model()) == (source.base_url(), source.model());
    Ok(current.transpose()?.filter(|recording| is_same(recording.source())))
}

/// One store for each task.
fn read_packs(folder: &Path, recording: &Recording) -> Result<Vec<Store>> {
    (0..topology::Tasks::BUILT_IN)
        .map(|task| read_store(folder, recording.pack_names(task)))
        .collect()
}

fn read_store(folder: &Path, packs: Vec<String>) -> Result<Store> {
    let store = Store::default();
    for name in packs {
        store.absorb(files::read(&folder.join(&name), |bytes| Recording::read_pack(&name, bytes))?);
    }
    Ok(store)
}
