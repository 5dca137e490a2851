//! Progress and faults.

use leptos::prelude::*;
use masquerade_core::Error;
use masquerade_models::Progress;

use super::figures::{percent, sentence};

pub fn working(progress: RwSignal<Option<Progress>>, cancel: Callback<()>) -> AnyView {
    let share = move || progress.get().map(|p| p.done as f64 / p.total.max(1) as f64);
    let words = move || match progress.get().zip(share()) {
        Some((progress, share)) => format!("{}: {}", progress.stage.label(), percent(share)),
        None => "Working…".into(),
    };
    view! {
        <div class="row centred working">
            <progress aria-label="Progress" value=share></progress>
            <span class="hint" role="status">{words}</span>
            <button type="button" on:click=move |_| cancel.run(())>"Cancel"</button>
        </div>
    }
    .into_any()
}

/// With an `offer` that mends it, it is not drawn as a fault.
pub fn fault(error: &Error, offer: Option<AnyView>, dismiss: Callback<()>) -> AnyView {
    let is_fault = offer.is_none();
    view! {
        <div class="message" class:fault=is_fault role="alert">
            <p>{sentence(&error.to_string())}</p>
            {offer}
            <button type="button" on:click=move |_| dismiss.run(())>"Dismiss"</button>
        </div>
    }
    .into_any()
}
