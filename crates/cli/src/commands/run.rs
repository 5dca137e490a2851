//! `masquerade run`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use masquerade_engine::Error;
use masquerade_engine::formats::{Recording, RunFile, read_link, write_link};
use masquerade_engine::topology::{self, Experiment, Report};

use super::settings::Settings;
use crate::host::session::{LiveArgs, Session};
use crate::host::{files, recordings};
use crate::print::{self, Output};

/// A longer link is of no use in a terminal.
const LONGEST_PRINTED_LINK: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    /// A run file, an experiment file, a link, or the preset `topology`
    #[arg(value_name = "FILE|LINK|PRESET")]
    target: String,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    settings: Settings,
}

pub fn execute(args: &Args) -> Result<Output> {
    let mut session = Session::new(&args.live)?;
    let mut experiment = open(&args.target, &session)?;
    args.settings.apply(&mut experiment)?;
    if let Some(source) = &session.source {
        experiment.source = source.clone();
    }
    experiment.validate()?;
    if let Some(hash) = experiment.source.recording() {
        match recordings::manifest(&Recording::manifest_name(&hash)) {
            Ok(recording) => {
                recordings::load_into(&session.store, &recording, experiment.tasks.count())?
            }
            // A run file carries its own replies.
            Err(_) if Path::new(&args.target).is_file() => {}
            Err(error) => return Err(error),
        }
    }

    session.begin(&experiment)?;
    let outcome = session.perform(async |services| topology::run(&experiment, services).await);
    let outcome = outcome.map_err(|error| match error {
        Error::NotRecorded(_) => {
            anyhow!("{error}; to ask a live model, add --base-url and --model")
        }
        other => other.into(),
    })?;
    session.finish(&experiment, outcome.report())?;

    let mut lines = describe(outcome.report(), &experiment);
    let link = write_link(&experiment).ok().filter(|link| link.len() <= LONGEST_PRINTED_LINK);
    lines.extend(
        link.map(|link| {
            format!("\nTo open it in the page, add this to the page's address:\n#{link}")
        }),
    );
    Output::new(outcome.report(), lines)
}

fn open(target: &str, session: &Session) -> Result<Experiment> {
    let path = Path::new(target);
    match target {
        "topology" => Ok(Experiment::recorded(&recordings::manifest(Recording::CURRENT)?)),
        _ if path.exists() => {
            let file = files::read(path, RunFile::read)?;
            session.store.absorb(file.store);
            file.experiment.with_context(|| format!("{target} holds replies but no experiment"))
        }
        _ if target.contains('#') || target.contains("://") || target.starts_with("v1.") => {
            Ok(read_link(target)?)
        }
        _ => bail!("{target} is not a file, a link or a preset; the only preset is `topology`"),
    }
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
