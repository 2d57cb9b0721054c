//! Parses TSPLIB's symmetric and asymmetric instances (Reinelt, 1995).

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::matrix::{MatrixCell, build_matrix};
use super::{check_city_count, make_default_names};
use crate::Stop;
use crate::input::{Input, InputSummary, NumberColumn, is_comment, quote_excerpt};
use crate::problems::tsp::{Distances, Metric, Tsp};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "NAME", "TYPE", "COMMENT", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "EDGE_DATA_FORMAT",
    "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE",
];
const NODE_SECTION: &str = "NODE_COORD_SECTION";
const WEIGHT_SECTION: &str = "EDGE_WEIGHT_SECTION";
const DISPLAY_SECTION: &str = "DISPLAY_DATA_SECTION";
const SECTIONS: &[&str] =
    &[NODE_SECTION, WEIGHT_SECTION, DISPLAY_SECTION, "FIXED_EDGES_SECTION", "FIXED_EDGES", "TOUR_SECTION"];
/// Larger coordinates could give a distance above [`Tsp::MAX_DISTANCE`].
const MAX_COORDINATE: f64 = 1e11;
/// The `XRAY` metrics multiply the differences of angles by 100.
const MAX_ANGLE: f64 = MAX_COORDINATE / 100.0;

/// Whether the first line that is not empty or a comment is a TSPLIB specification line.
pub(super) fn is_tsplib(text: &str) -> bool {
    text.lines().map(str::trim).find(|line| !line.is_empty() && !is_comment(line)).is_some_and(|line| {
        // The header of a point table may start with "name" too.
        let (keyword, value) = split_keyword(line);
        KEYWORDS.contains(&&*keyword) && (line.contains(':') || !value.contains(char::is_whitespace))
    })
}

/// A line's keyword in upper case, and its value.
fn split_keyword(line: &str) -> (String, &str) {
    let (keyword, value) = line.split_once([':', ' ', '\t']).unwrap_or((line, ""));
    (keyword.to_uppercase(), value.trim_start_matches([':', ' ', '\t']))
}

/// A line or a word, with its line number.
type Token<'a> = (u64, &'a str);

/// The lines under each keyword. The first is the rest of the keyword's own line.
struct TsplibFile<'a> {
    input: &'a Input,
    entries: HashMap<&'static str, Vec<Token<'a>>>,
}

pub(super) fn parse_tsplib(input: &Input, text: &str) -> Result<(Tsp, InputSummary), Stop> {
    let file = TsplibFile::split_entries(input, text)?;
    let directed = match file.get_value("TYPE").as_deref() {
        None | Some("TSP") => false,
        Some("ATSP") => true,
        Some(other) => {
            return Err(file.error("TYPE", format!("unsupported TYPE {}: expected TSP or ATSP", quote_excerpt(other))));
        }
    };
    let dimension = file.require_value("DIMENSION")?.parse().ok().filter(|&dimension| dimension > 0);
    let city_count =
        check_city_count(dimension.ok_or_else(|| file.error("DIMENSION", "DIMENSION must be a positive integer"))?)?;
    let weight_type = file.require_value("EDGE_WEIGHT_TYPE")?;
    let mut tsp = if weight_type == "EXPLICIT" {
        file.parse_explicit(city_count, directed)?
    } else {
        file.parse_geometric(city_count, &weight_type)?
    };
    tsp.fixed_edges = file.parse_fixed_edges(&tsp.names)?;
    if directed && tsp.is_symmetric() && !tsp.fixed_edges.is_empty() {
        return Err(file.error("TYPE", "fixed edges of TYPE ATSP require EDGE_WEIGHT_TYPE EXPLICIT"));
    }
    let summary = InputSummary::new("tsplib")
        .with_property("metric", weight_type)
        .with_size("fixed_edges", tsp.fixed_edges.len());
    Ok((tsp, summary))
}

/// The metric of a weight type, and its number of coordinates.
fn parse_metric(weight_type: &str) -> Option<(Metric, usize)> {
    let metric = match weight_type {
        "EUC_2D" | "EUC_3D" => Metric::Euclidean,
        "MAN_2D" | "MAN_3D" => Metric::Manhattan,
        "MAX_2D" | "MAX_3D" => Metric::Maximum,
        "CEIL_2D" => Metric::Ceiling,
        "ATT" => Metric::Att,
        "GEO" => Metric::Geographic,
        "XRAY1" | "XRAY2" => Metric::Xray { has_motor_speeds: weight_type == "XRAY2" },
        _ => return None,
    };
    Some((metric, if weight_type.ends_with("3D") || weight_type.starts_with("XRAY") { 3 } else { 2 }))
}

impl<'a> TsplibFile<'a> {
    fn split_entries(input: &'a Input, text: &'a str) -> Result<Self, Stop> {
        let mut entries: HashMap<_, Vec<Token>> = HashMap::new();
        let (mut section, mut has_ended) = (None, false);
        // `\x1a` is the end-of-file character of DOS.
        let lines = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !matches!(*line, "" | "\x1a") && !is_comment(line));
        for (number, line) in lines {
            if line.eq_ignore_ascii_case("EOF") {
                has_ended = true;
            } else if has_ended {
                return Err(input.error_at(number, "text after EOF: a file holds one instance"));
            } else if line.starts_with(char::is_alphabetic) {
                let (word, value) = split_keyword(line);
                let keyword = KEYWORDS.iter().chain(SECTIONS).find(|keyword| **keyword == word);
                let &keyword = keyword
                    .ok_or_else(|| input.error_at(number, format!("unsupported keyword {}", quote_excerpt(&word))))?;
                section = SECTIONS.contains(&keyword).then_some(keyword);
                if entries.insert(keyword, vec![(number, value)]).is_some() && keyword != "COMMENT" {
                    return Err(input.error_at(number, format!("duplicate keyword {keyword}")));
                }
            } else {
                let section = section
                    .ok_or_else(|| input.error_at(number, format!("data outside a section such as {NODE_SECTION}")))?;
                entries.entry(section).or_default().push((number, line));
            }
        }
        Ok(Self { input, entries })
    }

    /// The non-empty lines under `keyword`.
    fn lines(&self, keyword: &str) -> impl Iterator<Item = Token<'a>> + Clone + use<'_, 'a> {
        self.entries.get(keyword).into_iter().flatten().copied().filter(|(_, line)| !line.is_empty())
    }

    fn words(&self, keyword: &str) -> impl Iterator<Item = Token<'a>> + Clone + use<'_, 'a> {
        self.lines(keyword).flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)))
    }

    /// The first word after `keyword`, in upper case.
    fn get_value(&self, keyword: &str) -> Option<String> {
        self.words(keyword).next().map(|(_, word)| word.to_uppercase())
    }

    fn require_value(&self, keyword: &str) -> Result<String, Stop> {
        self.get_value(keyword).ok_or_else(|| self.error(keyword, format!("{keyword} is missing")))
    }

    fn error(&self, keyword: &str, cause: impl Into<String>) -> Stop {
        self.input.error_at(self.entries.get(keyword).map_or(0, |lines| lines[0].0), cause)
    }

    fn check_count(&self, section: &str, unit: &str, actual: usize, expected: usize) -> Result<(), Stop> {
        if actual == expected {
            return Ok(());
        }
        self.require_value(section)?;
        Err(self.error(section, format!("{section} has {actual} {unit}, but DIMENSION requires {expected}")))
    }

    fn parse_city_number(&self, (line, word): Token) -> Result<u64, Stop> {
        word.parse().map_err(|_| self.input.error_at(line, format!("invalid city number {}", quote_excerpt(word))))
    }

    fn parse_geometric(&self, city_count: usize, weight_type: &str) -> Result<Tsp, Stop> {
        let (metric, dimension) = parse_metric(weight_type).ok_or_else(|| {
            self.error("EDGE_WEIGHT_TYPE", format!("unsupported EDGE_WEIGHT_TYPE {}", quote_excerpt(weight_type)))
        })?;
        if self.get_value(WEIGHT_SECTION).is_some() {
            return Err(self.error(WEIGHT_SECTION, format!("{WEIGHT_SECTION} requires EDGE_WEIGHT_TYPE EXPLICIT")));
        }
        let max_coordinate = if matches!(metric, Metric::Xray { .. }) { MAX_ANGLE } else { MAX_COORDINATE };
        let (names, points) = self.parse_points(NODE_SECTION, city_count, dimension, max_coordinate)?;
        let positions =
            points.iter().map(|&[x, y, _]| if metric == Metric::Geographic { [y, x] } else { [x, y] }).collect();
        let mut tsp = Tsp::new(names, Distances::Points(metric, points));
        tsp.positions = Some(positions);
        Ok(tsp)
    }

    /// The cities' numbers as they are spelled, and their coordinates, sorted by number.
    fn parse_points(
        &self,
        section: &str,
        city_count: usize,
        dimension: usize,
        max_coordinate: f64,
    ) -> Result<(Vec<String>, Vec<[f64; 3]>), Stop> {
        let (mut cities, mut coordinates) = (Vec::new(), NumberColumn::new(self.input, "coordinate"));
        for (line, text) in self.lines(section) {
            let words = text.split_whitespace().collect_vec();
            if words.len() != 1 + dimension {
                return Err(self.input.error_at(line, format!("expected a city number and {dimension} coordinates")));
            }
            cities.push((self.parse_city_number((line, words[0]))?, line, words[0], [0.0; 3]));
            words[1..].iter().try_for_each(|word| coordinates.push(word, line).map(drop))?;
        }
        self.check_count(section, "cities", cities.len(), city_count)?;
        for ((_, line, _, point), values) in cities.iter_mut().zip(coordinates.into_floats()?.chunks(dimension)) {
            if values.iter().any(|value| value.abs() > max_coordinate) {
                return Err(self
                    .input
                    .error_at(*line, format!("a coordinate exceeds the limit of {max_coordinate:e}")));
            }
            point[..dimension].copy_from_slice(values);
        }
        cities.sort_by_key(|&(number, ..)| number);
        match cities.iter().tuple_windows().find(|(first, second)| first.0 == second.0) {
            Some((_, &(number, line, ..))) => Err(self.input.error_at(line, format!("duplicate city {number}"))),
            None => Ok(cities.into_iter().map(|(_, _, name, point)| (name.to_owned(), point)).unzip()),
        }
    }

    fn parse_explicit(&self, city_count: usize, directed: bool) -> Result<Tsp, Stop> {
        let format = self.require_value("EDGE_WEIGHT_FORMAT")?;
        // The columns of one triangle are the rows of the other.
        let get_columns: fn(usize, usize) -> Range<usize> = match &*format {
            "FULL_MATRIX" => |_, size| 0..size,
            "UPPER_ROW" | "LOWER_COL" => |row, size| row + 1..size,
            "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |row, size| row..size,
            "LOWER_ROW" | "UPPER_COL" => |row, _| 0..row,
            "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |row, _| 0..row + 1,
            _ => {
                return Err(self.error(
                    "EDGE_WEIGHT_FORMAT",
                    format!("unsupported EDGE_WEIGHT_FORMAT {}", quote_excerpt(&format)),
                ));
            }
        };
        let expected = (0..city_count).map(|row| get_columns(row, city_count).len()).sum();
        self.check_count(WEIGHT_SECTION, "weights", self.words(WEIGHT_SECTION).count(), expected)?;
        let positions = (0..city_count).flat_map(|from| get_columns(from, city_count).map(move |to| (from, to)));
        let cells = positions.zip(self.words(WEIGHT_SECTION)).map(|((from, to), (line, text))| MatrixCell {
            from,
            to,
            line,
            text,
        });
        let is_full = format == "FULL_MATRIX";
        let (entries, scale) = build_matrix(self.input, city_count, cells.clone(), !is_full)?;
        let is_asymmetric = |&MatrixCell { from, to, .. }: &MatrixCell| {
            to < from && entries[from * city_count + to] != entries[to * city_count + from]
        };
        if is_full
            && !directed
            && let Some(MatrixCell { from, to, line, .. }) = cells.clone().find(is_asymmetric)
        {
            let cause =
                format!("the weights from {} to {} and back differ, which requires TYPE: ATSP", to + 1, from + 1);
            return Err(self.input.error_at(line, cause));
        }

        let mut tsp = Tsp::new(make_default_names(city_count), Distances::Matrix { entries, directed });
        tsp.scale = scale;
        if let Some(section) =
            [DISPLAY_SECTION, NODE_SECTION].into_iter().find(|section| self.entries.contains_key(section))
        {
            let is_3d =
                section == NODE_SECTION && self.get_value("NODE_COORD_TYPE").as_deref() == Some("THREED_COORDS");
            let (_, points) = self.parse_points(section, city_count, 2 + usize::from(is_3d), MAX_COORDINATE)?;
            tsp.positions = Some(points.iter().map(|&[x, y, _]| [x, y]).collect());
        }
        Ok(tsp)
    }

    fn parse_fixed_edges(&self, names: &[String]) -> Result<Vec<(usize, usize)>, Stop> {
        let mut words = self.words("FIXED_EDGES_SECTION").chain(self.words("FIXED_EDGES")).collect_vec();
        words.pop_if(|word| word.1 == "-1");
        let find_city = |word: Token| {
            let index = names.binary_search_by_key(&Some(self.parse_city_number(word)?), |name| name.parse().ok());
            index.map_err(|_| self.input.error_at(word.0, format!("unknown city {}", word.1)))
        };
        let parse_edge = |ends: &[Token]| match *ends {
            [from, to] if find_city(from)? != find_city(to)? => Ok((find_city(from)?, find_city(to)?)),
            _ => Err(self.input.error_at(ends[0].0, "a fixed edge requires two different cities")),
        };
        words.chunks(2).map(parse_edge).collect()
    }
}
