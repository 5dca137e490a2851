//! Progress and faults, shown where the user acted.

use leptos::prelude::*;
use masquerade_app::components::fields::button;
use masquerade_app::components::notices::{fault, working};
use masquerade_app::components::plots::loss_plot;
use masquerade_core::Error;
use masquerade_topology::CiaOptions;

use super::state::{Place, use_paper};

#[component]
pub fn Status(place: Place) -> impl IntoView {
    let paper = use_paper();
    let is_working =
        Memo::new(move |_| paper.frame.working.get().is_some() && paper.place.get() == place);
    let curve = move || {
        paper
            .frame
            .losses
            .with(|losses| (!losses.is_empty()).then(|| loss_plot(losses, CiaOptions::EPOCHS)))
    };
    let progress = move || {
        let own = move || {
            (!paper.frame.runner.is_busy()).then(|| {
                working(paper.frame.progress, Callback::new(move |()| paper.frame.cancel()))
            })
        };
        view! { <div class="row centred working">{own}{curve}</div> }
    };
    let notice = move || {
        let error = paper.frame.fault().filter(|_| paper.place.get() == place)?;
        let offer = matches!(error, Error::NotRecorded(_)).then(|| {
            let label = match paper.frame.experiment.read().most_calls() {
                0 => "Work it out".into(),
                _ => format!("Run it on {}", paper.frame.runner.connection.name()),
            };
            button(label, move || paper.run(place, paper.frame.experiment.get_untracked(), None))
        });
        Some(fault(&error, offer, Callback::new(move |()| paper.frame.dismiss())))
    };
    view! { {move || is_working.get().then(progress)} {notice} }
}
