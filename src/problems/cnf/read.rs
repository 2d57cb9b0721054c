//! Feeds an input to the DIMACS parser.

use reductio_encodings::formats::{DimacsFile, DimacsParser};

use crate::Stop;
use crate::input::Source;

/// The number of lines between two memory checks.
const MEMORY_CHECK_INTERVAL: u64 = 1 << 18;

pub(in crate::problems) fn read_dimacs(mut source: Source, mut parser: DimacsParser) -> Result<DimacsFile, Stop> {
    while let Some(line) = source.next_line()? {
        if let Err(cause) = parser.parse_line(line) {
            return Err(source.error(cause));
        }
        if source.line_number().is_multiple_of(MEMORY_CHECK_INTERVAL) {
            source.input().limits.check_memory(parser.estimate_memory(), "reading the formula")?;
        }
    }
    parser.finish().map_err(|cause| source.error(cause))
}
