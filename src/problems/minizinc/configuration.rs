//! The solver configuration and the constraint library that MiniZinc loads.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::Error;

/// Each line `%% NAME` in this text starts the file NAME of the library.
const LIBRARY: &str = include_str!("library.mzn");
const LIBRARY_DIRECTORY: &str = "reductio-mznlib";

/// Writes `reductio.msc` and the constraint library into `directory`, and returns the path of the former.
/// `executable` is the path of the command `reductio`, or its name on `PATH`.
pub fn write_solver_configuration(directory: &Path, executable: &str) -> Result<PathBuf, Error> {
    let library = directory.join(LIBRARY_DIRECTORY);
    fs::create_dir_all(&library).map_err(|cause| Error::io(library.display(), cause))?;
    let write_file = |path: &Path, text: &str| fs::write(path, text).map_err(|cause| Error::io(path.display(), cause));
    for section in LIBRARY.split("%% ").skip(1) {
        let (name, text) = section.split_once('\n').expect("a file name ends its line");
        write_file(&library.join(name.trim_end()), text)?;
    }
    let configuration = json!({
        "id": "rs.reductio.reductio",
        "name": "reductio",
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "version": env!("CARGO_PKG_VERSION"),
        "mznlib": LIBRARY_DIRECTORY,
        "executable": [executable, "fzn"],
        "tags": ["cp", "int", "set"],
        "stdFlags": ["-a", "-f", "-i", "-n", "-p", "-r", "-s", "-t"],
        "extraFlags": [
            ["--engine", "The search engine", "string", "auto"],
            ["--encoding", "The encoding of integers", "string", "auto"],
            ["--max-memory", "The memory limit, such as 8G", "string", ""],
        ],
        "supportsMzn": false,
        "supportsFzn": true,
        "needsSolns2Out": true,
    });
    let path = directory.join("reductio.msc");
    write_file(&path, &format!("{configuration:#}\n")).map(|()| path)
}
