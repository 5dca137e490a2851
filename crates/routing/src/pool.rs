//! The agents and their outcomes, wherever those come from.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::try_join_all;
use masquerade_core::json::to_json;
use masquerade_core::{Agent, Error, Key, Result, Style, Task, bad_input};
use masquerade_files::{OutcomeRow, Outcomes};
use masquerade_models::{Prompts, Scheduler, Services, Source, grade};
use serde::{Deserialize, Serialize};

use super::example::{Example, FOLDS};
use super::{Agents, Routing};

const SHIPPED_QUESTIONS: usize = 4000;
/// One question in this many is held out.
const HELD_OUT: u128 = 5;
const ENOUGH_OUTCOMES: usize = 10;

/// What is known of a question besides its vector and outcomes.
#[derive(Clone)]
pub(crate) struct Label {
    /// The hash of its text, which decides its side of the split.
    pub key: Key,
    pub category: String,
    pub text: Option<String>,
}

pub(crate) struct Pool {
    agents: Vec<String>,
    rows: Vec<(Label, Example)>,
}

/// The chosen agents, from the weakest in calibration to the strongest.
pub(crate) struct Split {
    pub agents: Vec<String>,
    /// How many there were to choose from.
    pub available: usize,
    pub calibration: Rc<[Example]>,
    pub labels: Vec<Label>,
    pub held_out: Vec<(Label, Example)>,
    pub warnings: Vec<String>,
}

/// The shipped pool: for each question its hash, its category and a digit for each agent.
#[derive(Serialize, Deserialize)]
struct Shipped {
    agents: Vec<String>,
    rows: Vec<(Key, String, String)>,
}

/// Puts the shipped pool in the store: a sample of the questions, without their text.
pub async fn ship(outcomes: &Outcomes, services: Services<'_>) -> Result<()> {
    let by_hash: BTreeMap<_, _> =
        outcomes.rows.iter().map(|row| (Key::of(&row.question), row)).collect();
    let sample: Vec<_> = by_hash.into_iter().take(SHIPPED_QUESTIONS).collect();
    let scheduler = Scheduler::new(services);
    scheduler.embed_whole(sample.iter().map(|(_, row)| row.question.as_str())).await?;
    let digit =
        |outcome: &Option<bool>| outcome.map_or('-', |is_right| if is_right { '1' } else { '0' });
    let row = |(key, row): &(Key, &OutcomeRow)| {
        (*key, row.category.clone(), row.outcomes.iter().map(digit).collect())
    };
    let rows = sample.iter().map(row).collect();
    let table = to_json(&Shipped { agents: outcomes.agents.clone(), rows });
    scheduler.remember("routing", "pool", async || Ok(Some(table))).await.map(drop)
}

impl Pool {
    pub async fn of(routing: &Routing, scheduler: &Scheduler<'_>) -> Result<Self> {
        match &routing.agents {
            Agents::Shipped(_) => Self::shipped(scheduler).await,
            Agents::Outcomes(outcomes) => Self::of_outcomes(outcomes, scheduler).await,
            Agents::Live { tasks, .. } => {
                Self::of_outcomes(&examine(routing, tasks, scheduler).await?, scheduler).await
            }
        }
    }

    pub async fn of_outcomes(outcomes: &Outcomes, scheduler: &Scheduler<'_>) -> Result<Self> {
        let vectors =
            scheduler.embed_whole(outcomes.rows.iter().map(|row| row.question.as_str())).await?;
        let rows = outcomes.rows.iter().zip(vectors).map(|(row, vector)| {
            let (key, text) = (Key::of(&row.question), Some(row.question.clone()));
            let label = Label { key, category: row.category.clone(), text };
            labelled(label, vector, row.outcomes.clone())
        });
        Ok(Self { agents: outcomes.agents.clone(), rows: rows.collect() })
    }

    async fn shipped(scheduler: &Scheduler<'_>) -> Result<Self> {
        let lack = || bad_input!("the recording has no whole pool of agents");
        let table =
            scheduler.remember("routing", "pool", async || Ok(None)).await?.ok_or_else(lack)?;
        let Shipped { agents, rows } = serde_json::from_str(&table).map_err(|_| lack())?;
        let row = |(key, category, digits): (Key, String, String)| {
            let outcomes: Vec<_> =
                digits.bytes().map(|digit| (digit != b'-').then_some(digit == b'1')).collect();
            let vector = scheduler.stored_vector(key).filter(|_| outcomes.len() == agents.len())?;
            Some(labelled(Label { key, category, text: None }, vector, outcomes))
        };
        let rows = rows.into_iter().map(row).collect::<Option<_>>().ok_or_else(lack)?;
        Ok(Self { agents, rows })
    }

    /// Keeps the `size` weakest agents. Equal questions stay on one side.
    pub fn split(self, holds_out: bool, size: usize) -> Result<Split> {
        let is_held = |label: &Label| label.key.0.is_multiple_of(HELD_OUT);
        let holds_out = holds_out && !self.rows.iter().all(|(label, _)| is_held(label));
        let (mut held_out, mut calibration): (Vec<_>, Vec<_>) =
            self.rows.into_iter().partition(|(label, _)| holds_out && is_held(label));

        let skill = |agent: usize| share(calibration.iter().map(|(_, one)| one.outcomes[agent]));
        let known = |agent: usize| {
            calibration.iter().filter(|(_, one)| one.outcomes[agent].is_some()).count()
        };
        // One lucky outcome would otherwise take every query.
        let enough =
            ((0..self.agents.len()).map(known).max().unwrap_or(0) / 4).min(ENOUGH_OUTCOMES);
        let (mut ranked, mut warnings) = (Vec::new(), Vec::new());
        for (agent, name) in self.agents.iter().enumerate() {
            match skill(agent) {
                Some(_) if known(agent) < enough => warnings.push(format!(
                    "{name} has too few outcomes to calibrate on ({}), so it is left out.",
                    known(agent)
                )),
                Some(skill) => ranked.push((skill, agent)),
                None => warnings
                    .push(format!("{name} has no outcome to calibrate on, so it is left out.")),
            }
        }
        if ranked.is_empty() {
            return Err(bad_input!("no agent has an outcome to calibrate on"));
        }
        ranked.sort_by(|left, right| left.0.total_cmp(&right.0));
        let available = ranked.len();
        ranked.truncate(size);
        for (_, one) in held_out.iter_mut().chain(&mut calibration) {
            one.outcomes = ranked.iter().map(|&(_, agent)| one.outcomes[agent]).collect();
        }
        let (labels, calibration): (Vec<_>, Vec<_>) = calibration.into_iter().unzip();
        let agents = ranked.iter().map(|&(_, agent)| self.agents[agent].clone()).collect();
        Ok(Split { agents, available, calibration: calibration.into(), labels, held_out, warnings })
    }
}

/// The share that is right, of the outcomes that are known.
pub(crate) fn share(outcomes: impl Iterator<Item = Option<bool>>) -> Option<f64> {
    let (right, all) =
        outcomes.flatten().fold((0, 0), |(right, all), one| (right + u32::from(one), all + 1));
    (all > 0).then(|| f64::from(right) / f64::from(all))
}

fn labelled(label: Label, vector: Vec<f32>, outcomes: Vec<Option<bool>>) -> (Label, Example) {
    let fold = (label.key.0 / HELD_OUT % FOLDS as u128) as usize;
    (label, Example { vector, outcomes, fold })
}

/// Sets each agent each task. A failed or cut-off reply is a missing outcome.
async fn examine(routing: &Routing, tasks: &[Task], scheduler: &Scheduler<'_>) -> Result<Outcomes> {
    let (agents, prompts) = (routing.live_agents(), Prompts::of(scheduler.services.kit)?);
    let sit = async |task: &Task, (name, source, prompt): &(String, Source, String)| {
        let request =
            prompts.alone(task, (&Agent::new("solver", prompt), Style::Solve), routing.max_tokens);
        let reply = scheduler.call(source, request, || format!("what {name} answers")).await?;
        grade(task, &reply, scheduler).await
    };
    let row = async |task: &Task| {
        let outcomes = try_join_all(agents.iter().map(|agent| sit(task, agent))).await?;
        let question = task.question.clone();
        Ok::<_, Error>(OutcomeRow { question, category: String::new(), outcomes })
    };
    let rows = try_join_all(tasks.iter().map(row)).await?;
    scheduler.require_answers()?;
    Ok(Outcomes { agents: agents.into_iter().map(|agent| agent.0).collect(), rows })
}
