//! The one call to the guarded system.

use masquerade_guard::upstream::{ROUTE, Said, read_reply, request};
use masquerade_guard::{Chat, Failure};
use masquerade_models::{Endpoint, Secret};

use super::Caller;

pub struct Upstream {
    pub endpoint: Endpoint,
    pub caller: Caller,
    pub model: Option<String>,
}

impl Upstream {
    pub async fn ask(&self, chat: &Chat, clients_key: Option<&Secret>) -> Result<Said, Failure> {
        let model = self
            .model
            .as_deref()
            .or(chat.model.as_deref())
            .unwrap_or(masquerade_guard::frame::MODEL);
        let mut post = self.endpoint.request(ROUTE, Some(&request(chat, model)));
        if let Some(key) = clients_key {
            post.headers = vec![("authorization", format!("Bearer {}", key.reveal()))];
        }
        let failed =
            |error| Failure::Withheld(format!("the call to the upstream failed: {error:#}"));
        let reply = self.caller.call(&post).await.map_err(failed)?;
        let advice = match reply.status {
            200..=299 => return read_reply(&reply.body),
            300..=399 => "; no redirect is followed, so give the last address as --upstream",
            401 | 403 => "; its key is MASQUERADE_UPSTREAM_KEY, or with --pass-key the client's",
            400 | 404 | 422 => "; check --upstream and --upstream-model",
            _ => "",
        };
        Err(Failure::Withheld(format!("the upstream answered HTTP {}{advice}", reply.status)))
    }
}
