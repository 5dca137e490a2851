//! One defence against the attacker that adapts.

use masquerade_core::Result;
use masquerade_topology::frontier::Frontier;
use masquerade_topology::{DefenceKind, Guess};

use super::topology::{ACCURACY, CALLS, LEAK, mirage_controls, set_mirage};
use super::{Played, Stage, figure};
use crate::Reveal::Always;
use crate::Unit::{Score, Share};
use crate::measure::Definition;
use crate::{Control, Exhibit};

#[rustfmt::skip]
pub const MEASURES: [Definition; 5] = [
    LEAK,
    CALLS,
    ACCURACY,
    ("faithfulness", "Faithfulness", "How close in meaning the published trace is to the real one. 1 is the same, and 0 is no trace.", Score, Always),
    ("misled", "Sent to the wrong agent", "The share of teams in which the attacker goes after an agent that is not the key one.", Share, Always),
];

pub fn controls(base: &Frontier) -> Vec<Control> {
    let defences = [DefenceKind::None].into_iter().chain(DefenceKind::of_outputs());
    let options = defences.map(|defence| (defence.name(), defence.title()));
    let defence = Control::choice("defence", "The defence", options, DefenceKind::None.name());
    [defence].into_iter().chain(mirage_controls(&base.experiment.defence)).collect()
}

pub async fn play(base: &Frontier, stage: &Stage<'_>) -> Result<Played> {
    let (mut frontier, defence) =
        (base.clone(), stage.panel.text("defence").parse::<DefenceKind>()?);
    set_mirage(&mut frontier.experiment.defence, stage.panel)?;
    frontier.defences = Vec::from_iter(Some(defence).filter(|&one| one != DefenceKind::None));
    let finished = stage.run(frontier, &stage.memory.frontier).await?;

    let report = &finished.report;
    let place = report.rows.len() - 1;
    let mut exhibits = Vec::new();
    if let Some(example) = report.examples.first() {
        let (agents, shown) = (&example.agents, &example.shown[place]);
        let graph = |title, called| Exhibit::graph(title, agents, &example.edges, called);
        let lines = agents.iter().cloned().zip(shown.texts.iter().cloned());
        let lines = lines.filter(|line| !line.1.is_empty()).collect();
        let title = format!("{}: {}", defence.title(), defence.about().description);
        exhibits = vec![
            (Always, graph("One team’s real wiring", None)),
            (Always, graph("What the attacker recovers", Some(Guess::called(&shown.guesses)))),
            (Always, Exhibit::Transcript { title, lines }),
        ];
    }
    let row = &report.rows[place];
    let figures = vec![
        figure(row.leak),
        figure(Some(row.calls)),
        figure(row.task_accuracy),
        figure(row.faithfulness),
        figure(row.key_missed),
    ];
    let basis =
        format!("{} teams and {} runs, with 95% intervals.", report.teams, report.scored_runs);
    Ok(Played { figures, basis, exhibits })
}
