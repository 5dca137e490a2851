//! `masquerade guard`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use masquerade_core::json;
use masquerade_files::decode_text;
use masquerade_guard::{Digits, Private, Restater, Typed};
use masquerade_models::{Endpoint, Live, Provider, Secret};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::guard::{Answering, Caller, Guard, Keys, Upstream, serve};
use crate::host::files;
use crate::host::server::Server;
use crate::print::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Clients must send MASQUERADE_GUARD_KEY, if it is set. \
    MASQUERADE_UPSTREAM_KEY goes only to the upstream, and MASQUERADE_API_KEY only to --base-url.")]
pub struct Args {
    /// The system's OpenAI-compatible base address, such as http://localhost:9000/v1
    #[arg(long, value_name = "URL")]
    upstream: String,
    /// What may leave
    #[arg(long, value_name = "KIND")]
    answer: Kind,
    /// 0 takes any free one
    #[arg(long, default_value_t = 8100)]
    port: u16,
    /// Any but a loopback address needs MASQUERADE_GUARD_KEY or --pass-key
    #[arg(long, default_value = "127.0.0.1")]
    address: IpAddr,
    /// The model that the upstream is asked for [default: the client's, or "guard" for free text]
    #[arg(long, value_name = "NAME")]
    upstream_model: Option<String>,
    /// Send each client's own key to the upstream
    #[arg(long)]
    pass_key: bool,
    /// The largest request, in KiB
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    max_request_kib: u32,
    /// The largest response of the upstream or the model, in KiB
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    max_response_kib: u32,
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    typed: TypedArgs,
    #[command(flatten)]
    text: TextArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Number,
    Choice,
    Json,
    Text,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Typed answers")]
struct TypedArgs {
    /// A JSON Schema with finitely many values
    #[arg(long, value_name = "FILE", required_if_eq("answer", "json"))]
    schema: Option<PathBuf>,
    /// The most digits before a number's point
    #[arg(long, value_name = "N", default_value_t = 9)]
    digits: u32,
    /// The decimal places that a number is rounded to
    #[arg(long, value_name = "N", default_value_t = 6)]
    decimals: u32,
    /// Refuse to start if one answer could carry more
    #[arg(long, value_name = "N", default_value_t = 512)]
    max_bits: u32,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Free text")]
struct TextArgs {
    /// The model at --base-url that restates tasks and replies
    #[arg(long, value_name = "NAME", required_if_eq("answer", "text"))]
    model: Option<String>,
    /// The longest restatement
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_tokens: u32,
    /// Agents' names, which no answer may hold
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    agents: Vec<String>,
    /// Text that no answer may quote; may be repeated
    #[arg(long, value_name = "TEXT")]
    private: Vec<String>,
    /// The same from a file, such as an agent's prompt; may be repeated
    #[arg(long, value_name = "FILE")]
    private_file: Vec<PathBuf>,
}

pub fn execute(args: &Args, as_json: bool) -> Result<Output> {
    let keys = Keys::from_environment(args.pass_key)?;
    ensure!(
        args.address.is_loopback() || keys.are_required(),
        "anyone who reaches {} could use the system; set MASQUERADE_GUARD_KEY, or add --pass-key \
         if the upstream checks keys",
        args.address
    );
    let upstream = Secret::new(&args.upstream);
    let endpoint = Endpoint::at(Some(Provider::Compatible), &upstream, &keys.upstream)
        .context("--upstream or MASQUERADE_UPSTREAM_KEY")?;
    let caller = args.caller(&endpoint)?;
    let guard = Guard {
        answering: args.answering(&keys)?,
        upstream: Upstream { endpoint, caller, model: args.upstream_model.clone() },
        keys,
        timeout: args.server.timeout(),
        most_request_bytes: (args.max_request_kib as usize) << 10,
        slots: Semaphore::new(args.concurrency.into()),
    };
    // It lasts as long as the process, so every request can borrow it.
    let guard = Box::leak(Box::new(guard));

    // A panic's own message may quote the text that was being read.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        print::note(&format!("error: a bug at {place}"));
    }));
    // Each request takes a thread, and may take another to look a host up.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(2 * usize::from(args.concurrency))
        .enable_all()
        .build()?;
    runtime.block_on(listen(SocketAddr::new(args.address, args.port), guard, as_json))
}

async fn listen(address: SocketAddr, guard: &'static Guard, as_json: bool) -> Result<Output> {
    let listener = TcpListener::bind(address)
        .await
        .map_err(|error| anyhow!("cannot listen on {address} ({error}); try another --port"))?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    let bits = match &guard.answering {
        // Up, so that it stays a bound.
        Answering::Typed(typed) => Some((typed.bits() * 10.0).ceil() / 10.0),
        Answering::Text(_) => None,
    };
    print::write_line(&match bits {
        _ if as_json => serde_json::json!({ "url": url, "bits": bits }).to_string(),
        Some(bits) => {
            format!("The guard is at {url} until Ctrl+C; at most {bits} bits leave a query.")
        }
        None => format!("The guard is at {url} until Ctrl+C; free text has no bound in bits."),
    })?;
    match serve(listener, guard).await {}
}

impl Args {
    fn answering(&self, keys: &Keys) -> Result<Answering> {
        let (TypedArgs { schema, digits, decimals, max_bits }, text) = (&self.typed, &self.text);
        ensure!(schema.is_none() || self.answer == Kind::Json, "--schema is for --answer json");
        let is_for_text = self.server.is_given()
            || text.model.is_some()
            || text.agents.len() + text.private.len() + text.private_file.len() > 0;
        ensure!(
            !is_for_text || self.answer == Kind::Text,
            "--base-url, --model, --agents and --private are for --answer text; the upstream's \
             model is named by --upstream-model"
        );

        let digits = Digits::new(*digits, *decimals)?;
        let typed = match self.answer {
            Kind::Text => return self.restating(keys),
            Kind::Number => Typed::number(digits),
            Kind::Choice => Typed::choice(),
            Kind::Json => files::read(schema.as_deref().context("give --schema")?, |bytes| {
                Typed::json(&json::parse(&decode_text(bytes)?)?, digits)
            })?,
        };
        ensure!(
            typed.bits() <= f64::from(*max_bits),
            "one answer could carry {} bits, and --max-bits is {max_bits}; narrow its numbers and \
             lists, or raise --max-bits",
            typed.bits().ceil()
        );
        Ok(Answering::Typed(typed))
    }

    fn restating(&self, keys: &Keys) -> Result<Answering> {
        let TextArgs { model, max_tokens, agents, private, private_file } = &self.text;
        let model = model.as_deref().filter(|name| !name.trim().is_empty());
        let mut texts = private.clone();
        for path in private_file {
            texts.push(files::read(path, decode_text)?);
        }
        texts.extend(keys.telling_upstream_key().map(String::from));
        let private = Private { names: agents.clone(), texts };
        let restater = Restater::new(model.context("--model is empty")?, *max_tokens, private)?;
        let endpoint = self.server.endpoint()?;
        let caller = self.caller(&endpoint)?;
        Ok(Answering::Text(Box::new((restater, Live::new(endpoint, caller)))))
    }

    fn caller(&self, endpoint: &Endpoint) -> Result<Caller> {
        Caller::new(endpoint, (self.max_response_kib as usize) << 10)
    }
}
