//! `masquerade serve`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::net::TcpListener;

use crate::host::site::Site;
use crate::print::{self, Output};

const ARCHIVE: &str = "masquerade-site.zip";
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
    let lack = || format!("there is no {ARCHIVE} here; name the site's archive or folder");
    let path = args.site.clone().or(usual).with_context(lack)?;
    let site = Site::read(&path).with_context(|| path.display().to_string())?;
    // It lasts as long as the process, so every reply can borrow its file.
    let site = Box::leak(Box::new(site));

    // A task for each connection, so that stalled downloads hold up nobody else.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(listen(SocketAddr::new(args.address, args.port), site, as_json))?;
    Err(anyhow!("the server stopped taking connections"))
}

async fn listen(address: SocketAddr, site: &'static Site, as_json: bool) -> Result<()> {
    let listener = TcpListener::bind(address)
        .await
        .map_err(|error| anyhow!("cannot listen on {address} ({error}); try another --port"))?;
    let url = format!("http://{}/", listener.local_addr()?);
    let line = if as_json {
        serde_json::json!({ "url": url }).to_string()
    } else {
        format!("Masquerade is at {url} until Ctrl+C.")
    };
    print::write_line(&line)?;
    Ok(axum::serve(listener, get(answer).with_state(site)).await?)
}

async fn answer(State(site): State<&'static Site>, uri: Uri) -> impl IntoResponse {
    let path = uri.path().trim_start_matches('/');
    let name = if path.is_empty() { "index.html" } else { path };
    let kind = TYPES.iter().find(|kind| name.rsplit('.').next() == Some(kind.0));
    let kind = kind.map_or("application/octet-stream", |kind| kind.1);
    let (status, kind, body) = match site.file(name) {
        Some(body) => (StatusCode::OK, kind, body),
        None => (StatusCode::NOT_FOUND, "text/plain", &b"Not found\n"[..]),
    };
    (status, [(CONTENT_TYPE, kind), (CACHE_CONTROL, "no-cache")], body)
}
