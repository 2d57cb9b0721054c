use crate::command::run;
use crate::{get_corpus_path, list_entries};

#[test]
fn results_match_the_manifest() {
    for entry in list_entries("sudoku/") {
        let solutions = entry.answer.get("solutions");
        let solved = run(&format!("solve sudoku {} --json", entry.path)).assert_exit_code(0).parse_records();
        assert_eq!(solved.len().to_string(), entry.answer["puzzles"], "{}", entry.name);
        let implied = solutions.map(|count| if count == "0" { "unsat" } else { "sat" });
        if let Some(status) = entry.answer.get("status").map(String::as_str).or(implied) {
            assert!(solved.iter().all(|record| record["status"] == status), "{}", entry.name);
        }
        if let Some(solutions) = solutions {
            let counted = run(&format!("count sudoku {} --json", entry.path)).assert_exit_code(0).parse_records();
            assert!(counted.iter().all(|record| record["count"] == **solutions), "{}", entry.name);
        }
    }
}

#[test]
fn published_counts_and_solutions_match() {
    let entry = &list_entries("sudoku/tdoku_test_puzzles.txt")[0];
    let text = std::fs::read_to_string(get_corpus_path(&entry.name)).unwrap();
    let [counts, solutions] =
        ["count", "solve"].map(|verb| run(&format!("{verb} sudoku {}", entry.path)).assert_exit_code(0).stdout);
    for (line, (count, solution)) in itertools::zip_eq(text.lines(), counts.lines().zip(solutions.lines())) {
        let fields: Vec<&str> = line.split(':').collect();
        assert_eq!(count, fields[1], "{line}");
        assert!(count != "1" || solution == fields[2], "{line}");
    }
}
