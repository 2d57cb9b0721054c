//! Depth-first branch and bound over the permutations of the cities, nearest city first.
//!
//! The lower bound of a partial tour is its length plus the minimum outgoing distance of each city that it has not
//! left.

use itertools::Itertools;
use reductio_encodings::problems::tsp::Tsp;

use crate::formula::Atom;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::backtrack::{self, Backtrack};
use crate::{Stop, Value};

/// Maximum number of cities. The sorted neighbor lists take quadratic memory: 100 MB at this size.
const MAX_CITIES: usize = 5000;

/// Runs the search, and credits the result to the calling engine.
pub(super) fn search(tsp: &Tsp, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let city_count = tsp.city_count();
    if city_count > MAX_CITIES {
        return Err(Stop::limit(format!("{city_count} cities exceed the backtracking limit of {MAX_CITIES}"))
            .with_hint("engine", "native"));
    }
    let (mut sorted_neighbors, mut min_distances) = (Vec::new(), Vec::new());
    for city in 0..city_count {
        context.limits.check()?;
        let others = (0..city_count as u32).filter(|&other| other as usize != city);
        let others = others.sorted_by_cached_key(|&other| tsp.distance(city, other as usize)).collect_vec();
        min_distances.push(others.first().map_or(0, |&other| tsp.distance(city, other as usize)));
        sorted_neighbors.push(others);
    }
    let mut fixed_neighbors = vec![Vec::new(); city_count];
    for &(a, b) in &tsp.fixed_edges {
        fixed_neighbors[a].push(b);
        fixed_neighbors[b].extend(tsp.is_symmetric().then_some(a));
    }
    let mut visit_counts = vec![0; city_count];
    visit_counts[0] = 1;
    let lower_bound = min_distances.iter().sum();
    backtrack::search_tree(
        PartialTour {
            tsp,
            sorted_neighbors: &sorted_neighbors,
            min_distances: &min_distances,
            fixed_neighbors: &fixed_neighbors,
            cities: vec![0],
            visit_counts,
            lower_bound,
        },
        context,
    )
}

/// A path that starts at city 0. Choice `i` appends the `i`th nearest neighbor of its last city.
#[derive(Clone)]
struct PartialTour<'a> {
    tsp: &'a Tsp,
    sorted_neighbors: &'a [Vec<u32>],
    /// The minimum outgoing distance of each city.
    min_distances: &'a [i64],
    /// The cities to which each city is joined by a fixed edge.
    fixed_neighbors: &'a [Vec<usize>],
    cities: Vec<usize>,
    visit_counts: Vec<u32>,
    /// The length of the path plus the minimum outgoing distance of each city that it has not left.
    lower_bound: i64,
}

impl PartialTour<'_> {
    fn last_city(&self) -> usize {
        self.cities[self.cities.len() - 1]
    }

    fn get_city(&self, choice: usize) -> usize {
        self.sorted_neighbors[self.last_city()][choice] as usize
    }

    /// The increase in `lower_bound` if `city` is appended.
    fn get_excess_distance(&self, city: usize) -> i64 {
        self.tsp.distance(self.last_city(), city) - self.min_distances[self.last_city()]
    }

    fn find_conflict(&self, city: usize) -> Option<&'static str> {
        if self.visit_counts[city] > 0 {
            return Some("that city is already visited");
        }
        let (cities, last_city, length) = (&self.cities, self.last_city(), self.cities.len());
        let (is_last, is_symmetric) = (length + 1 == self.tsp.city_count(), self.tsp.is_symmetric());
        // Symmetry breaking: of the two directions of a tour, keep the one that visits city 1 before city 2.
        if is_symmetric && city == 2 && self.visit_counts[1] == 0 {
            return Some("the reversed tours are searched instead");
        }
        let has_fixed_edges = |vertex: usize, previous: usize, next: usize| {
            self.fixed_neighbors[vertex]
                .iter()
                .all(|&neighbor| neighbor == next || (is_symmetric && neighbor == previous))
        };
        let is_valid_step = if length == 1 {
            is_symmetric || has_fixed_edges(0, 0, city)
        } else {
            has_fixed_edges(last_city, cities[length - 2], city)
        };
        let is_valid_closure =
            || has_fixed_edges(city, last_city, 0) && has_fixed_edges(0, city, *cities.get(1).unwrap_or(&city));
        (!is_valid_step || (is_last && !is_valid_closure())).then_some("it omits a fixed edge")
    }
}

impl Backtrack for PartialTour<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_solution() { 0 } else { self.tsp.city_count() - 1 }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.find_conflict(self.get_city(choice)).is_none()
    }

    fn apply(&mut self, choice: usize) {
        let city = self.get_city(choice);
        self.lower_bound += self.get_excess_distance(city);
        self.visit_counts[city] += 1;
        self.cities.push(city);
    }

    fn undo(&mut self, _choice: usize) {
        let city = self.last_city();
        self.cities.pop();
        self.visit_counts[city] -= 1;
        self.lower_bound -= self.get_excess_distance(city);
    }

    fn is_solution(&self) -> bool {
        self.cities.len() == self.tsp.city_count()
    }

    fn to_solution(&self) -> Vec<usize> {
        super::orient_tour(self.tsp, self.cities.clone())
    }

    fn objective_bound(&self) -> Option<Value> {
        Some((self.lower_bound + if self.is_solution() { self.get_excess_distance(0) } else { 0 }).into())
    }

    fn get_atom(&self, choice: usize) -> Atom {
        Atom::new("arc", &[self.last_city(), self.get_city(choice)])
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.find_conflict(self.get_city(choice)).unwrap_or_default().to_owned()
    }
}
