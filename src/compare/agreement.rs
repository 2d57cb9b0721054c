//! Detects contradictory results on one instance. The verifier checks solutions; only a second engine
//! can check `unsat`, an optimum or a count.

use std::fmt;

use itertools::Itertools;

use super::record::{Measurement, RunRecord};
use crate::Status;
use crate::formula::Rational;
use crate::report::ExactNumber;

/// Two runs on one instance, of which at least one is wrong.
#[derive(Clone, Copy, Debug)]
pub struct Disagreement<'a>(pub &'a RunRecord, pub &'a RunRecord);

impl fmt::Display for Disagreement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = [self.0, self.1]
            .map(|record| format!("{} reports {}", record.key.solver, record.measurement.format_claim()));
        write!(f, "engines disagree on {}: {first}, but {second}", self.0.measurement.result.instance)
    }
}

/// The first contradiction among the runs on one instance.
pub(super) fn find_disagreement<'a>(records: impl Iterator<Item = &'a RunRecord>) -> Option<Disagreement<'a>> {
    let distinct = records.unique_by(|record| record.measurement.format_claim()).collect_vec();
    let mut pairs = distinct.iter().cartesian_product(&distinct);
    pairs.find(|(a, b)| is_refuted_by(&a.measurement, &b.measurement)).map(|(a, b)| Disagreement(a, b))
}

/// Whether the solutions that `witness` found contradict what `claim` reports as proved.
fn is_refuted_by(claim: &Measurement, witness: &Measurement) -> bool {
    let is_unsat_refuted = claim.has_solutions() == Some(false) && witness.has_solutions() == Some(true);
    let (claim, witness) = (&claim.result, &witness.result);
    // An optimum is also a bound, so two different optima are caught in one of the two orders.
    let is_bound_refuted =
        claim.bound.zip(witness.objective).is_some_and(|(ExactNumber(bound), ExactNumber(value))| {
            let scale = bound.scale.max(value.scale);
            match claim.sense.as_deref() {
                Some("least") => value.floor(scale) < bound.floor(scale),
                Some(_) => value.floor(scale) > bound.floor(scale),
                None => false,
            }
        });
    // Likewise, every count is a lower bound.
    let total = claim.count.as_ref().filter(|_| claim.status == Status::Complete);
    let parse_count = |count: Option<&String>| count?.parse::<Rational>().ok();
    let is_count_refuted =
        parse_count(total).zip(parse_count(witness.count.as_ref())).is_some_and(|(total, found)| found > total);
    is_unsat_refuted || is_bound_refuted || is_count_refuted
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each argument is a JSON status, optionally followed by more fields.
    fn are_contradictory(a: &str, b: &str) -> bool {
        const COMMON_FIELDS: &str = r#""problem":"p","instance":"i","engine":"","stats":{},"seconds":{"read":0,"encode":0,"solve":0,"total":0}"#;
        let [a, b] =
            [a, b].map(|status| Measurement::parse_json(&format!(r#"{{{COMMON_FIELDS},"status":{status}}}"#)).unwrap());
        is_refuted_by(&a, &b) || is_refuted_by(&b, &a)
    }

    #[test]
    fn unsolved_run_contradicts_nothing() {
        assert!(are_contradictory(r#""sat""#, r#""unsat""#));
        assert!(!are_contradictory(r#""unknown""#, r#""unsat""#));
        assert!(!are_contradictory(r#""error","failure":"failed""#, r#""sat""#));
        assert!(!are_contradictory(r#""sat","objective":3,"bound":3"#, r#""sat","objective":2"#));
    }

    #[test]
    fn objective_beyond_bound_is_a_contradiction() {
        let minimum = r#""optimal","sense":"least","objective":2.50,"bound":2.50"#;
        assert!(are_contradictory(minimum, r#""optimal","sense":"least","objective":3,"bound":3"#));
        assert!(are_contradictory(minimum, r#""unknown","sense":"least","objective":2.49"#));
        assert!(are_contradictory(minimum, r#""unknown","sense":"least","bound":2.51"#));
        assert!(are_contradictory(minimum, r#""unsat","sense":"least""#));
        assert!(!are_contradictory(minimum, r#""unknown","sense":"least","objective":10,"bound":2.5"#));
        assert!(are_contradictory(
            r#""unknown","sense":"greatest","bound":9"#,
            r#""unknown","sense":"greatest","objective":10"#
        ));
    }

    #[test]
    fn count_above_complete_count_is_a_contradiction() {
        let complete = r#""complete","count":"92""#;
        assert!(are_contradictory(complete, r#""complete","count":"91""#));
        assert!(are_contradictory(complete, r#""unknown","count":"100""#));
        assert!(!are_contradictory(complete, r#""unknown","count":"9""#));
        assert!(!are_contradictory(complete, complete));
    }
}
