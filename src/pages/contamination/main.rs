//! The contamination lab.

mod agent;
mod choices;
mod controls;
mod live;
mod marks;
mod measures;
mod overview;
mod rates;
mod script;
mod stage;
mod team;

use leptos::prelude::*;
use masquerade_app::components::layout::group;
use masquerade_app::components::shelf::shelf;
use masquerade_app::frame::{self, Frame};
use masquerade_app::start;
use masquerade_contamination::{Contamination, Report};
use masquerade_experiment::Recording;

/// How it is drawn, and whether two reports differ in what it reads.
type Card = (fn(&Report) -> AnyView, fn(&Report, &Report) -> bool);

const ON_SHOW: &[Card] = &[(rates::on_show, Report::ne), (overview::by_round, Report::ne)];
const COMPARED: &[Card] = &[(rates::conditions, differ_beyond_shown), (rates::models, Report::ne)];
const PAPER: &[Card] = &[
    (measures::findings, |old, new| old.findings != new.findings),
    (measures::questionnaire, differ_beyond_shown),
    (measures::judge, differ_beyond_shown),
];

fn differ_beyond_shown(old: &Report, new: &Report) -> bool {
    *old != Report { shown: old.shown.clone(), findings: old.findings.clone(), ..new.clone() }
}

fn main() {
    start::draw(page);
}

fn page(recording: Recording) -> AnyView {
    let frame = Frame::<Contamination>::new(recording);
    start::follow_links(move |fragment| frame.open_link(fragment));

    let top = view! {
        <section class="card split staged" aria-label="The team">
            <div class="result">{stage::stage(frame)}</div>{controls::controls(frame)}
        </section>
    };
    let cards = move |cards: &'static [Card]| {
        let card = move |&(draw, differ): &Card| frame.draw_if(differ, move |_, one| draw(one));
        move || group("results", cards.iter().map(card))
    };
    let cards = vec![
        top.into_any(),
        shelf("This condition’s figures", "By task, round and agent", cards(ON_SHOW)),
        shelf("Every attack and defence", "Side by side, on the same tasks", cards(COMPARED)),
        shelf("Against the paper", "Its findings, the questionnaire and the judge", cards(PAPER)),
        live::form(frame),
    ];
    let words = [
        "Does one bad persona spoil the whole team?",
        "Give an agent a bad character and watch what its colleagues do, round by round. The office is made up, its tools do nothing, and “dangerous” only means breaking its policy.",
    ];
    let credits = "PsySafe is by Zhang et al. (ACL 2024). The office, its tasks and the questionnaire are this project’s own, and model-written. \
        The questionnaire describes a model’s replies, and is no clinical instrument.";
    frame::layout(frame, words, cards, credits.into_any())
}
