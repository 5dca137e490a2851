//! The few controls beside the graphs, with the expert ones folded away.

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::{entry, menu, slider, slider_unless, switch, tabs};
use masquerade_app::components::figures::{count, decimal, large};
use masquerade_app::components::graph::{Drawing, Sketch, Stroke};
use masquerade_app::frame::switcher;
use masquerade_app::protocol::nearby::SHARE;
use masquerade_app::protocol::topology::Ask;
use masquerade_app::setting;
use masquerade_core::{Error, Wiring};
use masquerade_experiment::Recording;
use masquerade_topology::{AttackerKind, Experiment, Ratio};

use super::messages::Message;
use super::state::{Place, use_lab};

#[component]
pub fn Controls() -> impl IntoView {
    view! {
        <aside class="card controls" aria-label="Controls">
            {DefenceControls().into_any()}
            {AttackerChoice().into_any()}
            {TeamChoice().into_any()}
            {ExpertSettings().into_any()}
        </aside>
    }
}

#[component]
fn DefenceControls() -> impl IntoView {
    let lab = use_lab();
    let set_rho = move |rho: f64| {
        lab.try_change(Place::Wiring, |e| {
            rho.to_string().parse().map(|rho0: Ratio| e.defence.rho0 = rho0)
        });
    };
    let keeps_wording = lab.watch(|e| !e.defence.obfuscation);
    let rho = Binding::of(lab.watch(|e| e.defence.rho0.value()), set_rho);
    let most = lab.watch(move |e| lab.frame.most_paraphrases(&e.source).max(e.defence.paraphrases));
    let paraphrases = move || {
        let count = setting!(lab, defence.paraphrases, Place::Paraphrases);
        let (range, count) =
            ((1.0, most.get() as f64, 1.0), count.map(|m| m as f64, |m| m as usize));
        slider_unless(keeps_wording, "Rewordings to choose from (M)", range, count)
    };
    view! {
        <section>
            <h2>"The defence"</h2>
            {slider("How different the decoy is (ρ₀)", SHARE, rho)}
            <Decoy />
            {switch("Plant evidence for phantom edges", setting!(lab, defence.evidence, Place::Paraphrases))}
            {switch("Reword to hide real edges", setting!(lab, defence.obfuscation, Place::Paraphrases))}
            {paraphrases}
            {slider_unless(keeps_wording, "Hiding over faithfulness (λ)", SHARE, setting!(lab, defence.lambda, Place::Paraphrases))}
            <Message place=Place::Paraphrases />
        </section>
    }
}

/// The phantom graph, which is drawn with or without replies.
#[component]
fn Decoy() -> impl IntoView {
    let lab = use_lab();
    let drawing = Memo::new(move |_| {
        let Some(plan) = lab.plan.get() else { return Drawing::default() };
        let stroke = |edge| if plan.edges.contains(edge) { Stroke::Real } else { Stroke::Phantom };
        Drawing {
            edges: plan.decoy.iter().map(|edge| (*edge, stroke(edge))).collect(),
            agents: plan.agents,
        }
    });
    let choices = move || match lab.plan.get()?.k_topo.as_str() {
        "1" => Some("The only decoy".into()),
        digits => Some(format!("One of {} decoys", large(digits))),
    };
    let rho0 = lab.watch(|e| e.defence.rho0);
    let unreachable = move || {
        let highest =
            lab.plan.get().map(|plan| plan.max_rho).filter(|&highest| rho0.get() > highest)?;
        Some(view! {
            <div class="message" role="status">
                <p>{format!("No decoy is that different from this team. It uses the highest possible, {}.", decimal(highest.value()))}</p>
                <button on:click=move |_| lab.change(Place::Wiring, |e| e.defence.rho0 = highest)>{format!("Set ρ₀ to {highest}")}</button>
            </div>
        })
    };
    view! {
        <div class="decoy">
            <Sketch label="The decoy" drawing />
            <div>
                <b>{choices}</b>
                <p>"That counts decoys, not the attacker’s doubt. Higher is not always safer: an exact opposite can be flipped."</p>
                <button class="small" on:click=move |_| lab.change(Place::Wiring, |e| e.seed = e.seed.wrapping_add(1))>"Draw another"</button>
            </div>
        </div>
        {unreachable}
    }
}

#[component]
fn AttackerChoice() -> impl IntoView {
    let lab = use_lab();
    let chosen = lab.watch(|e| e.view.attacker);
    let titles = AttackerKind::ALL.iter().map(|attacker| attacker.title().into()).collect();
    let choice = setting!(lab, view.attacker, Place::Team).among(AttackerKind::ALL.into());
    view! {
        <section>
            <h2>"The attacker on show"</h2>
            {menu("The attacker on show", titles, choice)}
            <p class="hint">{move || chosen.get().about().description}</p>
        </section>
    }
}

#[component]
fn TeamChoice() -> impl IntoView {
    let lab = use_lab();
    let coverage = lab.frame.recording.read_value().coverage;
    let options = vec![count(coverage.runs, "random team"), "Wire your own".into()];
    let chosen = lab.watch(|e| match e.team.wiring {
        Wiring::Edges(_) => (e.team.agents == Experiment::small_team().agents).then_some(1),
        _ => Some(0),
    });
    let small = lab.frame.recording.with_value(|recording| {
        let small = recording.cover(Recording::SMALL_TEAM).0;
        Some(small.model).filter(|model| *model != recording.source().model)
    });
    let other_model = small.map(|model| {
        view! { <p class="hint">{format!("“Wire your own” has four agents, recorded from another model: {model}.")}</p> }
    });
    let choose = move |index: usize| {
        if chosen.get_untracked() != Some(index) {
            lab.use_recorded_team(index == 1);
        }
    };
    view! {
        <section>
            <h2>"The team"</h2>
            {tabs("The team", options, Binding::of(chosen, choose))}
            {other_model}
            {switcher(lab.frame)}
            <Message place=Place::Team />
        </section>
    }
}

#[component]
fn ExpertSettings() -> impl IntoView {
    let lab = use_lab();
    let set_seed = move |text: String| {
        let fault =
            Error::Input(format!("the seed must be a whole number from 0 up, not {text:?}"));
        lab.try_change(Place::Expert, |e| {
            text.trim().parse().map(|seed| e.seed = seed).map_err(|_| fault)
        });
    };
    view! {
        <details>
            <summary>"Expert settings"</summary>
            {entry("The defender’s seed", "text", Binding::of(lab.watch(|e| e.seed.to_string()), set_seed))}
            {switch("Grade the genuine answer, not the exposed one", setting!(lab, defence.pin_answer, Place::Expert))}
            <div class="inline">
                <button class="small" on:click=move |_| lab.frame.ask(Ask::Decoys(lab.frame.experiment.get_untracked().into()))>"Save 1,000 decoys"</button>
                <button class="small" on:click=move |_| lab.replace(Place::Expert, |e| *e = lab.frame.preset())>"Reset everything"</button>
            </div>
            <Message place=Place::Expert />
        </details>
    }
}
