//! Knight's tours: published counts, the theorems on which boards have tours, and the command.

mod command;

use command::{TestDirectory, run, run_json, run_with_stdin};
use itertools::Itertools;
use reductio::problems::hamilton::HamiltonProblem;
use reductio::problems::knight::Knight;
use reductio::{Settings, Status};

fn has_tour(knight: &Knight) -> bool {
    reductio::solve(knight, &Settings { threads: 1, ..Settings::default() }).unwrap().status == Status::Sat
}

#[test]
fn square_board_counts_match_oeis() {
    // OEIS A165134 and A001230. The benchmark has the larger boards.
    for (side, count) in (1..).zip(["1", "0", "0", "0", "1728", "6637920"]) {
        assert_eq!(run_json(&format!("count knight {side}x{side}"))["count"], count);
    }
    assert_eq!(run_json("count knight 6x6 --closed")["count"], "9862");
    assert_eq!(run("list knight 6x6 --closed").assert_exit_code(0).stdout.lines().unique().count(), 9862);
    assert_eq!(run_json("count knight 5x5 --from 2,2 --engine varisat")["count"], "64");
}

#[test]
fn closed_tours_follow_schwenks_theorem() {
    for (row_count, column_count) in (1..=24).cartesian_product(1..=24) {
        let (short, long) = (usize::min(row_count, column_count), usize::max(row_count, column_count));
        let impossible = row_count * column_count % 2 == 1 || [1, 2, 4].contains(&short) || (short == 3 && long <= 8);
        assert_eq!(
            has_tour(&Knight::new(row_count, column_count, true, None)),
            !impossible,
            "{row_count}x{column_count}"
        );
    }
}

/// `hamilton` searches the knight graph without the closed-form conditions.
#[test]
fn closed_form_obstructions_agree_with_the_search() {
    for ((row_count, column_count), closed) in (1..=9).cartesian_product(1..=9).cartesian_product([false, true]) {
        for from in (0..row_count * column_count).filter(|_| !closed).map(Some).chain([None]) {
            let knight = Knight::new(row_count, column_count, closed, from);
            let problem = HamiltonProblem::from(knight.hamilton().clone());
            let status = reductio::solve(&problem, &reductio::Engine::Native.into()).unwrap().status;
            assert_eq!(has_tour(&knight), status == Status::Sat, "{row_count}x{column_count} from {from:?}");
        }
    }
}

#[test]
fn solves_large_and_narrow_boards() {
    for (row_count, column_count, closed) in
        [(300, 300, true), (201, 203, false), (3, 2000, true), (4, 1001, false), (999, 5, false)]
    {
        let from = Some((row_count - 1) * column_count + column_count / 4 * 2);
        assert!(has_tour(&Knight::new(row_count, column_count, closed, from)), "{row_count}x{column_count}");
    }
}

#[test]
fn lists_tours_of_a_large_board() {
    for options in ["", "--closed", "--from 7,9"] {
        let listed = run(&format!("list knight 30x30 {options} --limit 50")).assert_exit_code(0).stdout;
        assert_eq!(listed.lines().unique().count(), 50);
    }
}

#[test]
fn unsat_result_states_the_obstruction() {
    let cases = [
        ("1001x1001 --closed", "even number of squares"),
        ("1001x1001 --from 0,1", "color of the corners"),
        ("4x100000 --closed", "outer squares of one color"),
        ("100000x4 --from 7,2", "from an inner line"),
        ("2x9", "half the squares"),
        ("3x3", "center"),
        ("3x8 --closed", "exhaustive search"),
    ];
    for (arguments, reason) in cases {
        let output = run(&format!("solve knight {arguments}")).assert_exit_code(0).stdout;
        assert!(output.contains("unsat") && output.contains(reason), "{output}");
    }
}

#[test]
fn check_parses_every_format_and_reports_the_violation() {
    let check = |solution: &str| run_with_stdin("check knight 3x4 --solution -", solution);
    for command in ["solve knight 3x4", "solve knight 3x4 --json", "list knight 3x4 --limit 1"] {
        check(&run(command).assert_exit_code(0).stdout).assert_exit_code(0);
    }
    check("0, 3, 6, 9\n11, 8, 1, 4\n2, 5, 10, 7\n").assert_exit_code(0);
    check("1 4 7 10\n12 9 2 5\n3 6 8 11\n").assert_error(1, "no knight's move from 0,2 to 2,2");
    check("1 4 7 10\n12 9 2 5\n3 6 11 11\n").assert_error(1, "two squares have the number 11");
    check("0,0 1,2").assert_error(1, "square 0,1 is never visited");
    check("0,0 1,7").assert_error(1, "off the board");
}

#[test]
fn rejects_invalid_boards_and_draws_tours() {
    run("solve knight 8x").assert_error(1, "such as 8x8");
    run("solve knight 8x8 --from 8,0").assert_error(1, "off the board");
    run("solve knight 99999999999x99999999999").assert_error(1, "exceeds the limit");
    let directory = TestDirectory::new();
    directory.run("solve knight 6 --closed --picture tour.svg").assert_exit_code(0);
    assert!(directory.read("tour.svg").contains("<svg"));
}
