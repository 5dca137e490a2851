//! Bytes to text, however the file was saved.

use std::borrow::Cow;
use std::io::Read;

use memchr::{memchr, memmem};

use crate::error::bad_input;
use crate::{Result, limits};

/// Windows-1252 from 0x80 to 0x9F; elsewhere it is Latin-1. A library of encodings would add a
/// fifth to the site's first load.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

/// Reads UTF-8, UTF-16 or Windows-1252, drops byte-order marks, and ends every line with `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    decoded(bytes).map(Cow::into_owned)
}

/// The same, with no copy of a file that needs no change.
pub(super) fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::check_file_size(bytes.len() as u64)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(bad_input!("this is a zip archive or a workbook; save it as CSV or JSON"));
    }
    let mut text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes).into(),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes).into(),
        _ => str::from_utf8(bytes).map_or_else(|_| mixed(bytes).into(), Cow::from),
    };
    if memchr(0, text.as_bytes()).is_some() {
        return Err(bad_input!("this is not a text file"));
    }
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = with_line_feeds(&text).into();
    }
    // Files joined with `cat` have a mark at the start of each part.
    if memmem::find(text.as_bytes(), "\u{feff}".as_bytes()).is_some() {
        text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n").into();
    }
    Ok(text)
}

fn with_line_feeds(text: &str) -> String {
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
    let character = |&byte: &u8| {
        WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80))).copied().unwrap_or(byte.into())
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(character));
    }
    text
}

fn utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    let characters =
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).map(|character| character.ok());
    characters
        .chain(odd.iter().map(|_| None))
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

/// The text of a file that may be gzipped.
pub(crate) fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match unzipped(bytes)? {
        Cow::Borrowed(plain) => decoded(plain),
        Cow::Owned(unpacked) => decode_text(&unpacked).map(Cow::from),
    }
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
        assert_eq!(decode_text(b"\x93a\x94 \x96 \x9F\xFF").unwrap(), "“a” – Ÿÿ");
        assert_eq!(decode_text(&utf16("\u{feff}🎭", u16::to_be_bytes)).unwrap(), "🎭café\n€");
        assert!(decode_text(b"\x89PNG\0\0").unwrap_err().to_string().contains("not a text file"));
    }
}
