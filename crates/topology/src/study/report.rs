//! A study's figures. The page and the command give this same value.

use masquerade_core::{Bootstrap, Estimate};
use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::row::Scorer;
use super::settings::Axis;
use super::{Benchmark, Case, Claim, Detection, Part, Row, Study, case, claims, published};
use crate::designers::Designer;
use crate::pipeline::{Exposure, Setting};
use crate::scoring::Metrics;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub model: String,
    pub recording: Option<String>,
    pub mode: Exposure,
    pub claims: Vec<Claim>,
    /// One for each designer and benchmark.
    pub tables: Vec<Table>,
    /// No defence, MIRAGE, and MIRAGE without each of its halves.
    pub ablations: Option<Table>,
    pub sweeps: Vec<Sweep>,
    pub sizes: Vec<Sizes>,
    pub detection: Vec<Detection>,
    /// The first scored query of each table.
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Absent for the lab's random teams.
    pub designer: Option<Designer>,
    pub benchmark: Benchmark,
    /// The queries that every figure is over.
    pub queries: usize,
    /// Why each of the others was left out.
    pub failures: Vec<String>,
    /// What position alone gets, on all pairs and on inner pairs.
    pub text_blind: [Metrics; 2],
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// `rho0`, `paraphrases` or `lambda`.
    pub setting: String,
    /// Its one row is the undefended team's.
    pub baseline: Table,
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub value: f64,
    /// The mean size of the set that a decoy was drawn from.
    pub k_topo: Option<Estimate>,
    /// Teams with no decoy that different, which use their highest ratio.
    pub capped_teams: usize,
    pub row: Row,
}

/// Means over a designer's teams: first with the deciding agent, then without it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sizes {
    pub designer: Designer,
    pub benchmark: Benchmark,
    pub teams: usize,
    pub agents: [Option<Estimate>; 2],
    pub edges: [Option<Estimate>; 2],
    /// The paper's agents and edges.
    pub published: Option<[f64; 2]>,
}

impl Table {
    pub fn title(&self) -> String {
        let teams = self.designer.map_or("Random teams", Designer::title);
        let noun = if self.queries == 1 { "query" } else { "queries" };
        format!("{teams} on {}, {} {noun}", self.benchmark.title(), self.queries)
    }
}

pub(super) fn build(study: &Study, cells: &[Cell], detection: Vec<Detection>) -> Report {
    let played = cells.iter().filter(|cell| !cell.settings.is_empty());
    let scorers: Vec<_> = played.map(Scorer::new).collect();
    let tabled = || scorers.iter().filter(|_| study.has(Part::Table));
    let first = |part| scorers.first().filter(|_| study.has(part));
    let ablations =
        |scorer| table(study, scorer, study.rows().into_iter().take(1).chain(study.ablations()));
    let sweeps = |scorer| study.axes().map(|axis| sweep(study, scorer, axis));
    Report {
        model: study.source.model().into(),
        recording: study.source.recording(),
        mode: study.mode,
        claims: claims::judge(study, &scorers, &detection),
        tables: tabled().map(|scorer| main_table(study, scorer)).collect(),
        ablations: first(Part::Ablations).map(ablations),
        sweeps: first(Part::Sweeps).into_iter().flat_map(sweeps).collect(),
        sizes: cells.iter().filter_map(sizes).collect(),
        detection,
        cases: tabled().filter_map(|scorer| case::of(study, scorer.cell)).collect(),
    }
}

fn main_table(study: &Study, scorer: &Scorer) -> Table {
    let (cell, mut table) = (scorer.cell, table(study, scorer, study.rows()));
    let defences = [None].into_iter().chain(study.defences.iter().copied().map(Some));
    for (row, defence) in table.rows.iter_mut().zip(defences) {
        row.published = published::attack(cell.designer, cell.benchmark, defence);
    }
    let imported = (cell.settings.len()..).zip(&cell.imported);
    table.rows.extend(
        imported.map(|(at, one)| scorer.row(at, [&one.defence, &one.attacker], one.has_costs)),
    );
    table
}

fn table(
    study: &Study,
    scorer: &Scorer,
    rows: impl IntoIterator<Item = (&'static str, Setting)>,
) -> Table {
    let cell = scorer.cell;
    let failure = |query| Some(format!("task {}: {}", query + 1, cell.evaluation.failure(query)?));
    let row =
        |(name, setting)| scorer.row(cell.place(&setting), [name, study.attacker.name()], true);
    Table {
        designer: cell.designer,
        benchmark: cell.benchmark,
        queries: cell.evaluation.kept.len(),
        failures: (0..cell.evaluation.cases.len()).filter_map(failure).collect(),
        text_blind: [false, true].map(|inner_only| scorer.text_blind(inner_only)),
        rows: rows.into_iter().map(row).collect(),
    }
}

fn sweep(study: &Study, scorer: &Scorer, axis: Axis) -> Sweep {
    let point = |(value, setting): (f64, Setting)| {
        let at = scorer.cell.place(&setting);
        let decoys = scorer.cell.evaluation.plain(at).filter_map(|episode| episode.decoy.as_ref());
        Point {
            value,
            k_topo: scorer.mean(at, |trial| trial.plain().decoy.as_ref()?.k_topo.parse().ok()),
            capped_teams: decoys.filter(|decoy| setting.mirage.rho0 > decoy.max_rho).count(),
            row: scorer.row(at, [setting.defence.title(), study.attacker.name()], true),
        }
    };
    Sweep {
        setting: axis.name.into(),
        baseline: table(study, scorer, study.rows().into_iter().take(1)),
        points: axis.points.map(point).into(),
    }
}

fn sizes(cell: &Cell) -> Option<Sizes> {
    let (designer, bootstrap) = (cell.designer?, Bootstrap::new(cell.evaluation.cases.len()));
    let mean = |count: fn(usize, usize) -> usize| {
        let cases = cell.evaluation.cases.iter();
        bootstrap
            .ratio(
                cases.map(|one| (one.number, count(one.agents.len(), one.edges.len()) as f64, 1.0)),
            )
            .estimate()
    };
    Some(Sizes {
        designer,
        benchmark: cell.benchmark,
        teams: cell.evaluation.cases.len(),
        agents: [mean(|agents, _| agents), mean(|agents, _| agents - 1)],
        edges: [mean(|_, edges| edges), mean(|agents, edges| edges - (agents - 1))],
        published: published::sizes(designer, cell.benchmark),
    })
}
