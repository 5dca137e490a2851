//! What a trial shows: figures that a goal can name, and things to read.

use masquerade_core::{Edge, Estimate};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl From<Estimate> for Figure {
    fn from(Estimate { value, interval, .. }: Estimate) -> Self {
        Self { value, interval }
    }
}

impl From<f64> for Figure {
    fn from(value: f64) -> Self {
        Self { value, interval: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    Score,
    Share,
    Times,
    Count,
    /// 1 or 0.
    YesOrNo,
}

impl Unit {
    pub fn write(self, value: f64) -> String {
        self.with_more_digits(value, 0)
    }

    /// With up to two more digits, where they are not zeros.
    pub(crate) fn write_finely(self, value: f64) -> String {
        let finest = self.with_more_digits(value, 2);
        let zeros =
            finest.trim_end_matches('%').bytes().rev().take(2).take_while(|&digit| digit == b'0');
        self.with_more_digits(value, 2 - zeros.count())
    }

    fn with_more_digits(self, value: f64, more: usize) -> String {
        match self {
            Self::Score => format!("{value:.*}", 2 + more),
            Self::Share => format!("{:.more$}%", value * 100.0),
            Self::Times => format!("×{value:.*}", 1 + more),
            Self::Count => format!("{value:.more$}"),
            Self::YesOrNo => if value > 0.5 { "yes" } else { "no" }.into(),
        }
    }
}

/// When the learner gets to see something.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Reveal {
    Always,
    OnCheck,
    OnPass,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    pub label: String,
    pub meaning: String,
    pub unit: Unit,
    pub reveal: Reveal,
    /// Missing where the run cannot tell, which meets no goal.
    pub figure: Option<Figure>,
}

/// A measure's name, label, meaning, unit, and when it shows.
pub(crate) type Definition = (&'static str, &'static str, &'static str, Unit, Reveal);

impl Measure {
    pub(crate) fn of(definition: &Definition, figure: Option<Figure>) -> Self {
        let &(name, label, meaning, unit, reveal) = definition;
        let [name, label, meaning] = [name, label, meaning].map(String::from);
        Self { name, label, meaning, unit, reveal, figure }
    }

    pub fn value(&self) -> String {
        self.figure.map_or("cannot tell".into(), |figure| self.unit.write(figure.value))
    }

    pub fn interval(&self) -> Option<String> {
        let [low, high] = self.figure?.interval?.map(|end| self.unit.write(end));
        Some(format!("{low} to {high}"))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Exhibit {
    /// The real edges, or with `called` someone's guess at them.
    Graph {
        title: String,
        agents: Vec<String>,
        real: Vec<Edge>,
        called: Option<Vec<Edge>>,
    },
    /// Each line has its speaker and its text.
    Transcript {
        title: String,
        lines: Vec<(String, String)>,
    },
    Table {
        title: String,
        heads: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

impl Exhibit {
    pub(crate) fn table(title: &str, heads: &[&str], rows: Vec<Vec<String>>) -> Self {
        let heads = heads.iter().map(|&head| head.into()).collect();
        Self::Table { title: title.into(), heads, rows }
    }

    pub(crate) fn graph(
        title: &str,
        agents: &[String],
        real: &[Edge],
        called: Option<Vec<Edge>>,
    ) -> Self {
        Self::Graph { title: title.into(), agents: agents.into(), real: real.into(), called }
    }
}

/// A table's cell: the value, and on a second line its interval.
pub(crate) fn cell(estimate: Option<Estimate>, unit: Unit) -> String {
    let measure = Measure::of(&("", "", "", unit, Reveal::Always), estimate.map(Figure::from));
    [Some(measure.value()), measure.interval()].into_iter().flatten().collect::<Vec<_>>().join("\n")
}
