//! The satisfiability problem of a CNF formula.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigInt;

use crate::formula::{Atom, Cnf, Encoder, Lit, Model, Var, Variables, Weights};
use crate::{Reduction, Rules, Stop, Violation, require};

/// A longer XOR constraint is cut into parts of this many literals, each of which takes 8 clauses.
const XOR_PART_LENGTH: usize = 4;

/// A formula as a problem.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// The clauses.
    pub cnf: Arc<Cnf>,
    /// The distinct projection variables, from the `c p show` lines. Models that agree on them count as one.
    pub projection: Option<Vec<Var>>,
    /// An equivalent form of `cnf`, which is encoded instead of it if an at-most-one encoding is selected.
    pub at_most_one_form: Option<Arc<AtMostOneForm>>,
    /// The XOR constraints on the variables of `cnf`: in each, an odd number of the literals is true.
    pub xors: Arc<Cnf>,
    /// The weights with which models are counted.
    pub weights: Option<Arc<Weights>>,
    /// The names of some variables.
    pub names: Arc<BTreeMap<Var, Box<str>>>,
}

impl Formula {
    /// Verifies `model`. A violation calls the falsified clause a `clause_kind`.
    pub(super) fn verify_clauses(&self, model: &Model, clause_kind: &str) -> Result<(), Violation> {
        let (actual, expected) = (model.0.len(), self.cnf.variable_count());
        require!(actual == expected, "{actual} variables have a value, but the formula has {expected}");
        for (clause, number) in self.cnf.clauses().zip(1u64..) {
            require!(model.satisfies(clause), "{clause_kind} {number} ({}) is false", format_clause(clause));
        }
        for (xor, number) in self.xors.clauses().zip(1u64..) {
            let true_count = xor.iter().filter(|&&lit| model.is_true(lit)).count();
            require!(true_count % 2 == 1, "XOR constraint {number} ({}) is false", format_clause(xor));
        }
        Ok(())
    }

    /// The name of the variable with this index: that of its `c varname` line, or else `x` and its number.
    pub fn get_variable_name(&self, index: usize) -> String {
        self.names.get(&Var::new(index)).map_or_else(|| format!("x{}", index + 1), ToString::to_string)
    }

    /// The atom for the assignment that makes `lit` true.
    pub fn get_atom(lit: Lit) -> Atom {
        Atom::new(if lit.is_positive() { "x" } else { "not x" }, &[lit.var().index()])
    }
}

impl From<Cnf> for Formula {
    fn from(cnf: Cnf) -> Self {
        Self { cnf: Arc::new(cnf), ..Self::default() }
    }
}

/// Clauses, and at-most-one constraints that are not encoded yet.
#[derive(Clone, Debug)]
pub struct AtMostOneForm {
    /// The clauses.
    pub clauses: Cnf,
    /// The literals of each at-most-one constraint.
    pub groups: Cnf,
}

impl AtMostOneForm {
    /// Adds the clauses, and then the at-most-one constraints.
    pub fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        self.clauses.clauses().try_for_each(|clause| encoder.clause(clause))?;
        self.groups.clauses().try_for_each(|group| encoder.at_most_one(group.iter().copied()))
    }
}

/// A clause as DIMACS writes it, without the final 0.
pub fn format_clause(clause: &[Lit]) -> String {
    clause.iter().map(|lit| lit.to_dimacs()).join(" ")
}

impl Rules for Formula {
    type Solution = Model;

    fn verify(&self, model: &Model) -> Result<(), Violation> {
        self.verify_clauses(model, "clause")
    }

    fn describe_atom(&self, atom: Atom, value: bool) -> String {
        format!("{} is {}", self.get_variable_name(atom.indices[0]), value == (atom.family == "x"))
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        match atom.family.strip_suffix('x') {
            Some(negation) => format!("{negation}{}", self.get_variable_name(atom.indices[0])),
            None => format!("{}{}", atom.family, atom.indices[0] + 1),
        }
    }

    fn literal_weights(&self) -> Option<&Weights> {
        self.weights.as_deref()
    }

    fn weigh_solution(&self, model: &Model) -> BigInt {
        self.weights.as_ref().map_or_else(|| 1.into(), |weights| weights.weigh_model(model))
    }
}

/// The encoding that copies the clauses. Long XOR constraints get auxiliary variables.
pub struct IdentityEncoding<'a> {
    formula: &'a Formula,
    variables: Variables,
}

impl<'a> IdentityEncoding<'a> {
    /// Declares the formula's variables, with their original numbers.
    pub fn new(formula: &'a Formula) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        variables.family("x", [formula.cnf.variable_count()])?;
        Ok(Self { formula, variables })
    }
}

impl Reduction for IdentityEncoding<'_> {
    type Solution = Model;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        match self.formula.at_most_one_form.as_ref().filter(|_| encoder.has_amo_encoding()) {
            Some(form) => form.encode(encoder)?,
            None => self.formula.cnf.clauses().try_for_each(|clause| encoder.clause(clause))?,
        }
        for xor in self.formula.xors.clauses() {
            let mut lits = xor.to_vec();
            while lits.len() > XOR_PART_LENGTH {
                let part = lits.split_off(lits.len() + 1 - XOR_PART_LENGTH);
                lits.push(encoder.xor_gate(&part)?);
            }
            encoder.parity(&lits, true)?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Model {
        model.resized(self.variables.len())
    }

    fn projection_variables(&self) -> Vec<Var> {
        self.formula.projection.clone().unwrap_or_else(|| (0..self.variables.len()).map(Var::new).collect())
    }
}
