//! The console exporter's records, among whatever else the program printed.

const FIRST_KEYS: [&str; 2] = ["    \"name\": ", "    \"body\": "];

/// Each record's JSON, with the line on which it starts. One that is cut short runs to the end.
pub(crate) fn blocks(text: &str) -> Vec<(usize, &str)> {
    let (mut blocks, mut open, mut at) = (Vec::new(), None, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let next = at + line.len();
        let goes_on = |key: &&str| text[next..].starts_with(key);
        let opens = || line.ends_with("{\n") && FIRST_KEYS.iter().any(goes_on);
        match open {
            None if opens() => open = Some((number, next - 2)),
            Some((first_line, start)) if line.starts_with('}') => {
                blocks.push((first_line, &text[start..=at]));
                open = None;
            }
            _ => {}
        }
        at = next;
    }
    blocks.extend(open.map(|(first_line, start)| (first_line, &text[start..])));
    blocks.retain(|(_, block)| block.contains("\"span_id\""));
    blocks
}
