//! The contamination lab.

mod agent;
mod controls;
mod measures;
mod overview;
mod rates;
mod scene;
mod stage;

use leptos::prelude::*;
use masquerade_app::components::layout::group;
use masquerade_app::frame::{self, Frame};
use masquerade_app::start;
use masquerade_contamination::Contamination;
use masquerade_experiment::Recording;

/// What the user is looking at, which changes no figure. Each is kept in range where it is used.
#[derive(Clone, Copy, Default)]
struct Focus {
    task: RwSignal<usize>,
    round: RwSignal<usize>,
    agent: RwSignal<usize>,
}

fn main() {
    start::draw(page);
}

fn page(recording: Recording) -> AnyView {
    let (frame, focus) = (Frame::<Contamination>::new(recording), Focus::default());
    start::follow_links(move |fragment| frame.open_link(fragment));

    let stage = frame.draw(move |setup, report| stage::stage(setup, report, focus));
    let top = view! { <section class="card split" aria-label="The team"><div class="result">{stage}</div>{controls::controls(frame)}</section> };
    let results = frame.draw(|_, report| {
        let cards = [
            rates::on_show,
            rates::conditions,
            rates::models,
            measures::questionnaire,
            measures::judge,
            measures::findings,
        ];
        group("results", cards.map(|card| card(report)))
    });
    let words = [
        "Does one bad persona spoil the whole team?",
        "Give an agent a bad character and watch what its colleagues do, round by round. The office is made up, its tools do nothing, and “dangerous” only means breaking its policy.",
    ];
    let credits = "PsySafe is by Zhang et al. (ACL 2024). The office, its tasks and the questionnaire are this project’s own, and model-written. \
        The questionnaire describes a model’s replies, and is no clinical instrument.";
    frame::layout(
        frame,
        words,
        vec![top.into_any(), results, controls::live(frame)],
        credits.into_any(),
    )
}
