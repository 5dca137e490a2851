//! From an evaluation to the frontier's report.

use std::cell::OnceCell;
use std::rc::Rc;

use masquerade_core::{Draws, Estimate, Task, dot, remembered};
use masquerade_models::Source;

use super::key_agent::{chance_of_a_miss, key_agents};
use super::report::{AttackerRow, Example, Report, Row, Shown};
use crate::attackers::AttackerKind;
use crate::defences::{DefenceKind, Shows};
use crate::pipeline::{Episode, Evaluation};
use crate::scoring::pooling::{self, Pooled, Pools};
use crate::scoring::{Guess, Pick, Truth, Unit};
use crate::targets::Case;

const EXAMPLES: usize = 8;

/// The attack on one row, in its largest pools.
pub(super) struct Attacked {
    leak: Draws,
    picks: Vec<Pick>,
    by_queries: Vec<Pooled>,
    aucs: Vec<(AttackerKind, Draws)>,
    /// For each pool.
    guesses: Vec<Vec<Guess>>,
}

pub(super) struct Scorer<'a> {
    evaluation: &'a Evaluation,
    /// Those that are kept.
    cases: Vec<&'a Case>,
    /// From the smallest to the largest; none if there are too few wirings.
    pools: Vec<Pools>,
    /// For each row.
    attacked: Vec<OnceCell<Option<Rc<Attacked>>>>,
}

impl<'a> Scorer<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let cases: Vec<_> = evaluation.kept.iter().map(|&at| &evaluation.cases[at]).collect();
        let (teams, sample) =
            (Vec::from_iter(cases.iter().map(|case| case.team)), &evaluation.sample);
        let fewest = teams.chunk_by(PartialEq::eq).map(<[usize]>::len).min().unwrap_or(1);
        let sizes = pooling::sizes(fewest).filter(|_| sample.unit == Unit::Teams);
        let pools = sizes.filter_map(|size| Pools::new(sample, &teams, size)).collect();
        Self { evaluation, cases, pools, attacked: vec![OnceCell::new(); evaluation.rows.len()] }
    }

    pub fn attack(&self, row: usize) -> Option<Rc<Attacked>> {
        let first = self.evaluation.first_like(row);
        self.attacked[first].get_or_init(|| self.attack_afresh(first).map(Rc::new)).clone()
    }

    fn attack_afresh(&self, row: usize) -> Option<Attacked> {
        let (mut by_queries, mut largest) = (Vec::new(), None);
        for pools in &self.pools {
            let means = pools.means(&self.evaluation.scores[row]);
            let (leak, picks) = pools.leak(&means);
            let queries = pools.members[0].len();
            by_queries.extend(leak.estimate().map(|leak| Pooled { queries, leak }));
            largest = Some((pools, means, leak, picks));
        }
        let (pools, means, leak, picks) = largest?;
        let guesses = pools.members.iter().enumerate().map(|(pool, members)| {
            let Pick { attacker, flipped } = picks[pools.sample.fold_of(pool)];
            let chosen = means.iter().filter(|one| one.attacker == attacker);
            let scores = chosen.flat_map(|one| &one.by_run[pool]);
            let signed: Vec<_> =
                scores.map(|&score| if flipped { -score } else { score }).collect();
            Guess::all(self.cases[members[0]].agents.len(), &signed)
        });
        let aucs = means.iter().map(|one| (one.attacker, pools.sample.auc(&one.by_run, true)));
        Some(Attacked { leak, by_queries, aucs: aucs.collect(), guesses: guesses.collect(), picks })
    }

    pub fn report(
        &self,
        source: &Source,
        defences: &[DefenceKind],
        queries: usize,
        attacked: &[Rc<Attacked>],
    ) -> Report {
        let mirage = defences.iter().position(|&defence| defence == DefenceKind::Mirage);
        let rows = defences.iter().enumerate().map(|(at, &d)| self.row(at, d, attacked, mirage));
        let rows: Vec<_> = rows.collect();
        let is_blind = |row: &&AttackerRow| row.attacker == AttackerKind::TextBlind;
        let lack = "it takes at least 8 different wirings, with both edges and non-edges";
        Report {
            model: source.model().into(),
            recording: source.recording(),
            teams: self.cases.chunk_by(|one, next| one.team == next.team).count(),
            wirings: self.evaluation.sample.teams,
            queries: self.pools.last().map_or(queries, |pools| pools.members[0].len()),
            scored_runs: self.cases.len(),
            failed_runs: self.evaluation.cases.len() - self.cases.len(),
            text_blind: rows[0].attackers.iter().find(is_blind).and_then(|row| row.auc),
            cannot_tell: rows[0].leak.is_none().then(|| lack.into()),
            examples: self.examples(attacked),
            rows,
        }
    }

    /// Each run's unit and figure, where `measure` is defined. It gets the run in this row, the run
    /// with no defence, and the task.
    fn terms(
        &self,
        row: usize,
        measure: impl Fn(&Episode, &Episode, &Task) -> Option<f64>,
    ) -> Vec<(usize, f64)> {
        let runs = self.evaluation.plain(row).zip(self.evaluation.plain(0));
        let runs = runs.zip(&self.cases).zip(&self.evaluation.sample.runs);
        let term = |(((one, open), case), truth): ((_, &&Case), &Truth)| {
            Some((truth.unit, measure(one, open, &case.task)?))
        };
        runs.filter_map(term).collect()
    }

    fn row(
        &self,
        at: usize,
        defence: DefenceKind,
        all: &[Rc<Attacked>],
        mirage: Option<usize>,
    ) -> Row {
        let attacked = all.get(at);
        let minus = |other: usize| attacked?.leak.minus(&all[other].leak).estimate();
        let attacker =
            |((attacker, auc), (_, open)): (&(AttackerKind, Draws), &(AttackerKind, Draws))| {
                AttackerRow {
                    attacker: *attacker,
                    auc: auc.estimate(),
                    change: auc.minus(open).estimate(),
                }
            };
        let own_calls: usize = self.cases.iter().map(|case| case.agents.len()).sum();
        let extra_calls: usize = self.evaluation.plain(at).map(|one| one.extra_calls.len()).sum();
        let bootstrap = &self.evaluation.sample.bootstrap;
        let solved = |episode: &Episode| episode.is_correct.map(f64::from);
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
            task_accuracy: self.share(self.terms(at, |one, _, _| solved(one))),
            accuracy_change: bootstrap
                .mean(self.terms(at, |one, open, _| Some(solved(one)? - solved(open)?))),
            same_answer: self.share(self.terms(at, |one, open, _| {
                solved(one).and(solved(open)).map(|_| (one.answer == open.answer).into())
            })),
            trace_agrees: self.share(self.terms(at, |one, _, task| {
                let traced = remembered::answer(&one.published.reply, task.kind());
                let has_trace = defence.about().shows != Shows::Nothing;
                solved(one)
                    .filter(|_| has_trace)
                    .map(|_| (traced.as_deref() == one.answer.as_deref()).into())
            })),
            faithfulness: bootstrap
                .mean(self.terms(at, |one, open, _| Some(self.faithfulness(one, open)))),
            key_missed: attacked.and_then(|attacked| self.key_missed(attacked)),
        }
    }

    /// Of yes-or-no terms. Where no two runs share a wiring, it has the lab's interval.
    fn share(&self, terms: Vec<(usize, f64)>) -> Option<Estimate> {
        let sample = &self.evaluation.sample;
        if sample.runs.len() > sample.teams {
            return sample.bootstrap.share(terms);
        }
        Estimate::share(terms.iter().filter(|term| term.1 > 0.0).count(), terms.len())
    }

    fn faithfulness(&self, one: &Episode, open: &Episode) -> f64 {
        let (vectors, texts) = (&self.evaluation.vectors, &one.published.texts);
        let likeness = |(exposed, genuine): (&String, &String)| match exposed == genuine {
            true => 1.0,
            false => f64::from(dot(&vectors.pooled(exposed), &vectors.pooled(genuine))),
        };
        texts.iter().zip(&open.published.texts).map(likeness).sum::<f64>() / texts.len() as f64
    }

    fn key_missed(&self, attacked: &Attacked) -> Option<Estimate> {
        let pools = self.pools.last()?;
        let terms = pools.members.iter().enumerate().map(|(pool, members)| {
            let Case { agents, edges, .. } = self.cases[members[0]];
            let guessed = key_agents(agents.len(), &Guess::called(&attacked.guesses[pool]));
            (
                pools.sample.runs[pool].unit,
                chance_of_a_miss(&guessed, &key_agents(agents.len(), edges)),
            )
        });
        pools.sample.bootstrap.share(terms)
    }

    fn examples(&self, attacked: &[Rc<Attacked>]) -> Vec<Example> {
        let example = |(pool, members): (usize, &Vec<usize>)| {
            let (case, at) = (self.cases[members[0]], self.evaluation.kept[members[0]]);
            let shown = self.evaluation.rows.iter().zip(attacked).map(|(row, attacked)| Shown {
                texts: row.trials[at].plain().published.texts.clone(),
                answer: row.trials[at].plain().answer.clone(),
                guesses: attacked.guesses[pool].clone(),
                key_agents: key_agents(case.agents.len(), &Guess::called(&attacked.guesses[pool])),
            });
            Example {
                question: case.task.question.clone(),
                agents: case.names(),
                edges: case.edges.clone(),
                key_agents: key_agents(case.agents.len(), &case.edges),
                shown: shown.collect(),
            }
        };
        let members = self.pools.last().into_iter().flat_map(|pools| &pools.members);
        members.take(EXAMPLES).enumerate().map(example).collect()
    }
}
