//! Run files: JSON Lines that can be appended to as replies arrive, and that replay exactly.

use std::borrow::Cow;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::json::{self, to_json};
use super::{VERSION, check_version};
use crate::embed::Vector;
use crate::error::bad_input;
use crate::key::Key;
use crate::llm::Reply;
use crate::topology::{Experiment, Report};
use crate::{Result, Store};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    Masquerade { version: u64, release: String },
    Experiment(Box<Experiment>),
    Reply(Key, Cow<'a, Reply>),
    Vector(Key, Cow<'a, Vector>),
    Report(Box<Report>),
}

/// What a run file, a recording's pack or a bare experiment file holds.
#[derive(Default)]
#[non_exhaustive]
pub struct RunFile {
    pub experiment: Option<Experiment>,
    pub store: Store,
    /// As saved. A replay works it out again.
    pub report: Option<Report>,
}

impl RunFile {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = super::decode_text(bytes)?;
        let mut lines =
            (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let Some((_, first)) = lines.next() else { return Err(bad_input!("the file is empty")) };
        let Ok(Line::Masquerade { version, .. }) = json::parse_line(first) else {
            return Ok(Self { experiment: Some(read_experiment(&text)?), ..Self::default() });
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
        let report = report.map(|report| line(&Line::Report(report.clone().into())));
        [
            header(),
            line(&Line::Experiment(experiment.clone().into())),
            entries(store),
            report.unwrap_or_default(),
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
        }
        Ok(())
    }
}

fn read_experiment(text: &str) -> Result<Experiment> {
    let read = || {
        let version = json::parse::<serde_json::Value>(text)?["version"].as_u64();
        version.ok_or_else(|| bad_input!("it has no `version`"))
    };
    check_version(
        read().map_err(|error| error.within("this is neither a run file nor an experiment"))?,
    )?;
    let experiment: Experiment = json::parse(text)?;
    experiment.validate()?;
    Ok(experiment)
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
