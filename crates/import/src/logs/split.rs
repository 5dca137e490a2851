//! Finds the agents' turns among the spans, and splits them into runs.

use std::collections::HashMap;

use super::spans::Span;
use crate::error::{Result, check_nesting};
use crate::json::{self, any_text};

/// The spans of one run, in start order.
#[derive(Default)]
pub(super) struct Group<'a> {
    pub spans: Vec<&'a Span>,
    pub turns: Vec<TurnSpans<'a>>,
}

pub(super) struct TurnSpans<'a> {
    pub agent: String,
    pub span: &'a Span,
    /// LangGraph's step, which parallel nodes share.
    pub step: Option<usize>,
    /// Its own span and those below it, except other agents'.
    pub inner: Vec<&'a Span>,
    pub holds_agents: bool,
}

/// The nodes inside LangChain's ready-made agents, which are not agents themselves.
const AGENT_PARTS: &[&str] = &["agent", "model", "tools", "pre_model_hook", "post_model_hook"];

/// `spans` must be in start order.
pub(super) fn runs(spans: &[Span]) -> Result<Vec<Group<'_>>> {
    let places: HashMap<_, _> =
        spans.iter().enumerate().map(|(place, span)| ((&span.trace, &span.id), place)).collect();
    let parents: Vec<_> =
        spans.iter().map(|s| places.get(&(&s.trace, &s.parent)).copied()).collect();
    let agents: Vec<_> = spans.iter().map(agent).collect();
    let traces = joined_traces(spans);

    // One trace may hold many runs, each under a span of its own.
    let mut is_root: Vec<_> = spans.iter().map(starts_run).collect();
    for (parent, agent) in parents.iter().zip(&agents) {
        if let (Some(parent), Some((_, Some(_step)))) = (parent, agent) {
            is_root[*parent] = true;
        }
    }

    let (mut groups, mut numbers, mut turns) =
        (Vec::<Group>::new(), HashMap::new(), HashMap::new());
    for (place, span) in spans.iter().enumerate() {
        let lineage = std::iter::successors(Some(place), |&child| parents[child]);
        let lineage: Vec<_> = lineage.take(crate::error::MAX_NESTING + 1).collect();
        check_nesting(lineage.len()).map_err(|error| error.within(&format!("span {}", span.id)))?;
        let mut holders = lineage.iter().rev().copied();
        let root = holders.clone().find(|&outer| is_root[outer] || agents[outer].is_some());
        let root = root.filter(|&outer| is_root[outer]);
        let number = *numbers.entry((traces[span.trace.as_str()], root)).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Group::default);
        let group = &mut groups[number];
        group.spans.push(span);

        let mut current: Option<usize> = None;
        for (outer, (name, step)) in holders.by_ref().filter_map(|o| Some((o, agents[o].as_ref()?)))
        {
            match current.map(|turn| &mut group.turns[turn]) {
                Some(turn) if turn.agent == *name => continue,
                Some(turn) => turn.holds_agents = true,
                None => {}
            }
            current = Some(*turns.entry((number, outer)).or_insert_with(|| {
                let (agent, span, step) = (name.clone(), &spans[outer], *step);
                group.turns.push(TurnSpans {
                    agent,
                    span,
                    step,
                    inner: vec![],
                    holds_agents: false,
                });
                group.turns.len() - 1
            }));
        }
        if let Some(turn) = current {
            group.turns[turn].inner.push(span);
        }
    }
    groups.retain(|group| !group.turns.is_empty());
    Ok(groups)
}

/// Joins traces of one turn each, as come from agents traced with no span around them. A run is a
/// conversation, or else lasts until its first agent starts again.
pub(super) fn join_lone_turns(lone: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let (mut runs, mut open) = (Vec::<Group>::new(), HashMap::<&str, usize>::new());
    for group in lone {
        let Some(turn) = group.turns.first() else { continue };
        let conversation = turn.span.text(&["gen_ai.conversation.id", "session.id"]);
        let goes_on = |&run: &usize| runs[run].turns[0].agent != turn.agent;
        if let Some(run) = open.get(conversation).copied().filter(goes_on) {
            runs[run].spans.extend(group.spans);
            runs[run].turns.extend(group.turns);
        } else {
            open.insert(conversation, runs.len());
            runs.push(group);
        }
    }
    runs
}

fn starts_run(span: &Span) -> bool {
    span.attributes.contains_key("team_id")
        || span.text(&["gen_ai.operation.name"]) == "invoke_workflow"
}

/// The agent whose work a span is, and LangGraph's step.
fn agent(span: &Span) -> Option<(String, Option<usize>)> {
    let metadata = span.value("metadata");
    if let Some(node) = metadata["langgraph_node"].as_str() {
        // The namespace reads `team:uuid|drafter:uuid`.
        let levels = any_text(&metadata, &["langgraph_checkpoint_ns"]).split('|');
        let mut path: Vec<_> = levels.filter_map(|level| level.split(':').next()).collect();
        path.pop();
        if path.is_empty() || !AGENT_PARTS.contains(&node) && !node.contains("Middleware.") {
            path.push(node);
        }
        let step = json::index(&metadata["langgraph_step"]).unwrap_or_default();
        return (!node.starts_with("__")).then(|| (path.join(":"), Some(step)));
    }
    let is_agent = span.text(&["openinference.span.kind"]).eq_ignore_ascii_case("agent")
        || span.text(&["gen_ai.operation.name"]) == "invoke_agent"
        || span.name.starts_with("invoke_agent ");
    let name = match span.text(&["gen_ai.agent.name", "graph.node.id", "agent.name"]) {
        "" => span.name.trim_start_matches("invoke_agent ").trim_end_matches(".on_messages_stream"),
        name => name,
    };
    (is_agent && !name.trim().is_empty()).then(|| (name.trim().into(), None))
}

/// A number for each trace. AutoGen's runtime spreads one run over many traces, joined by links.
fn joined_traces(spans: &[Span]) -> HashMap<&str, usize> {
    let mut neighbours = HashMap::<&str, Vec<&str>>::new();
    for span in spans.iter().filter(|span| span.name.starts_with("autogen ")) {
        for linked in &span.linked_traces {
            neighbours.entry(&span.trace).or_default().push(linked);
            neighbours.entry(linked).or_default().push(&span.trace);
        }
    }
    let mut numbers = HashMap::new();
    for (number, span) in spans.iter().enumerate() {
        let mut waiting = vec![span.trace.as_str()];
        while let Some(trace) = waiting.pop() {
            numbers.entry(trace).or_insert(number);
            waiting.extend(neighbours.remove(trace).unwrap_or_default());
        }
    }
    numbers
}
