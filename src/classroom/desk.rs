//! A line to the lesson worker, on which only the last job's answers count.

use leptos::prelude::*;
use masquerade_core::Error;

use crate::browser::channel::Channel;
use crate::components::notices::fault;
use crate::protocol::lessons::{Answer, Job};

#[derive(Clone, Copy)]
pub struct Desk {
    pub is_working: RwSignal<bool>,
    pub fault: RwSignal<Option<Error>>,
    job: StoredValue<u32>,
    listener: StoredValue<Option<Callback<Answer>>>,
    channel: StoredValue<Option<Channel>, LocalStorage>,
}

impl Desk {
    pub fn new() -> Self {
        Self {
            is_working: RwSignal::default(),
            fault: RwSignal::default(),
            job: StoredValue::new(0),
            listener: StoredValue::new(None),
            channel: StoredValue::new_local(None),
        }
    }

    /// It hears of everything but failures, which are shown.
    pub fn listen(self, listener: impl Fn(Answer) + Send + Sync + 'static) {
        self.listener.set_value(Some(Callback::new(listener)));
    }

    pub fn send(self, job: &Job) {
        self.stop();
        self.is_working.set(true);
        if self.channel.read_value().is_none() {
            match Channel::open("lesson_worker", move |message| self.receive(message)) {
                Ok(channel) => self.channel.set_value(Some(channel)),
                Err(cause) => self.receive(Err(cause)),
            }
        }
        self.channel
            .read_value()
            .iter()
            .for_each(|channel| channel.send(&(self.job.get_value(), job)));
    }

    /// Answers to any earlier job are ignored from here on.
    pub fn stop(self) {
        self.job.update_value(|job| *job += 1);
        self.is_working.set(false);
        self.fault.set(None);
    }

    pub fn refuse(self, error: Error) {
        self.fault.set(Some(error));
    }

    pub fn notice(self) -> AnyView {
        let dismiss = Callback::new(move |()| self.fault.set(None));
        (move || self.fault.get().map(|error| fault(&error, None, dismiss))).into_any()
    }

    fn receive(self, message: Result<(u32, Answer), String>) {
        let update = match message {
            Ok((job, _)) if job != self.job.get_value() => return,
            Ok((_, update)) => update,
            Err(cause) => {
                Answer::Failed(Error::Input(format!("{cause}; reload the page to try again")))
            }
        };
        self.is_working.set(matches!(update, Answer::Marking(..)));
        match update {
            Answer::Failed(error) => self.refuse(error),
            update => _ = self.listener.get_value().map(|listener| listener.run(update)),
        }
    }
}
