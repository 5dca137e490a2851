//! Sends each query to each team, and shows the run through every defence.

use futures::future::try_join_all;

use super::Frontier;
use crate::embed::{Vectors, dot};
use crate::scheduler::Scheduler;
use crate::tasks::extract_answer;
use crate::team::Dag;
use crate::topology::attackers::{Reading, Trace};
use crate::topology::defence::{Shield, Shielded};
use crate::topology::material::{Material, Order};
use crate::topology::{Attacker, Defence, RunPlan, marks};
use crate::{Error, Result, Stage};

/// A run with no failed call.
pub(super) struct Run {
    pub plan: RunPlan,
    pub wiring: Dag,
    /// One for each row; the first is undefended.
    pub sights: Vec<Sight>,
}

impl Run {
    /// Whether an attacker has the same before it in this row, and the same to find.
    pub fn looks_like(&self, other: &Self, row: usize) -> bool {
        self.is_same_query(&other.plan) && self.sights[row].texts == other.sights[row].texts
    }

    fn is_same_query(&self, plan: &RunPlan) -> bool {
        (self.plan.team, self.plan.index, &self.plan.edges) == (plan.team, plan.index, &plan.edges)
    }
}

pub(super) struct Sight {
    pub texts: Vec<String>,
    pub reading: Reading,
    pub extra_calls: usize,
    /// The answer that leaves the system.
    pub answer: Option<String>,
    /// Absent when the deciding reply was cut off.
    pub is_correct: Option<bool>,
    /// Whether the trace ends in that answer; absent where there is no trace.
    pub trace_agrees: Option<bool>,
    /// The mean cosine of an agent's exposed text to its genuine one.
    pub faithfulness: f64,
}

pub(super) async fn play(
    frontier: &Frontier,
    earlier: &[Run],
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Run>> {
    let (shield, rows, plans) = (frontier.shield(), frontier.rows(), plans(frontier)?);
    let calls = plans.iter().map(|(plan, redraw)| call(shield, &rows, plan, *redraw, scheduler));
    let questions = plans.iter().map(|(plan, _)| plan.task.question.as_str());
    let called = scheduler.embedding_early(questions, try_join_all(calls)).await?;
    scheduler.require_answers()?;
    let failure =
        |all: &[Shielded]| all.iter().find_map(|one| one.material.failure().map(String::from));
    let whole: Vec<_> =
        plans.iter().zip(&called).filter(|(_, all)| failure(all).is_none()).collect();
    if whole.is_empty() {
        let cause = failure(&called[0]).unwrap_or_default();
        return Err(Error::Provider(format!("every run had a failed call; the first: {cause}")));
    }

    let texts = (whole.iter())
        .flat_map(|((plan, _), all)| all.iter().flat_map(|one| one.material.texts(&plan.task)));
    let vectors = scheduler.embed(texts).await?;
    let mut runs = Vec::new();
    for (done, ((plan, _), all)) in whole.iter().enumerate() {
        scheduler.step(Stage::Attacking, done, whole.len()).await?;
        let mut sights: Vec<Sight> = Vec::new();
        let earlier = earlier.get(done).filter(|run| run.is_same_query(plan));
        for (row, (&defence, shielded)) in rows.iter().zip(*all).enumerate() {
            let before = earlier.map(|run| &run.sights[row]);
            sights.push(see(shield, (defence, shielded), plan, [sights.first(), before], &vectors));
        }
        let wiring = Dag::new(plan.agents.len(), &plan.edges)?;
        if let Some(ledger) = scheduler.marking() {
            for (defence, sight) in rows.iter().zip(&sights) {
                let (place, scores) = (
                    (defence.title(), &*plan.task.question),
                    sight.reading.scores(Attacker::Provenance),
                );
                marks::mark(ledger, place, sight.is_correct, &wiring, scores);
            }
        }
        runs.push(Run { plan: plan.clone(), wiring, sights });
    }
    Ok(runs)
}

/// Each run's plan, and the number of its decoy where that is redrawn.
fn plans(frontier: &Frontier) -> Result<Vec<(RunPlan, usize)>> {
    let Frontier { experiment, teams, queries, skipped_tasks, .. } = frontier;
    let tasks = experiment.tasks.list();
    let mut plans = Vec::new();
    for (team, edges) in experiment.wirings()?.take(*teams).enumerate() {
        let first = experiment.plan(0, team, tasks[0].clone(), edges)?;
        for query in 0..*queries {
            let index = skipped_tasks + (team * queries + query) % (tasks.len() - skipped_tasks);
            let plan = RunPlan { index, task: tasks[index].clone(), ..first.clone() };
            plans.push((plan, team + query * Frontier::MOST_TEAMS));
        }
    }
    Ok(plans)
}

async fn call(
    shield: Shield<'_>,
    rows: &[Defence],
    plan: &RunPlan,
    redraw: usize,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Shielded>> {
    let nothing = Material::default();
    let turns = Order::for_turns(shield.experiment, plan.index, &plan.task, &plan.edges, &nothing);
    let mut known = turns.fill(scheduler).await?;
    let mut all = Vec::new();
    for &defence in rows {
        let shielded = shield.prepare(defence, (plan, redraw), &known, scheduler).await?;
        if defence == Defence::Mirage {
            known = shielded.material.clone();
        }
        all.push(shielded);
    }
    Ok(all)
}

/// `open` is the run with no defence, and `before` is this row under earlier settings.
fn see(
    shield: Shield,
    (defence, shielded): (Defence, &Shielded),
    plan: &RunPlan,
    [open, before]: [Option<&Sight>; 2],
    vectors: &Vectors,
) -> Sight {
    let exposure = shield.expose(shielded, vectors);
    let (texts, task) = (exposure.texts, &plan.task);
    let traced = texts.last().and_then(|reply| extract_answer(reply, task.kind()));
    let (answer, is_correct) = match open.filter(|_| !shield.answers_from_trace(defence)) {
        Some(open) => (open.answer.clone(), open.is_correct),
        None => {
            let is_right = traced.as_ref().is_some_and(|answer| task.accepts(answer));
            (traced.clone(), (!exposure.is_cut_off).then_some(is_right))
        }
    };
    let likeness = |(exposed, genuine): (&String, &String)| match exposed == genuine {
        true => 1.0,
        false => f64::from(dot(&vectors.pooled(exposed), &vectors.pooled(genuine))),
    };
    let genuine = open.map_or(&texts, |open| &open.texts);
    Sight {
        faithfulness: texts.iter().zip(genuine).map(likeness).sum::<f64>() / texts.len() as f64,
        reading: match before.filter(|before| before.texts == texts) {
            Some(before) => before.reading.clone(),
            None => Trace { query: &task.question, outputs: &texts }.read(vectors),
        },
        trace_agrees: (defence != Defence::Withhold).then(|| traced == answer),
        extra_calls: shielded.extra_calls,
        texts,
        answer,
        is_correct,
    }
}
