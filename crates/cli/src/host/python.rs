//! Runs model-written code in a limited child process.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail};
use futures::future::LocalBoxFuture;
use masquerade_core::Error;
use masquerade_models::{PYTHON_SECONDS, Python};

const LONGEST_CAUSE: usize = 60;

pub struct ChildPython;

impl ChildPython {
    /// Fails now, before any reply is paid for, if programs cannot be run.
    pub fn new() -> Result<Self> {
        run("pass").map(|_| Self).context("--run-code needs python3 (3.9 or later), on Linux")
    }
}

impl Python for ChildPython {
    fn run<'a>(&'a self, program: &'a str) -> LocalBoxFuture<'a, Result<Option<String>, Error>> {
        let program = program.to_string();
        let failure = |error| Error::Input(format!("cannot run the model's code: {error:#}"));
        Box::pin(blocking::unblock(move || run(&program).map_err(failure)))
    }
}

fn run(program: &str) -> Result<Option<String>> {
    let mut child = Command::new("python3")
        .args(["-I", "-S", "-B", "-c", include_str!("sandbox.py")])
        // The rest of the environment may hold keys.
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"))
        .current_dir(env::temp_dir())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // An exit status would not do: a program could leave with 0 before its tests.
    let token = RandomState::new().hash_one(program).to_string();
    let sent = write!(child.stdin.take().context("it has no input")?, "{token}\n{program}");

    let deadline = Instant::now() + Duration::from_secs(PYTHON_SECONDS.into());
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Ok(Some("it ran out of time".into()));
        }
        thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stdout);
    match said.strip_prefix("ready\n").filter(|_| sent.is_ok()) {
        Some(verdict) if verdict == token => Ok(None),
        Some("") => Ok(Some("it stopped before its end".into())),
        Some(raised) => Ok(Some(raised.chars().take(LONGEST_CAUSE).collect())),
        None => bail!("{}", String::from_utf8_lossy(&output.stderr).trim()),
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    fn cause(program: &str) -> Option<String> {
        run(program).unwrap()
    }

    #[test]
    fn only_a_program_that_reaches_its_end_passes() {
        let ordinary = "import collections, hashlib, math, random, re, typing\nprint('é' * 10**6)";
        assert_eq!(cause(ordinary), None);
        assert_eq!(cause("assert 1 == 2").unwrap(), "AssertionError");
        assert_eq!(cause("def f(:").unwrap(), "SyntaxError");
        assert_eq!(cause("raise SystemExit(0)").unwrap(), "SystemExit");
        assert_eq!(cause("import os; os._exit(0)").unwrap(), "it stopped before its end");
    }

    #[test]
    fn runaway_programs_fail_alone() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let port = server.local_addr().unwrap().port();
        let file = env::temp_dir().join(format!("masquerade-sandbox-{port}"));
        let connect = format!("import socket; socket.socket().connect(('127.0.0.1', {port}))");
        let cases = [
            ("while True: pass".into(), "it ran out of time"),
            ("hoard = []\nwhile True: hoard.append(bytearray(10**7))".into(), "MemoryError"),
            (connect, "PermissionError"),
            (format!("open({file:?}, 'w')"), "PermissionError"),
            ("import os; os.system('true')".into(), "PermissionError"),
        ];
        for (program, expected) in cases {
            assert_eq!(cause(&program).unwrap(), expected);
        }
        assert!(server.accept().is_err() && !file.exists());
        assert_eq!(cause("assert 1 + 1 == 2"), None);
    }
}
