//! `ConstraintModel`: the meaning of constraints against known values, errors, and models too large for brute force.

use itertools::Itertools;
use reductio::formula::{Cnf, Encoder, Format};
use reductio::model::*;
use reductio::report::SolutionFormat;
use reductio::{Engine, Error, ErrorKind, Reduction, Rules, SatResult, SatSolver, Settings, Status};

fn count_solutions(model: &ConstraintModel) -> u64 {
    reductio::count(model, None, &Settings::default()).unwrap().count.unwrap().try_into().unwrap()
}

fn count_arrays(length: usize, max: i64, constrain: impl FnOnce(&[IntVar]) -> BoolExpr) -> u64 {
    let mut model = ConstraintModel::new();
    let items = model.new_ints("x", length, 0, max);
    model.add(constrain(&items)).unwrap();
    count_solutions(&model)
}

#[test]
fn global_constraints_have_their_combinatorial_counts() {
    assert_eq!(count_arrays(4, 4, |x| all_different(x)), 5 * 4 * 3 * 2);
    assert_eq!(count_arrays(3, 2, |x| all_different_except(x, [0])), 1 + 3 * 2 + 3 * 2);
    assert_eq!(count_arrays(6, 5, |x| circuit(x)), 120);
    assert_eq!(count_arrays(4, 3, |x| subcircuit(x)), 1 + 6 + 4 * 2 + 6);
    assert_eq!(count_arrays(4, 3, |x| !subcircuit(x)), 256 - 21);
    assert_eq!(count_arrays(8, 3, |x| inverse(&x[..4], &x[4..])), 24);
    assert_eq!(count_arrays(5, 2, |x| global_cardinality(x, [(0, 2), (1, 2)])), 30);
    assert_eq!(count_arrays(4, 2, |x| lex_less(&x[..2], &x[2..])), 9 * 8 / 2);
    assert_eq!(count_arrays(3, 1, |x| lex_less(&x[..1], &x[1..])), 6);
    assert_eq!(count_arrays(3, 4, |x| disjunctive(x.iter().map(|start| Activity::new(start, 2)))), 6);
    assert_eq!(count_arrays(4, 1, |x| cumulative(x.iter().map(|start| Activity::new(start, 1)), 2)), 6);
    // Binary strings without two consecutive ones number a Fibonacci number.
    let automaton = Automaton { start: 0, transitions: vec![(0, 0, 0), (0, 1, 1), (1, 0, 0)], accepting: vec![0, 1] };
    assert_eq!(count_arrays(10, 1, |x| regular(x, &automaton)), 144);
}

#[test]
fn division_truncates_and_undefined_values_falsify_the_nearest_constraint() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let [x, y] = ["x", "y"].map(|name| model.new_int(name, -7, 7));
    let evaluate =
        |expression: IntExpr, values: [i64; 2]| model.evaluate(expression, &model.new_assignment(values.into()));
    assert_eq!((evaluate(x / y, [-7, 2])?, evaluate(x % y, [-7, 2])?), (Some(-3), Some(-1)));
    assert_eq!((evaluate(x.pow(y), [2, -1])?, evaluate(x.pow(y), [-1, -3])?), (Some(0), Some(-1)));
    assert_eq!((evaluate(x / y, [1, 0])?, evaluate(x.pow(y), [0, -1])?), (None, None));
    assert_eq!(evaluate((!(x / y).equals(1)).into(), [1, 0])?, Some(1));
    assert_eq!(evaluate((x / y).not_equals(1).into(), [1, 0])?, Some(0));
    Ok(())
}

#[test]
fn invalid_expressions_are_errors() {
    let (mut model, mut other) = (ConstraintModel::new(), ConstraintModel::new());
    let (x, foreign) = (model.new_int("x", 0, i64::MAX), other.new_int("y", 0, 1));
    assert_eq!(model.add(x.equals(foreign)).unwrap_err().kind, ErrorKind::Usage);
    assert_eq!(model.hide([foreign]).unwrap_err().kind, ErrorKind::Usage);
    assert_eq!(model.add(table([x], [[1, 2]])).unwrap_err().cause, "table row 0 has 2 values; expected 1");
    assert_eq!(model.minimize(x * x).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(model.constraint_count(), 0);
}

#[test]
fn oversized_decomposition_is_refused() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let starts = model.new_ints("start", 3000, 0, 5000);
    model.add(disjunctive(starts.iter().map(|start| Activity::new(start, 1))))?;
    assert_eq!(reductio::solve(&model, &Engine::Varisat.into()).unwrap_err().kind, ErrorKind::Limit);
    Ok(())
}

#[test]
fn large_domains_are_not_enumerated() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let [x, y] = ["x", "y"].map(|name| model.new_int(name, -1_000_000_000, 1_000_000_000));
    let order = Settings { encoding: Some("order".to_owned()), ..Engine::Varisat.into() };
    assert_eq!(reductio::solve(&model, &order).unwrap_err().kind, ErrorKind::Limit);
    model.add((x + y).equals(1_234_567_890) & (x - 2 * y).at_least(3) & (x % 1000).equals(7))?;
    model.minimize(x)?;
    assert_eq!(reductio::solve(&model, &Settings::default())?.objective, Some(823_046_007));
    Ok(())
}

#[test]
fn mixed_encoding_links_unary_and_binary_variables() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let [small, large] = [("small", 6), ("large", 6000)].map(|(name, max)| model.new_int(name, -2, max));
    let constraints = [
        (1000 * small + 1).at_least(large + 5) & large.greater_than(1000 * small - 9),
        (large / 997).equals(small) & (large % 499).at_most(1),
        (large * small).is_in(6000..=6010) | maximum([large - 5990, small.into()]).equals(9),
        element([large + 1, 7.into(), small * 900], small).equals(5400 - large) & all_different([large, small]),
    ];
    for constraint in constraints {
        let mut model = model.clone();
        model.add(constraint)?;
        let candidates = (-2..=6).cartesian_product(-2..=6000).map(|(a, b)| model.new_assignment(vec![a, b]));
        assert_eq!(
            count_solutions(&model),
            candidates.filter(|candidate| model.verify(candidate).is_ok()).count() as u64
        );
    }
    Ok(())
}

#[test]
fn long_sums_count_binomial_coefficients() {
    assert_eq!(count_arrays(14, 1, |x| sum(x).equals(5)), 2002);
    assert_eq!(count_arrays(7, 3, |x| sum(x).at_least(18)), 120);
    // The partitions of 20 into distinct parts.
    assert_eq!(count_arrays(20, 1, |x| weighted_sum((1..).zip(x)).equals(20)), 64);
}

#[test]
fn deep_and_shared_expressions_take_linear_time() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let items = model.new_bools("b", 50_000);
    model.add(items.iter().fold(IntExpr::from(0), |total, item| total + item).equals(0))?;
    let x = model.new_int("x", 0, 3);
    model.add((0..200).fold(IntExpr::from(x), |shared, _| maximum([&shared, &shared])).at_least(2))?;
    assert_eq!(count_solutions(&model), 2);
    Ok(())
}

#[test]
fn dense_circuit_excludes_subtours_by_binary_positions() -> Result<(), Error> {
    const NODE_COUNT: usize = 104;
    let mut model = ConstraintModel::new();
    let successors = model.new_ints("next", NODE_COUNT, 0, NODE_COUNT as i64 - 1);
    model.add(circuit(&successors))?;
    let encoding = ModelEncoding::new(&model, IntegerEncoding::Mixed).unwrap();
    let mut cnf = Cnf::new(encoding.variables().len());
    encoding.encode(&mut Encoder::new(&mut cnf, encoding.variables().len(), Default::default())).unwrap();
    let mut solver = SatSolver::new();
    cnf.clauses().try_for_each(|clause| solver.add_clause(clause.iter().copied()))?;
    // A step of 1 visits every node; a step of 52 makes cycles of two nodes.
    for (step, expected) in [(1, true), (52, false)] {
        let values = successors.iter().zip(0..).map(|(&next, node)| (next, (node + step) % NODE_COUNT as i64));
        let assumptions = values.flat_map(|(next, value)| encoding.list_value_literals(next, value)).collect_vec();
        assert_eq!(matches!(solver.solve_with_assumptions(assumptions)?, SatResult::Sat(_)), expected);
    }
    Ok(())
}

#[test]
fn names_appear_in_violations_exports_and_solutions() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let (x, flags) = (model.new_int("x", 1, 3), model.new_bools("flag", 2));
    model.add((2 * (x + flags[0])).at_most(6) | flags[1])?;
    model.add_named("x is small", x.at_most(2) | flags[0])?;
    let verify = |values: [i64; 3]| model.verify(&model.new_assignment(values.into())).unwrap_err().0;
    assert_eq!(verify([3, 1, 0]), "constraint 1 (2 * (x + flag[0]) <= 6 or flag[1]) is violated");
    assert_eq!(verify([3, 0, 0]), "x is small is violated");
    assert_eq!(verify([4, 0, 0]), "x = 4 is not in {1..3}");
    assert_eq!(model.to_json(&model.new_assignment(vec![2, 1, 0])).to_string(), r#"{"x":2,"flag":[true,false]}"#);
    let mut text = Vec::new();
    reductio::export(&model, Format::Cnf, &Settings::default(), &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("c varname 1 flag[0]\n") && text.contains(" x<=2\n"), "{text}");
    Ok(())
}

#[test]
fn empty_domain_is_unsatisfiable_under_every_engine() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let x = model.new_int("x", 1, 0);
    model.minimize(x)?;
    for engine in [Engine::Auto, Engine::Backtrack, Engine::Varisat] {
        assert_eq!(reductio::solve(&model, &engine.into())?.status, Status::Unsat);
    }
    Ok(())
}
