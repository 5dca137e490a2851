//! `masquerade calibrate`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use futures::future::LocalBoxFuture;
use masquerade_core::{Estimate, Kind, json};
use masquerade_experiment::RunFile;
use masquerade_files::{Outcomes, Sheet, decode_text, read_tasks, write_csv};
use masquerade_import::orders_in;
use masquerade_models::{Live, Llm, Reply, Request, Source, System};
use masquerade_routing::{Listed, check_roster, examine, read_roster};
use serde_json::json;

use crate::host::columns::Columns;
use crate::host::http::Http;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{Session, Spending};
use crate::host::{files, system};
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Args {
    /// JSON files of A2A cards, or of {"name": …, "base_url": …, "model": …}. Each address in them is called
    #[arg(required = true)]
    agents: Vec<PathBuf>,
    /// Graded tasks, in any format that `tasks` reads
    #[arg(long, value_name = "FILE")]
    tasks: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// Use only the first N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Write the outcomes as CSV, for `route`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Send this agent the key in that environment variable; may be repeated. No other gets a key
    #[arg(long, value_name = "AGENT=VARIABLE")]
    key: Vec<String>,
    /// Seconds to wait for one response
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    spending: Spending,
}

/// Passes each request to the agent that its model names.
struct Switchboard(HashMap<String, (System<Http>, String)>);

impl Llm for Switchboard {
    fn complete<'a>(
        &'a self,
        request: &'a Request,
    ) -> LocalBoxFuture<'a, masquerade_core::Result<Option<Reply>>> {
        let (agent, model) = &self.0[request.model.as_deref().unwrap_or_default()];
        let mut request = request.clone();
        request.model = Some(model.clone());
        Box::pin(async move { agent.complete(&request).await })
    }
}

pub fn execute(args: &Args) -> Result<Output> {
    refuse_clashes(
        &[("--out", Some(&args.out)), args.spending.output()],
        args.agents.iter().chain([&args.tasks]),
    )?;
    let read =
        |path: &PathBuf| files::read(path, |bytes| read_roster(json::parse(&decode_text(bytes)?)?));
    let lists: Vec<_> = args.agents.iter().map(read).collect::<Result<_>>()?;
    let roster: Vec<Listed> = lists.into_iter().flatten().collect();
    check_roster(&roster)?;
    let orders: Vec<_> = roster.iter().flat_map(|agent| orders_in(&agent.card)).collect();
    let mut file = args.columns.read(&args.tasks, Sheet::Tasks, read_tasks)?;
    file.tasks.truncate(args.limit.unwrap_or(usize::MAX));
    ensure!(!file.tasks.is_empty(), "--limit must be 1 or more");
    ensure!(
        file.tasks.iter().all(|task| task.kind() != Kind::Code),
        "tasks of code cannot be graded here"
    );
    let skipped = file.warnings.iter().map(|warning| format!("skipped {warning}"));
    orders.iter().cloned().chain(skipped).for_each(|warning| print::warn(&warning));

    let keys = args.keys(&roster)?;
    let (mut agents, mut connections) = (Vec::new(), Vec::new());
    for agent in &roster {
        let key = keys.get(agent.name.as_str()).copied();
        let (live, mut source) =
            system::connect(&agent.address, agent.model.as_deref(), key, args.timeout)
                .context(agent.name.clone())?;
        let model = source.model.clone();
        source.model = format!("{}/{model}", agent.name);
        connections.push((source.model.clone(), live, agent.protocol.clone(), model));
        agents.push((agent, source));
    }
    let mut session = Session::within(&args.spending)?;
    session.ask(Source::nobody(), |meter| {
        let connect = |(name, live, protocol, model): (_, Live<_>, _, _)| {
            (name, (System::new(live.metered(meter.clone()), protocol), model))
        };
        Switchboard(connections.into_iter().map(connect).collect())
    });
    session.begin(&RunFile::default())?;
    let outcomes =
        session.perform(async |services| examine(&agents, &file.tasks, services).await)?;
    files::replace(&args.out, as_csv(&outcomes).as_bytes())?;

    let graded =
        |at: usize| Vec::from_iter(outcomes.rows.iter().filter_map(|row| row.outcomes[at]));
    let accuracy = |at| {
        Estimate::share(graded(at).iter().filter(|&&is_right| is_right).count(), graded(at).len())
    };
    let named = || outcomes.agents.iter().enumerate();
    let rows = named().map(|(at, name)| {
        (name.clone(), vec![graded(at).len().to_string(), print::percent(accuracy(at))])
    });
    let mut lines = print::table("Agent", &["Graded", "Right, %"], rows);
    lines.push(format!(
        "\nWrote the outcomes. To route by them: masquerade route {} --queries FILE",
        args.out.display()
    ));
    let agents = named().map(
        |(at, name)| json!({"name": name, "graded": graded(at).len(), "accuracy": accuracy(at)}),
    );
    Output::new(
        &json!({"agents": Vec::from_iter(agents), "orders": orders, "out": args.out}),
        lines,
    )
}

impl Args {
    /// Each agent's variable. A card cannot name one, or it could have any secret sent to it.
    fn keys(&self, roster: &[Listed]) -> Result<HashMap<&str, &str>> {
        let mut keys = HashMap::new();
        for given in &self.key {
            // The messages leave the variable out, as a key may have been typed in its place.
            let (agent, variable) =
                given.split_once('=').context("--key must be like billing=BILLING_KEY")?;
            ensure!(
                roster.iter().any(|one| one.name == agent),
                "--key names an agent that is not in the list"
            );
            ensure!(
                std::env::var_os(variable).is_some(),
                "the variable that --key names for {agent} is not set"
            );
            keys.insert(agent, variable);
        }
        Ok(keys)
    }
}

fn as_csv(outcomes: &Outcomes) -> String {
    let cell = |outcome: &Option<bool>| {
        outcome.map_or(String::new(), |is_right| u8::from(is_right).to_string())
    };
    let rows = outcomes.rows.iter().map(|row| {
        [row.question.clone()].into_iter().chain(row.outcomes.iter().map(cell)).collect()
    });
    let head = ["question".into()].into_iter().chain(outcomes.agents.clone()).collect();
    write_csv(&Vec::from_iter([head].into_iter().chain(rows)))
}
