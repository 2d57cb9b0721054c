//! Weighted partial MaxSAT: satisfy the hard clauses, and minimize the weight of the falsified soft clauses.

use std::sync::Arc;

use super::cnf::Formula;
use crate::formula::{Atom, Cnf, Encoder, Lit, Model, Var, Variables};
use crate::{LinearObjective, ObjectiveSpec, Reduction, Rules, Stop, Value, Violation};

/// The family of the relaxation variables.
const FALSIFIED: &str = "falsified";

/// Clauses that may be falsified, at a cost.
#[derive(Clone, Debug, Default)]
pub struct SoftClauses {
    /// The clauses.
    pub clauses: Cnf,
    /// The cost of falsifying each clause. It may be negative, and its magnitude must be below 2<sup>64</sup>.
    pub weights: Vec<Value>,
    /// Weights are in units of 10<sup>−`scale`</sup>.
    pub scale: u32,
}

impl SoftClauses {
    /// Each clause with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (&[Lit], Value)> {
        self.clauses.clauses().zip(self.weights.iter().copied())
    }

    /// The sum of the negative weights: a lower bound on the cost.
    pub fn min_cost(&self) -> Value {
        self.weights.iter().map(|&weight| weight.min(0)).sum()
    }
}

/// A MaxSAT instance.
#[derive(Clone, Debug)]
pub struct MaxSat {
    /// The hard clauses. The formula declares the variables of the soft clauses too.
    pub hard: Formula,
    /// The soft clauses.
    pub soft: Arc<SoftClauses>,
    /// The maximum falsified weight, for a decision problem.
    pub at_most: Option<Value>,
}

impl Rules for MaxSat {
    type Solution = Model;

    fn verify(&self, model: &Model) -> Result<(), Violation> {
        self.hard.verify_clauses(model, "hard clause")
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Some(ObjectiveSpec { scale: self.soft.scale, ..ObjectiveSpec::minimize("falsified weight", self.at_most) })
    }

    fn evaluate_objective(&self, model: &Model) -> Value {
        self.soft.iter().filter(|(clause, _)| !model.satisfies(clause)).map(|(_, weight)| weight).sum()
    }

    fn describe_atom(&self, atom: Atom, value: bool) -> String {
        match atom.family {
            FALSIFIED => format!("soft clause {} is {}", atom.indices[0] + 1, !value),
            _ => self.hard.describe_atom(atom, value),
        }
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        self.hard.format_variable_name(atom)
    }
}

/// The encoding in which each soft clause has a relaxation literal that is true exactly when the clause is false.
pub struct RelaxationEncoding<'a> {
    problem: &'a MaxSat,
    variables: Variables,
    relaxation_literals: Vec<Lit>,
}

impl<'a> RelaxationEncoding<'a> {
    /// Declares the formula's variables, and then one for each soft clause that is not a unit clause.
    pub fn new(problem: &'a MaxSat) -> Result<Self, Stop> {
        if let Some(weight) = problem.soft.weights.iter().find(|weight| u64::try_from(weight.unsigned_abs()).is_err()) {
            return Err(Stop::limit(format!("the magnitude of weight {weight} is not below 2^64")));
        }
        let (mut variables, clauses) = (Variables::default(), problem.soft.clauses.clauses());
        variables.family("x", [problem.hard.cnf.variable_count()])?;
        let non_units = clauses.clone().enumerate().filter(|(_, clause)| clause.len() != 1);
        let mut declared = variables.sparse_family(FALSIFIED, non_units.map(|(index, _)| [index]))?.all();
        let relaxation_literals =
            clauses.filter_map(|clause| if let &[lit] = clause { Some(!lit) } else { declared.next() }).collect();
        Ok(Self { problem, variables, relaxation_literals })
    }
}

impl Reduction for RelaxationEncoding<'_> {
    type Solution = Model;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        self.problem.hard.cnf.clauses().try_for_each(|clause| encoder.clause(clause))?;
        for (clause, &falsified) in self.problem.soft.clauses.clauses().zip(&self.relaxation_literals) {
            if clause.len() != 1 {
                encoder.at_least_one(clause.iter().copied().chain([falsified]))?;
                clause.iter().try_for_each(|&lit| encoder.clause(&[!falsified, !lit]))?;
            }
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Model {
        model.resized(self.problem.hard.cnf.variable_count())
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        // A negative weight w on a literal equals the constant w plus the weight |w| on its negation.
        let terms = self.relaxation_literals.iter().zip(&self.problem.soft.weights);
        let terms = terms.map(|(lit, &weight)| (lit.with_polarity(weight >= 0), weight.unsigned_abs() as u64));
        Some(LinearObjective { offset: self.problem.soft.min_cost(), terms: terms.collect() })
    }

    fn projection_variables(&self) -> Vec<Var> {
        (0..self.problem.hard.cnf.variable_count()).map(Var::new).collect()
    }
}
