//! Somebody's own team files and logs, from their bytes.

use std::io::{BufRead, BufReader, Read};

use masquerade_core::{Error, Result, bad_input, ensure, limits};
use masquerade_files::{decoded, text_of};

use crate::System;
use crate::files::{Reader, is_unknown_format};
use crate::logs::containers::protobuf::is_protobuf;

/// JSON Lines that are longer than this are read in pieces of about this size.
const PIECE_BYTES: usize = 4_000_000;

/// A damaged file with one of these near its start was meant as a log, and must not be skipped.
const LOG_WORDS: &[&str] =
    &["spanid", "span_id", "spans\"", "\"run_type\"", "\"observations\"", "\"task\""];

/// Reads any mixture of team files and logs, each a name and its content, as one system.
pub fn read_system(files: &[(&str, &[u8])]) -> Result<System> {
    let mut reader = SystemReader::default();
    files.iter().try_for_each(|&(name, bytes)| reader.add(name, bytes))?;
    reader.finish()
}

#[derive(Default)]
pub struct SystemReader {
    reader: Reader,
    skipped: Vec<String>,
}

impl SystemReader {
    pub fn add(&mut self, name: &str, content: impl Read) -> Result<()> {
        self.read(name, content, false).map_err(|error| error.within(name))
    }

    /// As [`Self::add`], but a file that is no team and no log is named and skipped.
    pub fn add_from_folder(&mut self, name: &str, content: impl Read) -> Result<()> {
        // A README's diagram is not the team.
        if name.to_lowercase().ends_with(".md") {
            self.skipped.push(name.into());
            return Ok(());
        }
        self.read(name, content, true).map_err(|error| error.within(name))
    }

    pub fn finish(self) -> Result<System> {
        const NAMED: usize = 20;
        let mut skipped = self.skipped[..self.skipped.len().min(NAMED)].join(", ");
        if self.skipped.len() > NAMED {
            skipped += &format!(" and {} more", self.skipped.len() - NAMED);
        }
        if skipped.is_empty() {
            return self.reader.finish();
        }
        let with_skipped = |error| bad_input!("{error} (skipped: {skipped})");
        let mut system = self.reader.finish().map_err(with_skipped)?;
        system.warnings.push(format!("Skipped, as no team or log that can be read: {skipped}."));
        Ok(system)
    }

    fn read(&mut self, name: &str, content: impl Read, may_skip: bool) -> Result<()> {
        let mut content = unzipping(content)?;
        let mut bytes = Vec::new();
        let has_more = read_piece(&mut content, &mut bytes)?;
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2_000)]).to_lowercase();
        let seems_a_log = LOG_WORDS.iter().any(|word| start.contains(word));

        let read = if has_more && is_json_lines(&bytes, &mut content) {
            self.read_pieces(content, bytes)
        } else {
            self.read_whole(name, content, bytes)
        };
        let is_other_file = |error| is_unknown_format(error) || !seems_a_log;
        match &read {
            Ok(()) => self.reader.end_file(name),
            Err(error) if may_skip && !self.reader.has_taken_part && is_other_file(error) => {
                self.skipped.push(name.into());
            }
            Err(_) => return read,
        }
        Ok(())
    }

    fn read_pieces(&mut self, mut rest: impl BufRead, mut piece: Vec<u8>) -> Result<()> {
        let (mut line, mut total) = (1, 0);
        while !piece.is_empty() {
            total += piece.len() as u64;
            limits::check_log_size(total)?;
            let text =
                decoded(&piece).map_err(|error| error.within(&format!("from line {line}")))?;
            self.reader.add_lines(&text, line)?;
            line += memchr::memchr_iter(b'\n', text.as_bytes()).count();
            read_piece(&mut rest, &mut piece)?;
        }
        Ok(())
    }

    fn read_whole(&mut self, name: &str, rest: impl Read, mut bytes: Vec<u8>) -> Result<()> {
        let room = (limits::FILE_BYTES + 1).saturating_sub(bytes.len() as u64);
        rest.take(room).read_to_end(&mut bytes).map_err(unreadable)?;
        let fits = bytes.len() as u64 <= limits::FILE_BYTES;
        ensure!(fits, "the file is too long; the limit is 200 MB, except for logs in JSON Lines");
        match is_protobuf(&bytes) {
            true => self.reader.add_protobuf(&bytes),
            false => self.reader.add_text(name, &text_of(&bytes)?),
        }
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
