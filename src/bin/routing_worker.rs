//! Fits and asks the routers, off the page's thread.

use js_sys::Date;
use masquerade_app::protocol::routing::{Answer, Ask, TIMED_QUERIES, Timings};
use masquerade_app::worker::{self, Host};
use masquerade_engine::embed::Embedder;
use masquerade_engine::formats::{read_outcomes, read_tasks};
use masquerade_engine::routing::{Router, Routing, suggestions};
use masquerade_engine::{Error, Finished, Lab, Result, Services};

const TIMED_TRIALS: usize = 21;
const TIMED_FITS: usize = 5;

fn main() {
    worker::serve::<Routing>(answer);
}

async fn answer(host: &Host<Routing>, ask: Ask) -> Result<Answer> {
    let finished =
        host.finished.borrow().clone().ok_or(Error::Input("the routers are not fitted yet".into()));
    let (query, live, lesson) = match ask {
        Ask::Outcomes(file) => return file.read(read_outcomes).await.map(Answer::Outcomes),
        Ask::Tasks(file) => return file.read(read_tasks).await.map(Answer::Tasks),
        Ask::Operator => return Ok(Answer::Operator(finished?.operator().to_json())),
        Ask::Time => return time(&*finished?, &host.embedder).await.map(Answer::Timed),
        Ask::Probe { query, live } => (query, live, None),
        Ask::Teach { query, agent, outcome } => (query, None, Some((agent, outcome))),
    };
    let finished = finished?;
    let llm = worker::llm(finished.experiment().source(), live)?;
    let services =
        Services::new(llm.as_ref(), &host.embedder, host.store_for(finished.experiment()).await?);
    if let Some((agent, outcome)) = lesson {
        finished.teach(&query, agent, outcome, services).await?;
    }
    finished.probe(&query, services).await.map(Answer::Probe)
}

async fn time(finished: &Finished<Routing>, embedder: &dyn Embedder) -> Result<Timings> {
    let mut timings = Timings { queries: Vec::new(), fits: Vec::new() };
    // The first use loads the model.
    embedder.embed(&["warm".into()]).await?;
    for &router in [&[Router::DescriptionMatch], Router::LEARNT].concat().iter() {
        let mut times = Vec::new();
        for query in suggestions().into_iter().take(TIMED_TRIALS) {
            let start = Date::now();
            let vectors = embedder.embed(&[query.into()]).await?;
            std::hint::black_box(vectors.first().map(|vector| finished.scores(router, vector)));
            times.push(Date::now() - start);
        }
        times.sort_by(f64::total_cmp);
        timings.queries.push((router, times));
    }
    for _ in 0..TIMED_FITS {
        let start = Date::now();
        finished.refit(TIMED_QUERIES)?;
        timings.fits.push(Date::now() - start);
    }
    timings.fits.sort_by(f64::total_cmp);
    Ok(timings)
}
