//! Bytes to text, however the file was saved. The first screen's programs call none of this, as
//! the tables of encodings are large.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use masquerade_core::{Result, bad_input, ensure, limits};
use memchr::{memchr, memmem};

/// How much the detector reads past the opening ASCII. It is far slower than the decoder.
const SAMPLE_BYTES: usize = 1 << 16;
/// Tells the detector to expect Windows-1252, without which one accent is too little to go by.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Reads UTF-8, UTF-16 or Windows-1252, drops byte-order marks, and ends every line with `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    decoded(bytes).map(Cow::into_owned)
}

/// The same, with no copy of a file that needs no change.
pub fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode(bytes, true)
}

/// The same, for a run file: a kill may have stopped it in the middle of a character.
pub fn decode_unfinished(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode(bytes, false)
}

fn decode(bytes: &[u8], is_whole: bool) -> Result<Cow<'_, str>> {
    limits::check_file_size(bytes.len() as u64)?;
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    ensure!(!is_zip, "this is a zip archive or a workbook; save it as CSV or JSON");
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, is_whole && sample.len() == bytes.len());
    let (mut text, ..) = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    if memchr(0, text.as_bytes()).is_some() {
        return Err(bad_input!(
            "this is not a text file, or is UTF-16 with no byte-order mark; save it as UTF-8"
        ));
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

/// The text of a file that may be gzipped.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match unzipped(bytes)? {
        Cow::Borrowed(plain) => decoded(plain),
        Cow::Owned(unpacked) => decode_text(&unpacked).map(Cow::from),
    }
}

/// The content of a gzip file, and any other file as it is.
pub fn unzipped(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let mut content = Vec::new();
    let mut reader = flate2::read::MultiGzDecoder::new(bytes).take(limits::FILE_BYTES + 1);
    let read = reader.read_to_end(&mut content);
    let size = read.map_err(|error| bad_input!("the gzip file is damaged ({error})"))? as u64;
    ensure!(size <= limits::FILE_BYTES, "the file unpacks to more than the limit of 200 MB");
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
            utf16("\u{feff}", u16::to_le_bytes),
            utf16("\u{feff}", u16::to_be_bytes),
        ];
        for file in files {
            assert_eq!(decode_text(&file).unwrap(), "café\n€");
        }
        assert_eq!(decode_text(b"\x93c\x9Cur\x94 \x96 5 \x80").unwrap(), "“cœur” – 5 €");
        assert_eq!(decode_text(&utf16("\u{feff}🎭", u16::to_be_bytes)).unwrap(), "🎭café\n€");
        assert!(decode_text(b"\x89PNG\0\0").unwrap_err().to_string().contains("not a text file"));
    }

    #[test]
    fn one_accent_is_enough_for_windows_1252() {
        let letters = "àáâãäåæçèéêëìíîïñòóôõöøùúûüßœšÀÄÅÇÉÑÖØÜ€£°½×µ’“–…¿«";
        for frame in ["q,a\nWhy?,caf_", "q,a\nna_ve?,1\n", "q,a\n_ber,1\n", "q,a\nIs 5 _ ok?,1\n"] {
            for text in letters.chars().map(|letter| frame.replace('_', &letter.to_string())) {
                assert_eq!(decode_text(&encoding_rs::WINDOWS_1252.encode(&text).0).unwrap(), text);
            }
        }
    }

    #[test]
    fn a_sample_may_end_within_a_character() {
        let text = "雨".repeat(SAMPLE_BYTES);
        assert_eq!(decode_text(text.as_bytes()).unwrap(), text);
    }
}
