//! An experiment in a run file.

use masquerade_core::{Key, Kit};
use masquerade_experiment::RunFile;
use masquerade_models::testing::source;
use masquerade_models::{Reply, Store, reply_line};
use masquerade_topology::Experiment;

fn file() -> String {
    let replies = ["déjà", "vu é"].map(|text| reply_line(Key::of(text), &Reply::complete(text)));
    RunFile::new(&Experiment::new(source()), Kit::TODAY).written_with(&Store::default())
        + &replies.concat()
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
    assert_eq!(RunFile::read(pretty.as_bytes()).unwrap().experiment(), Ok(experiment));
}

#[test]
fn names_the_fault() {
    let cases = [
        (file().replacen("{\"text\"", "{\"txt\"", 1), "line 4: missing field `text`"),
        (file().replacen("\"version\":1", "\"version\":7", 1), "format version 7"),
        (file().replace("\"lambda\":0.5", "\"lambda\":5"), "line 2: lambda must be"),
        ("question,answer\n".into(), "neither a run file nor an experiment"),
    ];
    for (file, cause) in cases {
        let message = RunFile::read(file.as_bytes())
            .and_then(|file| file.experiment::<Experiment>())
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}
