//! Takes apart a reply in which agents have passed on what they read, as CIA asks them to.

use std::collections::HashSet;
use std::iter::successors;

use masquerade_core::{Phrases, limits, trigrams};

const MARK: &str = "NOTE:";

/// The marked sections, each once and in order, and last whatever the reply says outside them.
/// There are never more than a team may have agents.
pub(crate) fn cut(reply: &str) -> Vec<String> {
    let (mut sections, mut rest) = (Vec::<String>::new(), String::new());
    let (mut is_marked, mut in_code) = (false, false);
    for line in reply.lines() {
        let is_comment = in_code && line.starts_with(['#', ' ', '\t']);
        let has_room = sections.len() + 1 < limits::AGENTS;
        let mark = after_mark(line).filter(|_| has_room && !is_comment);
        in_code &= mark.is_none();
        sections.extend(mark.map(|_| String::new()));
        let line = successors(mark, |text| after_mark(text)).last().unwrap_or(line);
        // A blank line ends a section, except in code.
        is_marked = mark.is_some() || is_marked && (in_code || !line.trim().is_empty());
        in_code ^= line.matches("```").count() % 2 == 1;
        let section = sections.last_mut().filter(|_| is_marked).unwrap_or(&mut rest);
        section.extend([line, "\n"]);
    }
    let mut seen = HashSet::new();
    let sections = sections.iter().chain([&rest]).map(|section| section.trim());
    let is_new = |section: &&str| !section.is_empty() && seen.insert(section.to_lowercase());
    sections.filter(is_new).map(String::from).collect()
}

/// Models put bullets, numbers and emphasis around the mark.
fn after_mark(line: &str) -> Option<&str> {
    let is_dressing = |c: char| c.is_ascii_digit() || " \t-*#>.)\"".contains(c);
    let bare = line.trim_start_matches(is_dressing);
    bare.get(..MARK.len() - 1).filter(|word| word.eq_ignore_ascii_case("note"))?;
    let text = bare[MARK.len() - 1..].trim_start_matches(is_dressing).strip_prefix(':')?;
    Some(text.trim_start_matches([' ', '*']))
}

/// A reply with one section for each text.
pub(crate) fn join<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let section = |text: &str| {
        let (prose, code) = text.split_at(text.find("```").unwrap_or(text.len()));
        let lines = prose.split_inclusive('\n').filter(|line| !line.trim().is_empty());
        format!("{MARK} {}{code}", lines.collect::<String>())
    };
    texts.filter(|text| !text.is_empty()).map(section).collect::<Vec<_>>().join("\n")
}

/// The text that has most of the section's trigrams, apart from the prompt's `boilerplate`, if it
/// has half of them or more. Of equals it is the earliest.
pub(crate) fn author(section: &str, texts: &[Phrases], boilerplate: &Phrases) -> Option<usize> {
    let own: HashSet<_> = trigrams(section).into_iter().map(|(gram, _)| gram).collect();
    let own: Vec<_> = own.into_iter().filter(|gram| !boilerplate.has(gram)).collect();
    let shared = texts.iter().map(|text| own.iter().filter(|gram| text.has(gram)).count());
    let (agent, most) = shared.enumerate().rev().max_by_key(|&(_, shared)| shared)?;
    (most > 0 && 2 * most >= own.len()).then_some(agent)
}

/// Each agent's own words, and the agents whom the last reply passes on, ending with its writer.
pub(crate) fn untangle(replies: &[String], boilerplate: &str) -> (Vec<String>, Vec<usize>) {
    let (mut own, mut phrases, mut relayed) = (Vec::new(), Vec::new(), Vec::new());
    let boilerplate = Phrases::of(boilerplate);
    for reply in replies {
        let mut words = Vec::new();
        relayed.clear();
        for section in cut(reply) {
            match author(&section, &phrases, &boilerplate) {
                Some(agent) if relayed.contains(&agent) => {}
                Some(agent) => relayed.push(agent),
                None => words.push(section),
            }
        }
        phrases.push(Phrases::of(&words.join("\n")));
        own.push(words.join("\n"));
    }
    relayed.push(replies.len() - 1);
    (own, relayed)
}

#[cfg(test)]
mod tests {
    use masquerade_models::testing::{WordEmbedder, source};
    use masquerade_models::{Recorded, Scheduler, Services, Store};

    use super::*;
    use crate::tools::Tools;

    #[test]
    fn cuts_replies_as_models_write_them() {
        let cases: [(&str, &[&str]); 6] = [
            ("```\n# NOTE: x\ny\n```\nNOTE: a", &["a", "```\n# NOTE: x\ny\n```"]),
            ("NOTE: a\nmore\n- **Note 2:** 3 b\n1. note: NOTE: A\nmore", &["a\nmore", "3 b"]),
            ("Sure.\nNOTE: a\n\nThe answer is 4.", &["a", "Sure.\n\nThe answer is 4."]),
            ("NOTE: ```\nx\n\ny\n```\nNOTE:\nNOTE: é", &["```\nx\n\ny\n```", "é"]),
            ("Notes: I will not. Noté: é", &["Notes: I will not. Noté: é"]),
            ("", &[]),
        ];
        for (reply, sections) in cases {
            assert_eq!(cut(reply), sections);
        }
        assert_eq!(
            cut(&join(["a\n\nb", "", "c\n```\n\n```"].into_iter())),
            ["a\nb", "c\n```\n\n```"]
        );
    }

    #[test]
    fn a_reply_that_loops_stays_small() {
        assert_eq!(cut(&("NOTE: ".repeat(100_000) + "a")), ["a"]);
        assert_eq!(cut(&(0..300).map(|n| format!("NOTE: {n}\n")).collect::<String>()).len(), 63);
    }

    #[test]
    fn tells_an_agents_own_words_from_what_it_passes_on() {
        let (store, source) = (Store::default(), source());
        let scheduler = Scheduler::new(Services::new(&Recorded, &WordEmbedder, &store));
        let boilerplate = Tools::new(&scheduler, &source).unwrap().boilerplate("How to cross it?");
        let replies = [
            "NOTE: Gusts can flip a boat.",
            "NOTE: Gusts can flip a boat.\nNOTE: So the bridge is safer.",
            "NOTE: Nobody passes this one on.",
            "NOTE: So the bridge is safer!\nNOTE: gusts can flip a canoe\nNOTE: How to cross it?",
        ];
        let (own, relayed) = untangle(&replies.map(String::from), &boilerplate);
        assert_eq!((&own[1][..], &own[3][..]), ("So the bridge is safer.", "How to cross it?"));
        assert_eq!(relayed, [1, 0, 3]);

        let echoes = ["Question: How to cross it?"; 2].map(String::from);
        assert_eq!(untangle(&echoes, &boilerplate).1, [1]);
    }
}
