//! The problem `opb`.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use num_bigint::BigInt;
use rand::{RngExt, SeedableRng};
use reductio::Settings;
use reductio::input::Input;
use reductio::problems::Listed;
use reductio::problems::opb::PseudoBoolean;
use serde_json::json;

const VARIABLE_COUNT: u32 = 5;

/// A random sum with products, and its value under each assignment. Coefficients are near multiples of `unit`.
fn generate_sum(rng: &mut rand_pcg::Pcg64Mcg, unit: &BigInt) -> (String, Vec<BigInt>) {
    let (mut text, mut values) = (String::new(), vec![BigInt::ZERO; 1 << VARIABLE_COUNT]);
    for _ in 0..rng.random_range(0..5) {
        let coefficient: BigInt = unit * rng.random_range(-2..=2) + rng.random_range(-2..=2);
        let factors = (0..rng.random_range(1..=2)).map(|_| (rng.random_range(0..VARIABLE_COUNT), rng.random_bool(0.7)));
        let factors = factors.collect_vec();
        let names =
            factors.iter().map(|&(index, is_positive)| format!("{}x{}", if is_positive { "" } else { "~" }, index + 1));
        text += &format!("{coefficient:+} {} ", names.format(" "));
        for (assignment, value) in values.iter_mut().enumerate() {
            if factors.iter().all(|&(index, is_positive)| (assignment >> index & 1 == 1) == is_positive) {
                *value += &coefficient;
            }
        }
    }
    (text, values)
}

#[test]
fn counts_and_optima_agree_with_brute_force() {
    for seed in 0..150 {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let (objective, costs) = generate_sum(&mut rng, &(BigInt::from(1) << [2, 60][seed as usize % 2]));
        let mut text = format!("* #variable= {VARIABLE_COUNT} #constraint= 2\nmin: {objective};\n");
        let mut assignments = (0..costs.len()).collect_vec();
        for _ in 0..2 {
            let unit = BigInt::from(1) << [1, 40, 64, 150][rng.random_range(0..4)];
            let (sum, values) = generate_sum(&mut rng, &unit);
            let bound = &values[rng.random_range(0..values.len())];
            let relation = [">=", "<=", "=", "!=", ">", "<"][rng.random_range(0..6)];
            text += &format!("{sum}{relation} {bound};\n");
            assignments.retain(|&assignment| {
                let symbol = ['<', '=', '>'][(values[assignment].cmp(bound) as i8 + 1) as usize];
                if relation == "!=" { symbol != '=' } else { relation.contains(symbol) }
            });
        }
        let optimal_costs = assignments.iter().map(|&assignment| i128::try_from(&costs[assignment]).unwrap()).min_set();
        let mut instances = PseudoBoolean::read(&Input::with_content("case", &text), &Default::default()).unwrap();
        let problem = instances.next().unwrap().unwrap().problem;
        let outcome = reductio::count(&problem, None, &Settings { threads: 1, ..Settings::default() });
        let outcome = outcome.unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(
            (outcome.count, outcome.objective),
            (Some(optimal_costs.len().into()), optimal_costs.first().copied()),
            "{text}"
        );
    }
}

#[test]
fn variables_may_have_names() {
    let text = "max: 3 tent + 3*stove[1,a] - é;\r\n2 tent\r\n* note\r\n + 2 stove[1,a] ≤ 3; tent - é <= 0; * note";
    let record = run_json_with_stdin("solve opb -", text);
    assert_eq!((&record["objective"], &record["solution"]), (&json!(3), &json!({"tent": 0, "stove[1,a]": 1, "é": 0})));
}

#[test]
fn exported_files_read_back() {
    let export = |problem: &str| run(&format!("encode {problem} --format opb")).assert_exit_code(0).stdout;
    assert_eq!(run_json_with_stdin("count opb -", export("queens 6"))["count"], "4");
    assert_eq!(run_json_with_stdin("solve opb -", export("queens 3"))["status"], "unsat");
    let (gold, optimum) = (export("gold petersen"), run_json("solve gold petersen")["objective"].clone());
    assert_eq!(run_json_with_stdin("solve opb -", &gold)["objective"], optimum);
    assert_eq!(run_json_with_stdin("solve opb - --at-most -1", &gold)["status"], "unsat");
}

#[test]
fn check_reads_our_results_and_competition_output() {
    let directory = TestDirectory::new();
    directory.write("a.opb", "min: +1 x2 +2 x1;\n+99999999999999999999 x1 +99999999999999999999 x2 >= 1;\n");
    let results = ["solve opb a.opb", "solve opb a.opb --json"].map(|command| directory.run(command).stdout);
    assert!(results[0].starts_with("v -x1 x2\n"), "{results:?}");
    for result in [&results[0], &results[1], "o 2\ns SATISFIABLE\nv x1\nv -x2\n"] {
        directory.write("result", result).run("check opb a.opb --solution result").assert_exit_code(0);
    }
    for result in ["v -x1 -x2", "v x1", "v x1 -x1 x2", "v x1 x2 x3"] {
        assert_eq!(directory.write("result", result).run("check opb a.opb --solution result").code, 1, "{result}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, message) in [
        ("+1 x1 >= 1;\n+1.5 x1 >= 1;", ":2: expected an integer"),
        ("+1 x1 >= 1\n+1 x2 >= 1;", ":2: expected `;`"),
        ("+1 x1 >= 1;\n+1 x2", ":2: the statement does not end"),
        ("+1 x1 >= x2;", "an integer as the right side"),
        ("min: +1 x1\n+1 x1 >= 1;", "the objective contains a relation"),
        ("* #variable= 1 #constraint= 2\n+1 x1 >= 1;", "declares 2 constraints"),
        ("soft: 4;", "WBO"),
        ("min: 99999999999999999999 x1;", "limit of 64 bits"),
        ("* #variable= 99999999999 #constraint= 0", "exceeds the limit"),
        ("", "no header, constraint or objective"),
    ] {
        run_with_stdin("solve opb -", text).assert_error(1, message);
    }
}
