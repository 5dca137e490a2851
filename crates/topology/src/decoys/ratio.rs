//! The camouflage ratio as an exact fraction, so that 0.6 is 3/5.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use masquerade_core::{Edge, Error, Result, bad_input, limits};
use serde::{Deserialize, Serialize};

const MOST_PAIRS: u64 = (limits::AGENTS * (limits::AGENTS - 1) / 2) as u64;
const DECIMALS: u64 = 1_000_000_000;

/// A fraction from 0 to 1, in lowest terms. It is written `"2/5"`, and also read from `0.4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "serde_json::Value")]
pub struct Ratio {
    pub(crate) top: u64,
    pub(crate) bottom: u64,
}

impl Ratio {
    pub(crate) fn new(top: u64, bottom: u64) -> Self {
        let (mut divisor, mut rest) = (bottom, top);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self { top: top / divisor, bottom: bottom / divisor }
    }

    /// `1 − |A ∩ B| / |A ∪ B|`.
    pub fn camouflage(decoy: &[Edge], real: &[Edge]) -> Self {
        let shared = decoy.iter().filter(|edge| real.contains(edge)).count();
        let union = decoy.len() + real.len() - shared;
        Self::new((union - shared) as u64, union.max(1) as u64)
    }

    pub fn value(self) -> f64 {
        self.top as f64 / self.bottom as f64
    }

    /// The least fraction that is at least this one and has a denominator up to `bottom`.
    pub(crate) fn rounded_up(self, bottom: u64) -> Self {
        let candidates = (1..=bottom).map(|b| Self::new((self.top * b).div_ceil(self.bottom), b));
        candidates.min().unwrap_or(self)
    }

    fn from_decimal(value: f64) -> Self {
        // A printed 5/6 must read back as 5/6, not as something a hair above it.
        let nearest = |bottom: u64| Self::new((value * bottom as f64).round() as u64, bottom);
        let simple =
            (1..=MOST_PAIRS).map(nearest).find(|ratio| (ratio.value() - value).abs() < 1e-12);
        simple.unwrap_or_else(|| nearest(DECIMALS))
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.top * other.bottom).cmp(&(other.top * self.bottom))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Ratio {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ratio = match text.split_once('/') {
            Some((top, bottom)) => (top.trim().parse().ok().zip(bottom.trim().parse().ok()))
                .filter(|&(top, bottom)| top <= bottom && (1..=DECIMALS).contains(&bottom))
                .map(|(top, bottom)| Self::new(top, bottom)),
            None => {
                text.trim().parse().ok().filter(|x| (0.0..=1.0).contains(x)).map(Self::from_decimal)
            }
        };
        ratio.ok_or_else(|| {
            bad_input!("the ratio must be from 0 to 1, like 0.4 or 2/5, not {text:?}")
        })
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.top, self.bottom)
    }
}

impl From<Ratio> for String {
    fn from(ratio: Ratio) -> Self {
        ratio.to_string()
    }
}

impl TryFrom<serde_json::Value> for Ratio {
    type Error = Error;

    fn try_from(value: serde_json::Value) -> Result<Self> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_decimals_and_fractions_exactly() {
        let cases = [
            ("0.6", "3/5"),
            ("6/10", "3/5"),
            ("1", "1/1"),
            ("0", "0/1"),
            ("0.8333333333333334", "5/6"),
            ("0.60001", "60001/100000"),
        ];
        for (text, fraction) in cases {
            assert_eq!(text.parse::<Ratio>().unwrap().to_string(), fraction);
        }
        for text in ["1.1", "-0.1", "NaN", "1/0", "3/2", ""] {
            assert!(text.parse::<Ratio>().is_err(), "{text}");
        }
    }
}
