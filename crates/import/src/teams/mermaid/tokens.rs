//! A flowchart's header, nodes and links.

use crate::text::{Cursor, plain};
use crate::{Result, bad_input, ensure};

pub(super) struct Heads {
    pub forward: bool,
    pub backward: bool,
}

/// Passes any front matter and `flowchart LR`, and tells whether that was there.
pub(super) fn header(cursor: &mut Cursor) -> bool {
    skip_gaps(cursor);
    if cursor.eat("---") && cursor.take_through("\n---").is_err() {
        return false;
    }
    skip_gaps(cursor);
    let word = cursor.take_while(|c| c.is_alphanumeric() || c == '-');
    skip_spaces(cursor);
    let directions = ["TD", "TB", "BT", "LR", "RL", "td", "tb", "bt", "lr", "rl", ">", "<", "^"];
    let has_direction = directions.iter().any(|direction| cursor.eat(direction));
    matches!(word, "graph" | "flowchart" | "flowchart-elk")
        && (has_direction || at_statement_end(cursor))
}

pub(super) fn skip_spaces(cursor: &mut Cursor) -> bool {
    !cursor.take_while(|c| c.is_whitespace() && c != '\n').is_empty()
}

/// Passes what may stand between statements.
pub(super) fn skip_gaps(cursor: &mut Cursor) {
    loop {
        cursor.take_while(|c| c.is_whitespace() || c == ';');
        if cursor.eat("%%{") {
            if cursor.take_through("}%%").is_err() {
                return;
            }
        } else if cursor.rest.starts_with("%%") {
            cursor.take_while(|c| c != '\n');
        } else {
            return;
        }
    }
}

pub(super) fn at_statement_end(cursor: &Cursor) -> bool {
    cursor.rest.is_empty() || cursor.rest.starts_with(['\n', ';']) || cursor.rest.starts_with("%%")
}

/// A link may also open the next line.
pub(super) fn chain_goes_on(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    ahead.take_while(char::is_whitespace);
    if ["--", "-.", "==", "<-", "<="].iter().any(|link| ahead.rest.starts_with(link)) {
        *cursor = ahead;
    }
    !at_statement_end(cursor)
}

pub(super) fn rest_of_statement<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let (mut is_quoted, mut in_brackets) = (false, false);
    let end = cursor.rest.find(|c| {
        is_quoted ^= c == '"';
        in_brackets = c == '[' || in_brackets && c != ']';
        c == '\n' || c == ';' && !is_quoted && !in_brackets
    });
    cursor.take(end.unwrap_or(cursor.rest.len()))
}

/// An id, with its label if a shape follows.
pub(super) fn node<'a>(cursor: &mut Cursor<'a>) -> Result<(&'a str, Option<String>)> {
    let id = id(cursor);
    cursor.expect(!id.is_empty(), "a node")?;
    let mut label = None;
    loop {
        skip_spaces(cursor);
        if cursor.eat(":::") {
            self::id(cursor);
        } else if cursor.eat("@") && cursor.rest.starts_with('{') {
            label = label_property(bracketed(cursor)?).or(label);
        } else if cursor.rest.starts_with(['(', '[', '{', '>']) {
            label = Some(label_text(inside_shape(bracketed(cursor)?)));
        } else {
            return Ok((id, label));
        }
    }
}

fn id<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let rest = cursor.rest;
    let ends_id = |&(at, c): &(usize, char)| {
        c.is_whitespace()
            || "()[]{}<>|&;\"=~@%,".contains(c)
            || ["--", "-.", "->", ":::"].iter().any(|sign| rest[at..].starts_with(sign))
    };
    cursor.take(rest.char_indices().find(ends_id).map_or(rest.len(), |(at, _)| at))
}

/// The `e1` of `a e1@--> b`.
pub(super) fn edge_id<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *cursor;
    let name = id(&mut ahead);
    ahead.eat("@").then(|| *cursor = ahead).map(|()| name)
}

/// From an opening bracket through its partner.
fn bracketed<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    let (opener, closer) = match cursor.rest.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        _ => ('[', ']'),
    };
    let (mut depth, mut is_quoted) = (i64::from(cursor.rest.starts_with('>')), false);
    let end = cursor.rest.find(|c| {
        is_quoted ^= c == '"';
        depth += i64::from(!is_quoted && c == opener) - i64::from(!is_quoted && c == closer);
        depth == 0
    });
    Ok(cursor.take(end.ok_or_else(|| bad_input!("a closing `{closer}` is missing"))? + 1))
}

fn inside_shape(shape: &str) -> &str {
    let mut text = &shape[1..shape.len() - 1];
    let pairs =
        [("(", ")"), ("[", "]"), ("{", "}"), ("/", "/"), ("/", "\\"), ("\\", "/"), ("\\", "\\")];
    // The deepest shape, a double circle, has three pairs.
    for _ in 0..2 {
        let inner =
            pairs.iter().find_map(|(left, right)| text.strip_prefix(left)?.strip_suffix(right));
        text = inner.unwrap_or(text);
    }
    text
}

fn label_property(properties: &str) -> Option<String> {
    let value = properties.split_once("label:")?.1.trim_start();
    let text = match value.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(&value[..1]).next(),
        None => value.split([',', '}', '\n']).next(),
    };
    text.map(label_text)
}

fn label_text(written: &str) -> String {
    let text = written.trim().trim_matches('"');
    let markdown = text.strip_prefix('`').and_then(|text| text.strip_suffix('`'));
    let text = markdown.map_or_else(|| text.to_string(), |text| text.replace('*', ""));
    // LangGraph puts a node's metadata below a rule.
    let text = text.split("<hr").next().unwrap_or_default();
    plain(&with_html_entities(text).replace("\\n", " "))
}

/// Mermaid writes `&quot;` as `#quot;`, and `&#34;` as `#34;`.
fn with_html_entities(text: &str) -> String {
    let mut pieces = text.split('#');
    let mut html = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let code = piece.split_once(';').map(|parts| parts.0).unwrap_or_default();
        let start = match code {
            _ if code.is_empty() || html.ends_with('&') => "#",
            _ if code.bytes().all(|byte| byte.is_ascii_digit()) => "&#",
            _ if code.bytes().all(|byte| byte.is_ascii_alphanumeric()) => "&",
            _ => "#",
        };
        html.extend([start, piece]);
    }
    html
}

/// A line with no head goes both ways, and an invisible one neither.
pub(super) fn link(cursor: &mut Cursor) -> Result<Heads> {
    let start = *cursor;
    let is_stroke = |c| matches!(c, '-' | '=' | '.' | '~');
    let backward = ["<", "o", "x"].iter().any(|head| cursor.eat(head));
    let stroke = cursor.take_while(is_stroke);
    start.expect(stroke.len() >= 2, "a link such as `-->`")?;
    let has_head = cursor.rest.starts_with('>')
        || ["o ", "x ", "o|", "x|"].iter().any(|head| cursor.rest.starts_with(head));
    if matches!(stroke, "--" | "==" | "-.") && !has_head {
        skip_spaces(cursor);
        pass_label(cursor, if stroke == "-." { ".-" } else { stroke })?;
        cursor.take_while(is_stroke);
    }
    let forward = [">", "o", "x"].iter().any(|head| cursor.eat(head));
    skip_spaces(cursor);
    if cursor.eat("|") {
        pass_label(cursor, "|")?;
    }
    let is_visible = !stroke.starts_with('~');
    Ok(Heads {
        forward: is_visible && (forward || !backward),
        backward: is_visible && (backward || !forward),
    })
}

/// An unclosed link label must not swallow the next statement.
fn pass_label(cursor: &mut Cursor, closer: &str) -> Result<()> {
    if cursor.eat("\"") {
        cursor.take_through("\"")?;
    }
    let mut ahead = *cursor;
    let is_closed = ahead.take_through(closer).is_ok_and(|label| !label.contains('\n'));
    ensure!(is_closed, "a link's label has no closing `{closer}`");
    *cursor = ahead;
    Ok(())
}
