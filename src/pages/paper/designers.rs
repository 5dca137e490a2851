//! Trying and training the three designers.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::{FileButton, number, switch, tabs};
use masquerade_app::components::graph::{Stroke, picture};
use masquerade_app::frame::Working;
use masquerade_app::protocol::lab::Job;
use masquerade_app::protocol::study::Ask;
use masquerade_topology::designers::{Designer, Training};
use masquerade_topology::study::Benchmark;

use super::state::{Place, use_paper};
use super::status::Status;

/// A built-in task, whose vector the recording has.
const FIRST_QUERY: &str = "What should we drink on a hot hike: water (A), whisky (B) or syrup (C)?";

fn method(designer: Designer) -> &'static str {
    match designer {
        Designer::GDesigner => {
            "Fixed roles. A graph network gives each edge its chance, and learns from rewards."
        }
        Designer::Agp => {
            "The same network also picks which roles to keep. It learns from each task’s best sub-teams."
        }
        _ => "Writes the team one agent at a time, choosing its size, roles and edges.",
    }
}

#[component]
pub fn Designers() -> impl IntoView {
    let paper = use_paper();
    let (chosen, query, seed) =
        (RwSignal::new(0), RwSignal::new(FIRST_QUERY.to_string()), RwSignal::new(0));
    let designer = move || Designer::ALL[chosen.get()];
    let own_weights =
        move || paper.weights.get().into_iter().find(|weights| weights.designer == designer());
    let design = move |event: SubmitEvent| {
        event.prevent_default();
        *seed.write() += 1;
        let work = untrack(|| Ask::Design {
            designer: designer(),
            weights: own_weights(),
            query: query.get(),
            seed: seed.get(),
        });
        paper.at(Place::Designers).start(Working::Aside, Job::Ask(work));
    };
    let choose = move |index| {
        chosen.set(index);
        paper.designed.set(None);
    };
    let picture = move || {
        let graph = paper.designed.get()?;
        let edges = graph.edges.into_iter().map(|edge| (edge, Stroke::Real)).collect();
        Some(picture("The designed team", &graph.agents, edges))
    };

    let (runs, on_own_tasks) = (RwSignal::new(Training::RUNS), RwSignal::new(false));
    let cap = RwSignal::new(Training::MAX_TOKENS);
    let training = move |source| {
        let mut training = Training::new(designer(), source);
        (training.runs, training.max_tokens) = (runs.get(), cap.get());
        training
    };
    let train = move |_| match paper.frame.runner.connection.open() {
        Ok((source, live)) => {
            let work = untrack(|| Ask::Train {
                training: training(source),
                on_own_tasks: on_own_tasks.get(),
                live,
            });
            paper.at(Place::Designers).start(Working::Asked, Job::Ask(work));
        }
        Err(error) => {
            paper.at(Place::Designers).refuse(error.within("first fill in your model, above"))
        }
    };
    let origin = move || {
        match own_weights() {
        Some(own) => format!("Using your weights, from {} graded runs of {}, {} of them solved. New studies use them too.", own.graded, own.model, own.solved),
        None => "Using the shipped weights, from a few dozen runs of a small model: too few to make its teams good ones.".into(),
    }
    };
    let recorded = move || training(paper.frame.recording.read_value().source());
    let most_calls = move || format!("At most {} calls.", recorded().most_calls());
    let save = move |_| {
        let json = untrack(own_weights).and_then(|weights| serde_json::to_string(&weights).ok());
        json.into_iter().for_each(|json| {
            paper.frame.download(&format!("{}.json", untrack(designer).name()), &(json + "\n"))
        });
    };
    view! {
        <section class="card designers" aria-label="Designers">
            <div>
                <h2>"Have a team designed"</h2>
                <div class="row">
                    {tabs("Designer", Designer::ALL.iter().map(|one| one.title()), Binding::<usize>::of(chosen, choose))}
                </div>
                <p class="hint">{move || method(designer())}" "{origin}</p>
                <form class="row" on:submit=design>
                    <label class="entry wide"><span>"Query"</span><input type="text" bind:value=query /></label>
                    <button class="primary" type="submit" disabled=move || paper.frame.working.get().is_some()>"Design a team"</button>
                </form>
                <details>
                    <summary>"Train it on your own model"</summary>
                    <div class="row">
                        {number("Team runs", runs)}
                        {number("Tokens a turn", cap)}
                        <button on:click=train>"Train"</button>
                        <button disabled=move || own_weights().is_none() on:click=save>"Save the weights"</button>
                        <FileButton label="Open weights" on_file=move |file| paper.open_file(Place::Designers, Ask::Weights, &file) />
                    </div>
                    <div hidden=move || paper.task_files.read().iter().all(|file| file.benchmark != Benchmark::Own)>
                        {switch("Train on your task file", on_own_tasks)}
                    </div>
                    <p class="hint">"It trains on twelve practice tasks, or on a file opened as Own above. "{most_calls}</p>
                </details>
                <Status place=Place::Designers />
            </div>
            <figure>{picture}</figure>
        </section>
    }
}
