//! Recovers the names of a MiniZinc model's variables from its output model, the `.ozn` file.
//!
//! The compiler renames arrays, merges equal variables and removes fixed ones. The output model declares each
//! original name with a value in terms of the FlatZinc outputs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use super::parser::{Parser, count_indices};
use super::{Argument, Output};
use crate::formats::ParseError;

/// The longest chain of aliases that is resolved. Each link takes a pass over the unresolved declarations.
const MAX_ALIAS_DEPTH: usize = 4;

/// Renames the FlatZinc `outputs` by `output_model`, which was compiled with the output mode `dzn`.
///
/// The result has the same variables. Those of an option type, a tuple or a record keep their FlatZinc names.
pub fn resolve_output_names(outputs: &[Output], output_model: &str) -> Vec<Output> {
    let Ok(mut parser) = Parser::new("") else { unreachable!("an empty text has no invalid token") };
    let flattened = output_model.replace("[|", "[").replace("|]", "]").replace('|', ",");
    let mut resolved: FxHashMap<&str, Output> = outputs.iter().map(|output| (&*output.name, output.clone())).collect();
    parser.identifiers.extend(outputs.iter().map(|output| (&*output.name, output.value.clone())));
    let mut pending: Vec<&str> = flattened.lines().filter(|line| line.contains(" = ")).collect();
    for _ in 0..MAX_ALIAS_DEPTH {
        pending.retain(|line| {
            let Ok(Some((name, output))) = parse_declaration(&mut parser, line) else { return true };
            parser.identifiers.insert(name, output.value.clone());
            resolved.insert(name, output);
            false
        });
    }
    // The output item prints each variable after the string literal "NAME = ".
    let items = output_model.lines().filter(|line| line.starts_with("output"));
    let names =
        items.flat_map(|item| item.split('"')).filter_map(|text| text.trim_end_matches("\\n").strip_suffix(" = "));
    let mut renamed: Vec<Output> = names.filter_map(|name| resolved.remove(name)).collect();
    let shown: FxHashSet<usize> = renamed.iter().flat_map(|output| output.value.iter_variables()).collect();
    let is_missing = |output: &&Output| output.value.iter_variables().any(|index| !shown.contains(&index));
    renamed.extend(outputs.iter().filter(is_missing).cloned());
    renamed
}

/// Parses `line` if it is `TYPE: NAME = VALUE;` and the value is a FlatZinc argument, perhaps inside `arrayNd`.
fn parse_declaration<'a>(parser: &mut Parser<'a>, line: &'a str) -> Result<Option<(&'a str, Output)>, ParseError> {
    let Some((declared_type, assignment)) = line.split_once(": ") else { return Ok(None) };
    // MiniZinc 2.10 leaves the declared index sets as expressions, and evaluates only those of `arrayNd`.
    let declared_ranges = declared_type.strip_prefix("array [").and_then(|index_sets| {
        parser.lexer = Lexer::new(index_sets).ok()?;
        parser.parse_list(b']', Parser::parse_index_range).ok()
    });
    parser.lexer = Lexer::new(assignment)?;
    let (name, mut index_ranges, value) = parser.parse_assignment()?;
    if index_ranges.is_empty()
        && let Argument::Array(items) = &value
    {
        index_ranges = declared_ranges.unwrap_or_else(|| vec![(1, items.len() as i64)]);
    }
    let has_declared_shape = |value: &Argument| {
        matches!(value, Argument::Array(_)) != index_ranges.is_empty()
            && count_indices(&index_ranges) == Some(value.as_slice().len())
    };
    Ok(Some(value)
        .filter(has_declared_shape)
        .map(|value| (name, Output { name: name.to_owned(), value, index_ranges })))
}
