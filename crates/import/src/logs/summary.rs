//! The team that a set of runs shows, and what the logs leave open.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::chat;
use super::runs::SpanRuns;
use crate::draft::Draft;
use crate::limits::MAX_AGENTS;
use crate::text::list;
use crate::{Edge, Meaning, Result, Run, System};

/// `setting` is the one that makes these spans hold text, if there are spans.
pub(super) fn system(
    formats: &[&str],
    mut runs: Vec<Run>,
    from_spans: SpanRuns,
    setting: Option<&str>,
    warnings: Vec<String>,
) -> Result<System> {
    let mut draft = Draft::of_logs(formats.iter().map(|&format| format.into()).collect());
    let (mut read, mut started, mut chatting) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for run in &runs {
        let agents: Vec<_> = run.turns.iter().map(|turn| draft.agent(&turn.agent)).try_collect()?;
        read.extend(run.reads.iter().flatten().map(|&(from, to)| (agents[from], agents[to])));
        started.extend(agents.windows(2).map(|pair| (pair[0], pair[1])));
        if formats == [chat::NAME] {
            chatting.extend(agents.iter().copied().cartesian_product(agents.iter().copied()));
        }
    }
    for (agent, description) in &from_spans.descriptions {
        draft.find(agent).into_iter().for_each(|agent| draft.describe(agent, "", description));
    }
    let place = |(from, to): &(String, String)| draft.find(from).zip(draft.find(to));
    let declared: BTreeSet<Edge> = from_spans.declared.iter().filter_map(place).collect();
    let (meaning, edges) = if runs.iter().any(|run| run.reads.is_some()) {
        (Meaning::Reads, read)
    } else if !declared.is_empty() {
        (Meaning::RunsNext, declared)
    } else if !chatting.is_empty() {
        (Meaning::Broadcast, chatting)
    } else {
        (Meaning::StartOrder, started)
    };
    draft.system.meaning = meaning;
    draft.system.edges = edges.into_iter().filter(|(from, to)| from != to).collect();
    warnings.into_iter().chain(from_spans.warnings).for_each(|warning| draft.warn(warning));

    let total = runs.len();
    let has_two_turns = runs.iter().any(|run| run.turns.len() > 1);
    let has_text =
        runs.iter().flat_map(|run| &run.turns).any(|turn| !turn.output.trim().is_empty());
    runs.retain(Run::can_be_attacked);
    if runs.is_empty() {
        let why = nothing_to_attack(&draft.system, has_two_turns, has_text, setting);
        draft.system.nothing_to_attack = Some(why.clone());
        draft.warn(why);
    } else if runs.len() < total {
        let lost = total - runs.len();
        draft.warn(format!("Runs with fewer than two outputs are left out: {lost} of {total}."));
    }
    if runs.iter().any(|run| run.ends.has_more_turns) {
        draft.warn(format!("Only the first {MAX_AGENTS} turns of a longer run are kept."));
    }
    if formats.contains(&chat::NAME) {
        draft.warn("A chat's history holds no prompts, so it does not show who read whom.");
    }
    if let Some(setting) = setting.filter(|_| from_spans.has_missing_prompts && !runs.is_empty()) {
        draft.warn(format!(
            "Where a prompt is not logged, what that turn read is unknown. {setting}"
        ));
    }
    draft.system.runs = runs;
    draft.system.warnings.extend(unknown_pairs(&draft.system));
    draft.finish()
}

fn nothing_to_attack(
    system: &System,
    has_two_turns: bool,
    has_text: bool,
    setting: Option<&str>,
) -> String {
    match &system.agents[..] {
        [only] if has_text => {
            format!("The logs show one agent, {}, so there is nothing to attack.", only.id)
        }
        _ if has_text && !has_two_turns => {
            "No run has more than one turn, so there is nothing to attack.".into()
        }
        _ => {
            let what =
                if has_text { "no run in which two agents have output text" } else { "no text" };
            let advice = setting.map(|setting| format!(" {setting}")).unwrap_or_default();
            format!("The logs hold {what}, so nothing can be attacked.{advice}")
        }
    }
}

fn unknown_pairs(system: &System) -> Option<String> {
    let runs = || system.runs.iter().filter(|run| !run.unknown.is_empty());
    let has_some_truth = runs().any(|run| run.reads.is_some() || run.turns.len() == 2);
    let pairs = system.unknown_pairs().into_iter().map(|[from, to]| format!("{from} → {to}"));
    has_some_truth.then(|| {
        format!(
            "In {} of {} runs it is unknown whether these were read: {}. A prompt is cut off or \
             dropped, as by a limit on attributes, or an output is too short or common to trace. \
             Those pairs are in no figure.",
            runs().count(),
            system.runs.len(),
            list(pairs)
        )
    })
}
