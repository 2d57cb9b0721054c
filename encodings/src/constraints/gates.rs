//! Parity constraints, and the Tseitin encodings of gates. Each gate's output is equivalent to its function.

use crate::Stop;
use crate::formula::{Encoder, Lit};

impl Encoder<'_> {
    /// The number of true `lits` is odd if `is_odd`, else even. It adds 2<sup>n−1</sup> clauses for n literals.
    pub fn parity(&mut self, lits: &[Lit], is_odd: bool) -> Result<(), Stop> {
        let mut violations = (0..1u32 << lits.len()).filter(|assignment| (assignment.count_ones() % 2 == 1) != is_odd);
        violations.try_for_each(|assignment| self.at_least_one(block_assignment(assignment, lits)))
    }

    /// A new literal that is true if an odd number of `inputs` are. It adds 2<sup>n</sup> clauses for n inputs.
    pub fn xor_gate(&mut self, inputs: &[Lit]) -> Result<Lit, Stop> {
        let output = self.new_literal()?;
        for assignment in 0u32..1 << inputs.len() {
            let implied = output.with_polarity(assignment.count_ones() % 2 == 1);
            self.at_least_one(block_assignment(assignment, inputs).chain([implied]))?;
        }
        Ok(output)
    }

    /// A new literal that is true if all `inputs` are.
    pub fn and_gate(&mut self, inputs: &[Lit]) -> Result<Lit, Stop> {
        let output = self.new_literal()?;
        self.at_least_one(inputs.iter().map(|&input| !input).chain([output]))?;
        inputs.iter().try_for_each(|&input| self.clause(&[!output, input]))?;
        Ok(output)
    }

    /// The carry of a half or full adder: a new literal that is true if at least two of the two or three `inputs` are.
    pub(crate) fn carry_gate(&mut self, inputs: &[Lit]) -> Result<Lit, Stop> {
        let output = self.new_literal()?;
        for (index, &input) in inputs.iter().enumerate() {
            inputs[..index].iter().try_for_each(|&other| self.clause(&[!input, !other, output]))?;
            self.at_least_one(inputs[..index].iter().chain(&inputs[index + 1..]).copied().chain([!output]))?;
        }
        Ok(output)
    }
}

/// The clause that excludes `assignment`, whose bit i is the value of `lits[i]`.
fn block_assignment(assignment: u32, lits: &[Lit]) -> impl Iterator<Item = Lit> {
    lits.iter().enumerate().map(move |(index, lit)| lit.with_polarity(assignment >> index & 1 == 0))
}
