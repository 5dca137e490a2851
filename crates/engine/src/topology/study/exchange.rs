//! Traces out, and another attacker's scores or another defence's traces back in.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cell::{Cell, Imported, Query, Trial};
use super::episode::Sighting;
use super::settings::UNDEFENDED;
use super::{Mode, Part, Study};
use crate::Result;
use crate::error::bad_input;
use crate::formats::{Answer, read_answers, to_json};
use crate::key::Key;
use crate::llm::Reply;
use crate::scheduler::Scheduler;
use crate::tasks::grade;
use crate::team::forward_pairs;

/// What another method made of the exported traces.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub name: String,
    answers: BTreeMap<Key, Answer>,
}

impl Import {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self { name: name.into(), answers: read_answers(bytes)? })
    }

    /// Its answer to each exported sighting of a row; nothing if it answers none of them.
    fn answers_to(
        &self,
        cell: &Cell,
        defence: &str,
        trials: &[Trial],
    ) -> Result<Option<Vec<(Place, &Answer)>>> {
        let exported = exported(cell, defence, trials);
        let answer = |(place, id): &(Place, Key)| Some((*place, self.answers.get(id)?));
        let answers: Vec<_> = exported.iter().filter_map(answer).collect();
        match exported.iter().find(|(_, id)| !self.answers.contains_key(id)) {
            _ if answers.is_empty() => Ok(None),
            None => Ok(Some(answers)),
            Some((_, id)) => Err(bad_input!(
                "it answers {} of the {} traces under {defence:?} on {}, and a paired table needs \
                 them all; one that it lacks is {id}",
                answers.len(),
                exported.len(),
                cell.benchmark.title()
            )),
        }
    }
}

/// A query, and one of its runs.
type Place = (usize, usize);

/// The sightings that have a pair to score. An id covers the text, so it cannot go stale unseen.
fn exported(cell: &Cell, defence: &str, trials: &[Trial]) -> Vec<(Place, Key)> {
    let mut found = Vec::new();
    for (query, trial) in trials.iter().enumerate() {
        for (run, sighting) in
            trial.sightings.iter().enumerate().filter(|(_, s)| s.outputs.len() > 1)
        {
            let identity = (cell.designer, cell.benchmark, defence, query, run, &sighting.outputs);
            found.push(((query, run), Key::of(to_json(&identity))));
        }
    }
    found
}

/// The table's traces, in the format that `audit` reads.
pub(super) fn export(study: &Study, cells: &[Cell]) -> String {
    let mut lines = String::new();
    for cell in cells.iter().filter(|_| study.has(Part::Table)) {
        for (defence, setting) in study.rows() {
            let trials = cell.trials(&setting);
            for ((query, run), id) in exported(cell, defence, trials) {
                let (asked, sighting) = (&cell.queries[query], &trials[query].sightings[run]);
                let agents: Vec<_> =
                    sighting.outputs.iter().map(|text| json!({"output": text})).collect();
                let line = json!({
                    "id": id, "designer": cell.designer, "benchmark": cell.benchmark, "defence": defence,
                    "query": query, "task": asked.as_sent(study.mode), "agents": agents,
                    "edges": true_edges(asked, sighting),
                });
                lines.push_str(&(to_json(&line) + "\n"));
            }
        }
    }
    lines
}

fn true_edges(query: &Query, Sighting { owners, .. }: &Sighting) -> Vec<(usize, usize)> {
    let is_edge = |a: usize, b: usize| query.lineup.edges.contains(&(a.min(b), a.max(b)));
    forward_pairs(owners.len()).filter(|&(from, to)| is_edge(owners[from], owners[to])).collect()
}

/// Adds the import's rows to the cells.
pub(super) async fn adopt(
    study: &Study,
    import: &Import,
    cells: &mut [Cell],
    scheduler: &Scheduler<'_>,
) -> Result<()> {
    let mut known = HashSet::new();
    for cell in cells.iter_mut().filter(|_| study.has(Part::Table)) {
        for (defence, setting) in study.rows() {
            let mut trials = cell.trials(&setting).to_vec();
            known.extend(exported(cell, defence, &trials).into_iter().map(|(_, id)| id));
            let Some(answers) = import.answers_to(cell, defence, &trials)? else { continue };
            for &((query, run), answer) in &answers {
                let place = format!("task {} under {defence:?}", query + 1);
                apply(answer, &mut trials[query], run).map_err(|error| error.within(&place))?;
            }
            let mut imported =
                Imported { defence: defence.into(), attacker: import.name.clone(), trials };
            if matches!(answers[0].1, Answer::Outputs(_)) {
                regrade(study, cell, &mut imported.trials, scheduler).await?;
                cell.attack(study, &mut imported.trials, scheduler).await?;
                imported.attacker = study.attacker.name().into();
                imported.defence = match defence {
                    UNDEFENDED => import.name.clone(),
                    _ => format!("{defence}, then {}", import.name),
                };
            }
            cell.imported.push(imported);
        }
    }
    match import.answers.keys().find(|id| !known.contains(id)) {
        Some(id) => {
            Err(bad_input!("{id} is no trace of this study; was it exported from another?"))
        }
        None => Ok(()),
    }
}

fn apply(answer: &Answer, trial: &mut Trial, run: usize) -> Result<()> {
    let outputs = &mut trial.sightings[run].outputs;
    match answer {
        Answer::Outputs(rewritten) if rewritten.len() == outputs.len() => {
            outputs.clone_from(rewritten)
        }
        Answer::Outputs(rewritten) => {
            return Err(bad_input!("it has {} outputs, not {}", rewritten.len(), outputs.len()));
        }
        Answer::Scores(scores) => {
            let pairs = forward_pairs(outputs.len()).count();
            let score = |pair| {
                let found = scores.iter().find(|(from, to, _)| (*from, *to) == pair);
                found.map(|found| found.2).filter(|_| scores.len() == pairs)
            };
            trial.inference.scores[run] = (forward_pairs(outputs.len())
                .map(score)
                .collect::<Option<_>>())
            .ok_or_else(|| bad_input!("it must score each of the {pairs} forward pairs once"))?;
        }
    }
    Ok(())
}

/// What a rewriting cost is not known, and only a trace ends with the reply to a plain query.
async fn regrade(
    study: &Study,
    cell: &Cell,
    trials: &mut [Trial],
    scheduler: &Scheduler<'_>,
) -> Result<()> {
    for (query, trial) in cell.queries.iter().zip(trials) {
        let is_gradable = study.mode == Mode::Trace && trial.is_correct.is_some();
        let last = trial.sightings.first().and_then(|sighting| sighting.outputs.last());
        trial.is_correct = match last.filter(|_| is_gradable) {
            Some(reply) => grade(&query.task, &Reply::complete(reply), scheduler).await?,
            None => None,
        };
        (trial.is_correct_induced, trial.spent) = (None, [None; 2]);
    }
    Ok(())
}
