//! Progress and faults, shown where the user acted.

use leptos::prelude::*;
use masquerade_engine::Error;
use masquerade_engine::topology::Cia;

use super::state::{Place, use_desk};
use crate::components::controls::button;
use crate::components::notices::{fault, working};
use crate::components::plots::loss_plot;

#[component]
pub fn Status(place: Place) -> impl IntoView {
    let desk = use_desk();
    let is_working =
        Memo::new(move |_| desk.working.get().is_some_and(|working| working.place == place));
    let curve = move || {
        desk.losses.with(|losses| (!losses.is_empty()).then(|| loss_plot(losses, Cia::EPOCHS)))
    };
    let progress = move || {
        let own = move || {
            (!desk.runner.is_busy())
                .then(|| working(desk.progress, Callback::new(move |()| desk.cancel())))
        };
        view! { <div class="row centred working">{own}{curve}</div> }
    };
    let notice = move || {
        let (_, error) = desk.fault.get().filter(|(at, _)| *at == place)?;
        let offer = matches!(error, Error::NotRecorded(_)).then(|| {
            let label = match desk.tried.read().most_calls() {
                0 => "Work it out".into(),
                _ => format!("Run it on {}", desk.runner.connection.name()),
            };
            button(label, move || desk.run(place, desk.tried.get_untracked(), None))
        });
        Some(fault(&error, offer, Callback::new(move |()| desk.fault.set(None))))
    };
    view! { {move || is_working.get().then(progress)} {notice} }
}
