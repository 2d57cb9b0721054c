//! Parses TSPLIB files, point tables and distance matrices. The grammars are in `docs/problems/tsp.md`.

mod generate;
mod matrix;
mod points;
mod tsplib;

use super::Tsp;
use crate::Stop;
use crate::input::{Input, Table};

/// The maximum number of cities.
const MAX_CITIES: usize = 200_000;

/// The instance in `input`. `selectors` is the option `columns`.
pub(super) fn read_instance(input: &Input, selectors: &[String]) -> Result<Tsp, Stop> {
    let reject_selectors = |format: &str| match selectors {
        [] => Ok(()),
        _ => Err(Stop::usage(format!("the option columns does not apply to {format}"))),
    };
    if let Some(family) = input.parse_built_in(generate::FAMILIES) {
        reject_selectors("a built-in input")?;
        return generate::generate_instance(&family, input);
    }
    let text = input.open_or_suggest(generate::FAMILIES)?.read_to_end()?;
    let (tsp, summary) = if tsplib::is_tsplib(&text) {
        reject_selectors("a TSPLIB file")?;
        tsplib::parse_tsplib(input, &text)?
    } else {
        let mut table = Table::parse(input, &text)?;
        let declared_count = take_city_count(&mut table);
        let layout = if selectors.is_empty() { matrix::detect_layout(&table)? } else { None };
        let parsed = match layout {
            Some(layout) => matrix::parse_matrix(&table, &layout)?,
            None => points::parse_points(table, selectors)?,
        };
        if let Some((line, count)) = declared_count.filter(|&(_, count)| count != parsed.0.city_count()) {
            return Err(
                input.error_at(line, format!("{count} cities are declared, but {} follow", parsed.0.city_count()))
            );
        }
        parsed
    };
    input.record_summary(summary.with_size("cities", tsp.city_count()).with_size("decimal_places", tsp.scale as usize));
    Ok(tsp)
}

/// Removes a first row that only states the number of cities. Returns its line and the number.
fn take_city_count(table: &mut Table) -> Option<(u64, usize)> {
    let row = table.row(0).filter(|row| row.len() == 1 && table.row_count() > 1)?;
    // A first row `0` starts a lower triangular matrix.
    let declared = (row.line, row.cell(0).parse().ok().filter(|&count| count > 0)?);
    table.skip_rows(1);
    Some(declared)
}

fn check_city_count(city_count: usize) -> Result<usize, Stop> {
    if city_count > MAX_CITIES {
        return Err(Stop::limit(format!("{city_count} cities exceed the limit of {MAX_CITIES}")));
    }
    Ok(city_count)
}

/// The names 1 to `city_count`.
fn make_default_names(city_count: usize) -> Vec<String> {
    (1..=city_count).map(|city| city.to_string()).collect()
}
