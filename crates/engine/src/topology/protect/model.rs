//! The defence's own calls. A reply comes back without its thinking, or stops the whole job.

use std::cell::Cell;

use super::Protection;
use super::visible::visible;
use crate::llm::{Finish, Reply, Request, Role, Source};
use crate::scheduler::Scheduler;
use crate::tasks::Task;
use crate::team::Style;
use crate::team::prompts::Prompts;
use crate::topology::Defence;
use crate::{Error, Result, Services};

pub(super) struct Model<'a> {
    pub scheduler: Scheduler<'a>,
    source: Source,
    max_tokens: u32,
    calls: Cell<u64>,
}

impl<'a> Model<'a> {
    /// `agents` has the number of agents that each run shows.
    pub fn new(
        protection: &Protection,
        services: Services<'a>,
        agents: impl Iterator<Item = usize>,
    ) -> Self {
        let Protection { defence, max_tokens, .. } = *protection;
        let source = protection.source.clone().unwrap_or_else(Source::nobody);
        let source =
            if defence == Defence::Shadow { source } else { source.for_role(Role::Paraphraser) };
        let planned: usize = agents.map(|agents| protection.most_calls(agents)).sum();
        let scheduler = Scheduler::new(services, planned as u64);
        Self { scheduler, source, max_tokens, calls: Cell::new(0) }
    }

    pub fn prompts<'t>(&self, task: &'t Task) -> Prompts<'t> {
        Prompts { task, style: Style::BuildOn, max_tokens: self.max_tokens }
    }

    pub async fn ask(&self, request: Request, describe: impl Fn() -> String) -> Result<Reply> {
        self.calls.set(self.calls.get() + 1);
        let reply = self.scheduler.call(&self.source, request, describe).await?;
        let text = visible(&reply.text);
        match reply.finish {
            Finish::Failed => Err(Error::Provider(format!(
                "a call failed ({}), so nothing was written; run it again",
                reply.text
            ))),
            _ if text.is_empty() => Err(Error::Provider(
                "a reply held nothing but thinking, so nothing was written; raise --max-tokens, or choose another model".into(),
            )),
            finish => Ok(Reply { finish, ..Reply::complete(text) }),
        }
    }

    pub fn calls(&self) -> u64 {
        self.calls.get()
    }
}
