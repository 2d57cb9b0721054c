//! Command-line tests of queens: published counts, large boards and pre-placed queens.

mod command;

use command::{run, run_json};
use itertools::Itertools;

/// OEIS A000170, from 1 queen on.
const PUBLISHED_COUNTS: [u64; 17] =
    [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104];

fn run_count(command_line: &str) -> u64 {
    run_json(command_line)["count"].as_str().unwrap().parse().unwrap()
}

#[test]
fn counts_match_oeis() {
    for (size, expected) in (1..).zip(PUBLISHED_COUNTS) {
        assert_eq!(run_count(&format!("count queens {size}")), expected, "{size} queens");
    }
}

#[test]
fn small_boards_are_listed_lexicographically() {
    assert_eq!(run("list queens 4").assert_exit_code(0).stdout, "1 3 0 2\n2 0 3 1\n");
    assert_eq!(run("list queens 6").assert_exit_code(0).stdout, "1 3 5 0 2 4\n2 5 1 4 0 3\n3 0 4 1 5 2\n4 2 0 5 3 1\n");
}

#[test]
fn shard_counts_sum_to_the_total() {
    for size in [13, 14] {
        let count_shard =
            |index| run_count(&format!("count queens {size} --shard {index}/7 --threads {}", 1 + index % 2));
        assert_eq!((1..=7).map(count_shard).sum::<u64>(), PUBLISHED_COUNTS[size - 1]);
    }
}

#[test]
fn counts_by_preplaced_column_sum_to_the_total() {
    assert_eq!(
        (0..14).map(|column| run_count(&format!("count queens 14 --place 5,{column}"))).sum::<u64>(),
        PUBLISHED_COUNTS[13]
    );
}

#[test]
fn solves_a_million_queens_with_preplaced_queens() {
    let placed = (0..1000).map(|queen| (997 * queen, 2 * queen + 1)).collect_vec();
    let options = placed.iter().map(|(row, column)| format!("--place {row},{column}")).join(" ");
    for (options, placed) in [("", &[][..]), (&options, &placed)] {
        let columns = &run_json(&format!("solve queens 1000000 {options}"))["solution"];
        assert_eq!(columns.as_array().unwrap().len(), 1_000_000);
        assert!(placed.iter().all(|&(row, column)| columns[row] == column));
    }
}

#[test]
fn limit_is_reached_on_a_board_too_large_for_complete_search() {
    let listed = run("list queens 500 --limit 20").assert_exit_code(0).stdout;
    assert_eq!(listed.lines().unique().count(), 20);
    let counted = run_json("count queens 500 --limit 20");
    assert_eq!((&counted["status"], &counted["count"]), (&"partial".into(), &"20".into()));
}

#[test]
fn unsat_reason_names_the_attacking_queens() {
    let result = run_json("solve queens 1000 --place 0,0 --place 7,9 --place 400,400");
    assert_eq!(result["status"], "unsat");
    assert_eq!(result["reason"], "the queen in row 0, column 0 attacks the one in row 400, column 400");
}

#[test]
fn preplaced_queen_off_the_board_is_an_input_error() {
    run("solve queens 8 --place 0,8")
        .assert_error(1, "0,8 is off the board; use --place with a row and a column below 8");
}
