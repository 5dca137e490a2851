//! Runs the engine, off the page's thread.

use std::cell::RefCell;
use std::rc::Rc;

use masquerade_app::browser::text::{self, Wanted};
use masquerade_app::browser::{channel, page};
use masquerade_app::protocol::{Content, DECOYS, FileKind, Job, Results, Step, Terms, Update};
use masquerade_app::worker::{self, Errand, Latest, RemoteEmbedder, Stores};
use masquerade_engine::formats::RunFile;
use masquerade_engine::llm::Recorded;
use masquerade_engine::team::Edge;
use masquerade_engine::topology::{self, Experiment, Outcome, Phantoms, RunPlan};
use masquerade_engine::{Error, Event, Result, Services, Store};
use serde_json::Value;
use wasm_bindgen_futures::spawn_local;

#[derive(Default)]
struct Engine {
    stores: Stores,
    embedder: RemoteEmbedder,
    finished: RefCell<Option<Rc<Outcome>>>,
}

fn main() {
    let (engine, latest) = (Rc::new(Engine::default()), Latest::default());
    worker::take_orders();
    channel::listen(move |job| {
        let engine = engine.clone();
        match job {
            Job::Run { id, experiment, live } => {
                latest.start(async move { engine.run(id, &experiment, live).await })
            }
            Job::Read { kind, name, url } => spawn_local(async move {
                let content = engine.read(kind, &url).await.map_err(|error| error.within(&name));
                let _ = web_sys::Url::revoke_object_url(&url);
                channel::reply(&Update::Read { name, content });
            }),
            Job::Decoys(experiment) => channel::reply(&Update::Decoys(decoys(&experiment))),
            Job::Export => {
                if let Some(outcome) = &*engine.finished.borrow() {
                    channel::reply(&Update::Exported(outcome.run_file()));
                }
            }
        }
    });
}

/// With the fields of `masquerade phantom --json`.
fn decoys(experiment: &Experiment) -> Result<String> {
    let RunPlan { agents, edges, max_rho, .. } = experiment.shown_plan()?;
    let rho0 = experiment.defence.rho0;
    let set = Phantoms::new(agents.len(), &edges, if rho0 > max_rho { max_rho } else { rho0 })?;
    let names: Vec<_> = agents.iter().map(|name| Value::from(name.as_str()).to_string()).collect();
    let pair = |from| names.iter().map(|to| format!("[{from},{to}]")).collect();
    let pairs: Vec<Vec<_>> = names.iter().map(pair).collect();
    let sample = |edges: Vec<Edge>| {
        let pieces: Vec<_> = edges.iter().map(|&(from, to)| pairs[from][to].as_str()).collect();
        pieces.join(",")
    };
    let samples: Vec<_> =
        (0..DECOYS).map_while(|index| set.draw(experiment.seed, index)).map(sample).collect();
    let (count, highest, samples) = (set.count(), max_rho.value(), samples.join("],["));
    let file = format!(r#"{{"k_topo":"{count}","max_rho":{highest:?},"samples":[[{samples}]]}}"#);
    page::address_of(&page::file_of("decoys", &file)?)
}

impl Engine {
    async fn run(&self, id: u32, experiment: &Experiment, live: Option<Terms>) {
        let send = move |step| channel::reply(&Update::Run { id, step });
        self.embedder.report_download_to(move |progress| send(Step::Progress(progress)));
        match self.outcome(experiment, live, &send).await {
            Ok(outcome) => {
                let results = Results {
                    report: outcome.report().clone(),
                    view: outcome.view(),
                    roc: outcome.roc(),
                };
                send(Step::Done(results.into()));
                self.finished.replace(Some(outcome.into()));
            }
            Err(error) => {
                send(Step::Failed { error, plan: experiment.shown_plan().ok().map(Box::new) })
            }
        }
    }

    async fn outcome(
        &self,
        experiment: &Experiment,
        live: Option<Terms>,
        send: &dyn Fn(Step),
    ) -> Result<Outcome> {
        // A live run starts afresh, so that its progress counts every call.
        let earlier = self.finished.borrow().clone().filter(|_| live.is_none());
        let Stores { recordings, own, .. } = &self.stores;
        self.stores.recall(&experiment.source, live.is_some()).await;
        let observer = |event| {
            if let Event::Progress(progress) = event {
                send(Step::Progress(progress));
            }
            Ok(())
        };
        let mut services = Services::new(&Recorded, &self.embedder, own);
        services.observer = &observer;

        if let Some(hash) = experiment.source.recording() {
            match recordings.manifest(&hash).await {
                Ok(recording) => {
                    services.store = &recordings.store;
                    let is_new =
                        recordings.load(recording.pack_names(experiment.shown_run())).await?;
                    if is_new {
                        send(Step::Preview(topology::preview(experiment, services).await?.into()));
                    }
                    let tasks = 0..experiment.tasks.count();
                    recordings.load(tasks.flat_map(|task| recording.pack_names(task))).await?;
                }
                // A run file carries its own replies.
                Err(_) if self.stores.has_run_file() => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(terms) = live {
            let head = RunFile::write(experiment, &Store::default(), None);
            let job = async |services: Services| topology::run(experiment, services).await;
            let errand = Errand::new("topology", experiment, &experiment.source, head);
            return errand.run(&terms, services, job, |outcome| Some(outcome.run_file())).await;
        }
        match earlier {
            Some(earlier) => earlier.rerun(experiment, services).await,
            None => topology::run(experiment, services).await,
        }
    }

    async fn read(&self, kind: FileKind, url: &str) -> Result<Content> {
        let read = async |wanted| text::decode(&text::Job { url: url.into(), wanted }).await;
        let unreadable = |error: serde_json::Error| Error::Input(error.to_string());
        Ok(match kind {
            FileKind::Tasks => Content::Tasks(
                serde_json::from_str(&read(Wanted::Tasks).await?).map_err(unreadable)?,
            ),
            FileKind::Graph => Content::Graph(
                serde_json::from_str(&read(Wanted::Graph).await?).map_err(unreadable)?,
            ),
            FileKind::Run => {
                let file = RunFile::parse(&read(Wanted::UnfinishedText).await?)?;
                file.expect_lab("topology")?;
                let experiment =
                    file.experiment.ok_or(Error::Input("it holds no experiment".into()))?;
                self.stores.add_run_file(file.store);
                // The file may have replaced the replies that it came from.
                self.finished.take();
                Content::Run(experiment.into())
            }
        })
    }
}
