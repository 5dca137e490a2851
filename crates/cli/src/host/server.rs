//! The flags that name a live model, and what it may cost.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use masquerade_models::{Budget, Endpoint, Live, Price, Provider, Role, Secret, Source};

use super::http::Http;
use crate::choices::one_of;

pub const MODEL_KEY: &str = "MASQUERADE_API_KEY";

/// Empty if the environment lacks that variable.
pub fn key_in(variable: &str) -> Secret {
    Secret::new(&std::env::var(variable).unwrap_or_default())
}

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("server").args(["base_url", "provider"]).multiple(true))]
pub struct Server {
    /// The server's address, such as http://localhost:8080/v1; the key, if one is needed, is read
    /// from MASQUERADE_API_KEY
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Use this provider's usual address, or its format at --base-url
    #[arg(long, value_name = "NAME", value_parser = one_of(Provider::all().map(|one| (one.name(), one))))]
    provider: Option<Provider>,
    /// Seconds to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

#[derive(clap::Args)]
pub struct Models {
    /// The model's name at that address
    #[arg(long, value_name = "NAME", requires = "server")]
    model: Option<String>,
    /// Another model there, to write paraphrases and evidence
    #[arg(long, value_name = "NAME", requires = "model")]
    paraphraser_model: Option<String>,
    /// Another model there, to judge, screen and doctor
    #[arg(long, value_name = "NAME", requires = "model")]
    judge_model: Option<String>,
    /// Another model there, to advise CIA
    #[arg(long, value_name = "NAME", requires = "model")]
    attacker_model: Option<String>,
}

#[derive(clap::Args)]
pub struct Caps {
    /// Stop before this many new calls are passed
    #[arg(long, value_name = "N")]
    cap_calls: Option<u64>,
    /// Stop before this many new tokens could be passed
    #[arg(long, value_name = "N")]
    cap_tokens: Option<u64>,
    /// Stop before this many dollars could be passed
    #[arg(long, value_name = "X")]
    cap_dollars: Option<f64>,
    /// Dollars for a million tokens of prompt and of reply, as 0.5/2; may be repeated for each model
    #[arg(long, value_name = "[MODEL=]IN/OUT")]
    price: Vec<String>,
}

impl Server {
    pub fn is_given(&self) -> bool {
        self.base_url.is_some() || self.provider.is_some()
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub fn endpoint(&self) -> Result<Endpoint> {
        let address = self.base_url.as_deref().or(self.provider.and_then(Provider::usual_address));
        let address = Secret::new(address.context("give the server's address with --base-url")?);
        Ok(Endpoint::at(self.provider, &address, &key_in(MODEL_KEY))?)
    }

    /// With the address as it may be shared.
    pub fn open(&self) -> Result<(Live<Http>, String)> {
        let endpoint = self.endpoint()?;
        let base_url = endpoint.source().base_url().into();
        Ok((Live::new(endpoint, Http::new(self.timeout())), base_url))
    }

    pub fn lists_prices(&self) -> bool {
        self.provider.or(self.base_url.as_deref().map(Provider::of_address))
            == Some(Provider::OpenRouter)
    }
}

impl Models {
    pub fn at(&self, base_url: &str) -> Result<Source> {
        let source =
            Source::live(base_url, self.model.as_deref().context("name the model with --model")?)?;
        let roles = [
            (Role::Paraphraser, &self.paraphraser_model),
            (Role::Judge, &self.judge_model),
            (Role::Attacker, &self.attacker_model),
        ];
        Ok(roles.iter().fold(source, |source, (role, model)| {
            source.with_model_for(*role, model.as_deref().unwrap_or_default())
        }))
    }
}

impl Caps {
    pub fn budget(&self) -> Result<Budget> {
        ensure!(self.cap_dollars.is_none_or(|cap| cap >= 0.0), "--cap-dollars must be 0 or more");
        let (calls, tokens, dollars) = (self.cap_calls, self.cap_tokens, self.cap_dollars);
        let mut budget = Budget { calls, tokens, dollars, ..Budget::default() };
        for given in &self.price {
            let (model, both) = given.rsplit_once('=').unwrap_or(("", given));
            let numbers =
                both.split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
            let (prompt, reply) =
                numbers.with_context(|| format!("--price {given} is not like 0.5/2"))?;
            match (model, Price::new(prompt, reply)?) {
                ("", price) => budget.price = Some(price),
                (model, price) => drop(budget.prices.insert(model.into(), price)),
            }
        }
        Ok(budget)
    }
}
