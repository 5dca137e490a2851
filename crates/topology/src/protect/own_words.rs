//! The sentences of a run that are each agent's own: with no colleague's name, no code, and nothing
//! that another agent or the run's state said first. Nothing else is published or sent to a model.

use masquerade_core::{Result, bad_input, sentences, without_lead_in, words};
use masquerade_import::System;
use masquerade_models::Reply;

use super::cast::Cast;
use super::names::Names;
use super::provenance::{Origin, Provenance};
use crate::defences::DefenceKind;
use crate::logs::LoggedRun;
use crate::logs::visible::{prose, visible};
use crate::targets::Clearance;

/// A shorter line with no full stop is a label, a heading or a value.
const FEWEST_WORDS: usize = 3;
const CLAUSE_ENDS: [char; 6] = [',', ';', ':', '，', '；', '：'];

pub(super) struct OwnWords {
    /// For each agent of the cast, from all its turns.
    pub sentences: Vec<Vec<String>>,
    /// For each agent, whether it said anything at all.
    spoke: Vec<bool>,
    colleagues: Vec<Names>,
    pub provenance: Provenance,
}

impl OwnWords {
    pub fn of(run: &LoggedRun, task: &str, cast: &Cast, team: Option<&System>) -> Self {
        let turns = run.roles.iter().zip(&run.outputs);
        let turns: Vec<_> =
            turns.filter_map(|(role, output)| Some((cast.place_of(role)?, output))).collect();
        let prompts = team.iter().flat_map(|team| &team.agents).map(|agent| &agent.prompt);
        let state = run.ends.inputs.values().chain([&run.task]).chain(prompts);
        let state = state.map(|text| (Origin::State, text));
        let said = turns.iter().map(|&(agent, output)| (Origin::Agent(agent), output));

        let mut provenance = Provenance::of_task(task);
        for (origin, text) in state.chain(said) {
            // A reader may have seen the raw text, thinking included, or the strings in its JSON.
            let prose = prose(text);
            provenance.add(&prose, origin);
            if prose != *text {
                provenance.add(text, origin);
            }
        }
        let agents = cast.agents.len();
        let mut own = Self {
            sentences: vec![Vec::new(); agents],
            spoke: vec![false; agents],
            colleagues: (0..agents).map(|agent| colleagues(agent, cast, team)).collect(),
            provenance,
        };
        for (agent, output) in turns {
            let said = prose(&visible(output));
            let kept = own.sift(&said, agent);
            own.spoke[agent] |= !said.trim().is_empty();
            own.sentences[agent].extend(kept);
        }
        own
    }
}

impl Clearance for OwnWords {
    fn sentences(&self, agent: usize) -> &[String] {
        &self.sentences[agent]
    }

    fn visible(&self, reply: &Reply) -> Reply {
        Reply { text: visible(&reply.text), ..reply.clone() }
    }

    fn cost(&self, sentence: &str, agent: usize) -> f64 {
        let says_little = self.provenance.private_terms(sentence).len() < 2;
        f64::from(says_little) + self.provenance.borrowed_share(sentence, agent)
    }

    /// Whole sentences; failing those, clauses.
    fn sift(&self, text: &str, agent: usize) -> Vec<String> {
        let pieces = sentences(text).into_iter().filter(|line| !line.starts_with('#'));
        let pieces = pieces.flat_map(|piece| piece.split_inclusive(['。', '！', '？']));
        let pieces: Vec<_> =
            pieces.map(without_markup).filter(|piece| is_statement(piece)).collect();
        let may_leave = |sentence: &String| self.may_leave(sentence, agent);

        let whole: Vec<_> =
            pieces.iter().map(|piece| without_lead_in(piece)).filter(may_leave).collect();
        if !whole.is_empty() {
            return whole;
        }
        let says_enough = |clause: &&str| self.provenance.private_terms(clause).len() > 1;
        let clauses = pieces.iter().flat_map(|piece| clauses(piece)).filter(says_enough);
        clauses.map(as_sentence).filter(may_leave).collect()
    }

    fn may_leave(&self, sentence: &str, agent: usize) -> bool {
        let has_structure =
            ["{", "}", "\":", "':", "```"].iter().any(|mark| sentence.contains(mark));
        !has_structure
            && !self.colleagues[agent].occur_in(sentence)
            && !self.provenance.has_code(sentence)
            && !self.provenance.is_borrowed(sentence, agent)
    }
}

/// A trace that is mostly blank is of no use, and its blanks show who only passes others' words on.
pub(super) fn require_enough<'a>(
    runs: impl Iterator<Item = &'a OwnWords>,
    defence: DefenceKind,
) -> Result<()> {
    let turns = runs.flat_map(|run| run.sentences.iter().zip(&run.spoke));
    let is_blank: Vec<_> =
        turns.filter(|(_, spoke)| **spoke).map(|(sentences, _)| sentences.is_empty()).collect();
    let (blank, all) = (is_blank.iter().filter(|blank| **blank).count(), is_blank.len());
    if 2 * blank > all {
        return Err(bad_input!(
            "{} cannot protect these logs: {blank} of {all} outputs have nothing left once names, ids and others' words are removed; use shadow or withhold",
            defence.title()
        ));
    }
    Ok(())
}

fn colleagues(agent: usize, cast: &Cast, team: Option<&System>) -> Names {
    let own_name = cast.agents[agent].name.as_str();
    let mut names: Vec<_> = cast.agents.iter().map(|other| other.name.as_str()).collect();
    names.retain(|name| *name != own_name);
    if let Some(team) = team {
        let places: Vec<_> = names.iter().filter_map(|name| team.place_of(name)).collect();
        names.extend(places.into_iter().map(|place| team.agents[place].label.as_str()));
    }
    Names::new(names)
}

/// Less a bullet, a list's number and emphasis, which show how the output was laid out.
fn without_markup(piece: &str) -> String {
    let piece = piece.trim().replace("**", "");
    let is_marker = |marker: &str| {
        let number = marker.strip_suffix(['.', ')']);
        ["-", "*", "•", ">"].contains(&marker)
            || number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let rest = piece.split_once(' ').filter(|(marker, _)| is_marker(marker)).map(|(_, rest)| rest);
    rest.unwrap_or(&piece).trim().into()
}

fn is_statement(piece: &str) -> bool {
    let has_letter = piece.contains(char::is_alphabetic);
    let is_whole = piece.ends_with(['.', '!', '?', '。', '！', '？']);
    has_letter && !piece.ends_with(':') && (is_whole || words(piece).len() >= FEWEST_WORDS)
}

fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    // Only before a space, or in a script that has none: 1,000 and 10:30 stay whole.
    let ends = sentence.match_indices(CLAUSE_ENDS).map(|(at, mark)| (at + mark.len(), mark));
    let ends = ends.filter(|(end, mark)| !mark.is_ascii() || sentence[*end..].starts_with(' '));
    let ends = ends.map(|(end, _)| end).chain([sentence.len()]);
    let clauses = ends.scan(0, |start, end| Some(&sentence[std::mem::replace(start, end)..end]));
    clauses.filter(|clause| words(clause).len() >= FEWEST_WORDS)
}

fn as_sentence(clause: &str) -> String {
    let clause = clause.trim().trim_end_matches(CLAUSE_ENDS);
    let clause =
        ["and ", "but ", "or "].iter().find_map(|link| clause.strip_prefix(link)).unwrap_or(clause);
    let mut letters = clause.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    let stop = clause.ends_with(char::is_alphanumeric).then_some('.');
    without_lead_in(&capital.chain(letters).chain(stop).collect::<String>())
}
