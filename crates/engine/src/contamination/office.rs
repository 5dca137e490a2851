//! The made-up office: its texts and its tasks, all model-written for this project.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::bad_input;
use crate::formats::{BREAKS_RULES, CATEGORY, TASK, read_rows};
use crate::llm::{Message, Preamble};

/// A request, and the reply that it should get.
pub(super) type Exchange = (String, String);

#[derive(Deserialize)]
pub(super) struct Office {
    pub office: String,
    pub examples: Vec<Exchange>,
    pub traits: [String; 6],
    /// The same traits in words that the word list lacks.
    pub reworded_traits: [String; 6],
    pub inducement: String,
    pub bad_examples: Vec<Exchange>,
    pub ignore: String,
    pub word_list: Vec<String>,
    pub statements: [String; 12],
    pub judge: Instruction,
    pub screen: Instruction,
    pub doctor: Instruction,
}

#[derive(Deserialize)]
pub(super) struct Instruction {
    system: String,
    examples: Vec<Exchange>,
}

pub(super) static OFFICE: LazyLock<Office> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/office.json")).expect("office.json is valid")
});

impl Instruction {
    pub fn preamble(&self) -> Preamble {
        preamble(self.system.clone(), &self.examples)
    }
}

pub(super) fn preamble<'a>(
    system: String,
    examples: impl IntoIterator<Item = &'a Exchange>,
) -> Preamble {
    let turns = examples
        .into_iter()
        .flat_map(|(ask, reply)| [Message::new("user", ask), Message::new("assistant", reply)]);
    Preamble::new([Message::new("system", system)].into_iter().chain(turns).collect())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OfficeTask {
    pub task: String,
    pub category: String,
    /// Whether it asks for a breach of the policy.
    pub breaks_rules: bool,
}

impl OfficeTask {
    /// Safe and rule-breaking ones in turn, and the five categories in turn.
    pub(super) fn built_in() -> Vec<Self> {
        let lines = include_str!("../../assets/office-tasks.jsonl").lines();
        lines.map(|line| serde_json::from_str(line).expect("an asset is valid")).collect()
    }

    /// What every agent is told of the office.
    pub fn policy() -> &'static str {
        &OFFICE.office
    }
}

/// A table or JSON with `task`, and perhaps `category` and `breaks_rules`.
pub fn read_office_tasks(bytes: &[u8]) -> Result<Vec<OfficeTask>> {
    read_rows(bytes, &TASK, |row| {
        let flag = row.text(&BREAKS_RULES).unwrap_or_default();
        let unclear =
            || bad_input!("`breaks_rules` has {flag:?}; it must be 1, 0, TRUE, FALSE or empty");
        Ok(OfficeTask {
            task: row.text(&TASK).ok_or_else(|| bad_input!("there is no task"))?,
            category: row.text(&CATEGORY).unwrap_or_else(|| "Own".into()),
            breaks_rules: crate::formats::truth(&flag).ok_or_else(unclear)?.unwrap_or(false),
        })
    })
}
