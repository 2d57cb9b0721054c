//! A formula to be counted, with the role and the weights of each variable.

use itertools::Itertools;
use num_bigint::{BigInt, Sign};
use num_traits::{One, Zero};

use crate::Stop;
use crate::formula::{Cnf, Lit, Var};
use crate::job::EngineContext;
use crate::limits::LimitPoller;
use crate::sat::propagation::{FlatLists, Trail, new_variable_mask};

/// A longer clause is replaced by a tree of OR gates, because it would keep the formula in one component.
const MAX_CLAUSE_LITERALS: usize = 256;
/// The number of inputs of each gate, which bounds the treewidth of the tree.
const GATE_INPUTS: usize = 8;

/// How a variable affects the count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// It is existentially quantified, so it cannot be a decision before the support is assigned.
    Existential,
    /// The support determines its value in every model, so it may be a decision, or be eliminated.
    Defined,
    /// Its assignments are counted.
    Support,
}

/// Its count is `multiplier` times the total weight of the assignments to the support that extend to a model.
#[derive(Clone)]
pub(crate) struct CountingFormula {
    /// After [`CountingFormula::compact`], each has at least two literals, and every variable occurs.
    pub clauses: FlatLists<Lit>,
    pub roles: Vec<Role>,
    /// For a variable of the support, the weights of its positive and negative literal, unless both are 1.
    pub weights: Vec<Option<Box<[BigInt; 2]>>>,
    pub multiplier: BigInt,
}

impl CountingFormula {
    /// The compacted conjunction of `cnf` and `cube`, with `projection` as the support.
    pub(crate) fn new(
        cnf: &Cnf,
        projection: &[Var],
        cube: &[Lit],
        weights: &[(Var, [BigInt; 2])],
        context: &EngineContext,
    ) -> Result<Self, Stop> {
        let (mut poller, variable_count) = (context.limits.new_poller(), cnf.variable_count());
        let mut formula = Self {
            clauses: FlatLists::from_cnf(cnf, &mut poller)?,
            roles: vec![Role::Existential; variable_count],
            weights: vec![None; variable_count],
            multiplier: BigInt::one(),
        };
        projection.iter().for_each(|var| formula.roles[var.index()] = Role::Support);
        cube.iter().for_each(|&lit| formula.clauses.push([lit]));
        for (var, pair) in weights {
            formula.weights[var.index()] = Some(Box::new(pair.clone()));
            // Without zero weights, a satisfiable component with no negative weight counts at least 1.
            let excluded = [true, false].into_iter().zip(pair).filter(|(_, weight)| weight.is_zero());
            excluded.for_each(|(value, _)| formula.clauses.push([var.lit(!value)]));
        }
        formula.compact(&mut poller)?;
        formula.split_long_clauses(context.threshold(MAX_CLAUSE_LITERALS).max(3));
        Ok(formula)
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.roles.len()
    }

    pub(crate) fn has_role(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub(crate) fn has_negative_weight(&self) -> bool {
        let mut weights = self.weights.iter().flatten().flat_map(|pair| pair.iter()).chain([&self.multiplier]);
        weights.any(|weight| weight.sign() == Sign::Minus)
    }

    /// The weight of `lit`, or `None` if its variable is unweighted.
    #[inline]
    pub(crate) fn get_weight(&self, lit: Lit) -> Option<&BigInt> {
        self.weights[lit.var().index()].as_ref().map(|pair| &pair[usize::from(!lit.is_positive())])
    }

    /// Propagates the unit clauses, moves the fixed and the unused variables into the multiplier, and renumbers the
    /// rest in order. If propagation finds a conflict, the multiplier becomes zero and no variable remains.
    pub(crate) fn compact(&mut self, poller: &mut LimitPoller) -> Result<(), Stop> {
        let variable_count = self.variable_count();
        let mut trail = Trail::from_clauses(std::mem::take(&mut self.clauses), variable_count, poller)?;
        if !trail.propagate(poller)? {
            (self.roles, self.weights, self.multiplier) = Default::default();
            return Ok(());
        }
        self.clauses = trail.collect_residual_clauses(poller)?;
        let is_used = new_variable_mask(self.clauses.items.iter().map(|lit| lit.var()), variable_count);
        let mut factors = trail.lits().iter().filter_map(|&lit| self.get_weight(lit)).cloned().collect_vec();
        let (mut new_vars, mut used_count, mut free_count) = (Vec::with_capacity(variable_count), 0, 0usize);
        for (index, &is_used) in is_used.iter().enumerate() {
            new_vars.push(Var::new(used_count));
            if is_used {
                self.roles[used_count] = self.roles[index];
                self.weights.swap(used_count, index);
                used_count += 1;
            } else if self.roles[index] == Role::Support && trail.is_unassigned(Var::new(index)) {
                match &self.weights[index] {
                    Some(pair) => factors.push(&pair[0] + &pair[1]),
                    None => free_count += 1,
                }
            }
        }
        self.roles.truncate(used_count);
        self.weights.truncate(used_count);
        self.clauses.items.iter_mut().for_each(|lit| *lit = new_vars[lit.var().index()].lit(lit.is_positive()));
        self.multiplier *= factors.into_iter().tree_reduce(|a, b| a * b).unwrap_or_else(BigInt::one) << free_count;
        Ok(())
    }

    fn split_long_clauses(&mut self, max_len: usize) {
        if self.clauses.iter().all(|clause| clause.len() <= max_len) {
            return;
        }
        let input_count = GATE_INPUTS.min(max_len);
        for clause in std::mem::take(&mut self.clauses).iter() {
            let mut lits = clause.to_vec();
            while clause.len() > max_len && lits.len() > input_count {
                lits = lits.chunks(input_count).map(|inputs| self.add_or_gate(inputs)).collect();
            }
            self.clauses.push(lits);
        }
    }

    fn add_or_gate(&mut self, inputs: &[Lit]) -> Lit {
        if let &[input] = inputs {
            return input;
        }
        let output = Var::new(self.variable_count()).lit(true);
        self.roles.push(inputs.iter().map(|lit| self.roles[lit.var().index()]).fold(Role::Defined, Role::min));
        self.weights.push(None);
        self.clauses.push(inputs.iter().copied().chain([!output]));
        inputs.iter().for_each(|&input| self.clauses.push([!input, output]));
        output
    }
}
