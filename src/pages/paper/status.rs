//! Progress and faults, shown where the user acted.

use leptos::prelude::*;
use masquerade_engine::Error;
use masquerade_engine::topology::Cia;

use super::state::{Place, use_desk};
use crate::components::figures::{percent, sentence};
use crate::components::plots::loss_plot;

#[component]
pub fn Status(place: Place) -> impl IntoView {
    let desk = use_desk();
    let is_working =
        Memo::new(move |_| desk.working.get().is_some_and(|working| working.place == place));
    let share = move || desk.progress.get().map(|p| p.done as f64 / p.total.max(1) as f64);
    let words = move || match desk.progress.get().zip(share()) {
        Some((progress, share)) => format!("{}: {}", progress.stage.label(), percent(share)),
        None => "Working…".into(),
    };
    let curve = move || {
        desk.losses.with(|losses| (!losses.is_empty()).then(|| loss_plot(losses, Cia::EPOCHS)))
    };
    let working = move || {
        view! {
            <div class="row centred working">
                <progress aria-label="Progress" value=share></progress>
                <span class="hint" role="status">{words}</span>
                <button type="button" on:click=move |_| desk.cancel()>"Cancel"</button>
                {curve}
            </div>
        }
    };
    let fault = move || {
        let (_, error) = desk.fault.get().filter(|(at, _)| *at == place)?;
        let needs_run = matches!(error, Error::NotRecorded(_));
        let finish = move || {
            let label = match desk.tried.read().most_calls() {
                0 => "Work it out".into(),
                calls => format!("Run it on {}, in at most {calls} calls", desk.connection.name()),
            };
            view! { <button type="button" on:click=move |_| desk.run(place, desk.tried.get_untracked(), None)>{label}</button> }
        };
        Some(view! {
            <div class="message" class:fault=!needs_run role="alert">
                <p>{sentence(&error.to_string())}</p>
                {needs_run.then(finish)}
                <button type="button" on:click=move |_| desk.fault.set(None)>"Dismiss"</button>
            </div>
        })
    };
    view! { {move || is_working.get().then(working)} {fault} }
}
