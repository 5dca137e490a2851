//! A table in which each figure is drawn: a dot, its interval, and a diamond for a published value.

use leptos::prelude::*;
use masquerade_core::Estimate;

use super::figures::{decimal, interval, percent};
use super::layout::{column_heads, steady};
use super::save::{Content, savable};
use super::terms::explained_in_passing;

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
        let title = |_, [name, note]: &[String; 2]| {
            view! { <th scope="row">{explained_in_passing(name)}<small>{note.clone()}</small></th> }
                .into_any()
        };
        let gauges = columns.iter().zip(figures).map(|(column, figure)| Gauge::of(column, figure));
        view! { <tr class=tone>{steady(vec![[name, note]], title)}{steady(gauges.collect(), |_, one| one.view())}</tr> }
    };
    let names = columns.iter().map(|column| column.name.to_string()).collect();
    let table = view! {
        <div class="scrolls" tabindex="0">
            <table class="gauges" aria-label=label.to_string()>
                <thead><tr><td></td>{column_heads(names)}</tr></thead>
                <tbody>{lines.into_iter().map(line).collect_view()}</tbody>
            </table>
        </div>
    };
    savable(label, Content::DrawnTable, table.into_any())
}

/// One cell, as it is written. Places are shares of the track.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Gauge {
    /// Its value, its interval and its place.
    ours: Option<[String; 3]>,
    /// Its place and its width.
    whisker: Option<[String; 2]>,
    /// Its words and its place.
    published: Option<[String; 2]>,
}

impl Gauge {
    fn of(column: &Column, (ours, published): (Option<Estimate>, Option<f64>)) -> Self {
        let Column { most, format, beside, .. } = *column;
        let at = |value: f64| format!("{:.2}%", value / most * 100.0);
        Self {
            ours: ours.map(|ours| [format(ours.value), interval(ours, format), at(ours.value)]),
            whisker: ours
                .and_then(|ours| ours.interval)
                .map(|[low, high]| [low, high - low].map(at)),
            published: published.map(|value| [format!("{beside} {}", format(value)), at(value)]),
        }
    }

    fn view(&self) -> AnyView {
        let Self { ours, whisker, published } = self.clone();
        let (figures, dot) = ours.map(|[value, range, at]| ((value, range), at)).unzip();
        let (value, range) = figures.unzip();
        let (words, diamond) = published.map(Into::into).unzip();
        let mark = |class: &'static str, at: String| view! { <i class=class style:left=at></i> };
        view! {
            <td>
                <b>{value.unwrap_or("–".into())}</b>
                <small>{range}</small>
                {words.map(|words: String| view! { <small class="published">{words}</small> })}
                <span class="track" aria-hidden="true">
                    {whisker.map(|[at, width]| view! { <i class="whisker" style:left=at style:width=width></i> })}
                    {diamond.map(|at| mark("diamond", at))}
                    {dot.map(|at| mark("dot", at))}
                </span>
            </td>
        }
        .into_any()
    }
}
