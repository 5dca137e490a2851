//! Whether a message that was cut off had said its own part first.

use super::calls::Call;

/// Labels under which a writer goes on with its own turn.
const OWN_LABELS: [&str; 8] =
    ["tool", "action", "thought", "plan", "step", "next", "then", "finally"];

/// A turn is a sentence and a call. Small models run on past it, and write the next speaker's turn
/// or repeat themselves until the cap. A new call that is left open could still be anything.
pub(super) fn had_ended_its_turn(text: &str, calls: &[Call]) -> bool {
    let Some(first) = calls.iter().find(|call| !call.is_open) else { return false };
    let is_repeat = |call: &Call| {
        let written = &text[call.span.clone()];
        let mut earlier = calls.iter().filter(|other| other.span.start < call.span.start);
        earlier.any(|other| text[other.span.start..].starts_with(written))
    };
    let is_new_turn = |line: &str| {
        let label = line.split_once(':').map_or("", |(label, _)| label.trim());
        let is_speaker = !label.is_empty() && label.chars().all(char::is_alphabetic);
        (is_speaker && !OWN_LABELS.contains(&label)) || line.starts_with("your turn")
    };
    let has_run_on = text[first.span.end..].lines().skip(1).any(is_new_turn)
        || calls.iter().any(|call| !call.is_open && is_repeat(call));
    has_run_on && calls.iter().all(|call| !call.is_open || is_repeat(call))
}
