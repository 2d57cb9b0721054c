//! Boggle: scoring, both searches against brute force, and the readers.

#![cfg(feature = "cli")]

mod command;

use command::TestDirectory;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::Engine;
use reductio::problems::boggle::{Boggle, Lexicon};

const WORDS: &str = "at\ncat\ncats\nact\ntact\nquit\nquits\nqat\nsit\nsuit\nCas\ncat's\n";
const BOARD: &str = "C A T\nQu I S\n";

fn create_inputs(board: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("words", WORDS).write("board", board);
    directory
}

fn solve(board: &str) -> serde_json::Value {
    create_inputs(board).run("solve boggle board --dict words --json").assert_exit_code(0).parse_records().remove(0)
}

fn has_path(board: &Boggle, rest: &[u8], path: &mut Vec<usize>) -> bool {
    let Some((&cube, rest)) = rest.split_first() else { return true };
    (0..board.cubes.len()).any(|cell| {
        let is_adjacent = |last: &usize| {
            (last / board.column_count)
                .abs_diff(cell / board.column_count)
                .max((last % board.column_count).abs_diff(cell % board.column_count))
                == 1
        };
        if board.cubes[cell] != cube || path.contains(&cell) || !path.last().is_none_or(is_adjacent) {
            return false;
        }
        path.push(cell);
        (has_path(board, rest, path), path.pop()).0
    })
}

#[test]
fn both_searches_match_brute_force() {
    for seed in 0..300 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let faces = &["a", "z", "qu", "u", "h", "n"][..rng.random_range(3..=6)];
        let word = |_| (0..rng.random_range(1..8)).map(|_| faces[rng.random_range(0..faces.len())]).collect::<String>();
        let words = (0..[5, 100, 1500][seed as usize % 3]).map(word).collect_vec();
        let (rows, columns) = (rng.random_range(1..=9), rng.random_range(1..=9));
        let cubes = (0..rows * columns).map(|_| faces[rng.random_range(0..faces.len())].as_bytes()[0] - b'a').collect();
        let board = Boggle::new(cubes, columns, Lexicon::new(words.iter().map(String::as_str)).into());
        let expected = (0..board.lexicon.len() as u32)
            .filter(|&word| has_path(&board, board.lexicon.cubes(word), &mut Vec::new()));
        let expected = expected.collect_vec();
        for engine in [Engine::Native, Engine::Backtrack] {
            assert_eq!(
                reductio::solve(&board, &engine.into()).unwrap().solution.unwrap().words,
                expected,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn score_depends_on_length_and_qu_is_two_letters() {
    let letters = "quabcdefghijklmnoprst";
    for (length, points) in [(3, 1), (4, 1), (5, 2), (6, 3), (7, 5), (8, 11), (9, 11), (21, 11)] {
        let directory = create_inputs("1 20\nQu A B C D E F G H I J K L M N O P R S T");
        directory.write("words", format!("qu\n{}", &letters[..length]));
        let record =
            directory.run("solve boggle board --dict words --json").assert_exit_code(0).parse_records().remove(0);
        assert_eq!((&record["score"], &record["solution"][0]), (&points.into(), &letters[..length].into()));
    }
}

#[test]
fn format_variations_give_the_same_board() {
    for board in [
        BOARD,
        "2 3\nC  A  T\nQ  I  S",
        "cat\r\nqis\r\n",
        "CAT\nQUIS",
        "CAT\nQuIS",
        "2x3\n\nc,a,t\nqu,i,s\n,,",
        "# mine\ncat/qis",
        "catqis: 7",
        "cat.\nqis.",
    ] {
        let record = solve(board);
        assert_eq!(record["solution"], serde_json::json!(["cat", "cats", "quit", "quits", "sit"]), "{board:?}");
        assert_eq!(record["score"], 6);
    }
}

#[test]
fn file_may_contain_several_boards() {
    let list = create_inputs("catqisxxx\nxxxxxxxxx: 0\nca/st/xx\n");
    let printed = list.run("solve boggle board --dict words").assert_exit_code(0).stdout;
    assert_eq!(printed, "catqisxxx: 6\nxxxxxxxxx: 0\nca/st/xx: 3\n");
    list.write("scores", &printed).run("check boggle board --dict words --solution scores").assert_exit_code(0);
    list.write("scores", printed.replace('6', "7"))
        .run("check boggle board --dict words --solution scores")
        .assert_error(1, "score is 6");
    assert_eq!(list.run("count boggle board --dict words").assert_exit_code(0).stdout, "5\n0\n3\n");
    let grids = create_inputs(&format!("{BOARD}\nS I T\n\n1 3\nT A C")).run("solve boggle board --dict words --json");
    assert_eq!(
        grids.assert_exit_code(0).parse_records().iter().map(|record| record["score"].clone()).collect_vec(),
        [6, 1, 1]
    );
}

#[test]
fn paths_are_shown_on_request() {
    let directory = create_inputs(BOARD);
    assert_eq!(directory.run("list boggle board --dict words --limit 2").assert_exit_code(0).stdout, "cat\ncats\n");
    assert!(directory.run("solve boggle board --dict words --paths").stdout.contains("quit (1,0) (1,1) (0,2)\n"));
    for engine in ["auto", "varisat"] {
        let find_word = |word| {
            directory
                .run(&format!("solve boggle board --word {word} --engine {engine} --json"))
                .assert_exit_code(0)
                .parse_records()
                .remove(0)
        };
        assert_eq!(find_word("TIC")["paths"], serde_json::json!({"tic": [[0, 2], [1, 1], [0, 0]]}));
        assert_eq!(find_word("tat")["status"], "unsat");
    }
    directory.write("board", "aa\naa");
    let paths = directory.run("list boggle board --word aaa --engine varisat").assert_exit_code(0).stdout;
    assert_eq!(paths.lines().unique().count(), 24);
    directory.run("encode boggle board --dict words").assert_error(2, "--word WORD");
}

#[test]
fn check_reports_a_wrong_or_missing_word() {
    let directory = create_inputs(BOARD);
    let check = |words: &str| directory.write("claim", words).run("check boggle board --dict words --solution claim");
    check("SIT cat cats quit quits").assert_exit_code(0);
    check("cat cats quit quits").assert_error(1, "\"sit\" is on the board");
    check(r#"["act"]"#).assert_error(1, "\"act\" has no path");
    check("tic").assert_error(1, "not in the dictionary");
    for (path, words) in [("(0,0) (0,1) (0,0)", "does not spell"), ("(0,0) (0,1) (5,2)", "leaves the board")] {
        directory
            .write("claim", format!("cat {path}"))
            .run("check boggle board --word cat --solution claim")
            .assert_error(1, words);
    }
    directory.write("board", "aba\nbxb");
    for (path, words) in [("(0,0) (0,1) (0,0)", "uses a cube twice"), ("(0,0) (1,0) (0,2)", "not adjacent")] {
        directory
            .write("claim", format!("aba {path}"))
            .run("check boggle board --word aba --solution claim")
            .assert_error(1, words);
    }
}

#[test]
fn square_list_requires_a_board_format() {
    let run = |text: &str, options: &str| {
        create_inputs(text).run(&format!("solve boggle board --dict words --json {options}"))
    };
    let square = "catqisxxx\n".repeat(9);
    for text in [square.clone(), format!("# title\n\n{square}\n{square}")] {
        run(&text, "").assert_error(1, "--board-format list or grid");
    }
    for (text, options, board_count) in [
        (square.clone(), "--board-format list", 9),
        (square.clone(), "--board-format grid", 1),
        (format!("9 9\n{square}"), "", 1),
        ("catqisxxx\n".repeat(8), "", 8),
        ("catqisxxx\n".repeat(12), "", 12),
        ("catqisxxx: 6\n".repeat(9), "", 9),
        ("catqisxxx\n".repeat(2), "--board-format grid", 1),
        ("cats\nsitx\n".to_owned(), "--board-format list", 2),
    ] {
        assert_eq!(run(&text, options).assert_exit_code(0).parse_records().len(), board_count, "{text:?} {options}");
    }
}

#[test]
fn dictionary_has_one_reading_or_is_refused() {
    let directory = create_inputs(BOARD);
    let list = |words: &str| directory.write("words", words).run("list boggle board --dict words");
    for words in [
        "cat\nsit",
        "CAT\r\n\r\nSIT\r\n",
        "sit, cat",
        "word,count\ncat,12\nsit,3",
        "1 cat\n2 sit",
        "cat\nsit\nquit it\nCats",
    ] {
        assert_eq!(list(words).assert_exit_code(0).stdout, "cat\nsit\n", "{words:?}");
    }
    list("CAT one of the cats\nSIT to rest").assert_error(1, "words:1: expected one word per line");
    list("2\ncat/S\nsit").assert_error(1, "Hunspell");
}

#[test]
fn bad_boards_are_refused() {
    for (board, words) in [
        ("cat\nsi", ":2: expected 3 cubes in the row, found 2"),
        ("3 3\ncat\nsit", "ends after 2 of its 3 rows"),
        ("cat\ns1t", ":2: invalid character '1'"),
        ("c at s", ":1: \"at\" is not one cube"),
        ("catqisxxx\ncatqisxx", ":2: 8 cubes do not form a square board"),
        ("abcd efgh ijkl mnop: 12", ":1: \"abcd\" is not one cube"),
        ("catqisxxx\nabcd efgh ijkl mnop", ":2: the second field is ambiguous"),
        ("99999 99999", "exceeds the limit"),
        ("", "contains no board"),
    ] {
        create_inputs(board).run("solve boggle board --dict words").assert_error(1, words);
    }
    create_inputs(BOARD).run("solve boggle board --dict nowhere").assert_error(1, "nowhere");
}
