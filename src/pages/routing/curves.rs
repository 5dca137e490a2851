//! A figure for each router along some setting.

use leptos::prelude::*;
use masquerade_app::components::figures::{percent, stacked};
use masquerade_app::components::layout::{folded, table};
use masquerade_app::components::plots::{line_keys, share_plot};
use masquerade_routing::{Curve, Curves};

use super::tone;

pub fn figure(
    title: &'static str,
    setting: &'static str,
    Curves { steps, curves, .. }: &Curves,
) -> AnyView {
    let curves: Vec<_> =
        curves.iter().filter(|curve| curve.points.iter().any(Option::is_some)).collect();
    let ticks: Vec<_> = steps.iter().map(|&step| step as f64).collect();
    let series = curves.iter().map(|curve| (tone(curve.router), curve.points.clone())).collect();
    let keys: Vec<_> =
        curves.iter().map(|curve| (tone(curve.router), curve.router.title())).collect();
    let heads: Vec<_> =
        [setting.into()].into_iter().chain(steps.iter().map(usize::to_string)).collect();
    let cells = |curve: &&Curve| {
        [curve.router.title().into()]
            .into_iter()
            .chain(curve.points.iter().map(|&point| stacked(point, percent)))
            .collect()
    };
    view! {
        <figure>
            <h3>{title}</h3>
            {share_plot(format!("{title}; the figures are in the table below"), setting, &ticks, series)}
            {line_keys(&keys)}
            {folded("The figures", [table(title, &heads, curves.iter().map(cells))])}
        </figure>
    }
    .into_any()
}
