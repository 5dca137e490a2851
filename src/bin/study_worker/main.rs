//! Runs studies and designers, off the page's thread.

mod shelf;
mod tools;

use std::cell::RefCell;
use std::rc::Rc;

use masquerade_app::browser::{channel, fetch};
use masquerade_app::protocol::study::{Content, Export, FileKind, Job, Step, Update, Work};
use masquerade_app::worker::{self, Errand, Latest, RemoteEmbedder, Stores};
use masquerade_engine::designers::{self, Weights};
use masquerade_engine::formats::{Recording, RunFile, read_tasks};
use masquerade_engine::llm::Recorded;
use masquerade_engine::topology::study::{self, Benchmark, Findings, Import};
use masquerade_engine::{Error, Event, Result, Services, Store};
use shelf::Shelf;
use tools::{LazyGpt2, PagePython};

#[derive(Default)]
struct Engine {
    stores: Stores,
    embedder: RemoteEmbedder,
    python: PagePython,
    shelf: Shelf,
    finished: RefCell<Option<Findings>>,
}

fn main() {
    let (engine, latest) = (Rc::new(Engine::default()), Latest::default());
    worker::take_orders();
    channel::listen(move |job| {
        let engine = engine.clone();
        match job {
            Job::Work { id, work } => latest.start(async move {
                let send = move |step| channel::reply(&Update::Work { id, step });
                engine.embedder.report_download_to(move |progress| send(Step::Progress(progress)));
                send(engine.work(*work, &send).await.unwrap_or_else(Step::Failed));
            }),
            Job::Cancel => latest.start(async {}),
            Job::Read { kind, name, url } => wasm_bindgen_futures::spawn_local(async move {
                let content = engine.read(kind, &name, &url).await;
                let _ = web_sys::Url::revoke_object_url(&url);
                channel::reply(&Update::Read(content.map_err(|error| error.within(&name))));
            }),
            Job::Export(export) => {
                if let Some(content) = engine.export(export) {
                    channel::reply(&Update::Exported(export, content));
                }
            }
            Job::Ran { ticket, result } => engine.python.receive(ticket, result),
        }
    });
}

impl Engine {
    async fn work(&self, work: Work, send: &dyn Fn(Step)) -> Result<Step> {
        let observer = |event| {
            match event {
                Event::Progress(progress) => send(Step::Progress(progress)),
                Event::Loss { epoch, loss } => send(Step::Loss { epoch, loss }),
                _ => {}
            }
            Ok(())
        };
        let mut services = Services::new(&Recorded, &self.embedder, &self.stores.own);
        (services.observer, services.pause) = (&observer, &worker::pause);

        match work {
            Work::Study { mut study, benchmarks, is_asked, live } => {
                if let Some((benchmarks, most)) = benchmarks {
                    study.suites = self.shelf.suites(&benchmarks, most).await?;
                }
                let report_download = |progress| send(Step::Progress(progress));
                let gpt2 = LazyGpt2::new(&report_download);
                self.stores.recall(&study.source, live.is_some()).await;
                services.store = self
                    .stores
                    .choose(study.source.recording(), true, Recording::all_pack_names)
                    .await?;
                if is_asked {
                    services.python = Some(&self.python);
                    services.language_model = Some(&gpt2);
                }
                let job = async |services: Services| study::run(&study, services).await;
                let findings = match live {
                    Some(terms) => {
                        let head = RunFile::write_study(&study, &Store::default(), None);
                        let errand = Errand::new("study", &study, &study.source, head);
                        errand
                            .run(&terms, services, job, |findings| Some(findings.run_file()))
                            .await?
                    }
                    None => job(services).await?,
                };
                let report = findings.report().clone();
                self.finished.replace(Some(findings));
                Ok(Step::Studied((study, report).into()))
            }
            Work::Design { designer, weights, query, seed } => {
                let weights = weights.unwrap_or_else(|| Weights::shipped(designer));
                // The recording has the vectors of the roles and of the built-in tasks.
                services.store = &self.stores.recordings.store;
                Ok(Step::Designed(
                    designers::design(&weights, None, query.trim(), seed, services).await?,
                ))
            }
            Work::Train { mut training, on_own_tasks, live } => {
                if on_own_tasks {
                    training.tasks = self.shelf.tasks(Benchmark::Own, usize::MAX).await?;
                }
                self.stores.recall(&training.source, true).await;
                services.python = Some(&self.python);
                let head = RunFile::default().written_with(&Store::default());
                let job = async |services: Services| designers::train(&training, services).await;
                let errand = Errand::new("training", &training, &training.source, head);
                errand.run(&live, services, job, |_| None).await.map(Step::Trained)
            }
        }
    }

    fn export(&self, export: Export) -> Option<String> {
        Some(match export {
            Export::Run => self.finished.borrow().as_ref()?.run_file(),
            Export::Traces => self.finished.borrow().as_ref()?.traces(),
        })
    }

    async fn read(&self, kind: FileKind, name: &str, url: &str) -> Result<Content> {
        let bytes = fetch::bytes(url).await?;
        Ok(match kind {
            FileKind::Tasks(benchmark) => {
                let file = read_tasks(&bytes)?;
                let count = file.tasks.len();
                self.shelf.put(benchmark, file.tasks);
                Content::Tasks { benchmark, name: name.into(), count, warnings: file.warnings }
            }
            FileKind::Run => {
                let file = RunFile::read(&bytes)?;
                file.expect_lab("study")?;
                let study = file.study.ok_or(Error::Input("it holds no study".into()))?;
                self.stores.add_run_file(file.store);
                Content::Run(study.into())
            }
            FileKind::Weights => Content::Weights(Weights::read(&bytes)?),
            FileKind::Import => {
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                Content::Import(Import::read(stem, &bytes)?)
            }
        })
    }
}
