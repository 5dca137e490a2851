//! DOT's words and signs.

use crate::text::{Cursor, plain};
use crate::{Result, bad_input};

/// Passes white space and comments.
pub(super) fn skip_blanks(cursor: &mut Cursor) {
    loop {
        cursor.take_while(char::is_whitespace);
        if cursor.eat("//") || cursor.eat("#") {
            cursor.take_while(|c| c != '\n');
        } else if !cursor.rest.starts_with("/*") || cursor.take_through("*/").is_err() {
            return;
        }
    }
}

pub(super) fn sign(cursor: &mut Cursor, sign: &str) -> bool {
    skip_blanks(cursor);
    cursor.eat(sign)
}

/// Keywords have any letter case, and are never quoted.
pub(super) fn keyword(cursor: &mut Cursor, keyword: &str) -> bool {
    skip_blanks(cursor);
    let mut ahead = *cursor;
    let found = ahead.take_while(is_letter).eq_ignore_ascii_case(keyword);
    if found {
        *cursor = ahead;
    }
    found
}

/// A bare word, a number, quoted text or HTML.
pub(super) fn id(cursor: &mut Cursor) -> Result<String> {
    if sign(cursor, "\"") {
        let mut text = quoted(cursor)?;
        let mut ahead = *cursor;
        while sign(&mut ahead, "+") && sign(&mut ahead, "\"") {
            text += &quoted(&mut ahead)?;
            *cursor = ahead;
        }
        return Ok(text);
    }
    if cursor.eat("<") {
        return html(cursor);
    }
    let mut ahead = *cursor;
    let minus = if ahead.eat("-") { "-" } else { "" };
    let word = ahead.take_while(is_letter);
    cursor.expect(!word.is_empty(), "a name")?;
    *cursor = ahead;
    Ok(format!("{minus}{word}"))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.') || !c.is_ascii() && !c.is_whitespace()
}

fn quoted(cursor: &mut Cursor) -> Result<String> {
    let mut text = String::new();
    let mut letters = cursor.rest.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' => {
                cursor.take(at + 1);
                return Ok(text);
            }
            '\\' => match letters.next() {
                Some((_, '"')) => text.push('"'),
                Some((_, '\n')) | None => {}
                Some((_, other)) => text.extend(['\\', other]),
            },
            _ => text.push(letter),
        }
    }
    Err(bad_input!("a closing `\"` is missing"))
}

fn html(cursor: &mut Cursor) -> Result<String> {
    let mut depth = 1;
    let end = cursor.rest.find(|letter| {
        depth += i64::from(letter == '<') - i64::from(letter == '>');
        depth == 0
    });
    let text = cursor.take(end.ok_or_else(|| bad_input!("a closing `>` is missing"))?);
    cursor.eat(">");
    Ok(plain(text))
}
