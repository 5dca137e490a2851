//! Somebody's own team files and logs, from their bytes.

use std::io::{BufRead, BufReader, Read};

use masquerade_core::{Error, Result, bad_input, limits};
use masquerade_files::{decode_text, text_of};

use crate::{Reader, System, is_protobuf};

/// JSON Lines that are longer than this are read in pieces of about this size.
const PIECE_BYTES: usize = 4_000_000;

/// A damaged file with one of these near its start was meant as a log, and must not be skipped.
const LOG_WORDS: &[&str] =
    &["spanid", "span_id", "spans\"", "\"run_type\"", "\"observations\"", "\"task\""];

/// A file's name and content.
pub type Named<'a> = (&'a str, &'a [u8]);

/// Reads any mixture of team files and logs as one system.
pub fn read_system(files: &[Named]) -> Result<System> {
    let mut reader = SystemReader::default();
    files.iter().try_for_each(|&(name, bytes)| reader.add(name, bytes))?;
    reader.finish()
}

#[derive(Default)]
pub struct SystemReader {
    reader: Reader,
    skipped: Vec<String>,
}

/// Why a file could not be read.
struct Fault {
    error: Error,
    /// It is no team and no log, as against a damaged one.
    is_other_file: bool,
}

impl SystemReader {
    pub fn add(&mut self, name: &str, content: impl Read) -> Result<()> {
        self.read(name, content).map_err(|fault| fault.error.within(name))?;
        self.reader.end_file(name);
        Ok(())
    }

    /// As [`Self::add`], but a file that is no team and no log is named and skipped.
    pub fn add_from_folder(&mut self, name: &str, content: impl Read) -> Result<()> {
        // A README's diagram is not the team.
        let read = if name.to_lowercase().ends_with(".md") {
            None
        } else {
            Some(self.read(name, content))
        };
        match read {
            Some(Ok(())) => self.reader.end_file(name),
            Some(Err(fault)) if !fault.is_other_file => return Err(fault.error.within(name)),
            _ => self.skipped.push(name.into()),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<System> {
        const NAMED: usize = 20;
        let mut skipped = self.skipped[..self.skipped.len().min(NAMED)].join(", ");
        if self.skipped.len() > NAMED {
            skipped += &format!(" and {} more", self.skipped.len() - NAMED);
        }
        match self.reader.finish() {
            Ok(system) if skipped.is_empty() => Ok(system),
            Err(error) if skipped.is_empty() => Err(bad_input!("{error}")),
            Ok(mut system) => {
                system
                    .warnings
                    .push(format!("Skipped, as no team or log that can be read: {skipped}."));
                Ok(system)
            }
            Err(error) => Err(bad_input!("{error} (skipped: {skipped})")),
        }
    }

    fn read(&mut self, name: &str, content: impl Read) -> Result<(), Fault> {
        let mut content = unzipping(content)?;
        let mut bytes = Vec::new();
        let has_more = read_piece(&mut content, &mut bytes)?;
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2_000)]).to_lowercase();
        let seems_a_log = LOG_WORDS.iter().any(|word| start.contains(word));

        let mut is_unknown = false;
        let mut of_import = |error: crate::Error| {
            is_unknown = error.is_unknown_format();
            bad_input!("{error}")
        };
        let read = if has_more && is_json_lines(&bytes, &mut content) {
            for_each_piece(content, bytes, |text, line| {
                self.reader.add_lines(text, line).map_err(&mut of_import)
            })
        } else {
            read_rest(content, &mut bytes).and_then(|()| match is_protobuf(&bytes) {
                true => self.reader.add_protobuf(&bytes).map_err(of_import),
                false => self.reader.add_text(name, &text_of(&bytes)?).map_err(of_import),
            })
        };
        let is_other_file = !self.reader.has_taken_part() && (is_unknown || !seems_a_log);
        read.map_err(|error| Fault { error, is_other_file })
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, is_other_file: false }
    }
}

fn unzipping<'a>(content: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>> {
    let mut content = BufReader::new(content);
    Ok(match content.fill_buf().map_err(unreadable)?.starts_with(&[0x1f, 0x8b]) {
        true => Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(content))),
        false => Box::new(content),
    })
}

fn unreadable(error: std::io::Error) -> Error {
    match error.kind() {
        std::io::ErrorKind::InvalidInput | std::io::ErrorKind::UnexpectedEof => {
            bad_input!("the gzip file is damaged ({error})")
        }
        _ => bad_input!("{error}"),
    }
}

/// Puts the next whole lines in `piece`, and says whether more follow.
fn read_piece(content: &mut impl BufRead, piece: &mut Vec<u8>) -> Result<bool> {
    piece.clear();
    content.take(PIECE_BYTES as u64).read_to_end(piece).map_err(unreadable)?;
    if piece.len() == PIECE_BYTES {
        content.take(limits::FILE_BYTES).read_until(b'\n', piece).map_err(unreadable)?;
    }
    Ok(!content.fill_buf().map_err(unreadable)?.is_empty())
}

/// Whether the first line is an object, and the next starts another.
fn is_json_lines(piece: &[u8], rest: &mut impl BufRead) -> bool {
    let piece = piece.strip_prefix("\u{feff}".as_bytes()).unwrap_or(piece);
    let mut lines =
        piece.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let second = lines.next().or_else(|| rest.fill_buf().ok()).unwrap_or_default();
    first.starts_with(b"{") && first.ends_with(b"}") && second.starts_with(b"{")
}

fn for_each_piece(
    mut content: impl BufRead,
    mut piece: Vec<u8>,
    mut take: impl FnMut(&str, usize) -> Result<()>,
) -> Result<()> {
    let (mut line, mut total) = (1, 0);
    while !piece.is_empty() {
        total += piece.len() as u64;
        limits::check_log_size(total)?;
        let text =
            decode_text(&piece).map_err(|error| error.within(&format!("from line {line}")))?;
        take(&text, line)?;
        line += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        read_piece(&mut content, &mut piece)?;
    }
    Ok(())
}

fn read_rest(content: impl Read, bytes: &mut Vec<u8>) -> Result<()> {
    let room = (limits::FILE_BYTES + 1).saturating_sub(bytes.len() as u64);
    content.take(room).read_to_end(bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(bad_input!(
            "the file is too long; the limit is 200 MB, except for logs in JSON Lines"
        ));
    }
    Ok(())
}
