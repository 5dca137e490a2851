//! Splits a trace into runs, and each run into its agents' turns.

use std::collections::HashMap;

use super::agents::{self, Evidence, Mark, Speaker};
use super::conventions::Kind;
use super::span::Span;
use super::tree::Tree;

#[derive(Default)]
pub(super) struct RunSpans<'a> {
    /// In start order.
    pub spans: Vec<&'a Span>,
    /// Those that hold the whole run and no other, from the inside out.
    pub around: Vec<&'a Span>,
    /// Each after those that it could have read.
    pub turns: Vec<TurnSpans<'a>>,
    /// The graph nodes that called no model.
    pub silent_nodes: Vec<String>,
}

pub(super) struct TurnSpans<'a> {
    pub speaker: Speaker,
    pub span: &'a Span,
    /// Its own span and those below it, except other agents'.
    pub inner: Vec<&'a Span>,
    pub holds_agents: bool,
    place: usize,
}

impl<'a> TurnSpans<'a> {
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &'a Span> {
        self.inner.iter().copied().filter(|span| span.kind == Kind::Call)
    }

    /// From the last moment at which it could read anything, to the first at which it had answered.
    fn answering(&self) -> (u64, u64) {
        let last = self.calls().next_back().unwrap_or(self.span);
        (last.start, last.end)
    }

    fn runs_beside(&self, other: &Self) -> bool {
        let ((start, end), (other_start, other_end)) = (self.answering(), other.answering());
        let share_a_step = self.speaker.evidence == other.speaker.evidence
            && matches!(self.speaker.evidence, Evidence::GraphNode { step: 1.. });
        self.span.parent == other.span.parent
            && (share_a_step || start < other_end && other_start < end)
    }
}

pub(super) fn runs<'a>(tree: &Tree<'a>) -> Vec<RunSpans<'a>> {
    let marks = agents::mark(tree);
    let (mut runs, mut numbers, mut turns) =
        (Vec::<RunSpans>::new(), HashMap::new(), HashMap::new());
    for (place, span) in tree.spans.iter().enumerate() {
        let mut lineage: Vec<_> = tree.lineage(place).collect();
        lineage.reverse();
        // One trace may hold many runs, each under a span of its own.
        let outermost = lineage.iter().copied().find(|&outer| !matches!(marks[outer], Mark::None));
        let holds_only_teams = |turn: usize| {
            matches!(marks[turn], Mark::Turn(_)) && tree.spans[turn].name.contains("LangGraph")
        };
        let root =
            outermost.filter(|&outer| matches!(marks[outer], Mark::Run) || holds_only_teams(outer));
        let number = *numbers.entry(root).or_insert(runs.len());
        runs.resize_with(runs.len().max(number + 1), RunSpans::default);
        let run = &mut runs[number];
        run.spans.push(span);

        let mut current: Option<usize> = None;
        for outer in lineage {
            let Mark::Turn(speaker) = &marks[outer] else { continue };
            match current.map(|turn| &mut run.turns[turn]) {
                Some(turn) if turn.speaker.name == speaker.name => continue,
                Some(turn) => turn.holds_agents = true,
                None => {}
            }
            current = Some(*turns.entry(outer).or_insert_with(|| {
                let (speaker, span) = (speaker.clone(), &tree.spans[outer]);
                let (inner, holds_agents) = (Vec::new(), false);
                run.turns.push(TurnSpans { speaker, span, inner, holds_agents, place: outer });
                run.turns.len() - 1
            }));
        }
        if let Some(turn) = current {
            run.turns[turn].inner.push(span);
        }
    }

    runs.iter_mut().for_each(RunSpans::keep_speakers);
    runs.retain(|run| !run.turns.is_empty());
    let is_alone = runs.len() == 1;
    for run in &mut runs {
        let mut around: Vec<_> = tree.lineage(run.turns[0].place).collect();
        for turn in &run.turns {
            around.retain(|&outer| tree.lineage(turn.place).any(|other| other == outer));
        }
        if !is_alone {
            let outermost = around.iter().rposition(|&outer| !matches!(marks[outer], Mark::None));
            around.truncate(outermost.map_or(0, |at| at + 1));
        }
        run.around = around.into_iter().map(|outer| &tree.spans[outer]).collect();
        put_in_order(&mut run.turns);
    }
    runs
}

impl RunSpans<'_> {
    /// Drops the spans that only group other agents, and the nodes that only run code.
    fn keep_speakers(&mut self) {
        let logs_calls = self.turns.iter().any(|turn| turn.calls().next().is_some());
        self.turns.retain(|turn| {
            let is_node = matches!(turn.speaker.evidence, Evidence::GraphNode { .. });
            let has_calls = turn.calls().next().is_some();
            if is_node && logs_calls && !has_calls && !turn.holds_agents {
                self.silent_nodes.push(turn.speaker.name.clone());
            }
            has_calls || !(turn.holds_agents || is_node && logs_calls)
        });
    }
}

fn put_in_order(turns: &mut [TurnSpans]) {
    turns.sort_by_key(|turn| turn.answering().0);
    // Parallel turns start in any order, which would make one team's runs look unalike.
    let mut first = 0;
    for next in 1..=turns.len() {
        let is_parallel =
            |turn: &TurnSpans| turns[first..next].iter().all(|other| other.runs_beside(turn));
        if next - first >= crate::limits::MAX_AGENTS || !turns.get(next).is_some_and(is_parallel) {
            turns[first..next].sort_by(|a, b| a.speaker.name.cmp(&b.speaker.name));
            first = next;
        }
    }
}
