//! ARG-Designer: writes a team one agent at a time, each with its role and its incoming edges.

use masquerade_core::{
    AdamW, Edge, Gru, Linear, Matrix, Parameters, Random, Result, Tape, Var, forward_pairs,
};
use masquerade_embed::DIMENSIONS;

use super::{Brief, Design, READING_BOUND, Reward, Trial, WIDTH, solved};

const FEWEST_AGENTS: usize = 2;
const ROLE_WEIGHT: f32 = 0.2;
const EDGE_WEIGHT: f32 = 0.8;
/// The rate and the steps of each phase.
const COLD_START: (f32, usize) = (0.005, 15);
const FINE_TUNING: (f32, usize) = (0.005, 30);
const PRUNED_SHARE: f32 = 0.25;
const REPLAYED_SHARE: f32 = 0.3;

pub(super) struct Generator {
    query: Linear,
    role: Linear,
    next_role: Linear,
    stop: Linear,
    agents: Gru,
    last_choice: Linear,
    edges: Gru,
    edge: Linear,
}

/// Who makes the generator's choices. One loop serves both, so training and sampling cannot drift.
enum Author<'a> {
    Teacher(&'a Design),
    Chance(&'a mut Random),
}

impl Author<'_> {
    /// `odds` has one for each role; what is left of `total` is for stopping.
    fn role(&mut self, seat: usize, odds: &[f32], total: f32, may_stop: bool) -> Option<usize> {
        match self {
            Self::Teacher(design) => design.roles.get(seat).copied(),
            Self::Chance(random) => {
                let mut left = random.unit() * total;
                let drawn = odds.iter().position(|odds| {
                    left -= odds;
                    left < 0.0
                });
                drawn.or((!may_stop).then_some(odds.len() - 1))
            }
        }
    }

    fn edge(&mut self, edge: Edge, chance: f32) -> bool {
        match self {
            Self::Teacher(design) => design.edges.contains(&edge),
            Self::Chance(random) => random.unit() < chance,
        }
    }
}

impl Generator {
    pub fn new(seed: u64) -> (Self, Vec<Matrix>) {
        let mut parameters = Parameters::new(seed, "generator");
        let generator = Self {
            query: parameters.linear_within(DIMENSIONS, WIDTH, READING_BOUND),
            role: parameters.linear_within(DIMENSIONS, WIDTH, READING_BOUND),
            next_role: parameters.linear(WIDTH, WIDTH),
            stop: parameters.linear(WIDTH, 1),
            agents: parameters.gru(WIDTH, WIDTH),
            last_choice: parameters.linear(1, WIDTH),
            edges: parameters.gru(WIDTH, WIDTH),
            edge: parameters.linear(WIDTH, 1),
        };
        (generator, parameters.weights)
    }

    /// The design, and the weighted surprise of its choices.
    fn write<'t>(
        &self,
        weights: &[Var<'t>],
        brief: &Brief,
        mut author: Author,
    ) -> (Design, Var<'t>) {
        let constant = |matrix: &Matrix| weights[0].constant(matrix.clone());
        let number = |value: f32| constant(&Matrix::from_fn(1, 1, |_, _| value));
        let task = self.query.apply(weights, constant(&brief.query)).tanh();
        let roles = self.role.apply(weights, constant(&brief.roles)).tanh();
        let (mut design, mut state, mut loss) = (Design::default(), task, number(0.0));

        for seat in 0..brief.pool.seats() {
            let may_stop = seat >= FEWEST_AGENTS;
            let odds = self.next_role.apply(weights, state).dots(roles).exp();
            let stop = self.stop.apply(weights, state).exp() * f32::from(may_stop);
            let total = odds.row_mean() + stop;
            let role = author.role(seat, &odds.value().values, total.number(), may_stop);
            let chosen = role.map_or(stop, |role| odds.transposed().row(role));
            loss = loss + (total.ln() - chosen.ln()) * ROLE_WEIGHT;
            let Some(role) = role else { break };
            state = self.agents.step(weights, roles.row(role) + task, state);

            let (mut walk, mut is_edge) = (state, false);
            for (from, &earlier) in design.roles.iter().enumerate().rev() {
                let last_choice = self.last_choice.apply(weights, number(is_edge.into()));
                walk = self.edges.step(weights, roles.row(earlier) + last_choice, walk);
                let logit = self.edge.apply(weights, walk);
                is_edge = author.edge((from, seat), logit.sigmoid().number());
                loss = loss + logit.cross_entropy(|_, _| is_edge.into()) * EDGE_WEIGHT;
                design.edges.extend(is_edge.then_some((from, seat)));
            }
            design.roles.push(role);
        }
        (design, loss)
    }
}

pub(super) fn sample(weights: &[Matrix], brief: &Brief, random: &mut Random) -> Design {
    let (tape, generator) = (Tape::default(), Generator::new(0).0);
    let (design, _) = generator.write(&tape.variables(weights), brief, Author::Chance(random));
    connected(design, random)
}

/// Gives a parent to each later agent that has none.
fn connected(mut design: Design, random: &mut Random) -> Design {
    for seat in 1..design.roles.len() {
        if design.edges.iter().all(|&(_, to)| to != seat) {
            design.edges.push((random.below(seat), seat));
        }
    }
    design
}

pub(super) async fn train(
    weights: &mut [Matrix],
    briefs: &[Brief],
    runs: usize,
    random: &mut Random,
    reward: &impl Reward,
) -> Result<()> {
    let cold_runs = runs / 3;
    let dense = |run| (run % briefs.len(), shaped(&briefs[run % briefs.len()], |_| true, random));
    let mut cold = solved((0..cold_runs).map(dense).collect(), reward).await?;
    fit(weights, briefs, &cold, COLD_START);

    let lean = |run: usize| {
        let (task, brief) = (run % briefs.len(), &briefs[run % briefs.len()]);
        let design = match random.below(3) {
            0 => shaped(brief, |(from, to)| to == from + 1, random),
            1 => shaped(brief, |(from, _)| from == 0, random),
            _ => {
                let mut design = sample(weights, brief, random);
                design.edges.retain(|_| random.unit() >= PRUNED_SHARE);
                connected(design, random)
            }
        };
        (task, design)
    };
    let mut examples = solved((cold_runs..runs).map(lean).collect(), reward).await?;
    cold.retain(|_| random.unit() < REPLAYED_SHARE);
    examples.extend(cold);
    fit(weights, briefs, &examples, FINE_TUNING);
    Ok(())
}

/// A random number of random roles.
fn shaped(brief: &Brief, is_edge: fn(Edge) -> bool, random: &mut Random) -> Design {
    let size = FEWEST_AGENTS + random.below(brief.pool.seats() - FEWEST_AGENTS + 1);
    Design {
        roles: (0..size).map(|_| random.below(brief.roles.rows)).collect(),
        edges: forward_pairs(size).filter(|&pair| is_edge(pair)).collect(),
    }
}

fn fit(weights: &mut [Matrix], briefs: &[Brief], examples: &[Trial], (rate, steps): (f32, usize)) {
    let mut optimiser = AdamW::new(rate, weights);
    for _ in (0..steps).filter(|_| !examples.is_empty()) {
        optimiser.step(weights, |weights| loss(weights, briefs, examples));
    }
}

pub(super) fn loss<'t>(weights: &[Var<'t>], briefs: &[Brief], examples: &[Trial]) -> Var<'t> {
    let generator = Generator::new(0).0;
    let term = |(task, design): &Trial| {
        generator.write(weights, &briefs[*task], Author::Teacher(design)).1
    };
    Var::mean(examples.iter().map(term))
}
