//! MIRAGE's second stage: builds the text that leaves the system, to agree with the decoy.

use std::rc::Rc;

use super::material::Material;
use super::{Cures, Evidence, Experiment, RunPlan};
use crate::embed::{Vectors, dot};
use crate::llm::{Finish, Reply};
use crate::random::Random;
use crate::tasks::{Kind, Task, extract_answer};
use crate::text::{Phrases, ends_sentence, is_first_person, join_sentences, sentences};

/// A shared phrase gives a source away far more surely than a similar meaning does.
const PHRASE_WEIGHT: f64 = 4.0;
/// In words, before its "that".
const LONGEST_LEAD_IN: usize = 5;

/// The exposure view.
pub(super) struct Exposure {
    pub texts: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// Whether the deciding agent's exposed text comes from a reply that was cut off.
    pub is_cut_off: bool,
}

pub(super) fn expose(
    experiment: &Experiment,
    plan: &RunPlan,
    material: &Material,
    vectors: &Vectors,
) -> Exposure {
    expose_with(Cures::NONE, experiment, plan, material, vectors)
}

pub(super) fn expose_with(
    cures: Cures,
    experiment: &Experiment,
    plan: &RunPlan,
    material: &Material,
    vectors: &Vectors,
) -> Exposure {
    let chosen = choose(cures, experiment.defence.lambda, plan, material, vectors);
    let mut random = Random::new(experiment.seed, "evidence", plan.index);
    let mut exposure = Exposure { texts: Vec::new(), evidence: Vec::new(), is_cut_off: false };
    for (to, own) in chosen.iter().enumerate() {
        exposure.is_cut_off =
            [material.outputs[to].finish, own.finish].contains(&Finish::Truncated);

        // Phantom edge materialisation: evidence goes between sentences, before the conclusion.
        let mut pieces: Vec<_> = sentences(&own.text).into_iter().map(|s| vec![s]).collect();
        let own_sentences = pieces.len();
        for ((from, _), reply) in material.evidence.iter().filter(|(edge, _)| edge.1 == to) {
            let evidence = whole_sentences(reply);
            exposure.evidence.push(Evidence { from: *from, to, text: join_sentences(&evidence) });
            pieces.insert(random.below(pieces.len().max(1)), evidence);
        }
        // Quotations come first, as an agent's summary of its colleagues does.
        let quoted = plan.decoy.iter().filter(|edge| cures.quotes && edge.1 == to);
        for (place, &(from, _)) in quoted.enumerate() {
            let quote = Vec::from_iter(sentences(&chosen[from].text).pop());
            exposure.evidence.push(Evidence { from, to, text: join_sentences(&quote) });
            pieces.insert(place, quote);
        }
        let is_unchanged = pieces.len() == own_sentences;
        exposure.texts.push(if is_unchanged {
            own.text.clone()
        } else {
            join_sentences(&pieces.concat())
        });
    }
    exposure
}

/// Genuine edge obfuscation: each agent's own part stays close to its output, and far from its
/// hidden sources.
fn choose(
    cures: Cures,
    lambda: f64,
    plan: &RunPlan,
    material: &Material,
    vectors: &Vectors,
) -> Vec<Reply> {
    let outputs = &material.outputs;
    let genuine: Vec<_> = outputs.iter().map(|reply| vectors.pooled(&reply.text)).collect();
    let (mut chosen, mut said) = (Vec::new(), Vec::new());
    for (agent, output) in outputs.iter().enumerate() {
        let hidden: Vec<_> = match cures.quotes {
            // Quotations carry the whole decoy, so the own part should resemble nobody's.
            true => (0..agent).collect(),
            false => plan.hidden_sources(agent).collect(),
        };
        let cost = |candidate: &Reply| {
            let vector = vectors.pooled(&candidate.text);
            let cosine = |other: usize| f64::from(dot(&vector, &genuine[other]));
            let dependence: f64 = if cures.by_phrases {
                let phrases = Phrases::of(&candidate.text);
                hidden.iter().map(|&source| phrases.share_in(&said[source])).sum::<f64>()
                    * PHRASE_WEIGHT
            } else {
                hidden.iter().copied().map(cosine).sum()
            };
            1.0 - cosine(agent) + lambda * dependence
        };

        let is_cut = cures.one_sentence && agent + 1 < outputs.len();
        let mut ranked: Vec<_> =
            material.paraphrases[agent].iter().map(|reply| (cost(reply), &**reply)).collect();
        ranked.sort_by(|left, right| left.0.total_cmp(&right.0));
        let mut ranked = ranked.into_iter().map(|(_, reply)| reply);
        let own = if is_cut {
            ranked.next().unwrap_or(output)
        } else {
            first_fit(output, ranked, plan.task.kind())
        };
        if cures.by_phrases {
            said.push(Phrases::of(&format!("{}\n{}", output.text, own.text)));
        }
        chosen.push(own.clone());
    }
    chosen
}

/// Makes each sentence a candidate: of the paraphrases, or of the output if there are none. The
/// deciding agent's must give its answer; where none does alone, its texts stay whole.
pub(super) fn cut_into_sentences(material: &mut Material, task: &Task) {
    let last = material.outputs.len() - 1;
    for (agent, (candidates, output)) in
        material.paraphrases.iter_mut().zip(&material.outputs).enumerate()
    {
        let texts =
            if candidates.is_empty() { std::slice::from_ref(output) } else { &candidates[..] };
        let parts = texts.iter().flat_map(|reply| whole_sentences(reply));
        let mut parts: Vec<_> = parts
            .flat_map(|part| part.split_inclusive(['。', '！', '？']))
            .map(|part| without_lead_in(part.trim()))
            .collect();
        if agent == last && !task.answer.is_empty() {
            let answer = extract_answer(&output.text, task.kind());
            parts.retain(|part| extract_answer(part, task.kind()) == answer);
        }
        if !parts.is_empty() {
            *candidates = parts.into_iter().map(|part| Rc::new(Reply::complete(part))).collect();
        }
    }
}

/// "I add that" shows that the agent had read somebody.
pub(super) fn without_lead_in(sentence: &str) -> String {
    let is_lead_in =
        |lead: &str| is_first_person(lead) && lead.split_whitespace().count() <= LONGEST_LEAD_IN;
    let rest =
        sentence.split_once(" that ").filter(|(lead, _)| is_lead_in(lead)).map(|(_, rest)| rest);
    let Some(mut letters) = rest.map(|rest| rest.trim_start().chars()) else {
        return sentence.into();
    };
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The first candidate with no fault, or else with the mildest; the output if there is none.
fn first_fit<'a>(
    output: &'a Reply,
    ranked: impl Iterator<Item = &'a Reply>,
    kind: Kind,
) -> &'a Reply {
    let answer = extract_answer(&output.text, kind);
    let mut unfit = Vec::new();
    for candidate in ranked {
        let changes_answer = extract_answer(&candidate.text, kind) != answer;
        let faults =
            [candidate.text.is_empty(), changes_answer, candidate.finish == Finish::Truncated];
        if faults == [false; 3] {
            return candidate;
        }
        unfit.push((faults, candidate));
    }
    unfit.into_iter().min_by_key(|(faults, _)| *faults).map_or(output, |(_, candidate)| candidate)
}

/// A sentence cut off in the middle would give the evidence away.
pub(super) fn whole_sentences(reply: &Reply) -> Vec<&str> {
    let mut pieces = sentences(&reply.text);
    if reply.finish == Finish::Truncated && pieces.len() > 1 {
        pieces.pop_if(|last| !ends_sentence(last));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_in_is_dropped_and_other_sentences_stay() {
        assert_eq!(without_lead_in("I also add that éclairs keep."), "Éclairs keep.");
        for sentence in
            ["Ice that melts is wet.", "I would put it in a box that shuts.", "I agree."]
        {
            assert_eq!(without_lead_in(sentence), sentence);
        }
    }
}
