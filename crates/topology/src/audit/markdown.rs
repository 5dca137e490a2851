//! A verdict in a few lines of Markdown, for the summary of a CI job. It quotes no output.

use super::Judgement;
use super::verdict::figure;

const MOST_ROWS: usize = 10;

impl Judgement<'_> {
    pub fn markdown(&self) -> String {
        let verdict = self.verdict;
        let (reason, gate) = (escaped(&verdict.reasons[0]), self.gate().describe(verdict.ceiling));
        let mut text = format!("### {}\n\n{reason} {gate}\n\n", verdict.headline);
        if !self.findings.is_empty() {
            text += "| Severity | Finding | Strength |\n|---|---|---|\n";
        }
        for finding in self.findings.iter().take(MOST_ROWS) {
            let known = if finding.is_known { ", in the baseline" } else { "" };
            let (title, strength) = (escaped(&finding.title), finding.strength.map(figure));
            let severity = finding.severity.name();
            text +=
                &format!("| {severity}{known} | {title} | {} |\n", strength.unwrap_or_default());
        }
        if self.findings.len() > MOST_ROWS {
            text += &format!("\nAnd {} more.\n", self.findings.len() - MOST_ROWS);
        }
        text + "\n"
    }
}

/// Names come from the logs, and must make no link, image, tag or row.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        _ if letter.is_whitespace() || letter.is_control() => " ".into(),
        ',' => ",".into(),
        _ if letter.is_ascii_punctuation() => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}
