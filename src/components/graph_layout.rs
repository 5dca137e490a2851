//! Where nodes and arrows go. Nodes sit on a ring, so any pair can be joined without crossing a
//! third node, and every graph of a team has the same positions.

use std::f64::consts::TAU;

use masquerade_core::Edge;

pub const VIEW_BOX: &str = "0 0 300 250";
const MOST_NAMED_NODES: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    nodes: usize,
}

pub struct Arrow {
    pub shaft: String,
    pub head: String,
}

impl Layout {
    pub fn new(nodes: usize) -> Self {
        Self { nodes }
    }

    /// Larger teams show numbers in place of names.
    pub fn has_names(self) -> bool {
        self.nodes <= MOST_NAMED_NODES
    }

    /// Half a node's width and height.
    pub fn half_size(self) -> (f64, f64) {
        let radius = (290.0 / self.nodes as f64).min(14.0);
        (if self.has_names() { 41.0 } else { radius }, radius)
    }

    /// The order zigzags down the ring to the deciding agent, so no edge points upward.
    pub fn centre(self, node: usize) -> (f64, f64) {
        if self.nodes == 1 {
            return (150.0, 125.0);
        }
        let from_last = self.nodes.saturating_sub(node + 1);
        let height = |steps: usize| (steps as f64 * TAU / self.nodes as f64).cos();
        let steps = from_last.div_ceil(2);
        let side = if from_last.is_multiple_of(2) { -1.0 } else { 1.0 };
        let top = height(self.nodes / 2);
        let x = 150.0 + side * 111.0 * (steps as f64 * TAU / self.nodes as f64).sin();
        (x, 22.0 + 206.0 * (height(steps) - top) / (1.0 - top))
    }

    /// An edge that points backward, as in a cycle, is set aside to clear its twin.
    pub fn arrow(self, (from, to): Edge) -> Arrow {
        let (start, end) = (self.centre(from), self.centre(to));
        let length = (end.0 - start.0).hypot(end.1 - start.1).max(1.0);
        let (dx, dy) = ((end.0 - start.0) / length, (end.1 - start.1) / length);
        let (half_width, radius) = self.half_size();
        let is_clear = |along: &f64| {
            ((dx * along).abs() - (half_width - radius)).max(0.0).hypot(dy * along) > radius + 3.0
        };
        let gap = (0..60).map(f64::from).find(is_clear).unwrap_or(radius);

        let aside = if from > to { 9.0 } else { 0.0 };
        let point = |along: f64, across: f64| {
            let across = across + aside;
            format!(
                "{:.1},{:.1}",
                start.0 + dx * along - dy * across,
                start.1 + dy * along + dx * across
            )
        };
        let (tip, size) = (length - gap, radius * 0.7);
        Arrow {
            shaft: format!("M{} L{}", point(gap, 0.0), point(tip - size * 0.9, 0.0)),
            head: format!(
                "M{} L{} L{}Z",
                point(tip, 0.0),
                point(tip - size, size * 0.45),
                point(tip - size, size * -0.45)
            ),
        }
    }
}
