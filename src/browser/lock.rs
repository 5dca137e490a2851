//! A lock that holds across tabs, and ends with its tab.

use futures::channel::oneshot;
use futures::future::{Either, select};
use js_sys::{JSON, Promise};
use masquerade_core::{Error, bad_input};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

#[wasm_bindgen(js_namespace = ["navigator", "locks"])]
extern "C" {
    #[wasm_bindgen(catch)]
    fn request(name: &str, options: &JsValue, hold: &JsValue) -> Result<Promise, JsValue>;
}

/// Released when dropped.
pub struct RunLock {
    _release: oneshot::Sender<()>,
}

impl RunLock {
    pub async fn take(id: &str) -> Result<Self, Error> {
        let ((release, released), (tell, told)) = (oneshot::channel(), oneshot::channel());
        let hold = Closure::once_into_js(move |lock: JsValue| {
            let _ = tell.send(!lock.is_null());
            future_to_promise(async { Ok(released.await.is_ok().into()) })
        });
        let requested = JSON::parse(r#"{"ifAvailable": true}"#)
            .and_then(|options| request(&format!("masquerade/{id}"), &options, &hold));
        // A page on plain http has no locks. Two tabs may then pay twice, but still corrupt nothing.
        let is_free = match requested.map(JsFuture::from) {
            Ok(refused) => !matches!(select(told, refused).await, Either::Left((Ok(false), _))),
            Err(_) => true,
        };
        let lock = is_free.then_some(Self { _release: release });
        lock.ok_or(bad_input!("this run is going in another tab"))
    }
}
