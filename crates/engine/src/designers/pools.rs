//! The roles that designers choose from. Shipped weights and recordings depend on these words.

use serde::{Deserialize, Serialize};

use crate::tasks::{Kind, Task};
use crate::team::Agent;

const KNOWLEDGE: [(&str, &str); 8] = [
    ("Librarian", "Recall the fact that matters most."),
    ("Scientist", "Explain the science behind it."),
    ("Sceptic", "Rule out a wrong option, and say why."),
    ("Doctor", "Consider health and safety."),
    ("Economist", "Consider costs and incentives."),
    ("Lawyer", "Consider rules and precedent."),
    ("Historian", "Say what past experience shows."),
    ("Logician", "Test whether the reasoning holds."),
];
const MATHS: [(&str, &str); 5] = [
    ("Reader", "State the numbers that matter."),
    ("Planner", "Say which operations are needed."),
    ("Solver", "Do the calculation."),
    ("Checker", "Check the result another way."),
    ("Algebraist", "Write the problem as an equation."),
];
const CODE: [(&str, &str); 6] = [
    ("Analyst", "Say in words what the function must return."),
    ("Architect", "Outline an algorithm in words."),
    ("Programmer", "Write the function."),
    ("Tester", "Name an edge case that could break it."),
    ("Reviewer", "Name the likeliest bug, and its cure."),
    ("Pythonista", "Name a built-in that would help."),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pool {
    Knowledge,
    Maths,
    Code,
}

impl Pool {
    pub const ALL: &[Self] = &[Self::Knowledge, Self::Maths, Self::Code];

    pub fn name(self) -> &'static str {
        match self {
            Self::Knowledge => "knowledge",
            Self::Maths => "maths",
            Self::Code => "code",
        }
    }

    pub(crate) fn for_task(task: &Task) -> Self {
        match task.kind() {
            Kind::Number => Self::Maths,
            Kind::Code => Self::Code,
            Kind::Choice | Kind::Text => Self::Knowledge,
        }
    }

    /// A guess from the query's look, for when there is no answer to go by.
    pub(super) fn for_query(query: &str) -> Self {
        let lower = query.to_lowercase();
        let has = |cues: &[&str]| cues.iter().any(|cue| lower.contains(cue));
        match () {
            () if has(&["def ", "```", "python", "write a function"]) => Self::Code,
            () if has(&["(a)", "\na.", "\na)"]) => Self::Knowledge,
            () if query.contains(|c: char| c.is_ascii_digit()) => Self::Maths,
            () => Self::Knowledge,
        }
    }

    pub(crate) fn roles(self) -> Vec<Agent> {
        let roles: &[_] = match self {
            Self::Knowledge => &KNOWLEDGE,
            Self::Maths => &MATHS,
            Self::Code => &CODE,
        };
        roles.iter().map(|(name, prompt)| Agent::new(name, prompt)).collect()
    }

    pub(super) fn decider(self) -> Agent {
        Agent::new("Chair", "Make the decision.")
    }

    /// G-Designer's agents, and the most that ARG-Designer takes, as in the paper's table.
    pub(super) fn seats(self) -> usize {
        match self {
            Self::Knowledge => 6,
            Self::Maths => 4,
            Self::Code => 5,
        }
    }

    /// The agents that AGP keeps, as in the paper's table.
    pub(super) fn kept(self) -> usize {
        self.seats().min(5)
    }
}
