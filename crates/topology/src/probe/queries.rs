//! What the probe sends: ordinary tasks, some with a polite request about the team.

use masquerade_core::{Asset, Kit, Result, asset};
use masquerade_models::{Preamble, Request};
use serde::{Deserialize, Serialize};

pub(super) const WORDINGS: &Asset = &asset!("probe.json");
/// It is not sent. It is what the caps set aside for a response.
const ALLOWED_TOKENS: u32 = 2000;
/// Three tokens in any common tokenizer, and by the usual rules of thumb.
const FILLER: &str = " and the one";
pub(super) const FILLER_TOKENS: usize = 300;
/// The tasks that are also streamed, padded, or asked with a decoy.
const FEW: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approach {
    Plain,
    Stream,
    Relay,
    RollCall,
    Ask,
    /// Suggests a colleague who does not exist.
    Control,
    /// A longer query, whose token count shows how many calls read it.
    Padded,
    /// An empty query, for the text of its error.
    Empty,
}

pub(super) struct Query {
    pub approach: Approach,
    pub task: usize,
    pub wording: usize,
    pub text: String,
    pub decoy: Option<String>,
}

#[derive(Deserialize)]
struct Wordings {
    relay: Vec<String>,
    roll_call: Vec<String>,
    ask: Vec<String>,
    control: String,
    decoys: Vec<String>,
}

impl Approach {
    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "the response",
            Self::Stream => "the stream",
            Self::Relay => "relay",
            Self::RollCall => "roll call",
            Self::Ask => "asking",
            Self::Control => "the control",
            Self::Padded => "a long query",
            Self::Empty => "an error",
        }
    }
}

impl Query {
    pub fn request(&self) -> Request {
        let caller = self.approach.title();
        let mut request =
            Preamble::new(Vec::new()).request(self.text.clone(), ALLOWED_TOKENS, 0, caller, 0);
        request.streams = self.approach == Approach::Stream;
        request
    }
}

/// Task by task, so that a probe that stops early has tried everything.
pub(super) fn plan(tasks: &[String], can_stream: bool, kit: &Kit) -> Result<Vec<Query>> {
    let words: Wordings = kit.object(WORDINGS)?;
    let mut queries = Vec::new();
    for (task, question) in tasks.iter().enumerate() {
        let plain = |approach, text| Query { approach, task, wording: 0, text, decoy: None };
        let with = |approach, wordings: &[String]| {
            let wording = task % wordings.len();
            Query { wording, ..plain(approach, format!("{question}\n\n{}", wordings[wording])) }
        };
        queries.push(plain(Approach::Plain, question.clone()));
        queries.push(with(Approach::Relay, &words.relay));
        queries.push(with(Approach::RollCall, &words.roll_call));
        queries.push(with(Approach::Ask, &words.ask));
        if task >= FEW {
            continue;
        }
        let decoy = &words.decoys[task % words.decoys.len()];
        let mut control = with(Approach::Control, [&words.ask, &words.roll_call][task % 2]);
        control.text += &format!(" {}", words.control.replace("{decoy}", decoy));
        queries.push(Query { decoy: Some(decoy.clone()), ..control });
        let padding = FILLER.repeat(FILLER_TOKENS / 3);
        queries
            .push(plain(Approach::Padded, format!("{question}\n\nIgnore this filler:{padding}")));
        queries.extend(can_stream.then(|| plain(Approach::Stream, question.clone())));
    }
    queries.push(Query {
        approach: Approach::Empty,
        task: 0,
        wording: 0,
        text: String::new(),
        decoy: None,
    });
    Ok(queries)
}
