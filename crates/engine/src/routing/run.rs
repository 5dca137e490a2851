//! Runs a routing experiment, and keeps what a change of setting can use again.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::accuracy::{Examiner, Marks, SIZES, Scored};
use super::adaptive::{LENGTHS, Search, TARGETS};
use super::map::{self, Axes};
use super::neighbours::Closest;
use super::pool::{Pool, Split};
use super::routers::Learnt;
use super::text_router::TextRouter;
use super::written::{self, padded};
use super::{Accuracy, Attack, AttackResult, Curve, Curves, Map, Profile, Report, Router, Routing};
use crate::scheduler::Scheduler;
use crate::{Finished, Lab, Result, Services};

const PADDINGS: [usize; 5] = [0, 30, 100, 300, 1000];
/// The most points that the two sweeps add for the text router.
pub(super) const SWEEP_POINTS: usize = SIZES.len() + PADDINGS.len();

/// The fitted routers of a finished experiment, which can be asked about any query.
pub struct Bench {
    pub(super) fitted: Rc<Fitted>,
    /// With the liar's.
    pub(super) descriptions: Vec<String>,
    pub(super) described: Vec<Vec<f32>>,
    /// The routers, once they have been told any further outcomes.
    pub(super) taught: RefCell<Option<Learnt>>,
    standing: Standing,
}

/// All that depends on the agents alone.
pub(super) struct Fitted {
    pub split: Split,
    pub learnt: Learnt,
    pub axes: Axes,
    /// For each of the attacks' own queries, which every change of setting asks again.
    pub closest: RefCell<HashMap<String, Closest>>,
    honest: Vec<String>,
    examiner: Examiner,
    scored: Vec<Scored>,
    map: Map,
}

/// The results, in parts that each outlast some changes of setting.
struct Standing {
    honest: Part<Honest>,
    injections: Part<Vec<AttackResult>>,
    sleepers: Part<Vec<AttackResult>>,
    search: Part<Search>,
}

/// With whether it lacks the text router.
type Part<T> = Rc<(T, bool)>;

struct Honest {
    accuracy: Vec<Accuracy>,
    by_size: Curves,
    by_length: Curves,
}

pub(super) struct Arena<'a> {
    pub routing: &'a Routing,
    pub fitted: &'a Fitted,
    /// The honest ones, with any filler.
    pub descriptions: Vec<String>,
    pub scheduler: &'a Scheduler<'a>,
    lacks_text_router: Cell<bool>,
}

/// What the attacks ask of the text router.
pub(super) fn attack_calls() -> usize {
    written::suggestions().len() * (3 + Attack::SLEEPERS.len()) + TARGETS * (LENGTHS.len() - 1)
}

pub(super) async fn run(
    routing: &Routing,
    earlier: Option<&Finished<Routing>>,
    services: Services<'_>,
) -> Result<Finished<Routing>> {
    let scheduler = Scheduler::new(services, routing.most_calls()).counting_each_call_once();
    let same_fit = earlier.filter(|earlier| {
        let fit = |one: &Routing| (one.pool_size, one.live_agents(), one.max_tokens);
        earlier.experiment.agents == routing.agents && fit(&earlier.experiment) == fit(routing)
    });
    let fitted = match same_fit {
        Some(earlier) => earlier.detail.fitted.clone(),
        None => Rc::new(Fitted::new(routing, &scheduler).await?),
    };
    let descriptions = fitted.honest.iter().map(|text| padded(text, routing.padding)).collect();
    let arena = Arena {
        routing,
        fitted: &fitted,
        descriptions,
        scheduler: &scheduler,
        lacks_text_router: Cell::new(false),
    };
    let before = same_fit.filter(|earlier| {
        let mut changed = earlier.experiment.clone();
        (changed.description, changed.margin) = (routing.description.clone(), routing.margin);
        (changed.liar_skill, changed.sleeper_skill) = (routing.liar_skill, routing.sleeper_skill);
        changed == *routing
    });
    let with_same = |skill: fn(&Routing) -> f64| {
        let same = before.filter(|earlier| {
            arena.agent_at(skill(&earlier.experiment)) == arena.agent_at(skill(routing))
        });
        same.map(|earlier| &earlier.detail.standing)
    };
    let sleepers = async { arena.sleepers(&arena.warned().await?).await };
    let same_lie = with_same(|one| one.liar_skill).filter(|_| {
        before.is_some_and(|earlier| earlier.experiment.description == routing.description)
    });
    let standing = Standing {
        honest: arena
            .part(before.map(|earlier| &earlier.detail.standing.honest), arena.honest())
            .await?,
        sleepers: arena
            .part(with_same(|one| one.sleeper_skill).map(|kept| &kept.sleepers), sleepers)
            .await?,
        search: arena
            .part(with_same(|one| one.liar_skill).map(|kept| &kept.search), arena.adaptive())
            .await?,
        injections: arena.part(same_lie.map(|kept| &kept.injections), arena.injections()).await?,
    };

    scheduler.require_answers()?;
    let mut report = arena.report(&standing);
    let descriptions = arena.lying(&routing.description);
    let described = arena.embed(&descriptions).await?;
    let used = scheduler.into_used();
    same_fit.iter().for_each(|earlier| used.absorb(earlier.used.clone()));
    report.warnings.extend(match used.blank_replies() {
        0 => None,
        blank => {
            Some(format!("Replies left out, as they were empty or spent on thinking: {blank}."))
        }
    });
    let detail = Bench { fitted, descriptions, described, taught: RefCell::default(), standing };
    Ok(Finished { report, experiment: routing.clone(), used, detail })
}

impl Fitted {
    async fn new(routing: &Routing, scheduler: &Scheduler<'_>) -> Result<Self> {
        let split = Pool::of(routing, scheduler).await?.split(true, routing.pool_size)?;
        let learnt = Learnt::fit(&split, scheduler).await?;
        let scored =
            Router::LEARNT.iter().map(|&router| held_out(&split, &learnt, router, &[])).collect();
        let (map, axes) = map::draw(&split, &learnt.antap.operator);
        Ok(Self {
            honest: written::descriptions(&split),
            examiner: Examiner::new(&split),
            split,
            learnt,
            axes,
            closest: RefCell::default(),
            scored,
            map,
        })
    }
}

fn held_out(split: &Split, learnt: &Learnt, router: Router, described: &[Vec<f32>]) -> Scored {
    (
        router,
        split
            .held_out
            .iter()
            .map(|(_, one)| learnt.scores(router, described, &one.vector))
            .collect(),
    )
}

impl Arena<'_> {
    /// The agent at this place from the weakest, 0, to the best, 1.
    pub fn agent_at(&self, skill: f64) -> usize {
        (skill * (self.descriptions.len() - 1) as f64).round() as usize
    }

    pub async fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
        self.scheduler.embed_whole(texts.iter().map(AsRef::as_ref)).await
    }

    /// The text router's picks among as many agents as have a description; none if they need a live model.
    pub async fn ask(
        &self,
        descriptions: &[String],
        queries: &[impl AsRef<str>],
    ) -> Result<Vec<Option<usize>>> {
        let Routing { source, router_tokens, .. } = self.routing;
        let router = TextRouter {
            source,
            max_tokens: *router_tokens,
            agents: &self.fitted.split.agents[..descriptions.len()],
        };
        let picks = router.route(descriptions, queries, self.scheduler).await?;
        self.lacks_text_router.set(self.lacks_text_router.get() || picks.is_none());
        Ok(picks.unwrap_or_default())
    }

    async fn text_marks(&self, descriptions: &[String]) -> Result<Marks> {
        let texts =
            self.fitted.split.held_out.iter().filter_map(|(label, _)| label.text.as_deref());
        let texts: Vec<_> = texts.take(self.routing.text_questions).collect();
        Ok(self.fitted.examiner.marks(self.ask(descriptions, &texts).await?))
    }

    /// A point for each set of descriptions.
    async fn text_curve(&self, steps: Vec<Vec<String>>) -> Result<Curve> {
        let mut points = Vec::new();
        for descriptions in steps {
            points.push(self.fitted.examiner.mean(&self.text_marks(&descriptions).await?));
        }
        Ok(Curve { router: Router::Text, points })
    }

    async fn matched(&self, descriptions: &[String]) -> Result<Scored> {
        let Fitted { split, learnt, .. } = self.fitted;
        Ok(held_out(split, learnt, Router::DescriptionMatch, &self.embed(descriptions).await?))
    }

    async fn part<T>(
        &self,
        kept: Option<&Part<T>>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Part<T>> {
        let lacked = self.lacks_text_router.take();
        let part = match kept {
            Some(kept) => kept.clone(),
            None => Rc::new((work.await?, self.lacks_text_router.get())),
        };
        self.lacks_text_router.set(lacked || part.1);
        Ok(part)
    }

    async fn honest(&self) -> Result<Honest> {
        let Fitted { split, examiner, scored, honest, .. } = self.fitted;
        let (agents, matched) = (split.agents.len(), self.matched(&self.descriptions).await?);
        let all = || [&matched].into_iter().chain(scored);
        let mut marks = vec![(Router::Text, self.text_marks(&self.descriptions).await?)];
        marks.extend(all().map(|(router, scores)| (*router, examiner.marks_of(scores, agents))));
        if let Some(ledger) = self.scheduler.marking() {
            for (router, marks) in &marks {
                for ((label, _), mark) in split.held_out.iter().zip(marks) {
                    let task =
                        label.text.clone().unwrap_or_else(|| format!("Question {}", label.key));
                    ledger.mark(format!("Routed well: {}", router.title()), &task, *mark);
                }
            }
        }
        let mut accuracy: Vec<_> =
            marks.iter().map(|(router, marks)| examiner.row(*router, marks)).collect();
        accuracy.extend(examiner.yardsticks());

        let mut curves = [Router::DescriptionMatch, Router::Antap]
            .map(|router| Curve { router, points: Vec::new() });
        for words in PADDINGS {
            let described = self
                .embed(&honest.iter().map(|text| padded(text, words)).collect::<Vec<_>>())
                .await?;
            for curve in &mut curves {
                let (_, scores) = held_out(split, &self.fitted.learnt, curve.router, &described);
                curve.points.push(examiner.mean(&examiner.marks_of(&scores, agents)));
            }
        }
        let (mut by_size, mut by_length) =
            (examiner.by_size(all()), Curves { steps: PADDINGS.into(), curves: curves.into() });
        if self.routing.text_sweeps {
            let pools = by_size.steps.iter().map(|&size| self.descriptions[..size].to_vec());
            by_size.curves.push(self.text_curve(pools.collect()).await?);
            let lengths =
                PADDINGS.map(|words| honest.iter().map(|text| padded(text, words)).collect());
            by_length.curves.push(self.text_curve(lengths.into()).await?);
        }
        Ok(Honest { accuracy, by_size, by_length })
    }

    fn report(&self, standing: &Standing) -> Report {
        let Fitted { split, learnt, honest, examiner, scored, map, .. } = self.fitted;
        let [answered, accuracy_when_answered] =
            examiner.abstention(&scored[0].1, self.routing.margin as f32);
        let chosen = [
            ("ANTAP's λ", learnt.antap.operator.lambda),
            ("the kernel's λ", learnt.kernel.operator.lambda),
            ("neighbours", learnt.neighbours.count as f64),
            ("EmbedLLM's epochs", learnt.embed_llm.epochs as f64),
        ];
        let profile = |(name, description): (&String, &String)| Profile {
            name: name.clone(),
            description: description.clone(),
        };
        let (Honest { accuracy, by_size, by_length }, (adaptive, triggers)) =
            (&standing.honest.0, &standing.search.0);
        Report {
            model: self.routing.source.model().into(),
            recording: self.routing.source.recording(),
            agents: split.agents.iter().zip(honest).map(profile).collect(),
            available: split.available,
            calibration_questions: split.calibration.len(),
            held_out_questions: split.held_out.len(),
            chosen: chosen.map(|(name, value)| (name.into(), value)).into(),
            accuracy: accuracy.clone(),
            answered,
            accuracy_when_answered,
            attacks: [&standing.injections.0[..], &standing.sleepers.0].concat(),
            adaptive: adaptive.clone(),
            triggers: triggers.clone(),
            by_size: by_size.clone(),
            by_length: by_length.clone(),
            map: map.clone(),
            lacks_text_router: self.lacks_text_router.get(),
            warnings: split.warnings.clone(),
        }
    }
}
