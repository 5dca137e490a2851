//! A table in which each figure is drawn: a dot, its interval, and a diamond for a published value.

use leptos::prelude::*;
use masquerade_core::Estimate;

use super::figures::{decimal, interval, percent};
use super::save::{Content, savable};
use super::terms::{explained, explained_in_passing};

#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    /// The right end of its scale, which starts at 0.
    pub most: f64,
    pub format: fn(f64) -> String,
    /// What the diamond stands for.
    pub beside: &'static str,
}

impl Column {
    pub const fn scale(name: &'static str, most: f64, format: fn(f64) -> String) -> Self {
        Self { name, most, format, beside: "paper" }
    }

    pub const fn score(name: &'static str) -> Self {
        Self::scale(name, 1.0, decimal)
    }

    pub const fn share(name: &'static str) -> Self {
        Self::scale(name, 1.0, percent)
    }
}

pub struct Line {
    pub name: String,
    pub note: String,
    /// The CSS class that colours it.
    pub tone: &'static str,
    /// Ours, and the published one, for each column.
    pub figures: Vec<(Option<Estimate>, Option<f64>)>,
}

impl Line {
    /// With no note, and no published figures.
    pub fn new(
        name: impl Into<String>,
        tone: &'static str,
        figures: impl IntoIterator<Item = Option<Estimate>>,
    ) -> Self {
        let figures = figures.into_iter().map(|ours| (ours, None)).collect();
        Self { name: name.into(), note: String::new(), tone, figures }
    }
}

pub fn gauge_table(
    label: &str,
    columns: &[Column],
    lines: impl IntoIterator<Item = Line>,
) -> AnyView {
    let line = |Line { name, note, tone, figures }: Line| {
        let gauges = columns.iter().zip(figures).map(|(&column, figure)| gauge(column, figure));
        view! { <tr class=tone><th scope="row">{explained_in_passing(&name)}<small>{note}</small></th>{gauges.collect_view()}</tr> }
    };
    let names =
        columns.iter().map(|column| view! { <th scope="col">{explained(column.name)}</th> });
    let table = view! {
        <div class="scrolls" tabindex="0">
            <table class="gauges" aria-label=label.to_string()>
                <thead><tr><td></td>{names.collect_view()}</tr></thead>
                <tbody>{lines.into_iter().map(line).collect_view()}</tbody>
            </table>
        </div>
    };
    savable(label, Content::DrawnTable, table.into_any())
}

fn gauge(column: Column, (ours, published): (Option<Estimate>, Option<f64>)) -> AnyView {
    let Column { most, format, beside, .. } = column;
    let at = |value: f64| format!("{:.2}%", value / most * 100.0);
    let whisker = |[low, high]: [f64; 2]| view! { <i class="whisker" style:left=at(low) style:width=at(high - low)></i> };
    let mark = |class: &'static str, value: f64| view! { <i class=class style:left=at(value)></i> };
    view! {
        <td>
            <b>{ours.map_or("–".into(), |ours| format(ours.value))}</b>
            <small>{ours.map(|ours| interval(ours, format))}</small>
            {published.map(|value| view! { <small class="published">{format!("{beside} {}", format(value))}</small> })}
            <span class="track" aria-hidden="true">
                {ours.and_then(|ours| ours.interval).map(whisker)}
                {published.map(|value| mark("diamond", value))}
                {ours.map(|ours| mark("dot", ours.value))}
            </span>
        </td>
    }
    .into_any()
}
