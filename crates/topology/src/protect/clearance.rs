//! The task and the answer of each run, from fields that are known or named. Messages list the
//! names of fields, and never their values.

use std::collections::BTreeSet;

use masquerade_core::{Kind, Result, bad_input, extract_answer};

use super::AnswerSource;
use super::names::Names;
use crate::logs::visible::visible;
use crate::logs::{LoggedRun, Traces};

const MOST_LISTED: usize = 30;

pub(super) fn tasks<'a>(traces: &'a Traces, field: Option<&str>) -> Result<Vec<&'a str>> {
    let task = |(number, run): (usize, &'a LoggedRun)| {
        let fields = || listed(run.ends.inputs.keys());
        match field {
            Some(field) => run.ends.inputs.get(field).map(String::as_str).ok_or_else(|| {
                bad_input!(
                    "--task-field: the input of run {number} has no field {field:?}; its fields are: {}",
                    fields()
                )
            }),
            None if run.ends.is_task_known => Ok(run.task.as_str()),
            None if run.ends.inputs.is_empty() => Err(bad_input!(
                "run {number} logs no input with a field for --task-field to name, so its request cannot be told from private text; log the run's input, or write the runs as TRACES with a `task`"
            )),
            None => Err(bad_input!(
                "the logs do not say which field of the input of run {number} is the public request; name it with --task-field NAME, from: {}",
                fields()
            )),
        }
    };
    (1..).zip(&traces.runs).map(task).collect()
}

/// `None` for a run whose answer is missing, or is not of this kind.
pub(super) fn answers(
    traces: &Traces,
    source: Option<&AnswerSource>,
    kind: Kind,
) -> Result<Vec<Option<String>>> {
    let agents = || listed(traces.runs.iter().flat_map(|run| &run.roles));
    let fields = || listed(traces.runs.iter().flat_map(|run| run.ends.outputs.keys()));
    let texts: Vec<_> = traces.runs.iter().map(|run| answer_text(run, source)).collect();
    match (source, texts.iter().position(Option::is_none)) {
        (None, Some(index)) => {
            return Err(bad_input!(
                "the logs do not say which output is the answer of run {}; name its agent with --answer-from AGENT, from: {}; or its field with --answer-field NAME, from: {}",
                index + 1,
                agents(),
                fields()
            ));
        }
        (Some(source), _) if texts.iter().all(Option::is_none) => {
            return Err(match source {
                AnswerSource::Agent(agent) => bad_input!(
                    "--answer-from: no run has an output of {agent:?}; the agents are: {}",
                    agents()
                ),
                AnswerSource::Field(field) => bad_input!(
                    "--answer-field: no run's result has a field {field:?}; the fields are: {}",
                    fields()
                ),
            });
        }
        _ => {}
    }

    let answer = |text: Option<&str>| match (visible(text?), kind) {
        (text, Kind::Text) => Some(text).filter(|text| !text.is_empty()),
        (text, kind) => extract_answer(&text, kind),
    };
    let answers: Vec<_> = texts.into_iter().map(answer).collect();
    if answers.iter().all(Option::is_none) {
        return Err(bad_input!(
            "no {} was found in the answer of any run; choose another --answer, or say where the answer is with --answer-from or --answer-field",
            kind.name()
        ));
    }
    let is_telling = |(run, answer): (&LoggedRun, &Option<String>)| {
        answer.as_ref().is_some_and(|answer| names_a_colleague(answer, run))
    };
    if kind == Kind::Text
        && source.is_none()
        && let Some(index) = traces.runs.iter().zip(&answers).position(is_telling)
    {
        return Err(bad_input!(
            "the whole answer of run {} names another agent, which may state a real edge; use --answer number or choice, or clear that text as it is with --answer-from AGENT, from: {}; or --answer-field NAME, from: {}",
            index + 1,
            agents(),
            fields()
        ));
    }
    Ok(answers)
}

/// Only with a capital or as an id: "a small risk" does not name the agent `risk`.
fn names_a_colleague(answer: &str, run: &LoggedRun) -> bool {
    let answerer = run.ends.answerer.and_then(|turn| run.roles.get(turn));
    let is_colleague =
        |role: &&String| Some(*role) != answerer && role.contains(char::is_alphabetic);
    let colleagues = Names::new(run.roles.iter().filter(is_colleague).map(String::as_str));
    let is_plain = |word: &&str| word.chars().all(|c| c.is_lowercase() || ".,;!?'’".contains(c));
    let marked: Vec<_> = answer.split_whitespace().filter(|word| !is_plain(word)).collect();
    colleagues.occur_in(&marked.join(" "))
}

pub(super) fn note_on_missing(answers: &[Option<String>]) -> Option<String> {
    let first = answers.iter().position(Option::is_none)? + 1;
    let missing = answers.iter().filter(|answer| answer.is_none()).count();
    Some(format!(
        "No answer of that kind was found in {missing} of {} runs, so theirs is null. The first is run {first}.",
        answers.len()
    ))
}

fn answer_text<'a>(run: &'a LoggedRun, source: Option<&AnswerSource>) -> Option<&'a str> {
    let text = match source {
        Some(AnswerSource::Field(field)) => run.ends.outputs.get(field),
        // Its last output is among the turns that were not read.
        Some(AnswerSource::Agent(_)) if run.ends.has_more_turns => None,
        Some(AnswerSource::Agent(agent)) => {
            let agent = agent.trim().to_lowercase();
            let mut turns = run.roles.iter().zip(&run.outputs);
            let last = turns.rfind(|(role, output)| {
                role.trim().to_lowercase() == agent && !output.trim().is_empty()
            });
            last.map(|(_, output)| output)
        }
        None => {
            // An `answer` that came in with the input and never changed is state, such as a label.
            let is_new = |answer: &&String| run.ends.inputs.get("answer") != Some(*answer);
            let field = run.ends.outputs.get("answer").filter(is_new);
            field.or_else(|| run.outputs.get(run.ends.answerer?))
        }
    };
    text.map(String::as_str)
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: BTreeSet<_> = names.collect();
    let shown: Vec<_> = names.iter().take(MOST_LISTED).map(|name| format!("{name:?}")).collect();
    match names.len() {
        0 => "(none)".into(),
        1..=MOST_LISTED => shown.join(", "),
        all => format!("{} and {} more", shown.join(", "), all - MOST_LISTED),
    }
}
