//! Decompresses gzip, bzip2, xz and zstd, which are recognized by their magic numbers.

use std::io::{self, Read};

/// The length of the longest signature, that of bzip2 with its first block.
const SIGNATURE_BYTES: u64 = 10;

pub(super) type ByteStream = Box<dyn Read + Send>;

/// The content of all the concatenated streams in `stream`, or `stream` itself if it is not compressed.
pub(super) fn decompress(mut stream: ByteStream) -> io::Result<ByteStream> {
    let mut signature = Vec::new();
    (&mut stream).take(SIGNATURE_BYTES).read_to_end(&mut signature)?;
    let stream = io::Cursor::new(signature.clone()).chain(stream);
    Ok(match &signature[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(stream)),
        // Text may start with `BZh`, so the magic number of a block or of the end of the stream must follow.
        [b'B', b'Z', b'h', b'1'..=b'9', block @ ..] if block == b"1AY&SY" || block == b"\x17rE8P\x90" => {
            Box::new(bzip2::read::MultiBzDecoder::new(stream))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(stream)),
        // pzstd starts with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(stream)?),
        [b'P', b'K', 3, 4, ..] => {
            let cause = "unsupported format ZIP, which includes .xlsx and .ods: extract the file, or save it as CSV";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        _ => Box::new(stream),
    })
}
