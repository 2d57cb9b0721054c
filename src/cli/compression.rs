//! The compression formats of output files.

use std::io::{self, Read, Write};

/// By the xz manual, this preset is the last of the fast ones, and needs 32 MiB where the default 6 needs 94 MiB.
const XZ_PRESET: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

/// Compresses one stream into a buffer.
pub(super) enum Compressor {
    Gzip(flate2::write::GzEncoder<Vec<u8>>),
    Bzip2(bzip2::write::BzEncoder<Vec<u8>>),
    Xz(liblzma::write::XzEncoder<Vec<u8>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Compression {
    /// The format that the lowercase `extension` denotes.
    pub(super) fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "gz" => Some(Self::Gzip),
            "bz2" => Some(Self::Bzip2),
            "xz" => Some(Self::Xz),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub(super) fn start_stream(self) -> io::Result<Compressor> {
        Ok(match self {
            Self::Gzip => Compressor::Gzip(flate2::write::GzEncoder::new(Vec::new(), Default::default())),
            Self::Bzip2 => Compressor::Bzip2(bzip2::write::BzEncoder::new(Vec::new(), Default::default())),
            Self::Xz => Compressor::Xz(liblzma::write::XzEncoder::new(Vec::new(), XZ_PRESET)),
            Self::Zstd => Compressor::Zstd(zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?),
        })
    }

    /// Decompresses concatenated streams, of which the last may be truncated.
    pub(super) fn decompress_prefix(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut decoder: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
            Self::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(bytes)),
            Self::Zstd => Box::new(zstd::Decoder::new(bytes)?),
        };
        let mut content = Vec::new();
        match decoder.read_to_end(&mut content) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
            _ => Ok(content),
        }
    }
}

impl Compressor {
    /// Consumes `bytes`, and returns the compressed bytes that became available.
    pub(super) fn compress(&mut self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let buffer = match self {
            Self::Gzip(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
            Self::Bzip2(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
            Self::Xz(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
            Self::Zstd(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
        };
        buffer.map(std::mem::take)
    }

    /// Ends the stream, and returns the remaining compressed bytes.
    pub(super) fn finish(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
            Self::Xz(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}
