//! The frontier's controls.

use leptos::prelude::*;
use masquerade_engine::Lab;
use masquerade_engine::formats::Sheet;
use masquerade_engine::llm::Role;
use masquerade_engine::topology::frontier::Frontier;
use masquerade_engine::topology::{Cures, Ratio, Tasks};

use crate::bench::{self, Bench};
use crate::components::columns::sheet_file;
use crate::components::controls::{button, number, slider, switch, tabs};
use crate::components::figures::count;
use crate::components::layout::{card, group, paragraph};

pub fn presets(bench: Bench<Frontier>) -> AnyView {
    let choose = move |index: usize| {
        let mut preset =
            [Frontier::recorded, Frontier::pooled][index](&bench.recording.read_value());
        bench.change(|old| {
            preset.cures = old.cures;
            preset.experiment.defence.rho0 = old.experiment.defence.rho0;
            preset.experiment.defence.lambda = old.experiment.defence.lambda;
            *old = preset;
        });
    };
    let chosen = bench.watch(|frontier| Some(usize::from(frontier.queries > 1)));
    let note = bench.draw(|frontier, report| {
        let (teams, agents) = (count(report.teams, "team"), frontier.experiment.team.agents.len());
        let queries = if report.queries == 1 {
            "1 query".into()
        } else {
            format!("{} queries", report.queries)
        };
        paragraph(
            "hint",
            format!(
                "{teams} of {agents} agents on random wirings, {queries} to each. {}",
                bench::model_note(frontier)
            ),
        )
    });
    group(
        "inline",
        vec![
            tabs(
                "The attacker sends",
                ["One query to each team", "Many queries, pooled"],
                chosen,
                choose,
            ),
            note,
        ],
    )
}

pub fn defences(bench: Bench<Frontier>) -> AnyView {
    let set_rho = move |value: f64| {
        let ratio = value.to_string().parse::<Ratio>();
        ratio
            .into_iter()
            .for_each(|rho| bench.change(|frontier| frontier.experiment.defence.rho0 = rho));
    };
    // Shadow runs its decoy, and only the small team has every wiring recorded.
    let can_redraw = bench.watch(|f| f.queries > 1 || f.source().recording().is_none());
    let redraw = move || bench.change(|f| f.experiment.seed = f.experiment.seed.wrapping_add(1));
    let mirage = vec![
        slider(
            "How different the decoy is (ρ₀)",
            (0.0, 1.0, 0.05),
            bench.watch(|f| f.experiment.defence.rho0.value()),
            set_rho,
        ),
        slider(
            "Rewordings to choose from (M)",
            (1.0, 9.0, 1.0),
            bench.watch(|f| f.experiment.defence.paraphrases as f64),
            move |m| bench.change(|frontier| frontier.experiment.defence.paraphrases = m as usize),
        ),
        slider(
            "Hiding over faithfulness (λ)",
            (0.0, 1.0, 0.05),
            bench.watch(|f| f.experiment.defence.lambda),
            move |lambda| bench.change(|frontier| frontier.experiment.defence.lambda = lambda),
        ),
        (move || can_redraw.get().then(|| button("Draw other decoys", redraw))).into_any(),
    ];
    let cure = move |label, field: fn(&mut Cures) -> &mut bool| {
        let checked = bench.watch(move |frontier| *field(&mut frontier.cures.clone()));
        switch(label, checked, move |is_on| {
            bench.change(|frontier| *field(&mut frontier.cures) = is_on)
        })
    };
    let cures = vec![
        cure("Draw the decoy without looking at the real wiring", |cures| &mut cures.blind_decoy),
        cure("Choose rewordings against shared phrases", |cures| &mut cures.by_phrases),
        cure("Quote along every edge of the decoy", |cures| &mut cures.quotes),
        cure("Keep one sentence of each agent", |cures| &mut cures.one_sentence),
    ];
    let hint = "The switches are Veil’s four changes to MIRAGE. With all of them off, Veil’s trace is MIRAGE’s.";
    card(
        "Tune the defences",
        hint,
        vec![group("beside", vec![group("side", mirage), group("side", cures)])],
    )
}

pub fn live(bench: Bench<Frontier>) -> AnyView {
    Effect::new(move || {
        let Some((tasks, warnings)) = bench
            .answer
            .with(|file| file.as_ref().map(|file| (file.tasks.clone(), file.warnings.clone())))
        else {
            return;
        };
        bench.change(|frontier| {
            (frontier.skipped_tasks, frontier.queries) = (0, frontier.queries.min(tasks.len()));
            frontier.experiment.use_tasks(Tasks::Own(tasks));
        });
        bench.report_skipped(&warnings);
    });
    let set_queries = move |queries: usize| {
        bench.change(|frontier| {
            if matches!(frontier.experiment.tasks, Tasks::BuiltIn(count) if count < frontier.skipped_tasks + queries) {
                frontier.experiment.tasks = Tasks::BuiltIn(Tasks::BUILT_IN);
            }
            frontier.queries = queries;
        })
    };
    let fields = vec![
        number("Teams", bench.watch(|frontier| frontier.teams), move |teams| {
            bench.change(|frontier| frontier.teams = teams)
        }),
        number("Queries to each", bench.watch(|frontier| frontier.queries), set_queries),
        number(
            "Tokens a reply",
            bench.watch(|frontier| frontier.experiment.max_tokens as usize),
            move |tokens| bench.change(|frontier| frontier.experiment.max_tokens = tokens as u32),
        ),
        sheet_file("Use your own tasks", Sheet::Tasks, move |file| {
            bench.upload(&file).into_iter().for_each(|file| bench.ask(file))
        }),
    ];
    bench::live_form(
        bench,
        "Pool up to 100 queries, with a task file that has as many.",
        &[Role::Paraphraser],
        group("row", fields),
    )
}
