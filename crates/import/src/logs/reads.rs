//! The truth of each pair of turns: read, not read, or unknown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::matching::{Wanted, bare, has_word};
use super::message::{Message, Role};
use super::turns::LoggedTurn;
use crate::Edge;
use crate::text::{SHORTEST, SHORTEST_PART, canonical};

/// How far before a quoted output, in bytes, its author's name is looked for.
const BYLINE: usize = 200;

/// How much of a prose output, in bytes, shows that it was passed on in part.
const ENOUGH_PROSE: usize = 40;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Truth {
    pub reads: Vec<Edge>,
    pub unknown: Vec<Edge>,
}

pub(super) fn from_prompts(task: &str, turns: &[LoggedTurn]) -> Truth {
    let task = canonical(task);
    let agents: Vec<_> = turns.iter().map(|turn| turn.agent.as_str()).collect();
    let writers = &turns[..turns.len().saturating_sub(1)];
    let wanted: Vec<_> = writers.iter().map(|turn| Wanted::new(turn, &task, &agents)).collect();
    let mut truth = Truth::default();
    for (reader, turn) in turns.iter().enumerate().skip(1) {
        let mut search = Search::new(turn, &turns[..reader], &wanted[..reader]);
        search.whole_outputs(&task);
        search.handoffs();
        search.parts();
        search.labels();
        for (writer, wanted) in wanted[..reader].iter().enumerate() {
            if search.read.contains(&writer) {
                truth.reads.push((writer, reader));
            } else if !turn.prompt.is_whole()
                || wanted.whole.is_empty()
                || search.in_doubt.contains(&writer)
            {
                truth.unknown.push((writer, reader));
            }
        }
    }
    truth.reads.sort_unstable();
    truth.unknown.sort_unstable();
    truth
}

/// Looks through one prompt. What is found is blanked, so that a quote inside it counts no further.
struct Search<'a> {
    reader: &'a LoggedTurn,
    writers: &'a [LoggedTurn],
    wanted: &'a [Wanted],
    lines: Vec<Line<'a>>,
    read: BTreeSet<usize>,
    in_doubt: BTreeSet<usize>,
}

struct Line<'a> {
    message: &'a Message,
    text: String,
}

impl<'a> Search<'a> {
    fn new(reader: &'a LoggedTurn, writers: &'a [LoggedTurn], wanted: &'a [Wanted]) -> Self {
        let line = |message: &'a Message| {
            let arguments = message.calls.iter().map(|call| call.arguments.as_str());
            let text = [message.text.as_str()].into_iter().chain(arguments).join("\n");
            Line { message, text: canonical(&text) }
        };
        let lines = reader.prompt.messages.iter().map(line).collect();
        Self { reader, writers, wanted, lines, read: BTreeSet::new(), in_doubt: BTreeSet::new() }
    }

    /// Outputs as they were written, and JSON outputs whose values are all there. Longest first.
    fn whole_outputs(&mut self, task: &str) {
        let mut texts = BTreeMap::<_, BTreeSet<usize>>::new();
        for (writer, wanted) in self.wanted.iter().enumerate().filter(|(_, w)| !w.is_label) {
            let is_there = |value: &String| self.lines.iter().any(|line| line.text.contains(value));
            let values = wanted.long_values.iter().all(is_there).then_some(&wanted.long_values);
            for text in values.into_iter().flatten().chain([&wanted.whole]) {
                texts.entry((Reverse(text.len()), text.as_str())).or_default().insert(writer);
            }
        }
        if task.len() >= SHORTEST {
            texts.entry((Reverse(task.len()), task)).or_default();
        }
        let mut unsigned = Vec::new();
        for ((_, text), mut authors) in texts {
            let bylines = self.blank(text, |_| true);
            let mut count = 0;
            for byline in bylines.iter().skip(usize::from(text == task)) {
                match self.signer(&authors, byline).filter(|_| authors.len() > 1) {
                    Some(author) => self.read.extend(authors.take(&author)),
                    None => count += 1,
                }
            }
            if count >= authors.len() {
                self.read.extend(authors);
            } else if count > 0 {
                unsigned.push((authors, count));
            }
        }
        for (authors, count) in unsigned {
            self.share_out(&authors, count);
        }
    }

    /// Of several who said the same, the one whose name stands nearest before it.
    fn signer(&self, authors: &BTreeSet<usize>, byline: &str) -> Option<usize> {
        let place = |author: usize| {
            let name = &self.writers[author].agent;
            let start = byline.rfind(name).filter(|_| has_word(byline, name))?;
            Some((start + name.len(), name.len(), author))
        };
        authors.iter().copied().filter_map(place).max().map(|(_, _, author)| author)
    }

    /// A text stands there `count` times with no name, and more turns than that said it.
    fn share_out(&mut self, authors: &BTreeSet<usize>, count: usize) {
        let unexplained = count.saturating_sub(authors.intersection(&self.read).count());
        if authors.iter().map(|&author| &self.writers[author].agent).all_equal() {
            self.read.extend(authors.iter().rev().take(unexplained));
        } else if unexplained > 0 {
            self.in_doubt.extend(authors);
        }
    }

    /// A handoff is an edge, and so is a last tool call that stands in the prompt under its own id.
    fn handoffs(&mut self) {
        if self.lines.is_empty() {
            return;
        }
        let handed = |writer: &LoggedTurn| writer.hands_off_to(&self.reader.agent);
        let since_own = self.writers.iter().rposition(|writer| writer.agent == self.reader.agent);
        let last_handoff = self.writers.iter().rposition(handed);
        self.read.extend(last_handoff.filter(|&writer| Some(writer) > since_own));
        let calls = self.lines.iter().flat_map(|line| &line.message.calls);
        // Those who only see a handoff in the history have read nothing of its maker's.
        for call in calls.filter(|call| !call.id.is_empty() && call.handoff().is_none()) {
            let made = |writer: &LoggedTurn| writer.last_calls.iter().any(|own| own.id == call.id);
            self.read.extend(self.writers.iter().positions(made).exactly_one().ok());
        }
    }

    /// Outputs that code has shortened or picked from, and tools' results that it has passed on.
    fn parts(&mut self) {
        // The reader's own tools may return what another agent's did.
        let holds_agents = self.reader.holds_agents;
        let is_from_others = move |role: Role| role != Role::Tool || holds_agents;
        for (writer, wanted) in self.wanted.iter().enumerate() {
            if self.read.contains(&writer) {
                continue;
            }
            let mut found = |texts: &[String], is_searched: &dyn Fn(Role) -> bool| -> usize {
                let there = texts.iter().filter(|text| !self.blank(text, is_searched).is_empty());
                there.map(String::len).sum()
            };
            let own = found(&wanted.own_parts, &is_from_others);
            let results = found(&wanted.side_texts, &|role| role != Role::Tool);
            let enough = if wanted.long_values.is_empty() { ENOUGH_PROSE } else { SHORTEST_PART };
            if own >= enough || results > 0 {
                self.read.insert(writer);
            } else if own > 0 {
                self.in_doubt.insert(writer);
            }
        }
    }

    /// A short text shows a read only as a message of its own, or together with its fellow values.
    fn labels(&mut self) {
        let lines = || self.lines.iter().filter(|line| line.message.role != Role::System);
        let is_there = |word: &String| lines().any(|line| has_word(&line.text, word));
        let may_be_there = |value: &String| {
            let value = bare(value);
            value.len() >= SHORTEST / 2 && lines().any(|line| bare(&line.text).contains(&value))
        };
        for (writer, wanted) in self.wanted.iter().enumerate().filter(|(_, w)| !w.whole.is_empty())
        {
            let agent = &self.writers[writer].agent;
            let is_sole_speaker = (self.wanted.iter().zip(self.writers))
                .all(|(other, turn)| other.whole != wanted.whole || turn.agent == *agent);
            let is_own_message = |line: &Line| {
                let name = &line.message.name;
                line.text == wanted.whole
                    && (name == agent || is_sole_speaker && line.message.role != Role::Tool)
            };
            let values: Vec<_> =
                wanted.short_values.iter().filter(|value| is_there(value)).collect();
            let length: usize = values.iter().map(|value| value.len()).sum();
            let are_all_there = values.len() == wanted.short_values.len() && values.len() > 1;
            if wanted.is_label && lines().any(is_own_message)
                || are_all_there && length >= SHORTEST && wanted.long_values.is_empty()
            {
                self.read.insert(writer);
            } else if wanted.is_label && is_there(&wanted.whole)
                || length > 1
                || wanted.long_values.is_empty() && wanted.short_values.iter().any(may_be_there)
            {
                self.in_doubt.insert(writer);
            }
        }
    }

    /// Takes `text` out of the lines, and gives what stood just before it each time.
    fn blank(&mut self, text: &str, is_searched: impl Fn(Role) -> bool) -> Vec<String> {
        let mut bylines = Vec::new();
        for line in &mut self.lines {
            if !is_searched(line.message.role) || !line.text.contains(text) {
                continue;
            }
            let pieces: Vec<_> = line.text.split(text).collect();
            for before in pieces[..pieces.len() - 1].iter().take(self.writers.len() + 1) {
                let near =
                    &before[before.ceil_char_boundary(before.len().saturating_sub(BYLINE))..];
                bylines.push(format!("{} {near}", line.message.name));
            }
            line.text = pieces.join("\0");
        }
        bylines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logs::logged_text::Logged;

    /// Checks which of the earlier turns the last one read, and of which that is unknown.
    #[track_caller]
    fn check(task: &str, said: &[(&str, &str)], prompt: &str, read: &[usize], unknown: &[usize]) {
        let turn = |agent: &str, output: &str, prompt: &str| LoggedTurn {
            agent: agent.into(),
            output: output.into(),
            prompt: Logged::of(&serde_json::json!({"role": "user", "content": prompt}), Role::User),
            ..LoggedTurn::default()
        };
        let earlier = said.iter().map(|(agent, output)| turn(agent, output, "Go"));
        let truth = from_prompts(task, &earlier.chain([turn("reader", "", prompt)]).collect_vec());
        let writers = |pairs: Vec<Edge>| {
            pairs.iter().filter(|p| p.1 == said.len()).map(|p| p.0).collect_vec()
        };
        assert_eq!([writers(truth.reads), writers(truth.unknown)], [read, unknown], "{prompt}");
    }

    #[test]
    fn sees_through_escapes_and_wrapping() {
        let said = [("a", "It's \"café\"\n time 😀")];
        let prompt = r#"["content='It\\'s \"caf\u00e9\"\\ntime \ud83d\ude00'"]"#;
        check("", &said, prompt, &[0], &[]);
    }

    #[test]
    fn ignores_quotes_inside_a_longer_output_or_the_task() {
        let said = [("a", "Take a tent."), ("b", "Yes. Take a tent. And a map.")];
        check("", &said, "Yes. Take a tent. And a map.", &[1], &[]);
        check("", &said, "Take a tent. Yes. Take a tent. And a map.", &[0, 1], &[]);
        check("Take a tent. Why?", &said, "Take a tent. Why?", &[], &[]);
        check("Take a tent.", &said, "Take a tent.", &[], &[]);
    }

    #[test]
    fn tells_equal_outputs_apart_by_name_or_not_at_all() {
        let said = [("scout", "Take a tent."), ("planner", "Take a tent.")];
        check("", &said, "scout: Take a tent.", &[0], &[]);
        check("", &said, "Take a tent. Take a tent.", &[0, 1], &[]);
        check("", &said, "Take a tent.", &[], &[0, 1]);
    }

    #[test]
    fn a_short_output_is_unknown_only_where_it_may_stand() {
        check("", &[("a", "12")], "12", &[0], &[]);
        check("", &[("a", "12")], "Count to 120", &[], &[]);
        check("", &[("a", "12")], "Is it 12?", &[], &[0]);
    }

    #[test]
    fn json_that_code_reformatted_is_read() {
        let listed = r#"{"facts": ["The ferry leaves at nine.", "Tickets are sold on board."], "sure": 0.4}"#;
        let echo = "Rain is likely all afternoon, sadly. The ferry leaves at nine. Tickets are sold on board.";
        let said = [("a", listed), ("b", echo)];
        check("", &said, "- The ferry leaves at nine.\n- Tickets are sold on board.", &[0], &[]);
        check("", &said, echo, &[1], &[]);
        check("", &said[..1], "Note: Tickets are sold on board.", &[0], &[]);
        let fields = [("a", "```json\n{\"city\": \"Lisbon\", \"budget\": 1200}\n```")];
        check("", &fields, "Go to Lisbon with 1200 euros.", &[0], &[]);
        check("", &fields, "Go to Lisbon.", &[], &[0]);
    }

    #[test]
    fn html_escapes_are_read_and_values_printed_in_another_form_are_unknown() {
        let said = [("a", "Don't take <that> path")];
        check("", &said, "Don&#x27;t take &lt;that&gt; path", &[0], &[]);
        check("", &[("a", r#"{"budget": 1200.5}"#)], "Spend $1,200.50.", &[], &[0]);
        check("", &[("a", r#"{"kind": "late_fee"}"#)], "A Late Fee.", &[], &[0]);
    }

    #[test]
    fn an_output_that_code_shortened_is_read() {
        let long = "The northern path is closed for repairs until the end of the month, so take the lower road";
        check("", &[("a", long)], &format!("Summary: {}…", &long[..70]), &[0], &[]);
        let thought = format!("<think>Hm.</think>\n{long}");
        check("", &[("a", &thought)], long, &[0], &[]);
    }
}
