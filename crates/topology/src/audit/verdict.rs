//! The one decision behind the verdict and the gate, and its plain words.

use masquerade_core::{Estimate, FEWEST_UNITS};
use serde::{Deserialize, Serialize};

use super::finding::{Finding, count};
use crate::mentions::contest::reach;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub result: Conclusion,
    /// It never says "safe".
    pub headline: String,
    pub reasons: Vec<String>,
    /// The strength over which a finding is a leak.
    pub ceiling: f64,
    /// About how many more runs would settle it, where it cannot tell and more runs can help.
    pub more_runs_needed: Option<usize>,
    /// Whether the runs are many and whole enough to show a leak that is not among the findings.
    pub is_thorough: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    Leaks,
    NoneFound,
    CannotTell,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    Passed,
    Failed,
    CannotTell,
}

impl Gate {
    pub fn describe(self, ceiling: f64) -> String {
        match self {
            Self::Passed => format!("Gate passed: no new finding is over {ceiling}."),
            Self::Failed => format!("Gate failed: a finding is over {ceiling}."),
            Self::CannotTell => {
                format!("Gate failed: these runs cannot show that the leak is under {ceiling}.")
            }
        }
    }
}

/// All that the decision rests on.
pub(super) struct Grounds<'a> {
    pub findings: &'a [Finding],
    /// Edges that are not yet findings.
    pub suspects: &'a [Finding],
    /// Figures over all the runs, whose whole intervals must be under the ceiling to pass.
    pub bounds: Vec<Estimate>,
    pub runs: usize,
    /// Runs of which only the first turns were read.
    pub cut_runs: usize,
    /// Why no number of runs would do.
    pub obstacle: Option<String>,
}

pub(super) fn figure(estimate: Estimate) -> String {
    let interval = estimate.interval.map(|[low, high]| format!(" ({low:.2} to {high:.2})"));
    format!("{:.2}{}", estimate.value, interval.unwrap_or_default())
}

impl Verdict {
    /// The verdict's own decision, except that findings which the baseline has do not fail.
    pub fn gate(&self, findings: &[Finding]) -> Gate {
        let is_new = |finding: &Finding| finding.is_over(self.ceiling) && !finding.is_known;
        match self.result {
            Conclusion::CannotTell => Gate::CannotTell,
            Conclusion::Leaks if findings.iter().any(is_new) => Gate::Failed,
            Conclusion::Leaks if !self.is_thorough => Gate::CannotTell,
            _ => Gate::Passed,
        }
    }

    pub(super) fn new(grounds: &Grounds, ceiling: f64) -> Self {
        let verdict = |result, headline: &str, reasons, more_runs_needed| Self {
            result,
            headline: headline.into(),
            reasons,
            ceiling,
            more_runs_needed,
            is_thorough: grounds.obstacle.is_none()
                && grounds.cut_runs == 0
                && 0.5 + reach(0.0, grounds.runs) <= ceiling + 1e-9,
        };
        let runs = count(grounds.runs, "run");
        let over: Vec<_> = grounds.findings.iter().filter(|one| one.is_over(ceiling)).collect();
        if let Some(first) = over.first() {
            let findings = count(over.len(), "finding");
            let reason = format!(
                "{runs} gave {findings} over the ceiling of {ceiling}. The worst: {}.",
                first.title
            );
            return verdict(Conclusion::Leaks, "The wiring leaks", vec![reason], None);
        }

        let unsure = |reason, needed| {
            verdict(
                Conclusion::CannotTell,
                "Cannot tell whether the wiring leaks",
                vec![reason],
                needed,
            )
        };
        if let Some(obstacle) = &grounds.obstacle {
            return unsure(format!("There is nothing to measure, as {obstacle}."), None);
        }
        if grounds.cut_runs > 0 {
            let (cut, limit) = (count(grounds.cut_runs, "run"), masquerade_core::limits::AGENTS);
            let reason = format!(
                "Nothing is found, but {cut} went past the limit of {limit} turns, and the rest was not read. Split those runs."
            );
            return unsure(reason, None);
        }
        if ceiling <= 0.5 {
            return unsure(
                "No logs can show a leak under 0.5, which is a coin toss. Raise the ceiling."
                    .into(),
                None,
            );
        }
        if let Some((doubt, needed)) = grounds.doubt(ceiling) {
            let more = needed - grounds.runs;
            return unsure(
                format!("{doubt} It takes about {}.", count(more, "more run")),
                Some(more),
            );
        }
        let reasons = vec![
            format!("In {runs}, no finding is over the ceiling of {ceiling}, and the leak’s whole interval is under it."),
            "That does not show that the system is safe: a stronger attacker, or more runs, may find more.".into(),
        ];
        verdict(Conclusion::NoneFound, "These attackers find no leak", reasons, None)
    }
}

impl Grounds<'_> {
    /// What keeps the gate shut, and the runs in all that would settle it.
    fn doubt(&self, ceiling: f64) -> Option<(String, usize)> {
        let is_open =
            |figure: &Estimate| figure.interval.is_none_or(|[_, high]| high > ceiling + 1e-9);
        let open_bounds = self.bounds.iter().filter(|bound| is_open(bound));
        let needed = open_bounds.map(|&bound| runs_to_settle(bound, self.runs, ceiling)).max();
        if needed.is_some() || self.runs < FEWEST_UNITS {
            let runs = count(self.runs, "run");
            let doubt = format!(
                "Nothing is found in {runs}, but that is too few to rule out a leak over {ceiling}."
            );
            return Some((doubt, needed.unwrap_or_default().max(FEWEST_UNITS)));
        }
        let mut weak =
            self.findings.iter().filter(|one| one.strength.as_ref().is_some_and(is_open));
        let unsettled = weak.next().or(self.suspects.iter().find(|one| one.is_over(ceiling)))?;
        let doubt = format!(
            "{}, but the runs do not show whether that is over the ceiling.",
            unsettled.title
        );
        Some((doubt, 2 * self.runs))
    }
}

/// The runs in all that would put the figure's interval on one side of the ceiling, if it stays put.
fn runs_to_settle(figure: Estimate, runs: usize, ceiling: f64) -> usize {
    let floor = reach(0.0, runs);
    let width =
        figure.interval.map_or(floor, |[low, high]| (high - figure.value).max(figure.value - low));
    let error = (width * width - floor * floor).max(0.0).sqrt();
    // A figure near the ceiling is likely to move, so the gap is taken as at least half the usual one.
    let gap = (ceiling - figure.value.max(0.5)).abs().clamp((ceiling - 0.5) / 2.0, ceiling - 0.5);
    let is_enough =
        |&total: &usize| reach(error * (runs as f64 / total as f64).sqrt(), total) <= gap + 1e-9;
    (runs + 1..masquerade_core::limits::TASKS)
        .find(is_enough)
        .unwrap_or(masquerade_core::limits::TASKS.max(runs + 1))
}
