//! The user's own agents: from a file of outcomes, or calibrated live.

use leptos::prelude::*;
use masquerade_app::protocol::routing::Ask;
use masquerade_engine::Lab;
use masquerade_engine::formats::{Outcomes, TaskFile};
use masquerade_engine::routing::{Agents, Routing};

use crate::bench::{self, Bench};
use crate::components::controls::{button, file, lines, number};
use crate::components::figures::count;
use crate::components::layout::{card, group, paragraph};

/// A first live calibration should be cheap; the field below raises it.
pub const FIRST_TASKS: usize = 100;

pub fn use_outcomes(bench: Bench<Routing>, outcomes: Outcomes) {
    bench.change(|routing| routing.use_agents(Agents::Outcomes(outcomes)));
}

pub fn use_tasks(bench: Bench<Routing>, file: TaskFile, most: usize) {
    let mut tasks = file.tasks;
    tasks.truncate(most);
    bench.change(|routing| {
        let (models, prompts) = match &routing.agents {
            Agents::Live { models, prompts, .. } => (models.clone(), prompts.clone()),
            _ => (Vec::new(), vec!["Answer at once.".into(), "Work it out step by step.".into()]),
        };
        routing.use_agents(Agents::Live { tasks, models, prompts });
    });
    bench.report_skipped(&file.warnings);
}

pub fn outcomes(bench: Bench<Routing>) -> AnyView {
    let restore =
        move || bench.change(|routing| *routing = Routing::recorded(&bench.recording.read_value()));
    let actions = vec![
        file("Open an outcomes file", move |file| {
            bench.upload(&file).into_iter().for_each(|file| bench.ask(Ask::Outcomes(file)))
        }),
        button("Export the operator", move || bench.ask(Ask::Operator)),
        button("Back to the shipped agents", restore),
    ];
    let hint = "An outcomes file is CSV with a question column, and for each agent a column of 1, 0 or empty. It is embedded and fitted in this tab. \
        The operator is JSON, which masquerade route can use.";
    card("Your own agents", hint, vec![group("row", actions)])
}

pub fn live(bench: Bench<Routing>, most_tasks: RwSignal<usize>) -> AnyView {
    let listed = move |label,
                       pick: for<'a> fn(
        &'a mut Vec<String>,
        &'a mut Vec<String>,
    ) -> &'a mut Vec<String>| {
        let value = bench.watch(move |routing| match &routing.agents {
            Agents::Live { models, prompts, .. } => {
                pick(&mut models.clone(), &mut prompts.clone()).clone()
            }
            _ => Vec::new(),
        });
        lines(label, value, move |list| {
            bench.change(|routing| {
                if let Agents::Live { models, prompts, .. } = &mut routing.agents {
                    *pick(models, prompts) = list;
                }
            })
        })
    };
    let tasks = bench.watch(|routing| match &routing.agents {
        Agents::Live { tasks, .. } => Some(tasks.len()),
        _ => None,
    });
    let agents = move || {
        let fields = vec![
            listed("Models, one a line; none for the one below", |models, _| models),
            listed("Prompts, one a line", |_, prompts| prompts),
        ];
        let note = paragraph(
            "hint",
            format!(
                "Each model with each prompt is one agent, and sits {}.",
                count(tasks.get()?, "task")
            ),
        );
        Some(group("", vec![group("row", fields), note]))
    };
    let fields = vec![
        number("Tasks to take", Memo::new(move |_| most_tasks.get()), move |most| {
            most_tasks.set(most.max(1))
        }),
        file("Calibrate on a task file", move |file| {
            bench.upload(&file).into_iter().for_each(|file| bench.ask(Ask::Tasks(file)))
        }),
        number(
            "Tokens for the router’s reply",
            bench.watch(|r| r.router_tokens as usize),
            move |tokens| bench.change(|r| r.router_tokens = tokens as u32),
        ),
        number("Tokens for an agent’s", bench.watch(|r| r.max_tokens as usize), move |tokens| {
            bench.change(|r| r.max_tokens = tokens as u32)
        }),
    ];
    let hint = "Your model plays the text router. With a task file, such as MMLU’s or BBH’s, your models and prompts become the agents too.";
    bench::live_form(bench, hint, group("", vec![group("row", fields), agents.into_any()]))
}
