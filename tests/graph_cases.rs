//! Graph files that are easy to misread give the expected result, or an error that names the file.

mod command;

use itertools::Itertools;

#[test]
fn each_file_gives_the_expected_result_or_an_allowed_refusal() {
    for case in include_str!("data/graphs/cases.tsv").lines().skip(1) {
        let (file, command, expected, refusal) = case.split('\t').collect_tuple().unwrap();
        let output = command::run(&format!("{} --json", command.replace("{}", &format!("tests/data/graphs/{file}"))));
        if output.stderr.contains("error:") {
            assert!(refusal != "no" && output.stderr.contains(file), "{case}: {}", output.stderr);
            output.assert_exit_code(1);
            continue;
        }
        assert_ne!(refusal, "required", "{case}");
        let record = output.parse_records().remove(0);
        for (field, value) in expected.split(';').map(|check| check.split_once('=').unwrap()) {
            match field {
                "size" => assert_eq!(record["solution"].as_object().map(|map| map.len()), value.parse().ok(), "{case}"),
                "status" => assert_eq!(record[field], value, "{case}"),
                _ => assert_eq!(record[field].to_string().trim_matches('"').parse(), value.parse::<f64>(), "{case}"),
            }
        }
    }
}
