//! An audit in plain words.

use serde::{Deserialize, Serialize};

use super::{Audit, Gate};
use crate::Estimate;
use crate::topology::defence::Shield;
use crate::topology::{Attacker, Cures, Defence, Experiment};

/// No leak is "found" only if the whole interval is under this.
const SMALL_LEAK: f64 = 0.6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// It never says "safe".
    pub headline: String,
    pub reasons: Vec<String>,
}

/// What a defence would add to each run of a team.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Price {
    pub defence: Defence,
    pub own_calls: usize,
    pub most_extra_calls: usize,
}

impl Price {
    /// At MIRAGE's default settings.
    pub fn list(agents: usize, edges: usize) -> Vec<Self> {
        let experiment = Experiment::new(crate::llm::Source::nobody());
        let shield = Shield { experiment: &experiment, cures: Cures::VEIL };
        let price = |defence: Defence| Self {
            defence,
            own_calls: agents,
            most_extra_calls: defence.most_calls(shield, agents, edges),
        };
        Defence::all().filter(|&defence| defence != Defence::None).map(price).collect()
    }

    pub fn describe(&self) -> String {
        match self.most_extra_calls {
            0 => "no extra call".into(),
            extra => format!("up to {extra} calls on top of {}", self.own_calls),
        }
    }
}

pub(super) fn figure(estimate: Estimate) -> String {
    let interval = estimate.interval.map(|[low, high]| format!(" ({low:.2} to {high:.2})"));
    format!("{:.2}{}", estimate.value, interval.unwrap_or_default())
}

pub(super) fn of(audit: &Audit) -> Verdict {
    let attack = &audit.attack;
    let Some(leak) = attack.leak_estimate() else {
        let mut reasons = vec![format!(
            "There is no leak figure, as {}.",
            attack
                .cannot_tell
                .as_deref()
                .unwrap_or_default()
                .replace("too few runs:", "there are too few runs:")
        )];
        if audit.runs_with_edges == 0 {
            reasons.push("The edges shown are those that an attacker would infer. Add the true ones to measure the leak.".into());
        }
        return Verdict { headline: "Cannot tell how much leaks".into(), reasons };
    };

    // With few teams, boilerplate that every agent shares scores as position does.
    let blind = attack.auc(Attacker::TextBlind).map_or(0.5, |blind| blind.value);
    let may_be_position = attack.permutation_test.is_some_and(|test| test.p_value > 0.05);
    let floor = if may_be_position { blind.max(0.5) } else { 0.5 };
    let is_clear = |leak: Estimate| leak.interval.is_some_and(|[low, _]| low > floor);
    let pooled = audit.by_queries.last().filter(|pooled| pooled.queries > 1);
    let headline = match audit.gate(SMALL_LEAK) {
        _ if is_clear(leak) || pooled.is_some_and(|pooled| is_clear(pooled.leak)) => {
            "The wiring leaks"
        }
        Gate::Passed => "These attackers find no leak",
        _ => "Cannot tell whether the wiring leaks",
    };
    let mut reasons = vec![format!(
        "The leak is {}, on {} runs. That is how often an attacker who reads one run ranks a real edge above a \
         non-edge: 0.5 is a coin toss, and 1 is the whole wiring. Brackets hold 95% intervals.",
        figure(leak),
        audit.runs_with_edges
    )];
    reasons.extend(attack.auc(Attacker::TextBlind).map(|blind| {
        format!("A guess from the agents’ order alone, with no text, gets {}.", figure(blind))
    }));
    reasons.extend(pooled.map(|pooled| {
        format!("Pooling {} runs of a team gives {}.", pooled.queries, figure(pooled.leak))
    }));
    reasons.extend(attack.permutation_test.map(|test| {
        format!(
            "With fewer than 8 teams no attacker can be trained, and alike roles can pass for edges. Shuffling the edges \
             gives p = {:.3}; the least possible is {:.3}.",
            test.p_value, test.smallest_p_value
        )
    }));
    if may_be_position && leak.value > 0.5 && blind >= leak.value {
        reasons.push("The order alone does as well as the text, so this wiring is easy to guess whether or not the text leaks it.".into());
    }
    if audit.runs_with_edges < audit.runs.len() {
        reasons.push(format!(
            "{} runs have no true edges, and are not in the leak.",
            audit.runs.len() - audit.runs_with_edges
        ));
    }
    if headline != "The wiring leaks" {
        reasons.push("That does not show that the system is safe: a stronger attacker, or more runs, may find more.".into());
    }
    Verdict { headline: headline.into(), reasons }
}
