//! Fits and asks the routers, off the page's thread.

use std::rc::{Rc, Weak};

use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use masquerade_app::protocol::Terms;
use masquerade_app::protocol::lab::{Job, Update};
use masquerade_app::protocol::routing::{
    Answer, Ask, QUICK_TRIALS, SLOW_TRIALS, TIMED_QUERIES, Timings, Traffic,
};
use masquerade_app::worker::{self, Host, SETTLING};
use masquerade_core::{Estimate, Result};
use masquerade_embed::Embedder;
use masquerade_experiment::{Finished, Lab};
use masquerade_files::{read_outcomes, read_tasks};
use masquerade_models::{Services, Store};
use masquerade_routing::{Report, Router, Routers, Routing, suggestions};
use wasm_bindgen_futures::spawn_local;

fn main() {
    worker::serve(async |host, job| match job {
        Job::Ask(ask) => answer(host, ask).await.map(Update::Answered),
        Job::Run { experiment, live, provenance } => {
            if live.is_none() {
                // The whole run has the cause of any failure.
                let _ = preview(host, &experiment).await;
            }
            let done = host.run(experiment, live, provenance, host.services()).await?;
            host.last().iter().map(Rc::downgrade).for_each(|run| spawn_local(prepare(run)));
            Ok(done)
        }
        job => host.handle(job).await,
    });
}

async fn preview(host: &Host<Routing>, routing: &Routing) -> Result<()> {
    let Some(last) = host.reusable() else { return Ok(()) };
    let (store, kit) = host.stores.choose(routing).await?;
    let services = Services { store, kit: &kit, ..host.services() };
    if let Some((report, routers)) = last.detail.preview(routing, services).await? {
        let traffic = traffic(&report, &routers, services).await?;
        host.tell(Answer::Preview((routing.clone(), report).into(), traffic));
        routers.prepare_liars(services).await?;
        TimeoutFuture::new(SETTLING).await;
    }
    Ok(())
}

/// Between the page's messages, for as long as this is the last run.
async fn prepare(run: Weak<Finished<Routing>>) {
    TimeoutFuture::new(SETTLING).await;
    while run.upgrade().is_some_and(|run| run.detail.prepare_a_sleeper()) {
        worker::pause().await;
    }
}

async fn answer(host: &Host<Routing>, ask: Ask) -> Result<Answer> {
    let finished = host.last();
    let (query, live, lesson) = match ask {
        Ask::Outcomes(file) => return file.read(read_outcomes).await.map(Answer::Outcomes),
        Ask::Tasks(file) => return file.read(read_tasks).await.map(Answer::Tasks),
        Ask::Operator => return Ok(Answer::Operator(finished?.detail.operator()?.to_json())),
        Ask::Time(live) => return time(&*finished?, &host.embedder, live).await.map(Answer::Timed),
        Ask::Traffic => {
            let Finished { experiment, report, detail, .. } = &*finished?;
            let services =
                worker::services(&host.embedder, host.stores.choose(experiment).await?.0);
            return traffic(report, detail, services).await.map(Answer::Traffic);
        }
        Ask::Probe { query, live } => (query, live, None),
        Ask::Teach { query, agent, outcome } => (query, None, Some((agent, outcome))),
    };
    let finished = finished?;
    let llm = worker::llm(finished.experiment.source(), live)?;
    let (store, _) = host.stores.choose(&finished.experiment).await?;
    let services = Services::new(llm.as_ref(), &host.embedder, store);
    if let Some((agent, outcome)) = lesson {
        finished.detail.teach(&query, agent, outcome, services).await?;
    }
    finished.detail.probe(&query, services).await.map(Answer::Probe)
}

async fn traffic(report: &Report, routers: &Routers, services: Services<'_>) -> Result<Traffic> {
    Ok(Traffic {
        agents: report.agents.iter().map(|agent| agent.name.clone()).collect(),
        liar: report.attacks[0].agent,
        journeys: routers.journeys(services).await?,
    })
}

async fn time(
    finished: &Finished<Routing>,
    embedder: &dyn Embedder,
    live: Option<Terms>,
) -> Result<Timings> {
    // Or that work would fall within the trials.
    while finished.detail.prepare_a_sleeper() {}
    let mut queries = Vec::new();
    if live.is_some() {
        // An empty store, so that each is a real call.
        let (llm, store) = (worker::llm(finished.experiment.source(), live)?, Store::default());
        let services = Services::new(llm.as_ref(), embedder, &store);
        let ask = async |query: &str| finished.detail.ask_text_router(query, services).await;
        queries.push((Router::Text, median(SLOW_TRIALS, ask).await?));
    }
    // The first use loads the model.
    embedder.embed(&["warm".into()]).await?;
    for &router in [Router::DescriptionMatch].iter().chain(Router::LEARNT) {
        let route = async |query: &str| {
            let vectors = embedder.embed(&[query.into()]).await?;
            Ok(vectors.first().map(|vector| finished.detail.scores(router, vector)))
        };
        queries.push((router, median(QUICK_TRIALS, route).await?));
    }
    let fit = median(SLOW_TRIALS, async |_| finished.detail.refit(TIMED_QUERIES)).await?;
    Ok(Timings { queries, fit })
}

/// Each trial gets a different query.
async fn median<T>(
    trials: usize,
    work: impl AsyncFn(&str) -> Result<T>,
) -> Result<Option<Estimate>> {
    let mut times = Vec::new();
    for query in suggestions().into_iter().take(trials) {
        let start = Date::now();
        std::hint::black_box(work(query).await?);
        times.push(Date::now() - start);
    }
    Ok(Estimate::median(times))
}
