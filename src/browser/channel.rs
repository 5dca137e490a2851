//! JSON messages to and from a worker.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, ErrorEvent, Event, MessageEvent, Worker};

/// A worker's first message. Anything sent before it would be lost, and so waits.
const READY: &str = "ready";

/// The starter's end.
pub struct Channel {
    worker: Worker,
    waiting: Rc<RefCell<Option<Vec<JsValue>>>>,
}

impl Channel {
    /// Starts the worker built from `src/bin/<name>`. `receive` gets an error if it breaks.
    pub fn open<In: DeserializeOwned>(
        name: &'static str,
        receive: impl Fn(Result<In, String>) + Clone + 'static,
    ) -> Result<Self, String> {
        let worker =
            Worker::new(&format!("worker.js?{name}")).map_err(|error| super::cause(&error))?;
        let waiting = Rc::new(RefCell::new(Some(Vec::new())));

        let (target, backlog, deliver) = (worker.clone(), waiting.clone(), receive.clone());
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let text = event.data().as_string().unwrap_or_default();
            if text == READY {
                backlog.take().iter().flatten().for_each(|message| post(&target, message));
            } else {
                deliver(serde_json::from_str(&text).map_err(|error| error.to_string()));
            }
        });
        let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            let cause =
                event.dyn_ref().map_or("its script did not load".into(), ErrorEvent::message);
            receive(Err(format!("{name} stopped ({cause})")));
        });
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        Ok(Self { worker, waiting })
    }

    pub fn send(&self, message: &impl Serialize) {
        match self.waiting.borrow_mut().as_mut() {
            Some(waiting) => waiting.push(encode(message)),
            None => post(&self.worker, &encode(message)),
        }
    }
}

/// The worker's end: starts taking messages.
pub fn listen<In: DeserializeOwned>(receive: impl Fn(In) + 'static) {
    console_error_panic_hook::set_once();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let text = event.data().as_string().unwrap_or_default();
        receive(serde_json::from_str(&text).expect("both ends are built from one protocol"));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    scope().post_message(&READY.into()).expect("a string can be posted");
}

/// The worker's end: answers its starter.
pub fn reply(message: &impl Serialize) {
    scope().post_message(&encode(message)).expect("a string can be posted");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(worker: &Worker, message: &JsValue) {
    worker.post_message(message).expect("a string can be posted");
}

fn encode(message: &impl Serialize) -> JsValue {
    serde_json::to_string(message).expect("messages have string keys").into()
}
