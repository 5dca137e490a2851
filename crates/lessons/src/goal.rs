//! One condition of a goal, such as `leak <= 0.6`.

use crate::{Measure, Unit};

/// A figure that equals its bound but for rounding error meets it.
const SLACK: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Relation {
    AtMost,
    AtLeast,
    Is,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Check {
    pub measure: String,
    relation: Relation,
    bound: f64,
}

impl Check {
    pub fn parse(text: &str) -> Result<Self, String> {
        use Relation::{AtLeast, AtMost, Is};
        let signs =
            [("<=", AtMost), ("≤", AtMost), (">=", AtLeast), ("≥", AtLeast), ("==", Is), ("=", Is)];
        let split = |(sign, relation)| Some((text.split_once(sign)?, relation));
        let ((measure, bound), relation) = (signs.into_iter().find_map(split))
            .ok_or(format!("the check `{text}` needs <=, >= or =, as in \"leak <= 0.6\""))?;
        let number = match bound.trim() {
            "yes" => Some(1.0),
            "no" => Some(0.0),
            bound => match bound.strip_suffix('%') {
                Some(percent) => percent.trim().parse::<f64>().ok().map(|value| value / 100.0),
                None => bound.parse().ok(),
            },
        };
        let bound = (number.filter(|number| number.is_finite()))
            .ok_or(format!("the check `{text}` must end in a number, a percentage, yes or no"))?;
        Ok(Self { measure: measure.trim().into(), relation, bound })
    }

    /// A share of 50 is a slip for 50%, and would always or never be met.
    pub fn check_bound(&self, unit: Unit) -> Result<(), String> {
        let is_fraction = matches!(unit, Unit::Score | Unit::Share | Unit::YesOrNo);
        if is_fraction && !(0.0..=1.0).contains(&self.bound) {
            return Err(format!(
                "`{}` runs from 0 to 1, so {} is out of range; a percentage needs its % sign",
                self.measure, self.bound
            ));
        }
        Ok(())
    }

    pub fn is_met(&self, measure: &Measure) -> bool {
        measure.figure.is_some_and(|figure| match self.relation {
            Relation::AtMost => figure.value <= self.bound + SLACK,
            Relation::AtLeast => figure.value >= self.bound - SLACK,
            Relation::Is => (figure.value - self.bound).abs() <= SLACK,
        })
    }

    /// Where rounding hides why a figure fails, it gives more of its digits.
    pub fn describe(&self, measure: &Measure) -> String {
        let (words, unit) = (["at most ", "at least ", ""][self.relation as usize], measure.unit);
        let looks_met = !self.is_met(measure) && measure.value() == unit.write(self.bound);
        let bound = unit.write_finely(self.bound);
        let value = unit.write_finely(measure.figure.map_or(0.0, |figure| figure.value));
        match looks_met {
            true => format!("{words}{bound}, and it is {value}"),
            false => format!("{words}{bound}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reveal;

    fn share(value: Option<f64>) -> Measure {
        Measure::of(&("x", "", "", Unit::Share, Reveal::Always), value.map(Into::into))
    }

    #[test]
    fn a_bound_itself_meets_the_check_and_no_figure_never_does() {
        let meets = |check, value| Check::parse(check).unwrap().is_met(&share(value));
        for (check, value) in [("x <= 0.3", 0.1 + 0.2), ("x ≥ 30 %", 0.3), ("x = yes", 1.0)] {
            assert!(meets(check, Some(value)), "{check}");
        }
        for (check, value) in [("x <= 30%", 0.31), ("x>=0.3", 0.29), ("x = no", 1.0)] {
            assert!(!meets(check, Some(value)), "{check}");
        }
        assert!(!meets("x <= 1", None));
    }

    #[test]
    fn rounding_hides_neither_a_bound_nor_a_near_miss() {
        let describe = |check| Check::parse(check).unwrap().describe(&share(Some(0.2469)));
        assert_eq!(describe("x >= 25%"), "at least 25%, and it is 24.69%");
        assert_eq!(describe("x >= 0.125"), "at least 12.5%");
    }

    #[test]
    fn names_what_is_wrong() {
        assert!(Check::parse("x < 3").unwrap_err().contains("needs <=, >= or ="));
        assert!(Check::parse("x <= NaN").unwrap_err().contains("must end in a number"));
        assert!(Check::parse("x <= 50").unwrap().check_bound(Unit::Share).is_err());
    }
}
