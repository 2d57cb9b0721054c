//! Public benchmark files against their published answers: `cargo test --test corpus`.
//!
//! The files are not part of the repository. They are looked for in `REDUCTIO_CORPUS`, or else in
//! `../shared/corpus`, and the tests fail without them.

#[path = "../command/mod.rs"]
mod command;

mod boggle;
mod cnf;
mod col;
mod hcp;
mod maps;
mod sudoku;
mod tsp;

use std::collections::HashMap;

/// A file with what its manifest says of it.
pub struct Entry {
    /// Its path, quoted for a command line.
    pub path: String,
    /// Its name within the corpus.
    pub name: String,
    /// The manifest's name for its format.
    pub format: String,
    /// The published answers, such as `status` or `optimum`.
    pub answer: HashMap<String, String>,
}

/// The path of a file in the corpus.
pub fn get_corpus_path(name: &str) -> String {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/corpus");
    format!("{}/{name}", std::env::var("REDUCTIO_CORPUS").as_deref().unwrap_or(beside))
}

/// The manifest's entries whose names start with `prefix`. There is at least one.
pub fn list_entries(prefix: &str) -> Vec<Entry> {
    let manifest =
        std::fs::read_to_string(get_corpus_path("MANIFEST.tsv")).expect("the corpus is missing; set REDUCTIO_CORPUS");
    let rows = manifest.lines().filter(|row| row.starts_with(prefix)).map(|row| {
        let fields: Vec<&str> = row.split('\t').collect();
        let pairs = fields[2].split([';', ' ']).filter_map(|pair| pair.split_once('='));
        Entry {
            path: shlex::try_quote(&get_corpus_path(fields[0])).unwrap().into_owned(),
            name: fields[0].to_owned(),
            format: fields[1].to_owned(),
            answer: pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        }
    });
    let entries: Vec<Entry> = rows.collect();
    assert!(!entries.is_empty(), "the manifest lists nothing under {prefix}");
    entries
}
