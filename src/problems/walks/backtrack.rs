//! The textbook backtracker: appends one step at a time, to an unvisited point.

use reductio_encodings::problems::walks::{DIRECTIONS, Point, Walks, get_neighbor};

use crate::formula::Atom;
use crate::search::backtrack::Backtrack;

/// A prefix of a walk. A choice is a direction.
///
/// `points` is also a hash table with chaining, which is cheap to undo and needs memory proportional to the walk
/// instead of the reachable area.
#[derive(Clone)]
pub(super) struct PartialWalk {
    step_count: usize,
    points: Vec<Point>,
    /// The index of the most recent point in each bucket.
    bucket_heads: Vec<Option<u32>>,
    /// For each point, the index of the previous point in its bucket.
    chain_links: Vec<Option<u32>>,
}

impl PartialWalk {
    pub(super) fn new(walks: &Walks) -> Self {
        let bucket_heads = vec![None; (2 * walks.step_count).max(1 << 10).next_power_of_two()];
        let mut walk = Self { step_count: walks.step_count, points: Vec::new(), bucket_heads, chain_links: Vec::new() };
        walk.push_point([0, 0]);
        walk
    }

    #[inline]
    fn get_bucket(&self, [x, y]: Point) -> usize {
        /// Odd, and far from any simple fraction of a power of two, so that adjacent rows rarely collide.
        const ROW_MULTIPLIER: i64 = 0x9e37_79b9;
        (x + ROW_MULTIPLIER * y) as usize & (self.bucket_heads.len() - 1)
    }

    #[inline]
    fn get_next_point(&self, direction: usize) -> Point {
        get_neighbor(self.points[self.points.len() - 1], direction)
    }

    #[inline]
    fn push_point(&mut self, point: Point) {
        let bucket = self.get_bucket(point);
        self.chain_links.push(self.bucket_heads[bucket].replace(self.points.len() as u32));
        self.points.push(point);
    }
}

impl Backtrack for PartialWalk {
    type Solution = Vec<Point>;

    fn choice_count(&self) -> usize {
        if self.is_solution() { 0 } else { DIRECTIONS.len() }
    }

    #[inline]
    fn is_consistent(&self, direction: usize) -> bool {
        let point = self.get_next_point(direction);
        let mut bucket =
            std::iter::successors(self.bucket_heads[self.get_bucket(point)], |&index| self.chain_links[index as usize]);
        bucket.all(|index| self.points[index as usize] != point)
    }

    #[inline]
    fn apply(&mut self, direction: usize) {
        self.push_point(self.get_next_point(direction));
    }

    #[inline]
    fn undo(&mut self, _: usize) {
        if let Some((point, chain_links)) = self.points.pop().zip(self.chain_links.pop()) {
            let bucket = self.get_bucket(point);
            self.bucket_heads[bucket] = chain_links;
        }
    }

    fn is_solution(&self) -> bool {
        self.points.len() > self.step_count
    }

    fn to_solution(&self) -> Vec<Point> {
        self.points.clone()
    }

    fn get_atom(&self, direction: usize) -> Atom {
        Walks::new_step_atom(self.points.len() - 1, direction)
    }

    fn explain_conflict(&self, direction: usize) -> String {
        format!("{:?} is already visited", self.get_next_point(direction))
    }
}
