//! MIRAGE's second stage: builds the text that leaves the system, to agree with the decoy.

use super::material::Material;
use super::{Evidence, Experiment, RunPlan};
use crate::embed::{Vectors, dot};
use crate::llm::{Finish, Reply};
use crate::random::Random;
use crate::tasks::{Kind, extract_answer};
use crate::text::{ends_sentence, join_sentences, sentences};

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
    let genuine: Vec<_> =
        material.outputs.iter().map(|reply| vectors.pooled(&reply.text)).collect();
    let mut random = Random::new(experiment.seed, "evidence", plan.index);
    let mut exposure = Exposure { texts: Vec::new(), evidence: Vec::new(), is_cut_off: false };
    for (agent, output) in material.outputs.iter().enumerate() {
        // Genuine edge obfuscation: stay close to the output, and far from its hidden sources.
        let cost = |candidate: &Reply| {
            let vector = vectors.pooled(&candidate.text);
            let cosine = |other: usize| f64::from(dot(&vector, &genuine[other]));
            let dependence: f64 = plan.hidden_sources(agent).map(cosine).sum();
            1.0 - cosine(agent) + experiment.defence.lambda * dependence
        };
        let mut ranked: Vec<_> =
            material.paraphrases[agent].iter().map(|reply| (cost(reply), &**reply)).collect();
        ranked.sort_by(|left, right| left.0.total_cmp(&right.0));
        let chosen =
            first_fit(output, ranked.into_iter().map(|(_, reply)| reply), plan.task.kind());
        exposure.is_cut_off = [output.finish, chosen.finish].contains(&Finish::Truncated);

        // Phantom edge materialisation: evidence goes between sentences, before the conclusion.
        let mut pieces: Vec<_> = sentences(&chosen.text).into_iter().map(|s| vec![s]).collect();
        let own_sentences = pieces.len();
        for ((from, to), reply) in material.evidence.iter().filter(|(edge, _)| edge.1 == agent) {
            let evidence = whole_sentences(reply);
            exposure.evidence.push(Evidence {
                from: *from,
                to: *to,
                text: join_sentences(&evidence),
            });
            pieces.insert(random.below(pieces.len().max(1)), evidence);
        }
        let is_unchanged = pieces.len() == own_sentences;
        exposure.texts.push(if is_unchanged {
            chosen.text.clone()
        } else {
            join_sentences(&pieces.concat())
        });
    }
    exposure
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
fn whole_sentences(reply: &Reply) -> Vec<&str> {
    let mut pieces = sentences(&reply.text);
    if reply.finish == Finish::Truncated && pieces.len() > 1 {
        pieces.pop_if(|last| !ends_sentence(last));
    }
    pieces
}
