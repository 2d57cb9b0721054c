//! Writes a reduction as DIMACS CNF, WCNF, iCNF or OPB.
//!
//! A header needs exact counts, so the reduction is encoded twice, first into a counter. In return, memory use does
//! not grow with the formula.

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;

use super::opb_writer::LinearSum;
use super::push_clause;
use crate::formula::{ClauseSink, Encoder, FormulaSize, Lit, OptionUsage, Style, Var};
use crate::{LinearObjective, ObjectiveSpec, Reduction, Rules, Stop, Value, encode_with_bound};

/// The size of an output block, in bytes: the capacity of a pipe on Linux.
const BLOCK_SIZE: usize = 1 << 16;
/// The limits on one comment line, because some parsers have short line buffers.
const PROJECTION_VARIABLES_PER_LINE: usize = 20;
const MAX_COMMENT_CHARACTERS: usize = 200;
/// The number of clauses between two calls of the limit check.
const POLL_INTERVAL_CLAUSES: u64 = 1024;

/// A file format for formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// DIMACS CNF.
    #[default]
    Cnf,
    /// Weighted CNF, in the 2022 format of the MaxSAT Evaluation.
    Wcnf,
    /// Linear constraints, in the format of the Pseudo-Boolean Competition.
    Opb,
    /// Incremental CNF: a formula followed by cubes.
    Icnf,
}

impl Format {
    /// The format's name, which is also its file extension.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cnf => "cnf",
            Self::Wcnf => "wcnf",
            Self::Opb => "opb",
            Self::Icnf => "icnf",
        }
    }
}

/// A formula that can be measured and written.
pub struct Export<'a, S> {
    /// The instance.
    pub rules: &'a dyn Rules<Solution = S>,
    /// Its reduction, which must not be lazy.
    pub reduction: &'a dyn Reduction<Solution = S>,
    /// The encoding options.
    pub style: Style,
    /// The file format.
    pub format: Format,
    /// The start of the first comment. With `None`, no comment is written.
    pub title: Option<&'a str>,
    measurement: OnceLock<Measurement>,
}

/// The result of the counting pass.
#[derive(Clone, Copy)]
struct Measurement {
    size: FormulaSize,
    option_usage: OptionUsage,
    /// The `intsize` of the OPB constraints.
    max_bits: u32,
}

impl<'a, S: Clone + Send + Sync + 'static> Export<'a, S> {
    /// An export of `reduction`, which encodes `rules`.
    pub fn new(
        rules: &'a dyn Rules<Solution = S>,
        reduction: &'a dyn Reduction<Solution = S>,
        style: Style,
        format: Format,
        title: Option<&'a str>,
    ) -> Self {
        Self { rules, reduction, style, format, title, measurement: OnceLock::new() }
    }

    /// Counts the variables and constraints. It calls `check_limits` periodically.
    pub fn measure_size(&self, check_limits: &mut dyn FnMut() -> Result<(), Stop>) -> Result<FormulaSize, Stop> {
        self.measure(check_limits).map(|measurement| measurement.size)
    }

    fn measure(&self, check_limits: &mut dyn FnMut() -> Result<(), Stop>) -> Result<Measurement, Stop> {
        if let Some(&measurement) = self.measurement.get() {
            return Ok(measurement);
        }
        let mut counter = Counter { is_opb: self.format == Format::Opb, clause_count: 0, max_bits: 1, check_limits };
        let (size, option_usage) = self.run_encoder(&mut counter)?;
        Ok(*self.measurement.get_or_init(|| Measurement { size, option_usage, max_bits: counter.max_bits }))
    }

    /// Writes the formula to `output`, in blocks. `size` is the result of [`Export::measure_size`].
    pub fn write(&self, size: FormulaSize, output: &mut dyn FnMut(&[u8]) -> Result<(), Stop>) -> Result<(), Stop> {
        let Measurement { option_usage, max_bits, .. } = self.measure(&mut || Ok(()))?;
        let mut writer = Writer { format: self.format, text: Vec::with_capacity(2 * BLOCK_SIZE), output };
        let spec = self.rules.objective_spec().filter(|spec| spec.bound.is_none());
        let objective = spec.and(self.reduction.linear_objective()).unwrap_or_default();
        let opb_objective = (self.format == Format::Opb && !objective.terms.is_empty())
            .then(|| LinearSum::new(objective.terms.iter().copied(), 1));
        let FormulaSize { variables, clauses, .. } = size;
        if self.format == Format::Opb {
            let bits = opb_objective.as_ref().map_or(0, |sum| sum.count_bits(sum.constant())).max(max_bits);
            let variables = variables.max(1);
            writer.write_line(format_args!(
                "* #variable= {variables} #constraint= {clauses} #equal= 0 intsize= {bits}"
            ))?;
        }
        if let Some(title) = self.title {
            writer.write_comment(sanitize_comment(&self.describe_options(title, option_usage)))?;
            if let Some(spec) = spec.filter(|_| !objective.terms.is_empty()) {
                let omitted_constant = opb_objective.as_ref().map_or(0, LinearSum::constant);
                writer.write_comment(describe_objective(spec, &objective, omitted_constant))?;
            }
            self.write_variable_comments(&mut writer)?;
        }
        match (self.format, opb_objective) {
            (Format::Cnf, _) => writer.write_line(format_args!("p cnf {variables} {clauses}"))?,
            (Format::Icnf, _) => writer.write_line("p inccnf")?,
            (_, Some(sum)) => sum.push_objective(&mut writer.text),
            (_, None) => {}
        }
        self.encode(&mut writer)?;
        if self.format == Format::Wcnf {
            for (lit, weight) in objective.terms.into_iter().filter(|&(_, weight)| weight > 0) {
                writer.write_line(format_args!("{weight} {} 0", (!lit).to_dimacs()))?;
            }
        }
        (writer.output)(&writer.text)
    }

    /// Sends the clauses to `sink`.
    pub fn encode(&self, sink: &mut dyn ClauseSink) -> Result<FormulaSize, Stop> {
        self.run_encoder(sink).map(|(size, _)| size)
    }

    fn run_encoder(&self, sink: &mut dyn ClauseSink) -> Result<(FormulaSize, OptionUsage), Stop> {
        let mut encoder = Encoder::new(sink, self.reduction.variables().len(), self.style);
        encode_with_bound(self.reduction, self.rules.objective_spec(), &mut encoder)?;
        Ok((encoder.size(), encoder.option_usage()))
    }

    /// Appends to `title` the options that shaped the clauses. OPB keeps constraints unencoded.
    fn describe_options(&self, title: &str, usage: OptionUsage) -> String {
        let mut description = title.to_owned();
        if usage.amo && self.format != Format::Opb {
            description.extend([", at-most-one ", self.style.amo.map_or("by size", |amo| amo.name())]);
        }
        if usage.card && self.format != Format::Opb {
            description.extend([", cardinality ", self.style.card.name()]);
        }
        description
    }

    fn write_variable_comments(&self, writer: &mut Writer) -> Result<(), Stop> {
        let variables = self.reduction.variables();
        for index in 0..variables.len() {
            let Some(atom) = variables.get_atom(Var::new(index)) else { continue };
            let name = sanitize_comment(&self.rules.format_variable_name(atom)).replace(' ', "_");
            writer.write_comment(format_args!("varname {} {name}", index + 1))?;
        }
        if self.format == Format::Cnf {
            let projection: Vec<Lit> = self.reduction.projection_variables().iter().map(|var| var.lit(true)).collect();
            for lits in projection.chunks(PROJECTION_VARIABLES_PER_LINE).chain(projection.is_empty().then_some(&[][..]))
            {
                writer.text.extend(b"c p show ");
                writer.add_clause(lits)?;
            }
            for comment in self.rules.literal_weights().into_iter().flat_map(|weights| weights.to_comments()) {
                writer.write_comment(comment)?;
            }
        }
        Ok(())
    }
}

/// The objective as a function of the cost that a solver reports, which lacks `omitted_constant`.
fn describe_objective(spec: ObjectiveSpec, objective: &LinearObjective, omitted_constant: Value) -> String {
    let offset = spec.to_decimal(objective.offset + spec.sense.sign() * omitted_constant);
    format!("{} = {offset} + {} * cost", spec.measure, spec.to_decimal(spec.sense.sign()))
}

/// Makes `text` safe for one comment line. CaDiCaL would parse `--word` in a comment as an option.
fn sanitize_comment(text: &str) -> String {
    let characters = text.chars().take(MAX_COMMENT_CHARACTERS);
    let mut text: String = characters.map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }).collect();
    while text.contains("--") {
        text = text.replace("--", "-");
    }
    text
}

/// The sink of the counting pass. The encoder does the counting.
struct Counter<'a> {
    is_opb: bool,
    clause_count: u64,
    max_bits: u32,
    check_limits: &'a mut dyn FnMut() -> Result<(), Stop>,
}

impl Counter<'_> {
    fn poll(&mut self) -> Result<(), Stop> {
        self.clause_count += 1;
        if self.clause_count.is_multiple_of(POLL_INTERVAL_CLAUSES) { (self.check_limits)() } else { Ok(()) }
    }
}

impl ClauseSink for Counter<'_> {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        if self.is_opb {
            self.max_bits = self.max_bits.max(LinearSum::new(lits.iter().map(|&lit| (lit, 1)), 1).count_bits(1));
        }
        self.poll()
    }

    fn add_linear(&mut self, terms: &mut dyn Iterator<Item = (Lit, u64)>, bound: Value) -> Result<bool, Stop> {
        if self.is_opb {
            self.max_bits = self.max_bits.max(LinearSum::new(terms, -1).count_bits(-bound));
        }
        self.poll().map(|()| self.is_opb)
    }
}

struct Writer<'a> {
    format: Format,
    text: Vec<u8>,
    output: &'a mut dyn FnMut(&[u8]) -> Result<(), Stop>,
}

impl Writer<'_> {
    fn write_comment(&mut self, comment: impl Display) -> Result<(), Stop> {
        self.text.extend(if self.format == Format::Opb { b"* " } else { b"c " });
        self.write_line(comment)
    }

    fn write_line(&mut self, line: impl Display) -> Result<(), Stop> {
        writeln!(self.text, "{line}").expect("writing to a vector cannot fail");
        self.flush_if_full()
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<(), Stop> {
        if self.text.len() >= BLOCK_SIZE {
            (self.output)(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }
}

impl ClauseSink for Writer<'_> {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        match self.format {
            Format::Cnf | Format::Icnf => push_clause(&mut self.text, lits),
            Format::Wcnf => {
                self.text.extend(b"h ");
                push_clause(&mut self.text, lits);
            }
            Format::Opb => LinearSum::new(lits.iter().map(|&lit| (lit, 1)), 1).push_constraint(1, &mut self.text),
        }
        self.flush_if_full()
    }

    fn add_linear(&mut self, terms: &mut dyn Iterator<Item = (Lit, u64)>, bound: Value) -> Result<bool, Stop> {
        if self.format != Format::Opb {
            return Ok(false);
        }
        LinearSum::new(terms, -1).push_constraint(-bound, &mut self.text);
        self.flush_if_full().map(|()| true)
    }
}
