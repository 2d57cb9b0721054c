//! The options that several verbs share.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};

use super::declared::DeclaredArgs;
use super::{output, signals};
use crate::constraints::{AmoEncoding, CardinalityEncoding};
use crate::formula::{Format, Style};
use crate::job::EngineOptions;
use crate::{Engine, Limits, Settings, Shard};

/// A parser that selects one of `values` by name.
fn build_choice_parser<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    get_name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&value| get_name(value))).map(move |name| {
        *values.iter().find(|&&value| get_name(value).eq_ignore_ascii_case(&name)).expect("clap checked the name")
    })
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Encoding")]
pub(super) struct EncodingArgs {
    /// The problem's encoding; each problem's help lists its encodings
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The at-most-one encoding [default: pairwise for small groups, product for large ones]
    #[arg(long, value_name = "NAME", ignore_case = true,
          value_parser = build_choice_parser(&AmoEncoding::ALL, AmoEncoding::name))]
    pub amo: Option<AmoEncoding>,
    /// The cardinality encoding
    #[arg(long, value_name = "NAME", ignore_case = true, default_value = Style::default().card.name(),
          value_parser = build_choice_parser(&CardinalityEncoding::ALL, CardinalityEncoding::name))]
    pub card: CardinalityEncoding,
    /// Add symmetry-breaking clauses (ignored by count and list)
    #[arg(long)]
    pub break_symmetry: bool,
}

impl EncodingArgs {
    pub(super) fn to_settings(&self) -> Settings {
        let style = Style { amo: self.amo, card: self.card, break_symmetry: self.break_symmetry, ..Style::default() };
        Settings { encoding: self.encoding.clone(), style, ..Settings::default() }
    }
}

/// The options that determine the output of `encode`, which `decode` accepts too.
#[derive(Args)]
pub(super) struct ExportArgs {
    /// The file format; an objective needs wcnf or opb [default: by the output's extension, else cnf]
    #[arg(long, value_name = "NAME", ignore_case = true,
          value_parser = build_choice_parser(&[Format::Cnf, Format::Wcnf, Format::Opb], Format::name))]
    pub format: Option<Format>,
    /// Omit the comments: the title, the variable names and the projection
    #[arg(long)]
    pub no_comments: bool,
    #[command(flatten)]
    pub encoding: EncodingArgs,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitArgs {
    /// The wall-clock limit for each instance, including reading and encoding
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// The memory limit, such as 500M or 8G [default: the least of physical memory, cgroup limit and ulimit]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    pub max_memory: Option<u64>,
}

impl LimitArgs {
    /// Installs the signal handlers, and returns the limits of a run that starts now.
    pub(super) fn start_limits(&self) -> Result<Limits> {
        Ok(signals::install_handlers(self.max_memory)?.with_timeout(Instant::now(), self.timeout))
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Search")]
pub(super) struct SearchArgs {
    /// auto, varisat, cadical, cdcl, dpll, lookahead, walksat, backtrack, native, or exec:COMMAND for an external solver
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub engine: Engine,
    /// The maximum number of threads [default: the cores that the process may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Search only shard I of N; `reductio merge` combines the --json results
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    engine_options: DeclaredArgs<EngineOptions>,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub encoding: EncodingArgs,
}

impl SearchArgs {
    /// Warns of each engine option that cannot affect the engine.
    pub(super) fn warn_of_ignored_options(&self) {
        for name in self.engine_options.0.list_ignored_options(&self.engine) {
            let (flag, engine) = (name.replace('_', "-"), self.engine.name());
            output::print_diagnostic(&format!("warning: --{flag} has no effect on the engine {engine}"));
        }
    }

    pub(super) fn to_settings(&self) -> Settings {
        Settings {
            engine: self.engine.clone(),
            timeout: self.limits.timeout,
            threads: self.threads.map_or_else(Settings::available_threads, usize::from),
            seed: self.seed,
            shard: self.shard,
            engine_options: self.engine_options.0.clone(),
            ..self.encoding.to_settings()
        }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected seconds, such as 10 or 0.5")
}

fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let lowercase = text.to_ascii_lowercase();
    let size = lowercase.trim_end_matches('b').trim_end_matches('i');
    let (number, unit) = size.split_at(size.trim_end_matches(['k', 'm', 'g', 't']).len());
    let power = ["", "k", "m", "g", "t"].iter().position(|&prefix| prefix == unit);
    let bytes = number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024f64.powi(power as i32));
    let bytes = bytes.filter(|&bytes| bytes >= f64::from(1 << 20));
    bytes.map(|bytes| bytes as u64).ok_or("expected a size of at least 1M, such as 500M or 8G")
}
