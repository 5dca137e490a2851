//! From the runs to the report.

use std::collections::BTreeSet;

use super::play::{Run, Sight};
use super::{AttackerRow, Example, Frontier, Memory, Report, Row, Shown};
use crate::Estimate;
use crate::numbering::Numbering;
use crate::scheduler::Scheduler;
use crate::stats::Draws;
use crate::team::Edge;
use crate::topology::evaluate::{Sample, Unit};
use crate::topology::key_agent::{chance_of_a_miss, key_agents};
use crate::topology::pooling::{self, Means, Pools};
use crate::topology::trained::Nested;
use crate::topology::{Attacker, Defence, Guess, Pick, Pooled};

const EXAMPLES: usize = 8;

/// The attack on one row, in its largest pools.
#[derive(Clone)]
pub(super) struct Attacked {
    leak: Draws,
    picks: Vec<Pick>,
    by_queries: Vec<Pooled>,
    aucs: Vec<(Attacker, Draws)>,
    /// For each pool.
    guesses: Vec<Vec<Guess>>,
}

struct Scorer<'a> {
    attackers: &'a [Attacker],
    runs: &'a [Run],
    sample: Sample,
    /// From the smallest to the largest; none if there are too few wirings.
    pools: Vec<Pools>,
}

pub(super) async fn report(
    frontier: &Frontier,
    runs: &[Run],
    before: &Memory,
    scheduler: &Scheduler<'_>,
) -> (Report, Vec<Attacked>) {
    let scorer = Scorer::new(&frontier.experiment.attackers, runs);
    let (defences, mut attacked) = (frontier.rows(), Vec::new());
    for row in 0..defences.len() {
        let is_unchanged = runs.len() == before.runs.len()
            && runs.iter().zip(&before.runs).all(|(run, earlier)| run.looks_like(earlier, row));
        let kept = before.attacked.get(row).filter(|_| is_unchanged);
        attacked.extend(kept.cloned().or_else(|| scorer.attack(row)));
        scheduler.pause().await;
    }
    let mirage = defences.iter().position(|&defence| defence == Defence::Mirage);
    let rows = defences.iter().enumerate().map(|(at, &d)| scorer.row(at, d, &attacked, mirage));
    let rows: Vec<_> = rows.collect();

    let is_blind = |row: &&AttackerRow| row.attacker == Attacker::TextBlind;
    let lack = "it takes at least 8 different wirings, with both edges and non-edges";
    let source = &frontier.experiment.source;
    let report = Report {
        model: source.model().into(),
        recording: source.recording(),
        teams: runs.iter().map(|run| run.plan.team).collect::<BTreeSet<_>>().len(),
        wirings: scorer.sample.teams,
        queries: scorer.pools.last().map_or(frontier.queries, |pools| pools.members[0].len()),
        scored_runs: runs.len(),
        failed_runs: frontier.teams * frontier.queries - runs.len(),
        text_blind: rows[0].attackers.iter().find(is_blind).and_then(|row| row.auc),
        cannot_tell: rows[0].leak.is_none().then(|| lack.into()),
        examples: scorer.examples(&attacked),
        rows,
    };
    (report, attacked)
}

impl<'a> Scorer<'a> {
    fn new(attackers: &'a [Attacker], runs: &'a [Run]) -> Self {
        let mut numbers = Numbering::default();
        let sample = Sample::new(runs.iter().map(|run| (numbers.of(&run.plan.edges), &run.wiring)));
        let teams: Vec<_> = runs.iter().map(|run| run.plan.team).collect();
        let fewest = teams.chunk_by(PartialEq::eq).map(<[usize]>::len).min().unwrap_or(1);
        let sizes = pooling::sizes(fewest).filter(|_| sample.unit == Unit::Teams);
        let pools = sizes.filter_map(|size| Pools::new(&sample, &teams, size)).collect();
        Self { attackers, runs, sample, pools }
    }

    fn attack(&self, row: usize) -> Option<Attacked> {
        let readings: Vec<_> = (self.runs.iter())
            .map(|run| (run.plan.task.question.as_str(), &run.sights[row].reading))
            .collect();
        let nested = Nested::of(self.attackers, &self.sample, &readings);
        let scores = self.sample.table(self.attackers, &readings, nested.as_ref());

        let (mut by_queries, mut largest) = (Vec::new(), None);
        for pools in &self.pools {
            let means = pools.means(&scores, nested.as_ref());
            let (leak, picks) = pools.leak(&means);
            let queries = pools.members[0].len();
            by_queries.extend(leak.estimate().map(|leak| Pooled { queries, leak }));
            largest = Some((pools, means, leak, picks));
        }
        let (pools, means, leak, picks) = largest?;
        let auc = |(attacker, scores): &(Attacker, Vec<Vec<f64>>)| {
            (*attacker, pools.sample.auc(scores, true))
        };
        let guesses = (0..pools.members.len()).map(|pool| {
            let agents = self.runs[pools.members[pool][0]].wiring.agents();
            guess(agents, &means, pool, picks[pools.sample.fold_of(pool)])
        });
        let guesses = guesses.collect();
        Some(Attacked {
            leak,
            by_queries,
            aucs: means.attackers.iter().map(auc).collect(),
            guesses,
            picks,
        })
    }

    /// Each run's unit and figure, where `measure` is defined.
    fn terms(&self, measure: impl Fn(&[Sight]) -> Option<f64>) -> Vec<(usize, f64)> {
        let runs = self.runs.iter().zip(&self.sample.runs);
        runs.filter_map(|(run, truth)| Some((truth.unit, measure(&run.sights)?))).collect()
    }

    fn row(&self, at: usize, defence: Defence, all: &[Attacked], mirage: Option<usize>) -> Row {
        let attacked = all.get(at);
        let minus = |other: usize| attacked?.leak.minus(&all[other].leak).estimate();
        let attacker =
            |((attacker, auc), (_, open)): (&(Attacker, Draws), &(Attacker, Draws))| AttackerRow {
                attacker: *attacker,
                auc: auc.estimate(),
                change: auc.minus(open).estimate(),
            };
        let own_calls: usize = self.runs.iter().map(|run| run.wiring.agents()).sum();
        let extra_calls: usize = self.runs.iter().map(|run| run.sights[at].extra_calls).sum();
        let bootstrap = &self.sample.bootstrap;
        let solved = |sight: &Sight| sight.is_correct.map(f64::from);
        Row {
            defence,
            leak: attacked.and_then(|attacked| attacked.leak.estimate()),
            leak_change: minus(0),
            leak_minus_mirage: mirage.and_then(minus),
            picks: attacked.map(|attacked| attacked.picks.clone()).unwrap_or_default(),
            by_queries: attacked.map(|attacked| attacked.by_queries.clone()).unwrap_or_default(),
            attackers: (attacked.iter())
                .flat_map(|attacked| attacked.aucs.iter().zip(&all[0].aucs).map(attacker))
                .collect(),
            calls: 1.0 + extra_calls as f64 / own_calls as f64,
            task_accuracy: bootstrap.share(self.terms(|sights| solved(&sights[at]))),
            accuracy_change: bootstrap
                .mean(self.terms(|sights| Some(solved(&sights[at])? - solved(&sights[0])?))),
            same_answer: bootstrap.share(self.terms(|sights| {
                solved(&sights[at])
                    .and(solved(&sights[0]))
                    .map(|_| (sights[at].answer == sights[0].answer).into())
            })),
            trace_agrees: bootstrap.share(
                self.terms(|sights| {
                    solved(&sights[at]).and(sights[at].trace_agrees).map(f64::from)
                }),
            ),
            faithfulness: bootstrap.mean(self.terms(|sights| Some(sights[at].faithfulness))),
            key_missed: attacked.and_then(|attacked| self.key_missed(attacked)),
        }
    }

    fn key_missed(&self, attacked: &Attacked) -> Option<Estimate> {
        let pools = self.pools.last()?;
        let terms = pools.members.iter().enumerate().map(|(pool, members)| {
            let plan = &self.runs[members[0]].plan;
            let guessed = target(plan.agents.len(), &attacked.guesses[pool]);
            let miss = chance_of_a_miss(&guessed, &key_agents(plan.agents.len(), &plan.edges));
            (pools.sample.runs[pool].unit, miss)
        });
        pools.sample.bootstrap.share(terms)
    }

    fn examples(&self, attacked: &[Attacked]) -> Vec<Example> {
        let example = |(pool, members): (usize, &Vec<usize>)| {
            let Run { plan, sights, .. } = &self.runs[members[0]];
            let shown = |(sight, attacked): (&Sight, &Attacked)| Shown {
                texts: sight.texts.clone(),
                answer: sight.answer.clone(),
                guesses: attacked.guesses[pool].clone(),
                key_agents: target(plan.agents.len(), &attacked.guesses[pool]),
            };
            Example {
                question: plan.task.question.clone(),
                agents: plan.agents.clone(),
                edges: plan.edges.clone(),
                key_agents: key_agents(plan.agents.len(), &plan.edges),
                shown: sights.iter().zip(attacked).map(shown).collect(),
            }
        };
        let members = self.pools.last().into_iter().flat_map(|pools| &pools.members);
        members.take(EXAMPLES).enumerate().map(example).collect()
    }
}

fn guess(agents: usize, means: &Means, pool: usize, pick: Pick) -> Vec<Guess> {
    let chosen = means.attackers.iter().filter(|(attacker, _)| *attacker == pick.attacker);
    let scores = chosen.take(1).flat_map(|(_, scores)| &scores[pool]);
    let sign = if pick.flipped { -1.0 } else { 1.0 };
    Guess::all(agents, &scores.map(|score| sign * score).collect::<Vec<_>>())
}

/// The key agents of the graph that the attacker recovered.
fn target(agents: usize, guesses: &[Guess]) -> Vec<usize> {
    let called = guesses.iter().filter(|guess| guess.is_called);
    key_agents(agents, &called.map(|guess| (guess.from, guess.to)).collect::<Vec<Edge>>())
}
