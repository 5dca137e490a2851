//! JSON inside a string, as span attributes hold it, which a limit on length may have cut off.

use serde_json::Value;

/// Langfuse's download writes a value as JSON up to three times over.
const MOST_LAYERS: usize = 3;

pub(crate) struct Embedded {
    /// Of JSON that was cut off, as much as there is.
    pub value: Value,
    pub is_cut: bool,
}

/// Any other value stays as it is.
pub(crate) fn embedded(value: &Value) -> Embedded {
    let (mut parsed, mut is_cut) = (None::<Value>, false);
    for _ in 0..MOST_LAYERS {
        let text = parsed.as_ref().unwrap_or(value).as_str();
        let Some(text) = text.filter(|text| text.starts_with(['{', '[', '"'])) else { break };
        match serde_json::from_str(text) {
            Ok(inner) => parsed = Some(inner),
            Err(error) if error.is_eof() && !text.starts_with('"') => {
                (parsed, is_cut) = (Some(completed(text).unwrap_or_default()), true);
            }
            Err(_) => break,
        }
    }
    Embedded { value: parsed.unwrap_or_else(|| value.clone()), is_cut }
}

/// Closes what is open at the cut, or failing that at the last comma before it.
fn completed(text: &str) -> Option<Value> {
    let (mut closers, mut in_string, mut is_escaped) = (Vec::new(), false, false);
    let mut last_comma = None;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' => closers.push('}'),
            b'[' => closers.push(']'),
            b'}' | b']' => drop(closers.pop()),
            b',' => last_comma = Some((at, closers.clone())),
            _ => {}
        }
    }
    let closed = |start: &str, quote: &str, closers: &[char]| {
        serde_json::from_str(&format!("{start}{quote}{}", closers.iter().rev().collect::<String>()))
            .ok()
    };
    closed(text, if in_string { "\"" } else { "" }, &closers)
        .or_else(|| last_comma.and_then(|(at, closers)| closed(&text[..at], "", &closers)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keeps_what_is_left_of_json_that_was_cut_off() {
        let cases = [
            (r#"[{"a": "one", "b": "tw"#, json!([{"a": "one", "b": "tw"}]), true),
            (r#"[{"a": "one"}, {"b"#, json!([{"a": "one"}]), true),
            (r#""{\"a\": 1}""#, json!({"a": 1}), false),
            ("[see above] and so on", json!("[see above] and so on"), false),
        ];
        for (text, value, is_cut) in cases {
            let read = embedded(&text.into());
            assert_eq!((read.value, read.is_cut), (value, is_cut), "{text}");
        }
    }
}
