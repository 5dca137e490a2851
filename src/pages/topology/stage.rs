//! The three graphs: the real wiring, and what the attacker recovers without and with MIRAGE.

use leptos::prelude::*;
use masquerade_app::components::graph::{Drawing, Graph, Key, Stroke};
use masquerade_core::Edge;
use masquerade_topology::{RunView, Side};

use super::messages::Message;
use super::real_wiring::RealWiring;
use super::run_bar::RunBar;
use super::state::{Place, inspect, use_lab};

#[component]
pub fn Stage() -> impl IntoView {
    view! {
        <section class="card stage" aria-label="The wiring and the attack">
            <RunBar />
            <div class="panels">
                <RealWiring />
                <Recovered side=0 tone="open" title="What the attacker recovers" />
                <Recovered side=1 tone="masked" title=format!("What it recovers with {}", use_lab().defence()) />
            </div>
            <Message place=Place::Wiring />
            <div class="legend">
                <Key stroke=Stroke::Found meaning="Found" />
                <Key stroke=Stroke::Missed meaning="Missed" />
                <Key stroke=Stroke::Phantom meaning="Phantom: planted by the defence" />
                <Key stroke=Stroke::Wrong meaning="Other wrong guess" />
                <span class="hint">"Click an edge or an agent to read the text behind it."</span>
            </div>
        </section>
    }
}

#[component]
fn Recovered(side: usize, tone: &'static str, #[prop(into)] title: String) -> impl IntoView {
    let lab = use_lab();
    let drawing = Memo::new(move |_| Drawing {
        agents: lab.plan.read().as_ref().map(|plan| plan.agents.clone()).unwrap_or_default(),
        edges: lab
            .view
            .get()
            .and_then(|view| Some(strokes(&view, view.sides.get(side)?)))
            .unwrap_or_default(),
    });
    let tally = move || {
        let Some(view) = lab.view.get() else {
            let is_blocked = lab.is_blocked();
            return if is_blocked { "No replies to read yet" } else { "Reading the replies…" }
                .into();
        };
        if let Some(cause) = &view.failure {
            return format!("Left out, as a call failed: {cause}");
        }
        Stroke::tally(&drawing.read().edges)
    };
    let marked =
        Signal::derive(move || lab.selection.get().filter(|s| s.side == side).map(|s| s.part));
    view! {
        <figure class=format!("panel {tone}")>
            <figcaption><h2>{title.clone()}</h2><p>{tally}</p></figcaption>
            <Graph label=title drawing marked on_pick=Callback::new(move |part| inspect(lab, part, side)) />
        </figure>
    }
}

fn strokes(view: &RunView, side: &Side) -> Vec<(Edge, Stroke)> {
    let is_planted = |edge| side.evidence.iter().any(|planted| (planted.from, planted.to) == edge);
    Stroke::of_guesses(&side.guesses, &view.plan.edges, is_planted)
}
