//! Place N rooks on an N×N board so that none attacks another. The solutions are the permutations of N elements.

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};

/// An instance of the N-rooks problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rooks {
    /// The number of rows, of columns and of rooks.
    pub size: usize,
    /// Whether to list by swapping each later element to the front, rather than lexicographically.
    pub swap_order: bool,
}

impl Rooks {
    /// Returns the atom "a rook is on the square (`row`, `column`)".
    pub fn make_atom(row: usize, column: usize) -> Atom {
        Atom::new("rook", &[row, column])
    }
}

impl Rules for Rooks {
    /// The column of each row's rook.
    type Solution = Vec<usize>;

    fn verify(&self, columns: &Vec<usize>) -> Result<(), Violation> {
        require!(columns.len() == self.size, "{} rows have a rook, but the board has {}", columns.len(), self.size);
        // Fast path without allocation, because an enumeration verifies billions of small boards.
        if self.size < 63
            && columns.iter().fold(0u64, |used_columns, &column| used_columns | 1 << column.min(63))
                == (1 << self.size) - 1
        {
            return Ok(());
        }
        let mut row_by_column = vec![None; self.size];
        for (row, &column) in columns.iter().enumerate() {
            require!(column < self.size, "row {row} has no rook on the board");
            if let Some(other_row) = row_by_column[column].replace(row) {
                return Err(Violation(format!("the rooks in rows {other_row} and {row} share a column")));
            }
        }
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        format!("{}rook in row {}, column {}", if is_true { "" } else { "no " }, atom.indices[0], atom.indices[1])
    }
}

/// The direct encoding: one variable for each square.
pub struct RooksEncoding {
    size: usize,
    variables: Variables,
    rook: Family<2>,
}

impl RooksEncoding {
    /// Declares the variables `rook(row, column)`.
    pub fn new(Rooks { size, .. }: Rooks) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let rook = variables.family("rook", [size, size])?;
        Ok(Self { size, variables, rook })
    }
}

impl Reduction for RooksEncoding {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        for index in 0..self.size {
            encoder.exactly_one(self.rook.row(index))?;
            encoder.exactly_one(self.rook.column(index))?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        model.choices(self.rook)
    }
}
