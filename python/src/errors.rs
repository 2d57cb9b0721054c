//! The package's exceptions.

use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyTimeoutError};
use pyo3::{PyErr, create_exception};
use reductio::{ErrorKind, OptionHint, Stop};

create_exception!(reductio, ReductioError, PyException, "The base class of this package's exceptions.");
create_exception!(reductio, InputError, ReductioError, "The input is malformed or ambiguous.");
create_exception!(reductio, LimitError, ReductioError, "The input exceeds a limit on size or memory.");
create_exception!(reductio, UsageError, ReductioError, "The model, or the combination of options, is invalid.");
create_exception!(reductio, ExternalSolverError, ReductioError, "An external solver failed.");
create_exception!(reductio, VerificationError, ReductioError, "An engine's answer failed verification.");
create_exception!(reductio, InternalError, ReductioError, "A bug in reductio.");

/// The exception for `stop`, with hints spelled as keyword arguments.
pub fn to_exception(stop: impl Into<Stop>) -> PyErr {
    let error = match stop.into() {
        Stop::Failed(error) => error,
        stop @ Stop::Timeout => return PyTimeoutError::new_err(stop.to_string()),
        stop => return PyKeyboardInterrupt::new_err(stop.to_string()),
    };
    let message = error.format_with(|OptionHint { option, values }| {
        format!("{option}={}", if values.is_empty() { "True" } else { values })
    });
    match error.kind {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::Io(kind) => std::io::Error::new(kind, message).into(),
        ErrorKind::Usage => UsageError::new_err(message),
        ErrorKind::ExternalSolver => ExternalSolverError::new_err(message),
        ErrorKind::VerificationFailed => VerificationError::new_err(message),
        _ => ReductioError::new_err(message),
    }
}
