//! Comparisons of solvers.

use pyo3::prelude::*;
use reductio::compare::{Campaign, Solver};
use reductio::input::Input;
use reductio::{CancellationToken, Settings, Task};

use crate::background::run_interruptibly;
use crate::errors::to_exception;
use crate::instance::{Instance, create_reader};
use crate::settings::{OptionList, build_settings};

/// The instances to compare on: inputs of a built-in problem with its options, or one instance.
#[derive(FromPyObject)]
pub enum Subject {
    Inputs(String, Vec<String>, OptionList),
    Instance(Instance),
}

/// Runs each of `solvers` on `subject`, and returns the records as JSON lines, the Markdown report and the HTML page.
#[pyfunction]
pub fn run_comparison(
    py: Python,
    subject: Subject,
    solvers: Vec<(String, OptionList)>,
    is_count: bool,
    seeds: Vec<u64>,
    options: OptionList,
) -> PyResult<[String; 3]> {
    let cancellation = Some(CancellationToken::default());
    let build_solver = |(name, options): (String, OptionList)| {
        Ok(Solver { name, settings: Settings { cancellation: cancellation.clone(), ..build_settings(&options)? } })
    };
    let solvers = solvers.into_iter().map(build_solver).collect::<PyResult<Vec<_>>>()?;
    let campaign = match &subject {
        Subject::Inputs(problem_name, inputs, options) => {
            create_reader(problem_name, options).and_then(|_| Campaign::new(problem_name, inputs, solvers))
        }
        // A fixed name, because the instance's own may look like a range.
        Subject::Instance(instance) => Campaign::new(instance.problem_name, &["instance"], solvers),
    };
    let mut campaign = campaign.map_err(to_exception)?;
    campaign.task = if is_count { Task::Count { limit: None } } else { Task::Solve };
    (campaign.seeds, campaign.timeout) = (seeds, build_settings(&options)?.timeout.unwrap_or(campaign.timeout));
    run_interruptibly(py, cancellation, move || {
        let comparison = campaign.run_searches(|trial, settings, limits| {
            limits.check()?;
            let instance = match &subject {
                Subject::Inputs(problem_name, _, options) => {
                    let input = Input::new(&trial.instance.input).with_limits(limits.clone());
                    &Instance::read(problem_name, &input, options, None)?
                }
                Subject::Instance(instance) => instance,
            };
            Ok(instance.run_search(campaign.task, settings, limits)?.0)
        });
        Ok([comparison.to_json_lines(), comparison.markdown(), comparison.html()])
    })
}
