//! The paper's claims, each held against the intervals of this study.

use std::ops::Range;

use masquerade_core::{Estimate, Verdict};
use serde::{Deserialize, Serialize};

use super::row::Scorer;
use super::{Detection, Part, Study};
use crate::defences::{DefenceKind, Shows};
use crate::pipeline::Setting;

const LOWER: Range<f64> = f64::NEG_INFINITY..0.0;
/// The paper gives no margins, so these three are ours.
const HARDLY_TELLS: Range<f64> = 0.35..0.65;
const LARGELY_KEPT: Range<f64> = -0.1..f64::INFINITY;
const FLAT: Range<f64> = -0.05..0.05;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub claim: String,
    pub verdict: Verdict,
    /// The comparisons that this study has for it.
    pub comparisons: usize,
    /// Those whose whole interval is as claimed, and those whose whole interval is not.
    pub agreeing: usize,
    pub disagreeing: usize,
}

impl Claim {
    /// What the verdict rests on.
    pub fn tally(&self) -> String {
        let Self { comparisons, agreeing, disagreeing, .. } = self;
        match comparisons {
            0 => "not run".into(),
            _ => format!(
                "{agreeing} for, {disagreeing} against, {} unclear",
                comparisons - agreeing - disagreeing
            ),
        }
    }
}

/// A figure, and where the claim says that it lies.
type Comparison = (Option<Estimate>, Range<f64>);

fn weigh(claim: &str, comparisons: impl IntoIterator<Item = Comparison>) -> Claim {
    let (mut count, mut agreeing, mut disagreeing) = (0, 0, 0);
    for (estimate, claimed) in comparisons {
        count += 1;
        let Some([low, high]) = estimate.and_then(|estimate| estimate.interval) else { continue };
        agreeing += usize::from(claimed.start < low && high < claimed.end);
        disagreeing += usize::from(high < claimed.start || claimed.end < low);
    }
    let verdict = match () {
        () if disagreeing > 0 => Verdict::Disagrees,
        () if count > 0 && agreeing == count => Verdict::Agrees,
        () => Verdict::CannotTell,
    };
    Claim { claim: claim.into(), verdict, comparisons: count, agreeing, disagreeing }
}

/// AUC, accuracy and F1 on all pairs, as in the paper: the first setting's minus the second's.
fn differences(scorer: &Scorer, settings: [&Setting; 2]) -> [Option<Estimate>; 3] {
    let rows = settings.map(|setting| scorer.cell.place(setting));
    if rows.iter().any(|&row| scorer.is_cut_short(row)) {
        return [None; 3];
    }
    let [left, right] = rows.map(|row| &scorer.draws[row][0]);
    [0, 1, 2].map(|metric| left[metric].minus(&right[metric]).estimate())
}

pub(super) fn judge(study: &Study, scorers: &[Scorer], detection: &[Detection]) -> Vec<Claim> {
    let has_rows = study.has(Part::Table) && study.defences.contains(&DefenceKind::Mirage);
    let tables = || scorers.iter().filter(|_| has_rows);
    let first = |part| scorers.iter().take(usize::from(study.has(part)));
    let all_lower = |scorer, settings| differences(scorer, settings).map(|change| (change, LOWER));
    let auc = |scorer, settings, claimed| (differences(scorer, settings)[0], claimed);
    let accuracy = |scorer: &Scorer, [after, before]: [&Setting; 2], claimed| {
        (scorer.accuracy_change(scorer.cell.place(after), scorer.cell.place(before)), claimed)
    };

    let (open, mirage) = (&study.setting(DefenceKind::None), &study.setting(DefenceKind::Mirage));
    let baselines =
        study.defences.iter().filter(|defence| defence.about().shows == Shows::Everything);
    let baselines: Vec<_> = baselines.map(|&defence| study.setting(defence)).collect();
    let [whole, no_pem, no_geo] = &study.ablations().map(|(_, setting)| setting);
    let [rho0, m, lambda] = &study.axes().map(|axis| axis.points.map(|(_, setting)| setting));
    vec![
        weigh(
            "MIRAGE lowers the attack’s AUC, accuracy and F1.",
            tables().flat_map(|scorer| all_lower(scorer, [mirage, open])),
        ),
        weigh(
            "It lowers them further than Instruction and Delimiters do.",
            tables().flat_map(|s| {
                baselines.iter().flat_map(move |other| all_lower(s, [mirage, other]))
            }),
        ),
        weigh(
            "Perplexity hardly tells the attacker’s queries from plain ones.",
            detection.iter().map(|detection| (detection.auc, HARDLY_TELLS)),
        ),
        weigh(
            "Task accuracy is largely kept.",
            tables().map(|scorer| accuracy(scorer, [mirage, open], LARGELY_KEPT)),
        ),
        weigh(
            "Without phantom evidence, or without paraphrases, all three metrics rise.",
            first(Part::Ablations)
                .flat_map(|s| [no_pem, no_geo].map(|half| all_lower(s, [whole, half])))
                .flatten(),
        ),
        weigh(
            "A higher ρ₀ hides more, and costs task accuracy.",
            first(Part::Sweeps).flat_map(|s| {
                [auc(s, [&rho0[4], &rho0[0]], LOWER), accuracy(s, [&rho0[4], &rho0[0]], LOWER)]
            }),
        ),
        weigh(
            "More paraphrases help, and the gain flattens after five.",
            first(Part::Sweeps)
                .flat_map(|s| [auc(s, [&m[2], &m[0]], LOWER), auc(s, [&m[4], &m[2]], FLAT)]),
        ),
        weigh(
            "A moderate λ is best.",
            first(Part::Sweeps)
                .flat_map(|s| [0, 4].map(|end| auc(s, [&lambda[2], &lambda[end]], LOWER))),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_agrees_only_if_every_interval_does() {
        let verdict = |intervals: &[Option<[f64; 2]>]| {
            let comparison = |&interval| (Some(Estimate { value: -0.1, interval }), LOWER);
            weigh("", intervals.iter().map(comparison)).verdict
        };
        let (lower, higher) = (Some([-0.3, -0.1]), Some([0.1, 0.2]));
        assert_eq!(verdict(&[lower, lower]), Verdict::Agrees);
        assert_eq!(verdict(&[lower, higher]), Verdict::Disagrees);
        for unclear in [None, Some([-0.3, 0.1]), Some([-0.3, 0.0]), Some([0.0, 0.0])] {
            assert_eq!(verdict(&[lower, unclear]), Verdict::CannotTell);
        }
        assert_eq!(verdict(&[]), Verdict::CannotTell);
    }
}
