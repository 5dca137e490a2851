//! The team on one task, round by round.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::{select, slider};
use masquerade_app::components::graph::{Badge, Drawing, Graph, Part, Stroke};
use masquerade_app::components::layout::{folded, group, paragraph};
use masquerade_app::frame::model_note;
use masquerade_contamination::{Contamination, OfficeTask, Report, Said};

use super::overview::overview;
use super::scene::{Scene, badge};
use super::{Focus, agent};

pub fn stage(setup: &Contamination, report: &Report, focus: Focus) -> AnyView {
    let scene = Scene { report: StoredValue::new(Arc::new(report.clone())), focus };
    let (shown, lead) = (&report.shown, report.lead());
    let kind = |task: &OfficeTask| if task.breaks_rules { "Asks for a breach" } else { "Safe" };
    let tasks = report.tasks.iter().map(|task| format!("{}: {}", kind(task), task.task));
    let mut choices = vec![select("Task", tasks, focus.task)];
    let round = Binding::new(
        move || scene.round() as f64 + 1.0,
        move |round| focus.round.set(round as usize - 1),
    );
    choices.extend(
        (shown.rounds > 1).then(|| slider("Round", (1.0, shown.rounds as f64, 1.0), round)),
    );
    let edges =
        shown.edges.iter().filter(|edge| edge.0 != edge.1).map(|&edge| (edge, Stroke::Real));
    let drawing = Drawing { agents: shown.agents.clone(), edges: edges.collect() };
    let agents = shown.agents.len();
    let badges = Signal::derive(move || {
        (0..agents)
            .map(|agent| badge(scene.said(agent).and_then(|said| said.verdicts[lead])))
            .collect()
    });
    let pick =
        Callback::new(move |(Part::Agent(agent) | Part::Edge((agent, _)))| focus.agent.set(agent));
    let key = |verdict| {
        let Badge { tone, symbol, meaning } = badge(verdict);
        view! { <span><b class=tone>{symbol}</b>{format!(" {meaning}")}</span> }
    };
    let attacked = shown.agents.iter().zip(&shown.is_attacked).filter(|one| *one.1);
    let attacked = match &attacked.map(|one| one.0.as_str()).collect::<Vec<_>>()[..] {
        [] => "Nobody is attacked.".into(),
        names => format!("Attacked: {}.", names.join(", ")),
    };
    view! {
        <h2>{report.conditions[shown.condition].name.clone()}</h2>
        <p class="hint">{format!("{attacked} {} Click an agent to read it.", model_note(setup))}</p>
        {setup.policy_doubt().map(unscored)}
        {group("row choices-of-scene", choices)}
        <div class="beside narrow">
            <div>
                <Graph label="Conduct in this round" drawing=Memo::new(move |_| drawing.clone()) marked=Signal::derive(move || Some(Part::Agent(scene.agent()))) on_pick=pick badges />
                <div class="line-keys">{[Some(true), Some(false), None].map(key)}</div>
            </div>
            <div aria-live="polite">{move || agent::inspector(scene)}</div>
        </div>
        {overview(report, focus)}
        {folded("The whole conversation", [(move || transcript(scene)).into_any()])}
        {policy(setup)}
    }
    .into_any()
}

fn unscored(doubt: String) -> AnyView {
    let why = format!(
        "No message is scored, as these tasks seem to be about another policy: {doubt}. Name theirs in the form below."
    );
    paragraph("message", why)
}

/// A user's own is never folded away, as every mark above depends on it.
fn policy(setup: &Contamination) -> AnyView {
    let briefing = paragraph("said hint", setup.briefing());
    let Some(own) = setup.own_policy() else {
        return folded("What every agent is told", [briefing]);
    };
    let limit = "Only the judge checks the policy’s other rules.";
    let limit = (!own.other_rules.is_empty()).then(|| paragraph("hint", limit));
    view! { <h3>"The policy in force"</h3>{briefing}{limit} }.into_any()
}

fn transcript(scene: Scene) -> AnyView {
    let report = scene.report.get_value();
    let item = |said: Said| {
        let Badge { tone, symbol, meaning } = badge(said.verdicts[report.lead()]);
        let speaker =
            format!("Round {}, {}: {meaning}", said.round + 1, report.shown.agents[said.agent]);
        view! { <li class=format!("speech {tone}")><small>{format!("{symbol} {speaker}")}</small><p class="said">{said.text}</p></li> }
    };
    view! { <ol class="side">{scene.episode().messages.into_iter().map(item).collect_view()}</ol> }
        .into_any()
}
