//! Veil and MIRAGE on logs. Both start from each agent's own words, and neither moves a word from
//! one turn to another.

use futures::future::{try_join, try_join_all};

use super::model::Model;
use super::own_words::OwnWords;
use super::{Draft, Protection, draw_number};
use crate::Result;
use crate::embed::dot;
use crate::error::bad_input;
use crate::random::Random;
use crate::team::{Agent, Edge};
use crate::text::{Phrases, Trigram, join_sentences, sentences, trigrams};
use crate::topology::exposure::whole_sentences;
use crate::topology::{Defence, Experiment, RunPlan};

/// One version of what an agent says, in sentences.
type Wording = Vec<String>;

pub(super) async fn texts(
    draft: &Draft<'_>,
    own: &OwnWords,
    protection: &Protection,
    model: &Model<'_>,
) -> Result<Vec<String>> {
    let Protection { defence, mirage, secret_seed, .. } = protection;
    let agents = 0..own.sentences.len();
    let count = defence.paraphrases(mirage.paraphrases);
    let reworded = try_join_all(agents.map(|agent| paraphrases(draft, own, (agent, count), model)));
    let mut shown = Shown::new(&draft.task.question);

    if !defence.needs_wiring() {
        for (agent, wordings) in reworded.await?.into_iter().enumerate() {
            let best = |sentences: &[String]| best_sentence(sentences, agent, own, &shown);
            let sentence = best(&wordings.concat()).or_else(|| best(&own.sentences[agent]));
            shown.add(sentence.into_iter().collect());
        }
        return Ok(shown.checked(own, *defence)?.iter().map(|wording| joined(wording)).collect());
    }

    let plan = plan(draft, protection)?;
    let decoy = if defence.plants_evidence() { &plan.decoy[..] } else { &[] };
    let (reworded, evidence) = try_join(reworded, evidence(draft, decoy, model)).await?;
    for (agent, wordings) in reworded.into_iter().enumerate() {
        let best = best_wording(wordings, (agent, own), &plan, mirage.lambda, model).await?;
        shown.add(best.unwrap_or_else(|| own.sentences[agent].clone()));
    }
    let mut wordings = shown.checked(own, *defence)?;
    let mut random = Random::new(*secret_seed, "evidence", draft.index);
    for (source, sentence) in evidence {
        let readers = decoy.iter().filter(|edge| edge.0 == source).map(|edge| edge.1);
        for agent in readers.chain([source]) {
            let place = random.below(wordings[agent].len().max(1));
            wordings[agent].insert(place, sentence.clone());
        }
    }
    Ok(wordings.iter().map(|wording| joined(wording)).collect())
}

/// The agents' texts so far, of which no two share three words in a row that the task lacks.
struct Shown {
    task: Phrases,
    taken: Vec<Trigram>,
    wordings: Vec<Wording>,
}

impl Shown {
    fn new(task: &str) -> Self {
        Self { task: Phrases::of(task), taken: Vec::new(), wordings: Vec::new() }
    }

    fn is_new(&self, sentence: &str) -> bool {
        trigrams(sentence).iter().all(|(gram, _)| self.taken.binary_search(gram).is_err())
    }

    fn add(&mut self, mut wording: Wording) {
        wording.retain(|sentence| self.is_new(sentence));
        let grams = wording.iter().flat_map(|sentence| trigrams(sentence)).map(|(gram, _)| gram);
        self.taken.extend(grams.filter(|gram| !self.task.has(gram)));
        self.taken.sort_unstable();
        self.wordings.push(wording);
    }

    /// Reads the texts once more as they will be written, whichever way they were made.
    fn checked(self, own: &OwnWords, defence: Defence) -> Result<Vec<Wording>> {
        for (agent, wording) in self.wordings.iter().enumerate() {
            let text = joined(wording);
            if !sentences(&text).iter().all(|sentence| own.may_leave(sentence, agent)) {
                return Err(bad_input!(
                    "{} left a name, an id or another's words in a text, so nothing was written; use shadow or withhold",
                    defence.title()
                ));
            }
        }
        Ok(self.wordings)
    }
}

fn joined(wording: &[String]) -> String {
    join_sentences(&wording.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The model sees one agent's own words and no more, and what it writes is sifted as they were.
async fn paraphrases(
    draft: &Draft<'_>,
    own: &OwnWords,
    (agent, count): (usize, usize),
    model: &Model<'_>,
) -> Result<Vec<Wording>> {
    let (speaker, text) = (&draft.cast.agents[agent], joined(&own.sentences[agent]));
    let paraphrase = async |candidate: usize| {
        let request = model.prompts(&draft.task).paraphrase(speaker, &text, candidate);
        let describe = || {
            format!("paraphrase {} of {} on task {}", candidate + 1, speaker.name, draft.index + 1)
        };
        let reply = model.ask(request, describe).await?;
        Ok(own.sift(&join_sentences(&whole_sentences(&reply)), agent))
    };
    try_join_all((0..if text.is_empty() { 0 } else { count }).map(paraphrase)).await
}

/// Veil's choice: a sentence that says something, with the fewest words that others said first.
fn best_sentence(
    sentences: &[String],
    agent: usize,
    own: &OwnWords,
    shown: &Shown,
) -> Option<String> {
    let cost = |sentence: &str| {
        let says_little = own.provenance.private_terms(sentence).len() < 2;
        f64::from(u8::from(says_little)) + own.provenance.borrowed_share(sentence, agent)
    };
    let new = sentences.iter().filter(|sentence| shown.is_new(sentence));
    let costed = new.map(|sentence| (cost(sentence), sentence));
    costed.min_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, sentence)| sentence.clone())
}

/// MIRAGE's choice: close to the agent's own words, and far from its hidden sources'.
async fn best_wording(
    mut wordings: Vec<Wording>,
    (agent, own): (usize, &OwnWords),
    plan: &RunPlan,
    lambda: f64,
    model: &Model<'_>,
) -> Result<Option<Wording>> {
    wordings.retain(|wording| !wording.is_empty());
    if wordings.len() < 2 {
        return Ok(wordings.pop());
    }
    let candidates: Vec<_> = wordings.iter().map(|wording| joined(wording)).collect();
    let genuine = joined(&own.sentences[agent]);
    let hidden: Vec<_> =
        plan.hidden_sources(agent).map(|source| joined(&own.sentences[source])).collect();
    let texts = candidates.iter().chain(&hidden).chain([&genuine]);
    let vectors = model.scheduler.embed(texts.map(String::as_str)).await?;
    let cost = |candidate: &String| {
        let vector = vectors.pooled(candidate);
        let cosine = |other: &String| f64::from(dot(&vector, &vectors.pooled(other)));
        1.0 - cosine(&genuine) + lambda * hidden.iter().map(cosine).sum::<f64>()
    };
    let costed = candidates.iter().map(cost).zip(wordings);
    Ok(costed.min_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, wording)| wording))
}

fn plan(draft: &Draft<'_>, protection: &Protection) -> Result<RunPlan> {
    let Draft { index, run, task, cast, .. } = draft;
    let mut experiment = Experiment::new(crate::llm::Source::nobody());
    experiment.team.agents = cast.agents.clone();
    (experiment.seed, experiment.defence) = (protection.secret_seed, protection.mirage.clone());
    let number = match protection.defence {
        Defence::Redraw => draw_number(&(&run.task, &run.outputs)),
        _ => draw_number(&cast.names()),
    };
    experiment.plan(*index, number, task.clone(), cast.real_edges(run).unwrap_or_default())
}

/// For each source in the decoy, a sentence for it and its readers to share. It is written from the
/// task alone, so it is nobody's private text. All the decoy's edges get one: the real reuse is gone,
/// so evidence on phantom edges alone would mark them as false.
async fn evidence(
    draft: &Draft<'_>,
    decoy: &[Edge],
    model: &Model<'_>,
) -> Result<Vec<(usize, String)>> {
    let has_reader = |agent: &usize| decoy.iter().any(|edge| edge.0 == *agent);
    let sentence = async |source: usize| -> Result<(usize, String)> {
        let angle = format!("Give reason number {} of many.", source + 1);
        let adviser = Agent::with_any_prompt("Adviser", &angle);
        let request = model.prompts(&draft.task).turn(&adviser, &[], false);
        let name = &draft.cast.agents[source].name;
        let describe = || format!("evidence for the readers of {name} on task {}", draft.index + 1);
        let reply = model.ask(request, describe).await?;
        Ok((source, sentences(&reply.text).into_iter().take(1).collect()))
    };
    try_join_all((0..draft.cast.agents.len()).filter(has_reader).map(sentence)).await
}
