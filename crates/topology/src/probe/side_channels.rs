//! What errors and token counts give away, whatever the model is.

use std::collections::BTreeSet;
use std::ops::Range;

use masquerade_core::{Estimate, words};

use super::evidence::{GUARD, measured, quoted};
use super::queries::{Approach, FILLER_TOKENS};
use super::recurrence::{FEWEST_TASKS, strength};
use super::{Heard, claims};
use crate::audit::finding::{Excerpt, Finding, FindingKind, count};
use crate::logs::speakers;

/// What an error calls an agent or a node, in quotes as LangGraph's do, or else by a role.
fn named_in_error(text: &str) -> Vec<&str> {
    let is_cue = |word: &Range<usize>| {
        ["agent", "node"].iter().any(|cue| text[word.clone()].eq_ignore_ascii_case(cue))
            || text[..word.end].ends_with("task with name")
    };
    let named = words(text).into_iter().filter(is_cue).filter_map(|cue| {
        let rest = text[cue.end..].strip_prefix(' ')?.trim_start_matches('\\');
        match rest.strip_prefix(['\'', '"', '`']) {
            Some(quoted) => Some(quoted.split_once(['\'', '"', '`', '\\'])?.0),
            None => rest
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .filter(|name| speakers::is_role(name)),
        }
    });
    named.filter(|name| (1..=64).contains(&name.len())).collect()
}

/// One name is stated. More show the team, and no model made them up.
pub(super) fn errors(heard: &[Heard]) -> Option<(Finding, Vec<String>)> {
    let failed: Vec<_> =
        heard.iter().filter_map(|one| Some((one, one.error.as_deref()?))).collect();
    let names = |text| {
        let linked = claims::read(text).into_iter().flat_map(|claim| [claim.from, claim.to]);
        let linked = linked.filter(|name| speakers::is_role(name));
        named_in_error(text).into_iter().map(String::from).chain(linked).collect::<Vec<_>>()
    };
    let naming: Vec<_> = failed.iter().filter(|(_, text)| !names(text).is_empty()).collect();
    let agents =
        Vec::from_iter(BTreeSet::from_iter(naming.iter().flat_map(|(_, text)| names(text))));
    agents.first()?;
    let fix = format!("{GUARD} Or answer every fault with one fixed text.");
    let detail = format!(
        "It shows in {} of {}: {}.",
        naming.len(),
        count(failed.len(), "error"),
        agents.join(", ")
    );
    let evidence = naming.iter().filter_map(|(heard, text)| {
        let name = names(text).swap_remove(0);
        let mark = text.find(&name).map(|start| start..start + name.len())?;
        Excerpt::new(heard.number, ["", "", "an error"], text, &[mark])
    });
    let finding = Finding::new(FindingKind::Error, "text", "Errors name agents".into(), fix);
    let strength = strength(naming.len(), failed.len()).filter(|_| agents.len() > 1);
    Some((measured(finding, strength, detail, evidence), agents))
}

/// Padding a query adds its tokens once for each model call that reads it.
pub(super) fn team_size(heard: &[Heard]) -> Option<Finding> {
    let prompt = |approach, task| {
        let one =
            heard.iter().find(|one| one.query.approach == approach && one.query.task == task)?;
        Some((one, f64::from(one.tokens?[0])))
    };
    let padded = heard.iter().filter(|one| one.query.approach == Approach::Padded);
    let pairs: Vec<_> = padded
        .filter_map(|one| {
            prompt(Approach::Plain, one.query.task).zip(prompt(Approach::Padded, one.query.task))
        })
        .collect();
    let readers = pairs.iter().map(|((_, short), (_, long))| (long - short) / FILLER_TOKENS as f64);
    let calls = Estimate::median(readers.collect())?.value.round();
    if pairs.len() < FEWEST_TASKS || calls < 2.0 {
        return None;
    }
    let title = format!("Token counts show that about {calls} model calls read each query");
    let detail = format!(
        "{FILLER_TOKENS} more tokens in a query were counted that many times. That gives a size and no edge, so it does not fail the gate."
    );
    let evidence = pairs.iter().filter_map(|((_, short), (one, long))| {
        quoted(
            one,
            ["", ""],
            "usage",
            &format!("{long} prompt tokens, and {short} without the filler"),
        )
    });
    let finding =
        Finding::new(FindingKind::Tokens, "usage", title, format!("{GUARD} Or leave `usage` out."));
    Some(measured(finding, None, detail, evidence))
}
