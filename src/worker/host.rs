//! The worker of any lab.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use masquerade_core::{Error, Result, bad_input};
use masquerade_experiment::{Finished, Provenance, RunFile};
use masquerade_models::{Event, Progress, Recorded, Services, Stage};

use super::ahead::Ahead;
use super::{Latest, LiveJob, RemoteEmbedder, Stores};
use crate::browser::archive::{About, Archive};
use crate::browser::channel;
use crate::browser::text::Wanted;
use crate::protocol::Terms;
use crate::protocol::lab::{Job, Message, Served, Update, Work};
use crate::protocol::live::{News, SAVED_RUN};

pub struct Host<T: Served> {
    pub stores: Stores,
    pub embedder: RemoteEmbedder,
    pub finished: RefCell<Option<Rc<Finished<T>>>>,
    /// Whether a run file may have replaced the replies that `finished` came from.
    is_outdated: Cell<bool>,
    ahead: Ahead<T>,
    work: Rc<Cell<Work>>,
    observer: Box<dyn Fn(Event) -> Result<()>>,
}

/// Takes the page's messages from now on. `handle` passes those that are not its own to
/// [`Host::handle`].
pub fn serve<T: Served>(handle: impl AsyncFn(&Host<T>, Job<T>) -> Result<Update<T>> + 'static) {
    let (work, latest) = (Rc::new(Cell::new(None)), Latest::default());
    let current = work.clone();
    let tell = move |update: Update<T>| send(current.get(), false, Ok(update));
    let (stores, embedder, finished, is_outdated): (_, RemoteEmbedder, _, _) = Default::default();
    let report = tell.clone();
    embedder.report_download_to(move |progress| report(Update::Progress(progress)));
    let observer = Box::new(move |event| {
        match event {
            // The page would draw these for nothing, as most such work is over within a few frames.
            Event::Progress(Progress { stage: Stage::Attacking, .. })
                if super::since_pause() < super::LONGEST_STRETCH => {}
            Event::Progress(progress) => tell(Update::Progress(progress)),
            Event::Loss { epoch, loss } => tell(Update::Loss { epoch, loss }),
            Event::Saved(_) => {}
        }
        Ok(())
    });
    let host =
        Host { stores, embedder, finished, is_outdated, ahead: Ahead::new(), work, observer };
    let shared = Rc::new((host, handle));
    super::take_orders();
    channel::listen(move |(work, job): (Work, Job<T>)| {
        shared.0.work.update(|current| work.or(current));
        let shared = shared.clone();
        let task = async move {
            let (host, handle) = &*shared;
            let update = handle(host, job).await;
            let is_done = matches!(update, Ok(Update::Done { .. }));
            send(work, true, update);
            // As part of this work, it ends when the next begins.
            if let Some(last) = host.last().ok().filter(|_| is_done) {
                host.ahead.fill(last, &host.stores).await.unwrap_or_default();
            }
        };
        if work.is_some() { latest.start(task) } else { wasm_bindgen_futures::spawn_local(task) }
    });
}

fn send<T: Served>(work: Work, is_last: bool, update: Result<Update<T>>) {
    channel::reply(&Message { work, is_last, update });
}

async fn keep(name: &str, about: About, file: &str) {
    if let Err(error) = async { Archive::open().await?.import(name, about, file).await }.await {
        channel::tell(&News::Unkept(bad_input!("{name} lasts only as long as this tab: {error}")));
    }
}

impl<T: Served> Host<T> {
    pub async fn handle(&self, job: Job<T>) -> Result<Update<T>> {
        match job {
            Job::Run { experiment, live, provenance } => {
                self.run(experiment, live, provenance, self.services()).await
            }
            Job::OpenRun(upload) => {
                let read = |text: &str| {
                    let file = RunFile::parse(text)?;
                    Ok((file.experiment::<T>()?, file, text.to_string()))
                };
                let (experiment, file, text) =
                    upload.read_aside(Wanted::UnfinishedText, read).await?;
                // The link that it leaves in the address bar has no replies, so a reload needs these.
                if experiment.source().recording().is_none() && upload.name != SAVED_RUN {
                    let about = About::new("", T::NAME, "", experiment.source().model());
                    keep(&upload.name, About { is_finished: file.is_finished(), ..about }, &text)
                        .await;
                }
                let provenance = file.provenance.clone();
                self.stores.add_run_file(experiment.source(), file);
                self.is_outdated.set(true);
                Ok(Update::Opened(experiment, provenance))
            }
            Job::Export => Ok(Update::Exported(self.last()?.run_file())),
            Job::Cancel | Job::Ask(_) => Ok(Update::Nothing),
        }
    }

    /// Something for the page while the work goes on.
    pub fn tell(&self, answer: T::Answer) {
        send::<T>(self.work.get(), false, Ok(Update::Answered(answer)));
    }

    pub fn last(&self) -> Result<Rc<Finished<T>>> {
        self.finished.borrow().clone().ok_or_else(|| bad_input!("no run has been worked out yet"))
    }

    /// The last run, unless a run file may since have replaced its replies.
    pub fn reusable(&self) -> Option<Rc<Finished<T>>> {
        self.last().ok().filter(|_| !self.is_outdated.get())
    }

    /// With no model.
    pub fn services(&self) -> Services<'_> {
        let services = Services::new(&Recorded, &self.embedder, &self.stores.own);
        Services { observer: &*self.observer, pause: &super::pause_if_due, ..services }
    }

    pub async fn run(
        &self,
        experiment: T,
        live: Option<Terms>,
        provenance: Option<Provenance>,
        services: Services<'_>,
    ) -> Result<Update<T>> {
        let reopened = if live.is_none() { self.stores.reopen(&experiment).await } else { None };
        self.is_outdated.update(|is_outdated| is_outdated || reopened.is_some());
        let provenance = reopened.or(provenance);
        // A live run starts afresh, so that it asks for whatever is missing.
        let last = self.reusable().filter(|_| live.is_none());
        if last.is_none() {
            self.ahead.clear();
        }
        let ready = self.ahead.find(&experiment);
        let earlier = ready.clone().or(last);
        self.stores.recall(experiment.source(), live.is_some()).await;
        let (store, kit) = self.stores.choose(&experiment).await?;
        let services = Services { store, kit: &kit, ..services };
        let finished = match (live, ready) {
            (None, Some(ready)) if ready.experiment == experiment => Ok(ready),
            (None, _) => experiment.run_after(earlier.as_deref(), services).await.map(Rc::new),
            (Some(terms), _) => {
                let live_job = LiveJob::new(
                    T::NAME,
                    &experiment,
                    experiment.source(),
                    &RunFile::new(&experiment, &kit),
                );
                let job = async |services: Services<'_>| experiment.run(services).await;
                live_job.run(&terms, services, job, |done| Some(done.run_file())).await.map(Rc::new)
            }
        };
        let (report, remark) = match &finished {
            Ok(done) => {
                (done.report.clone(), provenance.and_then(|from| from.remark::<T>(&done.report)))
            }
            Err(error) => {
                let from = provenance.filter(|_| matches!(error, Error::NotRecorded(_)));
                let (report, remark) =
                    from.and_then(|from| from.stored::<T>()).ok_or(error.clone())?;
                (report, Some(remark))
            }
        };
        let replaced = self.finished.replace(finished.ok());
        // Freeing a run takes milliseconds, for which the page need not wait.
        wasm_bindgen_futures::spawn_local(async move {
            super::pause().await;
            drop(replaced);
        });
        self.is_outdated.set(false);
        Ok(Update::Done { shown: (experiment, report), remark })
    }
}
