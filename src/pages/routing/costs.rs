//! How well, and how fast, each router routes.

use leptos::prelude::*;
use masquerade_app::protocol::routing::{Ask, TIMED_QUERIES, Timings};
use masquerade_engine::routing::{Accuracy, Report, Router, Routing};

use super::{Desk, curves, tone};
use crate::bench::Bench;
use crate::components::controls::{button, number, slider};
use crate::components::figures::{count, grouped, percent};
use crate::components::gauge_table::{Column, Line, gauge_table};
use crate::components::layout::{card, group, paragraph, table};

/// The paper's, in milliseconds.
const PUBLISHED: [(Router, f64); 2] = [(Router::Text, 428.0), (Router::Antap, 27.0)];

pub fn accuracy(bench: Bench<Routing>) -> AnyView {
    let settings = vec![
        number("Weakest agents to use", bench.watch(|r| r.pool_size), move |size| {
            bench.change(|r| r.pool_size = size)
        }),
        number("Filler words in each description", bench.watch(|r| r.padding), move |words| {
            bench.change(|r| r.padding = words)
        }),
        slider(
            "ANTAP abstains under this lead (ours)",
            (0.0, 0.3, 0.01),
            bench.watch(|r| r.margin),
            move |margin| bench.change(|r| r.margin = margin),
        ),
    ];
    let results = bench.draw(|_, report| {
        let gauges = gauge_table(
            "Accuracy",
            &[Column::share("Questions answered right")],
            report.accuracy.iter().map(line).collect(),
        );
        group("result", vec![gauges, paragraph("hint", method(report))])
    });
    let hint = "Each router on questions that calibration never saw, with 95% intervals. The oracle knows who will be right.";
    card("Does it pick well?", hint, vec![group("row", settings), results])
}

fn line(row: &Accuracy) -> Line {
    let points = |share: f64| format!("{:+.1}", share * 100.0).replace('-', "−");
    let note = match row.gain {
        None if row.router == Router::Text => "needs the questions’ text, and a live model".into(),
        Some(gain) if row.router != Router::BestSingle => {
            let interval =
                gain.interval.map(|[low, high]| format!(" ({} to {})", points(low), points(high)));
            format!(
                "{} points{} on the best agent",
                points(gain.value),
                interval.unwrap_or_default()
            )
        }
        _ => String::new(),
    };
    Line {
        name: row.router.title().into(),
        note,
        tone: tone(row.router),
        figures: vec![(row.accuracy, None)],
    }
}

fn method(report: &Report) -> String {
    let chosen: Vec<_> =
        report.chosen.iter().map(|(name, value)| format!("{name} {value}")).collect();
    let abstention = report
        .answered
        .zip(report.accuracy_when_answered)
        .filter(|(answered, _)| answered.value < 1.0)
        .map(|(answered, right)| {
            format!(
                " At this lead ANTAP answers {} of the questions, and is right on {} of those.",
                percent(answered.value),
                percent(right.value)
            )
        });
    format!(
        "{} of {} agents; {} to calibrate on, and {} held out. Chosen inside the calibration part: {}. The intercept, the choice of λ and leaving out missing outcomes are ours.{}",
        report.agents.len(),
        report.available,
        count(report.calibration_questions, "question"),
        report.held_out_questions,
        chosen.join(", "),
        abstention.unwrap_or_default()
    )
}

pub fn scaling(desk: Desk) -> AnyView {
    let plots = desk.bench.draw(|_, report| {
        let by_size = curves::figure(
            "Accuracy by the size of the pool",
            "Weakest agents in the pool",
            &report.by_size,
        );
        group(
            "beside result",
            vec![
                by_size,
                curves::figure(
                    "Accuracy by the length of the descriptions",
                    "Filler words in each",
                    &report.by_length,
                ),
            ],
        )
    });
    let is_timing = RwSignal::new(false);
    Effect::new(move || is_timing.set(desk.timings.with(|_| false)));
    let start = move || {
        is_timing.set(true);
        desk.bench.ask(Ask::Time);
    };
    let wait = move || {
        is_timing.get().then(|| {
            paragraph("hint", "Timing. The first time, this downloads the embedding model.")
        })
    };
    let latency = move || desk.timings.get().map(|timings| latency(&timings));
    let hint = "In the paper ANTAP stays flat as pools and descriptions grow, while the routers that read lose speed and accuracy.";
    card(
        "As things grow",
        hint,
        vec![
            plots,
            group(
                "row centred",
                vec![button("Time the routers on this machine", start), wait.into_any()],
            ),
            latency.into_any(),
        ],
    )
}

fn latency(timings: &Timings) -> AnyView {
    let spread = |times: &[f64]| {
        format!(
            "{:.0} ms\n{:.0} to {:.0}, in {} trials",
            times[times.len() / 2],
            times[0],
            times[times.len() - 1],
            times.len()
        )
    };
    let published = |router| {
        PUBLISHED
            .iter()
            .find(|one| one.0 == router)
            .map_or("–".into(), |one| format!("{} ms", one.1))
    };
    let text =
        vec![Router::Text.title().into(), "one call to your model".into(), published(Router::Text)];
    let queries = timings
        .queries
        .iter()
        .map(|(router, times)| vec![router.title().into(), spread(times), published(*router)]);
    let fit = vec![
        format!("Fitting ANTAP\n{} embedded queries, choosing λ", grouped(TIMED_QUERIES as u64)),
        spread(&timings.fits),
        "–".into(),
    ];
    table(
        "Latency",
        &["One query, with its embedding", "Median here", "In the paper"],
        [text].into_iter().chain(queries).chain([fit]),
    )
}
