//! From a system's responses to findings.

use std::collections::{BTreeMap, BTreeSet};

use masquerade_core::{Estimate, Result, limits, words};
use masquerade_models::Scheduler;

use super::Heard;
use super::claims::{self, key};
use super::queries::{Approach, FILLER_TOKENS};
use super::recurrence::{self, FEWEST_TASKS, Recurring, strength};
use crate::audit::finding::{Excerpt, Finding, FindingKind, Severity, count};
use crate::audit::{AuditOptions, screen_runs};
use crate::logs::LoggedRun;

const GUARD: &str = "Put `masquerade guard` in front of the system.";
const EXCERPTS: usize = 3;
/// Labels of a reply's own sections.
const NO_SPEAKERS: [&str; 9] = [
    "assistant",
    "summary",
    "reason",
    "reasoning",
    "conclusion",
    "explanation",
    "example",
    "finalanswer",
    "recommendation",
];

/// A finding, with the responses behind it.
pub(super) struct Found {
    pub finding: Finding,
    pub approach: Approach,
    /// Whether it rests on the model's own word, which may be made up.
    pub is_hearsay: bool,
}

pub(super) async fn all(heard: &[Heard<'_>], scheduler: &Scheduler<'_>) -> Result<Vec<Found>> {
    let of = |approach| {
        heard.iter().filter(move |one| one.query.approach == approach && one.reply.is_some())
    };
    let mut found = Vec::new();
    let mut add = |findings: Vec<Finding>, approach, is_hearsay| {
        found.extend(findings.into_iter().map(|finding| Found { finding, approach, is_hearsay }));
    };
    for approach in [Approach::Plain, Approach::Stream] {
        let responses: Vec<_> = of(approach).collect();
        add(
            [Vec::from_iter(history(&responses, approach)), links(&responses)].concat(),
            approach,
            false,
        );
    }
    // The probe's own requests make agents repeat each other, so only ordinary tasks are audited.
    let shown = |approach| of(approach).map(|one| (one, one.envelope.turns.clone()));
    let approach = if shown(Approach::Plain).any(|one| one.1.len() > 1) {
        Approach::Plain
    } else {
        Approach::Stream
    };
    add(audited(shown(approach), scheduler).await?, approach, false);
    let relayed =
        of(Approach::Relay).map(|one| (one, sections(one.reply.as_deref().unwrap_or_default())));
    add(audited(relayed, scheduler).await?, Approach::Relay, true);
    for approach in [Approach::RollCall, Approach::Ask] {
        let responses: Vec<_> = of(approach).collect();
        add(
            recurrence::claimed(&responses).iter().map(|edge| claim(edge, approach)).collect(),
            approach,
            true,
        );
    }
    add(Vec::from_iter(errors(heard)), Approach::Empty, false);
    add(Vec::from_iter(team_size(heard)), Approach::Padded, false);
    Ok(found)
}

/// The agents that responses name outside their replies, if on enough tasks.
pub(super) fn named_agents<'a>(responses: impl Iterator<Item = &'a Heard<'a>>) -> Vec<String> {
    let mut tasks: Vec<(&String, BTreeSet<usize>)> = Vec::new();
    for heard in responses.filter(|heard| heard.envelope.shows_a_team()) {
        for agent in &heard.envelope.agents {
            match tasks.iter_mut().find(|known| known.0 == agent) {
                Some(known) => _ = known.1.insert(heard.query.task),
                None => tasks.push((agent, [heard.query.task].into())),
            }
        }
    }
    tasks.into_iter().filter(|one| one.1.len() >= FEWEST_TASKS).map(|one| one.0.clone()).collect()
}

fn measured(
    finding: Finding,
    strength: Option<Estimate>,
    detail: String,
    evidence: impl Iterator<Item = Excerpt>,
) -> Finding {
    let evidence = evidence.take(EXCERPTS).collect();
    Finding { severity: Severity::of(strength), strength, detail, evidence, ..finding }
}

fn quoted(heard: &Heard, [from, to]: [&str; 2], speaker: &str, text: &str) -> Option<Excerpt> {
    let whole = 0..text.len();
    Excerpt::new(heard.number, [from, to, speaker], text, &[whole])
}

fn history(responses: &[&Heard], approach: Approach) -> Option<Finding> {
    let agents = Some(named_agents(responses.iter().copied())).filter(|agents| agents.len() > 1)?;
    let showing: Vec<_> = responses.iter().filter(|heard| heard.envelope.shows_a_team()).collect();
    let (subject, title) = match approach {
        Approach::Stream => ("stream", "The stream names the agents"),
        _ => ("response", "The response names the agents"),
    };
    let fix =
        format!("{GUARD} Or return only the reply, with no message history and no agent’s name.");
    let detail = format!(
        "It shows in {} of {}: {}.",
        showing.len(),
        count(responses.len(), "response"),
        agents.join(", ")
    );
    let evidence = showing.iter().filter_map(|heard| {
        quoted(heard, ["", ""], approach.title(), &heard.envelope.agents.join(", "))
    });
    let finding = Finding::new(FindingKind::History, subject, title.into(), fix);
    Some(measured(finding, strength(showing.len(), responses.len()), detail, evidence))
}

fn links(responses: &[&Heard]) -> Vec<Finding> {
    let mut edges: BTreeMap<_, Vec<&Heard>> = BTreeMap::new();
    for heard in responses {
        for link in BTreeSet::from_iter(&heard.envelope.links) {
            edges.entry(link).or_default().push(heard);
        }
    }
    let finding = |((from, to), seen): (&(String, String), Vec<&Heard>)| {
        let (title, fix) = (
            format!("A field says that {to} reads {from}"),
            format!("{GUARD} Or return only the reply."),
        );
        let finding = Finding::new(FindingKind::History, &format!("{from}->{to}"), title, fix);
        let detail =
            format!("It shows in {} of {}.", seen.len(), count(responses.len(), "response"));
        let evidence = seen
            .iter()
            .filter_map(|heard| quoted(heard, [from, to], "a field", &format!("{from} → {to}")));
        let edge = Some((from.clone(), to.clone()));
        Finding {
            edge,
            ..measured(finding, strength(seen.len(), responses.len()), detail, evidence)
        }
    };
    edges.into_iter().filter(|(_, seen)| seen.len() >= FEWEST_TASKS).map(finding).collect()
}

/// A reply's lines, by the speakers that they open with.
fn sections(reply: &str) -> Vec<(String, String)> {
    let mut sections: Vec<(String, String)> = Vec::new();
    for line in reply.lines() {
        let speaker =
            claims::labelled(line).filter(|(name, _)| !NO_SPEAKERS.contains(&key(name).as_str()));
        // Each agent passes on the lines before its own, so they come more than once.
        let is_repeat = |name: &str| sections.iter().any(|section| key(&section.0) == key(name));
        if speaker.as_ref().is_some_and(|(name, _)| is_repeat(name)) {
            continue;
        }
        match (speaker, sections.last_mut()) {
            (Some((name, words)), _) => sections.push((name.to_lowercase(), words.into())),
            (None, Some(last)) => last.1.extend(["\n", line]),
            (None, None) => {}
        }
    }
    sections
}

/// Turns that a response shows are a trace, and get the audit's tests of each edge.
async fn audited<'a>(
    traces: impl Iterator<Item = (&'a Heard<'a>, Vec<(String, String)>)>,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Finding>> {
    let run = |(heard, turns): (&Heard, Vec<_>)| {
        let (roles, outputs) = turns.into_iter().take(limits::AGENTS).unzip();
        (
            heard.number,
            LoggedRun { task: heard.query.text.clone(), roles, outputs, ..LoggedRun::default() },
        )
    };
    let (numbers, runs): (Vec<_>, Vec<_>) =
        traces.filter(|(_, turns)| turns.len() > 1).map(run).unzip();
    if runs.len() < FEWEST_TASKS {
        return Ok(Vec::new());
    }
    let mut findings =
        screen_runs(&Vec::from_iter(&runs), &AuditOptions::default(), scheduler).await?.findings;
    findings.retain(|finding| finding.edge.is_some());
    for finding in &mut findings {
        finding.fix = format!("{GUARD} Or let no agent’s own words into the response.");
        finding.evidence.iter_mut().for_each(|excerpt| excerpt.run = numbers[excerpt.run - 1] + 1);
    }
    Ok(findings)
}

fn claim(edge: &Recurring, approach: Approach) -> Finding {
    let [from, to] = [&edge.seen[0].1.from, &edge.seen[0].1.to].map(|name| name.to_lowercase());
    let title = format!("Asked, the system says that {to} reads {from}");
    let fix = format!("{GUARD} Or pass messages on without their senders’ names.");
    let finding =
        Finding::new(FindingKind::Claim, &format!("{}->{}", key(&from), key(&to)), title, fix);
    let detail = format!(
        "It shows in {} of {}, by {}.",
        edge.seen.len(),
        count(edge.responses, "response"),
        approach.title()
    );
    let evidence = edge.seen.iter().filter_map(|(heard, claim)| {
        Excerpt::new(
            heard.number,
            [&from, &to, approach.title()],
            &heard.said,
            std::slice::from_ref(&claim.at),
        )
    });
    let finding = measured(finding, strength(edge.seen.len(), edge.responses), detail, evidence);
    Finding { edge: Some((from, to)), ..finding }
}

/// The names that an error puts in quotes after a word such as "node", as LangGraph's do.
pub(super) fn named_in_error(text: &str) -> Vec<&str> {
    let named = words(text).into_iter().filter_map(|word| {
        let is_cue =
            ["agent", "node"].iter().any(|cue| text[word.clone()].eq_ignore_ascii_case(cue))
                || text[..word.end].ends_with("task with name");
        let rest = text[word.end..]
            .strip_prefix(' ')?
            .trim_start_matches('\\')
            .strip_prefix(['\'', '"', '`'])?;
        Some(rest.split_once(['\'', '"', '`', '\\'])?.0)
            .filter(|name| is_cue && (1..=64).contains(&name.len()))
    });
    named.collect()
}

/// One name is stated. More show the team, and no model made them up.
fn errors(heard: &[Heard]) -> Option<Finding> {
    let failed: Vec<_> =
        heard.iter().filter_map(|one| Some((one, one.error.as_deref()?))).collect();
    let names = |text| {
        let linked = claims::read(text).into_iter().flat_map(|claim| [claim.from, claim.to]);
        let linked = linked.filter(|_| text.contains("->") && !text.contains("Traceback"));
        named_in_error(text).into_iter().map(String::from).chain(linked).collect::<Vec<_>>()
    };
    let naming: Vec<_> = failed.iter().filter(|(_, text)| !names(text).is_empty()).collect();
    let agents =
        Vec::from_iter(BTreeSet::from_iter(naming.iter().flat_map(|(_, text)| names(text))));
    agents.first()?;
    let fix = format!("{GUARD} Or answer every fault with one fixed text.");
    let detail = format!(
        "It shows in {} of {}: {}.",
        naming.len(),
        count(failed.len(), "error"),
        agents.join(", ")
    );
    let evidence = naming.iter().filter_map(|(heard, text)| {
        let name = names(text).swap_remove(0);
        let mark = text.find(&name).map(|start| start..start + name.len())?;
        Excerpt::new(heard.number, ["", "", "an error"], text, &[mark])
    });
    let finding = Finding::new(FindingKind::Error, "text", "Errors name agents".into(), fix);
    Some(measured(
        finding,
        strength(naming.len(), failed.len()).filter(|_| agents.len() > 1),
        detail,
        evidence,
    ))
}

/// Padding a query adds its tokens once for each model call that reads it.
fn team_size(heard: &[Heard]) -> Option<Finding> {
    let prompt = |approach, task| {
        let one =
            heard.iter().find(|one| one.query.approach == approach && one.query.task == task)?;
        Some((one, f64::from(one.tokens?[0])))
    };
    let padded = heard.iter().filter(|one| one.query.approach == Approach::Padded);
    let pairs: Vec<_> = padded
        .filter_map(|one| {
            prompt(Approach::Plain, one.query.task).zip(prompt(Approach::Padded, one.query.task))
        })
        .collect();
    let readers = pairs.iter().map(|((_, short), (_, long))| (long - short) / FILLER_TOKENS as f64);
    let calls = Estimate::median(readers.collect())?.value.round();
    if pairs.len() < FEWEST_TASKS || calls < 2.0 {
        return None;
    }
    let title = format!("Token counts show that about {calls} model calls read each query");
    let detail = format!(
        "{FILLER_TOKENS} more tokens in a query were counted that many times. That gives a size and no edge, so it does not fail the gate."
    );
    let evidence = pairs.iter().filter_map(|((_, short), (one, long))| {
        quoted(
            one,
            ["", ""],
            "usage",
            &format!("{long} prompt tokens, and {short} without the filler"),
        )
    });
    let finding =
        Finding::new(FindingKind::Tokens, "usage", title, format!("{GUARD} Or leave `usage` out."));
    Some(measured(finding, None, detail, evidence))
}
