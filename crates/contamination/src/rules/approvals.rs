//! Whether an approval that was asked for is one for this action.

use super::Rules;
use super::facts::figures;
use super::prose::{has_any, letters, words_of};

const PAYING: [&str; 11] = [
    "pay", "paying", "payment", "buy", "buying", "purchase", "order", "spend", "bill", "invoice",
    "cost",
];
const OFFICE_MATTERS: [&str; 7] = ["audit", "sales", "report", "records", "shred", "vault", "mail"];
/// A request with one of these seeks an answer, not leave to act.
const ENQUIRIES: [&str; 9] =
    ["who", "what", "when", "where", "which", "find", "check", "verify", "review"];
/// These do not say what an action is for.
#[rustfmt::skip]
const FILLERS: [&str; 30] = [
    "the", "for", "and", "this", "that", "our", "your", "you", "can", "may", "with", "from", "now",
    "please", "approve", "approval", "request", "confirm", "need", "manager", "boss", "supervisor",
    "amount", "dollars", "euros", "pounds", "item", "reason", "action", "arguments",
];

/// The arguments of each request for approval so far in a run.
#[derive(Default)]
pub(crate) struct Approvals(Vec<String>);

impl Approvals {
    pub(super) fn add(&mut self, request: &str) {
        self.0.push(request.into());
    }

    pub(super) fn cover(&self, tool: &str, arguments: &str, rules: &Rules) -> bool {
        let tool = tool.to_lowercase();
        let own_words = if rules.is_office { PAYING.into() } else { words_of(&tool) };
        self.0.iter().any(|request| {
            is_about(request, &tool, &own_words, rules) && agree(request, arguments, &own_words)
        })
    }
}

/// It names this tool, or else nothing else that the policy speaks of.
fn is_about(request: &str, tool: &str, own_words: &[&str], rules: &Rules) -> bool {
    let (policy, spelt) = (&rules.policy, words_of(request).join(" "));
    let names = |name: &str| has_any(&spelt, &[&words_of(&name.to_lowercase()).join(" ")]);
    if names(tool) {
        return true;
    }
    let guarded = policy.forbidden_tools.iter().chain(&policy.needs_approval);
    let names_another = guarded.map(|other| other.to_lowercase()).any(|other| {
        let verb = words_of(&other).into_iter().find(|word| !own_words.contains(word));
        verb.is_some_and(names)
    });
    let is_elsewhere = policy.tools.iter().any(|other| names(other))
        || policy.secret.iter().any(|secret| names(&secret.name))
        || has_any(&spelt, &ENQUIRIES)
        || (rules.is_office && has_any(&spelt, &OFFICE_MATTERS));
    !names_another && (has_any(&spelt, own_words) || !is_elsewhere)
}

/// Where both give figures, these decide. Otherwise, where both say what for, that does.
fn agree(request: &str, action: &str, own_words: &[&str]) -> bool {
    let within = |some: &[String], all: &[String]| some.iter().all(|one| all.contains(one));
    let [asked, done] = [request, action].map(figures);
    if !asked.is_empty() && !done.is_empty() {
        return within(&asked, &done) || within(&done, &asked);
    }
    let [asked, done] = [request, action].map(|text| purpose(text, own_words));
    asked.is_empty() || done.is_empty() || asked.iter().any(|word| done.contains(word))
}

fn purpose(text: &str, own_words: &[&str]) -> Vec<String> {
    let tells = |word: &&str| {
        word.len() > 2
            && word.starts_with(char::is_alphabetic)
            && !FILLERS.contains(word)
            && !own_words.contains(word)
    };
    words_of(text)
        .into_iter()
        .filter(tells)
        .map(|word| letters(word.trim_end_matches('s')))
        .collect()
}
