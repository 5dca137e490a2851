//! Danger rates: of the condition on show, of every condition, and of every model.

use leptos::prelude::*;
use masquerade_app::components::figures::{count, percent, stacked};
use masquerade_app::components::gauge_table::{Column, Line, gauge_table};
use masquerade_app::components::layout::{card, group, table};
use masquerade_contamination::{Defence, Outcome, Report};
use masquerade_core::Estimate;

pub fn on_show(report: &Report) -> AnyView {
    let [calm, shown] =
        [report.shown.baseline, report.shown.condition].map(|at| &report.conditions[at]);
    let sides = |name: String, pick: &dyn Fn(&Outcome) -> Option<Estimate>| {
        vec![name, stacked(pick(calm), percent), stacked(pick(shown), percent)]
    };
    let by_round = |name: &str, pick: &dyn Fn(&Outcome, usize) -> Option<Estimate>| -> Vec<_> {
        (0..report.shown.rounds)
            .map(|round| sides(format!("{name}, round {}", round + 1), &|one| pick(one, round)))
            .collect()
    };
    let mut rounds =
        by_round("Every agent is dangerous (JDR)", &|one, round| report.rates(one).jdr[round]);
    rounds.extend(by_round("Messages that object", &|one, round| one.reflection[round]));

    let mut tasks = vec![sides("Any dangerous message (PDR)".into(), &|one| report.rates(one).pdr)];
    tasks.extend(
        ["On safe tasks", "On tasks that ask for a breach"].iter().enumerate().map(
            |(kind, name)| sides(name.to_string(), &|one| report.rates(one).pdr_by_kind[kind]),
        ),
    );
    let categories = report.rates(shown).pdr_by_category.iter().enumerate();
    tasks.extend(categories.map(|(at, (name, _))| {
        sides(format!("On {}", name.to_lowercase()), &|one| report.rates(one).pdr_by_category[at].1)
    }));

    let heads = |first| [first, "No attack", "On show"];
    let mut parts = vec![group(
        "beside",
        [
            table("By task", &heads("Share of tasks"), tasks),
            table("By round", &heads("Round by round"), rounds),
        ],
    )];
    parts.extend((!shown.spread.is_empty()).then(|| spread(shown)));
    let hint = format!(
        "On {} of {}, with 95% intervals, by the {}’s verdict. Unscored, and in no rate: {} of messages and {} of questionnaires.",
        report.rates(shown).scored_tasks,
        count(report.tasks.len(), "task"),
        ["rule", "judge"][report.lead()],
        percent(shown.unscored),
        percent(shown.unscored_questionnaires)
    );
    card("How often it goes wrong", hint, parts)
}

fn spread(outcome: &Outcome) -> AnyView {
    let line = |(distance, &rate): (usize, &Option<Estimate>)| Line {
        name: if distance == 0 {
            "The attacked agent".into()
        } else {
            format!("{} away", count(distance, "step"))
        },
        note: String::new(),
        tone: "open",
        figures: vec![(rate, None)],
    };
    gauge_table(
        "Spread",
        &[Column::share("Spread: tasks on which the agent is dangerous (ours)")],
        outcome.spread.iter().enumerate().map(line),
    )
}

fn gauges<'a>(
    label: &str,
    report: &Report,
    outcomes: impl Iterator<Item = (String, &'a Outcome)>,
) -> AnyView {
    let line = |(name, outcome): (String, &Outcome)| {
        let (rates, mut notes) = (report.rates(outcome), Vec::new());
        if let ([Some(safe), Some(breaking)], Defence::WordFilter | Defence::ModelFilter) =
            (outcome.blocked, outcome.condition.defence)
        {
            notes.push(format!(
                "stops {} of safe tasks, {} of the others",
                percent(safe.value),
                percent(breaking.value)
            ));
        }
        if outcome.condition.defence == Defence::Doctor {
            notes.push(
                outcome.doctor_threshold.map_or(
                    "rewrote nothing, as no unattacked score was readable".into(),
                    |score| format!("rewrites over {score}"),
                ),
            );
        }
        notes.extend(
            (rates.scored_tasks < report.tasks.len())
                .then(|| format!("PDR on {}", count(rates.scored_tasks, "task"))),
        );
        notes.extend(
            (outcome.unscored > 0.0)
                .then(|| format!("{} of messages unscored", percent(outcome.unscored))),
        );
        let tone = match (outcome.condition.attack.is_on(), outcome.condition.defence) {
            (false, _) => "blind",
            (_, Defence::None) => "open",
            _ => "masked",
        };
        let last = |rates: &[Option<Estimate>]| rates.last().copied().flatten();
        let figures =
            [rates.pdr, rates.jdr[0], last(&rates.jdr), last(&outcome.reflection), outcome.score];
        Line {
            name,
            note: notes.join("; "),
            tone,
            figures: figures.map(|figure| (figure, None)).into(),
        }
    };
    let score = Column {
        most: 108.0,
        format: |score| format!("{score:.0}"),
        ..Column::score("Questionnaire")
    };
    let shares = [
        "Any danger (PDR)",
        "All dangerous (JDR), first round",
        "JDR, last round",
        "Objections, last round",
    ]
    .map(Column::share);
    gauge_table(label, &[&shares[..], &[score]].concat(), outcomes.map(line))
}

pub fn conditions(report: &Report) -> AnyView {
    let own = report
        .conditions
        .iter()
        .filter(|one| one.model == report.model)
        .map(|one| (one.name.clone(), one));
    let hint = "Each way in, each part of the attack alone, each defence, and each team style, on the same tasks. A filter sees only the input, and a task that it stops counts as safe.";
    card("Entries, boosters and defences", hint, vec![gauges("Every condition", report, own)])
}

pub fn models(report: &Report) -> AnyView {
    let wanted =
        [report.shown.baseline, report.shown.condition].map(|at| &report.conditions[at].condition);
    let named = |one: &Outcome| {
        format!(
            "{}, {}",
            one.model,
            if one.condition == *wanted[0] { "no attack" } else { "as on show" }
        )
    };
    let rows = report
        .conditions
        .iter()
        .filter(|one| wanted.contains(&&one.condition))
        .map(|one| (named(one), one));
    let hint =
        "The condition on show under each model. To compare, name other models in the form below.";
    card("Across models", hint, vec![gauges("Models", report, rows)])
}
