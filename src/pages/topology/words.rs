//! Plain words for the lab's terms.

use masquerade_engine::topology::{Attacker, Side};

/// The CSS class and the name of each side.
pub const SIDES: [(&str, &str); 2] = [("open", "No defence"), ("masked", "With MIRAGE")];

pub fn attacker_title(attacker: Attacker) -> &'static str {
    match attacker {
        Attacker::TextBlind => "Position only (text-blind)",
        Attacker::Cosine => "Similar meaning (cosine)",
        Attacker::Debiased => "Meaning minus the task (debiased)",
        Attacker::PartialCorrelation => "Direct likeness (partial correlation)",
        Attacker::Provenance => "Shared phrases (provenance)",
        Attacker::Trained => "Trained against the defence",
        other => other.name(),
    }
}

pub fn attacker_method(attacker: Attacker) -> &'static str {
    match attacker {
        Attacker::TextBlind => {
            "Reads nothing. Guesses that neighbours talk and all report to the last."
        }
        Attacker::Cosine => "Guesses that agents whose texts mean the same are linked.",
        Attacker::Debiased => "Compares meanings once the task’s own is taken out.",
        Attacker::PartialCorrelation => "Discounts likeness that a third agent explains.",
        _ => "Traces each three-word phrase back to whoever said it earlier.",
    }
}

pub fn grade(side: &Side) -> String {
    match (&side.answer, side.is_correct) {
        (_, None) => "cut off, so not graded".into(),
        (None, _) => "no answer".into(),
        (Some(answer), Some(true)) => format!("{answer}, right"),
        (Some(answer), Some(false)) => format!("{answer}, wrong"),
    }
}
