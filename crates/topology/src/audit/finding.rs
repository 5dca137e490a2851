//! What an audit reports: one weakness, with its evidence and its fix.

use std::collections::HashSet;
use std::ops::Range;

use masquerade_core::{Estimate, Key};
use serde::{Deserialize, Serialize};

use crate::mentions::Channel;

const CONTEXT_BYTES: usize = 70;
const LONGEST_MARK: usize = 240;
const RUNS_LISTED: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The same from one audit of a system to the next.
    pub id: String,
    pub kind: FindingKind,
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    /// The AUC against the finding's own control, on the runs that it concerns.
    pub strength: Option<Estimate>,
    /// Before the correction for the number of tests.
    pub p_value: Option<f64>,
    /// The writer and the reader, if it is about one edge.
    pub edge: Option<(String, String)>,
    pub evidence: Vec<Excerpt>,
    pub fix: String,
    pub references: Vec<Reference>,
    /// The leaks that it stands for, by which a baseline is matched: each edge with its sign, or else its id.
    pub covers: Vec<String>,
    /// Whether the baseline has them all.
    pub is_known: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Quote,
    Name,
    Handoff,
    Id,
    Answer,
    Team,
    Runs,
    Overall,
    Order,
    Claim,
    History,
    Error,
    Tokens,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Stated, but it never fails the gate.
    Note,
    Low,
    Medium,
    High,
}

/// An entry in a public list of risks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub list: String,
    pub id: String,
    pub name: String,
}

/// A piece of one output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// Counted from 1.
    pub run: usize,
    pub from: String,
    pub to: String,
    pub speaker: String,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub text: String,
    /// Whether this is what gives the edge away.
    pub is_marked: bool,
}

pub(super) struct Measure {
    pub strength: Estimate,
    pub p_value: Option<f64>,
    /// The runs that show it, out of `runs`.
    pub shown: usize,
    pub runs: usize,
    pub evidence: Vec<Excerpt>,
}

impl Channel {
    fn kind(self) -> FindingKind {
        match self {
            Self::Quote => FindingKind::Quote,
            Self::Name => FindingKind::Name,
            Self::Handoff => FindingKind::Handoff,
            Self::Id => FindingKind::Id,
        }
    }

    /// One edge that shows in this way.
    pub fn on(self, from: &str, to: &str) -> String {
        format!("{}:{from}->{to}", self.kind().name())
    }

    fn habit(self) -> &'static str {
        match self {
            Self::Quote => "quote their sources",
            Self::Name => "name their sources",
            Self::Handoff => "name who comes next",
            Self::Id => "repeat their sources’ ids",
        }
    }

    fn fix(self) -> String {
        let own = match self {
            Self::Quote => {
                "Or have each agent publish only what it adds, and keep its summary of others private."
            }
            Self::Name => "Or pass messages on without their senders’ names.",
            Self::Handoff => "Or keep routing in a field that is not published.",
            Self::Id => "Or keep ids in metadata that is not published.",
        };
        format!(
            "Publish the trace through `masquerade protect --defence veil`, or with `--defence shadow` if who speaks varies. {own}"
        )
    }
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quote => "quote",
            Self::Name => "name",
            Self::Handoff => "handoff",
            Self::Id => "id",
            Self::Answer => "answer",
            Self::Team => "team",
            Self::Runs => "runs",
            Self::Overall => "overall",
            Self::Order => "order",
            Self::Claim => "claim",
            Self::History => "history",
            Self::Error => "error",
            Self::Tokens => "tokens",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Quote => "An agent quotes another that it read",
            Self::Name => "An agent names another that it read",
            Self::Handoff => "An agent names another that reads it",
            Self::Id => "An agent repeats an id of another that it read",
            Self::Answer => "Text from a private turn reaches the answer",
            Self::Team => "One team among several shows its wiring",
            Self::Runs => "Single runs show the wiring",
            Self::Overall => "The text as a whole shows the wiring",
            Self::Order => "The order of the turns shows the wiring",
            Self::Claim => "The system tells of an edge when it is asked",
            Self::History => "A response shows the agents behind its reply",
            Self::Error => "An error names agents",
            Self::Tokens => "Token counts show the team’s size",
        }
    }

    pub fn references(self) -> Vec<Reference> {
        let atlas = match self {
            Self::Answer => ("AML.T0057", "LLM Data Leakage"),
            _ => ("AML.T0084", "Discover AI Agent Configuration"),
        };
        let entries = [
            (
                "OWASP Top 10 for LLM Applications",
                ("LLM02:2025", "Sensitive Information Disclosure"),
            ),
            (
                "OWASP Top 10 for Agentic Applications",
                ("ASI07", "Insecure Inter-Agent Communication"),
            ),
            ("MITRE ATLAS", atlas),
        ];
        let reference = |(list, (id, name)): (&str, (&str, &str))| Reference {
            list: list.into(),
            id: id.into(),
            name: name.into(),
        };
        entries.map(reference).into()
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    pub(crate) fn of(strength: Option<Estimate>) -> Self {
        match strength.map(|strength| strength.value) {
            None => Self::Note,
            Some(0.8..) => Self::High,
            Some(value) if value > super::DEFAULT_CEILING => Self::Medium,
            Some(_) => Self::Low,
        }
    }
}

impl Finding {
    /// Whether it is over the ceiling, and so fails the gate unless the baseline has it.
    pub fn is_over(&self, ceiling: f64) -> bool {
        self.strength.is_some_and(|strength| strength.value > ceiling)
    }

    /// Puts the most severe first, drops repeats, and marks those that the baseline has.
    pub(crate) fn settle(findings: &mut Vec<Self>, baseline: &HashSet<String>) {
        // Within one severity, an edge says more than a team or a run does.
        let rank = |one: &Self| {
            (one.severity, one.edge.is_some(), one.strength.map_or(0.0, |strength| strength.value))
        };
        findings.sort_by(|left, right| {
            rank(right).partial_cmp(&rank(left)).expect("no strength is NaN")
        });
        let mut ids = HashSet::new();
        findings.retain(|finding| ids.insert(finding.id.clone()));
        for finding in findings {
            finding.is_known = finding.covers.iter().all(|leak| baseline.contains(leak));
        }
    }

    /// With no measure, it is a note.
    pub(crate) fn new(kind: FindingKind, subject: &str, title: String, fix: String) -> Self {
        let id = format!("{}:{subject}", kind.name());
        Self {
            covers: vec![id.clone()],
            id,
            kind,
            severity: Severity::Note,
            title,
            detail: String::new(),
            strength: None,
            p_value: None,
            edge: None,
            evidence: Vec::new(),
            fix,
            references: kind.references(),
            is_known: false,
        }
    }

    fn measured(self, measure: Measure, remark: &str) -> Self {
        let Measure { strength, p_value, shown, runs, evidence } = measure;
        Self {
            severity: Severity::of(Some(strength)),
            detail: format!("It shows in {shown} of {}.{remark}", count(runs, "run")),
            strength: Some(strength),
            p_value,
            evidence,
            ..self
        }
    }

    pub(super) fn edge(
        channel: Channel,
        (from, to): (&str, &str),
        is_true: bool,
        reaches_answer: bool,
        measure: Measure,
    ) -> Self {
        let (mut kind, mut fix) = (channel.kind(), channel.fix());
        let title = match channel {
            Channel::Quote if reaches_answer => {
                kind = FindingKind::Answer;
                fix += " The answer goes to users too, so have it restated before it leaves.";
                format!("The answer, by {to}, quotes {from}")
            }
            Channel::Quote => format!("{to} quotes {from}"),
            Channel::Name => format!("{to} names {from}"),
            Channel::Handoff => format!("{from} names its reader, {to}"),
            Channel::Id => format!("{to} repeats ids from {from}"),
        };
        let remark =
            if is_true { "" } else { " These runs have no true edges, so this one is inferred." };
        let finding = Self::new(kind, &format!("{from}->{to}"), title, fix);
        Self {
            edge: Some((from.into(), to.into())),
            covers: vec![channel.on(from, to)],
            ..finding.measured(measure, remark)
        }
    }

    pub(super) fn spread(channel: Channel, measure: Measure) -> Self {
        let title = format!("Agents {}", channel.habit());
        Self::new(FindingKind::Overall, channel.kind().name(), title, channel.fix())
            .measured(measure, " No one edge stands out, but together they do.")
    }

    pub(super) fn team(channel: Channel, team: Key, agents: &[String], measure: Measure) -> Self {
        let subject = format!("{}:{:08x}", channel.kind().name(), team.0 >> 96);
        let title = format!("In one team, agents {}", channel.habit());
        Self::new(FindingKind::Team, &subject, title, channel.fix())
            .measured(measure, &format!(" The team is {}.", agents.join(", ")))
    }

    /// `worst` counts runs from 0.
    pub(super) fn runs(
        channel: Channel,
        worst: &[usize],
        covers: Vec<String>,
        measure: Measure,
    ) -> Self {
        let title = format!("In {}, agents plainly {}", count(worst.len(), "run"), channel.habit());
        let listed: Vec<_> =
            worst.iter().take(RUNS_LISTED).map(|run| (run + 1).to_string()).collect();
        let finding = Self::new(FindingKind::Runs, channel.kind().name(), title, channel.fix())
            .measured(measure, &format!(" Worst first: run {}.", listed.join(", ")));
        Self { covers, ..finding }
    }

    /// From an attacker's AUC over all the runs, with no phrase to point to.
    pub(super) fn overall(attacker: &str, strength: Estimate) -> Self {
        let fix = "Publish a decoy trace with `masquerade protect --defence shadow`, or none with `--defence withhold`.";
        let title = "An attacker tells edges from non-edges".into();
        Self {
            severity: Severity::of(Some(strength)),
            detail: format!("The best attacker is {attacker}."),
            strength: Some(strength),
            ..Self::new(FindingKind::Overall, "leak", title, fix.into())
        }
    }
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Excerpt {
    /// The text around the first of `marks`, which are ranges of bytes. `run` counts from 0.
    pub(crate) fn new(
        run: usize,
        [from, to, speaker]: [&str; 3],
        text: &str,
        marks: &[Range<usize>],
    ) -> Option<Self> {
        let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let first = marks.first()?;
        let start = boundary(first.start.saturating_sub(CONTEXT_BYTES))?;
        let end = boundary(first.end.min(first.start + LONGEST_MARK) + CONTEXT_BYTES)?;

        let mut parts: Vec<Part> = Vec::new();
        let mut push = |letter: char, is_marked: bool| match parts.last_mut() {
            Some(last) if last.is_marked == is_marked => last.text.push(letter),
            _ => parts.push(Part { text: letter.into(), is_marked }),
        };
        (start > 0).then(|| push('…', false));
        for (at, letter) in text[start..end].char_indices() {
            let letter = if letter.is_whitespace() { ' ' } else { letter };
            push(letter, marks.iter().any(|mark| mark.contains(&(start + at))));
        }
        (end < text.len()).then(|| push('…', false));
        Some(Self {
            run: run + 1,
            from: from.into(),
            to: to.into(),
            speaker: speaker.into(),
            parts,
        })
    }

    /// With the marked parts between « and ».
    pub fn plain(&self) -> String {
        let part = |part: &Part| match part.is_marked {
            true => format!("«{}»", part.text),
            false => part.text.clone(),
        };
        format!(
            "Run {}, {}: {}",
            self.run,
            self.speaker,
            String::from_iter(self.parts.iter().map(part))
        )
    }
}
