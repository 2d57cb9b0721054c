use crate::command::run;
use crate::list_entries;

/// Satisfiable, but out of reach without Gaussian elimination. It need only be read and not be called unsatisfiable.
const TOO_HARD: &str = "cnf/satlib/par32-1-c.cnf";

#[test]
fn formulas_are_answered_or_refused() {
    for entry in list_entries("cnf/") {
        let ended = run(&format!("sat {} --timeout {}", entry.path, if entry.name == TOO_HARD { 1 } else { 120 }));
        let allowed: &[i32] = match entry.answer.get("status").map(String::as_str) {
            Some("sat") if entry.name == TOO_HARD => &[0, 10],
            Some("sat") => &[10],
            Some("unsat") => &[20],
            Some("malformed") => &[1],
            _ => &[10, 20],
        };
        assert!(allowed.contains(&ended.code), "{} ({}): {ended:?}", entry.name, entry.format);
    }
}

#[test]
fn maxsat_optima_match() {
    for entry in list_entries("wcnf/") {
        let record = run(&format!("solve wcnf {} --timeout 120 --json", entry.path))
            .assert_exit_code(0)
            .parse_records()
            .remove(0);
        assert_eq!(record["objective"].to_string(), entry.answer["optimum"], "{}", entry.name);
    }
}
