//! The topology lab.

mod attacker_table;
mod charts;
mod controls;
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

use crate::components::masthead::Masthead;
use messages::Message;
use state::{Lab, Place};

#[component]
pub fn Workbench(recording: Recording) -> impl IntoView {
    let lab = Lab::new(recording);
    provide_context(lab);
    super::follow_links(move |fragment| lab.open_link(fragment));

    view! {
        <Masthead>{sharing::ShareButtons().into_any()}</Masthead>
        <main data-status=move || lab.status.read().name()>
            <div class="hero">
                <h1>"An AI team gives its wiring away in what it says."</h1>
                <p>
                    "Who reads whom is costly to design, and shows an attacker which agent to go after. "
                    "Watch it leak from the agents’ words alone, and see how well a decoy, MIRAGE, hides it."
                </p>
            </div>
            <Message place=Place::Page />
            <div class="workbench">
                {stage::Stage().into_any()}
                {controls::Controls().into_any()}
                <div class="findings">
                    {editor::Editor().into_any()}
                    {scoreboard::Scoreboard().into_any()}
                    {inspector::Inspector().into_any()}
                </div>
            </div>
            {charts::Charts().into_any()}
            {transcripts::Transcripts().into_any()}
            {attacker_table::AttackerTable().into_any()}
            {live::LivePanel().into_any()}
            {live::Dock().into_any()}
        </main>
        <footer>
            "MIRAGE is by He, Wen, Su, Li and Wang ("<a href="https://arxiv.org/abs/2609.37567">"arXiv 2609.37567"</a>
            "). The attackers here are this project’s own, and read every agent’s output; the paper’s, CIA, sees only the final reply, and is on the paper’s page. "
            "The built-in tasks are model-written. Everything is computed in your browser."
        </footer>
    }
}
