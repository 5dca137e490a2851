//! OTLP's binary form, turned into its JSON form.

use opentelemetry_proto::tonic::logs::v1::LogsData;
use opentelemetry_proto::tonic::trace::v1::TracesData;
use prost::Message;
use serde_json::Value;

use crate::{Result, bad_input};

pub(crate) const NAME: &str = "OpenTelemetry protobuf";

/// The tag of a request's first field, which is also a line feed.
const FIRST_TAG: u8 = 0x0a;

/// Whether the file starts as a request does, with or without its length before it.
pub(crate) fn is_protobuf(bytes: &[u8]) -> bool {
    let opens = |request: &[u8]| {
        // Every request soon has a length or a tag that no text has.
        let is_binary = |byte: &u8| (1..0x20).contains(byte) && !b"\t\n\r\x0c\x1b".contains(byte);
        matches!(request, [FIRST_TAG, 1..=255, rest @ ..] if rest.iter().take(200).any(is_binary))
    };
    opens(bytes) || matches!(bytes, [0..=0x0b, _, _, _, request @ ..] if opens(request))
}

/// One request, several in a row, or the Collector's file of requests that each follow their length.
pub(crate) fn for_each_request(
    mut bytes: &[u8],
    mut add: impl FnMut(&Value) -> Result<()>,
) -> Result<()> {
    if bytes.first() == Some(&FIRST_TAG) {
        return add(&request(bytes)?);
    }
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let (one, rest) =
            rest.split_at_checked(u32::from_be_bytes(*length) as usize).ok_or_else(damaged)?;
        add(&request(one)?)?;
        bytes = rest;
    }
    Ok(())
}

fn request(bytes: &[u8]) -> Result<Value> {
    let spans = TracesData::decode(bytes).map(serde_json::to_value);
    let either = spans.or_else(|_| LogsData::decode(bytes).map(serde_json::to_value));
    either.ok().and_then(|json| json.ok()).ok_or_else(damaged)
}

fn damaged() -> crate::Error {
    bad_input!("this protobuf is cut short or damaged, or is not OTLP's spans or log records")
}
