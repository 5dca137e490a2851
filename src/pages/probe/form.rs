//! Which system to probe, and how it is asked.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_app::components::fields::{entry, tabs};
use masquerade_app::components::layout::group;
use masquerade_models::Protocol;
use masquerade_topology::Tasks;
use masquerade_topology::probe::Probe;

use super::state::Prober;

const PROTOCOLS: [&str; 3] = ["OpenAI-compatible", "A2A", "Any JSON"];

pub fn card(prober: Prober) -> AnyView {
    let (chosen, questions) = (RwSignal::new(0), RwSignal::new(String::new()));
    let [template, path] =
        [r#"{"input": "{{query}}"}"#, "output"].map(|text| RwSignal::new(text.to_string()));
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        let protocol = match chosen.get_untracked() {
            0 => Ok(Protocol::Chat),
            1 => Ok(Protocol::A2a),
            _ => Protocol::template(&template.read_untracked(), &path.read_untracked()),
        };
        let own = Some(Probe::questions(&questions.read_untracked())).filter(|own| own.count() > 0);
        prober.start(protocol, own.unwrap_or(Tasks::BuiltIn(Probe::USUAL_TASKS)));
    };
    let json = move || {
        let fields = || {
            [
                entry("The request", "text", template.into()),
                entry("The path to the reply", "text", path.into()),
            ]
        };
        (chosen.get() == 2).then(|| group("row", fields()))
    };
    let rest = view! {
        {json}
        <div class="row">
            <label class="entry wide">
                <span>"Tasks that it answers, one a line"</span>
                <textarea rows="2" placeholder="Leave this empty for twelve everyday choices." bind:value=questions></textarea>
            </label>
        </div>
    };
    view! {
        <section class="card" aria-label="Your system">
            <h2>"Your system"</h2>
            <p class="hint">"Probe only a system that you own. Each query is a real request, so its agents may use their tools. It must allow calls from this page (CORS)."</p>
            <div class="row">{tabs("How it is asked", PROTOCOLS, chosen)}</div>
            <form on:submit=start>
                {prober.runner.connection.system_fields(rest.into_any())}
                <div class="row centred">
                    <button class="primary" type="submit" disabled=prober.is_working>"Probe it"</button>
                    <span class="hint">{move || prober.runner.summary()}</span>
                </div>
            </form>
        </section>
    }
    .into_any()
}
