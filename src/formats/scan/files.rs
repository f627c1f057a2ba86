//! Finding files and opening them.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use bzip2::bufread::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// `path` if it is a file; otherwise the files under it in the order of their names, without hidden ones.
pub(crate) fn list(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().map_err(Error::io(path))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    let mut folders = vec![path.to_path_buf()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(Error::io(&folder))? {
            let entry = entry.map_err(Error::io(&folder))?;
            if !is_hidden(&entry.path()) {
                let is_folder = entry.file_type().map_err(Error::io(&folder))?.is_dir();
                if is_folder { &mut folders } else { &mut files }.push(entry.path());
            }
        }
    }
    if files.is_empty() {
        return Err(Error::Data(format!("{}: the folder holds no files", path.display())));
    }
    files.sort();
    Ok(files)
}

pub(crate) fn list_all(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(paths.iter().map(|path| list(path)).collect::<Result<Vec<_>>>()?.concat())
}

/// Whether the file's name starts with a dot, as those of `.DS_Store` and its like do.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The file's extension in lower case, not counting `.gz` or `.bz2`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").trim_end_matches(".bz2").rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

/// The file's bytes, decompressed if they are in gzip or bzip2.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    let (start, file) = File::open(path).and_then(|file| peek(file, 5)).map_err(Error::io(path))?;
    let packed = |name| Err(Error::input(path, 1, format!("the file is packed with {name}; unpack it, or use gzip")));
    match start[..] {
        [0x1f, 0x8b, ..] => Ok(Box::new(MultiGzDecoder::new(BufReader::with_capacity(1 << 16, file)))),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17] => {
            Ok(Box::new(MultiBzDecoder::new(BufReader::with_capacity(1 << 16, file))))
        }
        [b'P', b'K', 3, 4, _] => packed("zip, as a workbook also is"),
        [0xfd, b'7', b'z', b'X', b'Z'] => packed("xz"),
        [0x28, 0xb5, 0x2f, 0xfd, _] => packed("zstd"),
        _ => Ok(Box::new(file)),
    }
}

/// The first `count` bytes, and a reader that still yields them. Pipes cannot be rewound.
pub(crate) fn peek<R: Read>(mut source: R, count: u64) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::new();
    source.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(source)))
}

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
pub(crate) fn decode<R: Read>(source: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}
