//! Bytes to text, however the file was saved.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::bad_input;
use crate::{Result, limits};

/// Reads UTF-8, UTF-16 or Windows-1252, drops byte-order marks, and ends every line with `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    limits::check_file_size(bytes.len() as u64)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(bad_input!("this is a zip archive or a workbook; save it as CSV or JSON"));
    }
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => UTF_16LE.decode(bytes).0,
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => UTF_16BE.decode(bytes).0,
        _ => str::from_utf8(bytes).map_or_else(|_| mixed(bytes).into(), Cow::from),
    };
    if text.contains('\0') {
        return Err(bad_input!("this is not a text file"));
    }
    let text = with_line_feeds(text.trim_start_matches('\u{feff}'));
    // Files joined with `cat` have a mark at the start of each part.
    Ok(if text.contains('\u{feff}') { text.replace("\n\u{feff}", "\n") } else { text })
}

fn with_line_feeds(text: &str) -> String {
    if !text.contains('\r') {
        return text.into();
    }
    // With no branch on the content, as a large file may have tens of millions of lines.
    let (mut bytes, mut kept, mut follows_return) = (text.as_bytes().to_vec(), 0, false);
    for byte in text.bytes() {
        bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
        kept += usize::from(!(follows_return & (byte == b'\n')));
        follows_return = byte == b'\r';
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("only ASCII bytes were changed")
}

/// Piece by piece, as a file edited in two programs can hold both encodings.
fn mixed(bytes: &[u8]) -> String {
    let pieces = bytes.utf8_chunks().flat_map(|chunk| {
        [chunk.valid().into(), WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]
    });
    pieces.collect()
}

/// The text of a file that may be gzipped.
pub(crate) fn text_of(bytes: &[u8]) -> Result<String> {
    decode_text(&unzipped(bytes)?)
}

/// The content of a gzip file, and any other file as it is.
pub(crate) fn unzipped(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let mut content = Vec::new();
    let mut reader = flate2::read::MultiGzDecoder::new(bytes).take(limits::FILE_BYTES + 1);
    reader
        .read_to_end(&mut content)
        .map_err(|error| bad_input!("the gzip file is damaged ({error})"))?;
    if content.len() as u64 > limits::FILE_BYTES {
        return Err(bad_input!("the file unpacks to more than the limit of 200 MB"));
    }
    Ok(content.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_encodings_that_people_save() {
        let utf16 = |bom: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("{bom}café\r\n€").encode_utf16().flat_map(bytes).collect()
        };
        let files = [
            "\u{feff}café\r€".into(),
            b"caf\xE9\r\n\x80".to_vec(),
            b"caf\xC3\xA9\n\x80".to_vec(),
            utf16("\u{feff}", u16::to_le_bytes),
            utf16("\u{feff}", u16::to_be_bytes),
            utf16("", u16::to_le_bytes),
        ];
        for file in files {
            assert_eq!(decode_text(&file).unwrap(), "café\n€");
        }
        assert!(decode_text(b"\x89PNG\0\0").unwrap_err().to_string().contains("not a text file"));
    }
}
