//! Files that wordvec does not read, and what to do about each.

const FROM_ARRAYS: &str =
    "read it with its own library, and give wordvec the data frame or the arrays";

/// The bytes at an offset that mark a format, and what to call a file that has them.
const SIGNATURES: [(usize, &[u8], &str); 13] = [
    (0, b"SQLite format 3\0", "an SQLite database, such as Magnitude's"),
    (0, b"\x89HDF\r\n\x1a\n", "an HDF5 file"),
    (0, b"\x93NUMPY", "a NumPy array"),
    (7, b"\0{\"", "a safetensors file that wordvec did not write"),
    (0, b"PAR1\x15", "Parquet"),
    (0, b"ARROW1\0\0", "an Arrow or Feather table"),
    (0, b"FiFu\0", "a finalfusion file"),
    (0, b"GGUF\x02\0", "a GGUF model"),
    (0, b"GGUF\x03\0", "a GGUF model"),
    (0, b"X\n\0\0\0", "an R data file"),
    (0, b"RDX2\nX\n", "an R data file"),
    (0, b"RDX3\nX\n", "an R data file"),
    (0, b"MATLAB 5.0 MAT-file", "a MATLAB file"),
];

/// A format whose signature no file of text or of vectors has.
pub fn by_signature(head: &[u8]) -> Option<String> {
    let has =
        |offset: usize, mark: &[u8]| head.get(offset..).is_some_and(|at| at.starts_with(mark));
    // A binary vector can hold any bytes, but its file starts with digits, a space and a line end.
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let starts_with_counts = first_line.len() > 2
        && first_line.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    if starts_with_counts {
        return None;
    }
    if has(257, b"ustar\0") || has(257, b"ustar  \0") {
        return Some("this is a tar archive: unpack it first".into());
    }
    if has(0, b"\xd0\xcf\x11\xe0") {
        return Some("this is an Excel workbook or another Office file: save it as CSV".into());
    }
    let (.., name) = SIGNATURES.iter().find(|(offset, mark, _)| has(*offset, mark))?;
    Some(format!("this is {name}: {FROM_ARRAYS}"))
}

/// What a file is that has turned out not to start like vectors.
pub fn by_look(head: &[u8]) -> Option<String> {
    let starts = |prefix: &str| {
        let start = head.trim_ascii_start().get(..prefix.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    let fault = match head {
        [0x80, 2..=5, ..] => {
            "this is a Python pickle, which is never opened because it can run code. If gensim \
             saved it, load it there and export it: model.wv.save_word2vec_format(path, binary=True)"
        }
        _ if ["<!doctype", "<html", "<head", "<?xml"].into_iter().any(starts) => {
            "this is an HTML or XML page, not vectors: the download probably failed"
        }
        _ if starts("version https://git-lfs") => "this is a Git LFS pointer: run `git lfs pull`",
        _ if ["{\"", "{\n", "{\r", "[{", "[[", "[\n", "[\r"].into_iter().any(starts) => {
            &format!("this is JSON: {FROM_ARRAYS}")
        }
        [1..=127, 0, 1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, 0, 1..=127, ..] => {
            "this looks like UTF-16 text without a byte order mark: set encoding"
        }
        _ if head.iter().take(64).any(|&byte| byte == 0) => {
            "this is a binary file of an unknown format, or a damaged one; \
             the native, word2vec, GloVe and fastText formats can be read"
        }
        _ if !head.iter().any(u8::is_ascii_digit) => {
            "there is no number, so this is no vector file"
        }
        _ => return None,
    };
    Some(fault.into())
}
