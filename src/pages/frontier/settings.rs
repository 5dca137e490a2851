//! The frontier's controls.

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::columns::sheet_file;
use masquerade_app::components::fields::{button, number, slider, switch};
use masquerade_app::components::layout::{card, group};
use masquerade_app::frame::{self, Frame};
use masquerade_app::protocol::nearby::SHARE;
use masquerade_app::setting;
use masquerade_experiment::Lab;
use masquerade_files::{Sheet, TaskFile};
use masquerade_models::Role;
use masquerade_topology::frontier::Frontier;
use masquerade_topology::{MirageOptions, Ratio, Tasks};

use super::presets::Preset;

pub fn defences(frame: Frame<Frontier>) -> AnyView {
    let set_rho = move |value: f64| {
        let ratio = value.to_string().parse::<Ratio>();
        ratio
            .into_iter()
            .for_each(|rho| frame.change(|frontier| frontier.experiment.defence.rho0 = rho));
    };
    // Shadow runs its decoy, and only the small team has every wiring recorded.
    let can_redraw = frame.watch(|f| f.queries > 1 || f.source().recording().is_none());
    let redraw = move || frame.change(|f| f.experiment.seed = f.experiment.seed.wrapping_add(1));
    let rho = Binding::of(frame.watch(|f| f.experiment.defence.rho0.value()), set_rho);
    let most = frame.watch(move |f| {
        let is_pooled = f.queries > 1 && f.source().recording().is_some();
        let usual = MirageOptions::default().paraphrases;
        let most = if is_pooled { usual } else { frame.most_paraphrases(f.source()) };
        most.max(f.experiment.defence.paraphrases)
    });
    let paraphrases = move || {
        let count = setting!(frame, experiment.defence.paraphrases);
        let range = (1.0, most.get() as f64, 1.0);
        slider("Rewordings to choose from (M)", range, count.map(|m| m as f64, |m| m as usize))
    };
    let lambda = setting!(frame, experiment.defence.lambda);
    let mirage = [
        slider("How different the decoy is (ρ₀)", SHARE, rho),
        paraphrases.into_any(),
        slider("Hiding over faithfulness (λ)", SHARE, lambda),
        (move || can_redraw.get().then(|| button("Draw other decoys", redraw))).into_any(),
    ];
    let veil = [
        switch(
            "Draw the decoy without looking at the real wiring",
            setting!(frame, cures.blind_decoy),
        ),
        switch("Choose rewordings against shared phrases", setting!(frame, cures.by_phrases)),
        switch("Quote along every edge of the decoy", setting!(frame, cures.quotes)),
        switch("Keep one sentence of each agent", setting!(frame, cures.one_sentence)),
    ];
    let hint = "The switches are Veil’s four changes to MIRAGE. With all of them off, Veil’s trace is MIRAGE’s.";
    let controls = group("beside", [group("side", mirage), group("side", veil)]);
    let is_fixed =
        frame.watch(|f| !Preset::nearest(f).is_tunable() && f.source().recording().is_some());
    view! { <div hidden=is_fixed>{card("Tune the defences", hint, [controls])}</div> }.into_any()
}

pub fn live(frame: Frame<Frontier>) -> AnyView {
    frame.on_answer(move |TaskFile { tasks, warnings }| {
        frame.change(|frontier| {
            (frontier.skipped_tasks, frontier.queries) = (0, frontier.queries.min(tasks.len()));
            frontier.experiment.use_tasks(Tasks::Own(tasks));
        });
        frame.report_skipped(&warnings);
    });
    let set_queries = move |queries: usize| {
        frame.change(|frontier| {
            if matches!(frontier.experiment.tasks, Tasks::BuiltIn(count) if count < frontier.skipped_tasks + queries) {
                frontier.experiment.tasks = Tasks::BuiltIn(Tasks::BUILT_IN);
            }
            frontier.queries = queries;
        })
    };
    let fields = vec![
        number("Teams", setting!(frame, teams)),
        number("Queries to each", Binding::of(frame.watch(|f| f.queries), set_queries)),
        number("Rewordings", setting!(frame, experiment.defence.paraphrases)),
        number("Tokens a reply", setting!(frame, experiment.max_tokens)),
        sheet_file("Use your own tasks", Sheet::Tasks, move |file| {
            frame.upload(&file).into_iter().for_each(|file| frame.ask(file))
        }),
    ];
    let hint = "These settings need a live model. Pool up to 100 queries, with a task file that has as many.";
    frame::live_form(frame, hint, &[Role::Paraphraser], group("row", fields))
}
