//! Converts a DRAT proof to LRAT (Cruz-Filipe et al., CADE 2017), for any engine.
//!
//! An LRAT step has an identifier, a clause, and as hints the clauses that become unit, in order, when the clause is
//! negated. The conversion finds them by unit propagation, so it also checks the proof.

mod database;
mod proof_core;
#[cfg(test)]
mod tests;
mod writer;

use std::io::BufRead;

use database::{ProofDatabase, StepSink};
pub(crate) use proof_core::find_proof_core;
pub(super) use writer::BlockSink;
use writer::LratWriter;

use crate::formula::{Cnf, Lit};
use crate::limits::Limits;
use crate::{Error, Stop};

/// Reads `drat`, a refutation of `cnf` as text with one step a line, and passes its LRAT form to `output` in blocks.
pub fn convert_to_lrat(cnf: &Cnf, drat: impl BufRead, limits: &Limits, output: BlockSink) -> Result<(), Stop> {
    let mut writer = LratWriter::new(cnf.len() as u64, output);
    replay_proof(cnf, drat, limits, &mut writer)?;
    writer.flush()
}

fn replay_proof(cnf: &Cnf, drat: impl BufRead, limits: &Limits, sink: &mut dyn StepSink) -> Result<(), Stop> {
    let mut database = ProofDatabase::new(cnf, sink, limits)?;
    let mut lines = drat.lines().zip(1u64..);
    while !database.is_refuted() {
        let Some((line, number)) = lines.next() else {
            return Err(Error::verification_failed("the DRAT proof ends without a refutation").into());
        };
        let line = line.map_err(|cause| Error::io("the temporary DRAT proof", cause))?;
        let is_valid = match line.strip_prefix('d') {
            Some(text) => parse_clause(text).map(|lits| database.delete_clause(lits).map(|()| true)),
            None => parse_clause(&line).map(|lits| database.add_lemma(lits)),
        };
        if !is_valid.unwrap_or(Ok(false))? {
            return Err(Error::verification_failed(format!("step {number} of the DRAT proof is invalid")).into());
        }
    }
    Ok(())
}

fn parse_clause(text: &str) -> Option<Vec<Lit>> {
    let numbers = text.split_ascii_whitespace().take_while(|&word| word != "0");
    numbers.map(|word| word.parse().ok().map(Lit::from_dimacs)).collect()
}
