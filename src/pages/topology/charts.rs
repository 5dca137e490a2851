//! The attacker on show, up close: its scores on this task, and its ROC over all tasks.

use leptos::prelude::*;
use masquerade_app::components::figures::decimal;
use masquerade_app::components::graph::Part;
use masquerade_app::components::heat_map::{Cell, HeatMap};
use masquerade_app::components::plots::line_key;
use masquerade_app::components::roc_chart::RocChart;
use masquerade_app::components::terms::{explained, explained_in_passing};
use masquerade_topology::Guess;

use super::state::{inspect, use_lab};

#[component]
pub fn Charts() -> impl IntoView {
    let lab = use_lab();
    let attacker = lab.watch(|experiment| experiment.view.attacker);
    let heat_map = move |side: usize| {
        move || {
            let view = lab.view.get()?;
            let cell = |guess: &Guess| {
                let edge = (guess.from, guess.to);
                Cell { edge, score: guess.score, is_ringed: view.plan.edges.contains(&edge) }
            };
            let cells = view.sides.get(side)?.guesses.iter().map(cell).collect();
            let on_pick = Callback::new(move |edge| inspect(lab, Part::Edge(edge), side));
            Some(
                view! { <HeatMap caption=lab.sides()[side].1.clone() tone=lab.sides()[side].0 agents=view.plan.agents.clone() cells on_pick /> },
            )
        }
    };
    let points = move |side: usize| Signal::derive(move || lab.roc.read()[side].clone());
    let key = move |side: usize| {
        let auc = move || {
            let auc = lab
                .frame
                .shown
                .get()
                .and_then(|last| last.1.conditions[side].attack.auc(attacker.get()));
            auc.map_or("undefined".into(), |auc| decimal(auc.value))
        };
        line_key(
            lab.sides()[side].0,
            view! { {lab.sides()[side].1.clone()}{explained_in_passing(": AUC ")}{auc} }.into_any(),
        )
    };
    view! {
        <div class="charts" hidden=move || lab.view.read().is_none()>
            <section class="card" aria-label="Heat map">
                <h2>"The attacker’s score for each pair"</h2>
                <p class="hint">
                    {move || attacker.get().title()}
                    ", on this task. Rows write, columns read. Above 0.5 it calls an edge; real edges are ringed."
                </p>
                <div class="heat-maps">{heat_map(0)}{heat_map(1)}</div>
            </section>
            <section class="card" aria-label="ROC">
                <h2>"Finds against false alarms (ROC)"</h2>
                <p class="hint">{explained("The same attacker on all tasks, inner pairs. On a ROC, the diagonal is guessing.")}</p>
                <RocChart axes=["Non-edges wrongly called", "Real edges found"] label="ROC curves without and with the defence" curves=vec![(lab.sides()[0].0, points(0)), (lab.sides()[1].0, points(1))] />
                <p class="line-keys">{key(0)}{key(1)}</p>
            </section>
        </div>
    }
}
