//! Who is good where.

use leptos::prelude::*;
use masquerade_app::components::save::{Content, savable};
use masquerade_routing::Report;

/// A colour and a shape for each of the agents that win most often. The last serves all the others.
const MARKS: [(&str, &str, &str); 5] = [
    ("masked", "m-2.2,0 a2.2,2.2 0 1 0 4.4,0 a2.2,2.2 0 1 0 -4.4,0", "●"),
    ("other", "m-2,-2 h4 v4 h-4z", "■"),
    ("warm", "m0,-2.8 l2.7,4.6 h-5.4z", "▲"),
    ("rose", "m0,-2.8 l2.8,2.8 l-2.8,2.8 l-2.8,-2.8z", "◆"),
    ("blind", "m-2,-0.6 h4 v1.2 h-4z", "–"),
];
const LINE_HEIGHT: f32 = 10.0;

fn place([x, y]: [f32; 2]) -> (f32, f32) {
    (200.0 + x * 190.0, 140.0 - y * 130.0)
}

pub fn figure(report: &Report, query: [f32; 2]) -> AnyView {
    let wins = |agent: usize| report.map.points.iter().filter(|point| point.agent == agent).count();
    let mut winners: Vec<_> = (0..report.agents.len()).filter(|&agent| wins(agent) > 0).collect();
    winners.sort_by_key(|&agent| std::cmp::Reverse(wins(agent)));
    let mark_of = |agent: usize| {
        winners.iter().position(|&winner| winner == agent).unwrap_or(0).min(MARKS.len() - 1)
    };
    let dots = MARKS.iter().enumerate().map(|(mark, &(tone, shape, _))| {
        let points = report
            .map
            .points
            .iter()
            .filter(|point| mark_of(point.agent) == mark)
            .map(|point| place(point.at));
        let outline: String = points.map(|(x, y)| format!("M{x:.1},{y:.1} {shape}")).collect();
        view! { <path class=tone d=outline /> }
    });
    let names =
        winners.iter().take(MARKS.len() - 1).map(|&agent| report.agents[agent].name.as_str());
    let names: Vec<_> = names.chain((winners.len() >= MARKS.len()).then_some("others")).collect();
    let keys = names.iter().zip(MARKS).map(|(name, (tone, _, symbol))| view! { <span><b class=tone>{symbol}</b>{format!(" {name}")}</span> });

    let mut labels: Vec<(f32, f32, &String)> = Vec::new();
    for (name, at) in &report.map.categories {
        let (x, mut y) = place(*at);
        while labels
            .iter()
            .any(|other| (other.0 - x).abs() < 52.0 && (other.1 - y).abs() < LINE_HEIGHT)
        {
            y += 2.0;
        }
        labels.push((x, y, name));
    }
    let (x, y) = place(query);
    let map = view! {
        <svg class="map" viewBox="0 0 400 280" role="img" aria-label=format!("Calibration questions by ANTAP’s pick, most often {}", names.join(", then "))>
            {dots.collect_view()}
            {labels.into_iter().map(|(x, y, name)| view! { <text x=x y=y>{name.clone()}</text> }).collect_view()}
            <circle cx=x cy=y r="7" />
        </svg>
    };
    view! {
        <figure>
            <h3>"Who is good where"</h3>
            {savable("Who is good where", Content::Chart, map.into_any())}
            <div class="line-keys">{keys.collect_view()}<span>"◯ your query"</span></div>
            <small>"Each mark is a calibration question, placed by meaning, and shows ANTAP’s pick there."</small>
        </figure>
    }
    .into_any()
}
