//! Models that think, against a scripted server.

use std::sync::Arc;

use futures::executor::block_on;
use futures::future::try_join_all;
use masquerade_core::Error;
use serde_json::{Value, json};

use super::tests::{Server, ask, calls_to, live};
use super::*;
use crate::testing::{WordEmbedder, request, source};
use crate::{Scheduler, Services, Store, forecast};

const THOUGHT: u64 = 1000;
const MUSING: &str = "Let me think about what the user may want here.";

type Answer = (u16, Value);

fn serve(provider: Provider, script: impl Fn(&Value) -> Answer + 'static) -> Live<Server> {
    live(provider, move |_, _, body| {
        let (status, answer) = script(body);
        (status, answer.to_string())
    })
}

/// The texts of 100 calls, all sent at once.
fn run(live: &Live<Server>, store: &Store) -> Result<Vec<String>> {
    let mut services = Services::new(live, &WordEmbedder, store);
    services.concurrency = 500;
    let (scheduler, source) = (Scheduler::new(services), source());
    let calls = (0..100).map(|n| scheduler.call(&source, request("Hi", "a", n), String::new));
    Ok(block_on(try_join_all(calls))?.iter().map(|reply| reply.text.clone()).collect())
}

fn assert_works(live: &Live<Server>, most_calls: usize) {
    let provider = live.endpoint.provider;
    assert_eq!(run(live, &Store::default()), Ok(vec!["B".into(); 100]), "{provider:?}");
    let calls = calls_to(live);
    assert!(calls <= most_calls, "{provider:?} took {calls} calls");
    assert_eq!(block_on(live.test("another")), Ok(()), "{provider:?}");
}

fn cap(body: &Value) -> u64 {
    let places = ["/max_tokens", "/max_completion_tokens", "/generationConfig/maxOutputTokens"];
    places.iter().find_map(|place| body.pointer(place)?.as_u64()).unwrap()
}

fn chat(message: Value, is_cut_off: bool) -> Answer {
    let finish = if is_cut_off { "length" } else { "stop" };
    (200, json!({"choices": [{"message": message, "finish_reason": finish}]}))
}

/// A thought, and the answer unless it is cut off, in the provider's own format.
fn thinking(provider: Provider, is_cut_off: bool) -> Answer {
    let text = if is_cut_off { "" } else { "B" };
    match provider {
        Provider::Anthropic => {
            let content = json!([{"type": "thinking"}, {"type": "text", "text": text}]);
            let stop = if is_cut_off { "max_tokens" } else { "end_turn" };
            (200, json!({"content": content, "stop_reason": stop}))
        }
        Provider::Gemini => {
            let parts = json!([{"text": MUSING, "thought": true}, {"text": text}]);
            let stop = if is_cut_off { "MAX_TOKENS" } else { "STOP" };
            (200, json!({"candidates": [{"content": {"parts": parts}, "finishReason": stop}]}))
        }
        _ => chat(json!({"content": text, "reasoning_content": MUSING}), is_cut_off),
    }
}

fn has_switch(body: &Value) -> bool {
    ["thinking", "effort"].iter().any(|word| body.to_string().contains(word))
}

/// It does not say what it refuses, as Gemini may not.
fn refusal() -> Answer {
    (400, json!({"error": {"message": "Request contains an invalid argument."}}))
}

#[test]
fn thinking_is_turned_off_as_each_provider_documents() {
    for provider in Provider::all() {
        let (place, off) = match provider {
            Provider::Anthropic => ("/thinking/type", json!("disabled")),
            Provider::Gemini => ("/generationConfig/thinkingConfig/thinkingBudget", json!(0)),
            Provider::OpenRouter => ("/reasoning/effort", json!("none")),
            Provider::LlamaCpp | Provider::Vllm => {
                ("/chat_template_kwargs/enable_thinking", json!(false))
            }
            _ => ("/reasoning_effort", json!("none")),
        };
        let script = move |body: &Value| thinking(provider, body.pointer(place) != Some(&off));
        let live = serve(provider, script);
        assert_works(&live, 100);
        assert_eq!(cap(&live.client.bodies.borrow()[99]), 8);
    }
}

#[test]
fn a_model_that_ignores_or_refuses_the_switch_gets_room() {
    for provider in Provider::all() {
        for is_strict in [false, true] {
            let script = move |body: &Value| match is_strict && has_switch(body) {
                true => refusal(),
                false => thinking(provider, cap(body) <= THOUGHT),
            };
            assert_works(&serve(provider, script), 120);
        }
    }
}

#[test]
fn a_model_that_cannot_stop_thinking_is_asked_for_the_least() {
    let live = serve(Provider::OpenAi, |body| match body["reasoning_effort"] == "low" {
        true => thinking(Provider::OpenAi, false),
        false => refusal(),
    });
    assert_works(&live, 115);
}

#[test]
fn thinking_is_known_in_whatever_form_it_comes() {
    let tagged = |text: String, is_cut_off| chat(json!({"content": text}), is_cut_off);
    let whole = tagged(format!("{MUSING}</think>B"), false);
    let cut_off = [
        tagged(format!("<think>{MUSING}"), true),
        tagged(MUSING.into(), true),
        tagged(String::new(), true),
        tagged(String::new(), false),
        chat(json!({"content": "The ans", "reasoning": MUSING}), true),
        (400, json!({"error": {"message": "Could not finish the message because max_tokens"}})),
    ];
    for short in cut_off {
        let whole = whole.clone();
        let script = move |body: &Value| if cap(body) > THOUGHT { &whole } else { &short }.clone();
        assert_works(&serve(Provider::Compatible, script), 112);
    }
}

#[test]
fn the_room_shrinks_to_fit_a_small_context() {
    let live = serve(Provider::Vllm, |body| match cap(body) {
        4000.. => refusal(),
        cap => thinking(Provider::Vllm, cap <= THOUGHT),
    });
    assert_works(&live, 113);
}

#[test]
fn a_wordy_model_that_does_not_think_keeps_its_cap() {
    let script = |body: &Value| match cap(body) {
        8 => chat(json!({"content": "B, as"}), true),
        _ => chat(json!({"content": "B, as it is."}), false),
    };
    let live = serve(Provider::Ollama, script);
    for repeat in 0..2 {
        let reply = block_on(live.complete(&request("Hi", "a", repeat)));
        assert_eq!(reply, Ok(Some(Reply::written("B, as".into(), true))));
    }
    assert_eq!(live.client.bodies.take().iter().map(cap).collect::<Vec<_>>(), [8, 4104, 8]);
}

#[test]
fn an_answer_that_thinking_left_no_room_for_is_a_failure() {
    let stub = chat(json!({"content": "The", "reasoning": MUSING}), true);
    let live = serve(Provider::Ollama, move |_| stub.clone());
    let reply = ask(&live).unwrap();
    assert!(reply.blank_as_failure().is_some() && !reply.is_final());
}

#[test]
fn a_model_that_never_answers_stops_the_run_within_30_calls_and_it_resumes() {
    let plain = [("", false), (MUSING, true)].map(|(text, is_cut_off)| {
        (Provider::Compatible, chat(json!({"content": text}), is_cut_off))
    });
    let endless = Provider::all().map(|provider| (provider, thinking(provider, true)));
    for (provider, answer) in endless.chain(plain) {
        for is_strict in [false, true] {
            let answer = answer.clone();
            let script = move |body: &Value| {
                if is_strict && has_switch(body) { refusal() } else { answer.clone() }
            };
            let (live, store) = (serve(provider, script), Store::default());
            let message = run(&live, &store).unwrap_err().to_string();
            assert!(message.contains("gave no answer") && message.contains("--max-tokens"));
            let calls = calls_to(&live);
            assert!(calls <= 30, "{provider:?} took {calls} calls");
            assert!(block_on(live.test("m")).unwrap_err().to_string().contains("gave no answer"));

            let mended = serve(provider, move |_| thinking(provider, false));
            assert_eq!(run(&mended, &store), Ok(vec!["B".into(); 100]));
        }
    }
}

#[test]
fn hidden_tokens_count_and_the_cap_holds() {
    let counts = [
        json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 1060}),
        json!({"prompt_tokens": 10, "completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 1045}}),
        json!({"prompt_tokens": 10, "completion_tokens": 1050, "total_tokens": 1060, "completion_tokens_details": {"reasoning_tokens": 1045}}),
    ];
    for usage in counts {
        let answer = json!({"choices": [{"message": {"content": "B"}}], "usage": usage});
        let meter = Arc::new(Meter::new(Budget { tokens: Some(10_000), ..Budget::default() }));
        let live =
            serve(Provider::Compatible, move |_| (200, answer.clone())).metered(meter.clone());
        assert_eq!(run(&live, &Store::default()), Err(Error::Capped("10,000 tokens".into())));
        assert_eq!((meter.spend().tokens, calls_to(&live)), (6360, 6));
    }
}

#[test]
fn a_forecast_allows_for_thinking() {
    let store = Store::default();
    let job = async |services: Services<'_>| {
        Scheduler::new(services).call(&source(), request("Hi", "a", 0), String::new).await
    };
    let services = Services::new(&Recorded, &WordEmbedder, &store);
    assert_eq!(
        block_on(forecast(&Budget::default(), services, job)).to_string(),
        "1 new call, and 0 already saved; 1 to 4,145 tokens; at most 49 tokens if the model does not think"
    );
}

#[test]
fn a_thought_that_the_template_opened_is_not_kept_when_only_some_are_cut_off() {
    let live = serve(Provider::Vllm, |body| {
        let is_cut_off = cap(body) < 1000 && body["seed"].as_u64().unwrap().is_multiple_of(3);
        let text = if is_cut_off { MUSING.into() } else { format!("{MUSING}</think>B") };
        chat(json!({"content": text}), is_cut_off)
    });
    assert_works(&live, 140);
}
