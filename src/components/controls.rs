//! The form controls of [`fields`](super::fields) as calls, for pages that have many.

use leptos::prelude::*;

use super::fields::{Entry, FileButton, Slider, Switch, Tabs};

pub fn slider(
    label: &'static str,
    range: (f64, f64, f64),
    value: impl Into<Signal<f64>>,
    set: impl Fn(f64) + Send + Sync + 'static,
) -> AnyView {
    view! { <Slider label range value=value.into() on_change=set /> }.into_any()
}

pub fn switch(
    label: &'static str,
    checked: impl Into<Signal<bool>>,
    set: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    view! { <Switch label checked=checked.into() on_change=set /> }.into_any()
}

pub fn tabs<'a>(
    label: &'static str,
    options: impl IntoIterator<Item = &'a str>,
    chosen: impl Into<Signal<Option<usize>>>,
    set: impl Fn(usize) + Send + Sync + 'static,
) -> AnyView {
    let options = options.into_iter().map(String::from).collect();
    view! { <Tabs label options chosen=chosen.into() on_change=set /> }.into_any()
}

/// What is not a whole number counts as 0, which the engine then refuses by name.
pub fn number(
    label: &'static str,
    value: Memo<usize>,
    set: impl Fn(usize) + Send + Sync + 'static,
) -> AnyView {
    let value = Signal::derive(move || value.get().to_string());
    view! { <Entry label kind="number" value on_change=move |text: String| set(text.trim().parse().unwrap_or(0)) /> }.into_any()
}

pub fn select(
    label: &'static str,
    options: Vec<String>,
    chosen: impl Into<Signal<usize>>,
    set: impl Fn(usize) + 'static,
) -> AnyView {
    let chosen = chosen.into();
    let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || chosen.get() == index>{name}</option> };
    let change = move |event| event_target_value(&event).parse().into_iter().for_each(&set);
    view! { <label class="entry wide"><span>{label}</span><select aria-label=label on:change=change>{options.into_iter().enumerate().map(option).collect_view()}</select></label> }.into_any()
}

/// A list, with one item a line.
pub fn lines(
    label: &'static str,
    value: Memo<Vec<String>>,
    set: impl Fn(Vec<String>) + 'static,
) -> AnyView {
    let change = move |event| {
        set(event_target_value(&event)
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(String::from)
            .collect())
    };
    view! { <label class="entry wide"><span>{label}</span><textarea rows="1" spellcheck="false" prop:value=move || value.get().join("\n") on:change=change></textarea></label> }.into_any()
}

pub fn button(label: impl Into<String>, press: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" on:click=move |_| press()>{label.into()}</button> }.into_any()
}

pub fn file(label: &'static str, on_file: impl Fn(web_sys::File) + Send + 'static) -> AnyView {
    view! { <FileButton label on_file /> }.into_any()
}
