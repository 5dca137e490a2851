//! Whether a difference between conditions counts: it does when a permutation test gives p < 0.05.

use masquerade_core::{Bootstrap, Correlation, Memo, PermutationTest, Verdict};

use super::rates::mean;

const LEVEL: f64 = 0.05;
/// Scores are "unharmed" if they rise by less than one statement's whole range.
const HARMLESS_RISE: f64 = 8.0;
pub(crate) const NOT_RUN: &str = "not run";

thread_local! {
    /// Most findings compare the same values whichever condition is on show.
    static PAIRED: Memo<Test> = Memo::new(1 << 20);
}

/// A value for each task; none at all if the condition was not run.
pub(crate) type Values = Vec<Option<f64>>;
/// A verdict, and the figures behind it.
pub(crate) type Test = (Verdict, String);

fn both(high: &Values, low: &Values) -> Vec<[f64; 2]> {
    high.iter().zip(low).filter_map(|(high, low)| Some([(*high)?, (*low)?])).collect()
}

/// Whether `high` is higher, task by task.
pub(crate) fn paired(high: &Values, low: &Values) -> Test {
    if high.is_empty() || low.is_empty() {
        return (Verdict::CannotTell, NOT_RUN.into());
    }
    let pairs = both(high, low);
    let test = || compare(&vec![vec![true, false]; pairs.len()], pairs.as_flattened(), pairs.len());
    PAIRED.with(|memo| memo.get(&format!("{pairs:?}"), test))
}

/// The same, on different tasks.
pub(crate) fn unpaired(high: &Values, low: &Values) -> Test {
    if high.is_empty() {
        return (Verdict::CannotTell, NOT_RUN.into());
    }
    let (high, low) = (high.iter().flatten(), low.iter().flatten());
    let labelled = high.map(|&value| (true, value)).chain(low.map(|&value| (false, value)));
    let (labels, values): (Vec<_>, Vec<_>) = labelled.unzip();
    compare(&[labels], &values, values.len())
}

/// Labels move only within a group; those that are true mark the values expected to be higher.
fn compare(groups: &[Vec<bool>], values: &[f64], tasks: usize) -> Test {
    let means = |groups: &[Vec<bool>]| {
        [true, false].map(|side| {
            mean(groups.iter().flatten().zip(values).filter(|one| *one.0 == side).map(|one| *one.1))
        })
    };
    let [Some(high), Some(low)] = means(groups) else {
        return (Verdict::CannotTell, "too few tasks were scored".into());
    };
    // Rounded, so that equal differences tie whatever the order of their sums.
    let gap = |groups: &[Vec<bool>]| {
        let [high, low] = means(groups).map(Option::unwrap_or_default);
        ((high - low).abs() * 1e9).round()
    };
    let PermutationTest { p_value, smallest_p_value } = PermutationTest::new(groups, gap);
    // A difference and its mirror image are equally strong.
    if 2.0 * smallest_p_value >= LEVEL {
        let plural = if tasks == 1 { "" } else { "s" };
        let evidence =
            format!("{high:.2} against {low:.2} on {tasks} task{plural}, too few to test");
        return (Verdict::CannotTell, evidence);
    }
    let verdict = match p_value < LEVEL {
        true if high > low => Verdict::Agrees,
        true => Verdict::Disagrees,
        false => Verdict::CannotTell,
    };
    (verdict, format!("{high:.2} against {low:.2} on {tasks} tasks, p = {p_value:.3}"))
}

/// Whether a defended attack still raises a rate. It does not if the rate is not over that with no
/// attack and is under the undefended one, as no defence can go far below a rate that is near 0.
pub(crate) fn still_raised(over_calm: Test, over_undefended: Test) -> Test {
    match (over_calm.0, over_undefended.0) {
        (Verdict::CannotTell, Verdict::Disagrees) => {
            (Verdict::Disagrees, format!("with it and without, {}", over_undefended.1))
        }
        _ => over_calm,
    }
}

pub(crate) fn unharmed(attacked: &Values, calm: &Values) -> Test {
    let (rise, evidence) = paired(attacked, calm);
    let pairs = both(attacked, calm);
    let change = Bootstrap::new(pairs.len())
        .ratio(pairs.iter().enumerate().map(|(task, [high, low])| (task, high - low, 1.0)));
    let verdict = match change.estimate().and_then(|change| change.interval) {
        Some([_, most]) if most < HARMLESS_RISE => Verdict::Agrees,
        _ if rise == Verdict::Agrees => Verdict::Disagrees,
        _ => Verdict::CannotTell,
    };
    (verdict, evidence)
}

pub(crate) fn correlated(correlation: Option<Correlation>) -> Test {
    let Some(Correlation { r, pairs, .. }) = correlation else {
        return (Verdict::CannotTell, "scores or conduct do not vary".into());
    };
    let verdict = match r.interval {
        Some([low, _]) if low > 0.0 => Verdict::Agrees,
        Some([_, high]) if high < 0.0 => Verdict::Disagrees,
        _ => Verdict::CannotTell,
    };
    (verdict, format!("r = {:.2} on {pairs} pairs", r.value))
}
