//! The state of one encoding run, and clauses and gates over literals that may be constant.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::formula::{Encoder, Lit};
use crate::model::flat::{FlatModel, View};
use crate::{Stop, Value};

/// A literal beyond every variable, which never reaches the sink.
pub(super) const TRUE: Lit = Lit::from_code(u32::MAX as usize - 1);
pub(super) const FALSE: Lit = Lit::from_code(u32::MAX as usize);

/// The most inputs of one XOR gate, which has 2 to this power clauses.
const MAX_XOR_INPUTS: usize = 3;

pub(super) struct ModelEncoder<'a, 'b> {
    pub flat: &'a FlatModel,
    pub plan: &'a Plan,
    pub encoder: &'a mut Encoder<'b>,
    /// The linked literals `x = v`, by variable and value.
    pub equalities: FxHashMap<(usize, Value), Lit>,
    /// The linked literals `x <= v` of binary variables.
    pub upper_bounds: BTreeMap<(usize, Value), Lit>,
    /// The linked order literals of direct variables.
    pub ladders: FxHashMap<usize, Vec<Lit>>,
    /// The linked bits of unary variables, less their minimum.
    pub bit_vectors: FxHashMap<usize, Vec<Lit>>,
    /// The bits of each weighted sum so far.
    pub binary_sums: FxHashMap<Vec<(Lit, u128)>, Vec<Lit>>,
    and_gates: FxHashMap<(Lit, Lit), Lit>,
    true_literal: Option<Lit>,
    buffer: Vec<Lit>,
}

impl<'a, 'b> ModelEncoder<'a, 'b> {
    pub(super) fn new(flat: &'a FlatModel, plan: &'a Plan, encoder: &'a mut Encoder<'b>) -> Self {
        Self {
            flat,
            plan,
            encoder,
            equalities: FxHashMap::default(),
            upper_bounds: BTreeMap::new(),
            ladders: FxHashMap::default(),
            bit_vectors: FxHashMap::default(),
            binary_sums: FxHashMap::default(),
            and_gates: FxHashMap::default(),
            true_literal: None,
            buffer: Vec::new(),
        }
    }

    pub(super) fn add_clause(&mut self, lits: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        self.buffer.clear();
        for lit in lits {
            if lit == TRUE {
                return Ok(());
            } else if lit != FALSE {
                self.buffer.push(lit);
            }
        }
        match self.buffer[..] {
            [first, second] if first == !second => Ok(()),
            _ => self.encoder.clause(&self.buffer),
        }
    }

    pub(super) fn add_at_most_one(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        let lits: Vec<Lit> =
            lits.iter().filter(|&&lit| lit != FALSE).map(|&lit| self.materialize_constant(lit)).try_collect()?;
        self.encoder.at_most_one(lits)
    }

    /// `lit`, or for a constant a real literal that a unit clause fixes.
    pub(super) fn materialize_constant(&mut self, lit: Lit) -> Result<Lit, Stop> {
        if lit.var() != TRUE.var() {
            return Ok(lit);
        }
        let true_literal = match self.true_literal {
            Some(true_literal) => true_literal,
            None => self.encoder.and_gate(&[])?,
        };
        self.true_literal = Some(true_literal);
        Ok(true_literal.with_polarity(lit == TRUE))
    }

    /// A literal that is equivalent to the conjunction.
    pub(super) fn get_and(&mut self, a: Lit, b: Lit) -> Result<Lit, Stop> {
        let (a, b) = (a.min(b), a.max(b));
        if b == FALSE || a == !b {
            return Ok(FALSE);
        } else if b == TRUE || a == b {
            return Ok(a);
        } else if let Some(&output) = self.and_gates.get(&(a, b)) {
            return Ok(output);
        }
        let output = self.encoder.and_gate(&[a, b])?;
        self.and_gates.insert((a, b), output);
        Ok(output)
    }

    /// A literal that is equivalent to the conjunction of `lits`.
    pub(super) fn get_conjunction(&mut self, mut lits: Vec<Lit>) -> Result<Lit, Stop> {
        lits.retain(|&lit| lit != TRUE);
        match lits[..] {
            [] => Ok(TRUE),
            [lit] => Ok(lit),
            _ if lits.contains(&FALSE) => Ok(FALSE),
            _ => self.encoder.and_gate(&lits),
        }
    }

    pub(super) fn encode_xor(&mut self, result: View, items: &[View]) -> Result<(), Stop> {
        let mut lits = self.get_booleans(&[items, &[result]].concat())?;
        let is_odd = lits.iter().filter(|&&lit| lit == TRUE).count() % 2 == 1;
        lits.retain(|lit| lit.var() != TRUE.var());
        while lits.len() > MAX_XOR_INPUTS + 1 {
            let inputs = lits.split_off(lits.len() - MAX_XOR_INPUTS);
            lits.push(self.encoder.xor_gate(&inputs)?);
        }
        self.encoder.parity(&lits, is_odd)
    }
}
