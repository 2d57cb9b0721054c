use crate::command::{run, run_json};
use crate::{get_corpus_path, list_entries};

fn format_dict_option(name: &str) -> String {
    format!("--dict {}", shlex::try_quote(&get_corpus_path(&format!("boggle/{name}"))).unwrap())
}

#[test]
fn boards_have_their_published_scores() {
    for entry in list_entries("boggle/board") {
        let words = if matches!(&*entry.name, "boggle/board4x4.txt" | "boggle/board-q.txt") { "algs4" } else { "yawl" };
        let [native, backtrack] = ["native", "backtrack"].map(|engine| {
            run_json(&format!(
                "solve boggle {} {} --engine {engine}",
                entry.path,
                format_dict_option(&format!("dictionary-{words}.txt"))
            ))
        });
        assert_eq!(native["solution"], backtrack["solution"], "{}", entry.name);
        if let Some(score) = entry.answer.get("score") {
            assert_eq!(&native["score"].to_string(), score, "{}", entry.name);
        }
    }
}

#[test]
fn best_board_lists_match_published_scores() {
    for entry in list_entries("boggle/best-boards") {
        let printed = run(&format!("solve boggle {} {}", entry.path, format_dict_option("enable2k.txt")))
            .assert_exit_code(0)
            .stdout;
        assert_eq!(printed.trim_end(), std::fs::read_to_string(get_corpus_path(&entry.name)).unwrap().trim_end());
    }
}
