//! The problem, options and input that a verb operates on.

use clap::ArgMatches;

use super::output;
use crate::input::Input;
use crate::problems::registry::{DynInstance, InstanceReader, InstanceStream, ProblemType, find_problem_type};
use crate::{Error, Limits, Stop};

pub(super) struct Target {
    pub problem_type: &'static ProblemType,
    pub reader: Box<dyn InstanceReader>,
    /// One input, unless the verb takes several.
    pub inputs: Vec<String>,
    /// The value of `--instance`, from 1.
    pub instance_number: Option<usize>,
    /// The parsed command line, for a verb that forwards it to child processes.
    pub matches: ArgMatches,
}

/// The selected instances of an input.
pub(super) enum Selection {
    Single(DynInstance),
    Multiple(Box<dyn InstanceStream>),
}

impl Target {
    /// A target with the problem's default options.
    pub(super) fn new(problem_name: &str, inputs: Vec<String>) -> Result<Self, Error> {
        let problem_type = find_problem_type(problem_name)?;
        let reader = problem_type.new_reader();
        Ok(Self { problem_type, reader, inputs, instance_number: None, matches: ArgMatches::default() })
    }

    /// The input's name, with `#N` appended for one of several instances.
    pub(super) fn format_instance_name(&self, number: Option<usize>) -> String {
        match self.instance_number.or(number) {
            Some(number) => format!("{}#{number}", self.inputs[0]),
            None => self.inputs[0].clone(),
        }
    }

    /// The start of an exported formula's title. It omits the directory, so that exports are reproducible.
    pub(super) fn format_export_subject(&self) -> String {
        let name = self.format_instance_name(None);
        format!("reductio {} {}", self.problem_type.name, name.rsplit(['/', '\\']).next().unwrap_or_default())
    }

    pub(super) fn new_input(&self, limits: &Limits) -> Input {
        Input::new(&self.inputs[0]).with_limits(limits.clone())
    }

    /// Parses enough of `input` to distinguish one selected instance from several.
    /// `after_first` is called once the first is parsed.
    pub(super) fn select_instances(&self, input: &Input, after_first: impl FnOnce()) -> Result<Selection, Stop> {
        let mut stream = self.reader.read(input)?;
        let first_number = self.instance_number.unwrap_or(1);
        let mut skipped_count = 0;
        while skipped_count + 1 < first_number && stream.read_next()?.is_some() {
            skipped_count += 1;
        }
        stream.buffer_instances(1);
        after_first();
        let selection = if self.instance_number.is_none() && stream.buffer_instances(2) > 1 {
            Selection::Multiple(stream)
        } else {
            let report_missing =
                || input.error(format!("there is no instance {first_number}: the input contains {skipped_count}"));
            Selection::Single(stream.read_next()?.ok_or_else(report_missing)?)
        };
        output::print_new_warnings(input);
        Ok(selection)
    }

    /// The selected instance, for a verb that takes only one.
    pub(super) fn read_single_instance(&self, limits: &Limits) -> Result<DynInstance, Stop> {
        self.require_single(self.select_instances(&self.new_input(limits), || ())?)
    }

    /// The instance of `selection`, or a usage error if there are several.
    pub(super) fn require_single(&self, selection: Selection) -> Result<DynInstance, Stop> {
        match selection {
            Selection::Single(instance) => Ok(instance),
            Selection::Multiple(mut stream) => {
                // A parse error in the second instance takes precedence.
                stream.read_next().and_then(|_| stream.read_next())?;
                Err(Stop::usage(format!("{} contains several instances; select one with --instance N", self.inputs[0])))
            }
        }
    }

    /// Calls `visit` with each selected instance, and with its number if there are several.
    pub(super) fn visit_instances<E: From<Stop>>(
        selection: Selection,
        input: &Input,
        mut visit: impl FnMut(&DynInstance, Option<usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        match selection {
            Selection::Single(instance) => visit(&instance, None),
            Selection::Multiple(mut stream) => {
                let instances = std::iter::from_fn(|| stream.read_next().transpose());
                instances.zip(1..).try_for_each(|(instance, number)| {
                    input.limits.check()?;
                    visit(&instance?, Some(number))
                })?;
                output::print_new_warnings(input);
                Ok(())
            }
        }
    }
}
