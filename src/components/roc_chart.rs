//! ROC curves.

use leptos::prelude::*;

use super::save::{Content, savable};

const LEFT: f64 = 44.0;
const BOTTOM: f64 = 210.0;
const SIDE: f64 = 200.0;

#[component]
pub fn RocChart(
    /// A text alternative.
    label: &'static str,
    /// What the false and the true positives are.
    axes: [&'static str; 2],
    /// Each curve's CSS class, and its `[false positive rate, true positive rate]` points.
    curves: Vec<(&'static str, Signal<Vec<[f64; 2]>>)>,
) -> impl IntoView {
    let place = |[x, y]: [f64; 2]| format!("{:.1},{:.1} ", LEFT + x * SIDE, BOTTOM - y * SIDE);
    let curve = |(tone, points): (&'static str, Signal<Vec<[f64; 2]>>)| {
        let line = move || points.get().into_iter().map(place).collect::<String>();
        view! { <polyline class=format!("curve {tone}") points=line /> }
    };
    let tick = |share: f64| {
        view! {
            <text x=LEFT + share * SIDE y=BOTTOM + 15.0 text-anchor="middle">{share.to_string()}</text>
            <text x=LEFT - 7.0 y=BOTTOM - share * SIDE + 4.0 text-anchor="end">{share.to_string()}</text>
        }
    };
    let chart = view! {
        <svg class="roc" viewBox="0 0 254 246" role="img" aria-label=label>
            <rect x=LEFT y=BOTTOM - SIDE width=SIDE height=SIDE />
            <polyline class="chance" points=place([0.0, 0.0]) + &place([1.0, 1.0]) />
            {[0.0, 0.5, 1.0].map(tick)}
            <text x=LEFT + SIDE / 2.0 y="242" text-anchor="middle">{axes[0]}</text>
            <text transform="translate(11,110) rotate(-90)" text-anchor="middle">{axes[1]}</text>
            {curves.into_iter().map(curve).collect_view()}
        </svg>
    };
    savable(label, Content::Chart, chart.into_any())
}
