//! Python's paths and token lists, fed to the core.

use crate::control::attached;
use crate::errors::{file_error, show, to_core, to_python, wrong_type};
use crate::keys::text_bytes;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use wordvec::{Result, Sink};

/// The tokens taken in one hold of the GIL: a few milliseconds' worth.
const BATCH_TOKENS: usize = 1 << 16;
/// A missing path is cut to this many characters, since it may be a whole text.
const SHOWN_PATH: usize = 200;

/// Reads files and folders. All are looked for first, so that a typo in the last costs no time.
pub fn feed_paths(sink: &mut Sink, paths: &[PathBuf]) -> Result<()> {
    paths.iter().try_for_each(|path| require(path)).map_err(to_core)?;
    paths.iter().try_for_each(|path| sink.path(path))
}

fn require(path: &Path) -> PyResult<()> {
    let cause = match path.metadata() {
        Err(cause) if path != "-" && cause.kind() != ErrorKind::PermissionDenied => cause,
        _ => return Ok(()),
    };
    let name = path.to_string_lossy();
    let cut = name.char_indices().nth(SHOWN_PATH).map(|(end, _)| format!("{}...", &name[..end]));
    let message = format!(
        "no such file or folder: {:?}. A string is taken for a path; for text in memory, \
         pass lists of tokens or see Corpus.from_texts",
        cut.as_deref().unwrap_or(&name)
    );
    Err(file_error(message, cut.as_ref().map_or(path, Path::new), &cause))
}

/// Drains an iterator of token lists, letting other Python threads run between batches.
pub fn feed_sentences(sink: &mut Sink, sentences: &Py<PyIterator>) -> Result<()> {
    let mut index = 0;
    let mut feed_batch = |py: Python| {
        py.check_signals()?;
        let mut taken = 0;
        for sentence in sentences.bind(py) {
            // Counting the sentence itself keeps a run of empty ones interruptible.
            taken += 1 + feed_sentence(sink, &sentence?, index)?;
            index += 1;
            if taken >= BATCH_TOKENS {
                return Ok(true);
            }
        }
        Ok(false)
    };
    while attached(&mut feed_batch)? {}
    Ok(())
}

/// Returns the number of tokens.
fn feed_sentence(sink: &mut Sink, sentence: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let mut position = 0;
    let mut feed = |token: Bound<PyAny>| {
        let text = token.cast::<PyString>().map_err(|_| {
            wrong_type(
                &format!("sentence {index}, position {position}: a token must be a str"),
                &token,
            )
        })?;
        position += 1;
        sink.token(&text_bytes(text)?).map_err(to_python)
    };
    match sentence.cast_exact::<PyList>() {
        Ok(list) => list.iter().try_for_each(feed)?,
        Err(_) => tokens(sentence, index)?.try_for_each(|token| feed(token?))?,
    }
    sink.end_document().map_err(to_python)?;
    Ok(position)
}

/// Refuses what can be iterated but is not a sequence of tokens.
fn tokens<'py>(sentence: &Bound<'py, PyAny>, index: u64) -> PyResult<Bound<'py, PyIterator>> {
    let is_text = sentence.is_instance_of::<PyString>() || sentence.is_instance_of::<PyBytes>();
    let is_record = sentence.is_instance_of::<PyDict>() || sentence.hasattr("keys")?;
    let is_iterable = sentence.hasattr("__iter__")? || sentence.hasattr("__getitem__")?;
    if is_iterable && !is_text && !is_record {
        return sentence.try_iter();
    }
    Err(to_python(wordvec::Error::InputType(format!(
        "sentence {index} is {}: expected lists of tokens, such as [['red', 'fox'], ['blue', 'owl']]",
        show(sentence)
    ))))
}
