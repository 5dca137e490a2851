//! Live calls, against a scripted server.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::executor::block_on;
use futures::future::{LocalBoxFuture, join, try_join_all};
use masquerade_core::Error;
use serde_json::{Value, json};

use super::*;
use crate::testing::{WordEmbedder, request, source, yield_times};
use crate::{Scheduler, Services, Store};

const HELLO: &str = r#"{"choices":[{"message":{"content":"Hello"},"finish_reason":"stop"}]}"#;
const COUNTED: &str = r#"{"choices":[{"message":{"content":"Hello"}}],"usage":{"prompt_tokens":20,"completion_tokens":5}}"#;
const UNREACHABLE: u16 = 0;
const TIMED_OUT: u16 = 1;

/// From the number of the call, how many others are in flight, and its body.
type Script = dyn Fn(usize, usize, &Value) -> (u16, String);

pub(super) struct Server {
    script: Box<Script>,
    pub bodies: RefCell<Vec<Value>>,
    waits: RefCell<Vec<Duration>>,
    in_flight: Cell<usize>,
}

impl Client for Server {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>> {
        Box::pin(async move {
            let sent = serde_json::from_str(request.body.as_ref().unwrap()).unwrap();
            let number = self.bodies.borrow().len();
            let (status, body) = (self.script)(number, self.in_flight.get(), &sent);
            self.bodies.borrow_mut().push(sent);
            self.in_flight.update(|calls| calls + 1);
            yield_times(if status == 200 { 4 } else { 1 }).await;
            self.in_flight.update(|calls| calls - 1);
            match status {
                UNREACHABLE => {
                    Err(Silence::Unreachable(format!("{} refused the connection", request.url)))
                }
                TIMED_OUT => Err(Silence::TimedOut(Duration::from_secs(9))),
                _ => Ok(HttpReply::new(status, body, Vec::new())),
            }
        })
    }

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.waits.borrow_mut().push(duration);
        Box::pin(yield_times(1))
    }
}

pub(super) fn live(
    provider: Provider,
    script: impl Fn(usize, usize, &Value) -> (u16, String) + 'static,
) -> Live<Server> {
    let address = Secret::new("http://localhost:1/v1?token=CANARY-7731");
    let endpoint = Endpoint::at(Some(provider), &address, &Secret::new("CANARY-9942")).unwrap();
    let (bodies, waits, in_flight) = Default::default();
    Live::new(endpoint, Server { script: Box::new(script), bodies, waits, in_flight })
}

/// Gives its answers in turn, and the last one for ever.
fn in_turn(provider: Provider, answers: &[(u16, &str)]) -> Live<Server> {
    let answers = Vec::from_iter(answers.iter().map(|&(status, body)| (status, body.to_string())));
    live(provider, move |call, _, _| answers[call.min(answers.len() - 1)].clone())
}

pub(super) fn ask(live: &Live<Server>) -> Result<Reply> {
    block_on(live.complete(&request("Hi", "a", 0))).map(Option::unwrap)
}

pub(super) fn calls_to(live: &Live<Server>) -> usize {
    live.client.bodies.borrow().len()
}

async fn ask_many(live: &Live<Server>, store: &Store, calls: u32) -> Result<()> {
    let (scheduler, source) = (Scheduler::new(Services::new(live, &WordEmbedder, store)), source());
    let calls =
        (0..calls).map(|repeat| scheduler.call(&source, request("Hi", "a", repeat), String::new));
    try_join_all(calls).await.map(drop)
}

#[test]
fn waits_out_a_rate_limit_and_leaves_missing_usage_unknown() {
    let live = in_turn(Provider::Vllm, &[(429, "slow down"), (429, ""), (200, HELLO)]);
    assert_eq!((ask(&live).unwrap(), calls_to(&live)), (Reply::complete("Hello"), 3));
    let spent = live.meter.spend().to_string();
    assert_eq!(spent, "1 call, tokens unknown (at most 50); 2 tried again");
}

#[test]
fn the_cause_of_a_wait_is_known_while_it_lasts() {
    let live = in_turn(Provider::Vllm, &[(429, "slow down"), (200, HELLO)]);
    let (waiting, _) = block_on(join(live.meter.retried(0), live.complete(&request("Hi", "a", 0))));
    assert!(waiting.trouble.unwrap().contains("limits the rate of calls (HTTP 429: slow down)"));
    assert_eq!(live.meter.spend().trouble, None);
}

#[test]
fn stops_with_the_cause_and_never_the_key() {
    let per_day = json!([{"error": {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "2s"}]}}]).to_string();
    let too_low =
        r#"{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}"#;
    let spent = [
        (429, r#"{"error":{"type":"insufficient_quota","message":"No."}}"#),
        (429, r#"{"error":{"code":"project_spend_limit_exceeded"}}"#),
        (429, r#"{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}"#),
        (400, too_low),
        (429, &per_day),
        (403, r#"{"error":{"code":403,"message":"Key limit exceeded (total limit)"}}"#),
        (429, r#"{"error":{"message":"Rate limit exceeded: free-models-per-day"}}"#),
        (402, ""),
    ];
    let spent = spent.map(|(status, body)| (status, body, "out of credit", 1));
    let no_cors = r#"{"error":{"message":"CORS requests are not allowed"}}"#;
    let others = [
        (429, "slow down", "(HTTP 429: slow down); if that lasts, check the account's limits", 9),
        (401, r#"{"error":{"message":"Bad key CANARY-9942"}}"#, "refused the key", 1),
        (400, r#"{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}"#, "refused the key", 1),
        (401, no_cors, "no calls from a browser", 1),
        (404, r#"{"error":"model not found"}"#, "ollama pull", 1),
        (200, "<!doctype html>", "did not answer like a chat API", 1),
        (503, "loading", "keeps failing (HTTP 503: loading)", 9),
        (UNREACHABLE, "", "http://localhost:1/v1 cannot be reached", 2),
    ];
    for (status, body, cause, calls) in spent.into_iter().chain(others) {
        let live = in_turn(Provider::Ollama, &[(status, body)]);
        let message = ask(&live).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("CANARY"), "{message}");
        assert_eq!(calls_to(&live), calls, "{message}");
    }
}

#[test]
fn retries_what_may_pass() {
    let cases = [
        (402, r#"{"error":{"metadata":{"limit_source":"openrouter_in_flight_budget"}}}"#),
        (
            429,
            r#"{"error":{"message":"You exceeded your quota","details":[{"violations":[{"quotaId":"PerMinute"}]}]}}"#,
        ),
        (529, r#"{"type":"error","error":{"type":"overloaded_error"}}"#),
        (200, r#"{"error":{"code":502,"message":"upstream gone"}}"#),
        (200, r#"{"choices":[{"error":{"code":429,"message":"busy"}}]}"#),
        (408, ""),
        (500, "plain text"),
        (200, r#"{"choices":[{"mess"#),
        (TIMED_OUT, ""),
    ];
    for case in cases {
        let live = in_turn(Provider::OpenRouter, &[case, (200, HELLO)]);
        assert_eq!(ask(&live), Ok(Reply::complete("Hello")), "{case:?}");
    }
    let lost_wifi =
        [(200, HELLO), (UNREACHABLE, ""), (UNREACHABLE, ""), (UNREACHABLE, ""), (200, HELLO)];
    let live = in_turn(Provider::OpenAi, &lost_wifi);
    assert!(ask(&live).is_ok() && ask(&live).is_ok());
}

#[test]
fn waits_as_long_as_the_server_asks() {
    let hint = |headers: &[(&str, &str)]| {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into()));
        HttpReply::new(429, String::new(), headers.collect()).retry_after
    };
    let date = ("retry-after", "Fri, 25 Dec 2026 10:00:30 GMT");
    assert_eq!(hint(&[("retry-after", "7"), ("retry-after-ms", "250")]), Some(0.25));
    assert_eq!(hint(&[date, ("date", "Fri, 25 Dec 2026 10:00:00 GMT")]), Some(30.0));
    assert_eq!(hint(&[date]), None);

    let delay = r#"{"error":{"details":[{"retryDelay":"7.5s"}]}}"#;
    let live = in_turn(Provider::Vllm, &[(429, delay), (200, HELLO)]);
    ask(&live).unwrap();
    assert_eq!(live.client.waits.take(), [Duration::from_millis(7500)]);
}

#[track_caller]
fn assert_read(provider: Provider, status: u16, cases: &[(&str, Reply)]) {
    for (body, reply) in cases {
        assert_eq!(&ask(&in_turn(provider, &[(status, body)])).unwrap(), reply, "{body}");
    }
}

#[test]
fn reads_odd_replies() {
    let cut_off = |text: &str| Reply::written(text.into(), true);
    let in_parts = r#"{"choices":[{"message":{"content":[{"type":"text","text":"B"}]}}]}"#;
    let open_router = [
        (r#"{"choices":[{"error":{"message":"late"}}]}"#, Reply::failed("late")),
        (r#"{"choices":[{"message":{"content":null}}]}"#, Reply::complete("")),
        (r#"{"choices":[{"message":{"content":"<think>x</think> B"}}]}"#, Reply::complete("B")),
        (in_parts, Reply::complete("B")),
        (r#"{"choices":[{"message":{"content":"CANARY-7731"}}]}"#, Reply::complete("[hidden]")),
        (r#"{"choices":[{"message":{"content":"So"},"finish_reason":"length"}]}"#, cut_off("So")),
    ];
    assert_read(Provider::OpenRouter, 200, &open_router);
    let azure = [(r#"{"choices":[{"message":{"refusal":"no"}}]}"#, Reply::filtered("no"))];
    assert_read(Provider::Azure, 200, &azure);
    let anthropic = [
        (r#"{"content":[],"stop_reason":"refusal"}"#, Reply::filtered("refusal")),
        (r#"{"content":[{"type":"thinking"}],"stop_reason":"max_tokens"}"#, cut_off("")),
    ];
    assert_read(Provider::Anthropic, 200, &anthropic);
    let gemini = [
        (r#"{"promptFeedback":{"blockReason":"OTHER"}}"#, Reply::filtered("OTHER")),
        (r#"{"candidates":[{"finishReason":"SAFETY"}]}"#, Reply::filtered("SAFETY")),
        (r#"{"candidates":[{"content":{},"finishReason":"MAX_TOKENS"}]}"#, cut_off("")),
    ];
    assert_read(Provider::Gemini, 200, &gemini);
}

#[test]
fn reads_odd_refusals() {
    let nested = r#"{"error":{"message":"Provider returned error","metadata":{"raw":"too long"}}}"#;
    let cause = "HTTP 400: Provider returned error: too long";
    assert_read(Provider::OpenRouter, 400, &[(nested, Reply::failed(cause))]);
    let flagged = r#"{"error":{"message":"flagged","metadata":{"reasons":["x"]}}}"#;
    assert_read(Provider::OpenRouter, 403, &[(flagged, Reply::filtered("flagged"))]);
    let blocked = || Reply::filtered("no");
    let azure = [
        (r#"{"error":{"code":"invalid_prompt","message":"no"}}"#, blocked()),
        (r#"{"error":{"code":"content_filter","type":null,"message":"no"}}"#, blocked()),
        (r#"{"object":"error","message":"too long"}"#, Reply::failed("HTTP 400: too long")),
    ];
    assert_read(Provider::Azure, 400, &azure);
}

#[test]
fn a_refused_field_is_changed_once_for_all_calls_and_noted() {
    let refusals = [
        (400, r#"{"error":{"param":"max_tokens","code":"unsupported_parameter"}}"#),
        (400, r#"{"error":{"message":"`temperature` is not supported"}}"#),
        (200, HELLO),
    ];
    let live = in_turn(Provider::Compatible, &refusals);
    for _ in 0..2 {
        assert_eq!(ask(&live).unwrap().adapted, ["max_tokens", "temperature"]);
    }
    let bodies = live.client.bodies.take();
    assert_eq!((bodies.len(), &bodies[2]), (4, &bodies[3]));
    assert!(
        bodies[3]["max_completion_tokens"] == 8 && !bodies[3].to_string().contains("temperature")
    );
}

#[test]
fn a_cap_that_is_too_large_is_never_renamed_away() {
    let too_large = r#"{"error":{"param":"max_tokens","code":"invalid_value"}}"#;
    let live = in_turn(Provider::Ollama, &[(400, too_large)]);
    assert_eq!(ask(&live).unwrap().finish, Finish::Failed);
    assert!(live.client.bodies.take().iter().all(|body| body["max_tokens"] == 8));
}

#[test]
fn one_request_that_always_breaks_fails_alone_and_three_stop_the_run() {
    let live = in_turn(Provider::Vllm, &[(TIMED_OUT, "")]);
    for _ in 0..2 {
        assert!(ask(&live).unwrap().text.ends_with("gave no reply within 9 s"));
    }
    assert!(ask(&live).is_err());
}

#[test]
fn no_cap_is_passed_and_every_paid_reply_is_kept() {
    // A call costs 25 tokens, and may cost 50; a token costs a dollar.
    let priced = Budget { price: Price::new(1e6, 1e6).ok(), ..Budget::default() };
    let cases = [
        (Budget { calls: Some(11), ..priced.clone() }, "11 calls", 11),
        (Budget { tokens: Some(310), ..priced.clone() }, "310 tokens", 11),
        (Budget { dollars: Some(310.0), ..priced.clone() }, "$310.00", 11),
        (Budget { calls: Some(0), ..priced }, "0 calls", 0),
    ];
    for (budget, cap, calls) in cases {
        let (meter, store) = (Arc::new(Meter::new(budget)), Store::default());
        let live = in_turn(Provider::Vllm, &[(200, COUNTED)]).metered(meter.clone());
        assert_eq!(block_on(ask_many(&live, &store, 40)), Err(Error::Capped(cap.into())));
        assert_eq!([calls_to(&live), store.replies.take().len()], [calls; 2]);
        assert_eq!(meter.spend().dollars.unwrap_or(0.0), 25.0 * calls as f64);
    }
    let unpriced = Arc::new(Meter::new(Budget { dollars: Some(1.0), ..Budget::default() }));
    let message = ask(&in_turn(Provider::Vllm, &[(200, HELLO)]).metered(unpriced)).unwrap_err();
    assert!(message.to_string().contains("needs a price"));
}

fn hello_unless(fails: bool, status: u16) -> (u16, String) {
    if fails { (status, String::new()) } else { (200, HELLO.into()) }
}

#[test]
fn a_stop_waits_for_the_calls_in_flight() {
    let live = live(Provider::Vllm, |call, _, _| hello_unless(call >= 7, 402));
    let store = Store::default();
    assert!(block_on(ask_many(&live, &store, 20)).is_err());
    assert_eq!((calls_to(&live), store.replies.take().len()), (8, 7));
}

#[test]
fn after_a_stop_no_call_goes_out_though_the_fault_has_passed() {
    let live = live(Provider::Vllm, |call, _, _| hello_unless(call == 20, 402));
    let (store, source) = (Store::default(), source());
    let scheduler = Scheduler::new(Services::new(&live, &WordEmbedder, &store));
    // With so many tasks, a later one's error waits for the earlier ones to end.
    let task = async |task: u32| {
        for turn in ["a", "b", "c"] {
            scheduler.call(&source, request("Hi", turn, task), String::new).await?;
        }
        Ok::<_, Error>(())
    };
    assert!(block_on(try_join_all((0..100).map(task))).is_err());
    let sent = calls_to(&live);
    assert!(sent <= 28 && store.replies.borrow().len() == sent - 1, "{sent}");
    assert!(ask(&live).is_ok(), "a later run may use it again");
}

#[test]
fn only_a_call_that_was_turned_down_is_free() {
    let zero = r#"{"choices":[{"message":{"content":"Hi"}}],"usage":{"prompt_tokens":0,"completion_tokens":0}}"#;
    let cases = [(400, "too long", 0), (200, r#"{"error":"gone"}"#, 50), (200, zero, 50)];
    for (status, body, tokens) in cases {
        let live = in_turn(Provider::LmStudio, &[(status, body)]);
        ask(&live).unwrap();
        assert_eq!(live.meter.spend().tokens, tokens);
    }
}

#[test]
fn a_rate_limit_narrows_the_calls_in_flight() {
    let live = live(Provider::Vllm, |_, in_flight, _| hello_unless(in_flight >= 2, 429));
    block_on(ask_many(&live, &Store::default(), 200)).unwrap();
    // With eight always in flight, most calls would run out of retries.
    assert!(live.client.waits.take().len() < 150);
}

#[test]
fn a_pause_holds_new_calls_until_it_ends() {
    let (live, store) = (in_turn(Provider::Vllm, &[(200, HELLO)]), Store::default());
    let mut run = Box::pin(ask_many(&live, &store, 20));
    assert_eq!(run.as_mut().now_or_never(), None);
    live.meter.set_paused(true);
    assert!((0..50).all(|_| run.as_mut().now_or_never().is_none()));
    assert_eq!(store.replies.borrow().len(), 8);
    live.meter.set_paused(false);
    block_on(run).unwrap();
}

#[test]
fn a_filtered_call_is_counted_apart_and_not_paid_for_again() {
    let answers = [
        (200, r#"{"choices":[{"finish_reason":"content_filter"}]}"#),
        (200, r#"{"error":"gone"}"#),
        (200, HELLO),
    ];
    let (live, store) = (in_turn(Provider::Azure, &answers), Store::default());
    (0..2).for_each(|_| block_on(ask_many(&live, &store, 2)).unwrap());
    let Spend { calls, failed, filtered, .. } = live.meter.spend();
    assert_eq!([calls, failed, filtered], [3, 1, 1]);
}

#[test]
fn a_provider_is_known_by_its_address() {
    let cases = [
        ("https://api.anthropic.com/v1", Provider::Anthropic),
        ("https://api.anthropic.com.example/v1", Provider::Compatible),
        ("https://generativelanguage.googleapis.com/v1beta/openai", Provider::Compatible),
        ("https://mine.openai.azure.com/openai/deployments/x", Provider::Azure),
        ("http://127.0.0.1:11434/v1", Provider::Ollama),
    ];
    for (address, provider) in cases {
        assert_eq!(Provider::of_address(address), provider);
    }
    let route = Provider::Gemini.dialect().chat_route("../x?y");
    assert_eq!(route, "/models/..%2Fx%3Fy:generateContent");
}
