//! JSON messages to and from a worker.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Array;
use masquerade_models::Secret;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, ErrorEvent, Event, MessageEvent, Worker};

use crate::protocol::live::{Access, News, Order};

/// A worker's first message. Anything sent before it would be lost, and so waits.
const READY: &str = "ready";

/// Opens a message about a live run, which is not in the worker's own protocol.
const ASIDE: char = '!';

type Handler<T> = RefCell<Option<Box<dyn Fn(T)>>>;

thread_local! {
    static OBEY: Handler<Order> = RefCell::default();
    static BORROW: Handler<Access> = RefCell::default();
}

/// The starter's end.
pub struct Channel {
    worker: Worker,
    waiting: Rc<RefCell<Option<Vec<JsValue>>>>,
    hear: Rc<Handler<News>>,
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

        let hear = Rc::<Handler<News>>::default();
        let listener = hear.clone();
        let (target, backlog, deliver) = (worker.clone(), waiting.clone(), receive.clone());
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let text = event.data().as_string().unwrap_or_default();
            if text == READY {
                backlog.take().iter().flatten().for_each(|message| post(&target, message));
            } else if let Some(news) = text.strip_prefix(ASIDE) {
                listener.borrow().iter().for_each(|hear| hear(decode(news)));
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
        Ok(Self { worker, waiting, hear })
    }

    pub fn send(&self, message: &impl Serialize) {
        self.post(encode(message).into());
    }

    /// Ends the worker, and with it the `blob:` addresses that it made.
    pub fn close(self) {
        self.worker.terminate();
    }

    pub fn on_news(&self, hear: impl Fn(News) + 'static) {
        self.hear.replace(Some(Box::new(hear)));
    }

    pub fn order(&self, order: &Order) {
        self.post(format!("{ASIDE}{}", encode(order)).into());
    }

    /// For the next job.
    pub fn lend(&self, Access { address, key }: &Access) {
        self.post(Array::of2(&address.reveal().into(), &key.reveal().into()).into());
    }

    fn post(&self, message: JsValue) {
        match self.waiting.borrow_mut().as_mut() {
            Some(waiting) => waiting.push(message),
            None => post(&self.worker, &message),
        }
    }
}

/// The worker's end: starts taking messages.
pub fn listen<In: DeserializeOwned>(receive: impl Fn(In) + 'static) {
    console_error_panic_hook::set_once();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let Some(text) = event.data().as_string() else {
            let secret = |at| Array::from(&event.data()).get(at).as_string().unwrap_or_default();
            let [address, key] = [0, 1].map(|at| Secret::new(&secret(at)));
            return BORROW.with_borrow(|borrow| {
                if let Some(borrow) = borrow {
                    borrow(Access { address, key });
                }
            });
        };
        match text.strip_prefix(ASIDE) {
            Some(order) => {
                OBEY.with_borrow(|obey| obey.iter().for_each(|obey| obey(decode(order))))
            }
            None => receive(decode(&text)),
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post_to_starter(READY);
}

/// The worker's end: takes what is about live runs too.
pub fn listen_aside(obey: impl Fn(Order) + 'static, borrow: impl Fn(Access) + 'static) {
    OBEY.set(Some(Box::new(obey)));
    BORROW.set(Some(Box::new(borrow)));
}

pub fn tell(news: &News) {
    post_to_starter(&format!("{ASIDE}{}", encode(news)));
}

/// The worker's end: answers its starter.
pub fn reply(message: &impl Serialize) {
    post_to_starter(&encode(message));
}

fn post_to_starter(text: &str) {
    scope().post_message(&text.into()).expect("a string can be posted");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(worker: &Worker, message: &JsValue) {
    worker.post_message(message).expect("a string can be posted");
}

fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("messages have string keys")
}

fn decode<T: DeserializeOwned>(text: &str) -> T {
    serde_json::from_str(text).expect("both ends are built from one protocol")
}
