//! Withhold: no trace at all.

use async_trait::async_trait;
use masquerade_core::Result;

use super::defence::{About, Defence, Draft, Published, Run, Shows};

const DESCRIPTION: &str = "Only the final answer leaves, so users get no trace.";

pub(super) const WITHHOLD: (About, Withhold) =
    (About::new("withhold", "Withhold", Shows::Nothing, DESCRIPTION), Withhold);

pub(super) struct Withhold;

#[async_trait(?Send)]
impl Defence for Withhold {
    async fn defend<'a>(&self, run: Run<'a>) -> Result<Draft<'a>> {
        let texts = vec![String::new(); run.case.agents.len()];
        Ok(Draft::ready(Published { texts, ..Published::default() }))
    }
}
