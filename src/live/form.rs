//! The fields for the user's own model, with its list of models and the test.

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_core::{Error, Result};
use masquerade_models::{Endpoint, Live, Model, Provider, Role, Secret, Source};

use super::Connection;
use super::connection::{CONCURRENCY, ROLES, TIMEOUT_SECONDS};
use super::remembered::Form;
use crate::browser::fetch::Fetch;
use crate::components::binding::Binding;
use crate::components::fields::{button, select, switch};
use crate::components::figures::count;
use crate::components::layout::{folded, group, paragraph};
use crate::components::notices::alert;

const MODEL_LIST: &str = "listed-models";

/// `kind` is the input's type, or `model` or `amount`.
fn field(label: &str, kind: &'static str, example: Signal<String>, to: Binding<String>) -> AnyView {
    let Binding { value, set } = to;
    view! {
        <label class="entry" class:wide=kind != "amount">
            <span>{label.to_string()}</span>
            <input
                type=if kind == "password" { kind } else { "text" } inputmode=(kind == "amount").then_some("decimal")
                list=(kind == "model").then_some(MODEL_LIST) placeholder=example autocomplete="off" spellcheck="false"
                prop:value=value on:input=move |event| set.run(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

impl Connection {
    /// `roles` are those that this page has work for.
    pub fn fields(self, roles: &[Role]) -> AnyView {
        let listed = RwSignal::new(Vec::new());
        let provider = Binding::new(move || self.provider(), move |provider| self.pick(provider));
        let titles = Provider::all().map(|provider| provider.title());
        let revealed = |secret: RwSignal<Secret>| move || secret.read().reveal().to_string();
        let set_address = move |address: String| self.set_address(&address);
        let example = Signal::derive(move || self.provider().example_address().to_string());
        let set_key = move |key: String| {
            self.key.set(Secret::new(&key));
            self.is_key_kept.get_untracked().then(|| self.keep_key(!key.is_empty()));
        };
        let key = Binding::new(revealed(self.key), set_key);
        let first = [
            select("Provider", titles, provider.among(Provider::all().collect())),
            field(
                "Server address",
                "text",
                example,
                Binding::new(revealed(self.address), set_address),
            ),
            field("Key", "password", "if the server needs one".into(), key),
            self.typed("Model", "model", "its name on that server", |form| &mut form.model),
        ];
        let option = |model: Model| view! { <option value=model.name></option> };
        let options = move || listed.get().into_iter().map(option).collect_view();
        // A listed price fills in for a model that has none.
        Effect::new(move || {
            let models = self.models();
            for Model { name, price, .. } in listed.get() {
                let is_priced = self.form.read_untracked().prices.contains_key(&name);
                if let Some(price) = price.filter(|_| models.contains(&name) && !is_priced) {
                    let typed = [price.prompt, price.reply].map(|each| each.to_string());
                    self.form.write().prices.insert(name, typed);
                }
            }
        });
        view! {
            {group("row", first)}
            <datalist id=MODEL_LIST>{options}</datalist>
            {self.checks(listed)}
            {self.limits(roles)}
        }
        .into_any()
    }

    /// For the user's own system, with the `rest` of its first row.
    pub fn system_fields(self, rest: AnyView) -> AnyView {
        let bound = |secret: RwSignal<Secret>| {
            Binding::new(
                move || secret.read().reveal().into(),
                move |text: String| secret.set(Secret::new(&text)),
            )
        };
        let first = [
            field("Its address", "text", "http://localhost:9000/v1".into(), bound(self.address)),
            field("Key", "password", "if it needs one".into(), bound(self.key)),
            self.typed("Model", "model", "if it needs one", |form| &mut form.model),
        ];
        vec![group("row", first), rest, self.limits(&[])].into_any()
    }

    fn typed(
        self,
        label: &str,
        kind: &'static str,
        example: &str,
        part: impl Fn(&mut Form) -> &mut String + Clone + Send + Sync + 'static,
    ) -> AnyView {
        let read = part.clone();
        let value = Memo::new(move |_| read(&mut self.form.get()).clone());
        let set = move |text| *part(&mut self.form.write()) = text;
        field(label, kind, example.into(), Binding::of(value, set))
    }

    fn checks(self, listed: RwSignal<Vec<Model>>) -> AnyView {
        let is_waiting = RwSignal::new(false);
        let check = move |is_test: bool| {
            is_waiting.set(true);
            self.note.set(None);
            spawn_local(async move {
                let note = if is_test { self.test().await } else { self.list(listed).await };
                self.note.set(Some(note));
                is_waiting.set(false);
            });
        };
        let is_key_kept = Binding::of(self.is_key_kept, move |is_kept| self.keep_key(is_kept));
        let is_held = move || is_waiting.get() || self.is_foreign();
        let consent = move || {
            let address = self.base_url().ok().filter(|_| self.is_foreign())?;
            Some(view! {
                <div class="message">
                    <p>"A link or a file named "<b>{address}</b>". Your key and your tasks would go there. Nothing has been sent."</p>
                    {button("Allow calls to it", move || self.approve())}
                </div>
            })
        };
        let news =
            |words| view! { <div class="message" role="status"><p>{words}</p></div> }.into_any();
        let note = move || self.note.get().map(|note| note.map_or_else(alert, news));
        view! {
            {consent}
            <div class="row centred">
                <button type="button" disabled=is_held on:click=move |_| check(false)>"List models"</button>
                <button type="button" disabled=is_held on:click=move |_| check(true)>"Test connection"</button>
                {switch("Keep the key in this browser, for this address", is_key_kept)}
                <span class="hint" role="status">{move || is_waiting.get().then_some("Waiting for the server…")}</span>
            </div>
            {note}
        }
        .into_any()
    }

    fn limits(self, roles: &[Role]) -> AnyView {
        let role = |(at, (_, title)): (usize, &(Role, &str))| {
            let model = move || self.roles.read()[at].clone();
            let model = Binding::new(model, move |model| self.roles.write()[at] = model);
            field(&format!("{title}’s model"), "model", "the agents’".into(), model)
        };
        let roles = ROLES.iter().enumerate().filter(|(_, one)| roles.contains(&one.0)).map(role);
        let cap =
            |label, at: usize| self.typed(label, "amount", "none", move |form| &mut form.caps[at]);
        let (concurrency, timeout) = (CONCURRENCY.to_string(), TIMEOUT_SECONDS.to_string());
        let numbers = [
            cap("Cap on calls", 0),
            cap("Cap on tokens", 1),
            cap("Cap on dollars", 2),
            self.typed("Calls at once", "amount", &concurrency, |form| &mut form.concurrency),
            self.typed("Seconds to wait", "amount", &timeout, |form| &mut form.timeout),
        ];
        let models = Memo::new(move |_| self.models());
        let prices =
            move || models.get().into_iter().map(|model| self.prices(model)).collect_view();
        let parts = [group("row", numbers), group("row roles", roles), prices.into_any()];
        folded("Caps, prices and other models", parts)
    }

    fn prices(self, model: String) -> AnyView {
        let price = |label, at: usize| {
            let model = model.clone();
            self.typed(label, "amount", "unknown", move |form| {
                &mut form.prices.entry(model.clone()).or_default()[at]
            })
        };
        let unit = paragraph("hint", format!("Dollars for a million tokens of {model}."));
        group("row", [price("Price of prompts", 0), price("Price of replies", 1), unit])
    }

    fn live(self) -> Result<Live<Fetch>> {
        untrack(|| {
            let (access, terms) = (self.checked_access()?, self.terms()?);
            let endpoint = Endpoint::at(Some(terms.provider), &access.address, &access.key)?;
            self.approve();
            Ok(Live::new(endpoint, Fetch::new(terms.timeout_seconds)))
        })
    }

    async fn list(self, listed: RwSignal<Vec<Model>>) -> Result<String> {
        let models = self.live()?.models().await?;
        let number = count(models.len(), "model");
        if let [only] = &models[..]
            && self.form.read_untracked().model.is_empty()
        {
            self.form.write().model = only.name.clone();
        }
        listed.set(models);
        Ok(format!("The server lists {number}. The model’s field now offers them."))
    }

    async fn test(self) -> Result<String> {
        let (live, models) = (self.live()?, untrack(|| self.models()));
        untrack(|| Source::live(&self.base_url()?, &self.form.read().model))?;
        for model in &models {
            live.test(model).await.map_err(|error| Error::Provider(format!("{model}: {error}")))?;
        }
        Ok(format!("It works: {} answered.", models.join(" and ")))
    }
}
