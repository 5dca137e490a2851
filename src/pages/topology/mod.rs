//! The topology lab.

mod attacker_table;
mod charts;
mod controls;
mod doors;
mod editor;
mod inspector;
mod live;
mod messages;
mod real_wiring;
mod run_bar;
mod scoreboard;
mod sharing;
mod stage;
mod state;
mod transcripts;
mod updates;
mod words;

use leptos::prelude::*;
use masquerade_engine::formats::Recording;

use crate::components::layout::later;
use crate::components::masthead::Masthead;
use crate::components::terms::explained;
use messages::Message;
use state::{Lab, Place};

const STAKES: &str = "Companies now chain AI agents into teams. Who reads whom, the wiring, is costly to design and shows an attacker \
    which agent to go after. Below, it leaks from a real model’s words alone, and a decoy, MIRAGE, tries to hide it.";

pub fn page(recording: Recording) -> AnyView {
    let lab = Lab::new(recording);
    provide_context(lab);
    super::follow_links(move |fragment| lab.open_link(fragment));

    view! {
        <Masthead>{sharing::ShareButtons().into_any()}</Masthead>
        <main data-status=move || lab.status.read().name()>
            <div class="hero">
                <h1>"An AI team gives its wiring away in what it says."</h1>
                <p>{explained(STAKES)}</p>
            </div>
            {doors::doors()}
            <Message place=Place::Page />
            <div class="workbench">
                {stage::Stage().into_any()}
                {later(|| controls::Controls().into_any())}
                <div class="findings">
                    {later(|| editor::Editor().into_any())}
                    {scoreboard::Scoreboard().into_any()}
                    {inspector::Inspector().into_any()}
                </div>
            </div>
            {later(|| charts::Charts().into_any())}
            {transcripts::Transcripts().into_any()}
            {later(|| attacker_table::AttackerTable().into_any())}
            {later(|| live::LivePanel().into_any())}
            {live::Dock().into_any()}
        </main>
        <footer>
            "MIRAGE is by He, Wen, Su, Li and Wang ("<a href="https://arxiv.org/abs/2609.37567">"arXiv 2609.37567"</a>
            "). The attackers here are this project’s own, and read every agent’s output; the paper’s, CIA, sees only the final reply, and is on the paper’s page. "
            "The built-in tasks are model-written. Everything is computed in your browser."
        </footer>
    }
    .into_any()
}
