//! The geometry of a grid: its box shape and its units (rows, columns and boxes).

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The supported side lengths. A set of values fits one 64-bit word.
pub const SIDES: RangeInclusive<usize> = 4..=49;

/// The rows and columns of a box. Their product is the side of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    box_height: u8,
    box_width: u8,
}

/// The kinds of unit, in the order of [`Shape::get_units`].
pub(super) const UNIT_NAMES: [&str; 3] = ["row", "column", "box"];

impl Shape {
    /// The standard 9×9 grid.
    pub const CLASSIC: Self = Self { box_height: 3, box_width: 3 };

    /// Returns the shape with boxes of `rows` by `columns`, or `None` if their product is not in [`SIDES`].
    pub fn new(rows: usize, columns: usize) -> Option<Self> {
        SIDES.contains(&rows.checked_mul(columns)?).then_some(Self { box_height: rows as u8, box_width: columns as u8 })
    }

    /// Returns the most nearly square box shape for `side` that is at least as wide as it is tall.
    pub fn from_side(side: usize) -> Option<Self> {
        let rows = (1..=side.min(*SIDES.end()).isqrt()).rfind(|&rows| side.is_multiple_of(rows))?;
        Self::new(rows, side / rows)
    }

    /// The height of a box.
    pub fn box_height(self) -> usize {
        self.box_height.into()
    }

    /// The width of a box.
    pub fn box_width(self) -> usize {
        self.box_width.into()
    }

    /// The number of values, and of cells in a unit.
    pub fn side(self) -> usize {
        self.box_height() * self.box_width()
    }

    /// The number of cells. They are indexed from 0 in row-major order.
    pub fn cell_count(self) -> usize {
        self.side() * self.side()
    }

    /// Returns the row, the column and the box of `cell`, each from 0.
    pub fn get_units(self, cell: usize) -> [usize; 3] {
        let (row, column) = (cell / self.side(), cell % self.side());
        [row, column, row / self.box_height() * self.box_height() + column / self.box_width()]
    }
}

impl FromStr for Shape {
    type Err = String;

    /// Parses `RxC`.
    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once(['x', 'X', '×'])
            .and_then(|(rows, columns)| Self::new(rows.parse().ok()?, columns.parse().ok()?))
            .ok_or_else(|| {
                format!("expected ROWSxCOLUMNS, such as 2x3, with {} to {} cells", SIDES.start(), SIDES.end())
            })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.box_height, self.box_width)
    }
}
