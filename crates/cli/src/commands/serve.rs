//! `masquerade serve`.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Method, Request, Response, Server};

use crate::host::site::Site;
use crate::print::Output;

const ARCHIVE: &str = "masquerade-site.zip";
const THREADS: usize = 8;
const TYPES: [(&str, &str); 9] = [
    ("html", "text/html; charset=utf-8"),
    ("js", "text/javascript"),
    ("wasm", "application/wasm"),
    ("svg", "image/svg+xml"),
    ("json", "application/json"),
    ("woff2", "font/woff2"),
    ("toml", "text/plain; charset=utf-8"),
    ("txt", "text/plain; charset=utf-8"),
    ("LICENSE", "text/plain; charset=utf-8"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The site's archive or folder [default: masquerade-site.zip here or beside the command, or dist]
    site: Option<PathBuf>,
    /// 0 takes any free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// 0.0.0.0 lets the room's other machines in
    #[arg(long, default_value = "127.0.0.1")]
    address: IpAddr,
}

pub fn execute(args: &Args, as_json: bool) -> Result<Output> {
    let beside =
        std::env::current_exe().map(|command| command.with_file_name(ARCHIVE)).unwrap_or_default();
    let usual =
        [ARCHIVE.into(), beside, "dist".into()].into_iter().find(|path: &PathBuf| path.exists());
    let path = args.site.clone().or(usual).with_context(|| {
        format!("there is no {ARCHIVE} here; name the site's archive or folder")
    })?;
    let site = Site::read(&path).with_context(|| path.display().to_string())?;

    let address = SocketAddr::new(args.address, args.port);
    let server = Server::http(address)
        .map_err(|error| anyhow!("cannot listen on {address} ({error}); try another --port"))?;
    let url = format!("http://{}/", server.server_addr());
    let line = if as_json {
        serde_json::json!({ "url": url }).to_string()
    } else {
        format!("Masquerade is at {url} until Ctrl+C.")
    };
    writeln!(std::io::stdout(), "{line}")?;
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| server.incoming_requests().for_each(|request| answer(&site, request)));
        }
    });
    Err(anyhow!("the server stopped taking connections"))
}

fn answer(site: &Site, request: Request) {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let name = if path.is_empty() { "index.html" } else { path };
    let kind = TYPES.iter().find(|kind| name.rsplit('.').next() == Some(kind.0));
    let (status, kind, body) = match site.file(name) {
        _ if !matches!(request.method(), Method::Get | Method::Head) => {
            (405, "text/plain", &b"Only GET\n"[..])
        }
        Some(body) => (200, kind.map_or("application/octet-stream", |kind| kind.1), body),
        None => (404, "text/plain", &b"Not found\n"[..]),
    };
    let headers = [("Content-Type", kind), ("Cache-Control", "no-cache")];
    let headers =
        headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value)).collect();
    // A browser may hang up at any time.
    let _ = request.respond(Response::new(status.into(), headers, body, Some(body.len()), None));
}
