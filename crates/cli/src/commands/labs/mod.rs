//! `masquerade run` and `masquerade record`, for every [`Lab`].

mod contamination;
mod frontier;
mod routing;

use anyhow::{Result, ensure};
use masquerade_engine::contamination::Contamination;
use masquerade_engine::formats::{Recording, RunFile, read_lab_link, write_lab_link};
use masquerade_engine::routing::Routing;
use masquerade_engine::topology::frontier::Frontier;
use masquerade_engine::{Lab, Store, record_lab};

use super::run::{Args, link_hint};
use super::study;
use crate::host::recordings;
use crate::host::session::Session;
use crate::print::Output;

/// Each lab's own flags.
#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct Flags {
    #[command(flatten)]
    frontier: frontier::Flags,
    #[command(flatten)]
    pub routing: routing::Flags,
    #[command(flatten)]
    contamination: contamination::Flags,
}

/// With its name.
type Preset<T> = (&'static str, fn(&Recording) -> T);

/// What the command adds to a lab.
trait Command: Lab {
    /// The first is [`Lab::recorded`].
    const PRESETS: &'static [Preset<Self>] = &[(Self::NAME, Self::recorded)];

    /// Whether any of its own flags is set.
    fn has_flags(flags: &Flags) -> bool;
    fn adjust(&mut self, args: &Args) -> Result<()>;
    fn output(&self, report: &Self::Report, args: &Args) -> Result<Output>;
}

pub enum Origin<'a> {
    Preset(&'a str),
    Link(&'a str),
    File(&'a RunFile),
}

/// A lab with its type put away, so that it can be found by name.
pub struct Entry {
    pub name: &'static str,
    pub presets: Vec<&'static str>,
    has_flags: fn(&Flags) -> bool,
    pub run: fn(Origin, &Args, Session) -> Result<Output>,
    /// The files that its recording draws on.
    pub pack_names: fn(&Recording) -> Vec<String>,
    pub record: fn(&Recording, &Session) -> Result<Store>,
}

pub fn all() -> Vec<Entry> {
    vec![entry::<Frontier>(), entry::<Routing>(), entry::<Contamination>()]
}

pub fn named(name: Option<&str>) -> Option<Entry> {
    all().into_iter().find(|entry| Some(entry.name) == name)
}

/// A flag that would do nothing is more likely a mistake than not.
pub fn refuse_other_flags(lab: &str, args: &Args) -> Result<()> {
    for other in all().iter().filter(|entry| entry.name != lab) {
        ensure!(
            !(other.has_flags)(&args.labs),
            "one of these flags is only for `run {}`",
            other.name
        );
    }
    ensure!(
        lab == "study" || args.study == study::Flags::default(),
        "the flags under \"Changes to a study\" in --help need a study, such as `main-table`"
    );
    Ok(())
}

fn entry<T: Command>() -> Entry {
    Entry {
        name: T::NAME,
        presets: T::PRESETS.iter().map(|(name, _)| *name).collect(),
        has_flags: T::has_flags,
        run: run::<T>,
        pack_names: |recording| T::recorded(recording).pack_names(recording),
        record: |recording, session| {
            session.perform(async |services| record_lab::<T>(recording, services).await)
        },
    }
}

fn run<T: Command>(origin: Origin, args: &Args, mut session: Session) -> Result<Output> {
    refuse_other_flags(T::NAME, args)?;
    let mut experiment: T = match origin {
        Origin::Preset(name) => {
            let (_, preset) =
                T::PRESETS.iter().find(|preset| preset.0 == name).unwrap_or(&T::PRESETS[0]);
            preset(&recordings::manifest(Recording::CURRENT)?)
        }
        Origin::Link(link) => read_lab_link(link)?,
        Origin::File(file) => file.lab()?,
    };
    experiment.adjust(args)?;
    experiment.validate()?;
    // Even a live run may need the recording's vectors and outcomes.
    if let Some(recording) = args.recording(experiment.recording())? {
        recordings::load_packs(&session.store, experiment.pack_names(&recording))?;
    }
    if let Some(source) = session.source.clone() {
        experiment.use_source(source);
    }

    session.begin(|store| RunFile::write_lab(&experiment, store, None))?;
    let finished = session.perform(async |services| experiment.run(services).await)?;
    session.finish(|store| RunFile::write_lab(&experiment, store, Some(&finished.report)))?;
    let mut output = experiment.output(&finished.report, args)?;
    output.lines.extend(link_hint(write_lab_link(&experiment)));
    Ok(output)
}
