//! The heuristics that select the literal to flip in a falsified clause, and their parameters.

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::walk::WalkState;
use crate::formula::Lit;
use crate::job::{EngineOptions, WalkRule};
use crate::sat::propagation::FlatLists;

/// Noise for random 3- to 7-SAT (the first from Kroc, Sabharwal and Selman, SAT 2010; longer clauses need less).
const NOISE: [f64; 5] = [0.567, 0.46, 0.35, 0.22, 0.12];
/// The weight of a flip that breaks b clauses of 3-SAT is (0.9 + b)^-2.06 (Balint and Schöning, SAT 2012).
const POLYNOMIAL: (f32, f32) = (0.9, 2.06);
/// For 4- to 7-SAT it is base^-b, times bonus^s if the flip gives s clauses a second true literal (after Cai, Su and
/// Luo, AAAI 2013). These (base, bonus) pairs needed the fewest flips on random formulas near the threshold.
const EXPONENTIAL: [(f32, f32); 4] = [(2.85, 1.04), (3.4, 1.1), (4.2, 1.2), (5.0, 1.25)];
/// The best noise varies among structured formulas, so the search cycles through these values.
const NOISE_CYCLE: [f64; 4] = [0.3, 0.1, 0.45, 0.03];
/// The same for the base of probSAT.
const BASE_CYCLE: [f32; 4] = [10.0, 4.0, 40.0, 2.5];
/// The length of the weight tables. Larger break and make counts use the last entry.
const TABLE_LEN: usize = 64;

/// A heuristic with its parameters.
#[expect(clippy::large_enum_variant, reason = "a search has at most four rules, and reads their tables at every flip")]
pub(super) enum Rule {
    /// WalkSAT (Selman, Kautz and Cohen, AAAI 1994), with the noise probability scaled by 2^32.
    Classic { noise: u64 },
    /// probSAT, with weights indexed by break count.
    Polynomial { weights: [f32; TABLE_LEN] },
    /// probSAT, with weights indexed by the break count above the minimum, and by the second-level make count.
    Exponential { weights: [f32; TABLE_LEN], bonus: Option<[f32; TABLE_LEN]> },
}

/// The length of at least 90% of the clauses, if there is one and it exceeds 2.
fn find_dominant_length(clauses: &FlatLists<Lit>) -> Option<usize> {
    let mean = (clauses.items.len() + clauses.len() / 2).checked_div(clauses.len())?;
    let matching_count = clauses.iter().filter(|clause| clause.len() == mean).count();
    (mean > 2 && matching_count * 10 >= clauses.len() * 9).then_some(mean)
}

fn tabulate_powers(base: f32) -> [f32; TABLE_LEN] {
    // The lower limit keeps every probability positive and avoids subnormal numbers.
    std::array::from_fn(|exponent| base.powi(exponent as i32).max(1e-20))
}

impl Rule {
    /// The rules through which a search on `clauses` cycles.
    pub(super) fn create_schedule(clauses: &FlatLists<Lit>, options: &EngineOptions) -> Vec<Self> {
        let length = find_dominant_length(clauses).map(|length| length.min(7));
        let default_rule =
            if length.is_some() && options.noise.is_none() { WalkRule::Probsat } else { WalkRule::Classic };
        let classic = |noise: f64| Self::Classic { noise: (noise * 2f64.powi(32)) as u64 };
        let exponential = |base: f32, bonus: Option<f32>| Self::Exponential {
            weights: tabulate_powers(base.recip()),
            bonus: bonus.map(tabulate_powers),
        };
        match (options.walk_rule.unwrap_or(default_rule), length) {
            (WalkRule::Classic, _) => match options.noise.or(length.map(|length| NOISE[length - 3])) {
                Some(noise) => vec![classic(noise)],
                None => NOISE_CYCLE.map(classic).into(),
            },
            (WalkRule::Probsat, Some(3)) => {
                let (offset, power) = POLYNOMIAL;
                vec![Self::Polynomial {
                    weights: std::array::from_fn(|break_count| (offset + break_count as f32).powf(-power)),
                }]
            }
            (WalkRule::Probsat, Some(length)) => {
                let (base, bonus) = EXPONENTIAL[length - 4];
                vec![exponential(base, Some(bonus))]
            }
            (WalkRule::Probsat, None) => BASE_CYCLE.map(|base| exponential(base, None)).into(),
        }
    }

    /// Selects a literal of the falsified `clause`. `cumulative_weights` is scratch space of at least its length.
    #[inline]
    pub(super) fn select_flip(
        &self,
        clause: &[Lit],
        walk: &WalkState,
        rng: &mut Pcg64Mcg,
        cumulative_weights: &mut [f32],
    ) -> Lit {
        let random = rng.next_u64();
        let look_up = |table: &[f32; TABLE_LEN], index: usize| table[index.min(TABLE_LEN - 1)];
        let min_breaks = || clause.iter().map(|&lit| walk.get_break_count(lit)).min().unwrap_or(0);
        match self {
            Self::Classic { noise } => {
                let min_breaks = min_breaks();
                if min_breaks > 0 && random & u64::from(u32::MAX) < *noise {
                    return clause[(((random >> 32) * clause.len() as u64) >> 32) as usize];
                }
                sample_literal(clause, cumulative_weights, random, |lit| {
                    f32::from(walk.get_break_count(lit) == min_breaks)
                })
            }
            Self::Polynomial { weights } => {
                sample_literal(clause, cumulative_weights, random, |lit| look_up(weights, walk.get_break_count(lit)))
            }
            Self::Exponential { weights, bonus } => {
                let min_breaks = min_breaks();
                // The second-level make count requires a scan, so it is computed only for the likely flips.
                let is_competitive = |lit: Lit| walk.get_break_count(lit) <= min_breaks + 1;
                let bonus = bonus.as_ref().filter(|_| clause.iter().filter(|&&lit| is_competitive(lit)).count() > 1);
                let mut reference_gain = None;
                sample_literal(clause, cumulative_weights, random, |lit| {
                    let weight = look_up(weights, walk.get_break_count(lit) - min_breaks);
                    match bonus {
                        Some(bonus) if is_competitive(lit) => {
                            let gain = look_up(bonus, walk.count_second_level_makes(lit));
                            weight * gain / *reference_gain.get_or_insert(gain)
                        }
                        _ => weight,
                    }
                })
            }
        }
    }
}

/// Samples a literal with probability proportional to its weight, using the high bits of `random`.
#[inline]
fn sample_literal(
    clause: &[Lit],
    cumulative_weights: &mut [f32],
    random: u64,
    mut weight: impl FnMut(Lit) -> f32,
) -> Lit {
    let mut total = 0.0;
    for (sum, &lit) in cumulative_weights.iter_mut().zip(clause) {
        total += weight(lit);
        *sum = total;
    }
    let threshold = total * ((random >> 41) as i32 as f32 / (1 << 23) as f32);
    clause[cumulative_weights[..clause.len() - 1].iter().filter(|&&sum| sum <= threshold).count()]
}
