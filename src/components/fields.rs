//! Labelled form controls.

use std::str::FromStr;

use leptos::prelude::*;
use web_sys::{File, HtmlInputElement};

use super::binding::Binding;
use super::terms::explained_in_passing;
use crate::browser::page;

/// The least value, the greatest, and the step.
type Range = (f64, f64, f64);

/// Acts while it is dragged.
pub fn slider(label: &str, range: Range, binding: Binding<f64>) -> AnyView {
    slider_unless(false.into(), label, range, binding)
}

pub fn slider_unless(is_off: Signal<bool>, label: &str, range: Range, to: Binding<f64>) -> AnyView {
    let ((min, max, step), Binding { value, set }) = (range, to);
    let slide = move |event| _ = event_target_value(&event).parse().map(|value| set.run(value));
    let shown =
        move || if step < 1.0 { format!("{:.2}", value.get()) } else { value.get().to_string() };
    view! {
        <label class="slider" class:off=is_off>
            <span>{explained_in_passing(label)}</span>
            <b aria-hidden="true">{shown}</b>
            <input
                type="range" min=min max=max step=step disabled=is_off prop:value=value on:input=slide
                style=("--filled", move || format!("{}%", (value.get() - min) / (max - min) * 100.0))
            />
        </label>
    }
    .into_any()
}

pub fn switch(label: &str, binding: impl Into<Binding<bool>>) -> AnyView {
    let Binding { value, set } = binding.into();
    view! {
        <label class="switch">
            <input type="checkbox" prop:checked=value on:change=move |event| set.run(event_target_checked(&event)) />
            <span>{explained_in_passing(label)}</span>
        </label>
    }
    .into_any()
}

/// One of a few options, side by side, or none of them.
pub fn tabs(
    label: &'static str,
    options: impl IntoIterator<Item: Into<String>>,
    binding: impl Into<Binding<Option<usize>, usize>>,
) -> AnyView {
    let Binding { value, set } = binding.into();
    let tab = |(index, option): (usize, String)| {
        let is_chosen = move || (value.get() == Some(index)).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| set.run(index)>{option}</button> }
    };
    let tabs = options.into_iter().map(Into::into).enumerate().map(tab);
    view! { <div class="tabs" role="group" aria-label=label>{tabs.collect_view()}</div> }.into_any()
}

pub fn select(
    label: &str,
    options: impl IntoIterator<Item: Into<String>>,
    binding: impl Into<Binding<usize>>,
) -> AnyView {
    let menu = menu(label, options.into_iter().map(Into::into).collect(), binding.into());
    view! { <label class="entry wide"><span>{label.to_string()}</span>{menu}</label> }.into_any()
}

/// A [`select`] whose label is not on show.
pub fn menu(label: &str, options: Vec<String>, Binding { value, set }: Binding<usize>) -> AnyView {
    let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || value.get() == index>{name}</option> };
    let options = options.into_iter().enumerate().map(option).collect_view();
    let change = move |event| _ = event_target_value(&event).parse().map(|index| set.run(index));
    view! { <select aria-label=label.to_string() on:change=change>{options}</select> }.into_any()
}

/// Acts when the user leaves it. A value that is not taken is put back.
pub fn entry(label: &str, kind: &'static str, Binding { value, set }: Binding<String>) -> AnyView {
    let commit = move |event| {
        let input: HtmlInputElement = event_target(&event);
        set.run(input.value());
        input.set_value(&value.get_untracked());
    };
    view! { <label class="entry"><span>{label.to_string()}</span><input type=kind prop:value=value on:change=commit /></label> }.into_any()
}

/// What is not a whole number counts as 0, which the engine then refuses by name.
pub fn number<N>(label: &str, binding: impl Into<Binding<N>>) -> AnyView
where
    N: Copy + Default + FromStr + PartialEq + ToString + Send + Sync + 'static,
{
    let read = |text: String| text.trim().parse().unwrap_or_default();
    entry(label, "number", binding.into().map(|number| number.to_string(), read))
}

/// A list, with one item a line.
pub fn lines(label: &'static str, Binding { value, set }: Binding<Vec<String>>) -> AnyView {
    let change = move |event| set.run(filled_lines(&event_target_value(&event)));
    view! { <label class="entry wide"><span>{label}</span><textarea rows="1" spellcheck="false" prop:value=move || value.get().join("\n") on:change=change></textarea></label> }.into_any()
}

pub fn filled_lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

pub fn button(label: impl Into<String>, press: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" on:click=move |_| press()>{label.into()}</button> }.into_any()
}

#[component]
pub fn FileButton(#[prop(into)] label: String, on_file: impl Fn(File) + 'static) -> impl IntoView {
    let pick = move |event| page::take_picked_files(&event).into_iter().for_each(&on_file);
    view! { <label class="button">{label}<input type="file" class="unseen" on:change=pick /></label> }
}
