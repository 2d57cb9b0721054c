//! Parses a table with one point in each row.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{check_city_count, make_default_names};
use crate::Stop;
use crate::input::{InputSummary, NumberColumn, Row, Table, is_number, normalize_heading, quote_excerpt};
use crate::problems::tsp::{Distances, Metric, Tsp};

/// The number of significant digits of the longest side of the bounding box, in distance units.
const EXTENT_DIGITS: i32 = 9;
/// The maximum number of decimal places of a distance.
const MAX_SCALE: i32 = 30;

/// In order of preference.
const NAME_HEADINGS: &[&str] =
    &["name", "city", "town", "place", "label", "location", "customer", "stop", "id", "node", "point"];
const AGGREGATE_LABELS: &[&str] = &["total", "totals", "grandtotal", "subtotal", "sum", "average", "mean"];
const EDGE_HEADINGS: &[&str] = &["from", "to", "source", "target", "origin", "destination", "distance", "weight"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    X,
    Y,
    Z,
    Longitude,
    Latitude,
}

/// The axis that a heading such as `x`, `YCOORD.`, `pos_z` or `stop_lat` names.
fn parse_axis(heading: &str) -> Option<Axis> {
    let normalized = normalize_heading(heading);
    let stem =
        ["coordinate", "coord", "position", "pos"].iter().fold(normalized, |stem, affix| stem.replace(affix, ""));
    let lowercase = heading.to_lowercase();
    let words = lowercase.split(|c: char| !c.is_alphanumeric());
    [&*stem].into_iter().chain(words).find_map(|word| match word {
        "x" | "easting" => Some(Axis::X),
        "y" | "northing" => Some(Axis::Y),
        "z" => Some(Axis::Z),
        "lon" | "lng" | "long" | "longitud" | "längengrad" => Some(Axis::Longitude),
        "lat" | "latitud" | "breitengrad" => Some(Axis::Latitude),
        _ if word.contains("longitude") => Some(Axis::Longitude),
        _ if word.contains("latitude") => Some(Axis::Latitude),
        _ => None,
    })
}

pub(super) fn is_coordinate_heading(heading: &str) -> bool {
    parse_axis(heading).is_some()
}

/// The rank in [`NAME_HEADINGS`] of a heading such as `city` or `CityId`.
fn rank_name_heading(heading: &str) -> Option<usize> {
    let normalized = normalize_heading(heading);
    let is_match = |name: &&str| {
        normalized == *name || normalized.strip_suffix(name).is_some_and(|prefix| NAME_HEADINGS.contains(&prefix))
    };
    NAME_HEADINGS.iter().position(is_match)
}

struct PointColumns {
    name: Option<usize>,
    coordinates: Vec<usize>,
}

pub(super) fn parse_points(mut table: Table, selectors: &[String]) -> Result<(Tsp, InputSummary), Stop> {
    let is_edge_heading = |cell: &str| EDGE_HEADINGS.contains(&&*normalize_heading(cell));
    table.detect_header(selectors, |cell| {
        is_coordinate_heading(cell) || rank_name_heading(cell).is_some() || is_edge_heading(cell)
    })?;
    table.join_name_words();
    table.check_comments()?;
    let input = table.input;
    if check_city_count(table.row_count())? == 0 {
        return Err(input.error("no cities found"));
    }
    let PointColumns { name, coordinates: mut columns } =
        if selectors.is_empty() { infer_columns(&table)? } else { select_columns(&table, selectors)? };
    let has_axis_headings = table.header().is_some_and(|header| header.cells().any(is_coordinate_heading));
    if selectors.iter().any(|selector| !is_number(selector)) || selectors.is_empty() && has_axis_headings {
        table.check_alignment()?;
    } else if !selectors.is_empty() {
        table.check_width(table.header().map_or(usize::MAX, Row::len))?;
    }
    let get_axis = |column: usize| table.header().and_then(|header| parse_axis(header.cell(column)));
    let is_geographic =
        columns.iter().any(|&column| matches!(get_axis(column), Some(Axis::Longitude | Axis::Latitude)));
    if is_geographic {
        columns.sort_by_key(|&column| get_axis(column) == Some(Axis::Latitude));
        if !columns.iter().map(|&column| get_axis(column)).eq([Some(Axis::Longitude), Some(Axis::Latitude)]) {
            return Err(ambiguity_error(&table, "expected exactly one latitude and one longitude column"));
        }
    }

    let is_aggregate = |row: &Row| {
        [0].into_iter().chain(name).any(|column| AGGREGATE_LABELS.contains(&&*normalize_heading(row.cell(column))))
    };
    if let Some(row) = table.rows().find(is_aggregate).filter(|_| selectors.is_empty()) {
        let error = input.error_at(row.line, "the row is either a city or a total; delete it if it is a total");
        return Err(error.with_hint("columns", "[NAME,]X,Y[,Z] if it is a city"));
    }

    let mut coordinates = NumberColumn::new(input, "coordinate");
    for (row, &column) in table.rows().cartesian_product(&columns) {
        coordinates.push(row.cell(column), row.line)?;
    }
    let to_point = |values: &[f64]| [values[0], values[1], values.get(2).copied().unwrap_or(0.0)];
    let points = coordinates.into_floats()?.chunks(columns.len()).map(to_point).collect_vec();
    let names =
        name.map_or_else(|| Ok(make_default_names(points.len())), |column| collect_names(&table, column, &points))?;
    let mut tsp = if is_geographic {
        build_geographic(&table, names, &points)?
    } else {
        build_euclidean(&table, names, &points)?
    };
    tsp.positions = Some(points.iter().map(|&[x, y, _]| [x, y]).collect());
    let summary = InputSummary::new("points")
        .with_columns(name.into_iter().chain(columns).map(|column| table.describe_column(column)))
        .with_property("metric", if is_geographic { "great-circle km" } else { "euclidean" });
    Ok((tsp, summary))
}

fn ambiguity_error(table: &Table, cause: impl Into<String>) -> Stop {
    let line = table.header().or(table.row(0)).map_or(0, |row| row.line);
    table.input.error_at(line, cause).with_hint("columns", "[NAME,]X,Y[,Z]")
}

fn select_columns(table: &Table, selectors: &[String]) -> Result<PointColumns, Stop> {
    let (name, coordinates) = match selectors {
        [_, _] => (None, selectors),
        [x, _, _] if parse_axis(x) == Some(Axis::X) => (None, selectors),
        [name, coordinates @ ..] if (2..=3).contains(&coordinates.len()) => {
            (Some(name).filter(|name| !name.is_empty()), coordinates)
        }
        _ => return Err(Stop::usage("the option columns takes X,Y or NAME,X,Y or NAME,X,Y,Z")),
    };
    Ok(PointColumns {
        name: name.map(|name| table.select_column(name)).transpose()?,
        coordinates: coordinates.iter().map(|selector| table.select_column(selector)).try_collect()?,
    })
}

/// The columns according to the header, or else to the number and the types of the cells.
fn infer_columns(table: &Table) -> Result<PointColumns, Stop> {
    let has_text_names = table.rows().any(|row| !is_number(row.cell(0)));
    let is_numbered = table.find_numbering(0).is_some_and(|start| start <= 1);
    let mut has_name_heading = false;
    if let Some(header) = table.header() {
        let mut axes =
            header.cells().enumerate().filter_map(|(column, cell)| Some((parse_axis(cell)?, column))).collect_vec();
        axes.sort_by_key(|&(axis, _)| axis as u8);
        let (axes, coordinates): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        let name_columns =
            header.cells().enumerate().filter_map(|(column, cell)| Some((rank_name_heading(cell)?, column)));
        let first_column = Some(0).filter(|first| !coordinates.contains(first) && (has_text_names || is_numbered));
        let name = name_columns.min().map(|(_, column)| column).or(first_column);
        match axes[..] {
            [Axis::X, Axis::Y] | [Axis::X, Axis::Y, Axis::Z] | [Axis::Longitude, Axis::Latitude] => {
                return Ok(PointColumns { name, coordinates });
            }
            [] if !header.find_headings(EDGE_HEADINGS).is_empty() => {
                return Err(ambiguity_error(table, "unsupported edge list: write the distances as a matrix"));
            }
            // pandas' default header.
            [] if header.has_number() && header.len() == 3 => has_name_heading = true,
            [] if table.rows().all(|row| row.len() == 2) => {}
            _ => {
                return Err(ambiguity_error(table, "expected one set of headings: x and y, or latitude and longitude"));
            }
        }
    }
    let width = table.row(0).map_or(0, Row::len);
    // In `1 2 10`, `2 3 10`, `3 1 10`, the second column may name the other ends of edges.
    let may_be_edges =
        || table.find_numbering(1) == table.find_numbering(0) && table.rows().all(|row| row.cell(0) != row.cell(1));
    let name = match width {
        2 => None,
        3 | 4 if has_text_names => Some(0),
        3 if has_name_heading || is_numbered && !may_be_edges() => Some(0),
        3 => return Err(ambiguity_error(table, "three numbers are either NAME X Y, X Y Z or an edge; add a header")),
        4 => {
            return Err(ambiguity_error(table, "the fourth number is either a coordinate or other data; add a header"));
        }
        _ => {
            return Err(ambiguity_error(
                table,
                "expected points (X Y or NAME X Y), or a square matrix with a constant diagonal",
            ));
        }
    };
    table.check_width(width)?;
    Ok(PointColumns { name, coordinates: (name.iter().len()..width).collect() })
}

/// The distinct names of the cities. A repeated name gets a suffix, as in `Newton (2)`.
fn collect_names(table: &Table, column: usize, points: &[[f64; 3]]) -> Result<Vec<String>, Stop> {
    let reserved: HashSet<_> = table.rows().map(|row| row.cell(column)).collect();
    let (mut last_suffixes, mut cities) = (HashMap::new(), HashSet::new());
    let mut names = Vec::with_capacity(points.len());
    for (row, point) in table.rows().zip(points) {
        let name = row.cell(column);
        if name.is_empty() {
            return Err(table.input.error_at(row.line, "missing city name"));
        } else if !cities.insert((name, point.map(f64::to_bits))) {
            return Err(table.input.error_at(row.line, format!("duplicate row for city {}", quote_excerpt(name))));
        }
        let suffix: &mut usize = last_suffixes.entry(name).or_default();
        *suffix += 1;
        while *suffix > 1 && reserved.contains(&*format!("{name} ({suffix})")) {
            *suffix += 1;
        }
        names.push(if *suffix == 1 { name.to_owned() } else { format!("{name} ({suffix})") });
    }
    if last_suffixes.len() < names.len() {
        table
            .input
            .warn(format!("{} cities repeat a name, and get a suffix such as (2)", names.len() - last_suffixes.len()));
    }
    Ok(names)
}

fn build_geographic(table: &Table, names: Vec<String>, points: &[[f64; 3]]) -> Result<Tsp, Stop> {
    let is_invalid = |[longitude, latitude, _]: &[f64; 3]| longitude.abs() > 360.0 || latitude.abs() > 90.0;
    if let Some((row, [longitude, latitude, _])) = table.rows().zip(points).find(|(_, point)| is_invalid(point)) {
        let cause =
            format!("latitude {latitude} or longitude {longitude} is out of range; name planar coordinates x and y");
        return Err(table.input.error_at(row.line, cause));
    }
    let mut tsp = Tsp::new(names, Distances::Points(Metric::GreatCircle, points.to_vec()));
    tsp.scale = Metric::GREAT_CIRCLE_SCALE;
    Ok(tsp)
}

/// The instance whose unit is the power of ten that gives the points' extent [`EXTENT_DIGITS`] digits.
fn build_euclidean(table: &Table, names: Vec<String>, points: &[[f64; 3]]) -> Result<Tsp, Stop> {
    let bounds =
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).minmax().into_option().unwrap_or_default());
    let extent = bounds.iter().map(|(low, high)| high - low).fold(0.0, f64::max);
    if 10.0 * extent > Tsp::MAX_DISTANCE as f64 {
        return Err(table.input.error(format!("the points' extent {extent:e} exceeds the limit of 1e11")));
    }
    let scale = if extent > 0.0 { (EXTENT_DIGITS - 1 - extent.log10().floor() as i32).clamp(0, MAX_SCALE) } else { 0 };
    let to_units = |point: &[f64; 3]| [0, 1, 2].map(|axis| (point[axis] - bounds[axis].0) * 10f64.powi(scale));
    let mut tsp = Tsp::new(names, Distances::Points(Metric::Euclidean, points.iter().map(to_units).collect()));
    tsp.scale = scale as u32;
    Ok(tsp)
}
