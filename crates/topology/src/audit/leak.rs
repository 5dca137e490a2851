//! Chooses the headline figure: what the text adds to position, role and round.

use masquerade_core::{Estimate, FEWEST_UNITS};

use super::finding::{Finding, count};
use super::scoring::Scored;
use super::screen::Signs;
use super::verdict::figure;
use crate::attackers::AttackerKind;
use crate::scoring::Unit;

/// Places that vary must hold this share of the edges, to speak for the system.
const LEAST_COVERAGE: f64 = 0.25;
/// With few wirings a team's style can pass for its edges, so the edges' own tests must lean the same way.
const LEANING: f64 = 0.55;

pub(super) struct Leak {
    pub value: Estimate,
    /// The same with the edges exchanged.
    pub control: Option<Estimate>,
    /// Set where the figure is one attacker's, and not the mean of the edges' own tests.
    attacker: Option<AttackerKind>,
    method: &'static str,
}

impl Leak {
    /// Or why there is none.
    pub fn choose(
        signs: &Signs,
        scored: &Scored,
        only: Option<AttackerKind>,
    ) -> Result<Self, String> {
        if scored.runs == 0 {
            return Err("the logs give no true edges".into());
        }
        if scored.runs < FEWEST_UNITS {
            return Err(format!("too few runs: it takes at least {FEWEST_UNITS} with true edges"));
        }
        let by_place = scored.by_place.as_ref().filter(|by_place| {
            let has_many_wirings =
                scored.unit == Unit::Teams && by_place.coverage >= LEAST_COVERAGE;
            let agrees = |(own, _): (Estimate, _)| own.value > LEANING && is_clear(by_place.leak);
            has_many_wirings || signs.on_true_edges.is_none_or(agrees)
        });
        match (by_place, signs.on_true_edges, scored.attack.leak_estimate()) {
            (Some(by_place), ..) => Ok(Self {
                value: by_place.leak,
                control: by_place.control,
                attacker: Some(by_place.attacker),
                method: "an edge outscores a non-edge between the same roles at the same positions",
            }),
            (_, Some((value, control)), _) => Ok(Self {
                value,
                control: Some(control),
                attacker: None,
                method: "a reader is closer to its source than a control is, by names, ids or quotes",
            }),
            (.., Some(value)) => Ok(Self {
                value,
                control: None,
                attacker: only,
                method: "this attacker ranks an edge above a non-edge, to which style and position may add",
            }),
            _ => Err(scored.attack.cannot_tell.clone().unwrap_or_default()),
        }
    }

    pub fn finding(&self) -> Option<Finding> {
        let attacker = self.attacker.filter(|_| is_clear(self.value))?;
        Some(Finding::overall(attacker.name(), self.value))
    }

    pub fn describe(&self, runs: usize) -> String {
        let control =
            self.control.map(|c| format!(" With the edges exchanged it is {}.", figure(c)));
        format!(
            "The leak is {}, on {}. That is how often {}: 0.5 is a coin toss, and 1 is the whole wiring.{} \
             Brackets hold 95% intervals.",
            figure(self.value),
            count(runs, "run"),
            self.method,
            control.unwrap_or_default(),
        )
    }

    pub fn is_from_sample(&self) -> bool {
        self.attacker.is_some()
    }
}

fn is_clear(leak: Estimate) -> bool {
    leak.interval.is_some_and(|[low, _]| low > 0.5)
}
