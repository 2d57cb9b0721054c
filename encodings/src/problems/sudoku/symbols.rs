//! The symbols and layout of a puzzle's input, which its solutions and messages reuse.

/// The symbols that represent the values 1, 2, ...
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbols {
    /// Consecutive numbers that start at 0 or 1.
    NumbersFrom(u8),
    /// One ASCII character per value.
    Characters(Box<[u8]>),
}

impl Symbols {
    /// Appends the symbol of `value`, which is from 1 to the side.
    pub fn write(&self, value: u8, text: &mut String) {
        match self {
            Self::NumbersFrom(first) => {
                let number = value - 1 + first;
                text.extend((number > 9).then(|| char::from(b'0' + number / 10)));
                text.push(char::from(b'0' + number % 10));
            }
            Self::Characters(characters) => text.push(characters[usize::from(value) - 1].into()),
        }
    }

    /// Returns the symbol of `value`.
    pub fn format_value(&self, value: u8) -> String {
        let mut text = String::new();
        self.write(value, &mut text);
        text
    }
}

/// The text layout of the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One line per row.
    Grid,
    /// All cells on one line.
    Line {
        /// The separator between the cells of a row.
        between_cells: Option<char>,
        /// The separator between rows.
        between_rows: Option<char>,
    },
}

impl Layout {
    /// One line without separators.
    pub const PACKED: Self = Self::Line { between_cells: None, between_rows: None };
}
