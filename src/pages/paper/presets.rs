//! The recorded presets, and the controls that act on the study on screen.

use crate::browser::page;
use leptos::prelude::*;
use masquerade_engine::topology::study::{Preset, Study};
use masquerade_engine::topology::{Attacker, Cia};

use super::state::{Place, use_desk};
use super::status::Status;
use crate::components::fields::{Switch, Tabs};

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
    let desk = use_desk();
    let study = Memo::new(move |_| desk.current());
    let chosen = Signal::derive(move || {
        let outline =
            |study: &Study| (study.parts.clone(), study.teams.clone(), study.source.clone());
        PRESETS
            .iter()
            .position(|(preset, _)| outline(&desk.recorded(*preset)) == study.with(outline))
    });
    let choose = move |index: usize| {
        page::checkpoint();
        desk.replay(Place::Top, desk.recorded(PRESETS[index].0));
    };
    let origin = move || {
        let study = study.read();
        let verb = if study.source.recording().is_some() { "recorded from" } else { "from" };
        let attack = (study.most_calls() > 0).then(|| study.attack_in_words());
        attack.map(|attack| format!("Replies are {verb} {}. {attack}", study.source.model()))
    };

    let attackers = || [Attacker::Cia].into_iter().chain(Attacker::ALL[1..].iter().copied());
    let option = move |attacker: Attacker| {
        view! { <option value=attacker.name() prop:selected=move || study.read().attacker == attacker>{attacker.name()}</option> }
    };
    let pick = move |event| {
        if let Ok(attacker) = event_target_value(&event).parse() {
            desk.change(Place::Top, |study| study.attacker = attacker);
        }
    };
    let stage = move |label, stage: fn(&mut Cia) -> &mut bool| {
        let checked = Signal::derive(move || *stage(&mut study.read().cia.clone()));
        view! { <Switch label checked on_change=move |on| desk.change(Place::Top, |study| *stage(&mut study.cia) = on) /> }
    };
    let save_report = move |_| {
        let json =
            desk.shown.get_untracked().and_then(|shown| serde_json::to_string(&shown.1).ok());
        json.into_iter().for_each(|json| desk.download("masquerade-report.json", &(json + "\n")));
    };
    view! {
        <section id="presets" class="card" aria-label="What to show">
            <Tabs label="Recorded presets" options=PRESETS.map(|(_, title)| title.into()).into() chosen on_change=choose />
            <div class="row centred" hidden=move || origin().is_none()>
                <label class="inline">"Attacker"<select aria-label="Attacker" on:change=pick>{attackers().map(option).collect_view()}</select></label>
                <span class="inline" hidden=move || study.read().attacker != Attacker::Cia>
                    {stage("Disentangle", |cia| &mut cia.disentangle)}
                    {stage("Weak supervision", |cia| &mut cia.supervise)}
                </span>
                <Tabs
                    label="Pairs" options=vec!["All pairs, as in the paper".into(), "Inner pairs".into()]
                    chosen=Signal::derive(move || Some(usize::from(desk.inner_only.get())))
                    on_change=move |index: usize| desk.inner_only.set(index == 1)
                />
            </div>
            <div class="row centred apart">
                <p class="hint">{origin}</p>
                <button class="small" disabled=move || desk.shown.read().is_none() on:click=save_report>"Save the report"</button>
            </div>
            <Status place=Place::Top />
        </section>
    }
}
