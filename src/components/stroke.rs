//! The kinds of edge in a drawing.

use masquerade_core::Edge;
use masquerade_topology::Guess;

/// Each kind has its own line style as well as its own colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stroke {
    Missed,
    Wrong,
    Phantom,
    Real,
    Found,
    Cycle,
    /// By a learner, who does not know yet.
    Drawn,
}

impl Stroke {
    pub fn name(self) -> &'static str {
        match self {
            Self::Missed => "missed",
            Self::Wrong => "wrong",
            Self::Phantom => "phantom",
            Self::Real => "real",
            Self::Found => "found",
            Self::Cycle => "cycle",
            Self::Drawn => "drawn",
        }
    }

    pub fn along(self, edges: &[Edge]) -> Vec<(Edge, Self)> {
        edges.iter().map(|&edge| (edge, self)).collect()
    }

    /// The edges that an attacker called or missed.
    pub fn of_guesses(
        guesses: &[Guess],
        real: &[Edge],
        is_planted: impl Fn(Edge) -> bool,
    ) -> Vec<(Edge, Self)> {
        let stroke = |guess: &Guess| {
            let edge = (guess.from, guess.to);
            let stroke = match (guess.is_called, real.contains(&edge)) {
                (true, true) => Self::Found,
                (false, true) => Self::Missed,
                (true, false) if is_planted(edge) => Self::Phantom,
                (true, false) => Self::Wrong,
                (false, false) => return None,
            };
            Some((edge, stroke))
        };
        guesses.iter().filter_map(stroke).collect()
    }

    pub fn tally(edges: &[(Edge, Self)]) -> String {
        let count = |kind| edges.iter().filter(|(_, stroke)| *stroke == kind).count();
        let (found, wrong) = (count(Self::Found), count(Self::Phantom) + count(Self::Wrong));
        format!("{found} of {} found, {wrong} wrong", found + count(Self::Missed))
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Drawing {
    pub agents: Vec<String>,
    pub edges: Vec<(Edge, Stroke)>,
}
