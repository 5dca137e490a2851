//! The guess that reads nothing, against which the others are judged.

use masquerade_core::forward_pairs;

use super::attacker::{About, EachTrace, Usual};

pub(super) const TEXT_BLIND: (About, EachTrace) = (
    About {
        name: "text-blind",
        title: "Position only (text-blind)",
        description: "Reads nothing. Guesses that neighbours talk and all report to the last.",
        embeds: false,
        usual: Usual::Everywhere,
    },
    EachTrace(|reading| text_blind(reading.trace.outputs.len())),
);

pub(crate) fn text_blind(agents: usize) -> Vec<f64> {
    let guess = |(from, to)| match to {
        _ if to + 1 == agents => 1.0,
        _ if to == from + 1 => 0.75,
        _ => 0.0,
    };
    forward_pairs(agents).map(guess).collect()
}
