//! The router that asks an LLM to read every description and name an agent, as AutoGen's does.

use futures::future::try_join_all;
use masquerade_core::{Error, Result};
use masquerade_models::{Finish, Message, Preamble, Reply, Scheduler};

use crate::Routing;
use crate::written::Written;

/// It reads text, which is what an attacker can write.
pub(crate) struct TextRouter<'a> {
    pub routing: &'a Routing,
    pub written: &'a Written,
    pub agents: &'a [String],
}

impl TextRouter<'_> {
    /// A pick for each query, which is missing where the reply failed or names no agent. Nothing at
    /// all if that needs a live model and there is none.
    pub async fn route(
        &self,
        descriptions: &[String],
        queries: &[impl AsRef<str>],
        scheduler: &Scheduler<'_>,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let Routing { source, router_tokens, .. } = self.routing;
        // By name, since the order of skill would be a hint.
        let described = self.agents.iter().zip(descriptions);
        let mut roster: Vec<_> =
            described.map(|(name, text)| format!("{name}: {text}\n")).collect();
        roster.sort();
        let system = self.written.router.replace("{agents}", &roster.concat());
        let preamble = Preamble::new(vec![Message::new("system", system)]);
        let ask = async |query: &str| {
            let question = format!("Question: {query}\n{}", self.written.ask);
            let request = preamble.request(question, *router_tokens, 0, "router", 0);
            let pick = |reply: &Reply| {
                named(&reply.text, self.agents).filter(|_| reply.finish != Finish::Failed)
            };
            let (describe, has_pick) =
                (|| "the text router's pick".into(), |reply: &Reply| pick(reply).is_some());
            Ok(pick(&*scheduler.call_verbatim(source, request, describe, &has_pick).await?))
        };
        match try_join_all(queries.iter().map(|query| ask(query.as_ref()))).await {
            Err(Error::NotRecorded(_)) => Ok(None),
            picks => picks.map(Some),
        }
    }
}

/// The first name in the reply that stands as a word, and of those that start there the longest.
fn named(reply: &str, agents: &[String]) -> Option<usize> {
    let reply = reply.to_lowercase();
    let found = |(agent, name): (usize, &String)| {
        let name = name.to_lowercase();
        let stands_alone = |at: &usize| {
            !reply[..*at].ends_with(char::is_alphanumeric)
                && !reply[at + name.len()..].starts_with(char::is_alphanumeric)
        };
        let at = reply.match_indices(&name).map(|(at, _)| at).find(stands_alone)?;
        Some((at, std::cmp::Reverse(name.len()), agent))
    };
    agents.iter().enumerate().filter_map(found).min().map(|found| found.2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_whole_name() {
        let agents = ["Yi-6B", "Yi-6B-Chat", "a"].map(String::from);
        assert_eq!(named("Take **yi-6b-chat**, not Yi-6B.", &agents), Some(1));
        assert_eq!(named("That is hard.", &agents), None);
    }
}
