//! Reads text by numbered lines, whatever its compression, byte order mark and line ends.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{ByteStream, decompress};
use super::{Input, is_comment};
use crate::limits::lock;
use crate::{Error, Stop};

/// Bytes read at a time: enough to make system calls rare, and small enough to stay in cache.
const BLOCK_BYTES: usize = 1 << 16;
/// The maximum buffered text: one line, or a file that is parsed as a whole.
const MAX_TEXT_BYTES: usize = 1 << 31;

/// The lines of an [`Input`].
pub struct Source {
    input: Input,
    reader: ByteStream,
    /// Whole lines, of which those from `start` on are unread.
    text: String,
    start: usize,
    /// The bytes that follow the last whole line.
    tail: Vec<u8>,
    line: u64,
}

impl Source {
    pub(super) fn new(input: Input, stream: ByteStream) -> io::Result<Self> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(true).strip_bom(true);
        let reader = Box::new(decoder.build_with_buffer(decompress(stream)?, vec![0; BLOCK_BYTES])?);
        Ok(Self { input, reader, text: String::new(), start: 0, tail: Vec::new(), line: 0 })
    }

    /// The input that is being read.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The number of the last line that was read, from 1.
    pub fn line_number(&self) -> u64 {
        self.line
    }

    /// The next line, without its LF, CRLF or CR.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<&str>, Stop> {
        if self.start == self.text.len() && !self.refill()? {
            return Ok(None);
        }
        let rest = &self.text[self.start..];
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        self.start += rest.len().min(end + 1) + usize::from(rest.as_bytes()[end..].starts_with(b"\r\n"));
        self.line += 1;
        let line = &rest[..end];
        if let Some(digest) = &self.input.digest {
            let mut digest = lock(digest);
            digest.update(line.as_bytes());
            digest.update(b"\n");
        }
        Ok(Some(line))
    }

    /// The unread lines in the buffer: at least one, unless the text has ended.
    pub fn peek(&mut self) -> Result<&str, Stop> {
        if self.start == self.text.len() {
            self.refill()?;
        }
        Ok(&self.text[self.start..])
    }

    /// All the unread lines, each ending in LF.
    pub fn read_to_end(&mut self) -> Result<String, Stop> {
        let mut rest = String::new();
        while let Some(line) = self.next_line()? {
            rest.extend([line, "\n"]);
            self.check_buffer_size(rest.len())?;
        }
        Ok(rest)
    }

    /// An error in the last line that was read.
    pub fn error(&self, cause: impl Into<String>) -> Stop {
        self.error_at(self.line, cause)
    }

    /// An error in the line with this number.
    pub fn error_at(&self, line: u64, cause: impl Into<String>) -> Stop {
        self.input.error_at(line, cause)
    }

    fn check_buffer_size(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > MAX_TEXT_BYTES {
            return Err(self.error(format!("buffered text exceeds the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        // During reallocation, the old and the doubled buffer coexist.
        if bytes > BLOCK_BYTES << 4 {
            self.input.limits.check_memory(3 * bytes as u64, "reading the text")
        } else {
            Ok(())
        }
    }

    /// Replaces `text` with the next whole lines, and returns whether there are any.
    #[cold]
    fn refill(&mut self) -> Result<bool, Stop> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        bytes.append(&mut self.tail);
        self.start = 0;
        loop {
            self.input.limits.check()?;
            self.check_buffer_size(bytes.len())?;
            let old_len = bytes.len();
            bytes.resize(old_len + BLOCK_BYTES, 0);
            let read = match self.reader.read(&mut bytes[old_len..]) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => None,
                read => Some(read.map_err(|cause| Error::io(self.input.display_name(), cause))?),
            };
            bytes.truncate(old_len + read.unwrap_or(0));
            // A final CR may be half of a CRLF, so it is deferred to the next block.
            let new_bytes = bytes[old_len..].strip_suffix(b"\r").unwrap_or(&bytes[old_len..]);
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', new_bytes) {
                self.tail.extend(bytes.drain(old_len + last + 1..));
                break;
            } else if read == Some(0) {
                break;
            }
        }
        self.text = String::from_utf8(bytes).or_else(|error| self.decode_legacy_comments(error.as_bytes()))?;
        Ok(!self.text.is_empty())
    }

    /// Decodes lines of which some are not UTF-8. That is an error, except in a comment: benchmark files have their
    /// authors' names in Latin-1.
    fn decode_legacy_comments(&self, bytes: &[u8]) -> Result<String, Stop> {
        let mut text = String::with_capacity(bytes.len());
        for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            if let Ok(line) = str::from_utf8(line) {
                text.push_str(line);
                continue;
            }
            let decoded = encoding_rs::WINDOWS_1252.decode_without_bom_handling(line).0;
            if !is_comment(&decoded) && !["c ", "COMMENT"].iter().any(|marker| decoded.starts_with(marker)) {
                let preceding_lines = text.replace("\r\n", "\n").matches(['\n', '\r']).count() as u64;
                let excerpt = quote_excerpt(String::from_utf8_lossy(line).trim());
                let cause = format!("invalid UTF-8 in {excerpt}: save the file as UTF-8 text");
                return Err(self.error_at(self.line + preceding_lines + 1, cause));
            }
            text.push_str(&decoded);
        }
        Ok(text)
    }
}

/// Quotes input text for an error message, truncated if it is long.
pub fn quote_excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let prefix: String = text.chars().take(MAX_CHARS).collect();
    format!("{prefix:?}{}", if prefix.len() < text.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read_text(bytes: &[u8]) -> String {
        Input::with_content("test", bytes).open().unwrap().read_to_end().unwrap()
    }

    #[test]
    fn encodings_and_line_endings_give_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&utf16).unwrap();
        for bytes in ["é\n\nb\n".as_bytes(), "\u{feff}é\r\rb".as_bytes(), &utf16, &gzip.finish().unwrap()] {
            assert_eq!(read_text(bytes), "é\n\nb\n");
        }
        assert_eq!((read_text(b""), read_text(b"1")), (String::new(), "1\n".to_owned()));
    }

    #[test]
    fn every_concatenated_stream_is_read() {
        let compressors: [fn(&'static [u8]) -> ByteStream; 4] = [
            |text| Box::new(flate2::read::GzEncoder::new(text, flate2::Compression::fast())),
            |text| Box::new(bzip2::read::BzEncoder::new(text, bzip2::Compression::fast())),
            |text| Box::new(liblzma::read::XzEncoder::new(text, 0)),
            |text| Box::new(zstd::stream::read::Encoder::new(text, 1).unwrap()),
        ];
        for compress in compressors {
            let mut bytes = Vec::new();
            compress(b"").chain(compress(b"a b\n")).chain(compress(b"b c\n")).read_to_end(&mut bytes).unwrap();
            assert_eq!(read_text(&bytes), "a b\nb c\n");
            let truncated = Input::with_content("test", &bytes[..bytes.len() - 3]);
            assert!(truncated.open().and_then(|mut source| source.read_to_end()).is_err());
        }
        assert_eq!(read_text(b"BZh9,GT\nBZ,MX\n"), "BZh9,GT\nBZ,MX\n");
    }

    #[test]
    fn invalid_utf8_is_an_error_outside_comments() {
        assert_eq!(read_text(b"c G\xf6del\n1 0\n"), "c Gödel\n1 0\n");
        let error = Input::with_content("test", b"a b\r\nK\xf6ln K\xe4ln\n").open().unwrap().read_to_end().unwrap_err();
        assert!(error.to_string().starts_with("test:2: invalid UTF-8"), "{error}");
    }

    #[test]
    fn crlf_may_span_two_blocks() {
        for length in BLOCK_BYTES - 8..BLOCK_BYTES + 8 {
            let line = "x".repeat(length);
            assert_eq!(read_text(format!("{line}\r\n{line}\r\n").as_bytes()), format!("{line}\n{line}\n"));
        }
    }
}
