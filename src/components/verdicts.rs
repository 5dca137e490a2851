//! A paper's claims, each with a verdict.

use leptos::prelude::*;
use masquerade_core::Verdict;

/// Each item has its claim and its evidence. Nothing, if there are none.
pub fn verdicts(items: Vec<(Verdict, String, String)>) -> Option<AnyView> {
    let item = |(verdict, claim, evidence): (Verdict, String, String)| {
        let tone = match verdict {
            Verdict::Agrees => "verdict masked",
            Verdict::Disagrees => "verdict open",
            Verdict::CannotTell => "verdict blind",
        };
        view! { <li><b class=tone>{verdict.words()}</b><p>{claim}<small>{evidence}</small></p></li> }
    };
    (!items.is_empty()).then(|| {
        view! { <ol class="claims">{items.into_iter().map(item).collect_view()}</ol> }.into_any()
    })
}
