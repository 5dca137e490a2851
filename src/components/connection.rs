//! The fields for the user's own model, which keep a key to the address that it was typed for.

use leptos::prelude::*;
use masquerade_app::protocol::Access;
use masquerade_engine::llm::Source;
use masquerade_engine::{Error, Result};

#[derive(Clone, Copy)]
pub struct Connection {
    address: RwSignal<String>,
    model: RwSignal<String>,
    key: RwSignal<String>,
    /// The last key sent, and where it went.
    sent: StoredValue<(String, String)>,
}

impl Connection {
    /// The fields follow `source` whenever that is a live one.
    pub fn new(source: Signal<Source>) -> Self {
        let [address, model, key] = [(); 3].map(|()| RwSignal::new(String::new()));
        // A link or a file may name another server, and a key must never follow it there.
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
        Self { address, model, key, sent: StoredValue::default() }
    }

    /// Where calls would go, which a link may have filled in.
    pub fn name(self) -> String {
        let source = Source::live(&self.address.read(), &self.model.read());
        source.map_or("your model".into(), |to| format!("{} at {}", to.model(), to.base_url()))
    }

    /// For a run that is about to start.
    pub fn open(self) -> Result<(Source, Access)> {
        let (address, key) = (self.address.get_untracked(), self.key.get_untracked());
        let source = Source::live(&address, &self.model.read_untracked())?;
        let origin = source.base_url().split('/').take(3).collect::<Vec<_>>().join("/");
        let (old, to) = std::mem::take(&mut *self.sent.write_value());
        if !old.is_empty() && old == key && to != origin {
            self.key.set(String::new());
            return Err(Error::Input(format!(
                "that key was for {to}, so it was cleared and nothing was sent"
            )));
        }
        self.sent.set_value((key.clone(), origin));
        Ok((source, Access { address, key }))
    }

    pub fn fields(self) -> impl IntoView {
        let field = |label: &'static str,
                     kind: &'static str,
                     example: &'static str,
                     value: RwSignal<String>| {
            view! { <label class="entry wide"><span>{label}</span><input type=kind placeholder=example autocomplete="off" spellcheck="false" bind:value=value /></label> }
        };
        view! {
            <div class="row">
                {field("Server address", "text", "http://localhost:11434/v1", self.address)}
                {field("Model", "text", "its name on that server", self.model)}
                {field("Key", "password", "if the server needs one", self.key)}
            </div>
        }
    }
}
