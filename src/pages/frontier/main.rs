//! Every defence against attackers that adapt.

mod chart;
mod example;
mod figures;
mod presets;
mod settings;

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::layout::group;
use masquerade_app::components::shelf::shelf;
use masquerade_app::components::viewpoint::{viewpoint, way_back};
use masquerade_app::frame::{self, Frame};
use masquerade_app::start;
use masquerade_experiment::Recording;
use masquerade_topology::DefenceKind;
use masquerade_topology::frontier::{Budget, Frontier, Report, Row};

/// What the user is looking at, which changes no figure.
#[derive(Clone, Copy)]
struct Focus {
    limits: Binding<Budget>,
    defence: Binding<DefenceKind>,
    team: Binding<usize>,
}

fn main() {
    start::draw(page);
}

fn page(recording: Recording) -> AnyView {
    let frame = Frame::<Frontier>::new(recording);
    let view = viewpoint(frame, |frontier| &mut frontier.view);
    let focus = Focus {
        limits: view.part(|view| &mut view.limits),
        defence: view.part(|view| &mut view.defence),
        team: view.part(|view| &mut view.team),
    };
    start::follow_links(move |fragment| frame.open_link(fragment));

    let pooling = frame.draw(move |_, report| figures::pooling(report, focus));
    let results = group("results", [pooling, example::card(frame, focus)]);
    let cards = vec![
        presets::choice(frame),
        way_back(frame),
        chart::card(frame, focus),
        settings::defences(frame),
        results,
        shelf("Every defence", "What it buys, and each attacker against it", move || {
            frame.draw(|_, report| {
                group("results", [figures::costs(report), figures::attackers(report)])
            })
        }),
        settings::live(frame),
    ];
    let words = [
        "Which defence holds against an attacker who knows it is there?",
        "This attacker trains against each defence, pools its queries, and turns its scores round if that helps. Set your limits, and see what is left.",
    ];
    let credits = "MIRAGE is by He, Wen, Su, Li and Wang. Veil, Shadow, Withhold and the attackers here are this project’s own. The tasks are model-written.";
    frame::layout(frame, words, cards, credits.into_any())
}

/// The CSS class that colours a defence.
fn tone(defence: DefenceKind) -> &'static str {
    match defence {
        DefenceKind::None => "open",
        DefenceKind::VeilMany | DefenceKind::VeilOnce | DefenceKind::Veil => "other",
        DefenceKind::Shadow | DefenceKind::Withhold => "warm",
        _ => "masked",
    }
}

fn row_of(report: &Report, defence: DefenceKind) -> Option<(usize, &Row)> {
    report.rows.iter().enumerate().find(|(_, row)| row.defence == defence)
}
