//! The file of `--proof`.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::sync::Arc;

use crate::cli::extension::select_format;
use crate::cli::output_file::OutputFile;
use crate::cli::runner::Runner;
use crate::cli::watchdog;
use crate::formula::Format;
use crate::job::Proof;
use crate::problems::registry::DynProblem;
use crate::sat::convert_to_lrat;
use crate::{Error, Limits, Settings, Stop};

const TEMPORARY_NAME: &str = "the temporary DRAT proof";

#[derive(Clone, Copy, PartialEq)]
enum ProofFormat {
    Drat,
    Lrat,
}

pub(crate) struct ProofFile {
    file: OutputFile,
    /// For LRAT: the unnamed file that receives the engine's DRAT.
    temporary_drat: Option<File>,
}

impl ProofFile {
    /// Opens `path`, and directs the proof of `runner` to it.
    pub(crate) fn create(path: Option<&Path>, runner: &mut Runner) -> Result<Option<Self>, Stop> {
        let Some(path) = path else { return Ok(None) };
        let format = select_format(path, "--proof", &[("drat", ProofFormat::Drat), ("lrat", ProofFormat::Lrat)])?;
        let file = OutputFile::create(path, &runner.target.inputs)?;
        if format != Some(ProofFormat::Lrat) {
            runner.settings.proof = Some(file.new_proof());
            return Ok(Some(Self { file, temporary_drat: None }));
        }
        let handles = tempfile::tempfile().and_then(|reader| Ok((reader.try_clone()?, reader)));
        let (writer, reader) = handles.map_err(|cause| Error::io(TEMPORARY_NAME, cause))?;
        runner.settings.proof = Some(Arc::new(Proof::new(TEMPORARY_NAME, writer)));
        Ok(Some(Self { file, temporary_drat: Some(reader) }))
    }

    /// Completes the file, after `problem` was refuted.
    pub(crate) fn commit(mut self, problem: &dyn DynProblem, settings: &Settings, limits: &Limits) -> Result<(), Stop> {
        if let Some(mut drat) = self.temporary_drat {
            drat.rewind().map_err(|cause| Error::io(TEMPORARY_NAME, cause))?;
            watchdog::supervise_phase(limits, "writing LRAT", || {
                problem.with_export(Format::Cnf, settings, None, &mut |export| {
                    convert_to_lrat(&export.to_cnf()?, BufReader::new(&drat), limits, &mut |block| {
                        self.file.write(block)
                    })
                })
            })?;
        }
        self.file.commit()
    }
}
