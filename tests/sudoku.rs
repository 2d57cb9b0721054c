//! Command-line tests of sudoku: published values, input formats and large grids.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use serde_json::Value as Json;

/// The puzzle of Sedgewick and Wayne's lecture *Combinatorial Search*.
const PUZZLE: &str = "708000300 000201000 500000000 040000026 300080000 000100090 090600004 000070500 000000000";
const SOLUTION: &str = "728946315 934251678 516738249 147593826 369482157 852167493 293615784 481379562 675824931";

fn remove_spaces(text: &str) -> String {
    text.replace(' ', "")
}

/// Formats `PUZZLE` with one line per row.
fn format_grid(blank: &str, separator: &str, line: impl Fn(usize, String) -> String) -> String {
    let row =
        |row: &str| row.chars().map(|cell| if cell == '0' { blank.to_owned() } else { cell.into() }).join(separator);
    PUZZLE.split(' ').map(row).enumerate().map(|(index, row)| line(index, row) + "\n").collect()
}

fn format_plain_grid(blank: &str, separator: &str) -> String {
    format_grid(blank, separator, |_, row| row)
}

fn get_values(record: &Json) -> Vec<u8> {
    serde_json::from_value::<Vec<Vec<u8>>>(record["solution"].clone()).unwrap().concat()
}

fn format_digits(record: &Json) -> String {
    get_values(record).iter().join("")
}

#[test]
fn lecture_puzzle_has_a_unique_solution() {
    let encodings = ["reduced", "extended", "minimal"].map(|encoding| format!("varisat --encoding {encoding}"));
    for engine in ["auto", "native", "backtrack"].map(String::from).iter().chain(&encodings) {
        let text = format_plain_grid("0", " ");
        assert_eq!(
            format_digits(&run_json_with_stdin(&format!("solve sudoku - --engine {engine}"), &text)),
            remove_spaces(SOLUTION)
        );
        assert_eq!(run_json_with_stdin(&format!("count sudoku - --engine {engine}"), &text)["count"], "1");
    }
}

#[test]
fn every_grid_format_parses_to_the_same_puzzle() {
    let ruled = |blank: &str, bar: &str, rule: &str| {
        format_grid(blank, "", |index, row| {
            let above = if index % 3 == 0 { format!("{rule}\n") } else { String::new() };
            format!("{above}{}{bar}{}{bar}{}", &row[..3], &row[3..6], &row[6..])
        })
    };
    let mut inputs = ["0", ".", "_", "-", "*", "x", "?"]
        .iter()
        .flat_map(|blank| [format_plain_grid(blank, ""), format_plain_grid(blank, " ")])
        .collect_vec();
    inputs.extend(
        [",", ";", "\t", "|", ", "]
            .iter()
            .flat_map(|separator| [format_plain_grid("", separator), format_plain_grid("0", separator)]),
    );
    inputs.extend([
        ruled(".", "|", "---+---+---"),
        ruled(".", " ", ""),
        ruled("0", "!", "---------"),
        ruled("-", " | ", "================"),
        ruled(".", "│", "───┼───┼───"),
        ruled(".", "|", "*-----------*"),
        format_grid(" ", " | ", |_, row| format!("+---+---+\n| {row} |")),
        format_grid("0", ",", |_, row| format!("{row},")),
        format_grid("0", ", ", |index, row| {
            format!("{}[{row}]{}", if index == 0 { "[" } else { "" }, if index == 8 { "]" } else { "," })
        }),
        format_grid("\"\"", ",", |_, row| format!("{row} # a note")),
        format!(",,,,,,,,\n{},,,,,,,,\n", format_plain_grid("0", ",")),
        format!("Sunday's puzzle,,,,,,,,\n{}", format_plain_grid("", ",")),
        format_plain_grid("", ",")
            .chars()
            .map(|cell| if cell.is_numeric() { format!("{cell}.0") } else { cell.into() })
            .collect(),
        format!("9\n{}", format_plain_grid(".", " ")),
        format!("SUDOKU 1\n{}the end\n", format_plain_grid(".", " ")),
        format!("# a comment\n[Puzzle]\n{}", format_plain_grid(".", "").replace('\n', "\r\n\r\n")),
        format!("1\n{}", format_plain_grid("0", "")),
        format!("{}\n", format_plain_grid("0", ",").trim().replace('\n', ",")),
        format!("quizzes,solutions\n{},{}", remove_spaces(PUZZLE), remove_spaces(SOLUTION)),
        format!("17,\"{}\",hard", remove_spaces(PUZZLE)),
        format!("{}  rated 2.3", remove_spaces(PUZZLE).replacen('0', ".", 30)),
    ]);
    for input in inputs {
        let run = run_with_stdin("solve sudoku - --json", &input);
        assert_eq!(
            run.parse_records().iter().map(format_digits).collect_vec(),
            [remove_spaces(SOLUTION)],
            "{input}{}",
            run.stderr
        );
    }
}

#[test]
fn single_line_output_uses_the_input_format() {
    let letters = |text: &str| {
        text.bytes().map(|cell| if cell == b'0' { '.' } else { (cell - b'1' + b'a').into() }).collect::<String>()
    };
    let commas = |text: &str| text.chars().join(",");
    let (puzzle, solution) = (remove_spaces(PUZZLE), remove_spaces(SOLUTION));
    let list = [&puzzle, PUZZLE, &letters(&puzzle), &commas(&puzzle), "1.3..4.22.4..3.."].join("\n");
    let expected = [&solution, SOLUTION, &letters(&solution), &commas(&solution), "1234341221434321"];
    assert_eq!(run_with_stdin("solve sudoku -", list).assert_exit_code(0).stdout.lines().collect_vec(), expected);
}

#[test]
fn parse_errors_report_the_line() {
    let (rows, line) = (format_plain_grid(".", " "), remove_spaces(PUZZLE));
    for (text, options, message) in [
        (String::from("# nothing\n"), "", "there is no puzzle"),
        (rows[..8 * 18].to_owned(), "", ":1: the grid that starts here has 9 columns, but ends after 8"),
        (format!("{}Grid 2\n{rows}", &rows[..36]), "", ":1: the grid that starts here"),
        (rows.replacen("5 . ", "5 ", 1), "", ":3: expected 9 cells"),
        (rows.replacen('5', "$", 1), "", ":3: '$' is no digit"),
        (rows.replacen('5', "Q", 1), "", ":3: Q is none of the symbols 1 to 9"),
        (format!("16\n{rows}"), "", ":2: found 9 cells, but line 1 gives the side as 16"),
        (rows.clone(), "--box 2x3", ":1: found 9 cells, but boxes of 2x3"),
        (line.clone(), "--box 2x3", ":1: a 9×9 grid cannot have boxes of 2x3"),
        (format!("{line}\n{}", &line[..80]), "", ":2: found 80 cells"),
        (format!("{line}\n{}", &line[..64]), "", ":2: 9 is none of the symbols 1 to 8"),
        (format!(",,,,,,,,\n{}", format_plain_grid("", ",")), "", ":1: this empty row may be"),
        (format_grid("", ",", |_, row| row + ",").replace(",,,,,,,,,\n", ",,,,,,,,1,\n"), "", "use --box RxC"),
        (format_plain_grid("0", ",").replacen('5', "n.a.", 1), "", ":3: \"n.a.\" is no number"),
        ("1 ".repeat(2500), "", ":1: found 2500 cells"),
    ] {
        run_with_stdin(&format!("solve sudoku - {options}"), text).assert_error(1, message);
    }
    run("solve sudoku random:9 --box 8x8").assert_error(2, "4 to 49 cells");
    run("solve sudoku random:50").assert_error(1, "from 4 to 49");
}

#[test]
fn sixteen_character_lines_parse_as_rows_or_puzzles() {
    assert_eq!(
        run_with_stdin("count sudoku -", "1.3..4.22.4..3..\n".repeat(40)).assert_exit_code(0).stdout,
        "1\n".repeat(40)
    );
    assert_eq!(run_json_with_stdin("count sudoku -", ".".repeat(16))["count"], "288");
    let hex = format!("0123456789abcdef\n{}", "................\n".repeat(15));
    assert_eq!(get_values(&run_json_with_stdin("solve sudoku -", &hex))[..16], (1..=16).collect_vec());
    assert!(run_with_stdin("solve sudoku -", &hex).stdout.starts_with("0 1 2 3 | 4 5 6 7 | 8 9 a b | c d e f\n"));
    run_with_stdin("solve sudoku -", &hex[..17 * 12]).assert_error(1, "ends after 12");
}

#[test]
fn box_shape_is_read_from_option_title_or_separators() {
    // The two ones share a box that is three wide, but no box that is two wide.
    let rows = format!("1.....\n..1...\n{}", "......\n".repeat(4));
    let barred = rows.lines().map(|row| format!("{}|{}|{}\n", &row[..2], &row[2..4], &row[4..])).join("");
    for (text, options, status) in [
        (&rows, "", "unsat"),
        (&rows, "--box 3x2", "sat"),
        (&format!("Boxes of 3x2\n{rows}"), "", "sat"),
        (&barred, "", "sat"),
        (&barred, "--box 2x3", "unsat"),
    ] {
        assert_eq!(
            run_json_with_stdin(&format!("solve sudoku - {options}"), text)["status"],
            status,
            "{text}{options}"
        );
    }
}

#[test]
fn unsat_reason_names_the_conflicting_givens() {
    let conflicting = remove_spaces(PUZZLE).replacen("708", "788", 1);
    let reason = "8 occurs twice in row 1: at row 1, column 2 and at row 1, column 3";
    for engine in ["auto", "native", "backtrack", "varisat"] {
        assert_eq!(run_json_with_stdin(&format!("solve sudoku - --engine {engine}"), &conflicting)["reason"], reason);
    }
    let list =
        run_with_stdin("solve sudoku -", format!("{0}\n{conflicting}\n{0}", remove_spaces(PUZZLE))).assert_exit_code(0);
    assert_eq!(list.stdout, format!("{0}\nunsat: {reason}\n{0}\n", remove_spaces(SOLUTION)));
}

#[test]
fn sparse_unsatisfiable_puzzle_is_refuted() {
    // 1, 5 and 6 must be in the middle column of the bottom middle box, which already contains a 2. Singles and locked
    // candidates do not detect that.
    let puzzle = format!("...1........5........6..........5........6........1.......2....{}", ".".repeat(18));
    let list = format!("{puzzle}\n").repeat(3);
    assert_eq!(run_with_stdin("solve sudoku -", &list).assert_exit_code(0).stdout, "unsat\n".repeat(3));
    assert_eq!(run_with_stdin("count sudoku -", &list).assert_exit_code(0).stdout, "0\n".repeat(3));
}

#[test]
fn large_counts_agree_across_methods_threads_and_shards() {
    let puzzle = "count sudoku random:9,given=28,seed=3";
    let count =
        |options: &str| run_json(&format!("{puzzle} {options}"))["count"].as_str().unwrap().parse::<u64>().unwrap();
    let expected = count("--engine backtrack");
    assert!(expected > 1000);
    assert_eq!([count("--threads 1"), count("--threads 3")], [expected; 2]);
    assert_eq!((1..=3).map(|shard| count(&format!("--shard {shard}/3"))).sum::<u64>(), expected);
    // The limit exceeds the number of solutions that a batch counts.
    let empty = format!("{}\n", ".".repeat(81)).repeat(2);
    assert_eq!(run_with_stdin("count sudoku - --limit 150000", empty).stdout, "at least 150000\n".repeat(2));
}

#[test]
fn auto_and_cdcl_counts_agree_on_large_grids() {
    for (seed, given) in (0..12).zip([48, 52, 56].into_iter().cycle()) {
        for limit in [2, 300] {
            let line = format!("count sudoku random:16,given={given},seed={seed} --limit {limit} --threads 1");
            assert_eq!(run_json(&line)["count"], run_json(&format!("{line} --engine varisat"))["count"], "{line}");
        }
    }
    assert_eq!(run_json("count sudoku random:36,given=40 --limit 2")["count"], "2");
}

#[test]
fn explain_reports_a_minimal_unsatisfiable_subset() {
    // Row 1 has no cell for a 3. The 1 in the last row is not in the MUS.
    let record = run_json_with_stdin("solve sudoku - --explain", "12....3......1..");
    let expected = ["1 in row 1, column 1", "2 in row 1, column 2", "3 in row 2, column 3"];
    assert_eq!(record["explanation"], serde_json::json!(expected));
}

#[test]
fn text_solution_passes_check_for_every_size() {
    let directory = TestDirectory::new();
    for input in ["4", "7", "12 --box 6x2", "16,given=0", "25,given=0", "25", "30", "36,given=40", "49,given=62"] {
        for options in ["--threads 1", "--threads 2", "--engine native --threads 1"] {
            directory.write(
                "solution",
                directory.run(&format!("solve sudoku random:{input} {options}")).assert_exit_code(0).stdout,
            );
            directory.run(&format!("check sudoku random:{input} --solution solution")).assert_exit_code(0);
        }
    }
}

#[test]
fn check_reports_the_violated_constraint() {
    let directory = TestDirectory::new();
    directory.write("puzzle", PUZZLE);
    for (original, replacement, rule) in [
        ("728", "828", "row 1, column 1 has the value 8, but its given is 7"),
        ("728", "708", "row 1, column 2 has no value from 1 to 9"),
        ("946315", "496315", "4 occurs twice in column 4"),
    ] {
        let run = directory
            .write("solution", SOLUTION.replace(original, replacement))
            .run("check sudoku puzzle --solution solution");
        assert!(format!("{}{}", run.stdout, run.stderr).contains(rule) && run.code == 1, "{run:?}");
    }
}

#[test]
fn encodings_have_their_published_sizes() {
    for (encoding, header) in [("minimal", "p cnf 729 8829"), ("extended", "p cnf 729 11988")] {
        assert!(
            run_with_stdin(&format!("encode sudoku - --encoding {encoding}"), ".".repeat(81)).stdout.contains(header)
        );
    }
    assert!(run_with_stdin("encode sudoku - --encoding reduced", SOLUTION).stdout.contains("p cnf 0 0"));
}

#[test]
fn columns_option_selects_the_puzzle_column() {
    let table = format!("first,second\n{},{}\n", ".".repeat(81), remove_spaces(PUZZLE));
    for column in ["second", "2"] {
        let record = run_json_with_stdin(&format!("solve sudoku - --columns {column}"), &table);
        assert_eq!(format_digits(&record), remove_spaces(SOLUTION));
    }
    run("solve sudoku random:9 --columns 1").assert_error(2, "no table columns");
}
