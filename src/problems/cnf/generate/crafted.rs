//! Combinatorial principles from proof complexity.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use reductio_encodings::problems::cnf::{AtMostOneForm, Formula};

use crate::Stop;
use crate::constraints::AmoEncoding;
use crate::formula::{Cnf, Encoder, Lit, Style, Var, Variables};

/// The pigeonhole principle: unsatisfiable, and exponentially hard for resolution (Haken, TCS 1985).
pub(super) fn generate_pigeonhole(hole_count: usize) -> Result<Formula, Stop> {
    let is_in_hole = Variables::default().family("is_in_hole", [hole_count + 1, hole_count])?;
    let clauses = collect_clauses((0..=hole_count).map(|pigeon| is_in_hole.row(pigeon)));
    let groups = collect_clauses((0..hole_count).map(|hole| is_in_hole.column(hole)));
    expand_pairwise(AtMostOneForm { clauses, groups })
}

/// The parity principle: the elements are partitioned into pairs. It is unsatisfiable if `element_count` is odd.
pub(super) fn generate_parity(element_count: usize) -> Result<Formula, Stop> {
    let mut pairs_by_element = vec![Vec::new(); element_count];
    for (index, pair) in (0..element_count).array_combinations::<2>().enumerate() {
        pair.into_iter().for_each(|element| pairs_by_element[element].push(Var::new(index).lit(true)));
    }
    let clauses = collect_clauses(pairs_by_element);
    expand_pairwise(AtMostOneForm { groups: clauses.clone(), clauses })
}

/// The ordering principle: a strict partial order without a minimal element. It is unsatisfiable, with refutations of
/// polynomial size in resolution (Stålmarck, Acta Informatica 1996), but only exponential ones in tree-like resolution
/// (Bonet and Galesi, Computational Complexity 2001).
pub(super) fn generate_ordering(element_count: usize) -> Result<Cnf, Stop> {
    let elements = 0..element_count;
    let table = Variables::default().family("precedes", [element_count, element_count.saturating_sub(1)])?;
    let precedes = |a: usize, b: usize| table.at([a, b - usize::from(b > a)]);
    let list_predecessors = |b: usize| elements.clone().filter(move |&a| a != b).map(move |a| precedes(a, b));
    let mut cnf = collect_clauses(elements.clone().map(list_predecessors));
    for [a, b] in elements.clone().array_combinations() {
        cnf.push(&[!precedes(a, b), !precedes(b, a)]);
    }
    for (a, b, c) in iproduct!(elements.clone(), elements.clone(), elements.clone()) {
        if a != b && b != c && a != c {
            cnf.push(&[!precedes(a, b), !precedes(b, c), precedes(a, c)]);
        }
    }
    Ok(cnf)
}

fn collect_clauses(clauses: impl IntoIterator<Item: IntoIterator<Item = Lit>>) -> Cnf {
    let mut cnf = Cnf::default();
    clauses.into_iter().for_each(|clause| cnf.push(&clause.into_iter().collect_vec()));
    cnf
}

/// The formula of `form`, with a binary clause for each pair of literals in a group.
fn expand_pairwise(form: AtMostOneForm) -> Result<Formula, Stop> {
    let mut cnf = Cnf::default();
    let style = Style { amo: Some(AmoEncoding::Pairwise), ..Style::default() };
    form.encode(&mut Encoder::new(&mut cnf, form.clauses.variable_count(), style))?;
    Ok(Formula { at_most_one_form: Some(Arc::new(form)), ..cnf.into() })
}
