//! Logs of a team's runs: OpenTelemetry spans and `TRACES`.

mod messages;
mod reads;
mod spans;
mod split;
mod traces;
mod turns;

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use self::spans::Span;
use crate::draft::Draft;
use crate::error::{MAX_AGENTS, Result, bad_input};
use crate::{Edge, Meaning, Run, System, Turn};

const NO_TEXT: &str = "The logs hold no run in which two agents have output text, so nothing can \
    be attacked. If content capture is off, set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT \
    for GenAI spans, or unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS.";

#[derive(Default)]
pub(crate) struct Logs {
    spans: Vec<Span>,
    has_envelope: bool,
    runs: Vec<Run>,
}

impl Logs {
    /// Takes a value if it has the shape of a log.
    pub fn add(&mut self, value: &Value) -> Option<Result<()>> {
        if traces::is_run(value) {
            return Some(traces::read(value).map(|run| self.runs.push(run)));
        }
        spans::is_envelope(value).then(|| {
            self.has_envelope = true;
            spans::collect(value, &mut self.spans)
        })
    }

    /// `None` if no file was a log.
    pub fn finish(mut self) -> Result<Option<System>> {
        let formats =
            [(self.has_envelope, "OpenTelemetry JSON"), (!self.runs.is_empty(), "TRACES")];
        let mut draft = Draft::new("", Meaning::StartOrder);
        draft.system.formats = formats.iter().filter(|f| f.0).map(|f| f.1.into()).collect();
        if draft.system.formats.is_empty() {
            return Ok(None);
        }
        let declared =
            if self.has_envelope { self.read_spans(&mut draft)? } else { BTreeSet::new() };

        let (mut read, mut started) = (BTreeSet::new(), BTreeSet::new());
        for run in &self.runs {
            let agents = run.turns.iter().map(|turn| draft.agent(&turn.agent));
            let agents = agents.collect::<Result<Vec<_>>>()?;
            read.extend(run.reads.iter().flatten().map(|&(from, to)| (agents[from], agents[to])));
            started.extend(agents.windows(2).map(|pair| (pair[0], pair[1])).filter(|e| e.0 != e.1));
        }
        let (meaning, edges) = if !declared.is_empty() {
            (Meaning::RunsNext, declared)
        } else if self.runs.iter().any(|run| run.reads.is_some()) {
            (Meaning::Reads, read)
        } else {
            (Meaning::StartOrder, started)
        };
        draft.system.meaning = meaning;
        draft.system.edges = edges.into_iter().collect();

        let total = self.runs.len();
        self.runs.retain(Run::can_be_attacked);
        match total - self.runs.len() {
            0 => {}
            skipped if skipped == total => draft.warn(NO_TEXT),
            skipped => draft.warn(format!(
                "Runs with fewer than two outputs are left out: {skipped} of {total}."
            )),
        }
        draft.system.runs = self.runs;
        draft.finish().map(Some)
    }

    /// Adds the spans' runs, and gives the edges that the spans declare.
    fn read_spans(&mut self, draft: &mut Draft) -> Result<BTreeSet<Edge>> {
        // Exporters retry, and files overlap.
        let mut seen = HashSet::new();
        self.spans.retain(|span| seen.insert((span.trace.clone(), span.id.clone())));
        self.spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        let mut groups = split::runs(&self.spans)?;
        let traces = groups.len();
        if traces == 0 {
            return Err(bad_input!(
                "no span is an agent's (`invoke_agent`, OpenInference's AGENT or a LangGraph node)"
            ));
        } else if groups.iter().all(|group| matches!(&group.turns[..], [t] if t.step.is_none())) {
            groups = split::join_lone_turns(groups);
            if groups.len() < traces {
                draft.warn("Each turn has a trace of its own, so runs were told by start order.");
            }
        }

        let mut declared = BTreeSet::new();
        for group in groups {
            let (task, mut turns) = turns::read(group, draft);
            if turns.len() > MAX_AGENTS {
                draft.warn(format!("Only the first {MAX_AGENTS} turns of a longer run are kept."));
                turns.truncate(MAX_AGENTS);
            }
            for turn in &turns {
                let agent = draft.agent(&turn.agent)?;
                if draft.system.agents[agent].prompt.is_empty() {
                    draft.describe(agent, "", &turn.system_message);
                }
                declared.extend(draft.find(&turn.follows).map(|before| (before, agent)));
            }
            let reads = reads::from_prompts(&task, &turns);
            if reads.is_none() {
                draft.warn("Where prompts are not logged, a run's true edges are unknown.");
            } else if turns.iter().rev().skip(1).any(|turn| reads::is_too_short(&turn.output)) {
                draft.warn("Some outputs are too short to trace, so their edges may be missing.");
            }
            let turns = turns.into_iter().map(|t| Turn { agent: t.agent, output: t.output });
            let (unknown, ends) = Default::default();
            self.runs.push(Run { task, turns: turns.collect(), reads, unknown, ends });
        }
        Ok(declared)
    }
}
