//! Output files. A regular file is replaced atomically; a device, pipe or file descriptor is written in place.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tempfile::TempPath;

use super::compression::{Compression, Compressor};
use super::extension::{check_extension, detect_compression};
use super::output::RawStdout;
use crate::job::Proof;
use crate::limits::lock;
use crate::{Error, Stop};

/// The maximum length of a chain of symbolic links, as on Linux.
const MAX_SYMLINK_DEPTH: usize = 40;

/// The temporary files created so far, for an exit that runs no destructor.
static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn remove_temporary_files() {
    // If an allocation failed while a path was being added, this thread holds the lock.
    let Ok(mut paths) = TEMPORARY_FILES.try_lock() else { return };
    for path in paths.drain(..) {
        _ = fs::remove_file(path);
    }
}

/// An output that is compressed as its extension says. Create it before the search, so that an invalid path
/// fails early. A regular file is written under a temporary name until [`OutputFile::commit`].
pub(super) struct OutputFile {
    name: String,
    sink: SharedSink,
    /// The temporary file and its destination.
    pending_rename: Option<(TempPath, PathBuf)>,
}

#[derive(Clone)]
struct SharedSink(Arc<Mutex<Sink>>);

struct Sink {
    writer: Box<dyn Write + Send>,
    compression: Option<Compression>,
    /// The open compressed stream.
    compressor: Option<Compressor>,
}

impl OutputFile {
    /// Opens `path`, or standard output for `-`. It must not be one of `inputs`.
    pub(super) fn create(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self, Stop> {
        let name = path.display().to_string();
        if name == "-" {
            return Ok(Self::new("standard output".to_owned(), Box::new(RawStdout), None, None));
        }
        let existing = fs::metadata(path).ok();
        let is_regular = existing.as_ref().is_some_and(Metadata::is_file);
        if is_regular && inputs.iter().any(|input| is_same_file(input.as_ref(), path)) {
            return Err(Stop::usage(format!("{name} is also an input; write to another file")));
        }
        let (file, pending_rename) = open_destination(path, existing).map_err(|cause| Error::io(&name, cause))?;
        Ok(Self::new(name, Box::new(file), detect_compression(path), pending_rename))
    }

    /// As [`OutputFile::create`], for the value of `option`, whose only format each of `extensions` denotes.
    pub(super) fn create_for_option(
        path: Option<&Path>,
        option: &str,
        extensions: &[&str],
        inputs: &[impl AsRef<Path>],
    ) -> Result<Option<Self>, Stop> {
        path.map(|path| check_extension(path, option, extensions).and_then(|()| Self::create(path, inputs))).transpose()
    }

    fn new(
        name: String,
        writer: Box<dyn Write + Send>,
        compression: Option<Compression>,
        pending_rename: Option<(TempPath, PathBuf)>,
    ) -> Self {
        let sink = SharedSink(Arc::new(Mutex::new(Sink { writer, compression, compressor: None })));
        Self { name, sink, pending_rename }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Writes without buffering, so callers should pass large blocks.
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        Ok(self.sink.write_all(bytes).map_err(|cause| Error::io(&self.name, cause))?)
    }

    /// A proof that is written to this file.
    pub(super) fn new_proof(&self) -> Arc<Proof> {
        Arc::new(Proof::new(&self.name, self.sink.clone()))
    }

    /// Ends the compressed stream, if any, and renames the file to its destination.
    /// Later writes append to the destination, in a new stream that needs another commit.
    pub(super) fn commit(&mut self) -> Result<(), Stop> {
        let sink = &mut *lock(&self.sink.0);
        let result = sink.compressor.take().map_or(Ok(()), |compressor| sink.writer.write_all(&compressor.finish()?));
        let result = result.and_then(|()| match self.pending_rename.take() {
            Some((temporary, destination)) => temporary.persist(destination).map_err(|failure| failure.error),
            None => Ok(()),
        });
        Ok(result.map_err(|cause| Error::io(&self.name, cause))?)
    }

    pub(super) fn write_and_commit(&mut self, content: impl AsRef<[u8]>) -> Result<(), Stop> {
        self.write(content.as_ref())?;
        self.commit()
    }
}

impl Write for SharedSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Sink { writer, compression, compressor } = &mut *lock(&self.0);
        if compressor.is_none() {
            *compressor = compression.map(Compression::start_stream).transpose()?;
        }
        match compressor {
            Some(compressor) => writer.write_all(&compressor.compress(bytes)?)?,
            None => writer.write_all(bytes)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Creates `directory` and its ancestors.
pub(super) fn create_directory(directory: &Path) -> Result<(), Error> {
    fs::create_dir_all(directory).map_err(|cause| Error::io(directory.display(), cause))
}

/// Whether `input`, which is standard input if it is `-`, is the file at `path`.
fn is_same_file(input: &Path, path: &Path) -> bool {
    use same_file::Handle;

    // Opening a FIFO would block until it has a writer.
    let input = match input == "-" {
        true => Handle::stdin().ok(),
        false => input.is_file().then(|| Handle::from_path(input).ok()).flatten(),
    };
    input.is_some_and(|input| Handle::from_path(path).is_ok_and(|output| output == input))
}

/// Opens the file to write, with the rename that will make it `path` unless it is written in place.
fn open_destination(path: &Path, existing: Option<Metadata>) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let destination = resolve_symlinks(path)?;
    #[cfg(unix)]
    if let Some(descriptor) = parse_own_descriptor(&destination) {
        return Ok((duplicate_descriptor(descriptor)?, None));
    }
    if let Some(existing) = &existing {
        // Opening also checks the write permission, which a rename would bypass.
        let file = File::options().append(true).open(path)?;
        if !existing.is_file() || is_descriptor_path(&destination) {
            return Ok((file, None));
        }
        // The superuser can open a read-only file.
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
    }
    // Unlike tempfile's own constructor, this applies the default permissions.
    let create_new = |path: &Path| File::options().write(true).create_new(true).open(path);
    let directory = destination.parent().unwrap_or(&destination);
    let temporary = tempfile::Builder::new().prefix(".reductio-").suffix(".part").make_in(directory, create_new);
    let (file, temporary) = temporary.map_err(|cause| io::Error::from(cause.kind()))?.into_parts();
    lock(&TEMPORARY_FILES).push(temporary.to_path_buf());
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some((temporary, destination))))
}

/// The canonical form of `path`, which need not exist. The link of a file descriptor is not followed.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINK_DEPTH {
        let has_trailing_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        let (Some(parent), Some(file_name), false) = (path.parent(), path.file_name(), has_trailing_separator) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let directory = fs::canonicalize(parent)?;
        path = directory.join(file_name);
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor_path(&path) => path = directory.join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether the canonical `path` denotes an open file descriptor of some process.
fn is_descriptor_path(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent == "/dev/fd" || (parent.starts_with("/proc") && parent.ends_with("fd")))
}

#[cfg(unix)]
fn parse_own_descriptor(path: &Path) -> Option<std::os::fd::RawFd> {
    let is_own = path.starts_with("/dev/fd") || path.starts_with(fs::canonicalize("/proc/self").ok()?);
    path.file_name().filter(|_| is_own && is_descriptor_path(path))?.to_str()?.parse().ok()
}

/// A duplicate shares the offset and the append mode of `descriptor`, which reopening its path would not.
#[cfg(unix)]
fn duplicate_descriptor(descriptor: std::os::fd::RawFd) -> io::Result<File> {
    use std::os::fd::FromRawFd;

    // SAFETY: `fcntl` accesses no memory here, and fails on an invalid descriptor.
    match unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the duplicate is open and has no other owner.
        duplicate => Ok(unsafe { File::from_raw_fd(duplicate) }),
    }
}
