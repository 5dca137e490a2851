//! A running guard, and upstreams that write whatever bytes they like.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock_server::request;
use crate::support::KEY;

pub struct Upstream {
    pub url: String,
    asked: Arc<Mutex<Vec<(String, String)>>>,
}

impl Upstream {
    /// `script` gets each request's body.
    pub fn start(script: impl Fn(&str, &mut TcpStream) + Copy + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let upstream = Self { url, asked: Arc::default() };
        let asked = upstream.asked.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some((head, body)) = request(&stream) else { continue };
                asked.lock().unwrap().push((head, body.clone()));
                std::thread::spawn(move || script(&body, &mut stream));
            }
        });
        upstream
    }

    pub fn saying(text: &'static str) -> Self {
        Self::start(move |_, stream| send(stream, "200 OK", completion(text)))
    }

    /// The head and body of each request.
    pub fn asked(&self) -> Vec<(String, String)> {
        self.asked.lock().unwrap().clone()
    }
}

pub fn completion(text: &str) -> Value {
    json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})
}

/// `status` may have headers after it.
pub fn send(stream: &mut TcpStream, status: &str, body: impl std::fmt::Display) {
    let whole = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}");
    let _ = stream.write_all(whole.as_bytes());
}

pub struct Guard {
    child: Child,
    pub announced: Value,
}

impl Guard {
    pub fn start(upstream: &Upstream, flags: &[&str], environment: &[(&str, &str)]) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_masquerade"))
            .args(["guard", "--json", "--port=0", "--upstream", &upstream.url])
            .args(flags)
            .env("MASQUERADE_API_KEY", KEY)
            .envs(environment.iter().copied())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { child, announced: serde_json::from_str(&line).unwrap() }
    }

    /// Sends these bytes, and leaves the connection open.
    pub fn open(&self, bytes: &str) -> TcpStream {
        let host = self.announced["url"].as_str().unwrap().split('/').nth(2).unwrap();
        let mut stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    }

    pub fn exchange(&self, bytes: &str) -> Answer {
        Answer::read(self.open(bytes))
    }

    pub fn ask(&self, question: &str) -> Answer {
        self.exchange(&post("", chat(question)))
    }

    /// Gives what it wrote to standard error.
    pub fn stop(mut self) -> String {
        self.child.kill().unwrap();
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

pub fn chat(question: &str) -> Value {
    json!({"model": "any", "messages": [{"role": "user", "content": question}]})
}

/// Each of `headers` ends its own line.
pub fn post(headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let framing = format!("Connection: close\r\nContent-Length: {}", body.len());
    format!("POST /v1/chat/completions HTTP/1.1\r\nHost: guard\r\n{headers}{framing}\r\n\r\n{body}")
}

/// Every byte of a response.
pub struct Answer(pub String);

impl Answer {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut whole = String::new();
        stream.read_to_string(&mut whole).unwrap();
        Self(whole)
    }

    pub fn status(&self) -> u16 {
        self.0[9..12].parse().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(self.0.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    pub fn content(&self) -> Value {
        self.json()["choices"][0]["message"]["content"].clone()
    }

    /// With the id and the time struck out.
    pub fn fixed(&self) -> String {
        let strike = |text: String, (before, length): (&str, usize)| {
            let mut pieces = text.split(before);
            let first = pieces.next().unwrap().to_string();
            pieces.fold(first, |struck, piece| struck + before + &piece[length..])
        };
        [("chatcmpl-", 32), ("\"created\":", 10), ("date: ", 29)]
            .into_iter()
            .fold(self.0.clone(), strike)
    }
}
