//! Runs a list of turns, each as soon as the turns that it reads are done.

use std::rc::Rc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use masquerade_core::{Dag, Result};

use crate::llm::{Finish, Reply};

pub struct Turn {
    pub agent: usize,
    /// From 0.
    pub round: usize,
    /// Earlier turns, by index.
    pub reads: Vec<usize>,
}

/// One turn for each agent, along the wiring.
pub fn one_pass(wiring: &Dag) -> Vec<Turn> {
    (0..wiring.agents())
        .map(|agent| Turn { agent, round: 0, reads: wiring.predecessors(agent) })
        .collect()
}

/// A reply for each turn. A turn that reads a failed one is not asked, and shares its failure.
pub async fn run<Call>(
    turns: &[Turn],
    speak: impl Fn(&Turn, &[&str]) -> Call,
) -> Result<Vec<Rc<Reply>>>
where
    Call: Future<Output = Result<Rc<Reply>>>,
{
    let mut replies: Vec<Option<Rc<Reply>>> = vec![None; turns.len()];
    let mut started = vec![false; turns.len()];
    let mut speaking = FuturesUnordered::new();
    loop {
        for (index, turn) in turns.iter().enumerate() {
            let heard: Option<Vec<_>> =
                turn.reads.iter().map(|&read| replies[read].clone()).collect();
            let Some(heard) = heard.filter(|_| !started[index]) else { continue };
            started[index] = true;
            if let Some(failure) = heard.iter().find(|reply| reply.finish == Finish::Failed) {
                replies[index] = Some(failure.clone());
                continue;
            }
            let call =
                speak(turn, &heard.iter().map(|reply| reply.text.as_str()).collect::<Vec<_>>());
            speaking.push(async move { (index, call.await) });
        }
        match speaking.next().await {
            Some((index, reply)) => replies[index] = Some(reply?),
            None => return Ok(replies.into_iter().flatten().collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;
    use crate::llm::Llm;
    use crate::testing::Scripted;

    fn run_diamond(llm: &Scripted) -> Vec<String> {
        let turns = one_pass(&Dag::new(4, &[(0, 1), (0, 2), (2, 3), (1, 3)]).unwrap());
        let replies = run(&turns, |turn, notes| {
            let said = format!("{}({})", turn.agent, notes.join(","));
            let request = crate::testing::request(&said, "", 0);
            async move { Ok(Rc::new(llm.complete(&request).await?.unwrap())) }
        });
        block_on(replies).unwrap().iter().map(|reply| reply.text.clone()).collect()
    }

    #[test]
    fn independent_agents_speak_side_by_side_and_read_only_their_predecessors() {
        let llm = Scripted::new(|request| Reply::complete(&request.ask.content));
        assert_eq!(run_diamond(&llm), ["0()", "1(0())", "2(0())", "3(1(0()),2(0()))"]);
        assert_eq!(llm.most_in_flight.get(), 2);
    }

    #[test]
    fn nobody_is_asked_to_build_on_a_failure() {
        let llm = Scripted::new(|_| Reply::failed("gone"));
        assert_eq!(run_diamond(&llm), ["gone"; 4]);
        assert_eq!(llm.requests.borrow().len(), 1);
    }
}
