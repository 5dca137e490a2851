//! Runs an experiment: every task once, seen with no defence and through MIRAGE.

use std::rc::Rc;

use futures::future::try_join_all;

use super::attackers::{Reading, Trace};
use super::exposure::expose;
use super::material::{Material, Order};
use super::report::Scoring;
use super::{Attacker, Evidence, Experiment, Report, RunPlan, RunView, marks, report, view};
use crate::embed::Vectors;
use crate::formats::RunFile;
use crate::llm::Finish;
use crate::scheduler::Scheduler;
use crate::tasks::extract_answer;
use crate::team::Dag;
use crate::{Error, Result, Services, Store};

/// Up to so many runs, a change of the defence need not split, hash and pool their texts again.
const REMEMBERED_RUNS: usize = 200;

/// A finished experiment.
pub struct Outcome {
    experiment: Experiment,
    runs: Vec<Run>,
    report: Report,
    undefended: Scoring,
    used: Store,
    vectors: Rc<Vectors<'static>>,
}

pub(super) struct Run {
    pub plan: RunPlan,
    pub wiring: Dag,
    pub material: Material,
    /// Undefended, then defended; absent if a call failed.
    pub seen: Option<[Seen; 2]>,
}

/// One run from outside.
#[derive(Clone)]
pub(super) struct Seen {
    pub texts: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub reading: Reading,
    pub answer: Option<String>,
    /// Absent when the deciding reply was cut off.
    pub is_correct: Option<bool>,
}

pub async fn run(experiment: &Experiment, services: Services<'_>) -> Result<Outcome> {
    run_after(None, experiment, services).await
}

async fn run_after(
    earlier: Option<&Outcome>,
    experiment: &Experiment,
    services: Services<'_>,
) -> Result<Outcome> {
    let known = earlier.map_or(&[][..], |earlier| &earlier.runs);
    let mut vectors = earlier.map(|earlier| earlier.vectors.clone()).unwrap_or_default();
    let (runs, used) =
        execute(experiment, experiment.plans(|_| true)?, (known, &mut vectors), services).await?;
    if runs.iter().all(|run| run.seen.is_none()) {
        let cause = runs[0].material.failure().unwrap_or_default();
        return Err(Error::Provider(format!("every run had a failed call; the first: {cause}")));
    }
    earlier.iter().for_each(|earlier| used.absorb(earlier.used.clone()));
    let undefended = earlier
        .filter(|_| runs.iter().all(|run| run.seen.is_some()))
        .map(|earlier| earlier.undefended.clone());
    let (report, undefended) = report::build(experiment, &runs, undefended);
    Ok(Outcome { experiment: experiment.clone(), runs, report, undefended, used, vectors })
}

/// Only the run on show, for a first picture while the others load.
pub async fn preview(experiment: &Experiment, services: Services<'_>) -> Result<RunView> {
    let (runs, _) =
        execute(experiment, vec![experiment.shown_plan()?], (&[], &mut Rc::default()), services)
            .await?;
    Ok(view::of_run(&runs[0], experiment.view.attacker))
}

impl Outcome {
    /// The same report as [`run`] gives, and sooner if only the defence or the view has changed.
    /// The store must still have the replies that this outcome came from.
    pub async fn rerun(&self, experiment: &Experiment, services: Services<'_>) -> Result<Self> {
        let mut changed = self.experiment.clone();
        (changed.defence, changed.seed, changed.view) =
            (experiment.defence.clone(), experiment.seed, experiment.view);
        let is_reusable = changed == *experiment && self.runs.iter().all(|run| run.seen.is_some());
        run_after(is_reusable.then_some(self), experiment, services).await
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The run on show, under the attacker on show.
    pub fn view(&self) -> RunView {
        view::of_run(&self.runs[self.experiment.shown_run()], self.experiment.view.attacker)
    }

    /// That attacker's ROC curves on inner pairs: undefended, then defended.
    pub fn roc(&self) -> [Vec<[f64; 2]>; 2] {
        report::roc(&self.runs, self.experiment.view.attacker)
    }

    /// What is needed to replay this outcome, and nothing of other teams or tasks.
    pub fn run_file(&self) -> String {
        RunFile::write(&self.experiment, &self.used, Some(&self.report))
    }
}

async fn execute(
    experiment: &Experiment,
    plans: Vec<RunPlan>,
    (known, remembered): (&[Run], &mut Rc<Vectors<'static>>),
    services: Services<'_>,
) -> Result<(Vec<Run>, Store)> {
    let (defence, nothing) = (&experiment.defence, Material::default());
    let orders: Vec<_> = (plans.iter())
        .map(|plan| Order {
            experiment,
            unspoken: Vec::new(),
            index: plan.index,
            task: &plan.task,
            edges: &plan.edges,
            known: known.get(plan.index).map_or(&nothing, |run| &run.material),
            paraphrases: if defence.obfuscation { defence.paraphrases } else { 0 },
            evidence: if defence.evidence { plan.phantom_edges() } else { Vec::new() },
        })
        .collect();
    let scheduler = Scheduler::new(services, orders.iter().map(Order::calls).sum());
    let calls = try_join_all(orders.iter().map(|order| order.fill(&scheduler)));
    let questions = plans.iter().map(|plan| plan.task.question.as_str());
    let materials = scheduler.embedding_early(questions, calls).await?;
    if known.is_empty() {
        scheduler.require_answers()?;
    }

    let whole =
        || plans.iter().zip(&materials).filter(|(_, material)| material.failure().is_none());
    let texts = whole().flat_map(|(plan, material)| material.texts(&plan.task));
    let texts: Vec<_> = texts.filter(|text| !remembered.knows(text)).collect();
    let fresh = scheduler.embed(texts.iter().copied()).await?;
    let vectors = if plans.len() > REMEMBERED_RUNS {
        &fresh
    } else {
        if !texts.is_empty() {
            Rc::make_mut(remembered).learn(&texts, fresh);
        }
        &**remembered
    };
    let seen: Vec<_> = (plans.iter().zip(&materials))
        .map(|(plan, material)| {
            let before = known.get(plan.index).and_then(|run| run.seen.as_ref());
            material
                .failure()
                .is_none()
                .then(|| observe(experiment, plan, material, vectors, before))
        })
        .collect();

    let runs = plans.into_iter().zip(materials).zip(seen).map(|((plan, material), seen)| {
        Ok(Run { wiring: Dag::new(plan.agents.len(), &plan.edges)?, plan, material, seen })
    });
    let runs: Vec<_> = runs.collect::<Result<_>>()?;
    if let Some(ledger) = scheduler.marking() {
        for run in &runs {
            for (row, seen) in ["No defence", "MIRAGE"].into_iter().zip(run.seen.iter().flatten()) {
                let scores = seen.reading.scores(Attacker::Provenance);
                marks::mark(
                    ledger,
                    (row, &run.plan.task.question),
                    seen.is_correct,
                    &run.wiring,
                    scores,
                );
            }
        }
    }
    Ok((runs, scheduler.into_used()))
}

fn observe(
    experiment: &Experiment,
    plan: &RunPlan,
    material: &Material,
    vectors: &Vectors,
    before: Option<&[Seen; 2]>,
) -> [Seen; 2] {
    let see = |texts: Vec<String>, evidence: Vec<Evidence>, is_cut_off: bool| {
        let reading = match before.filter(|[_, masked]| masked.texts == texts) {
            Some([_, masked]) => masked.reading.clone(),
            None => Trace { query: &plan.task.question, outputs: &texts }.read(vectors),
        };
        let answer = texts.last().and_then(|reply| extract_answer(reply, plan.task.kind()));
        let is_correct =
            (!is_cut_off).then(|| answer.as_ref().is_some_and(|a| plan.task.accepts(a)));
        Seen { texts, evidence, reading, answer, is_correct }
    };
    let is_cut_off = material.outputs.last().is_some_and(|reply| reply.finish == Finish::Truncated);
    let genuine = || material.outputs.iter().map(|reply| reply.text.clone()).collect();
    let open =
        before.map_or_else(|| see(genuine(), Vec::new(), is_cut_off), |[open, _]| open.clone());

    let exposure = expose(experiment, plan, material, vectors);
    let mut masked = see(exposure.texts, exposure.evidence, exposure.is_cut_off);
    if experiment.defence.pin_answer {
        (masked.answer, masked.is_correct) = (open.answer.clone(), open.is_correct);
    }
    [open, masked]
}
