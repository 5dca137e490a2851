//! A lock that holds across tabs, and ends with its tab.

use futures::channel::oneshot;
use futures::future::{Either, select};
use js_sys::{Function, JSON, Reflect};
use masquerade_core::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

/// Released when dropped.
pub struct RunLock {
    _release: oneshot::Sender<()>,
}

impl RunLock {
    pub async fn take(id: &str) -> Result<Self> {
        let ((release, released), (tell, told)) = (oneshot::channel(), oneshot::channel());
        let hold = Closure::once_into_js(move |lock: JsValue| {
            let _ = tell.send(!lock.is_null());
            future_to_promise(async { Ok(released.await.is_ok().into()) })
        });
        let request = || -> std::result::Result<JsValue, JsValue> {
            let locks = Reflect::get(
                &Reflect::get(&js_sys::global(), &"navigator".into())?,
                &"locks".into(),
            )?;
            let request: Function = Reflect::get(&locks, &"request".into())?.dyn_into()?;
            request.call3(
                &locks,
                &format!("masquerade/{id}").into(),
                &JSON::parse(r#"{"ifAvailable": true}"#)?,
                &hold,
            )
        };
        // A page on plain http has no locks. Two tabs may then pay twice, but still corrupt nothing.
        let is_free = match request().map(|promise| JsFuture::from(js_sys::Promise::from(promise)))
        {
            Ok(refused) => !matches!(select(told, refused).await, Either::Left((Ok(false), _))),
            Err(_) => true,
        };
        is_free
            .then_some(Self { _release: release })
            .ok_or(Error::Input("this run is going in another tab".into()))
    }
}
