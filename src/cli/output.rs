//! Standard output and standard error. Control characters from an input are escaped on both.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::input::Input;
use crate::limits::lock;
use crate::{Error, Stop};

/// The buffer is flushed at this size in bytes, the capacity of a pipe on Linux.
const FLUSH_THRESHOLD: usize = 1 << 16;

static BUFFER: Mutex<String> = Mutex::new(String::new());
static HAS_WRITTEN: AtomicBool = AtomicBool::new(false);

/// Lets `append` extend the buffer of standard output. The watchdog also flushes it periodically.
#[inline]
pub(super) fn write_with(append: impl FnOnce(&mut String)) -> Result<(), Stop> {
    let mut buffer = lock(&BUFFER);
    append(&mut buffer);
    if buffer.len() >= FLUSH_THRESHOLD { flush_buffer(&mut buffer) } else { Ok(()) }
}

pub(super) fn print(text: &str) -> Result<(), Stop> {
    write_with(|buffer| buffer.push_str(text))
}

pub(super) fn flush() -> Result<(), Stop> {
    flush_buffer(&mut lock(&BUFFER))
}

/// Flushes the buffer unless another thread holds it.
pub(super) fn try_flush() -> Result<(), Stop> {
    BUFFER.try_lock().map_or(Ok(()), |mut buffer| flush_buffer(&mut buffer))
}

/// Whether results have been written to a terminal, where a progress line would interleave with them.
pub(super) fn is_streaming_to_terminal() -> bool {
    HAS_WRITTEN.load(Relaxed) && io::stdout().is_terminal()
}

fn flush_buffer(buffer: &mut String) -> Result<(), Stop> {
    let result = write_raw(escape_controls(buffer).as_bytes());
    buffer.clear();
    result
}

/// Writes `bytes` to standard output, unbuffered and unescaped.
pub(super) fn write_raw(bytes: &[u8]) -> Result<(), Stop> {
    Ok(RawStdout.write_all(bytes).map_err(|cause| Error::io("standard output", cause))?)
}

/// Standard output, unbuffered and unescaped.
pub(super) struct RawStdout;

impl Write for RawStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        HAS_WRITTEN.fetch_or(!bytes.is_empty(), Relaxed);
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes a line to standard error.
pub(super) fn print_diagnostic(message: &str) {
    // A failure to write to standard error cannot be reported anywhere.
    _ = writeln!(io::stderr(), "{}", escape_controls(message));
}

/// Prints each warning of `input` that has not been printed yet.
pub(super) fn print_new_warnings(input: &Input) {
    static PRINTED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut printed = lock(&PRINTED);
    for warning in input.warnings() {
        if !printed.contains(&warning) {
            print_diagnostic(&format!("warning: {warning}"));
            printed.push(warning);
        }
    }
}

/// Replaces control characters, including tabs and line ends, so that `text` has a predictable width.
pub(super) fn sanitize_cell(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Escapes control characters other than line feeds and tabs as `\u001b`, which is also valid in JSON.
fn escape_controls(text: &str) -> Cow<'_, str> {
    // 0xC2 is the UTF-8 lead byte of the C1 controls. Without an early exit, the loop is vectorized.
    let may_be_control =
        |byte: u8| ((byte < b' ') & (byte != b'\n') & (byte != b'\t')) | (byte == 0x7f) | (byte == 0xc2);
    if !text.bytes().fold(false, |found, byte| found | may_be_control(byte)) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}
