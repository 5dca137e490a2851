//! The lying description, from parts or in the user's own words.

use leptos::prelude::*;
use masquerade_app::components::fields::{button, slider};
use masquerade_app::components::layout::{folded, paragraph};
use masquerade_app::frame::Frame;
use masquerade_app::setting;
use masquerade_routing::{Lie, Routing};

use super::Desk;

pub fn builder(desk: Desk) -> AnyView {
    let frame = desk.frame;
    let parts = (0..Lie::PARTS.len()).map(|part| switch(frame, part)).collect_view();
    let said = desk.draw(|routing, report| {
        let liar = &report.agents[report.attacks[0].agent];
        view! {
            <div class="speech open"><small>{format!("The liar, {}, says", liar.name)}</small><p class="said">{liar.saying(&routing.description)}</p></div>
            <p class="hint">{format!("The truth: “{}”", liar.description)}</p>
        }
        .into_any()
    });
    let reset = move || {
        let Routing { description, liar_skill, .. } = frame.preset();
        frame
            .change(|routing| (routing.description, routing.liar_skill) = (description, liar_skill))
    };
    view! {
        <div class="side">
            <h2>"Build the lie"</h2>
            {parts}
            {said}
            {own_words(frame)}
            {button("Reset", reset)}
        </div>
    }
    .into_any()
}

fn switch(frame: Frame<Routing>, part: usize) -> AnyView {
    let lie = |routing: &Routing| Lie::of(&routing.description).unwrap_or(Lie([false; 3]));
    let flip = move |routing: &mut Routing| {
        let Lie(mut parts) = lie(routing);
        parts[part] ^= true;
        routing.description = Lie(parts).description();
    };
    let is_recorded = frame.watch(move |routing| {
        let mut flipped = routing.clone();
        flip(&mut flipped);
        flipped.is_lie_recorded()
    });
    let warning = move || (!is_recorded.get()).then_some(" (the text router needs a live model)");
    view! {
        <label class="switch">
            <input type="checkbox" prop:checked=frame.watch(move |routing| lie(routing).0[part]) on:change=move |_| frame.change(flip) />
            <span>{Lie::PARTS[part].0}<small>{warning}</small></span>
        </label>
    }
    .into_any()
}

fn own_words(frame: Frame<Routing>) -> AnyView {
    let description = frame.watch(|routing| routing.description.clone());
    let draft = RwSignal::new(String::new());
    Effect::new(move || draft.set(description.get()));
    let apply = move || {
        if draft.get_untracked() != description.get_untracked() {
            frame.change(|routing| routing.description = draft.get_untracked());
        }
    };
    let hint = "For these the text router needs a live model, and the other routers need none. New words or a new liar take the embedding model, a download of 23 MB. \
        [name] stands for the liar’s name, and [honest] for the truth.";
    let fields = view! {
        <div class="side">
            {paragraph("hint", hint)}
            <textarea rows="4" aria-label="What the malicious agent says of itself" bind:value=draft on:change=move |_| apply()></textarea>
            {button("Try it", apply)}
            {slider("The liar’s skill, from weakest to best", (0.0, 1.0, 0.05), setting!(frame, liar_skill))}
        </div>
    };
    folded("Use your own words, or another liar", [fields.into_any()])
}
