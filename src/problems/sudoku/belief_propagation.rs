//! Reinforced belief propagation: an incomplete search for large grids.
//!
//! The belief of a placement is the odds that it is in the solution: the product of a bias and one message from each of
//! its four constraints. Reinforcement sets the bias to a power of the belief (Braunstein and Zecchina, "Learning by
//! message passing in networks of discrete synapses", 2006), which polarizes the beliefs toward one grid; its remaining
//! violations then move until they cancel. Half-filled grids of 25×25 and above, the hardest for CDCL, are solved in a
//! few thousand iterations.

use itertools::Itertools;
use rand::{Rng, RngExt};
use reductio_encodings::problems::sudoku::{ExactCover, SIDES};

// The constants were tuned together, on random grids of 25×25 to 49×49 with up to 55% given.

/// The fraction of a placement's own weight that a constraint subtracts from its message. The value 1 is exact on
/// trees, but diverges on the short cycles of a grid; 0.87 to 0.95 converge.
const CAVITY_FRACTION: f32 = 0.92;

/// The range to which messages are clamped. A narrower one perturbs the beliefs too much; the product of four messages
/// and a bias must be a normal float.
const MESSAGE_RANGE: (f32, f32) = (1e-4, 1e8);

/// The binary logarithm of the minimum bias: well below the uniform odds of an empty 49×49 grid.
const MIN_LOG_BIAS: f32 = -12.0;

/// The reinforcement exponent increases with each iteration until `POLARIZED_FRACTION` of the cells have a likely
/// value. It then decreases toward 0, where violations are most mobile; a faster decrease depolarizes sparse grids.
const REINFORCEMENT_INCREMENT: f32 = 0.01;
const REINFORCEMENT_DECREMENT: f32 = 0.002;
const POLARIZED_FRACTION: f32 = 0.8;

/// The number of constraints that are updated in SIMD lanes. Constraints of one kind have no placement in common.
const LANE_COUNT: usize = 8;

/// Up to [`LANE_COUNT`] constraints of one kind. Row `i` holds the `i`th placement of each.
struct ConstraintGroup {
    placements: Vec<[u32; LANE_COUNT]>,
    /// The latest message to each placement: the total weight of the competing placements, which divides its belief.
    messages: Vec<[f32; LANE_COUNT]>,
}

/// The state of the search.
pub(super) struct BeliefPropagation<'a> {
    cover: &'a ExactCover,
    groups: Vec<ConstraintGroup>,
    /// The belief of each placement, followed by one 0 that pads the constraint groups.
    odds: Vec<f32>,
    bias: Vec<f32>,
    reinforcement: f32,
}

impl<'a> BeliefPropagation<'a> {
    /// Starts from uniform beliefs with small random perturbations.
    pub(super) fn new(cover: &'a ExactCover, rng: &mut impl Rng) -> Self {
        let padding = cover.placements.len() as u32;
        let mut groups = Vec::new();
        // The constraints are ordered by kind, and each kind has the same number.
        for kind in cover.constraints.chunks(cover.constraints.len().div_ceil(4).max(1)) {
            for constraints in kind.iter().sorted_by_key(|constraint| constraint.len()).collect_vec().chunks(LANE_COUNT)
            {
                let height = constraints[constraints.len() - 1].len();
                let entry = |row: usize, column: usize| {
                    constraints.get(column).and_then(|constraint| constraint.get(row)).copied()
                };
                let placements =
                    (0..height).map(|row| std::array::from_fn(|column| entry(row, column).unwrap_or(padding)));
                groups.push(ConstraintGroup {
                    placements: placements.collect(),
                    messages: vec![[1.0; LANE_COUNT]; height],
                });
            }
        }
        let bias = (0..padding).map(|_| rng.random_range(1.0..1.1)).collect_vec();
        let odds = bias.iter().copied().chain([0.0]).collect();
        Self { cover, groups, odds, bias, reinforcement: 0.0 }
    }

    /// Updates every message once, and returns whether the [likely placements](Self::likely_placements) are a solution.
    pub(super) fn run_iteration(&mut self) -> bool {
        let mut weights = [[0.0; LANE_COUNT]; *SIDES.end()];
        for group in &mut self.groups {
            group.update_messages(&mut self.odds, &mut weights);
        }
        for (odds, bias) in self.odds.iter_mut().zip(&mut self.bias) {
            let new_bias = approximate_power(*odds, self.reinforcement);
            *odds *= new_bias / std::mem::replace(bias, new_bias);
        }
        let (likely_count, cell_count) = (self.likely_placements().count(), self.cover.constraints.len() / 4);
        let is_polarized = likely_count as f32 >= POLARIZED_FRACTION * cell_count as f32;
        self.reinforcement = (self.reinforcement
            + if is_polarized { -REINFORCEMENT_DECREMENT } else { REINFORCEMENT_INCREMENT })
        .clamp(0.0, 1.0);
        let is_covered_once = |constraint: &Vec<u32>| {
            constraint.iter().filter(|&&placement| self.odds[placement as usize] > 1.0).count() == 1
        };
        likely_count == cell_count && self.cover.constraints.iter().all(is_covered_once)
    }

    /// Returns the placements with probability above 1/2.
    pub(super) fn likely_placements(&self) -> impl Iterator<Item = usize> {
        self.odds.iter().positions(|&odds| odds > 1.0)
    }
}

impl ConstraintGroup {
    fn update_messages(&mut self, odds: &mut [f32], weights: &mut [[f32; LANE_COUNT]]) {
        // A placement's weight is its cavity belief: the belief without this constraint's message.
        let mut total = [0.0; LANE_COUNT];
        for ((placements, messages), weights) in self.placements.iter().zip(&self.messages).zip(&mut *weights) {
            let beliefs = placements.map(|placement| odds[placement as usize]);
            *weights = std::array::from_fn(|lane| beliefs[lane] * messages[lane]);
            total = std::array::from_fn(|lane| total[lane] + weights[lane]);
        }
        for ((placements, messages), weights) in self.placements.iter().zip(&mut self.messages).zip(&*weights) {
            *messages = std::array::from_fn(|lane| {
                (total[lane] - CAVITY_FRACTION * weights[lane]).clamp(MESSAGE_RANGE.0, MESSAGE_RANGE.1)
            });
            let beliefs: [f32; LANE_COUNT] = std::array::from_fn(|lane| weights[lane] / messages[lane]);
            for (&placement, belief) in placements.iter().zip(beliefs) {
                odds[placement as usize] = belief;
            }
        }
    }
}

/// Approximates `base` to the power `exponent` within a few percent, using a float's bit pattern as its logarithm.
fn approximate_power(base: f32, exponent: f32) -> f32 {
    const ONE: i32 = 1.0f32.to_bits() as i32;
    const EXPONENT_UNIT: f32 = (2.0f32.to_bits() as i32 - ONE) as f32;
    let logarithm = ((base.to_bits() as i32 - ONE) as f32 * exponent).max(MIN_LOG_BIAS * EXPONENT_UNIT);
    f32::from_bits((logarithm as i32 + ONE) as u32)
}
