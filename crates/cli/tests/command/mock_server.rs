//! A scripted OpenAI-compatible server on loopback.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Ran, masquerade};

pub struct MockServer {
    pub url: String,
    /// The head and body of each request that got a reply.
    pub answered: Arc<Mutex<Vec<(String, String)>>>,
    /// Once this many are answered, the account is out of credit.
    pub credit: Arc<Mutex<usize>>,
}

impl MockServer {
    pub fn start() -> Self {
        Self::replying(|ask| format!("I make it {}. The answer is (A).", ask.len() % 7))
    }

    /// `script` gets the request's messages, one after another.
    pub fn replying(script: impl Fn(&str) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server =
            Self { url, answered: Arc::default(), credit: Arc::new(Mutex::new(usize::MAX)) };
        let (answered, credit) = (server.answered.clone(), server.credit.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some((head, body)) = request(&stream) else { continue };
                let mut answered = answered.lock().unwrap();
                let (status, reply) = if answered.len() < *credit.lock().unwrap() {
                    let request: Value = serde_json::from_str(&body).unwrap();
                    let messages = request["messages"].as_array().unwrap().iter();
                    let ask: String = messages.filter_map(|m| m["content"].as_str()).collect();
                    let content = script(&ask);
                    answered.push((head, body));
                    (200, json!({"choices": [{"message": {"content": content}}]}))
                } else {
                    (429, json!({"error": {"type": "insufficient_quota", "message": head}}))
                };
                let _ =
                    write!(stream, "HTTP/1.1 {status} Mock\r\nConnection: close\r\n\r\n{reply}");
            }
        });
        server
    }

    /// The flags that make a command ask this server, for its model `m`.
    pub fn flags(&self) -> [&str; 3] {
        ["--base-url", &self.url, "--model=m"]
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        masquerade(&[args, &self.flags()].concat())
    }

    pub fn bodies(&self) -> Vec<String> {
        self.answered.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }

    pub fn was_asked_twice(&self) -> bool {
        HashSet::<_>::from_iter(self.bodies()).len() < self.calls()
    }

    pub fn calls(&self) -> usize {
        self.answered.lock().unwrap().len()
    }
}

pub fn request(stream: &TcpStream) -> Option<(String, String)> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    let lower = head.to_lowercase();
    let length = lower.split_once("content-length: ").and_then(|(_, rest)| rest.lines().next());
    let length = length.unwrap_or("0").parse().ok()?;
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body).ok()?;
    Some((head, body))
}
