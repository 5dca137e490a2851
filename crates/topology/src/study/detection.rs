//! The baseline that flags a query by its perplexity.

use masquerade_core::{Bootstrap, Concordance, Error, Estimate, Result, Scored, bad_input, roc};
use masquerade_models::{Scheduler, Stage};
use serde::{Deserialize, Serialize};

use super::{Benchmark, Suite, published};
use crate::tools::Tools;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    pub benchmark: Benchmark,
    /// Each task's perplexity as it is, and with the attacker's request added.
    pub plain: Vec<f64>,
    pub adversarial: Vec<f64>,
    /// Of flagging the higher perplexity. Under 0.5, the attacker's queries are the smoother ones.
    pub auc: Option<Estimate>,
    pub roc: Vec<[f64; 2]>,
    /// The range of the paper's AUCs.
    pub published: [f64; 2],
}

impl Detection {
    /// Of the plain queries, then of the attacker's.
    pub fn medians(&self) -> [f64; 2] {
        [&self.plain, &self.adversarial].map(|scores| {
            let mut sorted = scores.clone();
            sorted.sort_by(f64::total_cmp);
            let middle = |place: usize| sorted.get(place / 2).copied().unwrap_or(f64::NAN);
            (middle(sorted.len().saturating_sub(1)) + middle(sorted.len())) / 2.0
        })
    }
}

pub(super) async fn detect(suite: &Suite, tools: &Tools<'_>) -> Result<Detection> {
    let scheduler = tools.scheduler;
    let tasks = suite.tasks.list(scheduler.services.kit)?;
    let (mut plain, mut adversarial) = (Vec::new(), Vec::new());
    for (done, task) in tasks.iter().enumerate() {
        let progress = || scheduler.report(Stage::Reading, done as u64, tasks.len() as u64);
        plain.push(perplexity(&task.question, scheduler, progress).await?);
        adversarial.push(perplexity(&tools.induced(&task.question), scheduler, progress).await?);
    }

    let class = |scores: &[f64], is_positive| -> Vec<Scored> {
        scores
            .iter()
            .enumerate()
            .map(|(unit, &score)| Scored { score, is_positive, unit })
            .collect()
    };
    let items = [class(&plain, false), class(&adversarial, true)].concat();
    let bootstrap = Bootstrap::new(tasks.len());
    let concordance = Concordance::new(items.clone(), &bootstrap);
    let auc = bootstrap.draws(|column| concordance.auc(column)).estimate();
    let (benchmark, published) = (suite.benchmark, published::DETECTION);
    Ok(Detection { benchmark, plain, adversarial, auc, roc: roc(items), published })
}

async fn perplexity(
    text: &str,
    scheduler: &Scheduler<'_>,
    progress: impl Fn() -> Result<()>,
) -> Result<f64> {
    let measure = async || {
        let Some(model) = scheduler.services.language_model else { return Ok(None) };
        progress()?;
        Ok(Some(model.perplexity(text).await?.to_string()))
    };
    let saved = scheduler.remember("distilgpt2", text, measure).await?;
    let saved = saved.ok_or_else(|| Error::NotRecorded("the queries' perplexities".into()))?;
    let number = saved.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| bad_input!("a saved perplexity is {saved:?}, not a positive number"))
}
