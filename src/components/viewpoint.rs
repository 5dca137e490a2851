//! What a page has on show, and the way back to its last result.

use std::sync::Arc;

use leptos::prelude::*;

use super::binding::Binding;
use super::fields::button;
use super::layout::{group, paragraph};
use crate::browser::page;
use crate::frame::Frame;
use crate::protocol::lab::Served;

/// A part of the experiment that the link holds and the report does not depend on. A change runs
/// nothing, and redraws only what reads the binding.
pub fn viewpoint<T: Served, V: Clone + PartialEq + Send + Sync>(
    frame: Frame<T>,
    part: fn(&mut T) -> &mut V,
) -> Binding<V> {
    let value = frame.watch(move |experiment| part(&mut experiment.clone()).clone());
    let tell_result = move || {
        let (view, mut shown) = (value.get_untracked(), frame.shown.write_untracked());
        if let Some(shown) = shown.as_mut().filter(|shown| *part(&mut shown.0.clone()) != view) {
            let experiment = &mut Arc::make_mut(shown).0;
            *part(experiment) = view;
            let _ = frame.publish(experiment);
            frame.experiment.notify();
        }
    };
    // A result that was on its way still has the view from before.
    Effect::watch(move || frame.shown.track(), move |_, _, _| tell_result(), false);
    Binding::of(value, move |view| {
        page::note_change();
        *part(&mut frame.experiment.write()) = view;
        if !untrack(|| frame.is_replaying()) {
            tell_result();
        }
    })
}

/// It shows while the settings have no result of their own.
pub fn way_back<T: Served>(frame: Frame<T>) -> AnyView {
    let last = move || Some(frame.shown.get()?.0.clone());
    let is_stuck = Memo::new(move |_| {
        let experiment = frame.experiment.read();
        frame.working.get().is_none() && last().is_some_and(|last| last != *experiment)
    });
    let back = move || untrack(last).into_iter().for_each(|last| frame.change(|now| *now = last));
    let message = move || {
        let why = "These settings have no result yet, so the last one is still on show.";
        group("message", [paragraph("", why), button("Back to the last result", back)])
    };
    (move || is_stuck.get().then(message)).into_any()
}
