//! Opens what release 0.1.0 stored. Its links name no release, and its run files and recordings
//! carry no kit.

/// The release of a link that names none.
pub(crate) const FIRST_RELEASE: &str = "0.1.0";

/// The pack that holds a lab's prompts, tasks, role pools and weights as they were then.
pub(crate) fn first_kit(lab: &str) -> &'static str {
    match lab {
        "study" => "c98747f33b467614fc80b9b2e3141a5f.jsonl",
        "routing" => "6e385895a7886b35590c408931512598.jsonl",
        "contamination" => "e2740a872ba211aa691577178909c907.jsonl",
        _ => "472e0747798cbc16f398d64062fc7f13.jsonl",
    }
}
