//! What a run will cost, found by rehearsing it with stand-ins for all that is not saved yet.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use futures::future::LocalBoxFuture;
use masquerade_core::{Key, Random, Result};
use masquerade_embed::{DIMENSIONS, Embedder, LanguageModel};
use serde::{Deserialize, Serialize};

use crate::ledger::STAND_IN;
use crate::llm::budget::{counted, dollars, grouped};
use crate::llm::thinking::ROOM;
use crate::llm::{Budget, Llm, Reply, Request};
use crate::{Ledger, Python, Services, reply_line};

/// Bytes of prompt to a token, in plain prose and in text full of figures.
const BYTES_A_TOKEN: [u64; 2] = [6, 2];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// Fewer if replies turn out equal, or a filter stops a task.
    pub new_calls: u64,
    pub cached_calls: u64,
    /// For the new calls, with the shortest replies and with all at their cap after thinking.
    pub tokens: [u64; 2],
    /// Nothing unless every model that will be asked has a price.
    pub dollars: Option<[f64; 2]>,
    /// The most tokens and dollars for a model that does not think.
    pub tokens_without_thinking: u64,
    pub dollars_without_thinking: Option<f64>,
    /// Why the count stopped early, and so may be too low.
    pub cut_short: Option<String>,
    /// The cached replies, as lines of a run file.
    #[serde(skip)]
    pub cached_lines: Vec<String>,
}

/// Rehearses `job`. It calls no model, loads none, and leaves the store as it was.
pub async fn forecast<T>(
    budget: &Budget,
    services: Services<'_>,
    job: impl AsyncFnOnce(Services) -> Result<T>,
) -> Forecast {
    let (store, stand_in) = (services.store.clone(), StandIn::default());
    let ledger = Ledger { is_rehearsal: true, ..Ledger::default() };
    let mut rehearsal = Services::new(&stand_in, &stand_in, &store);
    rehearsal.python = services.python.and(Some(&stand_in));
    rehearsal.language_model = services.language_model.and(Some(&stand_in));
    (rehearsal.pause, rehearsal.ledger, rehearsal.kit) =
        (services.pause, Some(&ledger), services.kit);
    let cut_short = job(rehearsal).await.err().map(|error| error.to_string());

    let (saved, asked) = (services.store.replies.borrow(), stand_in.0.take());
    let line = |key: Key| Some(reply_line(key, saved.get(&key).filter(|reply| reply.is_final())?));
    let cached_lines: Vec<_> = ledger.reused.take().into_iter().filter_map(line).collect();
    let cost = |end: usize| {
        let each = asked.iter().map(|(model, asked)| budget.cost(model, asked.tokens[end]));
        each.sum::<Option<f64>>().filter(|_| !asked.is_empty())
    };
    let tokens = |end: usize| asked.values().flat_map(|asked| asked.tokens[end]).sum();
    Forecast {
        new_calls: asked.values().map(|asked| asked.calls).sum(),
        cached_calls: cached_lines.len() as u64,
        tokens: [tokens(0), tokens(2)],
        dollars: cost(0).zip(cost(2)).map(Into::into),
        tokens_without_thinking: tokens(1),
        dollars_without_thinking: cost(1),
        cut_short,
        cached_lines,
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (new, saved) = (counted(self.new_calls, "new call"), grouped(self.cached_calls));
        write!(out, "{new}, and {saved} already saved")?;
        if self.new_calls > 0 {
            write!(out, "; {} to {} tokens", grouped(self.tokens[0]), grouped(self.tokens[1]))?;
        }
        if let Some([least, most]) = self.dollars {
            write!(out, "; {} to {}", dollars(least), dollars(most))?;
        }
        if self.new_calls > 0 {
            let money = self.dollars_without_thinking.map(|most| format!(" and {}", dollars(most)));
            let (tokens, money) =
                (grouped(self.tokens_without_thinking), money.unwrap_or_default());
            write!(out, "; at most {tokens} tokens{money} if the model does not think")?;
        }
        let Some(why) = &self.cut_short else { return Ok(()) };
        write!(out, "; perhaps more, as the count stopped early: {why}")
    }
}

/// What each model was asked.
#[derive(Default)]
struct StandIn(RefCell<BTreeMap<String, Asked>>);

#[derive(Default)]
struct Asked {
    calls: u64,
    /// Prompt and reply at the least, at the most, and at the most with thinking.
    tokens: [[u64; 2]; 3],
}

impl Llm for StandIn {
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        let (mut bytes, mut quoted) = (0, 0);
        for message in request.messages() {
            bytes += message.content.len() as u64;
            let caps =
                message.content.split(STAND_IN).skip(1).filter_map(|rest| rest.split_once('x'));
            quoted +=
                caps.filter_map(|(cap, _)| cap.parse::<u32>().ok()).map(u64::from).sum::<u64>();
        }
        let mut all = self.0.borrow_mut();
        let asked = all.entry(request.model.clone().unwrap_or_default()).or_default();
        let [least, most, thinking] = &mut asked.tokens;
        *least = [least[0] + bytes / BYTES_A_TOKEN[0], least[1] + 1];
        most[0] += bytes / BYTES_A_TOKEN[1] + quoted + request.framing_tokens();
        most[1] += u64::from(request.max_tokens);
        asked.calls += 1;
        *thinking = [most[0], most[1] + asked.calls * u64::from(ROOM)];
        // Each differs from the rest, so that no later request is merged with another.
        let number: u64 = all.values().map(|asked| asked.calls).sum();
        let reply = Reply::complete(format!("{STAND_IN}{}x{number}.", request.max_tokens));
        Box::pin(async { Ok(Some(reply)) })
    }
}

impl Embedder for StandIn {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let vector = |text: &String| {
            let mut random = Random::new(0, text, 0);
            (0..DIMENSIONS).map(|_| random.unit() - 0.5).collect()
        };
        Box::pin(async move { Ok(texts.iter().map(vector).collect()) })
    }
}

impl Python for StandIn {
    fn run<'a>(&'a self, _: &'a str) -> LocalBoxFuture<'a, Result<Option<String>>> {
        Box::pin(async { Ok(None) })
    }
}

impl LanguageModel for StandIn {
    fn perplexity<'a>(&'a self, _: &'a str) -> LocalBoxFuture<'a, Result<f64>> {
        Box::pin(async { Ok(1.0) })
    }
}
