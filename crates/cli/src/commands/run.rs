//! `masquerade run`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use masquerade_engine::Store;
use masquerade_engine::formats::{
    Recording, RunFile, is_study_link, lab_of_link, read_link, read_study_link, write_link,
};
use masquerade_engine::topology::study::Preset;
use masquerade_engine::topology::{self, Experiment, Report};

use super::labs::{self, Origin};
use super::settings::Settings;
use super::study;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::host::{benchmarks, files, recordings};
use crate::print::{self, Output};

/// A longer link is of no use in a terminal.
const LONGEST_PRINTED_LINK: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    /// A run file, an experiment file, a link, or a preset: topology, frontier, pooling, routing, contamination, or the studies case-study,
    /// main-table, ablations, sweeps, perplexity, designs and paper
    #[arg(value_name = "FILE|LINK|PRESET")]
    target: String,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub study: study::Flags,
    #[command(flatten)]
    pub labs: labs::Flags,
}

pub fn execute(args: &Args) -> Result<Output> {
    args.check_outputs()?;
    let (session, target) = (Session::new(&args.live)?, &args.target);
    let (path, preset) = (Path::new(target), Preset::ALL.iter().find(|p| p.name() == target));
    let is_link = target.contains('#') || target.contains("://") || target.starts_with("v1.");
    let lab_of_preset = labs::all().into_iter().find(|lab| lab.presets.contains(&target.as_str()));
    if let Some(lab) = lab_of_preset.filter(|_| !path.is_file()) {
        return (lab.run)(Origin::Preset(target), args, session);
    }
    if let Some(lab) = labs::named(lab_of_link(target).as_deref()) {
        return (lab.run)(Origin::Link(target), args, session);
    }
    let experiment = match preset {
        _ if target == "topology" => {
            Experiment::recorded(&recordings::manifest(Recording::CURRENT)?)
        }
        Some(&preset) if !path.is_file() => return study::preset(preset, args, session),
        _ if path.exists() => {
            let mut file = files::read(path, RunFile::read)?;
            // A live run goes on from its --record file, which may have mended this one's failures.
            let take = if session.source.is_some() { Store::fill_from } else { Store::absorb };
            take(&session.store, std::mem::take(&mut file.store));
            if let Some(lab) = labs::named(file.lab_name()) {
                return (lab.run)(Origin::File(&file), args, session);
            }
            if let Some(name) = file.lab_name().filter(|name| !["topology", "study"].contains(name))
            {
                bail!("{target} is for a lab named {name:?}, which this Masquerade does not have");
            }
            if let Some(study) = file.study {
                return study::execute(study, &[], args, session);
            }
            file.experiment.with_context(|| format!("{target} holds replies but no experiment"))?
        }
        _ if is_study_link(target) == Some(true) => {
            return study::execute(read_study_link(target)?, &[], args, session);
        }
        _ if is_link => read_link(target)?,
        _ => {
            let of_labs = labs::all().into_iter().flat_map(|lab| lab.presets);
            let names: Vec<_> =
                of_labs.chain(Preset::ALL.iter().map(|preset| preset.name())).collect();
            bail!(
                "{target} is not a file, a link or a preset; the presets are topology, {}",
                names.join(", ")
            )
        }
    };
    run_experiment(experiment, args, session)
}

fn run_experiment(mut experiment: Experiment, args: &Args, mut session: Session) -> Result<Output> {
    labs::refuse_other_flags("topology", args)?;
    args.settings.apply(&mut experiment)?;
    experiment.source = session.source.clone().unwrap_or(experiment.source);
    experiment.validate()?;
    if let Some(recording) = args.recording(experiment.source.recording())? {
        let names = (0..experiment.tasks.count()).flat_map(|task| recording.pack_names(task));
        recordings::load_packs(&session.store, names)?;
    }

    session.begin(|store| RunFile::write(&experiment, store, None))?;
    let outcome = session.perform(async |services| topology::run(&experiment, services).await)?;
    session.finish(|store| RunFile::write(&experiment, store, Some(outcome.report())))?;
    let mut lines = describe(outcome.report(), &experiment);
    lines.extend(link_hint(write_link(&experiment)));
    Output::new(outcome.report(), lines)
}

impl Args {
    fn check_outputs(&self) -> Result<()> {
        let Settings { tasks, graph, .. } = &self.settings;
        let named = [tasks, graph, &self.labs.routing.outcomes].into_iter().flatten();
        let inputs = named.map(|path| &**path).chain(self.study.inputs());
        let inputs = inputs.flat_map(|path| benchmarks::files(path).unwrap_or_default());
        let traces = ("--export-traces", self.study.export_traces.as_deref());
        refuse_clashes(&[traces, self.live.output()], inputs)?;
        // A run file may be its own --record, which is how it goes on.
        refuse_clashes(&[traces], Some(Path::new(&self.target)).filter(|path| path.is_file()))
    }

    /// The shipped recording with this hash.
    pub fn recording(&self, hash: Option<String>) -> Result<Option<Recording>> {
        let manifest = |hash: String| recordings::manifest(&Recording::manifest_name(&hash));
        match hash.map(manifest) {
            // A run file carries its own replies.
            Some(Err(_)) if Path::new(&self.target).is_file() => Ok(None),
            found => found.transpose(),
        }
    }
}

pub fn link_hint(link: masquerade_engine::Result<String>) -> Vec<String> {
    let hint = "\nTo open it in the page, add this to the page's address:";
    let link = link.ok().filter(|link| link.len() <= LONGEST_PRINTED_LINK);
    link.map(|link| vec![hint.into(), format!("#{link}")]).unwrap_or_default()
}

fn describe(report: &Report, experiment: &Experiment) -> Vec<String> {
    let origin = if report.recording.is_some() { "recorded from" } else { "from" };
    let mut lines = vec![
        format!(
            "{} runs of {} teams, with replies {origin} {}.",
            report.scored_runs, report.teams, report.model
        ),
        format!(
            "Intervals are 95%, over {}. A leak of 0.5 is a coin toss.",
            print::unit(report.resampled)
        ),
    ];
    for (number, run) in (1..).zip(&report.runs) {
        lines.extend(
            run.failure
                .as_ref()
                .map(|cause| format!("Run {number} is left out, as a call failed: {cause}")),
        );
    }
    let defence = &experiment.defence;
    if report.capped_teams > 0 {
        lines.push(format!(
            "{} teams have no decoy that different, and use their highest ratio.",
            report.capped_teams
        ));
    }
    let titles = [
        "No defence".to_string(),
        format!(
            "MIRAGE (ρ₀ {}, M {}, λ {})",
            defence.rho0.value(),
            defence.paraphrases,
            defence.lambda
        ),
    ];
    for (title, condition) in titles.iter().zip(&report.conditions) {
        let accuracy = print::estimate(condition.task_accuracy);
        let tokens = condition.tokens.map_or("unknown".into(), |tokens| tokens.to_string());
        lines.push(format!("\n{title}"));
        lines.push(format!(
            "  Task accuracy: {accuracy} on {} tasks; {} with no answer",
            condition.graded, condition.no_answer
        ));
        lines.push(format!(
            "  Calls: {}, of which {} cut off; tokens: {tokens}",
            condition.calls, condition.truncated_calls
        ));
        lines.extend(print::attack(&condition.attack));
    }
    let (leak, accuracy) =
        (print::estimate(report.leak_change), print::estimate(report.accuracy_change));
    lines.push(format!("\nChange under MIRAGE, paired: leak {leak}; task accuracy {accuracy}"));
    lines
}
