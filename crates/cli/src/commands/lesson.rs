//! `masquerade lesson` and `masquerade mark`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures::executor::block_on;
use masquerade_experiment::lab_of_link;
use masquerade_files::write_csv;
use masquerade_lessons::{Class, Lesson, Mark, Opened, Tutor, Value, Verdict, built_in};

use crate::host::outputs::refuse_clashes;
use crate::host::session::Session;
use crate::host::{files, recordings};
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Try {
    /// A lesson's file or link, or a shipped lesson's name
    lesson: String,
    /// Move one of its controls
    #[arg(long = "set", value_name = "CONTROL=VALUE")]
    settings: Vec<String>,
}

#[derive(clap::Args)]
pub struct Marking {
    /// Hand-ins, or texts with their links
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Your own lesson's file or link; the shipped ones need none
    #[arg(long = "lesson", value_name = "LESSON")]
    lessons: Vec<String>,
    /// Write the class table here
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

fn open(tutor: &Tutor, lesson: &str) -> Result<Opened> {
    let is_link =
        !Path::new(lesson).exists() && (lesson.contains('#') || lab_of_link(lesson).is_some());
    match built_in(lesson.rsplit('#').next().unwrap_or(lesson)) {
        Some(lesson) => Ok(block_on(tutor.open(lesson))?),
        None if is_link => Ok(block_on(tutor.open(Lesson::from_link(lesson)?))?),
        None => files::read(Path::new(lesson), |bytes| block_on(tutor.open_file(bytes))),
    }
}

pub fn try_out(args: &Try) -> Result<Output> {
    let session = Session::offline();
    let tutor = Tutor::new(recordings::shipped());
    let Opened { lesson, controls } = open(&tutor, &args.lesson)?;
    let setting = |text: &String| {
        let (name, value) =
            text.split_once('=').with_context(|| format!("--set {text} needs CONTROL=VALUE"))?;
        let control = controls.iter().find(|control| control.name == name);
        let is_text = control.is_some_and(|control| matches!(control.value, Value::Text(_)));
        let parsed = serde_json::from_str(value).ok().filter(|_| !is_text);
        Ok((name.into(), parsed.unwrap_or(Value::Text(value.into()))))
    };
    let settings = args.settings.iter().map(setting).collect::<Result<_>>()?;
    let trial = session.perform(async |services| tutor.run(&lesson, &settings, services).await)?;

    let goal =
        |one: &Verdict| format!("{}: {}", one.wanted, if one.is_met { "met" } else { "not met" });
    let rows = trial.measures.iter().map(|measure| {
        let verdicts = trial.verdicts.iter().filter(|verdict| verdict.measure == measure.name);
        let goals = verdicts.map(goal).collect::<Vec<_>>().join("; ");
        (measure.name.clone(), vec![measure.value(), measure.interval().unwrap_or_default(), goals])
    });
    let mut lines = vec![format!("{}. {}", lesson.title, trial.basis)];
    lines.extend(print::table("Measure", &["Value", "Interval", "Goal"], rows));
    lines.push(format!("\n{}", if trial.is_passed { "Passed." } else { "Not passed." }));
    let link = format!("#{}", lesson.link()?);
    lines.extend(["To share the lesson, put this after the site's address:".into(), link.clone()]);
    let json = serde_json::json!({ "is_passed": trial.is_passed, "measures": trial.measures, "verdicts": trial.verdicts, "link": link });
    Output::new(&json, lines)
}

pub fn mark(args: &Marking) -> Result<Output> {
    let inputs = args.files.iter().map(PathBuf::as_path).chain(args.lessons.iter().map(Path::new));
    refuse_clashes(&[("--csv", args.csv.as_deref())], inputs)?;
    let session = Session::offline();
    let tutor = Tutor::new(recordings::shipped());
    let lessons = args.lessons.iter().map(|lesson| Ok(open(&tutor, lesson)?.lesson));
    let mut class = Class::new(lessons.collect::<Result<_>>()?);
    for path in &args.files {
        files::read(path, |bytes| class.add(&path.display().to_string(), bytes))?;
    }
    let marks =
        session.perform(async |services| Ok(class.mark(&tutor, services, |_, _| {}).await))?;
    let mut rows = vec![print::cells(Mark::HEADS)];
    rows.extend(marks.iter().map(Mark::cells));
    if let Some(path) = &args.csv {
        files::replace(path, write_csv(&rows).as_bytes())?;
    }
    let brief = rows.into_iter().map(|row| [&row[..4], &row[8..]].concat());
    Output::new(&serde_json::json!({ "marks": marks }), print::columns(brief))
}
