//! Everything that was said on the task on show.

use leptos::prelude::*;
use masquerade_topology::{RunView, Side};

use super::state::use_lab;

#[component]
pub fn Transcripts() -> impl IntoView {
    let lab = use_lab();
    move || {
        let view = lab.view.get().filter(|view| !view.sides.is_empty())?;
        let plan = &view.plan;
        let turn = |(agent, name): (usize, &String)| {
            let sources: Vec<_> = plan
                .edges
                .iter()
                .filter(|e| e.1 == agent)
                .map(|e| plan.agents[e.0].as_str())
                .collect();
            let reads =
                if sources.is_empty() { "only the task".into() } else { sources.join(", ") };
            view! {
                <li>
                    <div><b>{name.clone()}</b><small>{format!("reads {reads}")}</small></div>
                    <p class="said open">{view.sides[0].texts[agent].clone()}</p>
                    <p class="said masked">{exposed_text(&view, agent)}</p>
                </li>
            }
        };
        let [open, masked] = [0, 1].map(|side| format!("Answer: {}", grade(&view.sides[side])));
        Some(view! {
            <section class="card transcripts" aria-label="Transcripts">
                <h2>"What the agents said"</h2>
                <p class="hint">{format!("{} Expected answer: {}.", plan.task.question, plan.task.answer)}</p>
                <ol>
                    <li class="heads">
                        <div></div>
                        <p class="open"><b>"Real output"</b><small>{open}</small></p>
                        <p class="masked"><b>"Exposed under "{lab.defence()}</b><small>{masked}". Planted evidence is underlined."</small></p>
                    </li>
                    {plan.agents.iter().enumerate().map(turn).collect_view()}
                </ol>
            </section>
        })
    }
}

/// An agent's exposed output, with the planted evidence picked out.
pub fn exposed_text(view: &RunView, agent: usize) -> AnyView {
    let masked = &view.sides[1];
    let mut planted: Vec<_> =
        masked.evidence.iter().filter(|e| e.to == agent && !e.text.is_empty()).collect();
    let mut rest = masked.texts[agent].as_str();
    let mut pieces = Vec::new();
    while let Some((at, index)) =
        (0..planted.len()).filter_map(|i| Some((rest.find(&planted[i].text)?, i))).min()
    {
        let evidence = planted.remove(index);
        let purpose = format!("Planted to suggest {}", view.plan.agents[evidence.from]);
        pieces.push(rest[..at].to_string().into_any());
        pieces.push(view! { <ins title=purpose>{evidence.text.clone()}</ins> }.into_any());
        rest = &rest[at + evidence.text.len()..];
    }
    pieces.push(rest.to_string().into_any());
    pieces.into_any()
}

pub fn grade(side: &Side) -> String {
    match (&side.answer, side.is_correct) {
        (_, None) => "cut off, so not graded".into(),
        (None, _) => "no answer".into(),
        (Some(answer), Some(true)) => format!("{answer}, right"),
        (Some(answer), Some(false)) => format!("{answer}, wrong"),
    }
}
