//! An experiment in a URL's fragment: `v1.` and then its JSON, in zlib and URL-safe base64.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use masquerade_core::{Result, VERSION, bad_input, check_version, json, limits};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::migration::FIRST_RELEASE;
use crate::provenance::RELEASE;
use crate::{Lab, Provenance};

/// The fragment, without its `#`.
pub fn write_link(experiment: &impl Lab) -> Result<String> {
    pack(format!("{{\"release\":\"{RELEASE}\",{}", &json::to_json(experiment)[1..]))
}

/// Takes a whole URL, or only its fragment.
pub fn read_link<T: Lab>(link: &str) -> Result<T> {
    open(link, |json| {
        let experiment: T = json::parse_line(&without_release(json)?.0)?;
        experiment.validate().map(|()| experiment)
    })
}

/// For a document that is no experiment, such as a lesson. It needs a `lab` field.
pub fn write_document_link(document: &impl serde::Serialize) -> Result<String> {
    pack(json::to_json(document))
}

pub fn read_document_link<T: DeserializeOwned>(link: &str) -> Result<T> {
    open(link, json::parse_line)
}

/// Nothing if the link is too damaged to say.
pub fn lab_of_link(link: &str) -> Option<String> {
    open(link, lab_of).ok()
}

impl Provenance {
    pub fn of_link(link: &str) -> Result<Self> {
        open(link, without_release).map(|(_, release)| Self { release, report: None })
    }
}

/// The `lab` field of an experiment's JSON.
pub(crate) fn lab_of(json: &str) -> Result<String> {
    Ok(json::parse::<Value>(json)?["lab"].as_str().unwrap_or("topology").into())
}

/// An experiment's JSON, and the release that a link adds to it.
pub(crate) fn without_release(json: &str) -> Result<(String, String)> {
    let mut value: Value = json::parse(json)?;
    Ok(match value.as_object_mut().and_then(|fields| fields.remove("release")) {
        Some(Value::String(release)) => (json::to_json(&value), release),
        _ => (json.into(), FIRST_RELEASE.into()),
    })
}

fn open<T>(link: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let opened = unpack(link).and_then(|json| read(&json));
    opened.map_err(|error| error.within("the link cannot be opened"))
}

fn pack(json: String) -> Result<String> {
    if json.len() > limits::LINK_BYTES {
        return Err(bad_input!(
            "the experiment is over a link's limit of 2 MB; share a run file instead"
        ));
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 6);
    Ok(format!("v{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(packed)))
}

fn unpack(link: &str) -> Result<String> {
    let fragment = link.rsplit('#').next().unwrap_or(link).trim();
    let parts = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
    let parts = parts.and_then(|(version, payload)| Some((version.parse().ok()?, payload)));
    let (version, payload) =
        parts.ok_or_else(|| bad_input!("it holds no experiment after its #"))?;
    check_version(version)?;

    // Chat programs wrap lines and take in the punctuation that follows a link.
    let payload: String =
        payload.trim_end_matches(['.', ',', ')', '>', '!']).split_whitespace().collect();
    let damaged = || bad_input!("it was cut short or changed on the way; ask for the whole link");
    let packed = BASE64_URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    let json =
        decompress_to_vec_zlib_with_limit(&packed, limits::LINK_BYTES).map_err(
            |error| match error.status {
                TINFLStatus::HasMoreOutput => {
                    bad_input!("it unpacks to more than the limit of 2 MB")
                }
                _ => damaged(),
            },
        )?;
    String::from_utf8(json).map_err(|_| damaged())
}
