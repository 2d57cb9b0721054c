//! `encode --dir`: a formula for each instance and each combination of encoding options, and an index of them.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use itertools::{Itertools, iproduct};

use super::Encode;
use crate::cli::compare::input_scan::read_if_stream;
use crate::cli::extension::detect_compression;
use crate::cli::options::EncodingArgs;
use crate::cli::output_file::{OutputFile, create_directory};
use crate::cli::target::Target;
use crate::cli::{output, signals, watchdog};
use crate::compare::{Instance, csv_row};
use crate::constraints::{AmoEncoding, CardinalityEncoding};
use crate::formula::Format;
use crate::input::Input;
use crate::problems::registry::DynProblem;
use crate::search::Purpose;
use crate::{Error, ErrorKind, Limits, Settings, Stop};

const INDEX_FILE: &str = "index.csv";
const INDEX_HEADER: &str = "file,problem,instance,encoding,amo,card,variables,clauses,literals\n";
/// With the names of the options and the extensions, a file name stays below the usual limit of 255 bytes.
const MAX_STEM_BYTES: usize = 160;

/// One combination of the listed encoding options.
struct Variant {
    settings: Settings,
    /// The given values, each after a hyphen.
    file_suffix: String,
}

struct Exporter<'a> {
    arguments: &'a Encode,
    target: &'a Target,
    format: Format,
    inputs: Vec<String>,
    buffered_inputs: HashMap<String, Vec<u8>>,
    variants: Vec<Variant>,
    /// Limits without a deadline.
    limits: Limits,
}

pub(super) fn export_directory(arguments: &Encode, directory: &Path, target: &Target) -> Result<()> {
    let inputs = Instance::expand_inputs(&target.inputs)?.into_iter().map(|instance| instance.input).collect_vec();
    let mut buffered_inputs = HashMap::new();
    for name in &inputs {
        let content = read_if_stream(name).map_err(|cause| Error::io(name, cause))?;
        buffered_inputs.extend(content.map(|content| (name.clone(), content)));
    }
    let (format, variants) = (arguments.export.format.unwrap_or_default(), list_variants(arguments, target));
    let limits = signals::install_handlers(arguments.limits.max_memory)?;
    let exporter = Exporter { arguments, target, format, inputs, buffered_inputs, variants, limits };
    let file_count = watchdog::supervise_phase(&exporter.limits, "encoding", || {
        exporter.check_variants()?;
        exporter.write_files(directory)
    })?;
    let noun = if file_count == 1 { "formula" } else { "formulas" };
    Ok(output::print(&format!("Wrote {file_count} {noun}, listed in {}\n", directory.join(INDEX_FILE).display()))?)
}

fn list_variants(arguments: &Encode, target: &Target) -> Vec<Variant> {
    /// The distinct values of the option `id` on the command line, or a single `None`.
    fn list_values<T: Clone + Send + Sync + 'static>(target: &Target, id: &str) -> Vec<Option<T>> {
        let is_given = target.matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine);
        let values = target.matches.get_many::<T>(id).filter(|_| is_given);
        values.map_or_else(|| vec![None], |values| values.cloned().map(Some).collect())
    }
    let defaults = &arguments.export.encoding;
    let combinations = iproduct!(
        list_values::<String>(target, "encoding"),
        list_values::<AmoEncoding>(target, "amo"),
        list_values::<CardinalityEncoding>(target, "card")
    );
    let variants = combinations.map(|(encoding, amo, card)| {
        let names = [encoding.as_deref(), amo.map(AmoEncoding::name), card.map(CardinalityEncoding::name)];
        let file_suffix = names.into_iter().flatten().map(|name| format!("-{}", name.to_lowercase())).join("");
        let arguments = EncodingArgs { encoding, amo, card: card.unwrap_or(defaults.card), ..defaults.clone() };
        Variant { settings: arguments.to_settings(), file_suffix }
    });
    variants.unique_by(|variant| variant.file_suffix.clone()).collect()
}

impl Exporter<'_> {
    /// Calls `visit` with each instance, and a target that names only it.
    fn visit_instances(
        &self,
        mut visit: impl FnMut(&Target, &dyn DynProblem) -> Result<ControlFlow<()>, Stop>,
    ) -> Result<(), Stop> {
        for name in &self.inputs {
            let content = self.buffered_inputs.get(name);
            let input = content.map_or_else(|| Input::new(name), |content| Input::with_content(name, content));
            let input = input.with_limits(self.start_timeout());
            let selection = self.target.select_instances(&input, || input.limits.remove_deadline())?;
            let mut single = Target::new(self.target.problem_type.name, vec![name.clone()])?;
            // The error `None` ends the loop without a failure.
            let result = Target::visit_instances(selection, &input, |instance, number| {
                single.instance_number = self.target.instance_number.or(number);
                visit(&single, &*instance.problem)?.continue_value().ok_or(None)
            });
            if let Err(stop) = result {
                return stop.map_or(Ok(()), Err);
            }
        }
        Ok(())
    }

    fn start_timeout(&self) -> Limits {
        self.limits.with_timeout(Instant::now(), self.arguments.limits.timeout)
    }

    /// Fails if a variant cannot be exported, or if its options affect no instance under any listed encoding.
    fn check_variants(&self) -> Result<(), Stop> {
        // The variants whose options have affected no instance yet, each with its latest usage error.
        let mut unconfirmed = self.variants.iter().map(|variant| (&variant.settings, None)).collect_vec();
        self.visit_instances(|_, problem| {
            let mut confirmed_styles = Vec::new();
            for (settings, error) in &mut unconfirmed {
                problem.with_export(self.format, settings, None, &mut |_| Ok(()))?;
                match problem.check_encoding_options(None, self.format, settings, &self.start_timeout()) {
                    Ok(()) => confirmed_styles.push(settings.style),
                    Err(stop) if stop.error_kind() == Some(ErrorKind::Usage) => *error = Some(stop),
                    Err(stop) => return Err(stop),
                }
            }
            unconfirmed.retain(|(settings, _)| !confirmed_styles.contains(&settings.style));
            Ok(if unconfirmed.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        unconfirmed.into_iter().find_map(|(_, error)| error).map_or(Ok(()), Err)
    }

    /// Returns the number of formulas. The index is committed after each, so it is valid after a failure too.
    fn write_files(&self, directory: &Path) -> Result<usize, Stop> {
        create_directory(directory)?;
        // Comparing each output with every input would take quadratic time.
        let input_paths: HashSet<PathBuf> =
            self.inputs.iter().filter_map(|name| Path::new(name).canonicalize().ok()).collect();
        let create_file = |name: &str| {
            let path = directory.join(name);
            let same_input = path.canonicalize().ok().filter(|path| input_paths.contains(path));
            OutputFile::create(&path, same_input.as_slice())
        };
        let compression = self.arguments.compress.iter().map(|extension| format!(".{extension}")).join("");
        let (mut index, mut stem_counts, mut file_count) = (create_file(INDEX_FILE)?, HashMap::new(), 0);
        index.write(INDEX_HEADER.as_bytes())?;
        self.visit_instances(|target, problem| {
            let mut stem = build_file_stem(target);
            // A stem has no `+`, so a numbered stem cannot collide with another. Some file systems ignore case.
            if let count @ 2.. = *stem_counts.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1u32)
            {
                stem += &format!("+{count}");
            }
            for Variant { settings, file_suffix } in &self.variants {
                let name = format!("{stem}{file_suffix}.{}{compression}", self.format.name());
                let (mut file, limits) = (create_file(&name)?, self.start_timeout());
                let size = self.arguments.write_formula(&mut file, self.format, target, problem, settings, &limits)?;
                file.commit()?;
                let texts = [
                    name.as_str(),
                    target.problem_type.name,
                    &target.format_instance_name(None),
                    problem.select_encoding(settings, Purpose::Export)?,
                    settings.style.amo.map_or("default", AmoEncoding::name),
                    settings.style.card.name(),
                ];
                let numbers = [size.variables as u64, size.clauses, size.literals].map(|number| number.to_string());
                index.write_and_commit(csv_row::format_row(
                    texts.map(csv_row::escape_text).into_iter().chain(numbers),
                ))?;
                file_count += 1;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(file_count)
    }
}

/// The problem and the instance, without a file's directory and extensions, in characters that no shell interprets.
fn build_file_stem(target: &Target) -> String {
    let mut path = PathBuf::from(&target.inputs[0]);
    if path.exists() {
        if detect_compression(&path).is_some() {
            path.set_extension("");
        }
        path = path.file_stem().unwrap_or_default().into();
    }
    let number = target.instance_number.iter().join("");
    let text = format!("{} {} {number}", target.problem_type.name, path.display());
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).filter(|word| !word.is_empty());
    let stem = words.format("-").to_string();
    stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].to_owned()
}
