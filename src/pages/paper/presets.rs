//! The recorded presets, and the controls that act on the study on screen.

use leptos::prelude::*;
use masquerade_app::browser::page;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::{menu, switch, tabs};
use masquerade_topology::study::{Preset, Study};
use masquerade_topology::{AttackerKind, CiaOptions};

use super::state::{Place, use_paper};
use super::status::Status;

const PRESETS: [(Preset, &str); 7] = [
    (Preset::Paper, "Overview"),
    (Preset::CaseStudy, "Black-box case study"),
    (Preset::MainTable, "Main table"),
    (Preset::Ablations, "Ablations"),
    (Preset::Sweeps, "Sweeps"),
    (Preset::Perplexity, "Perplexity"),
    (Preset::Designs, "Team sizes"),
];

#[component]
pub fn Presets() -> impl IntoView {
    let paper = use_paper();
    let study = Memo::new(move |_| paper.current());
    let chosen = Signal::derive(move || {
        let outline =
            |study: &Study| (study.parts.clone(), study.teams.clone(), study.source.clone());
        PRESETS
            .iter()
            .position(|(preset, _)| outline(&paper.recorded(*preset)) == study.with(outline))
    });
    let choose = move |index: usize| {
        page::checkpoint();
        paper.at(Place::Top).replay(paper.recorded(PRESETS[index].0), None);
    };
    let origin = move || {
        let study = study.read();
        let verb = if study.source.recording().is_some() { "recorded from" } else { "from" };
        let attack = (study.most_calls() > 0).then(|| study.attack_in_words());
        attack.map(|attack| format!("Replies are {verb} {}. {attack}", study.source.model()))
    };

    let attackers = &AttackerKind::ALL[1..];
    let pick = move |attacker| paper.change(Place::Top, |study| study.attacker = attacker);
    let attacker = Binding::new(move || study.read().attacker, pick).among(attackers.into());
    let stage = move |label, stage: fn(&mut CiaOptions) -> &mut bool| {
        let set = move |on| paper.change(Place::Top, |study| *stage(&mut study.cia) = on);
        switch(label, Binding::new(move || *stage(&mut study.read().cia.clone()), set))
    };
    let pairs = Binding::<bool>::from(paper.inner_only).among(vec![false, true]);
    view! {
        <section id="presets" class="card" aria-label="What to show">
            {tabs("Recorded presets", PRESETS.map(|preset| preset.1), Binding::of(chosen, choose))}
            <div class="row centred" hidden=move || origin().is_none()>
                <label class="inline">"Attacker"{menu("Attacker", attackers.iter().map(|one| one.name().into()).collect(), attacker)}</label>
                <span class="inline" hidden=move || study.read().attacker != AttackerKind::Cia>
                    {stage("Disentangle", |cia| &mut cia.disentangle)}
                    {stage("Weak supervision", |cia| &mut cia.supervise)}
                </span>
                {tabs("Pairs", ["All pairs, as in the paper", "Inner pairs"], pairs)}
            </div>
            <div class="row centred apart">
                <p class="hint">{origin}</p>
                <button class="small" disabled=move || paper.frame.shown.read().is_none() on:click=move |_| paper.frame.save_report()>"Save the report"</button>
            </div>
            <Status place=Place::Top />
        </section>
    }
}
