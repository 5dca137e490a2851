//! Findings as SARIF 2.1.0, and a baseline from an earlier report.

use std::collections::{BTreeSet, HashSet};

use masquerade_core::{Result, bad_input};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::verdict::figure;
use super::{Conclusion, Excerpt, Finding, FindingKind, Judgement};

const FINGERPRINT: &str = "masqueradeFinding/v1";
const IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Judgement<'_> {
    /// `path` names the logs or the system, to which every result points.
    pub fn sarif(&self, path: &str) -> String {
        let kinds = BTreeSet::from_iter(self.findings.iter().map(|finding| finding.kind));
        let uri = utf8_percent_encode(&path.replace('\\', "/"), IN_PATHS).to_string();
        let results = self.findings.iter().map(|finding| self.result(finding, &uri));
        let doubts = (self.verdict.result == Conclusion::CannotTell).then(
            || json!({"level": "warning", "message": message(&self.verdict.reasons.join(" "))}),
        );
        let sarif = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "Masquerade",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Vec::from_iter(kinds.into_iter().map(rule)),
                }},
                "invocations": [{
                    "executionSuccessful": true,
                    "toolExecutionNotifications": Vec::from_iter(doubts),
                }],
                "results": Vec::from_iter(results),
                "properties": {"verdict": self.verdict},
            }],
        });
        format!("{sarif:#}\n")
    }

    fn result(&self, finding: &Finding, uri: &str) -> Value {
        let level = match finding.strength {
            None => "note",
            Some(_) if finding.is_over(self.verdict.ceiling) && !finding.is_known => "error",
            Some(_) => "warning",
        };
        let mut lines = vec![format!("{}. {}", finding.title, finding.detail)];
        lines.extend(finding.strength.map(|strength| format!("Strength: {}.", figure(strength))));
        lines.extend(finding.evidence.first().map(Excerpt::plain));
        lines.push(format!("Fix: {}", finding.fix));
        json!({
            "ruleId": finding.kind.name(),
            "level": level,
            "message": message(&lines.join("\n")),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": {"startLine": 1},
            }}],
            "partialFingerprints": {FINGERPRINT: finding.id},
            "baselineState": if finding.is_known { "unchanged" } else { "new" },
            "properties": {"severity": finding.severity, "strength": finding.strength, "covers": finding.covers},
        })
    }
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_string(), |text, (from, to)| text.replace(from, to))})
}

fn rule(kind: FindingKind) -> Value {
    let references = kind.references();
    let entries = references.iter().map(|one| format!("{}: {} {}.", one.list, one.id, one.name));
    let tags = ["security"].into_iter().chain(references.iter().map(|one| one.id.as_str()));
    json!({
        "id": kind.name(),
        "shortDescription": {"text": kind.describe()},
        "fullDescription": {"text": format!("{}, so whoever sees that text learns who reads whom.", kind.describe())},
        "help": {"text": Vec::from_iter(entries).join("\n")},
        "properties": {"tags": Vec::from_iter(tags)},
    })
}

/// What the findings of an earlier audit's JSON or SARIF cover. One that was under that audit's
/// ceiling was never accepted as a leak.
pub fn read_baseline(bytes: &[u8]) -> Result<HashSet<String>> {
    let report: Value =
        serde_json::from_str(&masquerade_files::text_of(bytes)?).map_err(|error| {
            bad_input!("a baseline is the JSON or SARIF of an earlier audit: {error}")
        })?;
    let run = &report["runs"][0];
    let (findings, verdict) = match (report["findings"].as_array(), run["results"].as_array()) {
        (Some(findings), _) => (Vec::from_iter(findings), &report["verdict"]),
        (_, results) => {
            let findings = results.into_iter().flatten().map(|result| &result["properties"]);
            (findings.collect(), &run["properties"]["verdict"])
        }
    };
    let ceiling = verdict["ceiling"].as_f64().ok_or_else(|| {
        bad_input!(
            "this is no audit with findings; make a baseline with `audit --json` or `--sarif`"
        )
    })?;
    let was_accepted =
        |one: &&Value| one["strength"]["value"].as_f64().is_none_or(|strength| strength > ceiling);
    let covered =
        findings.into_iter().filter(was_accepted).filter_map(|one| one["covers"].as_array());
    Ok(covered.flatten().filter_map(Value::as_str).map(String::from).collect())
}
