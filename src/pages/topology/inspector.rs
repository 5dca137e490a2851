//! The text behind the chosen edge or agent.

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::tabs;
use masquerade_app::components::figures::decimal;
use masquerade_app::components::graph::Part;
use masquerade_core::{Edge, shared_phrases};
use masquerade_topology::RunView;

use super::state::{Selection, use_lab};
use super::transcripts::exposed_text;

#[component]
pub fn Inspector() -> impl IntoView {
    let lab = use_lab();
    let view = move || lab.view.get().filter(|view| !view.sides.is_empty());
    // Until the user picks something, show the attacker's surest guess.
    let selection = Memo::new(move |_| {
        let view = view()?;
        let surest = view.sides[0].guesses.iter().max_by(|a, b| a.score.total_cmp(&b.score))?;
        lab.selection
            .get()
            .or(Some(Selection { part: Part::Edge((surest.from, surest.to)), side: 0 }))
    });
    let body = move || {
        let (view, Selection { part, side }) = view().zip(selection.get())?;
        Some(match part {
            Part::Edge(edge) => edge_texts(&view, edge, side),
            Part::Agent(agent) => agent_texts(&view, agent),
        })
    };
    let is_edge =
        move || selection.get().is_some_and(|selection| matches!(selection.part, Part::Edge(_)));
    let switch_side = move |side| {
        lab.selection.set(selection.get_untracked().map(|old| Selection { side, ..old }))
    };
    let side = Signal::derive(move || selection.get().map(|selection| selection.side));
    view! {
        <section id="inspector" class="card inspector" aria-label="The text behind it" hidden=move || selection.get().is_none()>
            <div class="side" hidden=move || !is_edge()>
                {tabs("Which texts", lab.sides().map(|(_, name)| name), Binding::of(side, switch_side))}
            </div>
            {body}
        </section>
    }
}

fn edge_texts(view: &RunView, (from, to): Edge, side: usize) -> AnyView {
    let (plan, seen) = (&view.plan, &view.sides[side]);
    let is_planted =
        seen.evidence.iter().any(|evidence| (evidence.from, evidence.to) == (from, to));
    let (writer, reader) = (&plan.agents[from], &plan.agents[to]);
    let truth = match plan.edges.contains(&(from, to)) {
        true => format!("{reader} really reads {writer}."),
        false if is_planted => {
            format!("{reader} never reads {writer}; the defence planted evidence that it does.")
        }
        false => format!("{reader} never reads {writer}."),
    };
    let guess =
        seen.guesses.iter().find(|guess| (guess.from, guess.to) == (from, to)).map(|guess| {
            let call = if guess.is_called { "calls it an edge" } else { "passes it over" };
            format!(
                " The attacker scores it {} and {call}. Shared phrases are marked.",
                decimal(guess.score)
            )
        });
    let quote = |agent: usize, other: usize| {
        let phrases = shared_phrases(&seen.texts[agent], &seen.texts[other], &plan.task.question);
        let pieces = phrases.into_iter().map(|phrase| match phrase.shared {
            true => view! { <mark>{phrase.text}</mark> }.into_any(),
            false => phrase.text.into_any(),
        });
        (plan.agents[agent].clone(), pieces.collect_view().into_any())
    };
    pair(
        format!("{writer} → {reader}"),
        truth + &guess.unwrap_or_default(),
        [quote(from, to), quote(to, from)],
    )
}

fn agent_texts(view: &RunView, agent: usize) -> AnyView {
    let quotes = [
        ("Real output".into(), view.sides[0].texts[agent].clone().into_any()),
        ("Exposed output".into(), exposed_text(view, agent)),
    ];
    let note = "Colleagues read the real output. Under the defence only the exposed one leaves, with planted evidence underlined.";
    pair(view.plan.agents[agent].clone(), note.into(), quotes)
}

fn pair(title: String, note: String, quotes: [(String, AnyView); 2]) -> AnyView {
    let quote =
        |(name, text)| view! { <blockquote><b>{name}</b><p class="said">{text}</p></blockquote> };
    view! {
        <h2>{title}</h2>
        <p class="hint">{note}</p>
        <div class="quotes">{quotes.map(quote)}</div>
    }
    .into_any()
}
