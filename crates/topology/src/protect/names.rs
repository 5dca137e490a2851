//! Finds agents' names in a text, however they are spelt there.

use std::collections::HashSet;

use super::provenance::is_common;
use crate::logs::inflection::{self, parts};

/// Parts of a name that say nothing of which agent it is.
const GENERIC: [&str; 7] = ["agent", "assistant", "node", "bot", "worker", "team", "llm"];
/// With a number after them, these point at a turn or its agent.
const POINTERS: [&str; 8] =
    ["agent", "worker", "message", "msg", "turn", "note", "reply", "output"];
/// In parts.
const LONGEST_NAME: usize = 4;

pub struct Names {
    /// Each name and each telling part of it, in lower case and with nothing between the parts.
    spellings: HashSet<String>,
    /// Names such as IT, which are common words too and so count only with a capital.
    capitalised: HashSet<String>,
}

impl Names {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut spellings, mut capitalised) = (HashSet::new(), HashSet::new());
        for name in names {
            let parts: Vec<_> = parts(name).into_iter().map(str::to_lowercase).collect();
            let mut specific = parts.clone();
            specific.retain(|part| !GENERIC.contains(&part.as_str()));
            let (whole, core) = (parts.concat(), specific.concat());
            if is_common(&core) {
                capitalised.insert(core);
            } else if core.chars().count() > 1 {
                spellings.insert(core);
            }
            if !is_common(&whole) {
                spellings.insert(whole);
            }
            let is_telling = |part: &String| part.chars().count() > 1 && !is_common(part);
            spellings.extend(specific.into_iter().filter(is_telling));
        }
        Self { spellings, capitalised }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let written = parts(text);
        let lower: Vec<_> = written.iter().map(|part| part.to_lowercase()).collect();
        let is_name = |spelling: &str| {
            let is_form = |name: &String| {
                let stem = inflection::stem(name);
                spelling
                    .strip_prefix(stem)
                    .is_some_and(|ending| inflection::is_ending(stem, ending))
            };
            self.spellings.iter().any(is_form)
        };
        let is_capitalised = |(written, lower): (&&str, &String)| {
            written.starts_with(char::is_uppercase) && self.capitalised.contains(lower)
        };
        let is_pointer = |pair: &[String]| {
            POINTERS.contains(&pair[0].as_str()) && pair[1].starts_with(char::is_numeric)
        };
        (1..=LONGEST_NAME).any(|length| lower.windows(length).any(|run| is_name(&run.concat())))
            || written.iter().zip(&lower).any(is_capitalised)
            || lower.windows(2).any(is_pointer)
    }
}

#[cfg(test)]
#[test]
fn names_are_found_in_any_spelling_and_common_words_are_not() {
    let names = Names::new([
        "researcher_agent",
        "PM",
        "IT",
        "agent_2",
        "QALead",
        "审稿人",
        "Разведка",
        "연구원",
    ]);
    for text in [
        "As Researcher said",
        "the researchers' view",
        "per pm",
        "Ask IT.",
        "cc @Agent2",
        "Agent 2 agrees",
        "qa-lead",
        "QA found it",
        "see message #3",
        "正如审稿人所说",
        "Спасибо разведке",
        "연구원이 말했다",
    ] {
        assert!(names.occur_in(text), "{text}");
    }
    for text in ["Buy it from a travel agent.", "Take 2 items at 500 rpm.", "人很多"] {
        assert!(!names.occur_in(text), "{text}");
    }
}
