//! The user's own model, with a key that stays with the address that it was typed for.

use std::str::FromStr;

use leptos::prelude::*;
use masquerade_core::{Result, bad_input};
use masquerade_models::{ANY_MODEL, Budget, Endpoint, Price, Provider, Role, Secret, Source};

use super::remembered::{self, Form};
use crate::protocol::live::{Access, Terms};

pub(super) const ROLES: [(Role, &str); 3] =
    [(Role::Paraphraser, "Paraphraser"), (Role::Judge, "Judge"), (Role::Attacker, "Attacker")];
pub(super) const CONCURRENCY: usize = 8;
pub(super) const TIMEOUT_SECONDS: u32 = 600;

#[derive(Clone, Copy, Default)]
pub struct Connection {
    pub(super) address: RwSignal<Secret>,
    pub(super) key: RwSignal<Secret>,
    pub(super) is_key_kept: RwSignal<bool>,
    pub(super) form: RwSignal<Form>,
    pub(super) roles: RwSignal<[String; 3]>,
    /// Further models that the lab itself names.
    pub others: RwSignal<Vec<String>>,
    /// The last answer to a test, or the last fault of the form's own.
    pub(super) note: RwSignal<Option<Result<String>>>,
    /// An origin that a link or a file named, and that the user has not agreed to call.
    foreign: RwSignal<Option<String>>,
    /// Whether it calls the user’s own system, which is never kept as the labs’ model.
    pub(super) is_for_system: StoredValue<bool>,
    /// The last key sent, and the origin that it went to.
    sent: StoredValue<(Secret, String)>,
    /// For the job that is about to go to the worker.
    access: StoredValue<Option<Access>>,
    /// As the form stood then, since it can change while the cost is worked out.
    asked: StoredValue<(String, bool, Budget)>,
}

fn origin(base_url: &str) -> String {
    base_url.split('/').take(3).collect::<Vec<_>>().join("/")
}

impl Connection {
    /// Fills in what the browser has kept, and follows `source` whenever that is a live one.
    pub(super) fn start(self, source: Signal<Source>) {
        match Form::load() {
            Ok(form) => {
                self.address.set(Secret::new(&form.base_url));
                self.form.set(form);
            }
            Err(error) => self.note.set(Some(Err(error))),
        }
        self.find_kept_key();
        Effect::new(move || {
            let named = source.get();
            named.recording().is_none().then(|| untrack(|| self.follow(&named)));
        });
    }

    /// A link or a file may name another server, and a key must never follow it there.
    fn follow(self, named: &Source) {
        if !self.base_url().is_ok_and(|typed| typed == named.base_url()) {
            self.key.set(Secret::default());
            self.form.write().provider = None;
            self.set_address(named.base_url());
            self.foreign.set(Some(origin(named.base_url())));
        }
        self.form.write().model = named.model().into();
        self.roles.set(ROLES.map(|(role, _)| named.model_for(role).unwrap_or_default().into()));
    }

    pub(super) fn set_address(self, address: &str) {
        let before = self.base_url().ok();
        self.address.set(Secret::new(address));
        let now = self.base_url().ok();
        // An unknown host may be a proxy for the provider that was picked.
        if let Some(known) =
            now.as_deref().map(Provider::of_address).filter(|&one| one != Provider::Compatible)
        {
            self.form.write().provider = Some(known);
        }
        if now != before {
            self.note.set(None);
            self.find_kept_key();
        }
    }

    pub(super) fn pick(self, provider: Provider) {
        // Any key from here on is typed for the new address.
        self.sent.set_value(Default::default());
        self.key.set(Secret::default());
        self.set_address(provider.usual_address().unwrap_or_default());
        self.form.write().provider = Some(provider);
    }

    fn find_kept_key(self) {
        let base_url = untrack(|| self.base_url()).unwrap_or_default();
        let kept = remembered::kept_key(&base_url);
        if kept.is_some() || self.is_key_kept.get_untracked() {
            self.is_key_kept.set(kept.is_some());
            self.key.set(kept.clone().unwrap_or_default());
            self.sent.set_value((kept.unwrap_or_default(), origin(&base_url)));
        }
    }

    pub(super) fn keep_key(self, is_kept: bool) {
        let keep = || {
            let access = if is_kept { Some(self.checked_access()?) } else { None };
            remembered::keep_key(&self.base_url()?, access.as_ref().map(|access| &access.key))
        };
        let kept = untrack(keep);
        self.is_key_kept.set(is_kept && kept.is_ok());
        self.note.set(kept.err().map(Err));
    }

    pub(super) fn provider(self) -> Provider {
        self.form.read().provider.unwrap_or(Provider::Compatible)
    }

    pub(super) fn base_url(self) -> Result<String> {
        Ok(Endpoint::at(None, &self.address.read(), &Secret::default())?.source().base_url().into())
    }

    /// Whether calls would go to an address that the user has yet to agree to.
    pub(super) fn is_foreign(self) -> bool {
        self.base_url().is_ok_and(|base_url| *self.foreign.read() == Some(origin(&base_url)))
    }

    /// The user has seen the address, and calls it.
    pub(super) fn approve(self) {
        self.foreign.set(None);
        let base_url = untrack(|| self.base_url()).unwrap_or_default();
        if !self.is_for_system.get_value() {
            Form { base_url, ..self.form.get_untracked() }.save();
        }
    }

    fn model(self) -> String {
        let typed = self.form.read().model.clone();
        if typed.trim().is_empty() && self.is_for_system.get_value() {
            ANY_MODEL.into()
        } else {
            typed
        }
    }

    /// The agents' model first.
    pub(super) fn models(self) -> Vec<String> {
        let (mut models, own) = (Vec::new(), self.model());
        for model in [own].into_iter().chain(self.roles.get()).chain(self.others.get()) {
            let model = model.trim().to_string();
            models.extend((!model.is_empty() && !models.contains(&model)).then_some(model));
        }
        models
    }

    /// Where calls would go, which a link may have filled in.
    pub fn name(self) -> String {
        let name = |to: Source| match self.is_for_system.get_value() {
            true => to.base_url,
            false => format!("{} at {}", to.model, to.base_url),
        };
        self.source().map_or("your model".into(), name)
    }

    fn source(self) -> Result<Source> {
        let source = Source::live(self.address.read().reveal(), &self.model())?;
        let roles = ROLES.iter().zip(self.roles.get());
        Ok(roles.fold(source, |source, ((role, _), model)| source.with_model_for(*role, &model)))
    }

    /// For a run, which shows its cost and its address before it calls.
    pub fn open(self) -> Result<(Source, Terms)> {
        untrack(|| {
            let opened = (self.source()?, self.terms()?);
            self.access.set_value(Some(self.checked_access()?));
            self.asked.set_value((self.name(), self.is_foreign(), opened.1.budget.clone()));
            Ok(opened)
        })
    }

    /// For a few calls that go out at once.
    pub fn open_unasked(self) -> Result<(Source, Terms)> {
        if untrack(|| self.is_foreign()) {
            let name = untrack(|| self.name());
            return Err(bad_input!(
                "{name} came from a link or a file; allow calls to it in the form below"
            ));
        }
        self.open()
    }

    /// Of the run that was last opened: where it calls, whether that is foreign, and its caps.
    pub(super) fn asked(self) -> (String, bool, Budget) {
        self.asked.get_value()
    }

    pub(super) fn take_access(self) -> Option<Access> {
        self.access.write_value().take()
    }

    pub(super) fn checked_access(self) -> Result<Access> {
        let (key, origin) = (self.key.get(), origin(&self.base_url()?));
        let (old, to) = std::mem::take(&mut *self.sent.write_value());
        if !old.is_empty() && old == key && to != origin {
            self.key.set(Secret::default());
            return Err(bad_input!(
                "that key was for {to}, so it was cleared and nothing was sent"
            ));
        }
        self.sent.set_value((key.clone(), origin));
        Ok(Access { address: self.address.get(), key })
    }

    pub(super) fn terms(self) -> Result<Terms> {
        let (form, mut budget) = (self.form.get(), Budget::default());
        let [calls, tokens, dollars] = &form.caps;
        budget.calls = number(calls, "the cap on calls", 0..=u64::MAX)?;
        budget.tokens = number(tokens, "the cap on tokens", 0..=u64::MAX)?;
        budget.dollars = number(dollars, "the cap on dollars", 0.0..=f64::MAX)?;
        for (model, [prompt, reply]) in &form.prices {
            let price = |text| number(text, &format!("a price of {model}"), 0.0..=f64::MAX);
            if let Some((prompt, reply)) = price(prompt)?.zip(price(reply)?) {
                budget.prices.insert(model.clone(), Price::new(prompt, reply)?);
            }
        }
        let unpriced = self.models().into_iter().find(|model| !budget.prices.contains_key(model));
        if let Some(model) = unpriced.filter(|_| budget.dollars.is_some()) {
            return Err(bad_input!("a cap on money needs both prices of {model}"));
        }
        let concurrency = number(&form.concurrency, "the calls at once, from 1 to 500,", 1..=500)?;
        let timeout = number(&form.timeout, "the wait, from 1 to 86400,", 1..=86_400)?;
        let concurrency = concurrency.unwrap_or(CONCURRENCY);
        let timeout_seconds = timeout.unwrap_or(TIMEOUT_SECONDS);
        Ok(Terms { provider: self.provider(), budget, concurrency, timeout_seconds })
    }
}

/// Nothing for an empty field. A cap that cannot be read must never pass for no cap.
fn number<T: FromStr + PartialOrd>(
    text: &str,
    name: &str,
    range: std::ops::RangeInclusive<T>,
) -> Result<Option<T>> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    }
    let number = text.trim_start_matches('$').parse().ok().filter(|number| range.contains(number));
    number
        .map(Some)
        .ok_or_else(|| bad_input!("{name} must be a plain number, such as 2 or 500, not {text:?}"))
}
