//! `encode --stats`: the size of the formula under each encoding.

use comfy_table::{CellAlignment, Table, presets};
use itertools::{Itertools, iproduct};

use super::output;
use super::target::Target;
use crate::constraints::{AmoEncoding, CardinalityEncoding};
use crate::formula::{Format, FormulaSize, Style};
use crate::problems::registry::DynProblem;
use crate::search::Purpose;
use crate::{ErrorKind, Limits, Settings, Stop};

/// The label of an option whose values all give the same size.
const ANY_VALUE: &str = "any";

struct SizeRow {
    encoding: &'static str,
    amo: &'static str,
    card: &'static str,
    size: FormulaSize,
}

/// Prints a row for each combination of the encoding options that `settings` leave unset.
pub(super) fn print_sizes(
    target: &Target,
    problem: &dyn DynProblem,
    format: Format,
    settings: &Settings,
    is_json: bool,
    limits: &Limits,
) -> Result<(), Stop> {
    let format = if problem.is_optimizing() && format == Format::Cnf { Format::Wcnf } else { format };
    let selected = [problem.select_encoding(settings, Purpose::Export)?];
    let encodings = if settings.encoding.is_some() { &selected } else { target.problem_type.encodings };
    let (mut rows, mut last_error) = (Vec::new(), None);
    for &encoding in encodings {
        match measure_encoding(problem, encoding, format, settings, limits) {
            Ok(encoding_rows) => rows.extend(encoding_rows),
            // A lazy encoding has no size, and another may exceed the size limit.
            Err(error) if matches!(error.error_kind(), Some(ErrorKind::Usage | ErrorKind::Limit)) => {
                last_error = Some(error);
            }
            Err(stop) => return Err(stop),
        }
    }
    match last_error {
        Some(error) if rows.is_empty() => Err(error),
        _ => output::print(&if is_json { format_json_lines(target, &rows) } else { format_table(&rows) }),
    }
}

fn measure_encoding(
    problem: &dyn DynProblem,
    encoding: &'static str,
    format: Format,
    settings: &Settings,
    limits: &Limits,
) -> Result<Vec<SizeRow>, Stop> {
    let measure_size = |style| {
        let (settings, mut size) = (Settings { encoding: Some(encoding.to_owned()), style, ..settings.clone() }, None);
        problem
            .with_export(format, &settings, None, &mut |export| export.measure_size(limits).map(|s| size = Some(s)))?;
        Ok::<_, Stop>(size.expect("a successful export calls its action"))
    };
    let select_variants = |is_fixed: bool, mut variants: Vec<(&'static str, Style)>| {
        if is_fixed {
            variants.retain(|&(_, style)| style == settings.style);
            return Ok::<_, Stop>(variants);
        }
        let sizes: Vec<FormulaSize> = variants.iter().map(|&(_, style)| measure_size(style)).try_collect()?;
        Ok(if sizes.iter().all_equal() { vec![(ANY_VALUE, settings.style)] } else { variants })
    };
    let style = settings.style;
    let amo_variants = AmoEncoding::ALL.map(|amo| (amo.name(), Style { amo: Some(amo), ..style }));
    let amo_variants = [("default", Style { amo: None, ..style })].into_iter().chain(amo_variants).collect();
    let card_variants = CardinalityEncoding::ALL.map(|card| (card.name(), Style { card, ..style })).into();
    let amo_variants = select_variants(style.amo.is_some(), amo_variants)?;
    let card_variants = select_variants(style.card != Style::default().card, card_variants)?;
    let build_row = |((amo, amo_style), (card, card_style)): ((_, Style), (_, Style))| {
        Ok(SizeRow { encoding, amo, card, size: measure_size(Style { card: card_style.card, ..amo_style })? })
    };
    iproduct!(amo_variants, card_variants).map(build_row).collect()
}

fn format_json_lines(target: &Target, rows: &[SizeRow]) -> String {
    let format_line = |SizeRow { encoding, amo, card, size }: &SizeRow| {
        let object = serde_json::json!({
            "problem": target.problem_type.name, "instance": target.format_instance_name(None),
            "encoding": encoding, "amo": amo, "card": card,
            "variables": size.variables, "clauses": size.clauses, "literals": size.literals,
        });
        format!("{object}\n")
    };
    rows.iter().map(format_line).collect()
}

fn format_table(rows: &[SizeRow]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["encoding", "amo", "card", "variables", "clauses", "literals"]);
    for SizeRow { encoding, amo, card, size } in rows {
        let numbers = [size.variables as u64, size.clauses, size.literals].map(|number| number.to_string());
        table.add_row([encoding, amo, card].map(ToString::to_string).into_iter().chain(numbers));
    }
    table.column_iter_mut().skip(3).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("{}\n", table.trim_fmt())
}
