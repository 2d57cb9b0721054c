//! A problem's variables, in named arrays.

use std::fmt;

use itertools::Itertools;

use super::{Lit, MAX_VARIABLES, Var};
use crate::Stop;

/// The number of indices in [`Atom::indices`], and the maximum number of further ones.
const LEADING_ARITY: usize = 3;
const TRAILING_ARITY: usize = 5;
const MAX_ARITY: usize = LEADING_ARITY + TRAILING_ARITY;

/// A proposition about a solution, such as `queen(2,1)`.
///
/// Variables stand for atoms and backtrackers choose atoms, so a problem describes and draws each kind once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    /// The name of the predicate.
    pub family: &'static str,
    /// The first three indices, padded with 0. [`Atom::iter_indices`] has all of them.
    pub indices: [usize; LEADING_ARITY],
    trailing_indices: [u32; TRAILING_ARITY],
    arity: u8,
}

impl Atom {
    /// The proposition `family(indices)`.
    ///
    /// # Panics
    /// If there are more than eight indices.
    pub fn new(family: &'static str, indices: &[usize]) -> Self {
        assert!(indices.len() <= MAX_ARITY, "an atom has at most {MAX_ARITY} indices");
        let get_index = |position: usize| indices.get(position).copied().unwrap_or(0);
        let trailing_indices = std::array::from_fn(|position| get_index(LEADING_ARITY + position) as u32);
        Self { family, indices: std::array::from_fn(get_index), trailing_indices, arity: indices.len() as u8 }
    }

    /// Every index, in order.
    pub fn iter_indices(self) -> impl Iterator<Item = usize> {
        self.indices.into_iter().chain(self.trailing_indices.map(|index| index as usize)).take(self.arity.into())
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({})", self.family, self.iter_indices().format(","))
    }
}

/// An `N`-dimensional array of variables, in row-major order. An index that is out of bounds causes a panic.
#[derive(Clone, Copy, Debug)]
pub struct Family<const N: usize> {
    first_variable: usize,
    shape: [usize; N],
}

impl<const N: usize> Family<N> {
    /// The positive literal at `indices`.
    #[inline]
    #[track_caller]
    pub fn at(self, indices: [usize; N]) -> Lit {
        let mut offset = 0;
        for (index, size) in indices.into_iter().zip(self.shape) {
            if index >= size {
                panic_out_of_bounds(index, size);
            }
            offset = offset * size + index;
        }
        Var::new(self.first_variable + offset).lit(true)
    }

    /// Every positive literal.
    pub fn all(self) -> impl ExactSizeIterator<Item = Lit> + Clone {
        let end = self.first_variable + self.shape.iter().product::<usize>();
        (self.first_variable..end).map(|index| Var::new(index).lit(true))
    }
}

#[cold]
#[track_caller]
fn panic_out_of_bounds(index: usize, size: usize) -> ! {
    panic!("variable index {index} is out of bounds for a dimension of size {size}")
}

impl Family<2> {
    /// The size of the first dimension.
    pub fn row_count(self) -> usize {
        self.shape[0]
    }

    /// The literals whose first index is `row`.
    pub fn row(self, row: usize) -> impl ExactSizeIterator<Item = Lit> + Clone {
        (0..self.shape[1]).map(move |column| self.at([row, column]))
    }

    /// The literals whose second index is `column`.
    pub fn column(self, column: usize) -> impl ExactSizeIterator<Item = Lit> + Clone {
        (0..self.shape[0]).map(move |row| self.at([row, column]))
    }
}

#[derive(Clone, Debug)]
enum Layout {
    Dense { shape: Vec<usize> },
    Sparse { arity: usize, indices: Vec<u32> },
}

#[derive(Clone, Debug)]
struct Declaration {
    name: &'static str,
    first_variable: usize,
    layout: Layout,
}

/// The table of a reduction's variables, in the order of declaration.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    declarations: Vec<Declaration>,
    len: usize,
}

impl Variables {
    /// Declares a variable for every index tuple within `shape`, which has at most eight dimensions.
    pub fn family<const N: usize>(&mut self, name: &'static str, shape: [usize; N]) -> Result<Family<N>, Stop> {
        const { assert!(N <= MAX_ARITY, "a family has at most eight dimensions") };
        let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
        let first_variable = self.declare_variables(name, count, Layout::Dense { shape: shape.to_vec() })?;
        Ok(Family { first_variable, shape })
    }

    /// Declares a variable for each of `tuples`. The family is indexed by the position in that list.
    pub fn sparse_family<const N: usize>(
        &mut self,
        name: &'static str,
        tuples: impl IntoIterator<Item = [usize; N]>,
    ) -> Result<Family<1>, Stop> {
        const { assert!(N >= 1 && N <= MAX_ARITY, "a sparse family has one to eight indices") };
        let indices: Vec<u32> = tuples.into_iter().flatten().map(|index| index as u32).collect();
        let count = indices.len() / N;
        let first_variable = self.declare_variables(name, count, Layout::Sparse { arity: N, indices })?;
        Ok(Family { first_variable, shape: [count] })
    }

    /// Returns the index of the first of the `count` new variables.
    fn declare_variables(&mut self, name: &'static str, count: usize, layout: Layout) -> Result<usize, Stop> {
        let first_variable = self.len;
        self.len = check_variable_count(first_variable.saturating_add(count))?;
        self.declarations.push(Declaration { name, first_variable, layout });
        Ok(first_variable)
    }

    /// The number of variables.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no variable.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The atom of `var`, or `None` if `var` is auxiliary.
    pub fn get_atom(&self, var: Var) -> Option<Atom> {
        if var.index() >= self.len {
            return None;
        }
        let position = self.declarations.partition_point(|declaration| declaration.first_variable <= var.index());
        let Declaration { name, first_variable, layout } = &self.declarations[position - 1];
        let (mut offset, mut tuple) = (var.index() - first_variable, [0; MAX_ARITY]);
        let arity = match layout {
            Layout::Dense { shape } => {
                for (index, size) in tuple.iter_mut().zip(shape).rev() {
                    (*index, offset) = (offset % size, offset / size);
                }
                shape.len()
            }
            Layout::Sparse { arity, indices } => {
                tuple.iter_mut().zip(&indices[offset * arity..]).for_each(|(index, &stored)| *index = stored as usize);
                *arity
            }
        };
        Some(Atom::new(name, &tuple[..arity]))
    }
}

/// Returns `variable_count` unless it exceeds [`MAX_VARIABLES`].
pub(super) fn check_variable_count(variable_count: usize) -> Result<usize, Stop> {
    if variable_count > MAX_VARIABLES {
        let cause = format!("the formula needs at least {variable_count} variables; the limit is {MAX_VARIABLES}");
        return Err(Stop::limit(cause));
    }
    Ok(variable_count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn get_atom_returns_declared_indices() -> Result<(), Stop> {
        let mut variables = Variables::default();
        let cell = variables.family("cell", [2, 3])?;
        variables.family("empty", [0])?;
        let arc = variables.sparse_family("arc", [[7, 8], [4, 5]])?;
        assert_eq!(variables.get_atom(cell.at([1, 2]).var()), Some(Atom::new("cell", &[1, 2])));
        assert_eq!(variables.get_atom(arc.at([0]).var()), Some(Atom::new("arc", &[7, 8])));
        assert_eq!(variables.get_atom(Var::new(8)), None);
        let shift = variables.family("shift", [2, 3, 4, 5, 6])?;
        assert_eq!(variables.get_atom(shift.at([1, 0, 3, 4, 2]).var()).unwrap().to_string(), "shift(1,0,3,4,2)");
        assert!(variables.family("huge", [usize::MAX, 2]).is_err());
        Ok(())
    }

    #[test]
    #[should_panic = "variable index 3 is out of bounds for a dimension of size 3"]
    fn index_out_of_bounds_panics() {
        Variables::default().family("cell", [2, 3]).unwrap().at([0, 3]);
    }
}
