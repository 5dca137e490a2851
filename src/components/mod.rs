//! Pieces that any lab can use.

pub mod fields;
pub mod figures;
pub mod graph;
mod graph_layout;
pub mod heat_map;
pub mod interval_plot;
pub mod masthead;
pub mod roc_chart;
