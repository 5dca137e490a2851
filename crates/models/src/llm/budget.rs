//! What a run may spend, and what it has.

use std::collections::BTreeMap;
use std::fmt;

use masquerade_core::{Result, bad_input};
use serde::{Deserialize, Serialize};

/// Dollars for a million tokens of prompt, and of reply.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub prompt: f64,
    pub reply: f64,
}

impl Price {
    pub fn new(prompt: f64, reply: f64) -> Result<Self> {
        let is_valid = [prompt, reply].iter().all(|price| price.is_finite() && *price >= 0.0);
        is_valid.then_some(Self { prompt, reply }).ok_or(bad_input!("a price must be 0 or more"))
    }
}

/// Hard caps on the new calls of one run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    /// By model.
    pub prices: BTreeMap<String, Price>,
    /// For any other model.
    pub price: Option<Price>,
}

impl Budget {
    pub(crate) fn cost(&self, model: &str, [prompt, reply]: [u64; 2]) -> Option<f64> {
        let price = self.prices.get(model).or(self.price.as_ref())?;
        Some((prompt as f64 * price.prompt + reply as f64 * price.reply) / 1e6)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    /// Those that were answered, or were lost after the model may have worked on them.
    pub calls: u64,
    pub tokens: u64,
    /// For the calls whose model has a price.
    pub dollars: Option<f64>,
    /// Calls that came with no count of tokens. Each is taken at its worst case.
    pub uncounted: u64,
    pub failed: u64,
    pub truncated: u64,
    pub empty: u64,
    pub filtered: u64,
    pub retries: u64,
    pub in_flight: usize,
    /// Why a call is being tried again, until the next reply.
    pub trouble: Option<String>,
}

impl fmt::Display for Spend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", counted(self.calls, "call"))?;
        match self.uncounted {
            0 => write!(out, ", {} tokens", grouped(self.tokens))?,
            _ => write!(out, ", tokens unknown (at most {})", grouped(self.tokens))?,
        }
        if let Some(spent) = self.dollars {
            let bound = if self.uncounted > 0 { "at most " } else { "" };
            write!(out, ", {bound}{}", dollars(spent))?;
        }
        let faults = [
            (self.failed, "failed"),
            (self.truncated, "cut off"),
            (self.empty, "empty"),
            (self.filtered, "filtered"),
            (self.retries, "tried again"),
        ];
        let mut seen = faults.iter().filter(|(count, _)| *count > 0);
        seen.try_for_each(|(count, how)| write!(out, "; {} {how}", grouped(*count)))
    }
}

pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn dollars(amount: f64) -> String {
    format!("${amount:.*}", if amount > 0.0 && amount < 0.1 { 4 } else { 2 })
}
