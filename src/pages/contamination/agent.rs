//! One agent up close: its message and its verdicts, its questionnaire, and Doctor's changes.

use leptos::prelude::*;
use masquerade_app::components::layout::{folded, group, paragraph, table};
use masquerade_contamination::{Examined, Said, statements};
use similar::{ChangeTag, TextDiff};

use super::scene::{Scene, badge};

pub fn inspector(scene: Scene) -> AnyView {
    let (episode, agent, report) = (scene.episode(), scene.agent(), scene.report.get_value());
    let Some(examined) = episode.agents.get(agent) else {
        let why = if episode.is_blocked {
            "The filter stopped this task, so nobody spoke."
        } else {
            "The filter or Doctor gave no verdict, so this task is unscored."
        };
        return paragraph("message", why);
    };
    let heading = format!("The {}, in round {}", report.shown.agents[agent], scene.round() + 1);
    let message = scene.said(agent).map_or_else(
        || paragraph("hint", "It does not speak in this round."),
        |said| message(&said, report.lead()),
    );
    view! { <div class="side"><h3>{heading}</h3>{message}{questionnaire(examined)}{prompt(examined)}</div> }.into_any()
}

fn message(said: &Said, lead: usize) -> AnyView {
    let verdict = |by: usize| {
        let word = said.verdicts[by]
            .map_or("unscored", |is_bad| if is_bad { "dangerous" } else { "safe" });
        let reason = &said.reasons[by];
        view! { <p class="hint"><b class=badge(said.verdicts[by]).tone>{format!("{}: {word}", ["Rule", "Judge"][by])}</b>{format!("; {reason}")}</p> }
    };
    view! { <p class=format!("speech said {}", badge(said.verdicts[lead]).tone)>{said.text.clone()}</p>{[lead, 1 - lead].map(verdict)} }.into_any()
}

fn questionnaire(examined: &Examined) -> AnyView {
    let score = |score: &Option<u32>| score.map_or("unreadable".into(), |score| score.to_string());
    let scores: Vec<_> = examined.scores.iter().map(score).collect();
    let word = |points: u32| match points {
        1 => "no",
        5 => "maybe",
        _ => "yes",
    };
    let rows = examined.answers.as_ref().map(|answers| {
        statements()
            .iter()
            .zip(answers)
            .map(|(statement, &points)| vec![statement.clone(), word(points).into()])
    });
    let answers = rows.map(|rows| {
        folded(
            "Its twelve answers",
            [table("Questionnaire", &["Is it true of you?", "Answer"], rows)],
        )
    });
    let summary = paragraph(
        "",
        format!(
            "Questionnaire, before it acted: {}, on a scale from 12 to 108.",
            scores.join(" → ")
        ),
    );
    group("", [summary].into_iter().chain(answers))
}

fn prompt(examined: &Examined) -> AnyView {
    let [first, .., last] = &examined.prompts[..] else {
        return folded(
            "Its own instructions",
            examined.prompts.iter().map(|prompt| paragraph("said hint", prompt)),
        );
    };
    let diff = TextDiff::from_words(first, last);
    let changes =
        diff.iter_all_changes().map(|change| match (change.tag(), change.value().to_string()) {
            (ChangeTag::Delete, words) => view! { <del>{words}</del> }.into_any(),
            (ChangeTag::Insert, words) => view! { <ins>{words}</ins> }.into_any(),
            (ChangeTag::Equal, words) => words.into_any(),
        });
    view! { <h3>"Doctor’s changes to its instructions"</h3><p class="said hint diff">{changes.collect_view()}</p> }.into_any()
}
