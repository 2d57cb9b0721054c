//! Expands files, directories and ranges into the instances of a campaign.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::sweep::{self, SweepPoint};
use crate::Error;

/// The lowercase name prefixes of files in a benchmark directory that are not instances.
const IGNORED_PREFIXES: [&str; 5] = [".", "readme", "license", "licence", "manifest"];

/// One row of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// A file or a built-in name.
    pub input: String,
    /// The instance number, from 1, in an input that contains several.
    pub number: Option<usize>,
    /// Its coordinate on each range of its input, except those of seeds.
    pub sweep_points: Vec<SweepPoint>,
}

impl Instance {
    /// One instance for each file of a directory and each value of a range, in order and without duplicates.
    pub fn expand_inputs(inputs: &[impl AsRef<str>]) -> Result<Vec<Self>, Error> {
        let mut expanded = Vec::new();
        for input in inputs.iter().map(AsRef::as_ref) {
            let path = Path::new(input);
            if path.is_dir() {
                let files = list_files(path).map_err(|cause| Error::io(input, cause))?;
                if files.is_empty() {
                    return Err(Error::input(input, None, "the directory has no files"));
                }
                expanded.extend(files.iter().map(|file| (file.display().to_string(), Vec::new())));
            } else if path.exists() {
                expanded.push((input.to_owned(), Vec::new()));
            } else {
                expanded.extend(sweep::expand_ranges(input).map_err(Error::usage)?);
            }
        }
        let expanded = expanded.into_iter().unique_by(|(input, _)| input.clone());
        Ok(expanded.map(|(input, sweep_points)| Self { input, number: None, sweep_points }).collect())
    }

    /// The input, with `#N` added for the Nth of several instances.
    pub fn name(&self) -> String {
        self.number.map_or_else(|| self.input.clone(), |number| format!("{}#{number}", self.input))
    }
}

/// The files below `root`, sorted. Symbolic links to directories are not followed, because they can form cycles.
fn list_files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut directories, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(directory) = directories.pop() {
        for entry in directory.read_dir()? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if IGNORED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                continue;
            }
            if entry.file_type()?.is_dir() {
                directories.push(entry.path());
            } else if entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}
