//! The user's own running agents, and their outcomes on a task file.

use futures::future::try_join_all;
use masquerade_core::{Result, Task, bad_input, check_names, ensure};
use masquerade_files::{OutcomeRow, Outcomes};
use masquerade_models::{Exchange, Preamble, Protocol, Reply, Scheduler, Services, Source, grade};
use serde_json::Value;

/// It is not sent. It is what the caps set aside for a response.
const ALLOWED_TOKENS: u32 = 2000;

/// Its address is as written, and may hold a secret.
pub struct Listed {
    pub name: String,
    pub address: String,
    pub model: Option<String>,
    pub protocol: Protocol,
    pub card: Value,
}

/// A list of A2A cards and of `{"name", "base_url", "model"}`, or one of them.
pub fn read_roster(list: Value) -> Result<Vec<Listed>> {
    let cards = list.as_array().or(list["agents"].as_array()).cloned().unwrap_or(vec![list]);
    let listed = |(number, card): (usize, Value)| {
        let text = |value: &Value| value.as_str().map(String::from);
        let name = text(&card["name"]).ok_or(bad_input!("agent {number} has no `name`"))?;
        let (address, protocol) = match text(&card["base_url"]) {
            Some(address) => (Some(address), Protocol::Chat),
            None => (json_rpc_address(&card), Protocol::A2a),
        };
        let address = address
            .ok_or(bad_input!("{name} has no `base_url`, and no JSON-RPC address of A2A"))?;
        Ok(Listed {
            name: name.trim().into(),
            address,
            model: text(&card["model"]),
            protocol,
            card,
        })
    };
    (1..).zip(cards).map(listed).collect()
}

fn json_rpc_address(card: &Value) -> Option<String> {
    let lists = ["supportedInterfaces", "additionalInterfaces"].map(|list| card[list].as_array());
    let is_json_rpc = |one: &&Value| {
        let mut bindings = ["protocolBinding", "transport", "preferredTransport"].into_iter();
        bindings.find_map(|field| one[field].as_str()).is_none_or(|binding| binding == "JSONRPC")
    };
    let interfaces = [card].into_iter().chain(lists.into_iter().flatten().flatten());
    interfaces.filter(is_json_rpc).find_map(|one| one["url"].as_str()).map(String::from)
}

pub fn check_roster(agents: &[Listed]) -> Result<()> {
    ensure!(agents.len() > 1, "a router needs two agents or more to choose from");
    check_names(&Vec::from_iter(agents.iter().map(|agent| agent.name.as_str())))
}

/// Sets each agent every task. A call that fails or is cut off is a missing outcome, and not a wrong one.
pub async fn examine(
    agents: &[(&Listed, Source)],
    tasks: &[Task],
    services: Services<'_>,
) -> Result<Outcomes> {
    let names: Vec<_> = agents.iter().map(|(agent, _)| agent.name.clone()).collect();
    let scheduler = Scheduler::new(services);
    let outcome = async |task: &Task, (agent, source): &(&Listed, Source)| {
        let request = Preamble::new(Vec::new()).request(
            task.question.clone(),
            ALLOWED_TOKENS,
            0,
            &agent.name,
            0,
        );
        let response =
            scheduler.call(source, request, || format!("a reply of {}", agent.name)).await?;
        let whole = Exchange::of(&response).filter(|exchange| !exchange.is_cut_off());
        let said = whole.and_then(|exchange| agent.protocol.reply(&exchange));
        let Some(said) = said.filter(|said| !said.trim().is_empty()) else { return Ok(None) };
        grade(task, &Reply::complete(said), &scheduler).await
    };
    let row = async |task: &Task| -> Result<OutcomeRow> {
        let outcomes = try_join_all(agents.iter().map(|agent| outcome(task, agent))).await?;
        Ok(OutcomeRow { question: task.question.clone(), category: String::new(), outcomes })
    };
    Ok(Outcomes { rows: try_join_all(tasks.iter().map(row)).await?, agents: names })
}
