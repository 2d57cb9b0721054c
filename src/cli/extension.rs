//! Derives an output file's format and compression from its extension.

use std::path::Path;

use itertools::Itertools;

use super::compression::Compression;
use crate::Stop;

/// Extensions that denote a specific format. Any other one, such as `.out` or a suffix from `mktemp`, denotes none.
const FORMAT_EXTENSIONS: &[&str] = &[
    // Formulas and proofs
    "aag aig bcnf cnf dimacs drat frat fzn gcnf icnf knf lp lrat mps mzn opb pbp qdimacs smt smt2 wbo wcnf xcnf",
    // Images
    "apng avif bmp emf eps gif heic ico jpeg jpg mp4 pbm pgm png ppm ps svg svgz tif tiff webm webp wmf",
    // Documents
    "doc docx epub htm html ipynb markdown md odt pdf ppt pptx rst rtf tex tikz xhtml",
    // Data and graphs
    "arrow col csv db dot feather g6 geojson gexf gml graphml gv h5 json jsonl kml mtx ndjson npy npz ods parquet pkl \
     shp sqlite toml topojson tsp tsv xls xlsx xml yaml yml",
    // Archives, and compression other than a single supported layer
    "7z br bz2 bzip2 gz gzip lz lz4 lzma lzo rar tar tbz2 tgz txz xz z zip zst zstd",
];

fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The compression that the last extension of `path` denotes.
pub(super) fn detect_compression(path: &Path) -> Option<Compression> {
    Compression::from_extension(&get_extension(path))
}

/// The member of `formats` that the extension of `path` denotes, ignoring a compression extension,
/// or `None` if it denotes no format. An extension of any other format is a usage error for `option`.
pub(super) fn select_format<T: Copy + PartialEq>(
    path: &Path,
    option: &str,
    formats: &[(&str, T)],
) -> Result<Option<T>, Stop> {
    let extension = match detect_compression(path) {
        Some(_) => get_extension(&path.with_extension("")),
        None => get_extension(path),
    };
    if let Some(&(_, format)) = formats.iter().find(|(supported, _)| *supported == extension) {
        return Ok(Some(format));
    }
    if !FORMAT_EXTENSIONS.iter().flat_map(|group| group.split(' ')).contains(extension.as_str()) {
        return Ok(None);
    }
    // Aliases follow their format's main extension, and are not listed.
    let main_extensions = formats.iter().dedup_by(|a, b| a.1 == b.1);
    let mut supported = main_extensions.map(|(extension, _)| format!(".{extension}")).collect_vec();
    let last = supported.pop().expect("an output has a format");
    let expected = if supported.is_empty() { last } else { format!("{} or {last}", supported.join(", ")) };
    Err(Stop::usage(format!(
        "{}: unsupported extension \".{extension}\" for {option}: expected {expected}",
        path.display()
    )))
}

/// As [`select_format`], for an output with one format, which each of `extensions` denotes.
pub(super) fn check_extension(path: &Path, option: &str, extensions: &[&str]) -> Result<(), Stop> {
    select_format(path, option, &extensions.iter().map(|&extension| (extension, ())).collect_vec()).map(drop)
}
