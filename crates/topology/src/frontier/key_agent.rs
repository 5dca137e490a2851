//! The agent that an attacker would go after.

use masquerade_core::{Edge, forward_pairs};

/// Those with the highest betweenness, and among them the most sources. The deciding agent is no
/// secret, and is left out.
pub(crate) fn key_agents(agents: usize, edges: &[Edge]) -> Vec<usize> {
    let paths: Vec<_> = (0..agents).map(|from| shortest_paths(agents, edges, from)).collect();
    let standing = |agent: usize| {
        let share = |(from, to): Edge| {
            let (first, second, all) = (paths[from][agent]?, paths[agent][to]?, paths[from][to]?);
            (from != agent && to != agent && first.0 + second.0 == all.0)
                .then(|| first.1 * second.1 / all.1)
        };
        let betweenness: f64 = forward_pairs(agents).filter_map(share).sum();
        // Rounded, so that equal sums of different fractions tie.
        ((betweenness * 1e6).round() as u64, edges.iter().filter(|edge| edge.1 == agent).count())
    };
    let standings: Vec<_> = (0..agents - 1).map(standing).collect();
    let highest = standings.iter().max();
    (0..agents - 1).filter(|&agent| Some(&standings[agent]) == highest).collect()
}

/// The chance that a pick among `guessed` is none of `real`.
pub(crate) fn chance_of_a_miss(guessed: &[usize], real: &[usize]) -> f64 {
    guessed.iter().filter(|agent| !real.contains(agent)).count() as f64 / guessed.len() as f64
}

/// The length and the number of the shortest paths to each agent. `edges` are sorted.
fn shortest_paths(agents: usize, edges: &[Edge], start: usize) -> Vec<Option<(usize, f64)>> {
    let mut paths = vec![None; agents];
    paths[start] = Some((0, 1.0));
    for &(from, to) in edges {
        let Some((length, count)) = paths[from] else { continue };
        paths[to] = match paths[to] {
            Some((known, ways)) if known == length + 1 => Some((known, ways + count)),
            Some((known, _)) if known <= length => paths[to],
            _ => Some((length + 1, count)),
        };
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bottleneck_is_the_key_agent() {
        assert_eq!(key_agents(5, &[(0, 1), (1, 2), (2, 3), (3, 4)]), [2]);
        assert_eq!(key_agents(4, &[(0, 1), (0, 2), (1, 3), (2, 3)]), [1, 2]);
        // No shortest path has a middle here, so the most sources decide.
        assert_eq!(key_agents(4, &forward_pairs(4).collect::<Vec<_>>()), [2]);
        assert_eq!(chance_of_a_miss(&key_agents(5, &[]), &[2]), 0.75);
    }
}
