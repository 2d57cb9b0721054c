//! The verb `solve`.

mod explain;
mod proof;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
pub(super) use proof::ProofFile;

use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::output_file::{OutputFile, create_directory};
use super::runner::{InstanceView, Runner};
use super::target::{Selection, Target};
use super::verb::{CommandHelp, Verb};
use super::{batch, output, watchdog};
use crate::limits::lock;
use crate::problems::registry::{DynOutcome, DynProblem};
use crate::search::certificate::CertificateOutput;
use crate::{Limits, Status, Stop, Task};

#[derive(Args)]
pub(super) struct Solve {
    /// Print one JSON object for each instance
    #[arg(long)]
    json: bool,
    /// Draw the solution as SVG
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// If there is no solution, write a proof for the formula that `encode` writes: LRAT for FILE.lrat, else DRAT
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Write the optimal solution, the formula for a better one, and that formula's DRAT refutation
    #[arg(long, value_name = "DIR")]
    certificate: Option<PathBuf>,
    /// If there is no solution, print a minimal unsatisfiable subset (MUS) of the input
    #[arg(long)]
    explain: bool,
    /// As --explain, and also write the clauses of the subset as DIMACS (for cnf)
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for Solve {
    const NAME: &str = "solve";
    const ABOUT: &str = "Find a solution or prove that there is none; prove the optimum of an objective";
    const EXAMPLES: &[&str] = &["solve gold usa --picture usa.svg", "solve queens 30 --engine dpll --json"];
}

impl Verb for Solve {
    fn run(self, target: &Target) -> Result<ExitStatus> {
        let mut runner = Runner::new(target, Task::Solve, &self.search, self.json)?;
        let picture = Mutex::new(create_picture_file(self.picture.as_deref(), &target.inputs)?);
        let proof = ProofFile::create(self.proof.as_deref(), &mut runner)?;
        let core_file = Mutex::new(explain::create_core_file(self.core.as_deref(), target)?);
        let writes_files =
            self.picture.is_some() || proof.is_some() || self.core.is_some() || self.certificate.is_some();
        let instance = match runner.read_input()? {
            Selection::Multiple(stream) if !writes_files && !self.explain => {
                return batch::process_in_batches(&runner, stream);
            }
            selection @ Selection::Multiple(_) if !writes_files => {
                return runner.process_sequentially(selection, |view| {
                    Ok(self
                        .solve_instance(&runner, view, &runner.start_limits(view), &picture, &core_file)?
                        .0
                        .status
                        .into())
                });
            }
            selection => target.require_single(selection)?,
        };
        let view = InstanceView::new(&instance, None, runner.elapsed());
        let create_certificate = |directory| CertificateFiles::create(directory, view.problem, &runner);
        let certificate = self.certificate.as_deref().map(create_certificate).transpose()?;
        let limits = runner.start_limits(&view);
        let (outcome, search_time) = self.solve_instance(&runner, &view, &limits, &picture, &core_file)?;
        proof
            .filter(|_| outcome.status == Status::Unsat)
            .map_or(Ok(()), |file| file.commit(view.problem, &runner.settings, &limits))?;
        if let Some(certificate) = certificate {
            certificate.write(&runner, &view, &outcome, search_time, &limits)?;
        }
        Ok(outcome.status.into())
    }
}

impl Solve {
    /// Searches one instance, prints its result, and draws it to `picture`.
    fn solve_instance(
        &self,
        runner: &Runner,
        view: &InstanceView,
        limits: &Limits,
        picture: &Mutex<Option<OutputFile>>,
        core_file: &Mutex<Option<OutputFile>>,
    ) -> Result<(DynOutcome, Duration)> {
        let draw_outcome = |outcome: &DynOutcome| {
            lock(picture).take().map_or(Ok(()), |file| write_picture(runner.target, view.problem, outcome, file))
        };
        let report = |outcome: &DynOutcome, search_time| {
            let status = runner.print_result(view, outcome, search_time)?;
            Ok(draw_outcome(outcome).map(|()| status)?)
        };
        let (outcome, search_time) = runner.run_search(view, &*view.problem.new_search(), limits, None, &report)?;
        if !(self.explain || self.core.is_some()) || outcome.status != Status::Unsat {
            return report(&outcome, search_time).map(|_| (outcome, search_time));
        }
        explain::print_explained_result(runner, view, (&outcome, search_time), limits, core_file)?;
        draw_outcome(&outcome)?;
        Ok((outcome, search_time))
    }
}

/// The files of `--certificate`, which are committed together once the proof is complete.
struct CertificateFiles {
    solution: OutputFile,
    formula: OutputFile,
    proof: OutputFile,
}

impl CertificateFiles {
    fn create(directory: &Path, problem: &dyn DynProblem, runner: &Runner) -> Result<Self, Stop> {
        if !problem.is_optimizing() || runner.settings.shard.is_some() {
            return Err(Stop::usage(
                "--certificate needs an optimization problem without --shard; for a decision problem use --proof",
            ));
        }
        create_directory(directory)?;
        let create = |name| OutputFile::create(&directory.join(name), &runner.target.inputs);
        Ok(Self { solution: create("solution.json")?, formula: create("better.cnf")?, proof: create("better.drat")? })
    }

    fn write(
        mut self,
        runner: &Runner,
        view: &InstanceView,
        outcome: &DynOutcome,
        search_time: Duration,
        limits: &Limits,
    ) -> Result<(), Stop> {
        let (Status::Optimal, Some(solution), Some(optimum)) =
            (outcome.status, outcome.solution.as_deref(), outcome.objective)
        else {
            output::print_diagnostic("warning: there is no proved optimum, so no certificate is written");
            return Ok(());
        };
        let is_certified = watchdog::supervise_phase(limits, "certifying", || {
            let (subject, proof) = (&runner.target.format_export_subject(), self.proof.new_proof());
            let output = CertificateOutput { subject, formula: &mut |block| self.formula.write(block), proof };
            view.problem.certify_optimum(optimum, &runner.settings, limits, output)
        })?;
        if !is_certified {
            output::print_diagnostic("warning: the optimum is the best possible value, so no certificate is written");
            return Ok(());
        }
        let (mut record, mut json) = (runner.build_record(view, outcome, search_time), String::new());
        view.problem.fill_record(solution, &mut record);
        record.push_json(&mut json);
        self.solution.write(json.as_bytes())?;
        [self.proof, self.formula, self.solution].iter_mut().try_for_each(OutputFile::commit)
    }
}

/// Opens the file of `--picture`.
pub(super) fn create_picture_file(
    path: Option<&Path>,
    inputs: &[impl AsRef<Path>],
) -> Result<Option<OutputFile>, Stop> {
    OutputFile::create_for_option(path, "--picture", &["svg"], inputs)
}

/// Draws the solution of `outcome`, if there is one, to `file`.
pub(super) fn write_picture(
    target: &Target,
    problem: &dyn DynProblem,
    outcome: &DynOutcome,
    mut file: OutputFile,
) -> Result<(), Stop> {
    match outcome.solution.as_deref().map(|solution| problem.draw_solution(solution)) {
        Some(Some(figure)) => file.write_and_commit(figure.to_svg()),
        Some(None) => Err(Stop::usage(format!("{} has no picture; omit --picture", target.problem_type.name))),
        None => {
            output::print_diagnostic(&format!(
                "warning: there is no solution to draw, so {} is not written",
                file.name()
            ));
            Ok(())
        }
    }
}
