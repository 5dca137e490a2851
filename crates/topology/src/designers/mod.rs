//! Networks that design a team for a query: G-Designer, AGP and ARG-Designer.

mod agp;
mod arg;
mod g_designer;
mod pools;
mod scorer;
#[cfg(test)]
mod tests;
mod training;
mod weights;

use masquerade_core::{Asset, asset};
use masquerade_embed::Vectors;
use serde::{Deserialize, Serialize};

pub use pools::Pool;
pub(crate) use pools::{ROLES, roles};
pub use training::{Training, train};
pub use weights::Weights;

use masquerade_core::{Agent, Edge, Matrix, Random, Result, bad_input};
use masquerade_files::Graph;
use masquerade_models::{Scheduler, Services};

/// The width of every hidden layer.
const WIDTH: usize = 16;
/// How far a layer that reads a unit embedding starts from zero.
const READING_BOUND: f32 = 1.0;
/// A run with a greater reward counts as solved.
const SOLVED: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Designer {
    GDesigner,
    Agp,
    ArgDesigner,
}

impl Designer {
    pub const ALL: &[Self] = &[Self::GDesigner, Self::Agp, Self::ArgDesigner];

    pub fn name(self) -> &'static str {
        match self {
            Self::GDesigner => "g-designer",
            Self::Agp => "agp",
            Self::ArgDesigner => "arg-designer",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::GDesigner => "G-Designer",
            Self::Agp => "AGP",
            Self::ArgDesigner => "ARG-Designer",
        }
    }

    pub(crate) const fn weights(self) -> &'static Asset {
        match self {
            Self::GDesigner => &asset!("designers/g-designer.json"),
            Self::Agp => &asset!("designers/agp.json"),
            Self::ArgDesigner => &asset!("designers/arg-designer.json"),
        }
    }

    /// The most agents in a team, with the one that decides.
    pub(crate) fn most_agents(self, pool: Pool) -> usize {
        1 + if self == Self::Agp { pool.kept() } else { pool.seats() }
    }

    fn untrained(self, seed: u64) -> Vec<Matrix> {
        match self {
            Self::GDesigner | Self::Agp => scorer::Scorer::new(seed).1,
            Self::ArgDesigner => arg::Generator::new(seed).1,
        }
    }

    fn sample(self, weights: &[Matrix], brief: &Brief, random: &mut Random) -> Design {
        match self {
            Self::GDesigner => g_designer::sample(weights, brief, random),
            Self::Agp => agp::sample(weights, brief, random),
            Self::ArgDesigner => arg::sample(weights, brief, random),
        }
    }

    async fn learn(
        self,
        briefs: &[Brief],
        runs: usize,
        seed: u64,
        reward: &impl Reward,
    ) -> Result<Vec<Matrix>> {
        let (mut weights, random) = (self.untrained(seed), &mut Random::new(seed, "training", 0));
        match self {
            Self::GDesigner => g_designer::train(&mut weights, briefs, runs, random, reward).await,
            Self::Agp => agp::train(&mut weights, briefs, runs, random, reward).await,
            Self::ArgDesigner => arg::train(&mut weights, briefs, runs, random, reward).await,
        }?;
        Ok(weights)
    }
}

/// All that a designer knows: the embeddings of the query and of each role in the pool.
struct Brief {
    pool: Pool,
    query: Matrix,
    roles: Matrix,
    /// The roles themselves, and the one that decides.
    agents: Vec<Agent>,
}

/// The agents before the deciding one, which reads them all.
#[derive(Debug, Clone, Default, PartialEq)]
struct Design {
    /// Places in the pool, in execution order.
    roles: Vec<usize>,
    edges: Vec<Edge>,
}

/// A design, tried on the brief with this index.
type Trial = (usize, Design);

/// Runs trials side by side. A reward is absent where the run could not be graded.
trait Reward: AsyncFn(&[Trial]) -> Result<Vec<Option<f32>>> {}
impl<T: AsyncFn(&[Trial]) -> Result<Vec<Option<f32>>>> Reward for T {}

/// The trials that solved their task.
async fn solved(trials: Vec<Trial>, reward: &impl Reward) -> Result<Vec<Trial>> {
    let rewards = reward(&trials).await?;
    let is_solved = |reward: &Option<f32>| reward.is_some_and(|reward| reward > SOLVED);
    Ok(trials.into_iter().zip(rewards).filter(|(_, r)| is_solved(r)).map(|(t, _)| t).collect())
}

/// A whole team, in execution order.
pub(crate) struct Lineup {
    pub agents: Vec<Agent>,
    pub edges: Vec<Edge>,
}

impl Design {
    fn lineup(&self, roles: &[Agent]) -> Lineup {
        let hire = |(seat, role): (usize, &usize)| {
            let Agent { name, prompt } = &roles[*role];
            match self.roles[..seat].iter().filter(|earlier| *earlier == role).count() {
                0 => Agent::new(name, prompt),
                namesakes => Agent::new(&format!("{name} {}", namesakes + 1), prompt),
            }
        };
        let agents = self.roles.iter().enumerate().map(hire).chain(roles.last().cloned()).collect();
        let mut edges = self.edges.clone();
        edges.extend((0..self.roles.len()).map(|seat| (seat, self.roles.len())));
        edges.sort_unstable();
        Lineup { agents, edges }
    }
}

async fn briefs(queries: &[(Pool, &str)], scheduler: &Scheduler<'_>) -> Result<Vec<Brief>> {
    let mut briefs = Vec::new();
    for queries in queries.chunk_by(|left, right| left.0 == right.0) {
        let pool = queries[0].0;
        let (agents, mut vectors) = (pool.roles(scheduler.services.kit)?, Vectors::default());
        let roles: Vec<_> = agents[..agents.len() - 1].iter().map(|role| &*role.prompt).collect();
        scheduler
            .embed(queries.iter().map(|query| query.1).chain(roles.clone()), &mut vectors)
            .await?;
        let roles: Vec<_> = roles.iter().map(|role| vectors.pooled(role)).collect();
        briefs.extend(queries.iter().map(|(_, query)| Brief {
            pool,
            query: Matrix::from_rows(&[vectors.pooled(query)]),
            roles: Matrix::from_rows(&roles),
            agents: agents.clone(),
        }));
    }
    Ok(briefs)
}

/// A team for each query.
pub(crate) async fn lineups(
    weights: &Weights,
    queries: &[(Pool, &str)],
    seed: u64,
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Lineup>> {
    let (designer, matrices) = (weights.designer, weights.matrices()?);
    let draw = |(index, brief): (usize, &Brief)| {
        let mut random = Random::new(seed, designer.name(), index);
        designer.sample(&matrices, brief, &mut random).lineup(&brief.agents)
    };
    Ok(briefs(queries, scheduler).await?.iter().enumerate().map(draw).collect())
}

/// Designs a team for one query. With no `pool`, it takes the one that the query is most like.
pub async fn design(
    weights: &Weights,
    pool: Option<Pool>,
    query: &str,
    seed: u64,
    services: Services<'_>,
) -> Result<Graph> {
    if query.trim().is_empty() {
        return Err(bad_input!("the query is empty"));
    }
    let queries = [(pool.unwrap_or_else(|| Pool::for_query(query)), query)];
    let Lineup { agents, edges } =
        lineups(weights, &queries, seed, &Scheduler::new(services)).await?.remove(0);
    Ok(Graph { agents: agents.into_iter().map(|agent| agent.name).collect(), edges })
}
