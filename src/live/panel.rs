//! A live run's panel: its cost before, its progress and spend during.

use leptos::prelude::*;
use masquerade_models::Progress;

use super::{Phase, Runner};
use crate::components::fields::button;
use crate::components::figures::{grouped, percent, sentence};
use crate::protocol::live::Order;

const COUNTING: &str = "Working out the cost. Nothing is sent yet.";
/// Fewer calls than this say little of the pace.
const CALLS_FOR_A_PACE: u64 = 4;

impl Runner {
    /// It belongs in the page's dock.
    pub fn panel(self, progress: RwSignal<Option<Progress>>, cancel: Callback<()>) -> AnyView {
        let stage = Memo::new(move |_| match self.phase.get() {
            Phase::Paused => Phase::Running,
            phase => phase,
        });
        let run = move || {
            let body = match stage.get() {
                Phase::Idle => return None,
                Phase::Counting => view! { <p role="status">{COUNTING}</p> }.into_any(),
                Phase::Asking => self.question(),
                Phase::Running | Phase::Paused => self.progress(progress),
            };
            let cancel = button("Cancel", move || cancel.run(()));
            Some(
                view! { <section class="card errand" aria-label="Live run">{body}{cancel}</section> },
            )
        };
        let unsaved = move || {
            let cause = sentence(&self.unsaved.get()?.to_string());
            Some(view! {
                <div class="message fault" role="alert">
                    <p>{cause}" This run’s replies last only as long as the tab."</p>
                    {button("Download the replies", move || self.order(&Order::Export))}
                    {button("Dismiss", move || self.unsaved.set(None))}
                </div>
            })
        };
        view! { {unsaved} {run} }.into_any()
    }

    /// What the last run cost, for beside the button that starts one.
    pub fn summary(self) -> String {
        match self.spend.get() {
            spend if spend.calls > 0 && !self.is_busy() => format!("Spent: {spend}."),
            _ => "You see the cost before any call.".into(),
        }
    }

    fn question(self) -> AnyView {
        let (forecast, connection) = (self.forecast.get_untracked(), self.connection);
        let (name, is_foreign, budget) = connection.asked();
        let over = [
            budget.calls.is_some_and(|cap| cap < forecast.new_calls),
            budget.tokens.is_some_and(|cap| cap < forecast.tokens[1]),
            budget.dollars.zip(forecast.dollars).is_some_and(|(cap, [_, most])| cap < most),
        ];
        let foreign =
            "That address came from a link or a file. Your key and your tasks would go there. ";
        let capped = "Your cap may stop it early; it can then be resumed. ";
        let unpriced = "Type the model’s prices in the form to see the money.";
        let is_unpriced = forecast.dollars.is_none() && forecast.new_calls > 0;
        let notes =
            [(is_foreign, foreign), (over.contains(&true), capped), (is_unpriced, unpriced)];
        let notes: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
        let start = move |_| {
            untrack(|| connection.name() == connection.asked().0).then(|| connection.approve());
            self.go(&Order::Start);
        };
        let first = NodeRef::<leptos::html::Div>::new();
        first.on_load(|words| _ = words.focus());
        view! {
            <div class="words" tabindex="-1" node_ref=first>
                <h2>"Call "{name}"?"</h2>
                <p>{sentence(&forecast.to_string())}</p>
                <p class="hint">{notes}</p>
            </div>
            <button class="primary" on:click=start>"Start"</button>
        }
        .into_any()
    }

    fn progress(self, progress: RwSignal<Option<Progress>>) -> AnyView {
        let is_paused = move || self.phase.get() == Phase::Paused;
        let other_work = move || {
            progress.get().filter(|now| now.done < now.total && self.spend.read().in_flight == 0)
        };
        let calls = move || {
            let done = self.spend.read().calls;
            (done, self.forecast.read().new_calls.max(done))
        };
        let share = move || {
            let (done, total) = other_work().map_or_else(calls, |now| (now.done, now.total));
            done as f64 / total.max(1) as f64
        };
        let words = move || match (other_work(), calls(), self.spend.read().in_flight) {
            (_, _, 0) if is_paused() => "Paused.".into(),
            (_, _, waiting) if is_paused() => {
                format!("Pausing, once {waiting} more have answered.")
            }
            (Some(now), ..) => format!("{}: {}", now.stage.label(), percent(share())),
            (_, (0, _), _) => "Waiting for the first reply…".into(),
            (_, (done, total), _) => {
                let left = self.time_left(done, total);
                format!("{} of {} calls{left}", grouped(done), grouped(total))
            }
        };
        let cause = Memo::new(move |_| self.spend.read().trouble.clone());
        let trouble = move || {
            let words = format!("Trying again, as {}.", cause.get()?);
            Some(view! { <p class="hint" role="status">{words}</p> })
        };
        let toggle = move |_| match untrack(is_paused) {
            true => self.go(&Order::Pause(false)),
            false => {
                self.phase.set(Phase::Paused);
                self.order(&Order::Pause(true));
            }
        };
        view! {
            <div class="words">
                <p role="status"><b>{words}</b></p>
                <progress aria-label="Progress" value=share></progress>
                <p class="hint">{move || format!("So far: {}.", self.spend.read())}</p>
                {trouble}
            </div>
            <button on:click=toggle>{move || if is_paused() { "Go on" } else { "Pause" }}</button>
        }
        .into_any()
    }

    fn time_left(self, done: u64, total: u64) -> String {
        let (since, before) = self.pace.get_value();
        let seconds = (js_sys::Date::now() - since) / 1000.0 * (total - done) as f64
            / done.saturating_sub(before) as f64;
        match seconds {
            _ if done < before + CALLS_FOR_A_PACE => String::new(),
            ..90.0 => format!(", about {seconds:.0} s left"),
            ..7200.0 => format!(", about {:.0} min left", seconds / 60.0),
            _ => format!(", about {:.0} h left", seconds / 3600.0),
        }
    }
}
