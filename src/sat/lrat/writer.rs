//! The text form of LRAT.

use super::database::{ClauseId, StepSink};
use crate::Stop;
use crate::formula::Lit;

/// The size of the blocks that are passed to the sink.
const BLOCK_BYTES: usize = 1 << 16;

/// Receives the text of a proof.
pub(crate) type BlockSink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Stop>;

pub(super) struct LratWriter<'a> {
    sink: BlockSink<'a>,
    text: Vec<u8>,
    last_id: ClauseId,
}

impl<'a> LratWriter<'a> {
    pub(super) fn new(clause_count: u64, sink: BlockSink<'a>) -> Self {
        Self { sink, text: Vec::new(), last_id: clause_count as ClauseId }
    }

    pub(super) fn flush(&mut self) -> Result<(), Stop> {
        (self.sink)(&self.text).map(|()| self.text.clear())
    }

    fn push_numbers(&mut self, numbers: impl IntoIterator<Item = i64>) {
        for number in numbers {
            self.text.extend(itoa::Buffer::new().format(number).as_bytes());
            self.text.push(b' ');
        }
    }

    fn end_line(&mut self, ids: &[ClauseId]) -> Result<(), Stop> {
        self.push_numbers(ids.iter().copied());
        self.text.extend(b"0\n");
        if self.text.len() < BLOCK_BYTES { Ok(()) } else { self.flush() }
    }
}

impl StepSink for LratWriter<'_> {
    fn add_lemma(&mut self, lits: &[Lit], hints: &[ClauseId]) -> Result<ClauseId, Stop> {
        self.last_id += 1;
        self.push_numbers([self.last_id]);
        self.push_numbers(lits.iter().map(|lit| lit.to_dimacs().into()).chain([0]));
        self.end_line(hints).map(|()| self.last_id)
    }

    fn delete_clauses(&mut self, ids: &[ClauseId]) -> Result<(), Stop> {
        self.push_numbers([self.last_id]);
        self.text.extend(b"d ");
        self.end_line(ids)
    }
}
