//! The worker of any [`Lab`](masquerade_engine::Lab).

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use masquerade_engine::formats::RunFile;
use masquerade_engine::llm::Recorded;
use masquerade_engine::{Event, Finished, Result, Services, Store};
use wasm_bindgen_futures::spawn_local;

use super::{Errand, Latest, RemoteEmbedder, Stores};
use crate::browser::channel;
use crate::protocol::lab::{Job, Served, Update};
use crate::protocol::{Terms, Upload};

pub struct Host<T: Served> {
    stores: Stores,
    pub embedder: RemoteEmbedder,
    pub finished: RefCell<Option<Rc<Finished<T>>>>,
    /// Whether a run file may have replaced the replies that `finished` came from.
    is_outdated: Cell<bool>,
}

/// Takes the page's messages from now on. `answer` handles those that are the lab's own.
pub fn serve<T: Served>(
    answer: impl AsyncFn(&Host<T>, T::Ask) -> Result<T::Answer> + Copy + 'static,
) {
    let host = Rc::new(Host {
        stores: Stores::default(),
        embedder: RemoteEmbedder::default(),
        finished: RefCell::default(),
        is_outdated: Cell::default(),
    });
    let (latest, send) = (Latest::default(), |update: Update<T>| channel::reply(&update));
    super::take_orders();
    channel::listen(move |job: Job<T>| {
        let host = host.clone();
        match job {
            Job::Run { id, experiment, live } => latest.start(async move {
                match host.run(id, &experiment, live).await {
                    Ok(finished) => {
                        send(Update::Done { id, report: Ok(finished.report.clone()) });
                        host.finished.replace(Some(finished.into()));
                        host.is_outdated.set(false);
                    }
                    Err(error) => send(Update::Done { id, report: Err(error) }),
                }
            }),
            Job::Cancel => latest.start(async {}),
            Job::OpenRun(file) => {
                spawn_local(async move { send(Update::Opened(host.open(&file).await)) })
            }
            Job::Export => host
                .finished
                .borrow()
                .iter()
                .for_each(|last| send(Update::Exported(last.run_file()))),
            Job::Ask(ask) => {
                spawn_local(async move { send(Update::Answered(answer(&host, ask).await)) })
            }
        }
    });
}

impl<T: Served> Host<T> {
    pub async fn store_for(&self, experiment: &T) -> Result<&Store> {
        let (packs, is_recorded) = (
            |recording: &_| experiment.pack_names(recording),
            experiment.source().recording().is_some(),
        );
        self.stores.choose(experiment.recording(), is_recorded, packs).await
    }

    async fn run(&self, id: u32, experiment: &T, live: Option<Terms>) -> Result<Finished<T>> {
        let report = move |progress| channel::reply(&Update::<T>::Progress { id, progress });
        self.embedder.report_download_to(report);
        // A live run starts afresh, so that it asks for whatever is missing.
        let earlier =
            self.finished.borrow().clone().filter(|_| live.is_none() && !self.is_outdated.get());
        self.stores.recall(experiment.source(), live.is_some()).await;
        let store = self.store_for(experiment).await?;
        let observer = |event| {
            if let Event::Progress(progress) = event {
                report(progress);
            }
            Ok(())
        };
        let mut services = Services::new(&Recorded, &self.embedder, store);
        (services.observer, services.pause) = (&observer, &super::pause);
        let Some(terms) = live else {
            return experiment.run_after(earlier.as_deref(), services).await;
        };
        let head = RunFile::write_lab(experiment, &Store::default(), None);
        let errand = Errand::new(T::NAME, experiment, experiment.source(), head);
        errand
            .run(
                &terms,
                services,
                async |services| experiment.run(services).await,
                |done| Some(done.run_file()),
            )
            .await
    }

    async fn open(&self, file: &Upload) -> Result<T> {
        let read =
            |bytes: &[u8]| RunFile::read(bytes).and_then(|file| Ok((file.lab()?, file.store)));
        let (experiment, store) = file.read(read).await?;
        self.stores.add_run_file(store);
        self.is_outdated.set(true);
        Ok(experiment)
    }
}
