//! Progress and faults.

use leptos::prelude::*;
use masquerade_core::Error;
use masquerade_models::Progress;

use super::fields::button;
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
            {button("Cancel", move || cancel.run(()))}
        </div>
    }
    .into_any()
}

/// Why the user's last action came to nothing, until it is dismissed.
#[derive(Clone, Copy, Default)]
pub struct Refusal(pub RwSignal<Option<Error>>);

impl Refusal {
    pub fn show(self, error: Error) {
        self.0.set(Some(error));
    }

    pub fn clear(self) {
        self.0.set(None);
    }

    /// Shows the error, if it is one.
    pub fn check<T>(self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.show(error)).ok()
    }

    pub fn view(self) -> AnyView {
        let dismiss = Callback::new(move |()| self.clear());
        (move || self.0.get().map(|error| fault(&error, None, dismiss))).into_any()
    }
}

/// A fault that cannot be dismissed.
pub fn alert(error: Error) -> AnyView {
    let words = sentence(&error.to_string());
    view! { <div class="message fault" role="alert"><p>{words}</p></div> }.into_any()
}

/// With an `offer` that mends it, it is not drawn as a fault.
pub fn fault(error: &Error, offer: Option<AnyView>, dismiss: Callback<()>) -> AnyView {
    let is_fault = offer.is_none();
    view! {
        <div class="message" class:fault=is_fault role="alert">
            <p>{sentence(&error.to_string())}</p>
            {offer}
            {button("Dismiss", move || dismiss.run(()))}
        </div>
    }
    .into_any()
}
