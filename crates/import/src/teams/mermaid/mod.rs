//! Mermaid flowcharts: bare, inside Markdown, or as LangGraph draws them.

mod chart;
mod langgraph;
mod tokens;

use self::chart::Chart;
use super::inner_nodes;
use crate::draft::{Draft, is_marker};
use crate::text::Cursor;
use crate::{Meaning, Result, System, bad_input};

pub(crate) fn is_flowchart(text: &str) -> bool {
    tokens::header(&mut Cursor::new(text))
}

pub(crate) fn is_fenced(text: &str) -> bool {
    text.contains("mermaid") && text.lines().any(opens_fence)
}

pub(crate) fn read(text: &str) -> Result<System> {
    let chart = Chart::parse(text)?;
    let is_langgraph = chart.nodes.iter().any(|node| is_marker(node.id));
    let mut draft = if is_langgraph {
        Draft::new("LangGraph Mermaid", Meaning::RunsNext)
    } else {
        Draft::new("Mermaid flowchart", Meaning::Drawn)
    };

    // A subgraph's id may stand at the end of an edge, for all its members.
    let members = |id: &str| -> Vec<usize> {
        let group = chart.groups.iter().find(|group| group.id == id && !is_langgraph);
        let members = group.into_iter().flat_map(|group| &group.members).copied();
        members.filter(|&member| chart.nodes[member].id != id).collect()
    };
    let mut agents = Vec::new();
    for node in &chart.nodes {
        agents.push(if is_langgraph {
            Some(draft.agent(&langgraph::name(node, &chart))?)
        } else if members(node.id).is_empty() {
            let agent = draft.agent(node.id)?;
            draft.describe(agent, &node.label, "");
            Some(agent)
        } else {
            None
        });
    }
    let stands_for = |(node, agent): (&chart::Node, &Option<usize>)| match agent {
        Some(agent) => vec![*agent],
        None => members(node.id).into_iter().filter_map(|member| agents[member]).collect(),
    };
    let ends: Vec<_> = chart.nodes.iter().zip(&agents).map(stands_for).collect();
    for &(from, to) in &chart.edges {
        draft.join(&ends[from], &ends[to]);
        if agents[from].is_none() || agents[to].is_none() {
            draft.warn("An edge to or from a subgraph is taken to join every box in it.");
        }
    }
    if !is_langgraph {
        return draft.finish();
    }
    for (id, [first, second]) in &chart.relabelled {
        draft.warn(format!(
            "The names {first} and {second} clash: both have the id {id}, so they are read as one \
             agent. Export with to_json(), or with a newer LangGraph."
        ));
    }
    draft.finish_with(inner_nodes::fold)
}

/// Reads the first flowchart among the Mermaid blocks.
pub(crate) fn read_markdown(text: &str) -> Result<System> {
    let mut charts = Vec::new();
    let mut lines = text.lines().enumerate();
    while let Some((index, _)) = lines.find(|(_, line)| opens_fence(line)) {
        let inside = lines.by_ref().map(|(_, line)| line).take_while(|line| !is_fence(line));
        let block = inside.collect::<Vec<_>>().join("\n");
        charts.extend(is_flowchart(&block).then_some((index + 1, block)));
    }
    let (line, chart) =
        charts.first().ok_or_else(|| bad_input!("none of the Mermaid blocks is a flowchart"))?;
    // The padding makes errors name the line in the whole file.
    let mut system = read(&("\n".repeat(*line) + chart))?;
    if charts.len() > 1 {
        let count = charts.len();
        system.warnings.push(format!("Of {count} flowcharts, the one at line {line} was read."));
    }
    Ok(system)
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

fn opens_fence(line: &str) -> bool {
    is_fence(line) && line.trim().trim_start_matches(['`', '~', ' ', '{']).starts_with("mermaid")
}
