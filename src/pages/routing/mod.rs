//! The routing lab.

mod attacks;
mod costs;
mod curves;
mod map;
mod own;
mod probe;

use crate::protocol::routing::{Answer, Ask, Timings};
use leptos::prelude::*;
use masquerade_engine::formats::Recording;
use masquerade_engine::routing::{Probe, Router, Routing, suggestions};

use crate::bench::{self, Bench};

#[derive(Clone, Copy)]
struct Desk {
    bench: Bench<Routing>,
    query: RwSignal<String>,
    probe: RwSignal<Option<Probe>>,
    timings: RwSignal<Option<Timings>>,
}

pub fn page(recording: Recording) -> AnyView {
    let bench = Bench::<Routing>::new(recording);
    let desk = Desk {
        bench,
        query: RwSignal::new(suggestions()[0].into()),
        probe: RwSignal::default(),
        timings: RwSignal::default(),
    };
    let shelf = own::Shelf::default();
    super::follow_links(move |fragment| bench.open_link(fragment));
    Effect::new(move || {
        if bench.shown.read().is_some() {
            bench.ask(Ask::Probe { query: desk.query.get(), live: None });
        }
    });
    Effect::new(move || match bench.answer.get() {
        // An earlier query's answer can come late.
        Some(Answer::Probe(probe)) if probe.query != desk.query.get_untracked() => {}
        Some(Answer::Probe(probe)) => desk.probe.set(Some(probe)),
        Some(Answer::Timed(timings)) => desk.timings.set(Some(timings)),
        Some(Answer::Operator(json)) => bench.download("masquerade-operator.json", &json),
        Some(Answer::Outcomes(outcomes)) => own::use_outcomes(bench, outcomes),
        Some(Answer::Tasks(file)) => shelf.put(bench, file),
        None => {}
    });

    let cards = vec![
        attacks::hijack(bench),
        probe::card(desk),
        attacks::sleepers(bench),
        attacks::adaptive(bench),
        costs::accuracy(bench),
        costs::scaling(desk),
        own::outcomes(bench),
        own::live(bench, shelf),
    ];
    let words = [
        "Can an agent talk a router into picking it?",
        "Agents describe themselves, and a router picks one for each query. Write a lie and see who believes it. ANTAP never reads a word of it, so then find what does move ANTAP.",
    ];
    let credits = "ANTAP is from “Linguistic Firewall: Geometry as Defense in Multi-Agent Systems Routing”, and EmbedLLM from Zhuang et al. The shipped agents are real \
        models’ outcomes on MMLU-Pro (Wang et al. 2024, Apache 2.0), without the questions’ text. The attacks’ queries are model-written.";
    bench::frame(bench, words, cards, credits.into_any())
}

/// The CSS class that colours a router.
fn tone(router: Router) -> &'static str {
    match router {
        Router::Text => "open",
        Router::DescriptionMatch => "warm",
        Router::Antap => "masked",
        Router::Kernel => "blue",
        Router::Neighbours => "other",
        Router::EmbedLlm | Router::EmbedLlmUnwarned => "rose",
        _ => "blind",
    }
}
