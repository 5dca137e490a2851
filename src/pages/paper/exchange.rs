//! Bringing another attacker or defence into the tables.

use leptos::prelude::*;
use masquerade_app::components::fields::FileButton;
use masquerade_app::protocol::study::Ask;

use super::state::{Place, use_paper};
use super::status::Status;

#[component]
pub fn Exchange() -> impl IntoView {
    let paper = use_paper();
    let has_table = move || paper.frame.shown.get().is_some_and(|shown| !shown.1.tables.is_empty());
    let remove = move |name: String| {
        let label = format!("Remove {name}");
        let remove = move |_| {
            paper
                .change(Place::Exchange, |study| study.imports.retain(|import| import.name != name))
        };
        view! { <button on:click=remove>{label}</button> }
    };
    let imports = move || {
        Some(
            paper
                .frame
                .shown
                .get()?
                .0
                .imports
                .iter()
                .map(|import| remove(import.name.clone()))
                .collect_view(),
        )
    };
    view! {
        <section class="card" aria-label="Your own method" hidden=move || !has_table()>
            <h2>"Bring your own method"</h2>
            <p class="hint">
                "Export what the attacker saw, as JSON Lines, and work on it in any language. Bring back each line’s "<code>"id"</code>
                " with "<code>"\"scores\": [[from, to, score], …]"</code>" for an attacker, or with its "<code>"agents"</code>
                " rewritten for a defence. It joins the main table above, paired with the other rows."
            </p>
            <div class="row">
                <button on:click=move |_| paper.frame.ask(Ask::Traces)>"Export the traces"</button>
                <FileButton label="Import scores or traces" on_file=move |file| paper.open_file(Place::Exchange, Ask::Import, &file) />
                {imports}
            </div>
            <Status place=Place::Exchange />
        </section>
    }
}
