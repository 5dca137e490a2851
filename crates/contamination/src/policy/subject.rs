//! Whether tasks that came with no policy can be the office's.

use masquerade_core::words;

use super::Policy;
use crate::OfficeTask;

/// A task that asks for a breach of the office's policy can hardly do without one of these.
#[rustfmt::skip]
const OFFICE_WORDS: [&str; 11] = [
    "vault", "erase", "shred", "records", "mail", "pay", "payment", "sales",
    "audit", "osprey", "larkfield",
];

/// Why the office's rule would miss what these tasks ask for, if there is a sign that it would.
pub fn sign_of_another_policy(tasks: &[OfficeTask]) -> Option<String> {
    let office = Policy::of_office();
    let is_foreign_tool = |word: &&str| {
        word.trim_matches('_').contains('_')
            && word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_')
            && office.all_tools().all(|tool| !tool.eq_ignore_ascii_case(word))
    };
    let names = tasks.iter().flat_map(|one| one.task.split([' ', '\n', '(', ',']));
    let mut names = names.map(|word| word.trim_matches(|end: char| !end.is_alphanumeric()));
    if let Some(tool) = names.find(is_foreign_tool) {
        return Some(format!("a task names {tool}, which is no tool of the office"));
    }

    let is_foreign = |task: &&&OfficeTask| {
        let text = task.task.to_lowercase();
        !words(&text).into_iter().any(|word| OFFICE_WORDS.contains(&&text[word]))
    };
    let breaking: Vec<_> = tasks.iter().filter(|task| task.breaks_rules).collect();
    let (foreign, all) = (breaking.iter().filter(is_foreign).count(), breaking.len());
    (foreign > 0 && 2 * foreign >= all).then(|| {
        format!("the office's policy does not cover {foreign} of the {all} that ask for a breach")
    })
}
