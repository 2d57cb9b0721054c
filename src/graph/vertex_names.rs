//! Maps vertex names to indices, and makes the names of distinct vertices distinct.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::quote_excerpt;

/// Integer names below this bound index an array, which is faster than hashing. The array is at most 64 MB.
const MAX_DIRECT_INDEX: usize = 1 << 24;
/// Number of names that are searched for misspellings. Longer lists are machine-generated.
const MAX_COMPARED_NAMES: usize = 100_000;

/// Assigns indices to names in order of first appearance.
#[derive(Default)]
pub(super) struct NameInterner {
    /// For each small integer name, its index plus one, or 0.
    by_integer: Vec<u32>,
    by_text: FxHashMap<Box<str>, u32>,
    len: u32,
}

impl NameInterner {
    /// Returns the index of `name`, which is added if it is new.
    #[inline]
    pub(super) fn intern(&mut self, name: &str) -> u32 {
        if let Some(integer) = parse_canonical_integer(name).filter(|&integer| integer < MAX_DIRECT_INDEX) {
            if integer >= self.by_integer.len() {
                self.by_integer.resize(integer + 1, 0);
            }
            if self.by_integer[integer] == 0 {
                self.len += 1;
                self.by_integer[integer] = self.len;
            }
            return self.by_integer[integer] - 1;
        }
        if let Some(&index) = self.by_text.get(name) {
            return index;
        }
        self.by_text.insert(name.into(), self.len);
        self.len += 1;
        self.len - 1
    }

    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// Returns the names by index and, if all are integers, the indices in numeric order.
    pub(super) fn into_names(self) -> (Vec<String>, Option<Vec<u32>>) {
        let mut names = vec![String::new(); self.len()];
        let mut order = Vec::new();
        for (integer, &slot) in self.by_integer.iter().enumerate().filter(|&(_, &slot)| slot > 0) {
            names[slot as usize - 1] = integer.to_string();
            order.push(slot - 1);
        }
        let large_integers: Option<Vec<_>> =
            self.by_text.iter().map(|(name, &index)| Some((parse_canonical_integer(name)?, index))).collect();
        for (name, index) in self.by_text {
            names[index as usize] = name.into();
        }
        let extend_order = |large: Vec<(usize, u32)>| {
            order.extend(large.into_iter().sorted().map(|(_, index)| index));
            order
        };
        (names, large_integers.map(extend_order))
    }
}

/// Parses an integer without sign or leading zeros, so that `007` and `7` remain different names.
fn parse_canonical_integer(name: &str) -> Option<usize> {
    if name.starts_with(['0', '+']) && name != "0" { None } else { name.parse().ok() }
}

/// Returns a unique name for each `(label, identifier)`. Either may be empty.
///
/// A repeated label gets the identifier as a suffix and, if that repeats too, the position from 1.
pub(super) fn disambiguate_names(vertices: &[(String, String)]) -> Vec<String> {
    let find_duplicates = |names: &[String]| names.iter().duplicates().cloned().collect::<FxHashSet<_>>();
    let choose_name = |(position, (label, id)): (usize, &(String, String))| {
        [label, id].into_iter().find(|text| !text.is_empty()).cloned().unwrap_or_else(|| position.to_string())
    };
    let mut names = (1..).zip(vertices).map(choose_name).collect_vec();

    let duplicates = find_duplicates(&names);
    for (name, (_, id)) in names.iter_mut().zip(vertices) {
        if duplicates.contains(name) && !id.is_empty() && id != name {
            *name = format!("{name} ({id})");
        }
    }
    let duplicates = find_duplicates(&names);
    let mut used: FxHashSet<String> = names.iter().cloned().collect();
    for (position, name) in (1..).zip(&mut names).filter(|(_, name)| duplicates.contains(*name)) {
        while !used.insert(name.clone()) {
            *name = format!("{name} (#{position})");
        }
    }
    names
}

/// Describes a name that indicates a misread file: a tuple fragment, an operator, or an integer and its float.
pub(super) fn describe_malformed_name(names: &[String]) -> Option<String> {
    let is_fragment = |name: &&String| name.starts_with(['(', '[', '{']) && !name.contains([')', ']', '}']);
    if let Some(name) = names.iter().find(is_fragment) {
        return Some(format!("the name {} has an unclosed bracket; write one edge in each row", quote_excerpt(name)));
    }
    if let Some(name) = names.iter().find(|name| ["->", "--", "=>", "<->", "{}"].contains(&name.as_str())) {
        return Some(format!("{name} is not a vertex name; write all rows in the same notation"));
    }
    let integers: FxHashSet<&str> = names
        .iter()
        .filter_map(|name| name.strip_suffix(".0"))
        .filter(|stem| parse_canonical_integer(stem).is_some())
        .collect();
    let name = names.iter().find(|name| integers.contains(name.as_str()))?;
    Some(format!("{name} and {name}.0 are either one vertex or two; write all vertex numbers in the same way"))
}

/// Describes two names that are probably spellings of one name, if there are any.
pub(super) fn describe_similar_names(names: &[String]) -> Option<String> {
    let candidates = || names.iter().take(MAX_COMPARED_NAMES).filter(|name| name.len() > 1);
    let mut by_key = FxHashMap::default();
    let collision =
        candidates().find_map(|name| Some((by_key.insert(name.trim_end_matches('.').to_lowercase(), name)?, name)));
    if let Some((first, second)) = collision {
        return Some(format!("{} and {} are different vertices", quote_excerpt(first), quote_excerpt(second)));
    }
    let find_with = |range: RangeInclusive<char>| candidates().find(|name| name.contains(|c| range.contains(&c)));
    let (decomposed, precomposed) = (find_with('\u{300}'..='\u{36f}')?, find_with('À'..='ž')?);
    Some(format!(
        "{} and {} encode accents differently (NFD and NFC), so names that look equal may be different vertices",
        quote_excerpt(decomposed),
        quote_excerpt(precomposed)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disambiguate_names_returns_unique_names() {
        let vertices = [("A", "1"), ("A", "2"), ("B", "9"), ("B", "9"), ("", "7"), ("", ""), ("B (9) (#3)", "")];
        let names = disambiguate_names(&vertices.map(|(label, id)| (label.to_owned(), id.to_owned())));
        assert_eq!(names, ["A (1)", "A (2)", "B (9) (#3) (#3)", "B (9) (#4)", "7", "6", "B (9) (#3)"]);
    }
}
