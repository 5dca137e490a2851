//! Calls to an OpenAI-compatible server, with retries.

use std::time::Duration;

use futures::future::LocalBoxFuture;

use super::openai::{self, Verdict};
use super::{Endpoint, Llm, Reply, Request};
use crate::{Error, Result};

const RETRIES: u32 = 5;
/// A server that is down should be reported in a second or two.
const RETRIES_WHEN_UNREACHABLE: u32 = 1;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The host's HTTP client and timer.
pub trait Transport {
    /// Posts JSON. An error means that no HTTP answer came, and says why.
    fn post<'a>(
        &'a self,
        url: &'a str,
        authorization: Option<&'a str>,
        body: String,
    ) -> LocalBoxFuture<'a, std::result::Result<HttpReply, String>>;

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
}

pub struct HttpReply {
    pub status: u16,
    pub body: String,
    /// The `Retry-After` header.
    pub retry_after: Option<String>,
}

pub struct Live<T> {
    endpoint: Endpoint,
    transport: T,
}

impl<T: Transport> Live<T> {
    pub fn new(endpoint: Endpoint, transport: T) -> Self {
        Self { endpoint, transport }
    }

    async fn ask(&self, request: &Request) -> Result<Reply> {
        let Self { endpoint, transport } = self;
        let address = endpoint.source().base_url();
        let stop = |cause: String| Error::Provider(format!("the server at {address} {cause}"));
        let mut body =
            openai::body(request, request.model.as_deref().unwrap_or(endpoint.source().model()));
        let mut retries = 0;
        loop {
            let authorization = endpoint.authorization.as_deref();
            let mut wait =
                Duration::from_millis((500 << retries) + u64::from(request.seed() % 400));
            match transport.post(&endpoint.chat_url, authorization, body.to_string()).await {
                Err(cause) if retries >= RETRIES_WHEN_UNREACHABLE => {
                    return Err(stop(format!("cannot be reached: {}", endpoint.redact(&cause))));
                }
                Err(_) => {}
                Ok(answer) => match openai::judge(&answer, endpoint) {
                    Verdict::Reply(reply) => return Ok(reply),
                    Verdict::Stop(cause) => return Err(stop(cause)),
                    Verdict::Unsupported { field, .. } if openai::adapt(&mut body, &field) => {
                        continue;
                    }
                    Verdict::Unsupported { cause, .. } => return Ok(Reply::failed(cause)),
                    Verdict::Retry(cause) if retries >= RETRIES => {
                        return Err(stop(format!("still fails after {RETRIES} retries ({cause})")));
                    }
                    Verdict::Retry(_) => {
                        let hint =
                            answer.retry_after.and_then(|seconds| seconds.trim().parse().ok());
                        wait = hint.map_or(wait, Duration::from_secs).min(LONGEST_WAIT);
                    }
                },
            }
            transport.sleep(wait).await;
            retries += 1;
        }
    }
}

impl<T: Transport> Llm for Live<T> {
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        Box::pin(async move { self.ask(request).await.map(Some) })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures::executor::block_on;

    use super::*;
    use crate::llm::Finish;

    const HELLO: &str = r#"{"choices":[{"message":{"content":"Hello"},"finish_reason":"stop"}]}"#;

    /// Gives its answers in turn, and the last one for ever. Status 0 stands for no answer.
    struct Server {
        answers: Vec<(u16, &'static str)>,
        bodies: RefCell<Vec<String>>,
    }

    impl Transport for Server {
        fn post<'a>(
            &'a self,
            url: &'a str,
            _: Option<&'a str>,
            body: String,
        ) -> LocalBoxFuture<'a, std::result::Result<HttpReply, String>> {
            let (status, answer) =
                self.answers[self.bodies.borrow().len().min(self.answers.len() - 1)];
            self.bodies.borrow_mut().push(body);
            Box::pin(async move {
                match status {
                    0 => Err(format!("{url} refused the connection")),
                    _ => Ok(HttpReply { status, body: answer.into(), retry_after: None }),
                }
            })
        }

        fn sleep(&self, _: Duration) -> LocalBoxFuture<'_, ()> {
            Box::pin(async {})
        }
    }

    fn ask(answers: &[(u16, &'static str)]) -> (Result<Reply>, Vec<String>) {
        let endpoint = Endpoint::new("http://localhost:1/v1?token=CANARY-7731", "m", "CANARY-9942");
        let server = Server { answers: answers.to_vec(), bodies: RefCell::default() };
        let live = Live::new(endpoint.unwrap(), server);
        let reply = block_on(live.ask(&crate::testing::request("Hi", "a", 0)));
        (reply, live.transport.bodies.into_inner())
    }

    #[test]
    fn waits_out_a_rate_limit_and_leaves_missing_usage_unknown() {
        let (reply, bodies) = ask(&[(429, "slow down"), (429, ""), (200, HELLO)]);
        assert_eq!((reply.unwrap(), bodies.len()), (Reply::complete("Hello"), 3));
    }

    #[test]
    fn stops_with_the_cause_and_never_the_key() {
        let cases = [
            (
                (429, r#"{"error":{"type":"insufficient_quota","message":"No."}}"#),
                "out of credit",
                1,
            ),
            ((401, r#"{"error":{"message":"Bad key CANARY-9942"}}"#), "refused the key", 1),
            ((404, r#"{"error":"model not found"}"#), "model not found", 1),
            ((200, "<!doctype html>"), "did not answer like a chat API", 1),
            ((503, "loading"), "still fails after 5 retries (HTTP 503: loading)", 6),
            ((0, ""), "http://localhost:1/v1 cannot be reached", 2),
        ];
        for (answer, cause, calls) in cases {
            let (reply, bodies) = ask(&[answer]);
            let message = reply.unwrap_err().to_string();
            assert!(message.contains(cause) && !message.contains("CANARY"), "{message}");
            assert_eq!(bodies.len(), calls, "{message}");
        }
    }

    #[test]
    fn reads_odd_replies() {
        let cases = [
            (
                r#"{"error":{"code":502,"message":"upstream gone"}}"#,
                "upstream gone",
                Finish::Failed,
            ),
            (r#"{"choices":[{"message":{"content":null}}]}"#, "", Finish::Complete),
            (
                r#"{"choices":[{"message":{"content":"<think>x</think> B"}}]}"#,
                "B",
                Finish::Complete,
            ),
            (
                r#"{"choices":[{"message":{"content":"CANARY-7731"}}]}"#,
                "[hidden]",
                Finish::Complete,
            ),
            (
                r#"{"choices":[{"message":{"content":"So"},"finish_reason":"length"}]}"#,
                "So",
                Finish::Truncated,
            ),
        ];
        for (body, text, finish) in cases {
            assert_eq!(
                ask(&[(200, body)]).0.unwrap(),
                Reply { text: text.into(), finish, tokens: None }
            );
        }
    }

    #[test]
    fn renames_the_token_cap_for_a_model_that_refuses_it() {
        let (reply, bodies) = ask(&[(400, r#"{"error":{"param":"max_tokens"}}"#), (200, HELLO)]);
        assert_eq!(reply.unwrap().text, "Hello");
        assert!(
            bodies[1].contains(r#""max_completion_tokens":8"#) && !bodies[1].contains("max_tokens")
        );
    }
}
