//! Shadow on logs: a second run, from the task and the cast alone.

use std::rc::Rc;

use super::model::Model;
use super::{Draft, draw_number};
use crate::Result;
use crate::team::{Dag, turns};
use crate::topology::defence::blind_decoy;

pub(super) async fn texts(draft: &Draft<'_>, seed: u64, model: &Model<'_>) -> Result<Vec<String>> {
    let (agents, prompts) = (&draft.cast.agents, model.prompts(&draft.task));
    let decoy = blind_decoy(agents.len(), seed, draw_number(&draft.cast.names()));
    let turns = turns::one_pass(&Dag::new(agents.len(), &decoy)?);
    let replies = turns::run(&turns, |turn, notes| {
        let agent = &agents[turn.agent];
        let request = prompts.turn(agent, notes, turn.agent + 1 == agents.len());
        let describe = move || format!("what {} says on task {}", agent.name, draft.index + 1);
        async move { model.ask(request, describe).await.map(Rc::new) }
    });
    Ok(replies.await?.iter().map(|reply| reply.text.clone()).collect())
}
