//! The solvers that a command line selects: engines × encodings × varied options.

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use itertools::{Itertools, iproduct};

use super::engine_list::{EngineEntry, parse_engine_lists};
use crate::cli::declared::{add_arguments, apply_matches};
use crate::cli::options::SearchArgs;
use crate::cli::target::Target;
use crate::compare::Solver;
use crate::input::describe_unknown_name;
use crate::sat::SatEngine;
use crate::{Engine, Settings, Stop, Task};

/// Backtracking on the problem and on its formula, both CDCL solvers, and local search.
const DEFAULT_ENGINES: [Engine; 5] =
    [Engine::Backtrack, Engine::Dpll, Engine::Varisat, Engine::Cadical, Engine::Walksat];
/// The options that the campaign sets for each run.
const PER_RUN_OPTIONS: [&str; 5] = ["engine", "encoding", "seed", "timeout", "shard"];

#[derive(Args)]
pub(super) struct MatrixArgs {
    /// The engines, each as [ALIAS=]ENGINE [OPTIONS] [default: backtrack,dpll,varisat,cadical, and walksat for a decision problem]
    #[arg(long, value_name = "A,B,...", conflicts_with = "engine")]
    engines: Vec<String>,
    /// The encodings; each engine that searches a formula runs on each
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', conflicts_with = "encoding")]
    encodings: Vec<String>,
    /// Run with each value of an option (amo=pairwise,product), or without and with a flag (break-symmetry); may be repeated
    #[arg(long, value_name = "OPTION[=A,B,...]")]
    vary: Vec<String>,
}

pub(super) struct SolverMatrix {
    /// Each solver with its own command-line arguments.
    entries: Vec<(Solver, Vec<String>)>,
    /// The arguments of every run.
    pub shared_arguments: Vec<String>,
    /// Whether the user named the engines.
    pub has_explicit_engines: bool,
}

impl SolverMatrix {
    pub(super) fn new(matrix: &MatrixArgs, search: &SearchArgs, task: Task, target: &Target) -> Result<Self> {
        if search.shard.is_some() {
            return Err(Stop::usage("compare runs complete searches; use --shard with solve, count or list").into());
        }
        let parser = Command::new("compare").no_binary_name(true);
        let parser = SearchArgs::augment_args(add_arguments(parser, &target.problem_type.new_reader().list_options()));
        let is_forwarded = |option: &&Arg| option.get_long().is_some_and(|long| !PER_RUN_OPTIONS.contains(&long));
        let options = parser.get_arguments().filter(is_forwarded).collect_vec();
        let shared_arguments = options.iter().flat_map(|option| unparse_option(option, &target.matches)).collect_vec();
        let axes: Vec<Vec<String>> = matrix.vary.iter().map(|text| parse_variants(text, &options)).try_collect()?;

        let is_applicable = |variant: &str, engine: &Engine| {
            let search = parse_run_arguments(&parser, target, [format!("--{variant}")].iter())?.0;
            let is_ignored = !search.to_settings().engine_options.list_ignored_options(engine).is_empty();
            Ok::<_, Stop>(!is_ignored && (uses_formula(engine) || !is_formula_variant(variant)))
        };
        let all_variants = axes.iter().flatten().filter(|variant| !variant.is_empty()).collect_vec();

        let mut engines = parse_engine_lists(&matrix.engines).map_err(Stop::usage)?;
        if target.matches.value_source("engine") == Some(ValueSource::CommandLine) {
            engines.push(search.engine.clone().into());
        }
        let has_explicit_engines = !engines.is_empty();
        if !has_explicit_engines {
            let mut defaults =
                DEFAULT_ENGINES.into_iter().filter(|engine| validate_engine(engine, task).is_ok()).collect_vec();
            for variant in &all_variants {
                if is_applicable(variant, &Engine::Cdcl)? && !is_applicable(variant, &Engine::Dpll)? {
                    defaults = vec![Engine::Cdcl];
                }
            }
            engines.extend(defaults.into_iter().map(EngineEntry::from));
        }
        engines.iter().try_for_each(|entry| validate_engine(&entry.engine, task))?;
        let encoding_names = matrix.encodings.iter().chain(&search.encoding.encoding);
        let mut encodings: Vec<_> = encoding_names.map(|name| find_encoding(target, name).map(Some)).try_collect()?;
        if encodings.is_empty() {
            encodings.push(None);
        }

        for variant in all_variants {
            let results: Vec<bool> = engines.iter().map(|entry| is_applicable(variant, &entry.engine)).try_collect()?;
            if !results.contains(&true) {
                return Err(Stop::usage(format!("--vary {variant} has no effect on any selected engine")).into());
            } else if variant == "break-symmetry" && task != Task::Solve {
                return Err(Stop::usage("--vary break-symmetry has no effect with --count").into());
            }
        }

        let mut entries = Vec::new();
        for (entry, encoding, mut variants) in iproduct!(&engines, &encodings, axes.iter().multi_cartesian_product()) {
            let engine = &entry.engine;
            let encoding = encoding.filter(|_| uses_formula(engine));
            variants.retain(|variant| !variant.is_empty() && is_applicable(variant, engine).unwrap_or(true));
            let mut arguments = entry.arguments.clone();
            arguments.extend(variants.iter().map(|variant| format!("--{variant}")));
            arguments.extend(encoding.map(|name| format!("--encoding={name}")));
            let (search, matches) = parse_run_arguments(&parser, target, shared_arguments.iter().chain(&arguments))?;
            let is_given = |option: &&str| matches.value_source(option) == Some(ValueSource::CommandLine);
            if let Some(option) = PER_RUN_OPTIONS.into_iter().filter(|&option| option != "encoding").find(is_given) {
                return Err(Stop::usage(format!("{}: --{option} cannot be set for one solver", entry.name)).into());
            }
            arguments.extend(search.threads.is_none().then(|| "--threads=1".to_owned()));
            arguments.push(format!("--engine={engine}"));
            let encoding_label = encoding.filter(|_| encodings.len() > 1);
            let labels = encoding_label.into_iter().chain(variants.iter().map(|variant| variant.as_str()));
            let name = [&*entry.name].into_iter().chain(labels).join(" ");
            let threads = search.threads.map_or(1, usize::from);
            let settings = Settings { engine: engine.clone(), threads, ..search.to_settings() };
            entries.push((Solver { name, settings }, arguments));
        }
        let entries = entries.into_iter().unique_by(|(solver, _)| solver.name.clone()).collect();
        Ok(Self { entries, shared_arguments, has_explicit_engines })
    }

    pub(super) fn to_solvers(&self) -> Vec<Solver> {
        self.entries.iter().map(|(solver, _)| solver.clone()).collect()
    }

    /// The command-line arguments of a run of `solver`.
    pub(super) fn list_arguments<'a>(&'a self, solver: &'a Solver) -> impl Iterator<Item = &'a String> {
        let entry = self.entries.iter().find(|(candidate, _)| candidate.name == solver.name);
        self.shared_arguments.iter().chain(entry.into_iter().flat_map(|(_, arguments)| arguments))
    }

    /// Removes local search from the default engines, because it cannot prove an optimum.
    pub(super) fn remove_default_local_search(&mut self) {
        self.entries.retain(|(solver, _)| self.has_explicit_engines || solver.settings.engine != Engine::Walksat);
    }
}

pub(super) fn uses_formula(engine: &Engine) -> bool {
    !matches!(engine, Engine::Backtrack | Engine::Native)
}

/// Whether `variant` applies only to an engine that uses a formula.
fn is_formula_variant(variant: &str) -> bool {
    variant.starts_with("amo=") || variant.starts_with("card=")
}

/// Rejects an engine that this build lacks, or that does not support `task`.
fn validate_engine(engine: &Engine, task: Task) -> Result<(), Stop> {
    if uses_formula(engine) && !SatEngine::from_engine(engine)?.is_complete && task != Task::Solve {
        let error = Stop::usage(format!("{engine} is a local search and cannot count"));
        return Err(error.with_hint("engines", "dpll or backtrack"));
    }
    Ok(())
}

/// Parses the arguments of one solver, so that an invalid varied value fails before any run.
fn parse_run_arguments<'a>(
    parser: &Command,
    target: &Target,
    arguments: impl Iterator<Item = &'a String>,
) -> Result<(SearchArgs, ArgMatches), Stop> {
    let result = parser.clone().try_get_matches_from(arguments).and_then(|matches| {
        apply_matches(target.problem_type.new_reader().list_options(), &matches)?;
        Ok((SearchArgs::from_arg_matches(&matches)?, matches))
    });
    result.map_err(|error| {
        let message = error.to_string();
        let first_paragraph = message.split("\n\n").next().unwrap_or_default();
        Stop::usage(format!("--vary or --engines: {}", first_paragraph.trim_start_matches("error: ").trim_end()))
    })
}

fn find_encoding(target: &Target, name: &str) -> Result<&'static str, Stop> {
    let encodings = target.problem_type.encodings.iter().copied();
    encodings.clone().find(|encoding| encoding.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let hint = "compare constraint encodings with --vary amo=A,B or --vary card=A,B";
        Stop::usage(format!("{}; {hint}", describe_unknown_name("encoding", name, encodings)))
    })
}

/// The arguments that set `option` to its value in `matches`, if it was given on the command line.
fn unparse_option(option: &Arg, matches: &ArgMatches) -> Vec<String> {
    let (id, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
    match matches.get_raw(id) {
        _ if matches.value_source(id) != Some(ValueSource::CommandLine) => Vec::new(),
        Some(values) if option.get_action().takes_values() => {
            values.map(|value| format!("--{long}={}", value.display())).collect()
        }
        _ => vec![format!("--{long}")],
    }
}

/// Expands `OPTION=A,B` or `FLAG` into arguments without dashes. An empty variant omits the option.
fn parse_variants(text: &str, options: &[&Arg]) -> Result<Vec<String>, Stop> {
    let text = text.trim_start_matches('-');
    let (long, values) = text.split_once('=').map_or((text, None), |(long, values)| (long, Some(values)));
    let option = options.iter().find(|option| option.get_long() == Some(long)).ok_or_else(|| {
        let names = options.iter().filter_map(|option| option.get_long());
        Stop::usage(describe_unknown_name("option to vary", long, names))
    })?;
    let format_variant = |value: &str| if value.is_empty() { String::new() } else { format!("{long}={value}") };
    match (values, option.get_action().takes_values()) {
        (Some(values), true) => Ok(values.split(',').map(format_variant).collect()),
        (None, false) => Ok(vec![String::new(), long.to_owned()]),
        (None, true) => Err(Stop::usage(format!("--{long} takes a value; use --vary {long}=A,B"))),
        (Some(_), false) => Err(Stop::usage(format!("--{long} is a flag; use --vary {long}"))),
    }
}
