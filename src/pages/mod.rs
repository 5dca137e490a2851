//! One folder for each page. Pages hold no science.

mod audit;
mod contamination;
mod frontier;
mod paper;
mod routing;
mod runs;
mod topology;

use leptos::prelude::*;
use masquerade_app::browser::page::Route;
use masquerade_app::browser::{fetch, page};
use masquerade_engine::formats::{Recording, lab_of_link};

#[component]
pub fn App() -> impl IntoView {
    document().set_title(&format!("{} · Masquerade", Route::current().title()));
    let recording = LocalResource::new(|| async {
        let bytes = fetch::bytes(&format!("recordings/{}", Recording::CURRENT)).await?;
        Recording::read(Recording::CURRENT, &bytes)
    });
    move || {
        recording.get().map(|recording| match (recording, Route::current()) {
            (Ok(recording), Route::Lab) => view! { <topology::Workbench recording /> }.into_any(),
            (Ok(recording), Route::Paper) => view! { <paper::PaperPage recording /> }.into_any(),
            (Ok(recording), Route::Frontier) => frontier::page(recording),
            (Ok(recording), Route::Audit) => audit::page(recording),
            (Ok(recording), Route::Routing) => routing::page(recording),
            (Ok(recording), Route::Contamination) => contamination::page(recording),
            (Ok(_), Route::Runs) => runs::page(),
            (Err(error), _) => view! { <p class="boot" role="alert">{format!("Masquerade cannot start: {error}.")}</p> }.into_any(),
        })
    }
}

/// Hands `open` the fragment, now and whenever it changes. Other pages' links go there.
fn follow_links(open: impl Fn(&str) + 'static) {
    let follow = move || {
        let fragment = page::fragment();
        let route = lab_of_link(&fragment).and_then(|lab| Route::of_lab(&lab));
        match route.filter(|&route| route != Route::current()) {
            Some(other) => other.take_over(&fragment),
            None => open(&fragment),
        }
    };
    follow();
    window_event_listener(leptos::ev::hashchange, move |_| follow());
}
