//! The optimizing portfolio on MaxSAT instances that are too large for brute force.

use std::time::Duration;

use itertools::Itertools;
use reductio::formula::{Cnf, Var};
use reductio::problems::wcnf::{MaxSat, SoftClauses};
use reductio::{Settings, Status, Value};

/// Disjoint complete graphs. Each edge has two soft clauses, of which one is false unless the edge is cut.
fn build_maximum_cut(clique_count: usize, clique_size: usize) -> MaxSat {
    let mut clauses = Cnf::new(clique_count * clique_size);
    for first in (0..clique_count).map(|index| index * clique_size) {
        for ([left, right], value) in (first..first + clique_size).array_combinations().cartesian_product([true, false])
        {
            clauses.push(&[Var::new(left).lit(value), Var::new(right).lit(value)]);
        }
    }
    let (hard, weights) = (Cnf::new(clauses.variable_count()).into(), vec![1; clauses.len()]);
    MaxSat { hard, soft: SoftClauses { clauses, weights, scale: 0 }.into(), at_most: None }
}

fn solve(problem: &MaxSat, threads: usize) -> (Status, Option<Value>) {
    let settings = Settings { threads, timeout: Some(Duration::from_secs(300)), ..Settings::default() };
    let outcome = reductio::solve(problem, &settings).unwrap();
    (outcome.status, outcome.objective)
}

#[test]
fn optima_of_dense_components_add_up() {
    // The best cut of 14 vertices leaves two complete graphs on 7 vertices, with 21 edges each.
    let problem = build_maximum_cut(3, 14);
    for threads in [1, 9] {
        assert_eq!(solve(&problem, threads), (Status::Optimal, Some(126)));
        assert_eq!(solve(&MaxSat { at_most: Some(126), ..problem.clone() }, threads), (Status::Sat, Some(126)));
        assert_eq!(solve(&MaxSat { at_most: Some(125), ..problem.clone() }, threads), (Status::Unsat, None));
    }
}

#[test]
fn many_disjoint_cores_are_found_with_and_without_a_connecting_clause() {
    const CORE_COUNT: usize = 1000;
    for is_connected in [false, true] {
        let (mut hard, mut clauses) = (Cnf::new(0), Cnf::new(0));
        let lits = (0..3 * CORE_COUNT).map(|index| Var::new(index).lit(true)).collect_vec();
        lits.chunks(3).for_each(|clause| hard.push(clause));
        lits.iter().for_each(|&lit| clauses.push(&[!lit]));
        if is_connected {
            hard.push(&lits);
        }
        let soft = SoftClauses { clauses, weights: [4, 2, 3].repeat(CORE_COUNT), scale: 0 }.into();
        let problem = MaxSat { hard: hard.into(), soft, at_most: None };
        assert_eq!(solve(&problem, 1), (Status::Optimal, Some(2 * CORE_COUNT as Value)));
    }
}
