//! Estimates how far two copies of one line can be apart in a map.
//!
//! Relative distances are fractions of a region size: the square root of a region's area.

use itertools::Itertools;

use super::{Overlap, Polygon};

/// Relative width up to which a gap or an overlap can be a tracing error. In the maps of the benchmark set that were
/// traced by hand, nine overlaps in ten are narrower than half of this.
pub(super) const MAX_SLIVER_WIDTH: f64 = 0.02;
/// Relative width of a gap that is always closed: under a meter between city districts, 20 m between counties.
const MIN_TOLERANCE: f64 = 5e-4;
/// Largest relative rounding error. A coarser grid, such as small integers, is a design and not a rounding.
const MAX_ROUNDING_ERROR: f64 = 0.03;
/// Largest tolerance for a pair, relative to its smaller region, so that a small region is not taken for a corner.
const MAX_PAIR_TOLERANCE: f64 = 0.05;
/// A contact of up to this many tolerances is a corner: both outlines can be off by one tolerance on both axes.
pub(super) const CORNER_LENGTH: f64 = 4.0;
/// The error of floating-point arithmetic, relative to the largest coordinate.
const ARITHMETIC_ERROR: f64 = 1e-13;
/// Coordinates with more decimal digits than this are taken as not rounded.
const MAX_DECIMAL_DIGITS: i32 = 10;

/// The distances, in map units, below which a map does not distinguish two lines.
pub(super) struct Precision {
    pub median_size: f64,
    pub arithmetic_error: f64,
    /// Bounds the Chebyshev distance that rounding creates between two copies of a line.
    pub rounding_error: f64,
    /// The typical largest width of the slivers where neighbors overlap.
    noise: f64,
    /// The largest width of any such sliver.
    max_noise: f64,
    pub explicit_tolerance: Option<f64>,
}

impl Precision {
    pub(super) fn new(
        regions: &[Vec<Polygon>],
        region_sizes: &[f64],
        grid_step: Option<f64>,
        explicit_tolerance: Option<f64>,
    ) -> Self {
        let coordinates = || regions.iter().flatten().flatten().flatten().flatten().copied();
        let median_size = select_quantile(region_sizes.to_vec(), 0.5);
        let arithmetic_error = ARITHMETIC_ERROR * coordinates().map(f64::abs).fold(0.0, f64::max);
        let grid_step = grid_step.or_else(|| {
            let mut steps = (0..=MAX_DECIMAL_DIGITS).map(|digits| 10f64.powi(-digits));
            steps.find(|step| coordinates().all(|c| (c - (c / step).round() * step).abs() <= arithmetic_error / 10.0))
        });
        // Each copy moves by at most half a step, in opposite directions only at a tie. Lines a full step apart differ.
        let rounding_error = (0.99 * grid_step.unwrap_or(0.0))
            .min(MAX_ROUNDING_ERROR * median_size)
            .min(explicit_tolerance.unwrap_or(f64::INFINITY))
            .max(arithmetic_error);
        Self { median_size, arithmetic_error, rounding_error, noise: 0.0, max_noise: 0.0, explicit_tolerance }
    }

    /// Estimates the tracing error from the slivers. The `exact_count` pairs with a common segment have no error.
    pub(super) fn estimate_noise<'a>(&mut self, exact_count: usize, overlaps: impl Iterator<Item = &'a Overlap>) {
        let max_width = MAX_SLIVER_WIDTH * self.median_size;
        let slivers = overlaps.filter(|overlap| overlap.length > 2.0 * CORNER_LENGTH * overlap.mean_width);
        // A triangle's height is twice its mean width.
        let widths = slivers.map(|sliver| 2.0 * sliver.mean_width).filter(|&width| width <= max_width).collect_vec();
        self.max_noise = widths.iter().copied().fold(0.0, f64::max);
        self.noise =
            select_quantile(widths.into_iter().chain(std::iter::repeat_n(0.0, exact_count)).collect_vec(), 0.9);
    }

    /// The widest gap to close between two regions, of which the smaller has size `region_size`.
    pub(super) fn compute_tolerance(&self, region_size: f64) -> f64 {
        let estimate = self.noise.max(MIN_TOLERANCE * self.median_size).min(MAX_PAIR_TOLERANCE * region_size);
        self.explicit_tolerance.unwrap_or(estimate).max(self.rounding_error)
    }

    /// The widest gap to close along a much longer contact, in a map that has a few large tracing errors.
    pub(super) fn compute_outlier_tolerance(&self, region_size: f64) -> Option<f64> {
        let tolerance = (2.0 * self.max_noise).min(MAX_SLIVER_WIDTH / 2.0 * region_size.min(self.median_size));
        (self.explicit_tolerance.is_none() && tolerance > self.compute_tolerance(region_size)).then_some(tolerance)
    }

    /// The length up to which an overlap is an imprecise corner.
    pub(super) fn compute_corner_length(&self, region_size: f64) -> f64 {
        let error = self.explicit_tolerance.unwrap_or(self.noise.max(self.rounding_error));
        CORNER_LENGTH * error.min(MAX_SLIVER_WIDTH * region_size).max(self.arithmetic_error)
    }

    /// The distance beyond which two polygons cannot border.
    pub(super) fn search_radius(&self) -> f64 {
        let radius = self.explicit_tolerance.unwrap_or(MAX_SLIVER_WIDTH * self.median_size);
        radius.max(2.0 * self.rounding_error)
    }
}

/// The `fraction` quantile of `values`, or 0 if there are none.
fn select_quantile(mut values: Vec<f64>, fraction: f64) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let index = (fraction * values.len() as f64) as usize;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}
