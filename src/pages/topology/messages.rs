//! Refusals and missing replies, shown where the user acted.

use leptos::prelude::*;
use masquerade_app::browser::page;
use masquerade_app::components::figures::sentence;
use masquerade_core::Error;
use masquerade_topology::Experiment;

use super::state::{Place, use_lab};

#[component]
pub fn Message(place: Place) -> impl IntoView {
    let lab = use_lab();
    let problem = Memo::new(move |_| match (lab.frame.refusal.get(), lab.frame.blocked.get()) {
        _ if lab.place.get() != place => None,
        (None, _) if lab.frame.working.get().is_some() => None,
        (Some(error), _) => Some((error, true)),
        (None, Some(error)) => Some((error, false)),
        _ => None,
    });
    let go_back = move |_| {
        let last = lab
            .frame
            .shown
            .get_untracked()
            .map_or_else(|| lab.frame.preset(), |last| last.0.clone());
        lab.replace(place, |experiment| *experiment = last);
    };
    let back_label = move || {
        if lab.frame.shown.read().is_some() {
            "Back to the last result"
        } else {
            "Open the recording"
        }
    };

    move || {
        let (error, is_refusal) = problem.get()?;
        let needs_model = matches!(error, Error::NotRecorded(_));
        let lead = if needs_model { "This needs a live model. " } else { "" };
        let dismiss =
            || view! { <button on:click=move |_| lab.frame.refusal.set(None)>"Dismiss"</button> };
        let to_live = || view! { <button on:click=|_| page::reveal("own-model")>"Use your own model"</button> };
        let to_small_team = || view! { <button on:click=move |_| lab.use_recorded_team(true)>"Wire the four recorded agents"</button> };
        let is_rewiring = lab.is_editing.get()
            && lab.frame.experiment.read().team.agents != Experiment::small_team().agents;
        Some(view! {
            <div class="message" class:fault=!needs_model role="alert">
                <p><b>{lead}</b>{sentence(&error.to_string())}</p>
                {(needs_model && is_rewiring).then(to_small_team)}
                {(needs_model && place != Place::Live).then(to_live)}
                {is_refusal.then(dismiss)}
                {(!is_refusal).then(|| view! { <button on:click=go_back>{back_label}</button> })}
            </div>
        })
    }
}
