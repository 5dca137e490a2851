//! Small SVG plots: estimates along a setting, a loss curve and a pair of distributions.

use leptos::prelude::*;
use masquerade_core::Estimate;

use super::figures::percent;
use super::save::{Content, savable};

const LEFT: f64 = 34.0;
const WIDTH: f64 = 256.0;
const BOTTOM: f64 = 160.0;
const HEIGHT: f64 = 150.0;
const BINS: usize = 12;

/// Places from 0 to 1, with their labels.
type Ticks = Vec<(f64, String)>;
/// Two sets of numbers, each with a CSS class.
type Samples<'a> = [(&'static str, &'a [f64]); 2];
type Series = Vec<(&'static str, Vec<Option<Estimate>>)>;

/// Both from 0 to 1.
fn point(x: f64, y: f64) -> String {
    format!("{:.1},{:.1} ", LEFT + x * WIDTH, BOTTOM - y * HEIGHT)
}

fn frame(label: String, title: &str, [across, up]: [Ticks; 2], marks: AnyView) -> AnyView {
    let across = across.into_iter().map(|(x, text)| view! { <text x=LEFT + x * WIDTH y=BOTTOM + 15.0 text-anchor="middle">{text}</text> });
    let up = up.into_iter().map(|(y, text)| {
        view! {
            <polyline class="rule" points=point(0.0, y) + &point(1.0, y) />
            <text x=LEFT - 6.0 y=BOTTOM - y * HEIGHT + 4.0 text-anchor="end">{text}</text>
        }
    });
    let plot = view! {
        <svg class="plot" viewBox="0 0 304 196" role="img" aria-label=label.clone()>
            {up.collect_view()}
            {across.collect_view()}
            <text x=LEFT + WIDTH / 2.0 y="192" text-anchor="middle">{title.to_string()}</text>
            {marks}
        </svg>
    };
    savable(&label, Content::Chart, plot.into_any())
}

/// Each series has a CSS class, and an estimate from 0 to 1 for each tick.
pub fn band_plot(label: String, title: &str, ticks: &[f64], series: Series) -> AnyView {
    bands(label, title, ticks, series, ([0.0, 1.0], |share| share.to_string()))
}

/// The same for shares, in percent, and on only as much of the scale as they need.
pub fn share_plot(label: String, title: &str, ticks: &[f64], series: Series) -> AnyView {
    let estimates = series.iter().flat_map(|(_, estimates)| estimates).flatten();
    let ends: Vec<_> = estimates.flat_map(|one| one.interval.unwrap_or([one.value; 2])).collect();
    let low = (ends.iter().copied().fold(0.8, f64::min) * 5.0).floor() / 5.0;
    let high = (ends.iter().copied().fold(low + 0.1, f64::max) * 5.0).ceil() / 5.0;
    bands(label, title, ticks, series, ([low, high], percent))
}

fn bands(
    label: String,
    title: &str,
    ticks: &[f64],
    series: Series,
    ([low, high], format): ([f64; 2], fn(f64) -> String),
) -> AnyView {
    let x = |place: usize| place as f64 / (ticks.len().max(2) - 1) as f64;
    let draw = |(tone, estimates): (&'static str, Vec<Option<Estimate>>)| {
        let along = |figure: &dyn Fn(Estimate) -> Option<f64>| -> Vec<String> {
            (estimates.iter().enumerate())
                .filter_map(|(at, e)| Some(point(x(at), (figure((*e)?)? - low) / (high - low))))
                .collect()
        };
        let lows = along(&|estimate| Some(estimate.interval?[0]));
        let band: String = lows.into_iter().rev().chain(along(&|e| Some(e.interval?[1]))).collect();
        view! { <g class=tone><polygon class="band" points=band /><polyline class="curve" points=along(&|e| Some(e.value)).concat() /></g> }
    };
    let across = ticks.iter().enumerate().map(|(at, tick)| (x(at), tick.to_string())).collect();
    let up = [0.0, 0.5, 1.0].map(|share| (share, format(low + share * (high - low)))).into();
    frame(label, title, [across, up], series.into_iter().map(draw).collect_view().into_any())
}

pub fn loss_plot(losses: &[f32], epochs: usize) -> AnyView {
    let most = f64::from(losses.iter().copied().fold(f32::MIN_POSITIVE, f32::max));
    let x = |epoch: usize| epoch as f64 / (epochs - 1) as f64;
    let place = |(epoch, &loss): (usize, &f32)| point(x(epoch), f64::from(loss) / most);
    let line: String = losses.iter().enumerate().map(place).collect();
    let [first, last] =
        [losses.first(), losses.last()].map(|loss| loss.copied().unwrap_or_default());
    let ticks = [
        vec![(0.0, "1".into()), (1.0, epochs.to_string())],
        vec![(0.0, "0".into()), (1.0, format!("{most:.2}"))],
    ];
    let label = format!("CIA’s loss, from {first:.2} to {last:.2}");
    let curve = view! { <polyline class="curve open" points=line /> };
    frame(label, "Epoch", ticks, curve.into_any())
}

/// Histograms of positive numbers, on one logarithmic scale.
pub fn histograms(label: String, title: &str, samples: Samples) -> AnyView {
    let logs = || samples.iter().flat_map(|(_, values)| values.iter().map(|value| value.ln()));
    let low = logs().fold(f64::INFINITY, f64::min) - 0.05;
    let span = logs().fold(low, f64::max) + 0.05 - low;
    let across = [0.0, 0.5, 1.0].map(|x| (x, format!("{:.0}", (low + x * span).exp())));
    outlines(label, title, across, |value| (value.ln() - low) / span, samples)
}

/// The same on a plain scale.
pub fn histograms_within(label: String, title: &str, ends: [f64; 2], samples: Samples) -> AnyView {
    let [low, high] = ends;
    let across = [0.0, 0.5, 1.0].map(|x| (x, format!("{:.0}", low + x * (high - low))));
    outlines(label, title, across, |value| (value - low) / (high - low), samples)
}

/// `place` takes a value to the range from 0 to 1.
fn outlines(
    label: String,
    title: &str,
    across: [(f64, String); 3],
    place: impl Fn(f64) -> f64,
    samples: Samples,
) -> AnyView {
    let counts = samples.map(|(tone, values)| {
        let mut counts = [0; BINS];
        for &value in values {
            counts[((place(value) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        (tone, counts)
    });
    let most = counts.iter().flat_map(|(_, counts)| *counts).fold(1, usize::max);
    let draw = |(tone, counts): (&'static str, [usize; BINS])| {
        let corner = |edge, count| point(edge as f64 / BINS as f64, count as f64 / most as f64);
        let step = |at: usize| corner(at, counts[at]) + &corner(at + 1, counts[at]);
        let outline = point(0.0, 0.0) + &(0..BINS).map(step).collect::<String>() + &point(1.0, 0.0);
        view! { <g class=tone><polygon class="band" points=outline.clone() /><polyline class="curve" points=outline /></g> }
    };
    let up = vec![(0.0, "0".into()), (1.0, most.to_string())];
    frame(label, title, [across.into(), up], counts.map(draw).into_any())
}

/// Each is a CSS class and its meaning.
pub fn line_keys(keys: &[(&str, &str)]) -> AnyView {
    let key = |(tone, name): &(&str, &str)| line_key(tone, name.to_string().into_any());
    view! { <div class="line-keys">{keys.iter().map(key).collect_view()}</div> }.into_any()
}

pub fn line_key(tone: &str, name: AnyView) -> AnyView {
    let sample = view! { <svg class="sample" viewBox="0 0 22 6" aria-hidden="true"><g class=tone.to_string()><polyline class="curve" points="0,3 22,3" /></g></svg> };
    view! { <span class="line-key">{sample}{name}</span> }.into_any()
}
