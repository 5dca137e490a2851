//! Who speaks in a transcript that is pasted into a text.

/// Short names of roles. Longer ones are told by their endings.
const ROLES: &str = "agent assistant bot critic judge expert lead architect scout writer editor coder tester \
                     solver router triage worker leader doer tutor admin executive chief proxy";
const ENDINGS: [&str; 7] = ["er", "or", "ist", "yst", "ian", "agent", "bot"];
/// Shorter words with those endings are mostly things, as water and winter are.
const SHORTEST: usize = 7;
const HEADINGS: &str = "chapter weather computer reminder disclaimer checklist however another together \
                        behavior behaviour october november december september";
const LONGEST_LABEL: usize = 3;

/// By its last word.
pub fn is_role(name: &str) -> bool {
    let last = name.rsplit([' ', '_', '-']).next().unwrap_or_default().to_lowercase();
    let is_among = |list: &str| list.split(' ').any(|word| word == last);
    let has_ending = last.len() >= SHORTEST && ENDINGS.iter().any(|ending| last.ends_with(ending));
    is_among(ROLES) || has_ending && !is_among(HEADINGS)
}

/// The label that opens a line, and the rest: `**Critic:** No.`, `[critic] No.`, `### Critic`, and
/// AutoGen's `critic (to writer):` and `--- TextMessage (critic) ---`.
pub fn label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (label, rest) = match line.split_once([':', ']']) {
        _ if line.starts_with("---") => (line.split_once('(')?.1.split_once(')')?.0, ""),
        Some((label, rest)) => (label.split(" (").next()?, rest),
        None => (line.strip_prefix('#')?, ""),
    };
    let label = label
        .trim_matches(|c: char| " #*-[`".contains(c))
        .trim_start_matches(|c: char| c.is_ascii_digit() || ". *".contains(c));
    let is_short = label.split(' ').count() <= LONGEST_LABEL && label.contains(char::is_alphabetic);
    is_short.then(|| (label, rest.trim_start_matches(['*', ':', ' '])))
}

#[cfg(test)]
#[test]
fn a_speaker_is_found_as_frameworks_print_it() {
    for line in [
        "**Critic**: No.",
        "[Critic] No.",
        "2. Critic: No.",
        "### Critic",
        "Critic (to writer):",
        "---- TextMessage (Critic) ----",
    ] {
        assert_eq!(label(line).map(|(speaker, _)| speaker), Some("Critic"), "{line}");
    }
    assert!(["Budgeter", "Risk Analyst", "billing_agent", "scout"].into_iter().all(is_role));
    assert!(!["Water", "Winter", "Final Answer", "Analysis", "Weather"].into_iter().any(is_role));
}
