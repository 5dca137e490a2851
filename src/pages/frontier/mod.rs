//! Every defence against attackers that adapt.

mod chart;
mod example;
mod figures;
mod settings;

use leptos::prelude::*;
use masquerade_engine::formats::Recording;
use masquerade_engine::topology::Defence;
use masquerade_engine::topology::frontier::{Budget, Frontier, Report, Row};

use crate::bench::{self, Bench};
use crate::components::layout::group;

/// What the user is looking at, which changes no figure.
#[derive(Clone, Copy)]
struct Focus {
    budget: RwSignal<Budget>,
    defence: RwSignal<Defence>,
    team: RwSignal<usize>,
}

pub fn page(recording: Recording) -> AnyView {
    let bench = Bench::<Frontier>::new(recording);
    let focus = Focus {
        budget: RwSignal::default(),
        defence: RwSignal::new(Defence::Shadow),
        team: RwSignal::new(0),
    };
    super::follow_links(move |fragment| bench.open_link(fragment));

    let results = bench.draw(move |_, report| {
        group(
            "results",
            vec![
                figures::costs(report),
                figures::pooling(report, focus),
                example::card(report, focus),
                figures::attackers(report),
            ],
        )
    });
    let cards = vec![
        settings::presets(bench),
        chart::card(bench, focus),
        results,
        settings::defences(bench),
        settings::live(bench),
    ];
    let words = [
        "Which defence holds against an attacker who knows it is there?",
        "This attacker trains against each defence, pools its queries, and turns its scores round if that helps. Set your limits, and see what is left.",
    ];
    let credits = "MIRAGE is by He, Wen, Su, Li and Wang. Veil, Shadow, Withhold and the attackers here are this project’s own. The tasks are model-written.";
    bench::frame(bench, words, cards, credits.into_any())
}

/// The CSS class that colours a defence.
fn tone(defence: Defence) -> &'static str {
    match defence {
        Defence::None => "open",
        Defence::VeilMany | Defence::VeilOnce | Defence::Veil => "other",
        Defence::Shadow | Defence::Withhold => "warm",
        _ => "masked",
    }
}

fn row_of(report: &Report, defence: Defence) -> Option<(usize, &Row)> {
    report.rows.iter().enumerate().find(|(_, row)| row.defence == defence)
}
