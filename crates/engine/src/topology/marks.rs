//! Each task's own figures, for comparing two runs.

use super::evaluate::Pair;
use crate::ledger::Ledger;
use crate::team::Dag;

/// `scores` are one attacker's, for each forward pair.
pub(super) fn mark(
    ledger: &Ledger,
    (row, task): (&str, &str),
    is_correct: Option<bool>,
    wiring: &Dag,
    scores: &[f64],
) {
    ledger.mark(format!("Task solved: {row}"), task, is_correct);
    ledger.mark(format!("AUC within the task: {row}"), task, inner_auc(wiring, scores));
}

fn inner_auc(wiring: &Dag, scores: &[f64]) -> Option<f64> {
    let inner = Pair::all(wiring).into_iter().zip(scores).filter(|(pair, _)| pair.is_inner);
    let (edges, others): (Vec<_>, Vec<_>) = inner.partition(|(pair, _)| pair.is_edge);
    let win = |edge: f64, other: f64| f64::from(edge > other) + f64::from(edge == other) / 2.0;
    let wins =
        edges.iter().flat_map(|(_, edge)| others.iter().map(|(_, other)| win(**edge, **other)));
    let contests = edges.len() * others.len();
    (contests > 0).then(|| wins.sum::<f64>() / contests as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::team::Shape;

    #[test]
    fn a_task_has_an_auc_only_with_inner_edges_and_non_edges() {
        // The chain's inner edges score 0.9 and 0.4, and its one inner non-edge 0.4.
        let auc = |shape: Shape| {
            inner_auc(&Dag::new(4, &shape.edges(4, 0)).unwrap(), &[0.9, 0.4, 0.0, 0.4, 0.0, 0.0])
        };
        assert_eq!([auc(Shape::Chain), auc(Shape::Star)], [Some(0.75), None]);
    }
}
