//! The flags that change an experiment before it runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use masquerade_core::{Shape, Style, Wiring};
use masquerade_files::read_graph;
use masquerade_topology::study::Study;
use masquerade_topology::{
    AttackerKind, CiaOptions, DefenceKind, Experiment, Exposure, MirageOptions, Ratio, Tasks,
};

use crate::choices::{attacker, defence, one_of};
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
    #[arg(long, value_parser = one_of(Shape::ALL.iter().map(|&shape| (shape.name(), shape))))]
    shape: Option<Shape>,
    /// Whether agents sum up their colleagues, or each simply solves the task
    #[arg(long, value_parser = one_of([("build-on", Style::BuildOn), ("solve", Style::Solve)]))]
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
    #[command(flatten)]
    pub attack: AttackFlags,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct AttackFlags {
    /// The defences, with commas between; the undefended run is always there
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = defence())]
    defence: Vec<DefenceKind>,
    /// Whether the attacker sees only the final reply, or every output
    #[arg(long, value_parser = one_of([("black-box", Exposure::BlackBox), ("trace", Exposure::Trace)]))]
    pub mode: Option<Exposure>,
    /// Use only this attacker
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = attacker())]
    pub attacker: Option<AttackerKind>,
    /// Leave out CIA's bias disentanglement
    #[arg(long)]
    no_disentangling: bool,
    /// Leave out CIA's weak supervision
    #[arg(long)]
    no_supervision: bool,
}

impl AttackFlags {
    pub fn choose_defences(&self, defences: &mut Vec<DefenceKind>) {
        if !self.defence.is_empty() {
            *defences =
                self.defence.iter().copied().filter(|&one| one != DefenceKind::None).collect();
        }
    }

    fn apply(&self, mode: &mut Exposure, cia: &mut CiaOptions) {
        *mode = self.mode.unwrap_or(*mode);
        cia.disentangle &= !self.no_disentangling;
        cia.supervise &= !self.no_supervision;
    }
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
            files::read(path, read_graph)?.apply_to(team);
        }
        if let Some(shape) = self.shape {
            team.wiring = Wiring::Edges(shape.edges(team.agents.len(), RANDOM_SHAPE_SEED));
        }
        team.style = self.style.unwrap_or(team.style);
        self.apply_to_defence(&mut experiment.defence);
        if let Some(attacker) = self.attack.attacker {
            experiment.use_attacker(attacker);
            // No recording holds the hints of CIA's own model.
            experiment.cia.supervise = experiment.source.recording().is_none();
        }
        self.attack.apply(&mut experiment.mode, &mut experiment.cia);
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
        self.attack.choose_defences(&mut study.defences);
        self.attack.apply(&mut study.mode, &mut study.cia);
        study.attacker = self.attack.attacker.unwrap_or(study.attacker);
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
            self.attack != AttackFlags::default(),
        ];
        ensure!(
            !is_set.contains(&true),
            "this lab takes no --seed, --shape, --style, --defence, --attacker or --mode, and none of MIRAGE's flags"
        );
        Ok(())
    }

    fn apply_to_defence(&self, defence: &mut MirageOptions) {
        defence.rho0 = self.rho.unwrap_or(defence.rho0);
        defence.paraphrases = self.paraphrases.unwrap_or(defence.paraphrases);
        defence.lambda = self.lambda.unwrap_or(defence.lambda);
        defence.evidence &= !self.no_evidence;
        defence.obfuscation &= !self.no_obfuscation;
        defence.pin_answer |= self.pin_answer;
    }
}
