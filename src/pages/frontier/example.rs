//! One team up close: what leaves, what the attacker recovers, and whom it goes after.

use leptos::prelude::*;
use masquerade_app::components::fields::select;
use masquerade_app::components::graph::{Key, Stroke, picture};
use masquerade_app::components::layout::{self, group, panel, paragraph, table};
use masquerade_app::frame::Frame;
use masquerade_topology::DefenceKind;
use masquerade_topology::frontier::{Example, Frontier, Report};

use super::figures::chooser;
use super::{Focus, row_of, tone};

pub fn card(frame: Frame<Frontier>, focus: Focus) -> AnyView {
    // Most changes of setting leave the team on show as it was.
    let on_show = Memo::new(move |_| {
        let report = &frame.shown.get()?.1;
        let (place, row) =
            row_of(report, focus.defence.value.get()).unwrap_or((0, &report.rows[0]));
        let example = report.examples.get(focus.team.value.get()).or(report.examples.last())?;
        let shown = vec![example.shown[0].clone(), example.shown[place].clone()];
        Some((Example { shown, ..example.clone() }, row.defence))
    });
    let body = move || on_show.get().map(|(example, defence)| team(&example, defence));
    frame.draw_if(offer_other_choices, move |_, report| around(body.into_any(), report, focus))
}

fn offer_other_choices(old: &Report, new: &Report) -> bool {
    let [before, after] = [old, new].map(|report| report.rows.iter().map(|row| row.defence));
    old.examples.len() != new.examples.len() || before.ne(after)
}

fn around(body: AnyView, report: &Report, focus: Focus) -> AnyView {
    let Some(last) = report.examples.len().checked_sub(1) else { return ().into_any() };
    let names = (1..=last + 1).map(|number| format!("Team {number}"));
    let choices =
        [chooser("Defence on show", report, focus), select("Team on show", names, focus.team)];
    let hint = "The attacker goes after the agent that most paths pass through in its guess. One team can go either way by luck, and The heist measures what such a pick is worth.";
    layout::card("One team, up close", hint, [group("row", choices), body])
}

/// The example has two sides: undefended, and under `defence`.
fn team(example: &Example, defence: DefenceKind) -> AnyView {
    let names = |agents: &[usize]| {
        agents.iter().map(|&agent| example.agents[agent].as_str()).collect::<Vec<_>>().join(" or ")
    };
    let picture = |tone: &str, title: &str, note: String, edges| {
        panel(tone, title, note, picture(title, &example.agents, edges))
    };
    let recovered = |tone: &str, title: &str, place: usize| {
        let shown = &example.shown[place];
        let hits =
            shown.key_agents.iter().filter(|agent| example.key_agents.contains(agent)).count();
        let outcome = match hits {
            0 => "wrong",
            _ if hits == shown.key_agents.len() => "right",
            _ => "a toss-up",
        };
        let edges = Stroke::of_guesses(&shown.guesses, &example.edges, |_| false);
        picture(tone, title, format!("Goes after {}: {outcome}", names(&shown.key_agents)), edges)
    };
    let real = Stroke::Real.along(&example.edges);
    let panels = vec![
        picture("", "The real wiring", format!("Key agent: {}", names(&example.key_agents)), real),
        recovered("open", "Recovered with no defence", 0),
        recovered(tone(defence), &format!("Recovered under {}", defence.title()), 1),
    ];

    let [open, shown] = [0, 1].map(|place| &example.shown[place]);
    let or_dash = |text: &str| if text.is_empty() { "–".into() } else { text.replace('\n', " ") };
    let said = (0..example.agents.len()).map(|at| {
        vec![example.agents[at].clone(), or_dash(&open.texts[at]), or_dash(&shown.texts[at])]
    });
    let answers = [open, shown].map(|side| or_dash(side.answer.as_deref().unwrap_or_default()));
    let rows = said.chain([[vec!["The answer".into()], answers.into()].concat()]);
    view! {
        {group("panels", panels)}
        <div class="legend"><Key stroke=Stroke::Found meaning="Found" /><Key stroke=Stroke::Missed meaning="Missed" /><Key stroke=Stroke::Wrong meaning="Wrong guess" /></div>
        {paragraph("query said", example.question.clone())}
        <div class="spoken">{table("What each agent said", &["Agent", "What it really said", "What leaves the system"], rows)}</div>
        {paragraph("hint", defence.about().description)}
    }
    .into_any()
}
