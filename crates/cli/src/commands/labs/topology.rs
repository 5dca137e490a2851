//! `masquerade run topology`.

use anyhow::Result;
use masquerade_topology::{Experiment, Report};

use super::command::Command;
use super::settings::Settings;
use crate::print::{self, Output};

impl Command for Experiment {
    type Flags = ();

    fn adjust(&mut self, (): &(), settings: &Settings, _: Option<&str>) -> Result<()> {
        settings.attack.choose_defences(&mut self.defences);
        settings.apply(self)
    }

    fn output(&self, report: &Report, (): &()) -> Result<Output> {
        Output::new(report, describe(report, self))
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
    for condition in &report.conditions {
        let mut title = condition.name.title().to_string();
        if condition.name.about().needs_wiring {
            title += &format!(
                " (ρ₀ {}, M {}, λ {})",
                defence.rho0.value(),
                defence.paraphrases,
                defence.lambda
            );
        }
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
    let title = report.sides()[1].name.title();
    lines.push(format!("\nChange under {title}, paired: leak {leak}; task accuracy {accuracy}"));
    lines
}
