//! Place N queens on an N×N board so that none attacks another.

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};

/// An instance of the N-queens completion problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queens {
    /// The number of rows, of columns and of queens.
    pub size: usize,
    /// The (row, column) of each pre-placed queen, which every solution must contain. All are on the board.
    pub placed: Vec<(usize, usize)>,
}

impl Queens {
    /// Creates an instance without pre-placed queens.
    pub fn new(size: usize) -> Self {
        Self { size, placed: Vec::new() }
    }

    /// Returns the atom "a queen is on the square (`row`, `column`)".
    pub fn make_atom(row: usize, column: usize) -> Atom {
        Atom::new("queen", &[row, column])
    }

    /// The number of diagonals in one direction.
    fn diagonal_count(&self) -> usize {
        (2 * self.size).saturating_sub(1)
    }

    /// Returns the `[row, column]` squares with `row + column == index`.
    fn get_anti_diagonal(&self, index: usize) -> impl Iterator<Item = [usize; 2]> {
        (index.saturating_sub(self.size - 1)..self.size.min(index + 1)).map(move |row| [row, index - row])
    }

    /// Returns the left-right mirror image of the anti-diagonal `index`.
    fn get_diagonal(&self, index: usize) -> impl Iterator<Item = [usize; 2]> {
        self.get_anti_diagonal(index).map(|[row, column]| [row, self.size - 1 - column])
    }
}

impl Rules for Queens {
    /// The column of each row's queen.
    type Solution = Vec<usize>;

    fn verify(&self, columns: &Vec<usize>) -> Result<(), Violation> {
        let size = self.size;
        require!(columns.len() == size, "{} rows have a queen, but the board has {size}", columns.len());
        // One flag for each column, then for each anti-diagonal, then for each diagonal.
        let mut is_occupied = vec![false; 5 * size];
        let get_lines = |row: usize| [columns[row], size + row + columns[row], 4 * size + row - columns[row]];
        for (row, &column) in columns.iter().enumerate() {
            require!(column < size, "row {row} has no queen on the board");
            for (kind, line) in get_lines(row).into_iter().enumerate() {
                require!(
                    !std::mem::replace(&mut is_occupied[line], true),
                    "the queens in rows {} and {row} share a {}",
                    (0..row).take_while(|&other| get_lines(other)[kind] != line).count(),
                    if kind == 0 { "column" } else { "diagonal" }
                );
            }
        }
        for &(row, column) in &self.placed {
            require!(columns.get(row) == Some(&column), "the queen placed in row {row}, column {column} is missing");
        }
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        let [row, column, _] = atom.indices;
        format!("{}queen in row {row}, column {column}", if is_true { "" } else { "no " })
    }
}

/// The direct encoding: one variable for each square.
pub struct Squares<'a> {
    queens: &'a Queens,
    variables: Variables,
    queen: Family<2>,
}

impl<'a> Squares<'a> {
    /// Declares the variables `queen(row, column)`.
    pub fn new(queens: &'a Queens) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let queen = variables.family("queen", [queens.size, queens.size])?;
        Ok(Self { queens, variables, queen })
    }
}

impl Reduction for Squares<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (size, queen) = (self.queens.size, self.queen);
        // Each row and each column has exactly one queen.
        for index in 0..size {
            encoder.exactly_one(queen.row(index))?;
            encoder.exactly_one(queen.column(index))?;
        }
        // Each diagonal, in both directions, has at most one queen.
        for index in 0..self.queens.diagonal_count() {
            encoder.at_most_one(self.queens.get_anti_diagonal(index).map(|square| queen.at(square)))?;
            encoder.at_most_one(self.queens.get_diagonal(index).map(|square| queen.at(square)))?;
        }
        // The pre-placed queens are on the board.
        for &(row, column) in &self.queens.placed {
            encoder.clause(&[queen.at([row, column])])?;
        }
        if encoder.should_break_symmetry() && self.queens.placed.is_empty() {
            // Symmetry breaking: a solution or its mirror image has the queen of row 0 in the left half.
            queen.row(0).skip(size.div_ceil(2)).try_for_each(|square| encoder.clause(&[!square]))?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        model.choices(self.queen)
    }
}
