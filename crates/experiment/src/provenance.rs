//! Today's methods score every experiment. This says so wherever that may change a stored figure.

use masquerade_core::json::{self, to_json};
use serde_json::Value;

use crate::Lab;

pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Who stored an experiment, and what they found.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Provenance {
    pub(crate) release: String,
    /// As JSON. Only a finished run file has one.
    pub(crate) report: Option<String>,
}

impl Provenance {
    /// What to tell whoever knows the stored figures, and is shown this `report`.
    pub fn remark<T: Lab>(&self, report: &T::Report) -> Option<String> {
        let parts = |release: &str| release.split('.').map(|part| part.parse().ok()).collect();
        let [made, since]: [Vec<Option<u32>>; 2] = [&self.release, T::SCORED_SINCE].map(parts);
        let value = |report: &str| json::parse::<Value>(report).unwrap_or_default();
        let verb = match &self.report {
            None if made < since => "may differ",
            Some(stored) if differs(&value(stored), &value(&to_json(report))) => "differ",
            _ => return None,
        };
        Some(format!(
            "These figures come from the methods of release {RELEASE}, and {verb} from those that release {} gave.",
            self.release
        ))
    }

    /// For when today's methods need a reply that the file lacks: its own report, marked as such.
    pub fn stored<T: Lab>(&self) -> Option<(T::Report, String)> {
        let remark = format!(
            "These are the figures that release {} stored. The file lacks a reply that is needed to work them out again.",
            self.release
        );
        Some((json::parse(self.report.as_ref()?).ok()?, remark))
    }
}

/// Whether a number has changed. Words may be mended and fields added.
fn differs(stored: &Value, fresh: &Value) -> bool {
    match stored {
        Value::Object(fields) => fields.iter().any(|(name, field)| differs(field, &fresh[name])),
        Value::Array(items) => items.iter().zip(0..).any(|(item, at)| differs(item, &fresh[at])),
        Value::Number(number) => number.as_f64() != fresh.as_f64(),
        _ => fresh.is_number(),
    }
}
