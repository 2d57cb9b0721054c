//! Samples a walk by the pivot algorithm: starting from a straight walk, applies a random lattice symmetry to the
//! steps after a random pivot, and accepts the result if it is self-avoiding.

use rand::RngExt;
use reductio_encodings::problems::walks::{DIRECTIONS, Point, Walks, trace_walk};

use crate::Rules;
use crate::portfolio::{SearchContext, SearchResult};

/// Enough attempts to decorrelate a walk from the straight initial state.
const PIVOTS_PER_STEP: usize = 10;
/// Each attempt checks the whole walk, so this bounds the total time to about a tenth of a second.
const MAX_CHECKED_POINTS: usize = 2_000_000;

/// Reports one walk, which depends on the seed. It is not uniformly random.
pub(super) fn sample_walk(walks: &Walks, context: &SearchContext<Vec<Point>>) -> SearchResult {
    let (mut rng, mut directions) = (context.new_rng(0), vec![0; walks.step_count]);
    for _ in 0..(PIVOTS_PER_STEP * walks.step_count).min(MAX_CHECKED_POINTS / walks.step_count.max(1)) {
        context.limits.check()?;
        let (pivot, rotation, is_reflected) =
            (rng.random_range(0..walks.step_count), rng.random_range(0..4), rng.random_bool(0.5));
        let mut candidate = directions.clone();
        for direction in &mut candidate[pivot..] {
            *direction =
                (rotation + if is_reflected { DIRECTIONS.len() - *direction } else { *direction }) % DIRECTIONS.len();
        }
        if walks.verify(&trace_walk(candidate.iter().copied())).is_ok() {
            directions = candidate;
        }
    }
    context.report_solution(&trace_walk(directions))
}
