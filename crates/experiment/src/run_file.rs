//! Run files: JSON Lines that can be appended to as replies arrive, and that replay exactly.

use std::rc::Rc;

use masquerade_core::json::{self, to_json};
use masquerade_core::{Key, Kit, Result, VERSION, bad_input, check_version};
use masquerade_embed::Vector;
use masquerade_models::{Reply, Store};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::link::{lab_of, without_release};
use crate::provenance::RELEASE;
use crate::{Finished, Lab, Provenance};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Masquerade {
        version: u64,
        release: String,
    },
    #[serde(alias = "study", alias = "lab")]
    Experiment(Box<RawValue>),
    Kit(Kit),
    Reply(Key, Reply),
    Vector(Key, Vector),
    #[serde(alias = "findings")]
    Report(Box<RawValue>),
}

/// What a run file, a recording's pack or a bare experiment file holds.
#[derive(Default)]
pub struct RunFile {
    pub store: Store,
    pub provenance: Provenance,
    pub kit: Option<Kit>,
    /// Its lab, and its JSON.
    experiment: Option<(String, String)>,
    /// Where that stands, unless it is the whole file.
    experiment_line: Option<usize>,
}

impl RunFile {
    /// One with no replies yet.
    pub fn new<T: Lab>(experiment: &T, kit: &Kit) -> Self {
        let experiment = Some((T::NAME.into(), to_json(experiment)));
        Self { experiment, kit: Some(kit.select(T::ASSETS)), ..Self::default() }
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        Self::parse(&masquerade_files::decode_unfinished(bytes)?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut lines =
            (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let Some((_, first)) = lines.next() else { return Err(bad_input!("the file is empty")) };
        let mut file = Self::default();
        let Ok(header @ Line::Masquerade { .. }) = json::parse_line(first) else {
            let otherwise = "this is neither a run file nor an experiment";
            json::parse_versioned::<IgnoredAny>(text, otherwise)?;
            (file.experiment, file.provenance.release) =
                (Some((lab_of(text)?, without_release(text)?.0)), RELEASE.into());
            return Ok(file);
        };
        file.add(1, header)?;
        for (number, line) in lines {
            let added = json::parse_line(line).and_then(|line| file.add(number, line));
            // A kill in mid-write leaves half a last line, which is no reason to lose the rest.
            if line.ends_with('\n') || json::parse_line::<IgnoredAny>(line).is_ok() {
                added.map_err(|error| error.within(&format!("line {number}")))?;
            }
        }
        Ok(file)
    }

    /// Nothing if it holds only replies.
    pub fn lab_name(&self) -> Option<&str> {
        self.experiment.as_ref().map(|(lab, _)| lab.as_str())
    }

    pub fn experiment<T: Lab>(&self) -> Result<T> {
        let json = match &self.experiment {
            Some((lab, json)) if lab == T::NAME => json,
            Some((lab, _)) if lab == "study" => {
                return Err(bad_input!("it holds a study, which opens on the paper's page"));
            }
            Some((lab, _)) => {
                return Err(bad_input!("it holds a {lab} experiment, which opens in that lab"));
            }
            None => return Err(bad_input!("it holds replies but no experiment")),
        };
        let valid = |experiment: T| experiment.validate().map(|()| experiment);
        let Some(number) = self.experiment_line else { return valid(json::parse(json)?) };
        let read = json::parse_line(json).and_then(valid);
        read.map_err(|error| error.within(&format!("line {number}")))
    }

    /// Whether it holds a run that came to its end.
    pub fn is_finished(&self) -> bool {
        self.provenance.report.is_some()
    }

    /// This file, with these replies and vectors in place of its own.
    pub fn written_with(&self, store: &Store) -> String {
        let line = |name: &str, json: &str| format!("{{\"{name}\":{json}}}\n");
        let (experiment, report) = match self.lab_name() {
            Some("topology") => ("experiment", "report"),
            Some("study") => ("study", "findings"),
            _ => ("lab", "findings"),
        };
        let release = Some(&*self.provenance.release).filter(|release| !release.is_empty());
        let release = to_json(&release.unwrap_or(RELEASE));
        let header = format!("{{\"version\":{VERSION},\"release\":{release}}}");
        let lines = [
            Some(line("masquerade", &header)),
            self.experiment.as_ref().map(|(_, json)| line(experiment, &json.replace('\n', ""))),
            self.kit.as_ref().map(|kit| line("kit", &to_json(kit))),
            Some(store.lines()),
            self.provenance.report.as_ref().map(|json| line(report, json)),
        ];
        lines.into_iter().flatten().collect()
    }

    fn add(&mut self, number: usize, line: Line) -> Result<()> {
        match line {
            Line::Masquerade { version, release } => {
                check_version(version)?;
                self.provenance.release = release;
            }
            Line::Experiment(json) => {
                self.experiment = Some((lab_of(json.get())?, json.get().into()));
                self.experiment_line = Some(number);
            }
            Line::Kit(kit) => self.kit = Some(kit),
            Line::Reply(key, reply) => _ = self.store.replies.get_mut().insert(key, Rc::new(reply)),
            Line::Vector(key, vector) => {
                _ = self.store.vectors.get_mut().insert(key, Rc::new(vector))
            }
            Line::Report(json) => self.provenance.report = Some(json.get().into()),
        }
        Ok(())
    }
}

impl<T: Lab> Finished<T> {
    /// What is needed to replay it, and nothing else.
    pub fn run_file(&self) -> String {
        self.run_file_with(&self.used)
    }

    pub fn run_file_with(&self, store: &Store) -> String {
        let mut file = RunFile::new(&self.experiment, &self.kit);
        file.provenance.report = Some(to_json(&self.report));
        file.written_with(store)
    }
}
