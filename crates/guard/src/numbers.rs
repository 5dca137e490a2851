//! A finite set of numbers, each with one spelling.

use masquerade_core::{Result, ensure};

/// Both parts together then fit an `i128`.
const MOST_DIGITS: u32 = 18;

/// The most digits that a number may have before its point, and after it.
#[derive(Debug, Clone, Copy)]
pub struct Digits {
    whole: u32,
    decimals: u32,
}

impl Digits {
    pub fn new(whole: u32, decimals: u32) -> Result<Self> {
        ensure!((1..=MOST_DIGITS).contains(&whole), "--digits must be from 1 to {MOST_DIGITS}");
        ensure!(decimals <= MOST_DIGITS, "--decimals must be from 0 to {MOST_DIGITS}");
        Ok(Self { whole, decimals })
    }
}

/// The multiples of `step` from `least` to `most`, all counted in units of the last decimal place.
#[derive(Debug, Clone)]
pub(crate) struct Numbers {
    pub least: i128,
    pub most: i128,
    pub step: i128,
    decimals: u32,
}

impl Numbers {
    pub fn within(Digits { whole, decimals }: Digits) -> Self {
        let most = 10_i128.pow(whole + decimals) - 1;
        Self { least: -most, most, step: 1, decimals }
    }

    pub fn integers(digits: Digits) -> Self {
        Self::within(Digits { decimals: 0, ..digits })
    }

    pub fn count(&self) -> i128 {
        (self.most.div_euclid(self.step) - (self.least - 1).div_euclid(self.step)).max(0)
    }

    /// A plain decimal, rounded and in its one spelling. Nothing if it is not in the set.
    pub fn canonical(&self, decimal: &str) -> Option<String> {
        let units = self.units(decimal)?;
        let is_in_set = (self.least..=self.most).contains(&units) && units % self.step == 0;
        is_in_set.then(|| self.spelt(units))
    }

    /// Halves round away from zero.
    pub fn units(&self, decimal: &str) -> Option<i128> {
        let (sign, size) = decimal.strip_prefix('-').map_or((1, decimal), |size| (-1, size));
        let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
        let places = self.decimals as usize;
        let kept: i128 = format!("{whole}{fraction:0<places$.places$}").parse().ok()?;
        let rounds_up = fraction.as_bytes().get(places).is_some_and(|&digit| digit >= b'5');
        Some(sign * kept.checked_add(rounds_up.into())?)
    }

    pub fn spelt(&self, units: i128) -> String {
        let (sign, one) = (if units < 0 { "-" } else { "" }, 10_i128.pow(self.decimals));
        let (whole, fraction, places) =
            (units.abs() / one, units.abs() % one, self.decimals as usize);
        let padded = format!("{sign}{whole}.{fraction:0places$}");
        padded.trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// A JSON number with no exponent, as Rust prints floats.
pub(crate) fn plain(number: &serde_json::Value) -> Option<String> {
    let whole = number.as_i64().map(|whole| whole.to_string());
    // Adding zero turns -0 into 0.
    whole.or_else(|| Some((number.as_f64()? + 0.0).to_string()))
}

#[cfg(test)]
#[test]
fn the_count_is_that_of_the_spellings_that_can_leave() {
    let numbers = Numbers::within(Digits::new(1, 1).unwrap());
    for (numbers, count) in
        [(Numbers { least: -12, step: 5, ..numbers.clone() }, 22), (numbers, 199)]
    {
        let tried = (-1500..1500).map(|hundredths| (f64::from(hundredths) / 100.0).to_string());
        let spellings: std::collections::HashSet<_> =
            tried.filter_map(|decimal| numbers.canonical(&decimal)).collect();
        assert_eq!((spellings.len() as i128, numbers.count()), (count, count));
    }
}
