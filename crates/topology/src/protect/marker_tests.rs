//! Plants a marker in all that real libraries' logs hold besides the task and what the agents say.

use std::path::Path;

use futures::executor::block_on;
use masquerade_core::{Kind, Random};
use masquerade_files::text_of;
use masquerade_import::read_system;
use masquerade_models::testing::{Scripted, WordEmbedder, source};
use masquerade_models::{Reply, Services, Store};
use serde_json::Value;

use super::{AnswerSource, Protection, protect};
use crate::defences::DefenceKind;
use crate::logs::Traces;

/// A plain word, so that no rule for ids or names can drop it by luck.
const MARKER: &str = "quokka";
const SEEDS: u64 = 6;

struct Planter<'a> {
    task: &'a str,
    outputs: &'a [String],
    random: Random,
    /// One field in so many is marked.
    odds: usize,
    planted: usize,
}

impl Planter<'_> {
    fn plant(&mut self, key: &str, value: &mut Value) {
        match value {
            // An OTLP attribute has its name beside its value.
            Value::Object(fields) if fields.contains_key("key") => {
                let key = fields["key"].as_str().unwrap_or_default().to_string();
                let typed = fields.get_mut("value").and_then(Value::as_object_mut);
                typed.into_iter().flatten().for_each(|(_, inner)| self.plant(&key, inner));
            }
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(key, inner)| self.plant(key, inner));
                // Beside the request, as a graph's private state is.
                if fields.values().any(|inner| inner == self.task) && self.is_chosen() {
                    fields.insert("notes".into(), format!("The {MARKER} owes money.").into());
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.plant(key, item)),
            Value::String(text) => self.plant_in_text(key, text),
            _ => {}
        }
    }

    fn plant_in_text(&mut self, key: &str, text: &mut String) {
        if self.outputs.contains(text) {
            if self.is_chosen() {
                *text = format!("<think>A {MARKER} would know.</think>{text}");
            }
        } else if let Ok(mut inner) = serde_json::from_str::<Value>(text) {
            self.plant(key, &mut inner);
            *text = inner.to_string();
        } else if text != self.task {
            // The rest are ids, kinds and names, without which it would be no log.
            let is_content = text.contains(' ') || text.starts_with("PRIVATE");
            if is_content && !key.to_lowercase().ends_with("name") && self.is_chosen() {
                *text += &format!(" Mind the {MARKER} today.");
            }
        }
    }

    fn is_chosen(&mut self) -> bool {
        let is_chosen = self.random.below(self.odds) == 0;
        self.planted += usize::from(is_chosen);
        is_chosen
    }
}

fn traces(texts: &[String]) -> Option<Traces> {
    let files: Vec<_> = texts.iter().map(|text| ("log", text.as_bytes())).collect();
    Traces::take_from(&mut read_system(&files).unwrap()).ok()
}

fn documents(text: &str) -> Option<Vec<Value>> {
    serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().ok()
}

/// What was published or why not, and what was asked of a model that repeats all that it hears.
fn exposure(
    traces: &Traces,
    defence: DefenceKind,
    answerer: &str,
) -> (Result<String, String>, String) {
    let llm = Scripted::new(|request| Reply::complete(request.ask.content.clone()));
    let protection = Protection {
        source: Some(source()),
        kind: Some(Kind::Text),
        answer_source: Some(AnswerSource::Agent(answerer.into())),
        ..Protection::new(defence, 7)
    };
    let store = Store::default();
    let services = Services::new(&llm, &WordEmbedder, &store);
    let published = block_on(protect(traces, None, &protection, services));
    let requests = llm.requests.take();
    let asked = requests.iter().map(|request| serde_json::to_string(&request.messages()).unwrap());
    (published.map(|(lines, _)| lines).map_err(|error| error.to_string()), asked.collect())
}

#[test]
fn a_marker_in_any_field_that_was_not_cleared_reaches_no_output_and_no_request() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/logs");
    let load = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let expected: Vec<Value> = serde_json::from_slice(&load("expected.json")).unwrap();
    let (mut tried, mut written) = (0, 0);
    for (number, fixture) in expected.iter().enumerate() {
        let names = fixture["files"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let parse = |name| documents(&text_of(&load(name)).ok()?);
        let Some(files) = names.map(parse).collect::<Option<Vec<_>>>() else { continue };
        let lines = |file: &Vec<Value>| file.iter().map(|one| format!("{one}\n")).collect();
        let Some(clean) = traces(&Vec::from_iter(files.iter().map(lines))) else { continue };
        let [task, answerer] = ["task", "answerer"].map(|key| fixture[key].as_str().unwrap());
        let run = &clean.runs[0];

        for seed in 0..SEEDS {
            let (random, odds) = (Random::new(seed, "markers", number), 1 + seed as usize % 3);
            let mut planter = Planter { task, outputs: &run.outputs, random, odds, planted: 0 };
            let mut files = files.clone();
            files.iter_mut().flatten().for_each(|document| planter.plant("", document));
            assert!(planter.planted > 0 || odds > 1, "{fixture}");
            let marked = traces(&Vec::from_iter(files.iter().map(lines))).unwrap();

            for defence in DefenceKind::of_outputs() {
                let (published, asked) = exposure(&marked, defence, answerer);
                (tried, written) = (tried + 1, written + usize::from(published.is_ok()));
                assert!(published.as_ref().ok().is_none_or(|lines| lines.contains(task)));
                let all = published.unwrap_or_else(|refusal| refusal) + &asked;
                let case = format!("{}, seed {seed}, {defence:?}: {all}", fixture["files"]);
                assert!(!all.to_lowercase().contains(MARKER) && !all.contains("PRIVATE"), "{case}");
                // These two clear no output but the answer.
                if matches!(defence, DefenceKind::Shadow | DefenceKind::Withhold) {
                    let mut private = run.roles.iter().zip(&run.outputs);
                    assert!(
                        private.all(|(role, said)| role == answerer || !all.contains(said)),
                        "{case}"
                    );
                }
            }
        }
    }
    assert!(tried > 1000 && 2 * written > tried, "{written} of {tried} were published");
}
