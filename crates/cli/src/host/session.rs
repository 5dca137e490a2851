//! Everything that a run draws on: the model, the cache, the `--record` file and a progress bar.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use masquerade_engine::formats::RunFile;
use masquerade_engine::llm::{Endpoint, Live, Llm, Recorded, Source};
use masquerade_engine::{Error, Event, Services, Store};

use super::files;
use super::http::Http;
use super::model::{CachedGpt2, CachedModel};
use super::python::ChildPython;

#[derive(clap::Args)]
#[command(next_help_heading = "Live model")]
pub struct LiveArgs {
    /// An OpenAI-compatible address, such as http://localhost:8080/v1; the key, if one is needed,
    /// is read from MASQUERADE_API_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model's name at that address
    #[arg(long, value_name = "NAME", requires = "base_url")]
    model: Option<String>,
    /// Save each reply to this run file as it arrives, and resume from it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Calls in flight at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=500))]
    concurrency: u16,
    /// Seconds to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub struct Session {
    llm: Box<dyn Llm>,
    concurrency: usize,
    record: Option<PathBuf>,
    journal: Option<File>,
    /// The finished run that the `--record` file held at the start.
    finished: Option<RunFile>,
    python: Option<ChildPython>,
    /// The live model, if there is one.
    pub source: Option<Source>,
    pub store: Store,
}

impl Session {
    pub fn offline() -> Self {
        Self {
            llm: Box::new(Recorded),
            concurrency: 1,
            record: None,
            journal: None,
            finished: None,
            python: None,
            source: None,
            store: Store::default(),
        }
    }

    pub fn new(args: &LiveArgs) -> Result<Self> {
        let mut session = Self {
            concurrency: args.concurrency.into(),
            record: args.record.clone(),
            ..Self::offline()
        };
        if let Some((address, model)) = args.base_url.as_ref().zip(args.model.as_ref()) {
            let endpoint = Endpoint::new(
                address,
                model,
                &std::env::var("MASQUERADE_API_KEY").unwrap_or_default(),
            )?;
            session.source = Some(endpoint.source().clone());
            session.llm =
                Box::new(Live::new(endpoint, Http::new(Duration::from_secs(args.timeout.into()))));
        }
        let has_content = |path: &&Path| path.metadata().is_ok_and(|file| file.len() > 0);
        if let Some(path) = args.record.as_deref().filter(has_content) {
            let mut file = files::read(path, RunFile::read)?;
            session.store.absorb(std::mem::take(&mut file.store));
            session.finished = Some(file).filter(RunFile::is_finished);
        }
        Ok(session)
    }

    pub fn running_code(self, is_allowed: bool) -> Result<Self> {
        Ok(Self { python: is_allowed.then(ChildPython::new).transpose()?, ..self })
    }

    /// Opens the `--record` file for the replies to come. Writing it anew mends a half-written
    /// last line. A finished run in it stays as it is until the new one succeeds.
    pub fn begin(&mut self, write: impl FnOnce(&Store) -> String) -> Result<()> {
        let Some(path) = &self.record else { return Ok(()) };
        let content = match &self.finished {
            Some(earlier) => earlier.written_with(&self.store),
            None => write(&self.store),
        };
        files::replace(path, content.as_bytes())?;
        self.journal = Some(
            OpenOptions::new()
                .append(true)
                .open(path)
                .with_context(|| path.display().to_string())?,
        );
        Ok(())
    }

    pub fn finish(self, write: impl FnOnce(&Store) -> String) -> Result<()> {
        drop(self.journal);
        let save = |path: PathBuf| files::replace(&path, write(&self.store).as_bytes());
        self.record.map_or(Ok(()), save)
    }

    pub fn perform<T>(
        &self,
        job: impl AsyncFnOnce(Services) -> masquerade_engine::Result<T>,
    ) -> masquerade_engine::Result<T> {
        let bar = progress_bar();
        let observer = |event| match (event, self.journal.as_ref()) {
            (Event::Saved(line), Some(mut journal)) => (journal.write_all(line.as_bytes()))
                .map_err(|error| Error::Input(format!("cannot add to the --record file: {error}"))),
            (Event::Progress(progress), _) => {
                bar.set_message(progress.stage.label());
                bar.set_length(progress.total);
                bar.set_position(progress.done);
                Ok(())
            }
            _ => Ok(()),
        };
        let (embedder, gpt2) = (CachedModel::default(), CachedGpt2::default());
        let mut services = Services::new(self.llm.as_ref(), &embedder, &self.store);
        (services.observer, services.concurrency) = (&observer, self.concurrency);
        services.python = self.python.as_ref().map(|python| python as _);
        services.language_model = Some(&gpt2);
        futures::executor::block_on(job(services))
    }
}

/// Drawn on standard error, and only on a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")
        .expect("a valid template");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
