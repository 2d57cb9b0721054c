//! The extension module `reductio._native`. It converts arguments and results; all logic is in the crate `reductio`.

mod background;
mod comparison;
mod errors;
mod expression;
mod functions;
mod instance;
mod model;
mod sat_solver;
mod settings;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        comparison::run_comparison,
        errors::{
            ExternalSolverError, InputError, InternalError, LimitError, ReductioError, UsageError, VerificationError,
        },
        expression::{BoolExpr, IntExpr},
        functions::{
            Activity, all_different, all_of, any_of, at_most_one, circuit, cumulative, disjunctive, element,
            exactly_one, global_cardinality, if_then_else, inverse, lex_less, lex_less_equal, maximum, minimum,
            regular, subcircuit, sum_of, table, weighted_sum, xor,
        },
        instance::{Instance, Solution, SolutionIterator, read_instance},
        model::ConstraintModel,
        sat_solver::SatSolver,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command `reductio` with `arguments`, and returns its exit code. `executable` starts another such
    /// process.
    #[pyfunction]
    fn run_command(py: Python, executable: PathBuf, arguments: Vec<OsString>) -> u8 {
        py.detach(|| reductio::cli::run_embedded(executable, arguments))
    }
}
