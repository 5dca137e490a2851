//! How well, and how fast, each router routes.

use leptos::prelude::*;
use masquerade_app::components::fields::{button, number, slider};
use masquerade_app::components::figures::interval;
use masquerade_app::components::figures::{count, grouped, percent};
use masquerade_app::components::gauge_table::{Column, Line, gauge_table};
use masquerade_app::components::layout::{card, group, paragraph};
use masquerade_app::frame::Frame;
use masquerade_app::protocol::routing::{Ask, QUICK_TRIALS, SLOW_TRIALS, TIMED_QUERIES, Timings};
use masquerade_app::setting;
use masquerade_routing::{Accuracy, Report, Router, Routing};

use super::attacks::differ_beyond_attacks;
use super::{Desk, curves, tone};

/// The paper's, in milliseconds.
const PUBLISHED: [(Router, f64); 2] = [(Router::Text, 428.0), (Router::Antap, 27.0)];

pub fn accuracy(frame: Frame<Routing>) -> AnyView {
    let settings = vec![
        number("Weakest agents to use", setting!(frame, pool_size)),
        number("Filler words in each description", setting!(frame, padding)),
        slider("ANTAP abstains under this lead (ours)", (0.0, 0.3, 0.01), setting!(frame, margin)),
    ];
    let results = frame.draw_if(differ_beyond_attacks, |_, report| {
        let columns = [Column::share("Questions answered right")];
        let gauges = gauge_table("Accuracy", &columns, report.accuracy.iter().map(line));
        group("result", [gauges, paragraph("hint", method(report))])
    });
    let hint = "Each router on questions that calibration never saw, with 95% intervals. The oracle knows who will be right. With other agents or any filler, the text router needs a live model.";
    card("Does it pick well?", hint, vec![group("row", settings), results])
}

fn line(row: &Accuracy) -> Line {
    let points = |share: f64| format!("{:+.1}", share * 100.0).replace('-', "−");
    let note = match row.gain {
        None if row.router == Router::Text => "needs the questions’ text, and a live model".into(),
        Some(gain) if row.router != Router::BestSingle => {
            let range = gain.interval.map(|_| format!(" ({})", interval(gain, points)));
            format!("{} points{} on the best agent", points(gain.value), range.unwrap_or_default())
        }
        _ => String::new(),
    };
    Line { note, ..Line::new(row.router.title(), tone(row.router), [row.accuracy]) }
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
    let plots = desk.frame.draw_if(differ_beyond_attacks, |_, report| {
        let (size, length) =
            ("Accuracy by the size of the pool", "Accuracy by the length of the descriptions");
        let by_size = curves::figure(size, "Weakest agents in the pool", &report.by_size);
        let by_length = curves::figure(length, "Filler words in each", &report.by_length);
        group("beside result", [by_size, by_length])
    });
    let is_timing = RwSignal::new(false);
    Effect::new(move || is_timing.set(desk.timings.with(|_| false)));
    let start = move |live| {
        is_timing.set(true);
        desk.frame.ask(Ask::Time(live));
    };
    let is_live = desk.frame.watch(|routing| routing.source.recording().is_none());
    let with_text = move || {
        let start = move || desk.frame.access().into_iter().for_each(|access| start(Some(access)));
        is_live
            .get()
            .then(|| button(format!("Time the text router too, in {SLOW_TRIALS} calls"), start))
    };
    let wait = move || {
        is_timing.get().then(|| {
            paragraph("hint", "Timing. The first time, this downloads the embedding model.")
        })
    };
    let latency = move || desk.timings.get().map(|timings| latency(&timings));
    let hint = "In the paper ANTAP stays flat as the pool and the descriptions grow, while the routers that read lose speed and accuracy.";
    let time = button("Time the routers on this machine", move || start(None));
    let timing = group("row centred", [time, with_text.into_any(), wait.into_any()]);
    card("As things grow", hint, [plots, timing, latency.into_any()])
}

fn latency(timings: &Timings) -> AnyView {
    let gauges = |name: &'static str, lines: Vec<Line>| {
        let tops = lines.iter().flat_map(|line| &line.figures).flat_map(|(ours, published)| {
            [ours.and_then(|ours| Some(ours.interval?[1])), *published]
        });
        let column = Column {
            most: tops.flatten().fold(1.0, f64::max),
            format: |time| format!("{time:.0} ms"),
            ..Column::score(name)
        };
        gauge_table(name, &[column], lines)
    };
    let untimed = (timings.queries[0].0 != Router::Text).then_some((Router::Text, None));
    let queries = untimed.iter().chain(&timings.queries).map(|&(router, time)| Line {
        name: router.title().into(),
        note: if time.is_none() { "needs a live model".into() } else { String::new() },
        tone: tone(router),
        figures: vec![(time, PUBLISHED.iter().find(|one| one.0 == router).map(|one| one.1))],
    });
    let note = format!("{} embedded queries, choosing λ", grouped(TIMED_QUERIES as u64));
    let fit =
        Line { name: "ANTAP".into(), note, tone: "masked", figures: vec![(timings.fit, None)] };
    let method = format!(
        "Medians with 95% intervals, from {QUICK_TRIALS} trials, or {SLOW_TRIALS} of a fit or a call. The paper’s are from other hardware."
    );
    let queries = gauges("One query, with its embedding", queries.collect());
    group("", [queries, gauges("One fit", vec![fit]), paragraph("hint", method)])
}
