//! Parts that are one click away. Each is drawn only once it has been opened, so that it costs a
//! change nothing until then.

use leptos::prelude::*;

pub fn shelf(
    title: &'static str,
    hint: &'static str,
    cards: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    on_demand(Some("shelf"), view! { <b>{title}</b>" "{hint} }.into_any(), cards)
}

/// A fold within a card.
pub fn fold(summary: &'static str, part: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    on_demand(None, summary.into_any(), part)
}

fn on_demand(
    class: Option<&'static str>,
    summary: AnyView,
    part: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    let was_opened = RwSignal::new(false);
    let is_due = Memo::new(move |_| was_opened.get());
    view! {
        <details class=class on:toggle=move |_| was_opened.set(true)>
            <summary on:click=move |_| was_opened.set(true)>{summary}</summary>
            {move || is_due.get().then(|| untrack(&part))}
        </details>
    }
    .into_any()
}
