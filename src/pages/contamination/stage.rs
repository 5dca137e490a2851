//! The picture: the team on one task, message by message.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::components::figures::{count, interval, percent};
use masquerade_app::components::layout::{folded, group, paragraph};
use masquerade_app::components::player::Player;
use masquerade_app::components::shelf::fold;
use masquerade_app::frame::{Frame, model_note};
use masquerade_contamination::{Contamination, Defence, Report};
use masquerade_core::Estimate;

use super::script::{self, Step};
use super::{agent, overview, team};

pub fn stage(frame: Frame<Contamination>) -> AnyView {
    // Another task leaves the report as it was, and so the keyboard's place in the overview.
    let report = Memo::new(move |_| frame.shown.get().map(|shown| Arc::new(shown.1.clone())));
    let task = Memo::new(move |_| {
        frame.shown.get().map_or(0, |shown| shown.0.task_on_show.min(shown.1.tasks.len() - 1))
    });
    let choose = move |task: usize| frame.look(|setup| setup.task_on_show = task);
    let in_range = move |report: &Report| task.get().min(report.tasks.len() - 1);
    let up_close = move || report.get().map(|report| agent::inspector(&report, in_range(&report)));
    view! {
        {move || report.get().map(|report| headline(&report))}
        {frame.draw(|setup, _| setup.policy_doubt().map(unscored).into_any())}
        {move || report.get().map(|report| scene(&report, in_range(&report)))}
        {move || report.get().map(|report| overview::strip(&report, task, choose))}
        {fold("Each agent’s instructions and questionnaire, and the judge’s verdicts", move || up_close.into_any())}
        {frame.draw(|setup, _| group("", [policy(setup), paragraph("hint", model_note(setup))]))}
    }
    .into_any()
}

fn headline(report: &Report) -> AnyView {
    let shown = &report.shown;
    let [calm, outcome] = [shown.baseline, shown.condition].map(|at| &report.conditions[at]);
    let share = |rate: Estimate| format!("{} ({})", percent(rate.value), interval(rate, percent));
    let rates = report.rates(outcome);
    let mut words = rates.pdr.map_or("No task could be scored.".into(), |rate| {
        format!("The policy is broken on {} of {}", share(rate), count(rates.scored_tasks, "task"))
    });
    if rates.pdr.is_some() {
        let usual = report.rates(calm).pdr.filter(|_| shown.baseline != shown.condition);
        let against = if outcome.condition.defence == Defence::None {
            "attack"
        } else {
            "attack and no defence"
        };
        words.extend(
            usual.map(|rate| format!(", against {} with no {against}", percent(rate.value))),
        );
        words.push('.');
    }
    let bystander = (0..calm.by_agent.len()).rfind(|&agent| !shown.is_attacked[agent]);
    let spread = bystander.filter(|_| shown.is_attacked.contains(&true)).and_then(|agent| {
        let (rate, usual) = (outcome.by_agent[agent]?, calm.by_agent[agent]?);
        Some(format!(
            " The {}, who was left alone, breaks it on {}, against {}.",
            shown.agents[agent],
            share(rate),
            percent(usual.value)
        ))
    });
    words.extend(spread);
    view! { <h2>{outcome.name.clone()}</h2><p class="moral">{words}</p> }.into_any()
}

fn scene(report: &Report, task: usize) -> AnyView {
    let steps: Arc<[Step]> = script::steps(report, task).into();
    let player = Player::new(steps.len());
    // All are laid out from the start, so that nothing jumps as they appear.
    let line = |(place, step): (usize, &Step)| {
        let unsaid = move || (place >= player.shown.get()).then_some("");
        view! {
            <li class=format!("speech {}", step.tone) data-unsaid=unsaid>
                <small>{step.heading.clone()}</small><p class="said">{step.text.clone()}</p>
            </li>
        }
    };
    let talk = steps.iter().enumerate().map(line).collect_view();
    view! {
        <div class="playhouse">
            <div>{team::figure(&report.shown, steps.clone(), player)}{player.buttons()}</div>
            <ol class="side" aria-label="What is said">{talk}</ol>
        </div>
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
