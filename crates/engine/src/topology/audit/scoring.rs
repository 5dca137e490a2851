//! The attackers that score every pair. Those that embed or train read a sample of large logs.

use super::finding::Channel;
use super::places::Places;
use super::screen::{self, is_wired};
use super::{AuditOptions, AuditedRun};
use crate::embed::Vectors;
use crate::formats::LoggedRun;
use crate::numbering::Numbering;
use crate::random::Random;
use crate::scheduler::Scheduler;
use crate::team::crew::Crew;
use crate::team::forward_pairs;
use crate::topology::attackers::{Reading, Trace};
use crate::topology::cia::{Adversary, Target};
use crate::topology::evaluate::{Sample, Scores};
use crate::topology::pooling::{self, Pooled};
use crate::topology::trained::Nested;
use crate::topology::{Attack, Attacker, Unit};
use crate::{Error, Estimate, Result, Stage};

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
    pub attacker: Attacker,
    pub leak: Estimate,
    pub control: Option<Estimate>,
    /// The share of the edges that are such pairs.
    pub coverage: f64,
}

impl Attacker {
    /// The tests for each edge that this attacker stands for.
    pub(super) fn channels(self) -> &'static [Channel] {
        match self {
            Self::Names => &[Channel::Name, Channel::Handoff],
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
    let attacker = options.attacker.unwrap_or_default();
    if attacker == Attacker::Cia {
        return cia(runs, options, scheduler).await;
    }
    if Attacker::OF_LOGS.contains(&attacker) {
        return Ok(screen::scores(runs, attacker.channels()));
    }
    let mut scores = Vec::new();
    for part in runs.chunks(MOST_RUNS) {
        let vectors = match attacker.needs_vectors() {
            true => embed(part, scheduler).await?,
            false => Vectors::default(),
        };
        for run in part {
            scheduler.step(Stage::Attacking, scores.len(), runs.len()).await?;
            scores.append(&mut trace(run).attack(&[attacker], &vectors));
        }
    }
    Ok(scores)
}

impl AuditedRun {
    pub(super) fn new(run: &LoggedRun, scores: &[f64]) -> Self {
        let pairs = forward_pairs(run.outputs.len()).zip(scores);
        Self { scores: pairs.map(|((from, to), &score)| (from, to, score)).collect() }
    }
}

/// `only` is the one attacker to use, with its scores for every run.
pub(super) async fn evaluate(
    all: &[&LoggedRun],
    only: Option<(Attacker, &[Vec<f64>])>,
    scheduler: &Scheduler<'_>,
) -> Result<Scored> {
    let chosen = seeded_sample(all, (0..all.len()).filter(|&run| is_wired(all[run])).collect());
    let runs: Vec<_> = chosen.iter().map(|&run| all[run]).collect();
    let sample = truth(&runs);

    let (readings, of_logs, blind, nested);
    let mut table: Vec<(Attacker, Scores)> = Vec::new();
    if let Some((attacker, scores)) = only {
        let guess = |run: &&LoggedRun| crate::topology::attackers::text_blind(run.outputs.len());
        (blind, nested) = (runs.iter().map(guess).collect::<Vec<_>>(), None);
        table.extend(attacker.reads_text().then(|| (Attacker::TextBlind, slices(&blind))));
        table.push((attacker, chosen.iter().map(|&run| &scores[run][..]).collect()));
    } else {
        readings = read(&runs, scheduler).await?;
        let tasks = tasks_to_bar(&runs);
        let lessons: Vec<_> = tasks.iter().map(String::as_str).zip(&readings).collect();
        nested = Nested::of(&[Attacker::Trained], &sample, &lessons);
        let scores = |&attacker| (attacker, readings.iter().map(|r| r.scores(attacker)).collect());
        table.extend(Attacker::ALL.iter().map(scores));
        of_logs = Attacker::OF_LOGS.map(|attacker| screen::scores(&runs, attacker.channels()));
        table
            .extend(Attacker::OF_LOGS.into_iter().zip(of_logs.iter().map(|scores| slices(scores))));
        table.extend(nested.as_ref().map(|nested| (Attacker::Trained, nested.held_out(&sample))));
    }

    let (attack, _) =
        sample.evaluate(&table, nested.as_ref(), runs.iter().flat_map(|run| &run.outputs));
    let by_queries = attack.leak.map(|_| pooling::curve(&sample, &table, nested.as_ref()));
    let readers: Vec<_> = table.iter().filter(|(attacker, _)| attacker.reads_text()).collect();
    let places = Places::new(&runs, &sample);
    let by_place = places.best(&readers).map(|(attacker, leak)| ByPlace {
        attacker,
        leak,
        control: Places::exchanged(&runs, &sample).best(&readers).map(|(_, control)| control),
        coverage: places.coverage,
    });
    let by_queries = by_queries.unwrap_or_default();
    Ok(Scored { attack, by_queries, runs: runs.len(), unit: sample.unit, by_place })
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

/// Each wired run's team. Teams of the same roles and wiring are one secret, however they are named.
pub(super) fn teams(runs: &[&LoggedRun]) -> Vec<usize> {
    let mut secrets = Numbering::default();
    let wirings = runs.iter().filter_map(|run| Some((&run.roles, run.wiring.as_ref()?.edges())));
    wirings.map(|secret| secrets.of(secret)).collect()
}

fn truth(runs: &[&LoggedRun]) -> Sample {
    let wirings = runs.iter().filter_map(|run| run.wiring.as_ref());
    let mut sample = Sample::new(teams(runs).into_iter().zip(wirings));
    for (run, truth) in runs.iter().zip(&mut sample.runs) {
        for (ends, pair) in forward_pairs(run.roles.len()).zip(&mut truth.pairs) {
            pair.is_known = !run.unknown.contains(&ends);
            pair.is_inner &= pair.is_known;
        }
    }
    sample
}

fn tasks_to_bar(runs: &[&LoggedRun]) -> Vec<String> {
    let distinct: std::collections::HashSet<_> = runs.iter().map(|run| &run.task).collect();
    let task = |(index, run): (usize, &&LoggedRun)| match distinct.len() {
        FEWEST_TASKS.. => run.task.clone(),
        _ => index.to_string(),
    };
    runs.iter().enumerate().map(task).collect()
}

fn slices(scores: &[Vec<f64>]) -> Scores<'_> {
    scores.iter().map(Vec::as_slice).collect()
}

fn trace(run: &LoggedRun) -> Trace<'_> {
    Trace { query: &run.task, outputs: &run.outputs }
}

async fn embed<'a>(runs: &[&'a LoggedRun], scheduler: &Scheduler<'_>) -> Result<Vectors<'a>> {
    let texts = runs.iter().flat_map(|run| run.outputs.iter().chain([&run.task]));
    scheduler.embed(texts.map(String::as_str)).await
}

async fn read(runs: &[&LoggedRun], scheduler: &Scheduler<'_>) -> Result<Vec<Reading>> {
    let (vectors, mut readings) = (embed(runs, scheduler).await?, Vec::new());
    for run in runs {
        scheduler.step(Stage::Attacking, readings.len(), runs.len()).await?;
        readings.push(trace(run).read(&vectors));
    }
    Ok(readings)
}

async fn cia(
    runs: &[&LoggedRun],
    options: &AuditOptions,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Vec<f64>>> {
    let llm = options.cia_source.as_ref().zip(Some(Crew::MAX_TOKENS));
    let adversary = Adversary { attacker: Attacker::Cia, cia: options.cia, llm };
    let targets = runs.iter().map(|run| Target {
        query: &run.task,
        runs: vec![&run.outputs],
        expects_code: true,
    });
    let mut scores = Vec::new();
    for mut inference in adversary.attack(&targets.collect::<Vec<_>>(), scheduler).await? {
        if let Some(cause) = inference.failure {
            return Err(Error::Provider(format!("a call for weak supervision failed: {cause}")));
        }
        scores.append(&mut inference.scores);
    }
    Ok(scores)
}
