//! The MIRAGE paper's evaluation.

mod case;
mod claims;
mod designers;
mod detection;
mod exchange;
mod own_model;
mod presets;
mod state;
mod status;
mod sweeps;
mod tables;

use crate::protocol::study::{Export, FileKind, Job};
use leptos::prelude::*;
use masquerade_engine::formats::Recording;

use crate::components::fields::FileButton;
use crate::components::layout::card;
use crate::components::masthead::Masthead;
use crate::components::share::Share;
use state::{Desk, Place};

pub fn page(recording: Recording) -> AnyView {
    let desk = Desk::new(recording);
    provide_context(desk);
    super::follow_links(move |fragment| desk.open_link(fragment));

    let results = move || {
        let report = &desk.shown.get()?.1;
        Some(vec![
            case::cases(report),
            claims::claims(report),
            tables::main_table(report),
            tables::accuracy_and_cost(report),
            tables::ablations(report),
            sweeps::sweeps(&report.sweeps),
            detection::detection(&report.detection),
            tables::sizes(&report.sizes),
        ])
    };
    let status = move || if desk.working.get().is_some() { "working" } else { "ready" };
    view! {
        <Masthead>
            <FileButton label="Open a run" on_file=move |file| desk.open_file(Place::Top, FileKind::Run, &file) />
            <button disabled=move || desk.shown.read().is_none() on:click=move |_| desk.send(&Job::Export(Export::Run))>"Save this run"</button>
            <Share publish=move || desk.publish() />
        </Masthead>
        <main class="paper" data-status=status>
            <div class="hero">
                <h1>"Does the MIRAGE paper hold up?"</h1>
                <p>
                    "Its tables and figures, worked out again and set beside the published ones. "
                    "Start from a small model’s recorded replies, or "<a href="#own-model" on:click=own_model::reveal>"run it all on your own model"</a>"."
                </p>
            </div>
            {presets::Presets().into_any()}
            <div class="results">{results}</div>
            {own_model::OwnModel().into_any()}
            {designers::Designers().into_any()}
            {exchange::Exchange().into_any()}
        </main>
        <footer>
            "MIRAGE is by He, Wen, Su, Li and Wang ("<a href="https://arxiv.org/abs/2609.37567">"arXiv 2609.37567"</a>
            "), and its attacker CIA by Wu et al. ("<a href="https://arxiv.org/abs/2604.12461">"arXiv 2604.12461"</a>
            "). The prompts, roles and networks here are this project’s own, and the manual lists each departure. "
            "The everyday tasks are model-written."
        </footer>
    }
    .into_any()
}
