//! The answer in a model's reply.

#![no_main]

use masquerade_core::{Kind, extract_answer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reply = String::from_utf8_lossy(bytes);
    let _ = extract_answer(&reply, Kind::Text);
    let is_letter = |answer: String| matches!(answer.as_bytes(), [b'A'..=b'J']);
    assert!(extract_answer(&reply, Kind::Choice).is_none_or(is_letter));
    assert!(
        extract_answer(&reply, Kind::Number).is_none_or(|answer| answer.parse::<f64>().is_ok())
    );
});
