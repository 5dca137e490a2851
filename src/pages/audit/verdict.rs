//! What the audit found.

use leptos::prelude::*;
use masquerade_engine::formats::import::Cycles;
use masquerade_engine::topology::{Attacker, Audit, Price, Sighting};

use super::state::Desk;
use crate::components::figures::{decimal, stacked};
use crate::components::graph::{Drawing, Key, Picture, Stroke};
use crate::components::interval_plot::{IntervalAxis, IntervalRow};
use crate::components::layout::{card, folded, group, paragraph, table};
use crate::components::save::{Content, savable};

const EDGES_SHOWN: usize = 30;

pub fn findings(desk: Desk) -> Vec<AnyView> {
    let lack = "A leak shows in what the agents say, and these files hold no runs. Add logs, or open the team in the lab and run it on a model.";
    match desk.audited.get() {
        Some(audited) => vec![verdict(&audited.0), edges(&audited.0)],
        None if desk.loaded.read().as_ref().is_some_and(|loaded| loaded.runs == 0) => {
            vec![card(
                "The verdict",
                "",
                vec![paragraph("headline", "Cannot tell without logs"), paragraph("", lack)],
            )]
        }
        None => Vec::new(),
    }
}

/// For a logged run, or else for one pass of the team.
pub fn costs(desk: Desk) -> Option<AnyView> {
    if let Some(audited) = desk.audited.get() {
        return Some(prices(&audited.0.prices));
    }
    let team =
        desk.loaded.get().filter(|loaded| loaded.runs == 0)?.system.arrange(Cycles::Cut).ok()?;
    Some(prices(&Price::list(team.agents.len(), team.edges.len())))
}

fn verdict(audit: &Audit) -> AnyView {
    let (leak, blind) = (audit.attack.leak_estimate(), audit.attack.auc(Attacker::TextBlind));
    let gauges = leak.map(|_| {
        let rows = view! {
            <IntervalRow label="Leak" tone="open" estimate=Signal::stored(leak) />
            <IntervalRow label="Text-blind guess" tone="blind" estimate=Signal::stored(blind) />
            <IntervalAxis labels=["0", "0.5: a coin toss", "1: all of it"] />
        };
        savable("The leak", Content::Chart, rows.into_any())
    });
    let reasons =
        group("side", audit.verdict.reasons.iter().map(|reason| paragraph("", reason)).collect());
    let mut parts = vec![
        paragraph("headline", &audit.verdict.headline),
        group("beside", [reasons].into_iter().chain(gauges).collect()),
    ];
    if leak.is_some() {
        let aucs = (audit.attack.attackers.iter()).map(|one| {
            vec![
                one.attacker.name().into(),
                stacked(one.inner_pairs.auc, decimal),
                stacked(one.all_pairs.auc, decimal),
            ]
        });
        let pooled = audit
            .by_queries
            .iter()
            .map(|one| vec![one.queries.to_string(), stacked(Some(one.leak), decimal)]);
        let tables = vec![
            table(
                "Each attacker",
                &["Attacker", "AUC without the deciding agent", "AUC on all pairs"],
                aucs,
            ),
            table("Pooling runs", &["Runs pooled", "Leak"], pooled),
        ];
        parts.push(folded("Each attacker, and pooled runs", vec![group("beside", tables)]));
    }
    card("The verdict", "", parts)
}

fn edges(audit: &Audit) -> AnyView {
    let is_known = audit.runs_with_edges > 0;
    let shown = || audit.sightings.iter().filter(|pair| pair.real > 0 || pair.is_inferred());
    let stroke = |pair: &Sighting| match (pair.real > 0, pair.is_leaked()) {
        (true, false) => Stroke::Missed,
        (false, _) if is_known => Stroke::Wrong,
        _ => Stroke::Found,
    };
    let drawing = Drawing {
        agents: audit.agents.clone(),
        edges: shown().map(|pair| ((pair.from, pair.to), stroke(pair))).collect(),
    };
    let keys = is_known.then(|| view! { <div class="legend"><Key stroke=Stroke::Found meaning="Found" /><Key stroke=Stroke::Missed meaning="Missed" /><Key stroke=Stroke::Wrong meaning="Wrong guess" /></div> });
    let picture = view! { <div class="side pictured"><Picture label="What an attacker infers".into() drawing />{keys}</div> };
    let row = |pair: &Sighting| {
        let phrases: Vec<_> =
            pair.phrases.iter().map(|phrase| format!("“{}”", phrase.replace('\n', " "))).collect();
        vec![
            format!("{} → {}\n{}", audit.agents[pair.from], audit.agents[pair.to], pair.tally()),
            phrases.join("\n"),
        ]
    };
    let more = shown()
        .count()
        .checked_sub(EDGES_SHOWN + 1)
        .map(|more| format!(" The saved report has {} more.", more + 1));
    let hint = format!(
        "The edges that an attacker picks in most runs, by tracing phrases back to whoever said them first.{}",
        more.unwrap_or_default()
    );
    let phrases = table(
        "Edges and phrases",
        &["Edge", "Phrases that give it away"],
        shown().take(EDGES_SHOWN).map(row),
    );
    card(
        "Which edges, by which phrases",
        hint,
        vec![group("beside narrow", vec![picture.into_any(), phrases])],
    )
}

fn prices(prices: &[Price]) -> AnyView {
    let row = |price: &Price| {
        vec![price.defence.title().into(), price.describe(), price.defence.describe().into()]
    };
    let list =
        table("Defences", &["Defence", "For each run", "What it does"], prices.iter().map(row));
    card(
        "What each defence would cost",
        "The Defences page measures how much each one hides.",
        vec![list],
    )
}
