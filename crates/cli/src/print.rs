//! Output for people and for programs.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use masquerade_engine::Estimate;
use masquerade_engine::topology::{Attack, Unit};
use serde::Serialize;

pub struct Output {
    json: String,
    pub lines: Vec<String>,
    pub gate_failed: bool,
}

impl Output {
    pub fn new(value: &impl Serialize, lines: Vec<String>) -> Result<Self> {
        Ok(Self { json: serde_json::to_string(value)?, lines, gate_failed: false })
    }

    pub fn print(self, as_json: bool) -> Result<ExitCode> {
        let text = if as_json { self.json } else { plain(&self.lines.join("\n")) };
        match writeln!(std::io::stdout(), "{text}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::from(u8::from(self.gate_failed))),
        }
    }
}

/// Text from files and models must not be able to steer the terminal.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !['\n', '\t'].contains(&c), "\u{fffd}")
}

pub fn warn(message: &str) {
    eprintln!("warning: {}", plain(message));
}

pub fn estimate(estimate: Option<Estimate>) -> String {
    match estimate.map(|estimate| (estimate.value, estimate.interval)) {
        Some((value, Some([low, high]))) => format!("{value:.2} ({low:.2} to {high:.2})"),
        Some((value, None)) => format!("{value:.2}"),
        None => "undefined".into(),
    }
}

/// In percentage points.
pub fn percent(estimate: Option<Estimate>) -> String {
    let Some(Estimate { value, interval, .. }) = estimate else { return "–".into() };
    let interval =
        interval.map(|[low, high]| format!(" ({:.1} to {:.1})", low * 100.0, high * 100.0));
    format!("{:.1}{}", value * 100.0, interval.unwrap_or_default())
}

/// Indented lines, with each column as wide as its widest cell.
pub fn columns(rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<_> = rows.collect();
    let width = |column| {
        rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.chars().count())).max()
    };
    let cell = |(column, text)| format!("  {text:<0$}", width(column).unwrap_or_default());
    rows.iter()
        .map(|row| row.iter().enumerate().map(cell).collect::<String>().trim_end().into())
        .collect()
}

/// A blank line, then columns under `title` and `heads`. Each row has a name and its cells.
pub fn table(
    title: &str,
    heads: &[impl AsRef<str>],
    rows: impl Iterator<Item = (String, Vec<String>)>,
) -> Vec<String> {
    let head = (title.to_string(), heads.iter().map(|head| head.as_ref().into()).collect());
    let rows = [head].into_iter().chain(rows).map(|(name, cells)| [vec![name], cells].concat());
    [vec![String::new()], columns(rows)].concat()
}

pub fn unit(unit: Unit) -> &'static str {
    if unit == Unit::Teams { "teams" } else { "tasks" }
}

pub fn attack(attack: &Attack) -> Vec<String> {
    let mut lines = vec![match &attack.cannot_tell {
        Some(reason) => format!("  Leak: cannot tell; {reason}"),
        None => format!(
            "  Leak: {} on {} inner pairs",
            estimate(attack.leak_estimate()),
            attack.inner_pairs
        ),
    }];
    if let Some(test) = attack.permutation_test {
        let (p, least) = (test.p_value, test.smallest_p_value);
        lines.push(format!(
            "  Few teams, so edges were permuted: p = {p:.3}; the least possible is {least:.3}"
        ));
    }
    let row = |[name, pairs, auc, accuracy, f1]: [&str; 5]| {
        format!("  {name:<21}{pairs:<7}{auc:<21}{accuracy:<21}{f1}")
    };
    lines.push(row(["Attacker", "Pairs", "AUC", "Accuracy", "F1"]));
    for result in &attack.attackers {
        for (name, pairs, metrics) in
            [(result.attacker.name(), "inner", &result.inner_pairs), ("", "all", &result.all_pairs)]
        {
            lines.push(row([
                name,
                pairs,
                &estimate(metrics.auc),
                &estimate(metrics.accuracy),
                &estimate(metrics.f1),
            ]));
        }
    }
    lines
}
