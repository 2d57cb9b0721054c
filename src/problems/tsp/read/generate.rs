//! Random instances.

use itertools::Itertools;
use rand::RngExt;

use super::{check_city_count, make_default_names};
use crate::Stop;
use crate::input::{BuiltIn, Input};
use crate::problems::tsp::{Distances, Metric, Tsp};

pub(super) const FAMILIES: &[&str] = &["random", "asymmetric"];
/// The exclusive upper bound of random coordinates and distances.
const RANDOM_RANGE: i32 = 10_000;

/// Integer points in a square with TSPLIB's rounding, or a matrix of independent distances.
pub(super) fn generate_instance(family: &BuiltIn, input: &Input) -> Result<Tsp, Stop> {
    family.check_parameters(&["seed"])?;
    let city_count = check_city_count(family.parse_argument::<std::num::NonZeroUsize>("random:100")?.get())?;
    let mut rng = family.new_rng()?;
    let mut sample = || rng.random_range(0..RANDOM_RANGE);
    if family.name == "asymmetric" {
        input.limits.check_memory(8 * (city_count * city_count) as u64, "the matrix")?;
        let entries = (0..city_count * city_count).map(|_| sample().into()).collect();
        return Ok(Tsp::new(make_default_names(city_count), Distances::Matrix { entries, directed: true }));
    }
    let points = (0..city_count).map(|_| [sample().into(), sample().into(), 0.0]).collect_vec();
    let positions = points.iter().map(|&[x, y, _]| [x, y]).collect();
    let mut tsp = Tsp::new(make_default_names(city_count), Distances::Points(Metric::Euclidean, points));
    tsp.positions = Some(positions);
    Ok(tsp)
}
