//! The audit as a preset of the pipeline. Attackers that embed or train read a sample of large logs.

use std::collections::HashSet;
use std::rc::Rc;

use masquerade_core::{Agent, Error, Estimate, Kind, Numbering, Random, Result, Task};
use masquerade_models::{Scheduler, Source};

use super::AuditOptions;
use super::places::Places;
use crate::attackers::{AttackerKind, CiaOptions, Usual};
use crate::defences::{DefenceKind, MirageOptions};
use crate::logs::LoggedRun;
use crate::mentions::Channel;
use crate::mentions::batch::is_wired;
use crate::pipeline::{Evaluation, Mix, Setting, evaluate};
use crate::scoring::pooling::{self, Pooled};
use crate::scoring::{Attack, Scores, Unit};
use crate::targets::{Case, Designed, Logs};

const MOST_RUNS: usize = 400;
const FEWEST_RUNS: usize = 60;
const MOST_BYTES: usize = 1_000_000;
/// With fewer tasks, barring the scored run's task leaves the trained attacker nothing to learn from.
const FEWEST_TASKS: usize = 8;

/// How the attackers did on runs with true edges.
pub(super) struct Scored {
    pub attack: Attack,
    pub by_queries: Vec<Pooled>,
    pub runs: usize,
    pub unit: Unit,
    pub by_place: Option<ByPlace>,
}

/// The leak among pairs that are an edge in some runs and not in others.
pub(super) struct ByPlace {
    pub attacker: AttackerKind,
    pub leak: Estimate,
    pub control: Option<Estimate>,
    /// The share of the edges that are such pairs.
    pub coverage: f64,
}

impl AttackerKind {
    /// The tests for each edge that this attacker stands for.
    pub(super) fn channels(self) -> &'static [Channel] {
        match self {
            Self::Names => Channel::NAMES,
            Self::Ids => &[Channel::Id],
            Self::Quotes | Self::Provenance => &[Channel::Quote],
            _ => &[],
        }
    }
}

/// One attacker's scores for every run.
pub(super) async fn score_runs(
    runs: &[&LoggedRun],
    options: &AuditOptions,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Vec<f64>>> {
    let (attacker, mut scores) = (options.attacker.unwrap_or(AttackerKind::DEFAULT), Vec::new());
    for part in runs.chunks(MOST_RUNS) {
        let evaluation = attack(part, vec![attacker], options, scheduler).await?;
        if let Some(cause) = (0..part.len()).find_map(|run| evaluation.failure(run)) {
            return Err(Error::Provider(format!("a call for weak supervision failed: {cause}")));
        }
        scores.extend_from_slice(&evaluation.scores[0][0].by_run);
    }
    Ok(scores)
}

/// `scores` are those of [`score_runs`].
pub(super) async fn measure(
    all: &[&LoggedRun],
    scores: &[Vec<f64>],
    options: &AuditOptions,
    scheduler: &Scheduler<'_>,
) -> Result<Scored> {
    let chosen = seeded_sample(all, (0..all.len()).filter(|&run| is_wired(all[run])).collect());
    let runs: Vec<_> = chosen.iter().map(|&run| all[run]).collect();
    let attackers = match options.attacker {
        Some(only) => Vec::from_iter(only.reads_text().then_some(AttackerKind::TextBlind)),
        None => AttackerKind::usual(Usual::InAudits),
    };
    let Evaluation { sample, scores: mut rows, .. } =
        attack(&runs, attackers, options, scheduler).await?;
    let mut table = Rc::unwrap_or_clone(rows.remove(0));
    let of_chosen =
        |only| Scores::new(only, chosen.iter().map(|&run| scores[run].clone()).collect());
    table.extend(options.attacker.map(of_chosen));

    let (attack, _) = Attack::of(&sample, &table);
    let by_queries = attack.leak.map(|_| pooling::curve(&sample, &table)).unwrap_or_default();
    let (readers, places) = (Scores::readers(&table), Places::new(&runs, &sample));
    let by_place = places.best(&readers).map(|(attacker, leak)| ByPlace {
        attacker,
        leak,
        control: Places::exchanged(&runs, &sample).best(&readers).map(|(_, control)| control),
        coverage: places.coverage,
    });
    Ok(Scored { attack, by_queries, runs: runs.len(), unit: sample.unit, by_place })
}

async fn attack(
    runs: &[&LoggedRun],
    attackers: Vec<AttackerKind>,
    options: &AuditOptions,
    scheduler: &Scheduler<'_>,
) -> Result<Evaluation> {
    let case = |(number, (run, team)): (usize, (&&LoggedRun, usize))| {
        let agents = run.roles.iter().map(|role| Agent::new(role, "")).collect();
        let case =
            Case::new(number, Task::ungraded(&run.task, Kind::Text), agents, run.edges(), team);
        Case {
            inputs: run.ends.inputs.values().cloned().collect(),
            unknown: run.unknown.clone(),
            ..case
        }
    };
    let cases = runs.iter().zip(teams(runs)).enumerate().map(case).collect();
    let outputs = runs.iter().map(|run| &run.outputs[..]).collect();
    let logs = Logs { outputs, clearances: Vec::new(), max_tokens: Designed::MAX_TOKENS };
    let source = options.cia_source.clone().unwrap_or_else(Source::nobody);
    let open = Setting::new(DefenceKind::None, &MirageOptions::default());
    let mix = Mix {
        cia: CiaOptions {
            supervise: options.cia.supervise && options.cia_source.is_some(),
            ..options.cia
        },
        bars_tasks: HashSet::<_>::from_iter(runs.iter().map(|run| &run.task)).len() >= FEWEST_TASKS,
        ..Mix::new(vec![open], attackers, &source, logs.max_tokens)
    };
    evaluate((&logs, cases), &mix, None, scheduler).await
}

/// As many of `candidates` as the costly work can afford, in their order.
pub(super) fn seeded_sample(all: &[&LoggedRun], candidates: Vec<usize>) -> Vec<usize> {
    let bytes: usize = candidates.iter().flat_map(|&run| &all[run].outputs).map(String::len).sum();
    let affordable = MOST_BYTES / (bytes / candidates.len().max(1)).max(1);
    let count = affordable.clamp(FEWEST_RUNS, MOST_RUNS).min(candidates.len());
    let mut chosen = Random::new(0, "audited runs", 0).choose(&candidates, count);
    chosen.sort_unstable();
    chosen
}

/// Each run's team. Teams of the same roles and wiring are one secret, however they are named.
pub(super) fn teams(runs: &[&LoggedRun]) -> Vec<usize> {
    let mut secrets = Numbering::default();
    runs.iter().map(|run| secrets.of((&run.roles, run.edges()))).collect()
}
