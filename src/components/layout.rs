//! Cards, panels and plain tables.

use std::hash::Hash;

use leptos::prelude::*;
use leptos::tachys::view::keyed::keyed;

use super::save::{Content, savable};
use super::terms::{explained, explained_in_passing};

/// Nothing, if there is nothing to put in it.
pub fn card(
    title: &'static str,
    hint: impl Into<String>,
    parts: impl IntoIterator<Item = AnyView>,
) -> AnyView {
    let (hint, parts) = (hint.into(), Vec::from_iter(parts));
    let card = |parts| view! { <section class="card" aria-label=title><h2>{title}</h2><p class="hint">{explained(&hint)}</p>{parts}</section> };
    Some(parts).filter(|parts| !parts.is_empty()).map(card).into_any()
}

/// `tone` is the CSS class that colours it.
pub fn panel(tone: &str, title: &str, note: String, body: AnyView) -> AnyView {
    view! { <figure class=format!("panel {tone}")><figcaption><h3>{title.to_string()}</h3><p>{note}</p></figcaption>{body}</figure> }.into_any()
}

pub fn group(class: &'static str, parts: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <div class=class>{Vec::from_iter(parts)}</div> }.into_any()
}

pub fn paragraph(class: &'static str, text: impl Into<String>) -> AnyView {
    // Hints are the page's own words. The rest may be a model's or a user's.
    let text = if class == "hint" { explained(&text.into()) } else { text.into().into_any() };
    view! { <p class=class>{text}</p> }.into_any()
}

pub fn folded(summary: &'static str, parts: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <details><summary>{summary}</summary>{Vec::from_iter(parts)}</details> }.into_any()
}

/// The first cell of each row names it. What follows a line break in a cell is set small.
pub fn table(
    label: &str,
    heads: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> AnyView {
    let heads = heads.iter().map(|head| head.as_ref().into()).collect();
    text_table(label, heads, rows.into_iter().collect())
}

fn text_table(label: &str, heads: Vec<String>, rows: Vec<Vec<String>>) -> AnyView {
    let cell = |column: usize, text: &String| {
        let (main, small) = text.split_once('\n').unwrap_or((text, ""));
        let main =
            if column == 0 { explained_in_passing(main) } else { main.to_string().into_any() };
        let content = view! { {main}<small class="said">{small.to_string()}</small> };
        match column {
            0 => view! { <th scope="row">{content}</th> }.into_any(),
            _ => view! { <td>{content}</td> }.into_any(),
        }
    };
    let row = |cells: Vec<String>| view! { <tr>{steady(cells, cell)}</tr> };
    let table = view! {
        <div class="scrolls" tabindex="0">
            <table class="plain" aria-label=label.to_string()>
                <thead><tr>{column_heads(heads)}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    savable(label, Content::Table, table.into_any())
}

pub(super) fn column_heads(names: Vec<String>) -> AnyView {
    steady(names, |_, name| view! { <th scope="col">{explained(name)}</th> }.into_any())
}

/// Views that hold no signal, each drawn from its place and its item alone. When the whole is drawn
/// again, those that would come out the same are left as they are, and cost the browser nothing.
pub fn steady<T: Clone + Eq + Hash + Send + 'static>(
    items: Vec<T>,
    draw: fn(usize, &T) -> AnyView,
) -> AnyView {
    let items = Vec::from_iter(items.into_iter().enumerate());
    keyed(items, Clone::clone, move |_, (place, item)| (|_| {}, draw(place, &item))).into_any()
}

/// Drawn in a task of its own, so that opening a page does not hold its thread for long.
pub fn later(part: impl FnOnce() -> AnyView + Send + 'static) -> AnyView {
    let (is_due, mut part) = (RwSignal::new(false), Some(part));
    set_timeout(move || _ = is_due.try_set(true), std::time::Duration::ZERO);
    (move || part.take_if(|_| is_due.get()).map(untrack)).into_any()
}
