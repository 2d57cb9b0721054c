//! Find the shortest tour that visits every city once and returns to the first.

mod metric;
mod reduction;

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
pub use metric::Metric;
pub use reduction::TourEncoding;

use super::hamilton::HamiltonInstance;
use super::paths::{describe_path_atom, format_path_variable};
use crate::formula::Atom;
use crate::{ObjectiveSpec, Rules, Value, Violation, require};

/// The integer distances between the cities.
#[derive(Debug)]
pub enum Distances {
    /// Row `a` holds the distances from city `a`. The diagonal is not used.
    Matrix {
        /// The rows, one after another.
        entries: Vec<i64>,
        /// Whether a tour and its reverse are different. If not, the matrix is symmetric.
        directed: bool,
    },
    /// Distances are computed from coordinates.
    Points(Metric, Vec<[f64; 3]>),
}

/// Cities and the distances between them. Clones share the large parts.
#[derive(Clone, Debug)]
pub struct Tsp {
    /// The cities' distinct names.
    pub names: Arc<[String]>,
    /// The distances, with magnitudes of at most [`Tsp::MAX_DISTANCE`].
    pub distances: Arc<Distances>,
    /// Distances count units of 10<sup>−`places`</sup>.
    pub scale: u32,
    /// The edges that every tour must contain. They are directed if the instance is asymmetric.
    pub fixed_edges: Vec<(usize, usize)>,
    /// Where to draw each city, if that is known.
    pub positions: Option<Arc<[[f64; 2]]>>,
    /// The upper bound on the tour length.
    pub at_most: Option<Value>,
    /// The complete graph of the reductions, built on first use.
    cycle: OnceLock<HamiltonInstance>,
}

impl Tsp {
    /// The largest distance, which keeps the length of any tour within 64 bits.
    pub const MAX_DISTANCE: i64 = 1_000_000_000_000;

    /// An instance with integer distances and no fixed edges.
    pub fn new(names: Vec<String>, distances: Distances) -> Self {
        let (names, distances) = (names.into(), distances.into());
        Self {
            names,
            distances,
            scale: 0,
            fixed_edges: Vec::new(),
            positions: None,
            at_most: None,
            cycle: OnceLock::new(),
        }
    }

    /// The number of cities.
    pub fn city_count(&self) -> usize {
        self.names.len()
    }

    /// Whether a tour and its reverse are the same tour.
    #[inline]
    pub fn is_symmetric(&self) -> bool {
        !matches!(*self.distances, Distances::Matrix { directed: true, .. })
    }

    /// The distance from city `a` to city `b`.
    #[inline]
    pub fn distance(&self, a: usize, b: usize) -> i64 {
        match &*self.distances {
            _ if a == b => 0,
            Distances::Matrix { entries, .. } => entries[a * self.city_count() + b],
            Distances::Points(metric, points) => metric.distance(points[a], points[b]),
        }
    }
}

impl Rules for Tsp {
    /// The cities in order, each once.
    type Solution = Vec<usize>;

    fn verify(&self, tour: &Vec<usize>) -> Result<(), Violation> {
        let names = &self.names;
        let mut successors = vec![None; self.city_count()];
        for (&city, &successor) in tour.iter().circular_tuple_windows() {
            require!(city < self.city_count(), "the tour visits a city that does not exist");
            require!(successors[city].replace(successor).is_none(), "city {} is visited twice", names[city]);
        }
        for (name, successor) in names.iter().zip(&successors) {
            require!(successor.is_some(), "city {name} is never visited");
        }
        for &(a, b) in &self.fixed_edges {
            let is_used = successors[a] == Some(b) || (self.is_symmetric() && successors[b] == Some(a));
            require!(is_used, "the tour lacks the fixed edge from {} to {}", names[a], names[b]);
        }
        Ok(())
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Some(ObjectiveSpec { scale: self.scale, ..ObjectiveSpec::minimize("tour length", self.at_most) })
    }

    fn evaluate_objective(&self, tour: &Vec<usize>) -> Value {
        tour.iter().circular_tuple_windows().map(|(&a, &b)| Value::from(self.distance(a, b))).sum()
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        describe_path_atom(atom, is_true, |city| self.names[city].clone())
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        format_path_variable(atom, |city| self.names[city].clone())
    }
}
