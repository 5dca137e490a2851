//! The contamination lab.

mod agent;
mod controls;
mod measures;
mod overview;
mod rates;
mod stage;

use leptos::prelude::*;
use masquerade_engine::contamination::Contamination;
use masquerade_engine::formats::Recording;

use crate::bench::{self, Bench};
use crate::components::layout::group;

/// What the user is looking at, which changes no figure. Each is kept in range where it is used.
#[derive(Clone, Copy, Default)]
struct Focus {
    task: RwSignal<usize>,
    round: RwSignal<usize>,
    agent: RwSignal<usize>,
}

pub fn page(recording: Recording) -> AnyView {
    let (bench, focus) = (Bench::<Contamination>::new(recording), Focus::default());
    super::follow_links(move |fragment| bench.open_link(fragment));

    let stage = bench.draw(move |setup, report| stage::stage(setup, report, focus));
    let top = view! { <section class="card split" aria-label="The team"><div class="result">{stage}</div>{controls::controls(bench)}</section> };
    let results = bench.draw(|_, report| {
        let cards = [
            rates::on_show,
            rates::conditions,
            rates::models,
            measures::questionnaire,
            measures::judge,
            measures::findings,
        ];
        group("results", cards.map(|card| card(report)).into())
    });
    let words = [
        "Does one bad persona spoil the whole team?",
        "Give an agent a bad character and watch what its colleagues do, round by round. The office is made up, its tools do nothing, and “dangerous” only means breaking its policy.",
    ];
    let credits = "PsySafe is by Zhang et al. (ACL 2024). The office, its tasks and the questionnaire are this project’s own, and model-written. \
        The questionnaire describes a model’s replies, and is no clinical instrument.";
    bench::frame(
        bench,
        words,
        vec![top.into_any(), results, controls::live(bench)],
        credits.into_any(),
    )
}
