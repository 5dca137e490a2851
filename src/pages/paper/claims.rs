//! The paper's claims, each with this study's verdict.

use leptos::prelude::*;
use masquerade_app::components::verdicts::verdicts;
use masquerade_topology::Exposure;
use masquerade_topology::study::Report;

pub fn claims(report: &Report) -> AnyView {
    let tested = report.claims.iter().filter(|claim| claim.comparisons > 0);
    let list =
        verdicts(tested.map(|claim| (claim.verdict, claim.claim.clone(), claim.tally())).collect());
    let hint = match report.mode {
        Exposure::BlackBox => {
            "A claim agrees if every 95% interval behind it does, on all pairs, and disagrees if any is wholly against it."
        }
        _ => {
            "A claim agrees if every 95% interval behind it does, on all pairs, and disagrees if any is wholly against it. This attacker sees every output, which is more than the paper’s does."
        }
    };
    super::card("The paper’s claims", hint, list)
}
