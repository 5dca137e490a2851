//! Each finding, with its evidence and its fix.

use super::figures::{decimal, interval};
use super::graph::{Key, Stroke, picture};
use super::layout;
use leptos::prelude::*;
use masquerade_topology::{Excerpt, Finding, Part, Recovered, RecoveredEdge};

const MOST_DRAWN_AGENTS: usize = 24;
const MOST_SHOWN: usize = 30;

pub fn card(findings: &[Finding], hint: &str) -> AnyView {
    let more = findings.len().saturating_sub(MOST_SHOWN);
    let more = (more > 0).then(|| format!(" The saved report has {more} more."));
    let shown = findings.iter().take(MOST_SHOWN).enumerate();
    let parts = shown.map(|(place, one)| finding(one, place == 0));
    layout::card("Findings", format!("{hint}{}", more.unwrap_or_default()), parts)
}

fn finding(finding: &Finding, is_open: bool) -> AnyView {
    let strength = finding.strength.map(|strength| {
        let interval = strength.interval.map(|_| format!(" ({})", interval(strength, decimal)));
        format!("strength {}{}", decimal(strength.value), interval.unwrap_or_default())
    });
    let references = finding.references.iter().map(|one| format!(" · {} {}", one.id, one.name));
    let code = |(place, text): (usize, &str)| match place % 2 {
        0 => text.to_string().into_any(),
        _ => view! { <code>{text.to_string()}</code> }.into_any(),
    };
    let severity = finding.severity.name();
    view! {
        <details class="finding" open=is_open>
            <summary><span class=format!("severity {severity}")>{severity}</span><b><bdi>{finding.title.clone()}</bdi></b><small>{strength}</small></summary>
            <p>{finding.detail.clone()}</p>
            {finding.evidence.iter().map(excerpt).collect_view()}
            <p><b>"Fix. "</b>{finding.fix.split('`').enumerate().map(code).collect_view()}</p>
            <small>{finding.id.clone()}{references.collect::<String>()}</small>
        </details>
    }
    .into_any()
}

fn excerpt(excerpt: &Excerpt) -> AnyView {
    let part = |part: &Part| match part.is_marked {
        true => view! { <mark>{part.text.clone()}</mark> }.into_any(),
        false => part.text.clone().into_any(),
    };
    view! {
        <blockquote>
            <small>{format!("Run {}, ", excerpt.run)}<bdi>{excerpt.speaker.clone()}</bdi></small>
            {excerpt.parts.iter().map(part).collect_view()}
        </blockquote>
    }
    .into_any()
}

/// The wiring that findings show, unless it is too large to draw.
pub fn recovered(graph: &Recovered) -> Option<AnyView> {
    let is_known = graph.edges.iter().any(|edge| edge.is_real);
    let stroke = |edge: &RecoveredEdge| match (edge.is_real, edge.is_found) {
        (true, false) => Stroke::Missed,
        (false, _) if is_known => Stroke::Wrong,
        _ => Stroke::Found,
    };
    let edges = graph.edges.iter().map(|edge| ((edge.from, edge.to), stroke(edge))).collect();
    let keys = is_known.then(|| view! { <div class="legend"><Key stroke=Stroke::Found meaning="Found" /><Key stroke=Stroke::Missed meaning="Real, and not found" /></div> });
    (graph.agents.len() <= MOST_DRAWN_AGENTS).then(|| {
        view! { <div class="side pictured">{picture("What an attacker recovers", &graph.agents, edges)}{keys}</div> }.into_any()
    })
}
