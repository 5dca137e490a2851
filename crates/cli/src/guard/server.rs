//! The guard as its clients see it.

use std::convert::Infallible;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use masquerade_guard::frame::{self, Stamp};
use masquerade_guard::{Chat, Failure};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::Guard;
use crate::print;

const JSON: &str = "application/json";
/// For a request's head, and again for its body.
const ARRIVING: Duration = Duration::from_secs(30);
const DRAINING: Duration = Duration::from_secs(1);

/// `axum::serve` would wait for ever on a request that never ends.
pub async fn serve(listener: TcpListener, guard: &'static Guard) -> Infallible {
    let no_route = async || refusal(Failure::NoRoute);
    let router = Router::new()
        .route("/v1/chat/completions", post(chat))
        .route("/v1/models", get(models))
        .fallback(no_route)
        .method_not_allowed_fallback(no_route)
        .with_state(guard);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(ARRIVING.min(guard.timeout));
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                let service = TowerToHyperService::new(router.clone());
                tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
            }
            // Such as a lack of file handles, which passes.
            Err(error) => {
                print::warn(&format!("cannot take a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn models(State(guard): State<&'static Guard>, headers: HeaderMap) -> Response {
    guard.keys.admit(&headers).map_or_else(refusal, |_| reply(JSON, frame::models()))
}

async fn chat(State(guard): State<&'static Guard>, headers: HeaderMap, body: Body) -> Response {
    complete(guard, headers, body).await.unwrap_or_else(refusal)
}

async fn complete(
    guard: &'static Guard,
    headers: HeaderMap,
    mut body: Body,
) -> Result<Response, Failure> {
    let admitted = async {
        let key = guard.keys.admit(&headers)?;
        let whole = Limited::new(&mut body, guard.most_request_bytes).collect();
        match timeout(ARRIVING.min(guard.timeout), whole).await {
            Ok(Ok(whole)) => Ok((Chat::read(&whole.to_bytes())?, key)),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Failure::TooLarge),
            Ok(Err(_)) => Err(Failure::BadRequest("the body broke off")),
            Err(_) => Err(Failure::TooSlow),
        }
    }
    .await;
    if matches!(admitted, Err(Failure::TooLarge | Failure::WrongKey)) {
        // A client that is still sending would see a reset, and not the refusal.
        let _ = timeout(DRAINING, async { while let Some(Ok(_)) = body.frame().await {} }).await;
    }

    let (chat, key) = admitted?;
    let (stamp, is_streamed) = (stamp()?, chat.is_streamed);
    let answer = guard.answer(chat, key).await?;
    Ok(match is_streamed {
        true => reply("text/event-stream", frame::events(&answer, &stamp)),
        false => reply(JSON, frame::completion(&answer, &stamp)),
    })
}

fn stamp() -> Result<Stamp, Failure> {
    let mut id = [0; 16];
    getrandom::fill(&mut id)
        .map_err(|error| Failure::Withheld(format!("no random id: {error}")))?;
    let created = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Ok(Stamp { id: u128::from_le_bytes(id), created })
}

fn reply(kind: &'static str, body: String) -> Response {
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "no-store")], body).into_response()
}

fn refusal(failure: Failure) -> Response {
    let (status, body) = failure.for_client();
    print::note(&format!("{status}: {failure}"));
    let mut response = reply(JSON, body);
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    if matches!(failure, Failure::Withheld(_)) {
        // OpenAI's libraries would otherwise run the whole team twice more.
        response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
    }
    response
}
