//! `encode --dir`.

mod command;

use command::{TestDirectory, run};
use itertools::Itertools;

fn read_index(directory: &TestDirectory) -> Vec<csv::StringRecord> {
    csv::Reader::from_path(directory.path("out/index.csv")).unwrap().records().try_collect().unwrap()
}

fn join_column(rows: &[csv::StringRecord], column: usize) -> String {
    rows.iter().map(|row| &row[column]).join(" ")
}

#[test]
fn each_combination_equals_its_single_export() {
    let directory = TestDirectory::new();
    let options = "--cycle --encoding position,counter --amo pairwise,product";
    directory.run(&format!("encode hamilton cubic:6..8..2,seed=2 {options} --dir out")).assert_exit_code(0);
    let rows = read_index(&directory);
    assert_eq!((rows.len(), directory.path("out").read_dir().unwrap().count()), (8, 9));
    assert_eq!(&rows[1][0], "hamilton-cubic-6-seed-2-position-product.cnf");
    for row in rows {
        let [file, problem, instance, encoding, amo, _, variables, clauses, _] = row.iter().collect_array().unwrap();
        let expected = run(&format!("encode {problem} {instance} --cycle --encoding {encoding} --amo {amo}")).stdout;
        assert!(expected.contains(&format!("\np cnf {variables} {clauses}\n")));
        assert_eq!(directory.read(&format!("out/{file}")), expected);
    }
}

#[test]
fn lists_cardinality_encodings_and_compresses() {
    let directory = TestDirectory::new();
    directory.run("encode subsets 6 --at-most 2 --card sorting,totalizer --compress xz --dir out").assert_exit_code(0);
    assert_eq!(join_column(&read_index(&directory), 0), "subsets-6-sorting.cnf.xz subsets-6-totalizer.cnf.xz");
    assert_eq!(directory.run("count cnf out/subsets-6-sorting.cnf.xz --json").parse_records()[0]["count"], "22");
}

#[test]
fn file_names_are_unique_and_index_cells_stay_text() {
    let (directory, puzzle) = (TestDirectory::new(), "1...............\n");
    directory.write("=a.txt", puzzle).write("A.sdk", puzzle).write("list.txt", puzzle.repeat(2));
    directory.run("encode sudoku =a.txt A.sdk list.txt --format opb --dir out").assert_exit_code(0);
    let rows = read_index(&directory);
    assert_eq!(join_column(&rows, 0), "sudoku-a.opb sudoku-A+2.opb sudoku-list-1.opb sudoku-list-2.opb");
    assert_eq!(join_column(&rows, 2), "'=a.txt A.sdk list.txt#1 list.txt#2");
}

#[test]
fn index_lists_the_formulas_before_a_failure() {
    let directory = TestDirectory::new();
    directory.write("a.cnf", "p cnf 1 1\n1 0\n").write("b.cnf", "p cnf 1 1\n? 0\n");
    directory.run("encode cnf a.cnf b.cnf --dir out").assert_error(1, "b.cnf:2");
    assert_eq!(join_column(&read_index(&directory), 0), "cnf-a.cnf");
    directory.run("encode cnf a.cnf out/cnf-a.cnf --dir out").assert_error(2, "also an input");
}

#[test]
fn usage_errors_write_nothing() {
    for (arguments, expected) in [
        ("queens 4..6", "--dir"),
        ("queens 4 5", "--dir"),
        ("queens 4 --amo pairwise,product", "--dir"),
        ("queens 4 --dir out -o q.cnf", "cannot be used with"),
        ("queens 4..6 --card sorting,totalizer --dir out", "no effect"),
        ("queens 4 --encoding direct,other --dir out", "other"),
        ("hamilton petersen --encoding position,cutset --dir out", "during the search"),
        ("gold usa --dir out", "--at-most"),
    ] {
        let directory = TestDirectory::new();
        directory.run(&format!("encode {arguments}")).assert_error(2, expected);
        assert!(directory.list_files().is_empty(), "{arguments}");
    }
}
