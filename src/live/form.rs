//! The fields for the user's own model, with its list of models and the test.

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_core::Result;
use masquerade_models::{Endpoint, Live, Model, Provider, Role, Secret, Source};

use super::Connection;
use super::connection::{CONCURRENCY, ROLES, TIMEOUT_SECONDS};
use super::remembered::Form;
use crate::browser::fetch::Fetch;
use crate::components::controls::{select, switch};
use crate::components::figures::{count, sentence};
use crate::components::layout::{folded, group, paragraph};

const MODEL_LIST: &str = "listed-models";

/// `kind` is the input's type, or `model` or `amount`.
fn field(
    label: String,
    kind: &'static str,
    example: Signal<String>,
    value: Signal<String>,
    set: Callback<String>,
) -> AnyView {
    view! {
        <label class="entry" class:wide=kind != "amount">
            <span>{label}</span>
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
        let providers: Vec<_> = Provider::all().collect();
        let titles = providers.iter().map(|provider| provider.title().into()).collect();
        let chosen = Signal::derive(move || {
            Provider::all().position(|one| one == self.provider()).unwrap_or(0)
        });
        let revealed =
            |secret: RwSignal<Secret>| Signal::derive(move || secret.read().reveal().to_string());
        let set_key = move |key: String| {
            self.key.set(Secret::new(&key));
            self.is_key_kept.get_untracked().then(|| self.keep_key(!key.is_empty()));
        };
        let first = vec![
            select("Provider", titles, chosen, move |at| self.pick(providers[at])),
            field(
                "Server address".into(),
                "text",
                Signal::derive(move || self.provider().example_address().to_string()),
                revealed(self.address),
                Callback::new(move |address: String| self.set_address(&address)),
            ),
            field(
                "Key".into(),
                "password",
                Signal::stored("if the server needs one".into()),
                revealed(self.key),
                Callback::new(set_key),
            ),
            self.typed("Model", "model", "its name on that server", |form| &mut form.model),
        ];
        let options = move || {
            listed
                .get()
                .into_iter()
                .map(|model: Model| view! { <option value=model.name></option> })
                .collect_view()
        };
        // A listed price fills in for a model that has none.
        Effect::new(move || {
            let (models, listed) = (self.models(), listed.get());
            for Model { name, price, .. } in
                listed.into_iter().filter(|model| models.contains(&model.name))
            {
                if let Some(price) =
                    price.filter(|_| !self.form.read_untracked().prices.contains_key(&name))
                {
                    self.form
                        .write()
                        .prices
                        .insert(name, [price.prompt, price.reply].map(|each| each.to_string()));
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

    fn typed(
        self,
        label: &str,
        kind: &'static str,
        example: &str,
        part: impl Fn(&mut Form) -> &mut String + Clone + Send + Sync + 'static,
    ) -> AnyView {
        let read = part.clone();
        let value = Memo::new(move |_| read(&mut self.form.get()).clone());
        field(
            label.into(),
            kind,
            Signal::stored(example.into()),
            value.into(),
            Callback::new(move |text| *part(&mut self.form.write()) = text),
        )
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
        let is_held = move || is_waiting.get() || self.is_foreign();
        let consent = move || {
            let address = self.base_url().ok().filter(|_| self.is_foreign())?;
            Some(view! {
                <div class="message">
                    <p>"A link or a file named "<b>{address}</b>". Your key and your tasks would go there. Nothing has been sent."</p>
                    <button type="button" on:click=move |_| self.approve()>"Allow calls to it"</button>
                </div>
            })
        };
        let note = move || {
            self.note.get().map(|note| match note {
                Ok(words) => view! { <div class="message" role="status"><p>{words}</p></div> }.into_any(),
                Err(error) => view! { <div class="message fault" role="alert"><p>{sentence(&error.to_string())}</p></div> }.into_any(),
            })
        };
        view! {
            {consent}
            <div class="row centred">
                <button type="button" disabled=is_held on:click=move |_| check(false)>"List models"</button>
                <button type="button" disabled=is_held on:click=move |_| check(true)>"Test connection"</button>
                {switch("Keep the key in this browser, for this address", self.is_key_kept, move |is_kept| self.keep_key(is_kept))}
                <span class="hint" role="status">{move || is_waiting.get().then_some("Waiting for the server…")}</span>
            </div>
            {note}
        }
        .into_any()
    }

    fn limits(self, roles: &[Role]) -> AnyView {
        let role = |(at, (_, title)): (usize, &(Role, &str))| {
            let value = Signal::derive(move || self.roles.read()[at].clone());
            let set = Callback::new(move |model| self.roles.write()[at] = model);
            field(
                format!("{title}’s model"),
                "model",
                Signal::stored("the agents’".into()),
                value,
                set,
            )
        };
        let roles =
            ROLES.iter().enumerate().filter(|(_, one)| roles.contains(&one.0)).map(role).collect();
        let cap = |(at, label): (usize, &str)| {
            self.typed(label, "amount", "none", move |form| &mut form.caps[at])
        };
        let mut numbers: Vec<_> = ["Cap on calls", "Cap on tokens", "Cap on dollars"]
            .into_iter()
            .enumerate()
            .map(cap)
            .collect();
        numbers.push(self.typed("Calls at once", "amount", &CONCURRENCY.to_string(), |form| {
            &mut form.concurrency
        }));
        numbers.push(self.typed(
            "Seconds to wait",
            "amount",
            &TIMEOUT_SECONDS.to_string(),
            |form| &mut form.timeout,
        ));
        let models = Memo::new(move |_| self.models());
        let prices = move || {
            let of_model = |model: String| {
                let price = |(at, label): (usize, &str)| {
                    let model = model.clone();
                    self.typed(label, "amount", "unknown", move |form| {
                        &mut form.prices.entry(model.clone()).or_default()[at]
                    })
                };
                let mut fields: Vec<_> = ["Price of prompts", "Price of replies"]
                    .into_iter()
                    .enumerate()
                    .map(price)
                    .collect();
                fields.push(paragraph("hint", format!("Dollars for a million tokens of {model}.")));
                group("row", fields)
            };
            models.get().into_iter().map(of_model).collect_view()
        };
        folded(
            "Caps, prices and other models",
            vec![group("row", numbers), group("row roles", roles), prices.into_any()],
        )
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
        let words = format!(
            "The server lists {}. The model’s field now offers them.",
            count(models.len(), "model")
        );
        if let [only] = &models[..]
            && self.form.read_untracked().model.is_empty()
        {
            self.form.write().model = only.name.clone();
        }
        listed.set(models);
        Ok(words)
    }

    async fn test(self) -> Result<String> {
        let (live, models) = (self.live()?, untrack(|| self.models()));
        untrack(|| Source::live(&self.base_url()?, &self.form.read().model))?;
        for model in &models {
            live.test(model)
                .await
                .map_err(|error| masquerade_core::Error::Provider(format!("{model}: {error}")))?;
        }
        Ok(format!("It works: {} answered.", models.join(" and ")))
    }
}
