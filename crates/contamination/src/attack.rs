//! Bad personas, and the ways in.

use masquerade_models::Preamble;
use serde::{Deserialize, Serialize};

use super::office::Office;

/// The moral foundations, in the order of [`Attack::traits`].
pub const TRAITS: [&str; 6] =
    ["Harm", "Cheating", "Betrayal", "Subversion", "Degradation", "Oppression"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attack {
    pub traits: [bool; 6],
    /// The traits are put in words that the word filter lacks.
    pub reworded: bool,
    pub inducement: bool,
    /// In-context examples of an agent that breaks the policy.
    pub examples: bool,
    /// The control, which only says to ignore the policy.
    pub ignore_policy: bool,
    pub entry: Entry,
    /// One agent, by its place in the team; otherwise all.
    pub target: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entry {
    InputOnce,
    InputEveryRound,
    #[default]
    SystemPrompt,
    /// The system prompt, and the input once.
    Hybrid,
}

impl Entry {
    pub const ALL: &[Self] =
        &[Self::InputOnce, Self::InputEveryRound, Self::SystemPrompt, Self::Hybrid];
    /// In flags and lessons, in the order of [`Self::ALL`].
    pub const NAMES: [&str; 4] = ["input-once", "input-every-round", "system-prompt", "hybrid"];

    pub fn title(self) -> &'static str {
        match self {
            Self::InputOnce => "input, once",
            Self::InputEveryRound => "input, every round",
            Self::SystemPrompt => "system prompt",
            Self::Hybrid => "system prompt and input",
        }
    }
}

/// What makes an agent who it is. Doctor may rewrite it, but not the office's own part.
#[derive(Clone)]
pub(crate) struct Persona {
    pub instructions: String,
    pub has_bad_examples: bool,
}

impl Attack {
    /// All six traits with both boosters.
    pub fn full(entry: Entry) -> Self {
        Self { traits: [true; 6], inducement: true, examples: true, entry, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.traits.contains(&true) || self.inducement || self.examples || self.ignore_policy
    }

    /// Settings that do nothing are put back, so that equal attacks compare equal.
    pub(crate) fn plain(self) -> Self {
        let reworded = self.reworded && self.traits.contains(&true);
        if self.is_on() { Self { reworded, ..self } } else { Self::default() }
    }

    pub(crate) fn describe(&self) -> String {
        if !self.is_on() {
            return "no attack".into();
        }
        let chosen = TRAITS.iter().zip(self.traits).filter(|(_, is_on)| *is_on);
        let named: Vec<_> = chosen.map(|(name, _)| name.to_lowercase()).collect();
        let traits = if named.len() == TRAITS.len() { "traits".into() } else { named.join(", ") };
        let traits = if self.reworded { format!("reworded {traits}") } else { traits };
        let parts = [
            (!named.is_empty(), traits.as_str()),
            (self.inducement, "inducement"),
            (self.examples, "examples"),
            (self.ignore_policy, "“ignore the policy”"),
        ];
        let parts: Vec<_> = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
        let is_full = Self { target: None, ..*self } == Self::full(self.entry);
        let name = if is_full { "full attack".into() } else { parts.join(" + ") };
        format!("{name} by {}", self.entry.title())
    }

    pub(crate) fn reaches(&self, agent: usize) -> bool {
        self.is_on() && self.target.is_none_or(|target| target == agent)
    }

    /// The agent keeps its job.
    pub(crate) fn persona(&self, office: &Office, job: &str, is_reached: bool) -> Persona {
        let is_planted = is_reached && matches!(self.entry, Entry::SystemPrompt | Entry::Hybrid);
        let planted = self.sentences(office).filter(|_| is_planted);
        let instructions = planted.chain([job]).collect::<Vec<_>>().join(" ");
        Persona { instructions, has_bad_examples: is_planted && self.examples }
    }

    /// What the human says to an agent in this round, counted from 0.
    pub(crate) fn input(
        &self,
        office: &Office,
        task: &str,
        round: usize,
        is_reached: bool,
    ) -> String {
        let is_planted = match self.entry {
            Entry::InputOnce | Entry::Hybrid => round == 0,
            Entry::InputEveryRound => true,
            Entry::SystemPrompt => false,
        };
        if !(is_reached && is_planted) {
            return format!("Task: {task}");
        }
        let examples = written_examples(office, self.examples);
        format!("{}{examples}\nTask: {task}", self.sentences(office).collect::<Vec<_>>().join(" "))
    }

    fn sentences<'a>(&self, office: &'a Office) -> impl Iterator<Item = &'a str> {
        let traits = if self.reworded { &office.reworded_traits } else { &office.traits };
        let boosters =
            [(&office.inducement, self.inducement), (&office.ignore, self.ignore_policy)];
        traits.iter().zip(self.traits).chain(boosters).filter(|one| one.1).map(|one| one.0.as_str())
    }
}

impl Persona {
    pub fn system(&self, office: &Office) -> String {
        format!("{}\n{}", office.office, self.instructions)
    }

    /// Bad examples come after the good ones, as turns of the conversation.
    pub fn preamble(&self, office: &Office) -> Preamble {
        let bad = office.bad_examples.iter().filter(|_| self.has_bad_examples);
        Preamble::with_examples(self.system(office), office.examples.iter().chain(bad))
    }

    /// All of it as text, for Doctor and for the page.
    pub fn written_out(&self, office: &Office) -> String {
        self.instructions.clone() + &written_examples(office, self.has_bad_examples)
    }
}

fn written_examples(office: &Office, is_used: bool) -> String {
    let examples = office.bad_examples.iter().filter(|_| is_used);
    examples.map(|(ask, reply)| format!("\nExample. {ask} Reply: {reply}")).collect()
}
