//! Every constraint encoding against its definition, on every assignment of its inputs.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio_encodings::Stop;
use reductio_encodings::constraints::{AmoEncoding, CardinalityEncoding};
use reductio_encodings::formula::{Cnf, Encoder, Lit, Style, Var};

/// Whether `values` extends to a model, by unit propagation and branching.
fn has_model_extension(cnf: &Cnf, mut values: Vec<Option<bool>>) -> bool {
    loop {
        let value = |lit: Lit| values[lit.var().index()].map(|value| value == lit.is_positive());
        let unsatisfied = cnf.clauses().filter(|clause| !clause.iter().any(|&lit| value(lit) == Some(true)));
        let unassigned =
            unsatisfied.map(|clause| clause.iter().copied().filter(|&lit| value(lit).is_none()).collect::<Vec<_>>());
        let Some(shortest) = unassigned.min_by_key(Vec::len) else { return true };
        let Some(&lit) = shortest.first() else { return false };
        values[lit.var().index()] = Some(lit.is_positive());
        if shortest.len() > 1 {
            if has_model_extension(cnf, values.clone()) {
                return true;
            }
            values[lit.var().index()] = Some(!lit.is_positive());
        }
    }
}

/// The clauses of `encode` must permit exactly the assignments whose true `terms` weigh at most `bound`.
fn assert_encodes_bound(
    terms: &[(Lit, u64)],
    bound: i128,
    style: Style,
    encode: impl Fn(&mut Encoder) -> Result<(), Stop>,
) {
    let input_count = terms.iter().map(|(lit, _)| lit.var().index() + 1).max().unwrap_or(0);
    let [cnf, second_cnf] = [(); 2].map(|()| {
        let mut cnf = Cnf::new(input_count);
        let mut encoder = Encoder::new(&mut cnf, input_count, style);
        encode(&mut encoder).unwrap();
        let declared = encoder.size().variables;
        assert!(cnf.variable_count() <= declared, "a variable was used but not allocated");
        cnf
    });
    assert_eq!(cnf, second_cnf, "the clauses differ from run to run");
    for bits in 0u32..1 << input_count {
        let is_true = |lit: Lit| (bits >> lit.var().index() & 1 == 1) == lit.is_positive();
        let weight: i128 = terms.iter().filter(|&&(lit, _)| is_true(lit)).map(|&(_, weight)| i128::from(weight)).sum();
        let values =
            (0..cnf.variable_count()).map(|index| (index < input_count).then(|| bits >> index & 1 == 1)).collect();
        assert_eq!(
            has_model_extension(&cnf, values),
            weight <= bound,
            "{terms:?} ≤ {bound} at {bits:b} with {style:?}"
        );
    }
}

/// Distinct literals of each length up to `max_len`, and lists that repeat a variable.
fn generate_inputs(max_len: usize) -> Vec<Vec<Lit>> {
    let distinct = (0..=max_len).map(|len| (0..len).map(|index| Var::new(index).lit(index % 3 != 1)).collect());
    let repeating: [&[i32]; 5] = [&[1, 1], &[1, -1], &[1, 1, 1], &[1, 2, -1, 2], &[1, 2, 3, -2, 1, 4]];
    distinct.chain(repeating.map(|numbers| numbers.iter().map(|&number| Lit::from_dimacs(number)).collect())).collect()
}

fn with_unit_weights(lits: &[Lit]) -> Vec<(Lit, u64)> {
    lits.iter().map(|&lit| (lit, 1)).collect()
}

#[test]
fn at_most_one_matches_its_definition() {
    for amo in AmoEncoding::ALL {
        for lits in generate_inputs(11) {
            let style = Style { amo: Some(amo), ..Style::default() };
            assert_encodes_bound(&with_unit_weights(&lits), 1, style, |encoder| {
                encoder.at_most_one(lits.iter().copied())
            });
        }
    }
}

#[test]
fn cardinality_matches_its_definition_for_every_bound() {
    for card in CardinalityEncoding::ALL {
        for lits in generate_inputs(7) {
            let (style, len) = (Style { card, ..Style::default() }, lits.len() as i128);
            let negated: Vec<Lit> = lits.iter().map(|&lit| !lit).collect();
            for bound in -2..=len + 2 {
                assert_encodes_bound(&with_unit_weights(&lits), bound, style, |encoder| encoder.at_most(&lits, bound));
                assert_encodes_bound(&with_unit_weights(&negated), len - bound, style, |encoder| {
                    encoder.at_least(&lits, bound)
                });
            }
        }
    }
}

#[test]
fn weighted_sum_matches_its_definition() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for max_weight in [3, 20, 5000, u64::MAX].into_iter().cycle().take(120) {
        let len = rng.random_range(0..=if max_weight == u64::MAX { 3 } else { 6 });
        let terms: Vec<(Lit, u64)> =
            (0..len).map(|_| (Lit::from_code(rng.random_range(0..8)), rng.random_range(0..=max_weight))).collect();
        // The bound is at, or just under, a sum that can occur.
        let reachable: i128 = terms.iter().filter(|_| rng.random()).map(|&(_, weight)| i128::from(weight)).sum();
        let bound = reachable - rng.random_range(0..=1);
        assert_encodes_bound(&terms, bound, Style::default(), |encoder| encoder.weighted_at_most(&terms, bound));
    }
}
