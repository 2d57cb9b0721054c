//! Results, models, shard records and benchmark records from version 0.1.0 are still accepted.

mod command;

use std::fs;
use std::path::Path;

use command::TestDirectory;

fn copy_released_files() -> TestDirectory {
    let directory = TestDirectory::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/released");
    for entry in source.read_dir().unwrap().map(Result::unwrap) {
        directory.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    directory
}

#[test]
fn stored_results_are_accepted() {
    let directory = copy_released_files();
    let cases = directory.read("cases.tsv");
    assert_eq!(cases.lines().count(), 31);
    for row in cases.lines().skip(1) {
        let [file, command, expected, "no"] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("invalid row {row}")
        };
        let records =
            directory.run(&format!("{} --json", command.replace("{}", file))).assert_exit_code(0).parse_records();
        for (field, value) in expected.split(';').map(|check| check.split_once('=').unwrap()) {
            assert_eq!(records.last().unwrap()[field].to_string().trim_matches('"'), value, "{row}");
        }
    }
}

#[test]
fn stored_campaigns_are_resumed() {
    let directory = copy_released_files();
    for file in ["compare.csv", "compare.jsonl"] {
        let stored_line_count = directory.read(file).lines().count();
        let command = format!("compare queens 4..7 --engines dpll,varisat --resume {file} --json");
        let records = directory.run(&command).assert_exit_code(0).parse_records();
        // The six stored runs keep their measurements, and only size 7 is run.
        assert_eq!(
            (records.len(), &records[0]["peak_bytes"], &records[5]["peak_bytes"]),
            (8, &11665408.into(), &11726848.into())
        );
        assert_eq!(directory.read(file).lines().count(), stored_line_count + 2);
        assert_eq!(directory.run(&command).assert_exit_code(0).parse_records().len(), 8);
        assert_eq!(directory.read(file).lines().count(), stored_line_count + 2);
    }
}
