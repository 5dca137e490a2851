//! Run files: JSON Lines that can be appended to as replies arrive, and that replay exactly.

use std::borrow::Cow;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{self, to_json};
use super::{VERSION, check_version, lab_of, parse_versioned};
use crate::embed::Vector;
use crate::error::bad_input;
use crate::key::Key;
use crate::llm::Reply;
use crate::topology::study::{self, Study};
use crate::topology::{Experiment, Report};
use crate::{Lab, Result, Store};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    Masquerade { version: u64, release: String },
    Experiment(Box<Experiment>),
    Reply(Key, Cow<'a, Reply>),
    Vector(Key, Cow<'a, Vector>),
    Report(Box<Report>),
    Study(Box<Study>),
    Findings(Value),
    Lab(Value),
}

/// What a run file, a recording's pack or a bare experiment file holds.
#[derive(Default)]
#[non_exhaustive]
pub struct RunFile {
    pub experiment: Option<Experiment>,
    pub store: Store,
    /// As saved. A replay works it out again.
    pub report: Option<Report>,
    /// A file holds either an experiment or a study.
    pub study: Option<Study>,
    /// The experiment of a [`Lab`].
    lab: Option<Value>,
    /// The report of a study or a [`Lab`], as saved.
    findings: Option<Value>,
}

impl RunFile {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        Self::parse(&super::decode_unfinished(bytes)?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut lines =
            (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let Some((_, first)) = lines.next() else { return Err(bad_input!("the file is empty")) };
        let Ok(Line::Masquerade { version, .. }) = json::parse_line(first) else {
            let (mut file, otherwise) =
                (Self::default(), "this is neither a run file nor an experiment");
            file.add(match lab_of(text).as_deref() {
                Ok("study") => Line::Study(parse_versioned(text, otherwise)?),
                Ok("topology") | Err(_) => Line::Experiment(parse_versioned(text, otherwise)?),
                Ok(_) => Line::Lab(parse_versioned(text, otherwise)?),
            })?;
            return Ok(file);
        };
        check_version(version)?;

        let mut file = Self::default();
        for (number, line) in lines {
            let added = json::parse_line(line).and_then(|line| file.add(line));
            // A kill in mid-write leaves half a last line, which is no reason to lose the rest.
            if line.ends_with('\n') || json::parse_line::<IgnoredAny>(line).is_ok() {
                added.map_err(|error| error.within(&format!("line {number}")))?;
            }
        }
        Ok(file)
    }

    pub fn write(experiment: &Experiment, store: &Store, report: Option<&Report>) -> String {
        let (experiment, report) = (Some(experiment.clone()), report.cloned());
        Self { experiment, report, ..Self::default() }.written_with(store)
    }

    pub fn write_study(study: &Study, store: &Store, report: Option<&study::Report>) -> String {
        let findings = report.and_then(|report| serde_json::to_value(report).ok());
        Self { study: Some(study.clone()), findings, ..Self::default() }.written_with(store)
    }

    pub fn write_lab<T: Lab>(experiment: &T, store: &Store, report: Option<&T::Report>) -> String {
        let lab = serde_json::to_value(experiment).ok();
        let findings = report.and_then(|report| serde_json::to_value(report).ok());
        Self { lab, findings, ..Self::default() }.written_with(store)
    }

    /// `topology`, `study` or a [`Lab::NAME`]; nothing if it holds only replies.
    pub fn lab_name(&self) -> Option<&str> {
        let named = self.lab.as_ref().and_then(|lab| lab["lab"].as_str());
        named
            .or(self.study.as_ref().map(|_| "study"))
            .or(self.experiment.as_ref().map(|_| "topology"))
    }

    /// Refuses a file that is another lab's.
    pub fn expect_lab(&self, wanted: &str) -> Result<()> {
        match self.lab_name() {
            Some(name) if name == wanted => Ok(()),
            Some("study") => Err(bad_input!("it holds a study, which opens on the paper's page")),
            Some(name) => Err(bad_input!("it holds a {name} experiment, which opens in that lab")),
            None => Err(bad_input!("it holds replies but no experiment")),
        }
    }

    pub fn lab<T: Lab>(&self) -> Result<T> {
        self.expect_lab(T::NAME)?;
        let experiment: T = json::parse_line(&to_json(&self.lab))?;
        experiment.validate().map(|()| experiment)
    }

    /// Whether it holds a run that came to its end.
    pub fn is_finished(&self) -> bool {
        self.report.is_some() || self.findings.is_some()
    }

    /// This file, with these replies and vectors in place of its own.
    pub fn written_with(&self, store: &Store) -> String {
        let lines = |lines: [Option<Line>; 2]| lines.iter().flatten().map(line).collect();
        let experiment = self.experiment.clone().map(Box::new).map(Line::Experiment);
        let report = self.report.clone().map(Box::new).map(Line::Report);
        [
            header(),
            lines([experiment, self.study.clone().map(Box::new).map(Line::Study)]),
            lines([self.lab.clone().map(Line::Lab), None]),
            entries(store),
            lines([report, self.findings.clone().map(Line::Findings)]),
        ]
        .concat()
    }

    fn add(&mut self, line: Line) -> Result<()> {
        match line {
            Line::Masquerade { version, .. } => check_version(version)?,
            Line::Experiment(experiment) => self.experiment.insert(*experiment).validate()?,
            Line::Reply(key, reply) => {
                drop(self.store.replies.get_mut().insert(key, Rc::new(reply.into_owned())))
            }
            Line::Vector(key, vector) => {
                drop(self.store.vectors.get_mut().insert(key, Rc::new(vector.into_owned())))
            }
            Line::Report(report) => self.report = Some(*report),
            Line::Study(study) => self.study.insert(*study).validate()?,
            Line::Findings(findings) => self.findings = Some(findings),
            Line::Lab(experiment) => self.lab = Some(experiment),
        }
        Ok(())
    }
}

pub(super) fn header() -> String {
    line(&Line::Masquerade { version: VERSION.into(), release: env!("CARGO_PKG_VERSION").into() })
}

pub(super) fn entries(store: &Store) -> String {
    let (replies, vectors) = (store.replies.borrow(), store.vectors.borrow());
    let replies = replies.iter().map(|(key, reply)| reply_line(*key, reply));
    replies.chain(vectors.iter().map(|(key, vector)| vector_line(*key, vector))).collect()
}

pub(crate) fn reply_line(key: Key, reply: &Reply) -> String {
    line(&Line::Reply(key, Cow::Borrowed(reply)))
}

pub(crate) fn vector_line(key: Key, vector: &Vector) -> String {
    line(&Line::Vector(key, Cow::Borrowed(vector)))
}

fn line(line: &Line) -> String {
    to_json(line) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::source;

    fn file() -> String {
        let replies =
            ["déjà", "vu é"].map(|text| reply_line(Key::of(text), &Reply::complete(text)));
        RunFile::write(&Experiment::new(source()), &Store::default(), None) + &replies.concat()
    }

    #[test]
    fn a_kill_in_mid_write_loses_only_the_last_reply() {
        let file = file();
        for lost in 2..40 {
            let replies =
                RunFile::read(&file.as_bytes()[..file.len() - lost]).unwrap().store.replies.take();
            assert_eq!(replies.values().map(|reply| &reply.text).collect::<Vec<_>>(), ["déjà"]);
        }
    }

    #[test]
    fn a_bare_experiment_opens_too() {
        let experiment = Experiment::new(source());
        let pretty = serde_json::to_string_pretty(&experiment).unwrap();
        assert_eq!(RunFile::read(pretty.as_bytes()).unwrap().experiment, Some(experiment));
    }

    #[test]
    fn names_the_fault() {
        let cases = [
            (file().replacen("\"text\"", "\"txt\"", 1), "line 3: missing field `text`"),
            (file().replacen("\"version\":1", "\"version\":7", 1), "format version 7"),
            (file().replace("\"lambda\":0.5", "\"lambda\":5"), "line 2: lambda must be"),
            ("question,answer\n".into(), "neither a run file nor an experiment"),
        ];
        for (file, cause) in cases {
            let message = RunFile::read(file.as_bytes()).err().unwrap().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
