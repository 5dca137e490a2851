//! Running the experiment on the user's own model and tasks.

use leptos::prelude::*;
use masquerade_app::protocol::{Access, FileKind};
use masquerade_engine::Error;
use masquerade_engine::llm::Source;
use masquerade_engine::topology::Tasks;

use super::messages::Message;
use super::state::{Place, Status, use_lab};
use crate::components::fields::{Entry, FileButton};
use crate::components::figures::{count, percent};

const SKIPPED_ROWS_SHOWN: usize = 20;

#[component]
pub fn LivePanel() -> impl IntoView {
    view! {
        <section id="live" class="card live" aria-label="Your own model">
            <h2>"Run it on your own model"</h2>
            <p class="hint">
                "Any OpenAI-compatible address works: a provider, Ollama, llama.cpp, LM Studio or vLLM. Calls go straight from "
                "this tab, and only when you press the button. The key stays in memory. Save the run before you close the tab."
            </p>
            {TaskChoice().into_any()}
            {Connection().into_any()}
            <Message place=Place::Live />
        </section>
    }
}

#[component]
fn TaskChoice() -> impl IntoView {
    let lab = use_lab();
    let is_built_in = lab.watch(|e| matches!(e.tasks, Tasks::BuiltIn(_)));
    // Tasks that came in a link or a run file become the list to choose from.
    Effect::new(move || {
        if let Tasks::Own(tasks) = &lab.experiment.read().tasks
            && !lab.own_tasks.read_untracked().starts_with(tasks)
        {
            lab.own_tasks.set(tasks.clone());
            lab.skipped_rows.set(Vec::new());
        }
    });
    let available =
        move || if is_built_in.get() { Tasks::BUILT_IN } else { lab.own_tasks.read().len() };
    let set_count = move |text: String| {
        let most = untrack(available);
        let wanted = text.trim().parse().ok().filter(|wanted| (1..=most).contains(wanted));
        lab.try_change(Place::Live, |e| {
            let wanted = wanted
                .ok_or(Error::Input(format!("the number of tasks must be from 1 to {most}")))?;
            e.tasks = match e.tasks {
                Tasks::BuiltIn(_) => Tasks::BuiltIn(wanted),
                _ => Tasks::Own(lab.own_tasks.read_untracked()[..wanted].to_vec()),
            };
            Ok(())
        });
    };
    let set_cap = move |text: String| {
        lab.change(Place::Live, |e| e.max_tokens = text.trim().parse().unwrap_or(0))
    };
    let origin = move || match is_built_in.get() {
        true => format!(
            "There are {} built in. A file can be GSM8K, SVAMP, MMLU, or a table with question and answer columns.",
            available()
        ),
        false => format!("{} of your own.", count(available(), "task")),
    };
    let skipped = move || {
        let rows =
            Some(lab.skipped_rows.get()).filter(|rows| !rows.is_empty() && !is_built_in.get())?;
        let heading = format!("{} could not be read:", count(rows.len(), "row"));
        let items = rows
            .into_iter()
            .take(SKIPPED_ROWS_SHOWN)
            .map(|row| view! { <li>{row}</li> })
            .collect_view();
        Some(
            view! { <div class="message fault" role="alert"><p>{heading}</p><ul>{items}</ul></div> },
        )
    };
    view! {
        <div class="row">
            <Entry label="Tasks to run" kind="number" value=lab.watch(|e| e.tasks.count().to_string()) on_change=set_count />
            <Entry label="Tokens a reply" kind="number" value=lab.watch(|e| e.max_tokens.to_string()) on_change=set_cap />
            <FileButton label="Open a task file" on_file=move |file| lab.open_file(Place::Live, FileKind::Tasks, &file) />
            <button hidden=is_built_in on:click=move |_| lab.change(Place::Live, |e| e.use_tasks(lab.preset().tasks))>"Use the built-in tasks"</button>
        </div>
        <p class="hint">{origin}" Reasoning models need thousands of tokens a reply."</p>
        {skipped}
    }
}

#[component]
fn Connection() -> impl IntoView {
    let lab = use_lab();
    let [address, model, key] = [(); 3].map(|()| RwSignal::new(String::new()));
    // A link or a file may name another server, and a key must never follow it there.
    let source = lab.watch(|e| e.source.clone());
    Effect::new(move || {
        let named = source.get();
        if named.recording().is_none() {
            let typed = Source::live(&address.read_untracked(), named.model());
            if !typed.is_ok_and(|typed| typed.base_url() == named.base_url()) {
                key.set(String::new());
                address.set(named.base_url().into());
            }
            model.set(named.model().into());
        }
    });

    // The last key sent, and where it went.
    let sent = StoredValue::new((String::new(), String::new()));
    let start = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let mut experiment = lab.experiment.get_untracked();
        match Source::live(&address.read_untracked(), &model.read_untracked()) {
            Ok(source)
                if sent.with_value(|(old, to)| {
                    !old.is_empty() && *old == *key.read_untracked() && *to != origin(&source)
                }) =>
            {
                key.set(String::new());
                let (_, to) = sent.get_value();
                sent.set_value(Default::default());
                lab.refuse(
                    Place::Live,
                    Error::Input(format!(
                        "that key was for {to}, so it was cleared and nothing was sent"
                    )),
                );
            }
            Ok(source) => {
                sent.set_value((key.get_untracked(), origin(&source)));
                experiment.source = source;
                lab.run_live(
                    experiment,
                    Access { address: address.get_untracked(), key: key.get_untracked() },
                );
            }
            Err(error) => lab.refuse(Place::Live, error),
        }
    };
    let is_running = move || lab.live.read().is_some();
    let most_calls = lab.watch(|e| e.most_calls());
    let progress = move || {
        lab.progress.get().map(|p| (p.stage.label(), p.done as f64 / p.total.max(1) as f64))
    };
    let state = move || match progress() {
        Some((label, share)) => format!("{label}: {}", percent(share)),
        None if is_running() => "Waiting for the first reply…".into(),
        None if *lab.status.read() == Status::Ready && source.read().recording().is_none() => {
            "Done. The results above are from this model.".into()
        }
        None => format!(
            "At most {}. Replies that this tab already has are not asked for again.",
            count(most_calls.get(), "call")
        ),
    };
    let field = |label: &'static str,
                 kind: &'static str,
                 example: &'static str,
                 value: RwSignal<String>| {
        view! { <label class="entry wide"><span>{label}</span><input type=kind placeholder=example autocomplete="off" spellcheck="false" bind:value=value /></label> }
    };
    view! {
        <form on:submit=start>
            <div class="row">
                {field("Server address", "text", "http://localhost:11434/v1", address)}
                {field("Model", "text", "its name on that server", model)}
                {field("Key", "password", "if the server needs one", key)}
            </div>
            <div class="row centred">
                <button class="primary" type="submit" disabled=is_running>"Run live"</button>
                <button type="button" hidden=move || !is_running() on:click=move |_| lab.leave_live()>"Cancel"</button>
                <progress aria-label="Progress" hidden=move || !is_running() value=move || progress().map(|(_, share)| share)></progress>
                <span class="hint" role="status">{state}</span>
            </div>
        </form>
    }
}

/// The scheme, host and port.
fn origin(source: &Source) -> String {
    source.base_url().split('/').take(3).collect::<Vec<_>>().join("/")
}
