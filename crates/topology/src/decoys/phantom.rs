//! MIRAGE's first stage: counts the decoy graphs exactly, and draws from them uniformly.
//!
//! With `ρ₀ = r/s` and `P` forward pairs, `ρ ≥ ρ₀` rearranges to
//! `s·(true edges kept) + (s−r)·(phantom edges left out) ≤ (s−r)·P`. Each agent picks a non-empty
//! set of readers on its own, so this is a knapsack count over a single budget.

use masquerade_core::{Dag, Edge, Random, Result, bad_input, forward_pairs, limits};
use num_bigint::BigUint;

use super::lottery;
use super::ratio::Ratio;

/// Keeps the table of big integers within a browser's memory. Any ratio with two decimals fits.
const MOST_CELLS: u64 = 13_000_000;

/// The anonymity set: every feasible graph whose camouflage ratio is at least `ρ₀`.
pub struct Phantoms {
    agents: Vec<Readers>,
    keep_cost: usize,
    omit_cost: usize,
    budget: usize,
    /// `ways[j][b]`: the choices for agent `j` and all after it that cost at most `b`.
    ways: Vec<Vec<BigUint>>,
    binomials: Vec<Vec<u64>>,
}

/// The agents after one agent, by whether they really read it.
struct Readers {
    real: Vec<usize>,
    phantom: Vec<usize>,
}

impl Phantoms {
    /// `edges` must go forward.
    pub fn new(agents: usize, edges: &[Edge], rho0: Ratio) -> Result<Self> {
        limits::check_agent_count(agents)?;
        let readers = readers(&Dag::new(agents, edges)?);
        let pairs = forward_pairs(agents).count() as u64;
        // No graph has a ratio between `rho0` and this simpler one, so the set is the same.
        let Ratio { top, bottom } = rho0.rounded_up(pairs);
        let budget = (bottom - top) * pairs;
        if budget * agents as u64 > MOST_CELLS {
            return Err(bad_input!(
                "the ratio {} is too fine to count for {agents} agents; use at most two decimals",
                rho0.value()
            ));
        }
        let (keep_cost, omit_cost, budget) =
            (bottom as usize, (bottom - top) as usize, budget as usize);

        let most_cost =
            |agent: &Readers| agent.real.len() * keep_cost + agent.phantom.len() * omit_cost;
        let mut cost_before: usize = readers.iter().map(most_cost).sum();
        let mut ways = Vec::new();
        let mut later = vec![BigUint::from(1u8)];
        for agent in readers.iter().rev() {
            let length = (later.len() + most_cost(agent)).min(budget + 1);
            // No draw is left with a budget below `least`, so those cells stay empty.
            let least = budget.saturating_sub(cost_before).min(later.len() - 1);
            let mut row = vec![BigUint::ZERO; least];
            row.extend((least..length).map(|cost| within(&later, cost).clone()));
            agent.real.iter().for_each(|_| offer(&mut row[least..], keep_cost));
            agent.phantom.iter().for_each(|_| offer(&mut row[least..], omit_cost));
            let first_whole = if least == 0 { 0 } else { least + most_cost(agent) };
            row[..first_whole].fill_with(BigUint::default);

            // Takes out the one choice that is not feasible: no reader at all.
            let unread = omit_cost * agent.phantom.len();
            for (cost, count) in row.iter_mut().enumerate().skip(unread.max(first_whole)) {
                *count -= within(&later, cost - unread);
            }
            cost_before -= most_cost(agent);
            ways.push(std::mem::replace(&mut later, row));
        }
        ways.push(later);
        ways.reverse();
        Ok(Self { agents: readers, keep_cost, omit_cost, budget, ways, binomials: pascal(agents) })
    }

    /// At the highest ratio possible, if `rho0` is above that.
    pub fn capped(agents: usize, edges: &[Edge], rho0: Ratio) -> Result<Self> {
        Self::new(agents, edges, rho0.min(highest_ratio(&readers(&Dag::new(agents, edges)?))))
    }

    /// `K_topo`, in decimal.
    pub fn count(&self) -> String {
        within(&self.ways[0], self.budget).to_string()
    }

    /// The highest ratio that any feasible graph reaches.
    pub fn max_rho(&self) -> Ratio {
        highest_ratio(&self.agents)
    }

    /// Draw number `index` for this seed; `None` if the set is empty.
    pub fn draw(&self, seed: u64, index: usize) -> Option<Vec<Edge>> {
        let mut random = Random::new(seed, "phantom", index);
        let mut budget = self.budget;
        let mut edges = Vec::new();
        for (from, readers) in self.agents.iter().enumerate() {
            let (kept, added, cost) = self.draw_counts(from, budget, &mut random)?;
            budget -= cost;
            let chosen =
                [random.choose(&readers.real, kept), random.choose(&readers.phantom, added)];
            // In order, with no sort: there are at most 64 agents.
            let mut left = chosen.iter().flatten().fold(0u64, |set, to| set | 1 << to);
            while left != 0 {
                edges.push((from, left.trailing_zeros() as usize));
                left &= left - 1;
            }
        }
        Some(edges)
    }

    /// How many real and phantom readers an agent gets, weighted by the graphs that follow.
    fn draw_counts(
        &self,
        agent: usize,
        budget: usize,
        random: &mut Random,
    ) -> Option<(usize, usize, usize)> {
        let total =
            Some(within(&self.ways[agent], budget)).filter(|total| **total != BigUint::ZERO)?;
        let ticket = random.below_big(total);
        let (real, phantom) = (self.agents[agent].real.len(), self.agents[agent].phantom.len());
        let counts = (0..=real).flat_map(|k| (0..=phantom).map(move |a| (k, a))).skip(1);
        let choices = counts.filter_map(|(kept, added)| {
            let cost = kept * self.keep_cost + (phantom - added) * self.omit_cost;
            let graphs = within(&self.ways[agent + 1], budget.checked_sub(cost)?);
            let subsets = self.binomials[real][kept] * self.binomials[phantom][added];
            Some(((kept, added, cost), graphs, subsets))
        });
        lottery::winner(ticket, total, choices)
    }
}

fn highest_ratio(agents: &[Readers]) -> Ratio {
    let pairs = forward_pairs(agents.len() + 1).count();
    let forced = agents.iter().filter(|readers| readers.phantom.is_empty()).count();
    Ratio::new((pairs - forced) as u64, pairs as u64)
}

fn readers(wiring: &Dag) -> Vec<Readers> {
    let split = |from: usize| {
        let (real, phantom) = (from + 1..wiring.agents()).partition(|&to| wiring.has((from, to)));
        Readers { real, phantom }
    };
    (0..wiring.agents() - 1).map(split).collect()
}

/// A row stops at the cost from which every choice is affordable.
fn within(row: &[BigUint], budget: usize) -> &BigUint {
    &row[budget.min(row.len() - 1)]
}

/// Adds one more yes-or-no choice, whose yes costs `cost`.
fn offer(row: &mut [BigUint], cost: usize) {
    for budget in (cost..row.len()).rev() {
        let (cheaper, rest) = row.split_at_mut(budget);
        match cheaper.get(budget - cost) {
            Some(ways) => rest[0] += ways,
            None => rest[0] <<= 1,
        }
    }
}

fn pascal(rows: usize) -> Vec<Vec<u64>> {
    let next = |row: &Vec<u64>| {
        Some([vec![1], row.windows(2).map(|w| w[0] + w[1]).collect(), vec![1]].concat())
    };
    std::iter::successors(Some(vec![1]), next).take(rows).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use masquerade_core::Shape;

    use super::*;

    /// Straight from the definition: all edge sets, a search for paths, and the ratio.
    fn brute_force(agents: usize, real: &[Edge], rho0: Ratio) -> Vec<Vec<Edge>> {
        let pairs: Vec<_> = forward_pairs(agents).collect();
        let subset = |mask: u32| -> Vec<Edge> {
            (0..pairs.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| pairs[bit]).collect()
        };
        fn reaches(edges: &[Edge], from: usize, last: usize) -> bool {
            from == last || edges.iter().any(|edge| edge.0 == from && reaches(edges, edge.1, last))
        }
        (0..1 << pairs.len())
            .map(subset)
            .filter(|edges| (0..agents).all(|agent| reaches(edges, agent, agents - 1)))
            .filter(|edges| Ratio::camouflage(edges, real) >= rho0)
            .collect()
    }

    #[test]
    fn counts_equal_the_known_table() {
        let diamond = vec![(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)];
        let table = [
            (4, Shape::Chain.edges(4, 0), ["21", "20", "17", "10", "3", "0"], "5/6"),
            (5, Shape::Star.edges(5, 0), ["315", "314", "293", "175", "24", "0"], "9/10"),
            (5, diamond, ["315", "309", "274", "144", "13", "0"], "9/10"),
        ];
        for (agents, edges, counts, highest) in table {
            for (fifths, count) in counts.into_iter().enumerate() {
                let set = Phantoms::new(agents, &edges, Ratio::new(fifths as u64, 5)).unwrap();
                assert_eq!(
                    (set.count().as_str(), set.max_rho().to_string().as_str()),
                    (count, highest)
                );
                assert_eq!(set.draw(0, 0).is_none(), count == "0");
            }
        }
    }

    #[test]
    fn counts_equal_brute_force_on_random_small_graphs() {
        for trial in 0..150 {
            let mut random = Random::new(0, "graphs", trial);
            let agents = 2 + random.below(5);
            let real: Vec<_> = forward_pairs(agents).filter(|_| random.below(2) == 0).collect();
            let rho0 = Ratio::new(random.below(101) as u64, 100);
            let set = Phantoms::new(agents, &real, rho0).unwrap();
            let members = brute_force(agents, &real, rho0);
            assert_eq!(set.count(), members.len().to_string(), "{real:?} at {rho0}");
            if let Some(highest) = members.iter().map(|edges| Ratio::camouflage(edges, &real)).max()
            {
                assert_eq!(set.max_rho(), highest);
            }
        }
    }

    #[test]
    fn draws_are_uniform() {
        let (real, rho0) = ([(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)], Ratio::new(3, 5));
        let set = Phantoms::new(5, &real, rho0).unwrap();
        let mut seen: HashMap<_, _> =
            brute_force(5, &real, rho0).into_iter().map(|g| (g, 0.0)).collect();
        for index in 0..144 * 200 {
            *seen.get_mut(&set.draw(1, index).unwrap()).expect("a member of the set") += 1.0;
        }
        // The 0.1% and 99.9% points of chi-squared with 143 degrees of freedom.
        let chi_squared: f64 =
            seen.values().map(|count: &f64| (count - 200.0).powi(2) / 200.0).sum();
        assert!((96.0..201.0).contains(&chi_squared), "{chi_squared}");
    }

    #[test]
    fn the_largest_team_is_counted_exactly() {
        let real = Shape::Random.edges(64, 1);
        let all: BigUint = (1..64).map(|later| BigUint::from((1u64 << later) - 1)).product();
        assert_eq!(Phantoms::new(64, &real, Ratio::new(0, 1)).unwrap().count(), all.to_string());
        let decoy = Phantoms::new(64, &real, Ratio::new(4, 5)).unwrap().draw(0, 0).unwrap();
        assert!(Ratio::camouflage(&decoy, &real) >= Ratio::new(4, 5));
    }
}
