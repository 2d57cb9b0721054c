//! Shuffling, which changes how a formula is written but not its number of models.

use std::sync::Arc;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio_encodings::problems::cnf::{AtMostOneForm, Formula};

use crate::formula::{Cnf, Lit, Var};
use crate::{Limits, Stop};

/// Permutes the variables, the clauses and the literals of each clause, and negates a random subset of the variables.
pub(super) fn shuffle_formula(formula: &Formula, seed: u64, limits: &Limits) -> Result<Formula, Stop> {
    let (mut rng, mut poller) = (Pcg64Mcg::seed_from_u64(seed), limits.new_poller());
    let mut mapping = (0..formula.cnf.variable_count()).map(|index| Var::new(index).lit(rng.random())).collect_vec();
    mapping.shuffle(&mut rng);
    let mut shuffle_clauses = |cnf: &Cnf| {
        let mut order = (0..cnf.len()).collect_vec();
        order.shuffle(&mut rng);
        let (mut shuffled, mut clause) = (Cnf::new(mapping.len()), Vec::<Lit>::new());
        for index in order {
            poller.tick()?;
            clause.clear();
            clause.extend(cnf.get(index).iter().map(|lit| mapping[lit.var().index()].with_polarity(lit.is_positive())));
            clause.shuffle(&mut rng);
            shuffled.push(&clause);
        }
        Ok::<_, Stop>(shuffled)
    };
    let mut shuffled = Formula::from(shuffle_clauses(&formula.cnf)?);
    if let Some(form) = &formula.at_most_one_form {
        let (clauses, groups) = (shuffle_clauses(&form.clauses)?, shuffle_clauses(&form.groups)?);
        shuffled.at_most_one_form = Some(Arc::new(AtMostOneForm { clauses, groups }));
    }
    Ok(shuffled)
}
