//! The flags that change an experiment before it runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use masquerade_engine::formats::read_graph;
use masquerade_engine::team::{Shape, Style, Wiring};
use masquerade_engine::topology::study::Study;
use masquerade_engine::topology::{Experiment, Mirage, Ratio, Tasks};

use crate::host::columns::Columns;
use crate::host::{benchmarks, files};

/// Not the defender's seed, whose change must leave the team as it is.
const RANDOM_SHAPE_SEED: u64 = 1;

#[derive(clap::Args)]
#[command(next_help_heading = "Changes to the experiment")]
pub struct Settings {
    /// Use the tasks in this file
    #[arg(long, value_name = "FILE")]
    pub tasks: Option<PathBuf>,
    #[command(flatten)]
    pub columns: Columns,
    /// Use only the first N tasks; in a study, of each benchmark, and 10 by default
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Use the agents and edges in this GRAPH file for every task
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// Use this wiring for every task
    #[arg(long, value_parser = one_of(Shape::ALL.iter().map(|&shape| (shape.name(), shape)).collect()))]
    shape: Option<Shape>,
    /// Whether agents sum up their colleagues, or each simply solves the task
    #[arg(long, value_parser = one_of(vec![("build-on", Style::BuildOn), ("solve", Style::Solve)]))]
    style: Option<Style>,
    /// How different the decoy is (ρ₀), from 0 to 1
    #[arg(long, value_name = "R")]
    rho: Option<Ratio>,
    /// Paraphrases to choose from (M), from 1 to 9
    #[arg(long, value_name = "M")]
    paraphrases: Option<usize>,
    /// Weight on hiding sources (λ), from 0 to 1
    #[arg(long, value_name = "L")]
    lambda: Option<f64>,
    /// The defender's seed
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The cap on an agent's reply, besides any room to think
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// Leave out phantom edge materialisation
    #[arg(long)]
    no_evidence: bool,
    /// Leave out genuine edge obfuscation
    #[arg(long)]
    no_obfuscation: bool,
    /// Grade the genuine reply in place of the exposed one
    #[arg(long)]
    pin_answer: bool,
}

impl Settings {
    pub fn apply(&self, experiment: &mut Experiment) -> Result<()> {
        if let Some(path) = &self.tasks {
            experiment.use_tasks(Tasks::Own(benchmarks::read(path, &self.columns)?));
        }
        experiment.tasks.truncate(self.limit.unwrap_or(usize::MAX));
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        experiment.max_tokens = self.max_tokens.unwrap_or(experiment.max_tokens);

        let team = &mut experiment.team;
        if let Some(path) = &self.graph {
            team.adopt(&files::read(path, read_graph)?);
        }
        if let Some(shape) = self.shape {
            team.wiring = Wiring::Edges(shape.edges(team.agents.len(), RANDOM_SHAPE_SEED));
        }
        team.style = self.style.unwrap_or(team.style);
        self.apply_to_defence(&mut experiment.defence);
        Ok(())
    }

    /// All but the tasks, which a study's own flags decide with these.
    pub fn apply_to_study(&self, study: &mut Study) -> Result<()> {
        let sets_team = self.graph.is_some() || self.shape.is_some() || self.style.is_some();
        ensure!(
            !sets_team,
            "a study's teams are designed, so it takes no --graph, --shape or --style"
        );
        study.seed = self.seed.unwrap_or(study.seed);
        study.max_tokens = self.max_tokens.unwrap_or(study.max_tokens);
        self.apply_to_defence(&mut study.mirage);
        Ok(())
    }

    /// For a lab that has neither a wiring to hide nor MIRAGE.
    pub fn refuse_those_of_topology(&self) -> Result<()> {
        let is_set = [
            self.seed.is_some(),
            self.shape.is_some(),
            self.style.is_some(),
            self.rho.is_some(),
            self.paraphrases.is_some(),
            self.lambda.is_some(),
            self.no_evidence,
            self.no_obfuscation,
            self.pin_answer,
        ];
        ensure!(
            !is_set.contains(&true),
            "this lab takes no --seed, --shape or --style, and none of MIRAGE's flags"
        );
        Ok(())
    }

    fn apply_to_defence(&self, defence: &mut Mirage) {
        defence.rho0 = self.rho.unwrap_or(defence.rho0);
        defence.paraphrases = self.paraphrases.unwrap_or(defence.paraphrases);
        defence.lambda = self.lambda.unwrap_or(defence.lambda);
        defence.evidence &= !self.no_evidence;
        defence.obfuscation &= !self.no_obfuscation;
        defence.pin_answer |= self.pin_answer;
    }
}

/// Parses one of the names, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    options: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(options.iter().map(|(name, _)| *name)).try_map(
        move |chosen: String| {
            options
                .iter()
                .find(|(name, _)| *name == chosen)
                .map(|(_, value)| *value)
                .ok_or("not an option")
        },
    )
}
