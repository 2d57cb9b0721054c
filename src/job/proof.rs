//! The output of a DRAT proof (Wetzler, Heule and Hunt, SAT 2014).

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;

use crate::formula::{Lit, push_clause};
use crate::limits::lock;
use crate::{Error, Stop};

/// The steps of a refutation, as DRAT text. Threads may add to it at once.
pub struct Proof {
    name: String,
    output: Mutex<Output>,
}

struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    /// Scratch space for one step.
    line: Vec<u8>,
}

impl Proof {
    /// A proof that is written to `output`, whose name in errors is `name`.
    pub fn new(name: impl Into<String>, output: impl Write + Send + 'static) -> Self {
        Self {
            name: name.into(),
            output: Mutex::new(Output {
                writer: BufWriter::with_capacity(1 << 16, Box::new(output)),
                line: Vec::new(),
            }),
        }
    }

    /// Adds a clause that is implied by the previous ones. The search adds the final empty one.
    pub fn add(&self, clause: &[Lit]) -> Result<(), Stop> {
        self.write_step(b"", clause)
    }

    /// Adds a deletion step for `clause`.
    pub fn delete(&self, clause: &[Lit]) -> Result<(), Stop> {
        self.write_step(b"d ", clause)
    }

    /// Appends steps that a solver has already formatted.
    pub(crate) fn append(&self, text: &[u8]) -> Result<(), Stop> {
        self.attach_name(lock(&self.output).writer.write_all(text))
    }

    /// Ends the proof with the empty clause, which a solver may have omitted.
    pub(crate) fn finish(&self) -> Result<(), Stop> {
        self.add(&[])?;
        self.attach_name(lock(&self.output).writer.flush())
    }

    fn write_step(&self, prefix: &[u8], clause: &[Lit]) -> Result<(), Stop> {
        let Output { writer, line } = &mut *lock(&self.output);
        line.clear();
        line.extend(prefix);
        push_clause(line, clause);
        self.attach_name(writer.write_all(line))
    }

    fn attach_name(&self, result: io::Result<()>) -> Result<(), Stop> {
        Ok(result.map_err(|cause| Error::io(&self.name, cause))?)
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Proof({:?})", self.name)
    }
}
