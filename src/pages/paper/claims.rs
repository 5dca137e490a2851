//! The paper's claims, each with this study's verdict.

use leptos::prelude::*;
use masquerade_engine::topology::study::{Claim, Mode, Report, Verdict};

pub fn claims(report: &Report) -> AnyView {
    let item = |claim: &Claim| {
        let tone = match claim.verdict {
            Verdict::Agrees => "verdict masked",
            Verdict::Disagrees => "verdict open",
            Verdict::CannotTell => "verdict blind",
        };
        view! { <li><b class=tone>{claim.verdict.words()}</b><p>{claim.claim.clone()}<small>{claim.tally()}</small></p></li> }
    };
    let items: Vec<_> =
        report.claims.iter().filter(|claim| claim.comparisons > 0).map(item).collect();
    let list = (!items.is_empty()).then(|| view! { <ol class="claims">{items}</ol> }.into_any());
    let hint = match report.mode {
        Mode::BlackBox => {
            "A claim agrees if every 95% interval behind it does, on all pairs, and disagrees if any is wholly against it."
        }
        _ => {
            "A claim agrees if every 95% interval behind it does, on all pairs, and disagrees if any is wholly against it. This attacker sees every output, which is more than the paper’s does."
        }
    };
    super::card("The paper’s claims", hint, list.into_iter().collect())
}
