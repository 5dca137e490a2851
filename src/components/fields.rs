//! Labelled form controls.

use leptos::prelude::*;
use web_sys::{File, HtmlInputElement};

use super::terms::explained_in_passing;

/// Acts while it is dragged.
#[component]
pub fn Slider(
    label: &'static str,
    /// The least value, the greatest, and the step.
    range: (f64, f64, f64),
    #[prop(into)] value: Signal<f64>,
    #[prop(into)] on_change: Callback<(f64,)>,
    #[prop(into, default = false.into())] disabled: Signal<bool>,
) -> impl IntoView {
    let (min, max, step) = range;
    let slide = move |event| {
        event_target_value(&event).parse().into_iter().for_each(|value| on_change.run((value,)))
    };
    let shown =
        move || if step < 1.0 { format!("{:.2}", value.get()) } else { value.get().to_string() };
    view! {
        <label class="slider" class:off=disabled>
            <span>{explained_in_passing(label)}</span>
            <b aria-hidden="true">{shown}</b>
            <input
                type="range" min=min max=max step=step disabled=disabled prop:value=value on:input=slide
                style=("--filled", move || format!("{}%", (value.get() - min) / (max - min) * 100.0))
            />
        </label>
    }
}

#[component]
pub fn Switch(
    label: &'static str,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] on_change: Callback<(bool,)>,
) -> impl IntoView {
    view! {
        <label class="switch">
            <input type="checkbox" prop:checked=checked on:change=move |event| on_change.run((event_target_checked(&event),)) />
            <span>{explained_in_passing(label)}</span>
        </label>
    }
}

/// One of a few options, side by side.
#[component]
pub fn Tabs(
    label: &'static str,
    options: Vec<String>,
    /// By index; it may be none of them.
    #[prop(into)]
    chosen: Signal<Option<usize>>,
    #[prop(into)] on_change: Callback<(usize,)>,
) -> impl IntoView {
    let tab = |(index, option): (usize, String)| {
        let is_chosen = move || (chosen.get() == Some(index)).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| on_change.run((index,))>{option}</button> }
    };
    view! { <div class="tabs" role="group" aria-label=label>{options.into_iter().enumerate().map(tab).collect_view()}</div> }
}

/// Acts when the user leaves it. A value that `on_change` does not take is put back.
#[component]
pub fn Entry(
    #[prop(into)] label: String,
    #[prop(default = "text")] kind: &'static str,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<(String,)>,
) -> impl IntoView {
    let commit = move |event| {
        let input: HtmlInputElement = event_target(&event);
        on_change.run((input.value(),));
        input.set_value(&value.get_untracked());
    };
    view! { <label class="entry"><span>{label}</span><input type=kind prop:value=value on:change=commit /></label> }
}

#[component]
pub fn FileButton(#[prop(into)] label: String, on_file: impl Fn(File) + 'static) -> impl IntoView {
    let pick = move |event| {
        let input: HtmlInputElement = event_target(&event);
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            on_file(file);
        }
        // Otherwise picking the same file again, once mended, would do nothing.
        input.set_value("");
    };
    view! { <label class="button">{label}<input type="file" class="unseen" on:change=pick /></label> }
}
