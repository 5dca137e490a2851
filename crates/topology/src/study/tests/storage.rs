//! Links, run files and benchmark files.

use masquerade_experiment::{RunFile, lab_of_link, read_link, write_link};
use masquerade_models::Recorded;

use super::*;

#[test]
fn a_run_file_replays_with_no_model_and_no_python_whatever_the_order_of_replies() {
    let mut study = small(&[Part::Table], 0);
    study.suites = vec![suite(Benchmark::HumanEval, 2)];
    let (findings, mut jittery) =
        (run_fresh(&Scripted::new(parrot), &study), Scripted::new(parrot));
    jittery.jitter = 7;
    assert_eq!(run_fresh(&jittery, &study).run_file(), findings.run_file());

    let file = RunFile::read(findings.run_file().as_bytes()).unwrap();
    let study: Study = file.experiment().unwrap();
    let services = Services::new(&Recorded, &WordEmbedder, &file.store);
    let replay = block_on(study.run(services)).unwrap();
    assert_eq!((&replay.report, replay.report.tables[0].rows[0].graded), (&findings.report, 2));
}

#[test]
fn a_study_travels_as_a_link_or_a_bare_file() {
    let study = small(&[Part::Sweeps], 2);
    let link = write_link(&study).unwrap();
    assert_eq!((lab_of_link(&link), read_link(&link)), (Some("study".into()), Ok(study.clone())));
    let bare = serde_json::to_vec_pretty(&study).unwrap();
    assert_eq!(RunFile::read(&bare).unwrap().experiment(), Ok(study));
}

#[test]
fn an_impossible_study_is_refused_by_its_cause() {
    type Spoil = fn(&mut Study);
    let cases: [(Spoil, &str); 6] = [
        (|study| study.suites.clear(), "at least one benchmark"),
        (|study| study.suites[0].tasks.truncate(0), "SVAMP: there are no tasks"),
        (|study| study.defences.push(DefenceKind::Mirage), "defence is listed twice"),
        (|study| study.repeats = 0, "repeats must be from 1 to 20"),
        (|study| study.mirage.lambda = 2.0, "lambda must be"),
        (|study| study.teams = Teams::Lab, "choose a designer"),
    ];
    for (spoil, cause) in cases {
        let mut study = small(&[], 1);
        spoil(&mut study);
        let message = read_link::<Study>(&write_link(&study).unwrap()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_download_that_is_not_the_pinned_file_is_refused() {
    let fetch = async |_: &str| Ok(br#"{"question": "2 + 2?", "answer": "4"}"#.to_vec());
    let message = block_on(Benchmark::Gsm8k.download(fetch)).unwrap_err().to_string();
    assert!(message.contains("test.jsonl does not match its pinned hash"), "{message}");
}
