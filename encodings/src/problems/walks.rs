//! Self-avoiding walks: N steps from the origin of the square lattice that visit no point twice.

use std::collections::HashSet;

use itertools::Itertools;

use crate::formula::{Atom, Encoder, Family, Model, Var, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};

/// A point of the lattice, as `[x, y]`.
pub type Point = [i64; 2];

/// The four directions, each with its name.
pub const DIRECTIONS: [(&str, Point); 4] = [("east", [1, 0]), ("north", [0, 1]), ("west", [-1, 0]), ("south", [0, -1])];

/// The point one step from `[x, y]` in one of the [`DIRECTIONS`].
#[inline]
pub fn get_neighbor([x, y]: Point, direction: usize) -> Point {
    let (_, [dx, dy]) = DIRECTIONS[direction];
    [x + dx, y + dy]
}

/// The points of the walk from the origin along `directions`.
pub fn trace_walk(directions: impl IntoIterator<Item = usize>) -> Vec<Point> {
    let mut points = vec![[0, 0]];
    directions.into_iter().for_each(|direction| points.push(get_neighbor(points[points.len() - 1], direction)));
    points
}

/// The self-avoiding walks of one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walks {
    /// The number of steps.
    pub step_count: usize,
}

impl Walks {
    /// The atom that step `step_index`, from 0, has the index `direction` in [`DIRECTIONS`].
    pub fn new_step_atom(step_index: usize, direction: usize) -> Atom {
        Atom::new("step", &[step_index, direction])
    }
}

impl Rules for Walks {
    /// The points in order, the origin first.
    type Solution = Vec<Point>;

    fn verify(&self, points: &Vec<Point>) -> Result<(), Violation> {
        require!(points.first() == Some(&[0, 0]), "the walk does not start at [0, 0]");
        require!(
            points.len() == self.step_count + 1,
            "the walk has {} steps, expected {}",
            points.len() - 1,
            self.step_count
        );
        for (from, to) in points.iter().tuple_windows() {
            let distance = from[0].abs_diff(to[0]).saturating_add(from[1].abs_diff(to[1]));
            require!(distance == 1, "{to:?} is not one step from {from:?}");
        }
        let mut visited = HashSet::with_capacity(points.len());
        for point in points {
            require!(visited.insert(point), "{point:?} is visited twice");
        }
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        let [step_index, direction, _] = atom.indices;
        format!("step {} {} {}", step_index + 1, if is_true { "goes" } else { "does not go" }, DIRECTIONS[direction].0)
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        format!("step({},{})", atom.indices[0] + 1, DIRECTIONS[atom.indices[1]].0)
    }
}

/// The encoding with one variable for each step and direction, and an auxiliary variable for each time and
/// each point that is reachable at that time.
pub struct StepEncoding {
    step_count: usize,
    variables: Variables,
    step: Family<2>,
}

impl StepEncoding {
    /// Declares the variables `step(index, direction)`.
    pub fn new(walks: &Walks) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let step = variables.family("step", [walks.step_count, DIRECTIONS.len()])?;
        Ok(Self { step_count: walks.step_count, variables, step })
    }
}

/// The endpoints of all walks of `time` steps: a square of side `time + 1`, rotated by 45°.
fn iter_reachable_points(time: usize) -> impl Iterator<Item = Point> {
    let time = time as i64;
    (0..=time).cartesian_product(0..=time).map(move |(row, column)| [row + column - time, row - column])
}

/// The index of a point in [`iter_reachable_points`].
fn get_point_index(time: usize, [x, y]: Point) -> usize {
    let time = time as i64;
    ((x + y + time) / 2 * (time + 1) + (x - y + time) / 2) as usize
}

impl Reduction for StepEncoding {
    type Solution = Vec<Point>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let layer_offsets: Vec<usize> =
            (0..=self.step_count).map(|time| encoder.allocate_variables((time + 1).pow(2))).try_collect()?;
        let get_literal =
            |time: usize, point: Point| Var::new(layer_offsets[time] + get_point_index(time, point)).lit(true);

        encoder.clause(&[get_literal(0, [0, 0])])?;
        for time in 0..self.step_count {
            encoder.exactly_one(self.step.row(time))?;
            for point in iter_reachable_points(time) {
                for (direction, literal) in self.step.row(time).enumerate() {
                    encoder.clause(&[
                        !get_literal(time, point),
                        !literal,
                        get_literal(time + 1, get_neighbor(point, direction)),
                    ])?;
                }
            }
        }
        // The lattice is bipartite, so all visits to a point have times of one parity.
        for point in (self.step_count.saturating_sub(1)..=self.step_count).flat_map(iter_reachable_points) {
            let earliest_time = (point[0].abs() + point[1].abs()) as usize;
            encoder.at_most_one((earliest_time..=self.step_count).step_by(2).map(|time| get_literal(time, point)))?;
        }
        if encoder.should_break_symmetry() && self.step_count > 0 {
            // One rotation of every walk starts east.
            encoder.clause(&[self.step.at([0, 0])])?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<Point> {
        trace_walk((0..self.step_count).map(|time| model.find_first_true(self.step.row(time))))
    }
}
