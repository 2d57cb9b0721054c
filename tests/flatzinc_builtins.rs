//! Every FlatZinc builtin, plain and reified, against brute force over its definition in the specification.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg as Rng;
use reductio::input::Input;
use reductio::problems::Listed;
use reductio::problems::flatzinc::FlatZinc;
use reductio::report::SolutionFormat;
use reductio::{Problem, Settings};

const CASES_PER_BUILTIN: u64 = 16;

/// The value of an argument: a scalar is one item, and a set item is a bit mask over the elements -1 to 2.
type Values<'a> = &'a [Vec<i64>];
type Definition = fn(Values) -> bool;

fn dot(coefficients: &[i64], items: &[i64]) -> i64 {
    coefficients.iter().zip(items).map(|(coefficient, item)| coefficient * item).sum()
}

fn get_item(index: i64, items: &[i64]) -> Option<i64> {
    items.get(usize::try_from(index - 1).ok()?).copied()
}

fn list_elements(mask: i64) -> Vec<i64> {
    (-1..=2).filter(|element| mask >> (element + 1) & 1 == 1).collect()
}

fn raise(base: i64, exponent: i64) -> Option<i64> {
    let power = base.pow(exponent.unsigned_abs() as u32);
    if exponent < 0 { 1i64.checked_div(power) } else { Some(power) }
}

/// Each name with its signature and definition. In a signature, `i`, `b` and `s` are an integer, a Boolean and a set,
/// upper case is a constant, and `*` marks an array. All arrays of a call have one length.
const BUILTINS: &[(&str, &str, Definition)] = &[
    ("int_eq", "i i", |v| v[0] == v[1]),
    ("int_ne", "i i", |v| v[0] != v[1]),
    ("int_le", "i i", |v| v[0] <= v[1]),
    ("int_lt", "i i", |v| v[0] < v[1]),
    ("int_lin_eq", "I* i* I", |v| dot(&v[0], &v[1]) == v[2][0]),
    ("int_lin_ne", "I* i* I", |v| dot(&v[0], &v[1]) != v[2][0]),
    ("int_lin_le", "I* i* I", |v| dot(&v[0], &v[1]) <= v[2][0]),
    ("int_abs", "i i", |v| v[0][0].abs() == v[1][0]),
    ("int_plus", "i i i", |v| v[0][0] + v[1][0] == v[2][0]),
    ("int_times", "i i i", |v| v[0][0] * v[1][0] == v[2][0]),
    ("int_div", "i i i", |v| v[0][0].checked_div(v[1][0]) == Some(v[2][0])),
    ("int_mod", "i i i", |v| v[0][0].checked_rem(v[1][0]) == Some(v[2][0])),
    ("int_pow", "i i i", |v| raise(v[0][0], v[1][0]) == Some(v[2][0])),
    ("int_pow_fixed", "i I i", |v| raise(v[0][0], v[1][0]) == Some(v[2][0])),
    ("int_min", "i i i", |v| v[0][0].min(v[1][0]) == v[2][0]),
    ("int_max", "i i i", |v| v[0][0].max(v[1][0]) == v[2][0]),
    ("array_int_minimum", "i i*", |v| v[1].iter().min() == Some(&v[0][0])),
    ("array_int_maximum", "i i*", |v| v[1].iter().max() == Some(&v[0][0])),
    ("array_int_element", "i I* i", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_var_int_element", "i i* i", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_var_int_element_nonshifted", "i i* i", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_bool_element", "i B* b", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_var_bool_element", "i b* b", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_set_element", "i S* s", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("array_var_set_element", "i s* s", |v| get_item(v[0][0], &v[1]) == Some(v[2][0])),
    ("bool2int", "b i", |v| v[0] == v[1]),
    ("bool_eq", "b b", |v| v[0] == v[1]),
    ("bool_not", "b b", |v| v[0] != v[1]),
    ("bool_le", "b b", |v| v[0] <= v[1]),
    ("bool_lt", "b b", |v| v[0] < v[1]),
    ("bool_xor", "b b", |v| v[0] != v[1]),
    ("bool_and", "b b", |v| v[0][0] & v[1][0] == 1),
    ("bool_or", "b b", |v| v[0][0] | v[1][0] == 1),
    ("bool_clause", "b* b*", |v| v[0].contains(&1) || v[1].contains(&0)),
    ("bool_lin_eq", "I* b* i", |v| dot(&v[0], &v[1]) == v[2][0]),
    ("bool_lin_le", "I* b* I", |v| dot(&v[0], &v[1]) <= v[2][0]),
    ("array_bool_and", "b*", |v| !v[0].contains(&0)),
    ("array_bool_or", "b*", |v| v[0].contains(&1)),
    ("array_bool_xor", "b*", |v| v[0].iter().sum::<i64>() % 2 == 1),
    ("set_in", "i s", |v| list_elements(v[1][0]).contains(&v[0][0])),
    ("set_card", "s i", |v| i64::from(v[0][0].count_ones()) == v[1][0]),
    ("set_eq", "s s", |v| v[0] == v[1]),
    ("set_ne", "s s", |v| v[0] != v[1]),
    ("set_subset", "s s", |v| v[0][0] & !v[1][0] == 0),
    ("set_superset", "s s", |v| v[1][0] & !v[0][0] == 0),
    ("set_le", "s s", |v| list_elements(v[0][0]) <= list_elements(v[1][0])),
    ("set_lt", "s s", |v| list_elements(v[0][0]) < list_elements(v[1][0])),
    ("set_union", "s s s", |v| v[0][0] | v[1][0] == v[2][0]),
    ("set_intersect", "s s s", |v| v[0][0] & v[1][0] == v[2][0]),
    ("set_diff", "s s s", |v| v[0][0] & !v[1][0] == v[2][0]),
    ("set_symdiff", "s s s", |v| v[0][0] ^ v[1][0] == v[2][0]),
    ("reductio_all_different", "i*", |v| v[0].iter().all_unique()),
    ("reductio_lex_less_int", "i* i*", |v| v[0] < v[1]),
    ("reductio_lex_lesseq_bool", "b* b*", |v| v[0] <= v[1]),
    ("reductio_inverse", "i* I i* I", |v| {
        (v[1][0]..).zip(&v[0]).all(|(index, image)| get_item(image - v[3][0] + 1, &v[2]) == Some(index))
    }),
];

/// The builtins whose reified form has the same name.
const GATES: [&str; 5] = ["bool_and", "bool_or", "bool_xor", "array_bool_and", "array_bool_or"];

fn format_value(kind: char, value: i64) -> String {
    match kind {
        'b' => (value == 1).to_string(),
        's' => format!("{{{}}}", list_elements(value).iter().join(", ")),
        _ => value.to_string(),
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Constant(i64),
    Variable(usize),
}

/// The type and the values of each variable, and their declarations.
#[derive(Default)]
struct Generator {
    variables: Vec<(char, Vec<i64>)>,
    text: String,
}

impl Generator {
    fn generate_operand(&mut self, rng: &mut Rng, kind: char, is_constant: bool) -> Operand {
        let range = match kind {
            'b' => 0..=1,
            's' => 0..=15,
            _ => -3..=4,
        };
        let assignment_count: usize = self.variables.iter().map(|(_, values)| values.len()).product();
        if is_constant || rng.random_bool(0.15) || assignment_count > 1000 {
            return Operand::Constant(rng.random_range(range));
        }
        let same_kind = self.variables.iter().positions(|(other, _)| *other == kind).collect_vec();
        if let Some(&index) = same_kind.choose(rng).filter(|_| rng.random_bool(0.15)) {
            return Operand::Variable(index);
        }
        let universe = rng.random_range(0..16) | rng.random_range(0..16);
        let is_in_domain =
            |value: &i64| if kind == 's' { value & !universe == 0 } else { kind == 'b' || rng.random_bool(0.75) };
        let values = range.filter(is_in_domain).collect_vec();
        let domain = match kind {
            'b' => "bool".to_owned(),
            's' => format!("set of {}", format_value(kind, universe)),
            _ => format!("{{{}}}", values.iter().join(",")),
        };
        self.text += &format!("var {domain}: v{} :: output_var;\n", self.variables.len());
        self.variables.push((kind, values));
        Operand::Variable(self.variables.len() - 1)
    }
}

/// A file with one call of a builtin, and the lines of its solutions.
fn generate_case(
    rng: &mut Rng,
    (name, signature, definition): (&str, &str, Definition),
    suffix: &str,
) -> (String, BTreeSet<String>) {
    let (mut generator, length) = (Generator::default(), rng.random_range(0..=3));
    let (mut arguments, mut argument_texts) = (Vec::new(), Vec::new());
    for parameter in signature.split(' ').chain((!suffix.is_empty()).then_some("b")) {
        let (letter, is_array) = (parameter.chars().next().unwrap(), parameter.ends_with('*'));
        let kind = letter.to_ascii_lowercase();
        let operands =
            (0..if is_array { length } else { 1 }).map(|_| generator.generate_operand(rng, kind, kind != letter));
        let operands = operands.collect_vec();
        let format_operand = |operand: &Operand| match *operand {
            Operand::Constant(value) => format_value(kind, value),
            Operand::Variable(index) => format!("v{index}"),
        };
        let text = operands.iter().map(format_operand).join(", ");
        argument_texts.push(if is_array { format!("[{text}]") } else { text });
        arguments.push(operands);
    }
    let is_solution = |values: &Vec<i64>| {
        let evaluate = |operand: &Operand| match *operand {
            Operand::Constant(value) => value,
            Operand::Variable(index) => values[index],
        };
        let values = arguments.iter().map(|operands| operands.iter().map(evaluate).collect_vec()).collect_vec();
        match (suffix, definition(&values)) {
            ("", holds) => holds,
            ("_reif", holds) => holds == (values[values.len() - 1] == [1]),
            (_, holds) => holds || values[values.len() - 1] == [0],
        }
    };
    let format_line = |values: Vec<i64>| {
        let pairs = generator.variables.iter().zip(values).enumerate();
        pairs.map(|(index, ((kind, _), value))| format!("v{index} = {};", format_value(*kind, value))).join(" ")
    };
    let assignments = generator.variables.iter().map(|(_, values)| values.clone()).multi_cartesian_product();
    let solutions = assignments.filter(is_solution).map(format_line).collect();
    let suffix = if suffix == "_reif" && GATES.contains(&name) { "" } else { suffix };
    (
        format!("{}constraint {name}{suffix}({});\nsolve satisfy;\n", generator.text, argument_texts.join(", ")),
        solutions,
    )
}

#[test]
fn each_builtin_has_the_solutions_of_its_definition() {
    for (&builtin, case) in BUILTINS.iter().cartesian_product(0..CASES_PER_BUILTIN) {
        let mut rng = Rng::seed_from_u64(case * 1000 + builtin.0.bytes().map(u64::from).sum::<u64>());
        let (text, expected) = generate_case(&mut rng, builtin, ["", "_reif", "_imp"][case as usize % 3]);
        let instances = FlatZinc::read(&Input::with_content("case.fzn", &text), &Default::default());
        let problem = instances.unwrap_or_else(|error| panic!("{error}\n{text}")).next().unwrap().unwrap().problem;
        let encoding = FlatZinc::ENCODINGS[case as usize % FlatZinc::ENCODINGS.len()];
        let settings = Settings { threads: 1, encoding: Some(encoding.to_owned()), ..Settings::default() };
        let mut actual = Vec::new();
        let outcome = reductio::list(&problem, &settings, |solution| {
            problem.write_line(solution, actual.push_mut(String::new()));
            ControlFlow::Continue(())
        });
        outcome.unwrap_or_else(|error| panic!("{error}\n{text}"));
        actual.sort();
        assert_eq!(actual, Vec::from_iter(expected), "encoding {encoding}\n{text}");
    }
}
