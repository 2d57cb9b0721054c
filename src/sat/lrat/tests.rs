//! The proofs of every engine, converted and then verified by a plain LRAT checker.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufReader, Seek};
use std::sync::Arc;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::job::Proof;
use crate::problems::cnf::Formula;
use crate::sat::SatEngine;
use crate::sat::cdcl::tests::{create_settings, generate_clauses};
use crate::{Engine, Settings, Status};

/// Whether `hints` are unit in turn under `assignment`, and the last one is false.
fn reaches_conflict(clauses: &BTreeMap<i32, Vec<i32>>, mut assignment: HashSet<i32>, hints: &[i32]) -> bool {
    for (index, hint) in hints.iter().enumerate() {
        match clauses[hint].iter().filter(|lit| !assignment.contains(&-**lit)).collect::<Vec<_>>()[..] {
            [] => return index + 1 == hints.len(),
            [&unit] => assert!(assignment.insert(unit), "hint {hint} is satisfied"),
            _ => return false,
        }
    }
    false
}

/// Panics unless `proof` refutes `cnf`.
fn check_lrat(cnf: &Cnf, proof: &str) {
    let to_numbers = |clause: &[Lit]| clause.iter().map(|lit| lit.to_dimacs()).collect();
    let mut clauses: BTreeMap<i32, Vec<i32>> = (1..).zip(cnf.clauses().map(to_numbers)).collect();
    let mut last_id = cnf.len() as i32;
    for line in proof.lines() {
        let numbers: Vec<i32> = line.split(' ').filter(|&word| word != "d").map(|word| word.parse().unwrap()).collect();
        let mut parts = numbers.get(1..).unwrap().split(|&number| number == 0);
        let (lits, hints) = (parts.next().unwrap(), parts.next().unwrap());
        if line.contains('d') {
            lits.iter().for_each(|id| assert!(clauses.remove(id).is_some(), "{line}"));
            continue;
        }
        let assignment: HashSet<i32> = lits.iter().map(|lit| -lit).collect();
        if hints.first().is_some_and(|&hint| hint > 0) {
            assert!(reaches_conflict(&clauses, assignment, hints), "{line}");
        } else {
            let groups: Vec<&[i32]> = hints.chunk_by(|_, &next| next > 0).collect();
            let candidates = clauses.iter().filter(|(_, clause)| clause.contains(&-lits[0])).map(|(id, _)| -id);
            assert!(candidates.eq(groups.iter().map(|group| group[0])), "{line}");
            for group in groups {
                let mut assignment = assignment.clone();
                assignment.extend(clauses[&-group[0]].iter().filter(|&&lit| lit != -lits[0]).map(|lit| -lit));
                let is_tautology = assignment.iter().any(|lit| assignment.contains(&-lit));
                assert!(is_tautology || reaches_conflict(&clauses, assignment, &group[1..]), "{line}");
            }
        }
        assert!(std::mem::replace(&mut last_id, numbers[0]) < numbers[0], "{line}");
        clauses.insert(last_id, lits.to_vec());
    }
    assert!(last_id > cnf.len() as i32 && clauses[&last_id].is_empty(), "the last lemma is not the empty clause");
}

fn convert(cnf: &Cnf, drat: impl BufRead) -> Result<String, Stop> {
    let mut text = Vec::new();
    convert_to_lrat(cnf, drat, &Limits::default(), &mut |block| {
        text.extend(block);
        Ok(())
    })?;
    Ok(String::from_utf8(text).unwrap())
}

fn parse_cnf(text: &str) -> Cnf {
    let mut cnf = Cnf::new(4);
    text.split(',').for_each(|clause| cnf.push(&parse_clause(clause).unwrap()));
    cnf
}

#[test]
fn proofs_of_all_engines_are_valid() {
    let writes_proofs = |engine: &&Engine| SatEngine::from_engine(engine).is_ok_and(|engine| engine.writes_proofs);
    for engine in Engine::BUILT_IN.iter().filter(writes_proofs) {
        let mut unsat_count = 0;
        for seed in 0..if *engine == Engine::Cdcl { 60 } else { 8 } {
            let (mut cnf, mut file) = (Cnf::new(0), tempfile::tempfile().unwrap());
            generate_clauses(&mut Pcg64Mcg::seed_from_u64(seed), &mut cnf, 240);
            let proof = Some(Arc::new(Proof::new("proof", file.try_clone().unwrap())));
            let settings = Settings { engine: engine.clone(), proof, ..create_settings(seed) };
            if crate::solve(&Formula::from(cnf.clone()), &settings).unwrap().status == Status::Unsat {
                file.rewind().unwrap();
                check_lrat(&cnf, &convert(&cnf, BufReader::new(file)).unwrap());
                unsat_count += 1;
            }
        }
        assert!(unsat_count > 3, "{engine}: {unsat_count} unsat");
    }
}

#[test]
fn trivial_refutations_and_rat_steps_are_valid() {
    let all_ternary = "1 2 3,1 2 -3,1 -2 3,1 -2 -3,-1 2 3,-1 2 -3,-1 -2 3,-1 -2 -3";
    let definition = "-5 1 0\n-5 2 0\n-5 4 0\nd -5 4 0\n5 -1 -2 0\n-5 0\n-1 0\n2 0\n0\n";
    for (clauses, drat) in [("1 2,", "0\n"), ("1,-1", ""), ("1 1,2 -2,-1 3 3,-3 -1", ""), (all_ternary, definition)] {
        let cnf = parse_cnf(clauses);
        check_lrat(&cnf, &convert(&cnf, drat.as_bytes()).unwrap());
    }
}

#[test]
fn invalid_proofs_are_rejected() {
    for drat in ["", "0\n", "-1 0\n0\n", "x 0\n"] {
        let error = convert(&parse_cnf("1 2,1 -2,3 4"), drat.as_bytes()).unwrap_err();
        assert_eq!(error.error_kind(), Some(crate::ErrorKind::VerificationFailed), "{drat:?}");
    }
}
