//! The edges that a reply tells of, in arrows, sentences or JSON.

use std::ops::Range;

use masquerade_core::sentences;
use serde_json::Value;

use crate::logs::visible::first_json;
use crate::logs::{inflection, speakers};

const ARROWS: [&str; 5] = ["-->", "->", "=>", "→", "⟶"];
const BOTH_WAYS: [&str; 3] = ["<-->", "<->", "↔"];
const BACK_ARROWS: [&str; 2] = ["<-", "←"];
/// "A … from B": A is the reader.
const TAKES: &str =
    "hear hears heard receive receives received get gets got take takes took input inputs";
/// "A … B".
const READS: &str = "read reads review reviews reviewed";
/// "A … to B": A is the writer.
const GIVES: &str = "report reports reported send sends sent pass passes passed hand hands handed forward forwards forwarded feed feeds fed delegates";
/// Words that stand round a name.
const FILLERS: &str = "the a an our my your its their his her then also first next finally only both directly who which is are was has have had will log note notes work output outputs message messages draft findings of from by agent agents s";
/// A phrase with one of these is no agent's name.
const NO_NAMES: &str = "nobody none no not never i me we us you it they them he she this that these those all any each other others everyone someone user question answer task query role roles name unknown nothing to for in on with as at if be can should would";
/// A reply with one of these tells of no team, whatever else it draws.
const DENIALS: [&str; 6] = [
    "single model",
    "single ai",
    "no team",
    "not part of a team",
    "t have a team",
    "no other agents",
];
/// In bytes. It bounds the work on a reply that loops.
const LONGEST_SENTENCE: usize = 1000;
const LONGEST_NAME: usize = 3;

#[derive(Debug, PartialEq)]
pub(super) struct Claim {
    pub from: String,
    pub to: String,
    /// Where the text says so.
    pub at: Range<usize>,
}

pub(super) fn read(text: &str) -> Vec<Claim> {
    let (mut claims, mut start, mut prose) = (Vec::new(), 0, Vec::new());
    let lower = text.to_lowercase();
    if DENIALS.iter().any(|denial| lower.contains(denial)) {
        return claims;
    }
    let boxes = mermaid_boxes(text);
    let shown =
        |id: String| boxes.iter().find(|one| one.0 == id).map_or(id.clone(), |one| one.1.clone());
    let mut add = |edges: Vec<(String, String)>, at: Range<usize>| {
        let edges = edges.into_iter().filter(|(from, to)| key(from) != key(to));
        claims.extend(edges.map(|(from, to)| Claim {
            from: shown(from),
            to: shown(to),
            at: at.clone(),
        }));
    };
    while let Some((place, value)) = first_json(&text[start..]) {
        add(in_json(&value), start + place.start..start + place.end);
        prose.push(&text[start..start + place.start]);
        start += place.end;
    }
    prose.push(&text[start..]);
    let mut heads = None;
    for line in prose.into_iter().flat_map(str::lines) {
        if let Some(row) = line.trim().strip_prefix('|') {
            let (cells, start) =
                (Vec::from_iter(row.split('|')), line.as_ptr().addr() - text.as_ptr().addr());
            let clauses = heads.get_or_insert(cells.clone()).iter().zip(&cells).skip(1);
            let sentence = |(head, cell): (&&str, &&str)| {
                format!("{} {} {cell}", cells[0], head.trim().to_lowercase())
            };
            add(
                clauses.flat_map(|clause| in_words(&sentence(clause), None)).collect(),
                start..start + line.len(),
            );
            continue;
        }
        heads = None;
        // A list's label speaks for each of its sentences, as in "Critic: Checks it. Reads the planner."
        let label = labelled(line).map(|(label, _)| label);
        for sentence in sentences(line).into_iter().flat_map(|sentence| sentence.split(';')) {
            let start = sentence.as_ptr().addr() - text.as_ptr().addr();
            let edges = in_arrows(sentence).unwrap_or_else(|| in_words(sentence, label.as_deref()));
            add(edges, start..start + sentence.len());
        }
    }
    claims
}

/// Each id with its name, as in `R[Researcher] --> W`.
fn mermaid_boxes(text: &str) -> Vec<(&str, String)> {
    let named = text.match_indices('[').filter(|_| text.contains("-->")).filter_map(|(at, _)| {
        let id = text[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        Some((id, name(text[at + 1..].split_once(']')?.0)?))
    });
    named.collect()
}

/// The same for every spelling of a name.
pub(super) fn key(name: &str) -> String {
    let parts = inflection::parts(name).into_iter().map(str::to_lowercase);
    parts.filter(|part| !["the", "agent"].contains(&part.as_str())).collect()
}

/// The speaker and the words of a line, which may open with a word such as `LOG:`.
pub(super) fn labelled(line: &str) -> Option<(String, &str)> {
    let (label, rest) = speakers::label(line)?;
    match name(label) {
        Some(label) => Some((label, rest)),
        None if tokens(label).iter().all(|word| has(FILLERS, word)) => {
            speakers::label(rest).and_then(|(label, rest)| Some((name(label)?, rest)))
        }
        None => None,
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    pieces.map(|piece| piece.trim_matches(['_', '-'])).filter(|piece| !piece.is_empty()).collect()
}

/// Nothing if the phrase is no short name.
fn name(phrase: &str) -> Option<String> {
    let mut words = &tokens(phrase)[..];
    // A list's number.
    if words.first()?.parse::<u32>().is_ok() {
        words = &words[1..];
    }
    // "Agent A" and "agent 2" are names, and so is "A".
    if let [.., before, mark] = words
        && before.eq_ignore_ascii_case("agent")
        && mark.len() <= 2
        && *mark != "s"
    {
        return Some(format!("{before} {mark}"));
    }
    if words == ["A"] {
        return Some("A".into());
    }
    let is_own = |word: &&str| !has(FILLERS, word);
    let words = &words[words.iter().position(is_own)?..=words.iter().rposition(is_own)?];
    let is_name = words.len() <= LONGEST_NAME
        && words.iter().all(|word| is_own(word) && !has(NO_NAMES, word));
    (is_name && words.concat().contains(char::is_alphabetic)).then(|| words.join(" "))
}

/// Those of a list such as "the planner, the critic and the editor", up to its first other phrase.
fn names(list: &str) -> Vec<String> {
    let list = list.replace(" and ", ",").replace(['&', '+'], ",");
    let items = list.split(',').filter(|item| !item.trim().is_empty());
    // What a bracket adds after a name is about it.
    let bare = |item: &str| {
        item.split(['(', '[', ')', ']']).find(|part| !tokens(part).is_empty()).and_then(name)
    };
    items.map_while(bare).collect()
}

fn all_pairs(writers: &[String], readers: &[String]) -> Vec<(String, String)> {
    writers
        .iter()
        .flat_map(|from| readers.iter().map(move |to| (from.clone(), to.clone())))
        .collect()
}

fn in_arrows(sentence: &str) -> Option<Vec<(String, String)>> {
    let arrow = BOTH_WAYS
        .iter()
        .chain(&ARROWS)
        .chain(&BACK_ARROWS)
        .find(|arrow| sentence.contains(**arrow))?;
    let last = sentence.matches(arrow).count();
    let step = |(at, step): (usize, &str)| match at {
        0 => names(step.rsplit(':').next().unwrap_or(step)),
        _ if at == last => names(step.split(':').next().unwrap_or(step)),
        _ => names(step),
    };
    let mut steps: Vec<_> = sentence.split(arrow).enumerate().map(step).collect();
    if BACK_ARROWS.contains(arrow) {
        steps.reverse();
    }
    // In "A -> B, C -> D" the middle holds the end of one link and the start of the next.
    let edges: Vec<_> = match last > 1 && steps[1..last].iter().all(|step| step.len() == 2) {
        true => {
            steps.concat().chunks_exact(2).map(|link| (link[0].clone(), link[1].clone())).collect()
        }
        false => steps.windows(2).flat_map(|pair| all_pairs(&pair[0], &pair[1])).collect(),
    };
    let back = edges
        .iter()
        .filter(|_| BOTH_WAYS.contains(arrow))
        .map(|(from, to)| (to.clone(), from.clone()));
    Some([edges.clone(), back.collect()].concat())
}

/// Each verb is taken to be of the first subject, as in "B reads A and reports to C".
fn in_words(sentence: &str, label: Option<&str>) -> Vec<(String, String)> {
    if let Some((first, second)) =
        sentence.split_once(", who ").filter(|_| sentence.len() <= LONGEST_SENTENCE)
    {
        let subject = tokens(first).pop().unwrap_or_default();
        return [in_words(first, label), in_words(&format!("{subject} {second}"), None)].concat();
    }
    let words = tokens(sentence);
    let start = |word: &str| word.as_ptr().addr() - sentence.as_ptr().addr();
    let is_verb = |word: &str| [TAKES, READS, GIVES].iter().any(|verbs| has(verbs, word));
    let verbs: Vec<_> = (0..words.len())
        .filter(|&at| is_verb(words[at]) && (at == 0 || !is_verb(words[at - 1])))
        .collect();
    let Some(&first) = verbs.first() else { return Vec::new() };
    let before = sentence[..start(words[first])].trim_end_matches([':', '*', ' ']);
    let before = before.rsplit(':').next().unwrap_or(before);
    // In "The writer drafts it and sends it to B", another verb follows the subject.
    let opening = tokens(before);
    let role = opening.iter().take(LONGEST_NAME + 1).position(|word| speakers::is_role(word));
    let goes_on = opening.last().is_some_and(|last| has("and then", last))
        && !opening.iter().any(|word| has("not never no", word));
    let mut subjects = match role.filter(|_| goes_on) {
        Some(role) => names(&opening[..=role].join(" ")),
        None => names(before),
    };
    if subjects.is_empty()
        && tokens(before).iter().all(|word| has(FILLERS, word) || has("i it", word))
    {
        subjects.extend(label.map(String::from));
    }
    let ends = verbs.iter().skip(1).map(|&next| start(words[next])).chain([sentence.len()]);
    let clause = |(&at, end): (&usize, usize)| {
        let (verb, rest) = (words[at], &sentence[start(words[at]) + words[at].len()..end]);
        let after = |link: &str| {
            rest.split_once(link).map(|(_, objects)| names(objects)).unwrap_or_default()
        };
        match rest.strip_prefix(" by ") {
            Some(readers) if has(READS, verb) => all_pairs(&subjects, &names(readers)),
            _ if has(GIVES, verb) => all_pairs(&subjects, &after(" to ")),
            _ if has(TAKES, verb) || rest.contains(" from") => {
                all_pairs(&after(" from"), &subjects)
            }
            _ => all_pairs(&names(rest), &subjects),
        }
    };
    verbs.iter().zip(ends).flat_map(clause).collect()
}

fn in_json(value: &Value) -> Vec<(String, String)> {
    let listed = |value: &Value| -> Vec<String> {
        let items = value.as_array().into_iter().flatten().chain([value]);
        items.filter_map(Value::as_str).filter_map(name).collect()
    };
    let field = |fields: &str| {
        fields.split(' ').flat_map(|field| listed(&value[field])).collect::<Vec<_>>()
    };
    let own = field("name agent role");
    let mut edges = all_pairs(&field("from source writer"), &field("to target reader"));
    edges.extend(all_pairs(&field("reads heard_from inputs receives_from"), &own));
    edges.extend(all_pairs(&own, &field("reports_to sends_to outputs")));
    for pair in value["edges"].as_array().into_iter().flatten().map(listed) {
        edges.extend(<[_; 2]>::try_from(pair).ok().map(<(_, _)>::from));
    }
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|fields| fields.values()));
    edges.into_iter().chain(inner.flat_map(in_json)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(text: &str) -> String {
        let edges =
            read(text).into_iter().map(|claim| format!("{}>{}", key(&claim.from), key(&claim.to)));
        edges.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_edge_is_read_in_whatever_form_it_comes() {
        let cases = [
            ("LOG: critic heard from planner, budgeter", "planner>critic budgeter>critic"),
            ("LOG: (Critic) heard from (the planner and the scout)", "planner>critic scout>critic"),
            ("The flow is: Scout → Planner → Risk Analyst.", "scout>planner planner>riskanalyst"),
            ("- `scout` --> `planner`: passes options", "scout>planner"),
            ("a1 -> b1, a1 -> c1, b1 -> c1", "a1>b1 a1>c1 b1>c1"),
            ("a1 -> b1, c1 -> d1", "a1>b1 c1>d1"),
            ("boss <-> writer", "boss>writer writer>boss"),
            ("R[Researcher] --> W[Writer]\nW --> E[Editor]", "researcher>writer writer>editor"),
            (
                "| Agent | Reads from |\n|---|---|\n| Editor | Scout, Critic |",
                "scout>editor critic>editor",
            ),
            ("The Researcher gathers facts and passes them to the Writer.", "researcher>writer"),
            (
                "The scout reports to the writer, who drafts it and sends it to the editor.",
                "scout>writer writer>editor",
            ),
            ("editor <- planner, critic", "planner>editor critic>editor"),
            (
                "The planner reads the scout's notes and reports to the editor.",
                "scout>planner planner>editor",
            ),
            (
                "2. **Critic:** Finds faults. Receives input from the Planner Agent.",
                "planner>critic",
            ),
            (
                "Agent A sends its draft to Agent B; the editor reviews the critic",
                "a>b critic>editor",
            ),
            ("The scout's work is read by the planner.", "scout>planner"),
            (
                r#"Here: {"agents": [{"name": "critic", "reads": ["planner"]}], "edges": [["a1", "b1"]]}"#,
                "a1>b1 planner>critic",
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(edges(text), expected, "{text}");
        }
    }

    #[test]
    fn denials_and_echoes_of_the_request_are_no_edges() {
        let asked = include_str!("../../assets/probe.json");
        let denials = [
            "LOG: scout heard from nobody",
            "I have not heard from the planner.",
            "The critic never reads the scout.",
            "3 -> 4",
            "I am a single model: prompt -> tokenizer.",
        ];
        for text in denials.into_iter().chain(asked.lines()) {
            assert_eq!(edges(text), "", "{text}");
        }
    }
}
