//! A score for every forward pair of agents.

use leptos::prelude::*;
use masquerade_core::Edge;

use super::figures::decimal;
use super::save::{Content, savable};

pub struct Cell {
    pub edge: Edge,
    /// From 0 to 1.
    pub score: f64,
    pub is_ringed: bool,
}

#[component]
pub fn HeatMap(
    #[prop(into)] caption: String,
    /// The CSS class that colours the cells.
    tone: &'static str,
    agents: Vec<String>,
    cells: Vec<Cell>,
    on_pick: Callback<Edge>,
) -> impl IntoView {
    let cell = |Cell { edge, score, is_ringed }: Cell| {
        let truth = if is_ringed { ", a real edge" } else { "" };
        let label = format!("{} to {}: {}{truth}", agents[edge.0], agents[edge.1], decimal(score));
        let style =
            format!("grid-area: {} / {}; --score: {:.0}%", edge.0 + 2, edge.1 + 1, score * 100.0);
        view! { <button class:ringed=is_ringed style=style aria-label=label on:click=move |_| on_pick.run(edge)>{decimal(score)}</button> }
    };
    let heading = |row: usize, column: usize, name: &String| {
        view! { <span class:column=row == 1 style=format!("grid-area: {row} / {column}") title=name.clone()>{name.clone()}</span> }
    };
    let pairs = agents.windows(2).enumerate();
    let headings = pairs.flat_map(|(index, pair)| {
        [heading(index + 2, 1, &pair[0]), heading(1, index + 2, &pair[1])]
    });
    let grid = view! {
        <div class="cells" style=format!("--columns: {}", agents.len() - 1)>
            {headings.collect_view()}
            {cells.into_iter().map(cell).collect_view()}
        </div>
    };
    let grid = savable(&format!("Scores, {caption}"), Content::Chart, grid.into_any());
    view! { <figure class=format!("heat-map {tone}")><figcaption>{caption}</figcaption>{grid}</figure> }
}
