//! What a trial gives the learner to look at.

use leptos::prelude::*;
use masquerade_app::components::graph::{Key, Stroke, picture};
use masquerade_app::components::layout::{group, panel, table};
use masquerade_core::Edge;
use masquerade_lessons::Exhibit;

use super::state::Class;

pub fn exhibits(class: Class) -> AnyView {
    let shown = Memo::new(move |_| {
        let all = class.trial.get().map(|trial| trial.exhibits.clone()).unwrap_or_default();
        all.into_iter().filter(|one| one.0 <= class.revealed()).map(|one| one.1).collect::<Vec<_>>()
    });
    let parts = move || {
        let is_graph = |exhibit: &Exhibit| matches!(exhibit, Exhibit::Graph { .. });
        let row = |alike: &[Exhibit]| {
            match is_graph(&alike[0]) {
            true => view! {
                <div>
                    {group("panels", alike.iter().map(exhibit))}
                    <div class="legend"><Key stroke=Stroke::Found meaning="Found" /><Key stroke=Stroke::Missed meaning="Missed" /><Key stroke=Stroke::Wrong meaning="Wrong guess" /></div>
                </div>
            }
            .into_any(),
            false => exhibit(&alike[0]),
        }
        };
        shown
            .read()
            .chunk_by(|left, right| is_graph(left) && is_graph(right))
            .map(row)
            .collect_view()
    };
    view! { <section class="card exhibits" class:stale=move || !class.is_current.get() aria-label="What happens">{parts}</section> }.into_any()
}

fn exhibit(exhibit: &Exhibit) -> AnyView {
    match exhibit.clone() {
        Exhibit::Graph { title, agents, real, called } => {
            let edges = strokes(&real, called.as_deref());
            let (tone, note) = called.map(|_| ("open", Stroke::tally(&edges))).unwrap_or_default();
            panel(tone, &title, note, picture(&title, &agents, edges))
        }
        Exhibit::Transcript { title, lines } => {
            let line = |(speaker, text)| view! { <li class="speech blind"><b>{speaker}</b><p class="said">{text}</p></li> };
            view! { <div><h3 class="said">{title}</h3><ol class="side">{lines.into_iter().map(line).collect_view()}</ol></div> }.into_any()
        }
        Exhibit::Table { title, heads, rows } => {
            view! { <div><h3>{title.clone()}</h3>{table(&title, &heads, rows)}</div> }.into_any()
        }
    }
}

fn strokes(real: &[Edge], called: Option<&[Edge]>) -> Vec<(Edge, Stroke)> {
    let Some(called) = called else {
        return Stroke::Real.along(real);
    };
    let known = real
        .iter()
        .map(|&edge| (edge, if called.contains(&edge) { Stroke::Found } else { Stroke::Missed }));
    known
        .chain(called.iter().filter(|edge| !real.contains(edge)).map(|&edge| (edge, Stroke::Wrong)))
        .collect()
}
