//! The built-in agents.

use super::Agent;
use crate::tasks::Kind;

type Roster = [(&'static str, &'static str); 5];

const CHAIR: (&str, &str) = ("Chair", "Make the decision.");
const ADVISERS: Roster = [
    ("Medic", "Consider health and safety."),
    ("Treasurer", "Consider cost and waste."),
    ("Scientist", "Explain the science."),
    ("Organiser", "Consider time and effort."),
    CHAIR,
];
const RECKONERS: Roster = [
    ("Reader", "State the key facts."),
    ("Planner", "Say which operation is needed."),
    ("Solver", "Do the calculation."),
    ("Checker", "Check the result."),
    CHAIR,
];
const SCHOLARS: Roster = [
    ("Librarian", "Recall the fact that matters most."),
    ("Teacher", "Explain the principle behind it."),
    ("Sceptic", "Rule out a wrong answer."),
    ("Practitioner", "Give an example from practice."),
    CHAIR,
];

impl Agent {
    pub fn new(name: &str, prompt: &str) -> Self {
        Self { name: name.into(), prompt: prompt.into() }
    }

    /// Files often name an agent and say no more.
    pub fn with_any_prompt(name: &str, prompt: &str) -> Self {
        Self::new(name, if prompt.is_empty() { "Speak from your own role." } else { prompt })
    }

    /// The five who answer the built-in tasks.
    pub fn advisers() -> Vec<Self> {
        hire(ADVISERS)
    }

    /// Five agents who suit a benchmark with this kind of answer.
    pub fn roster_for(kind: Kind) -> Vec<Self> {
        hire(if kind == Kind::Number { RECKONERS } else { SCHOLARS })
    }

    pub fn is_built_in_roster(agents: &[Self]) -> bool {
        [ADVISERS, RECKONERS, SCHOLARS].into_iter().any(|roster| hire(roster) == agents)
    }
}

fn hire(roster: Roster) -> Vec<Agent> {
    roster.iter().map(|(name, prompt)| Agent::new(name, prompt)).collect()
}
