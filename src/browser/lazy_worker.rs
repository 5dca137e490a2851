//! A page's worker, which is started when it is first needed, and again after it broke.

use std::rc::Rc;

use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::channel::Channel;

#[derive(Clone, Copy, Default)]
pub struct LazyWorker(StoredValue<Option<Rc<Channel>>, LocalStorage>);

impl LazyWorker {
    /// Unless it is running. `receive` gets an error if it cannot start, or breaks.
    pub fn start<In: DeserializeOwned>(
        self,
        name: &'static str,
        receive: impl Fn(Result<In, String>) + Clone + 'static,
    ) -> Option<Rc<Channel>> {
        let receive = move |message: Result<In, String>| {
            receive(message.inspect_err(|_| self.0.set_value(None)));
        };
        if self.running().is_none() {
            let channel = Channel::open(name, receive.clone()).map_err(|cause| receive(Err(cause)));
            self.0.set_value(channel.ok().map(Rc::new));
        }
        self.running()
    }

    pub fn running(self) -> Option<Rc<Channel>> {
        self.0.get_value()
    }
}
