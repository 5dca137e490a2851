//! Estimates as dots with their intervals, on one scale from 0 to 1.

use leptos::prelude::*;
use masquerade_core::Estimate;

use super::figures::{decimal, interval};
use super::terms::explained;

#[component]
pub fn IntervalRow(
    #[prop(into)] label: String,
    /// The CSS class that colours the row.
    tone: &'static str,
    #[prop(into)] estimate: Signal<Option<Estimate>>,
) -> impl IntoView {
    let at = |share: f64| format!("{:.2}%", share * 100.0);
    let value = move || estimate.get().map(|estimate| estimate.value);
    let ends = move || estimate.get().and_then(|estimate| estimate.interval).unwrap_or_default();
    view! {
        <div class=format!("interval-row {tone}")>
            <span class="name">{explained(&label)}</span>
            <span class="track" aria-hidden="true">
                <i class="whisker" style:left=move || at(ends()[0]) style:width=move || at(ends()[1] - ends()[0])></i>
                <i class="dot" hidden=move || value().is_none() style:left=move || at(value().unwrap_or(0.5))></i>
            </span>
            <b>{move || value().map_or("–".into(), decimal)}</b>
            <small>{move || estimate.get().map(|estimate| interval(estimate, decimal))}</small>
        </div>
    }
}

/// Labels for 0, 0.5 and 1, to go under the rows.
#[component]
pub fn IntervalAxis(labels: [&'static str; 3]) -> impl IntoView {
    view! {
        <div class="interval-row" aria-hidden="true">
            <span class="axis">{labels.map(|label| view! { <span>{label}</span> })}</span>
        </div>
    }
}
