//! The recorded presets, and the controls that act on the study on screen.

use leptos::prelude::*;
use masquerade_app::browser::page;
use masquerade_app::components::fields::{Switch, Tabs};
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

    let option = move |attacker: AttackerKind| {
        view! { <option value=attacker.name() prop:selected=move || study.read().attacker == attacker>{attacker.name()}</option> }
    };
    let pick = move |event| {
        if let Ok(attacker) = event_target_value(&event).parse() {
            paper.change(Place::Top, |study| study.attacker = attacker);
        }
    };
    let stage = move |label, stage: fn(&mut CiaOptions) -> &mut bool| {
        let checked = Signal::derive(move || *stage(&mut study.read().cia.clone()));
        view! { <Switch label checked on_change=move |on| paper.change(Place::Top, |study| *stage(&mut study.cia) = on) /> }
    };
    view! {
        <section id="presets" class="card" aria-label="What to show">
            <Tabs label="Recorded presets" options=PRESETS.map(|(_, title)| title.into()).into() chosen on_change=choose />
            <div class="row centred" hidden=move || origin().is_none()>
                <label class="inline">"Attacker"<select aria-label="Attacker" on:change=pick>{AttackerKind::ALL[1..].iter().copied().map(option).collect_view()}</select></label>
                <span class="inline" hidden=move || study.read().attacker != AttackerKind::Cia>
                    {stage("Disentangle", |cia| &mut cia.disentangle)}
                    {stage("Weak supervision", |cia| &mut cia.supervise)}
                </span>
                <Tabs
                    label="Pairs" options=vec!["All pairs, as in the paper".into(), "Inner pairs".into()]
                    chosen=Signal::derive(move || Some(usize::from(paper.inner_only.get())))
                    on_change=move |index: usize| paper.inner_only.set(index == 1)
                />
            </div>
            <div class="row centred apart">
                <p class="hint">{origin}</p>
                <button class="small" disabled=move || paper.frame.shown.read().is_none() on:click=move |_| paper.frame.save_report()>"Save the report"</button>
            </div>
            <Status place=Place::Top />
        </section>
    }
}
