//! Python's paths, texts, token lists and tokenisers, fed to the core.

use crate::control::attached;
use crate::errors::{file_error, show, to_core, to_python, wrong_type};
use crate::keys::{is_missing, key, text_bytes};
use crate::tags::{Tags, name};
use numpy::{Element, PyArray1, PyArrayMethods, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use wordvec::{Result, Sink};

/// The tokens, or bytes of text, taken in one hold of the GIL: a few milliseconds' worth.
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

/// Feeds the item at an index, and returns its size.
pub type Feed = fn(&mut Sink, &Bound<PyAny>, u64) -> PyResult<usize>;

/// Drains an iterator, letting other Python threads run between batches.
pub fn feed_all(sink: &mut Sink, items: &Py<PyIterator>, tags: &Tags, feed: Feed) -> Result<()> {
    let mut index = 0;
    let mut feed_batch = |py: Python| {
        py.check_signals()?;
        let mut taken = 0;
        for item in items.bind(py) {
            // Counting the item itself keeps a run of empty ones interruptible.
            taken += 1;
            let item = item?;
            tags.feed(py, sink, index)?;
            if is_missing(&item) {
                sink.end_document().map_err(to_python)?;
            } else {
                taken += feed(sink, &item, index)?;
            }
            index += 1;
            if taken >= BATCH_TOKENS {
                return Ok(true);
            }
        }
        tags.require_end(py, index)?;
        Ok(false)
    };
    while attached(&mut feed_batch)? {}
    Ok(())
}

pub fn feed_text(sink: &mut Sink, text: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let refuse = |_| wrong_type(&format!("text {index} must be a str"), text);
    let bytes = text_bytes(text.cast::<PyString>().map_err(refuse)?)?;
    sink.text(&bytes).map_err(to_python)?;
    Ok(bytes.len())
}

/// A table's cell is a text or a sentence.
pub fn feed_cell(sink: &mut Sink, cell: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let feed = if cell.is_instance_of::<PyString>() { feed_text } else { feed_sentence };
    feed(sink, cell, index)
}

/// An item, with its group and perhaps its order as text.
pub fn feed_event(sink: &mut Sink, event: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let (item, group, order): (Bound<PyAny>, String, Option<String>) = event.extract()?;
    let item = if is_missing(&item) { "".into() } else { name(&item, "item", index)? };
    sink.event(&item, group.as_bytes(), order.as_ref().map(String::as_bytes)).map_err(to_python)?;
    Ok(1)
}

pub fn feed_sentence(sink: &mut Sink, sentence: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let fed = feed_ids::<i64>(sink, sentence).or_else(|| feed_ids::<u64>(sink, sentence));
    let len = fed.unwrap_or_else(|| feed_tokens(sink, sentence, index))?;
    sink.end_document().map_err(to_python)?;
    Ok(len)
}

/// Reads a plain, contiguous array of `T` without making an object of each id.
fn feed_ids<T>(sink: &mut Sink, sentence: &Bound<PyAny>) -> Option<PyResult<usize>>
where
    T: Element + Copy + Into<i128>,
{
    // A subclass, such as a masked array, may mean something else by its data.
    if !sentence.is_exact_instance_of::<PyUntypedArray>() {
        return None;
    }
    let array = sentence.cast::<PyArray1<T>>().ok()?.try_readonly().ok()?;
    let ids = array.as_slice().ok()?;
    Some(ids.iter().try_for_each(|&id| sink.id(id)).map(|()| ids.len()).map_err(to_python))
}

fn feed_tokens(sink: &mut Sink, sentence: &Bound<PyAny>, index: u64) -> PyResult<usize> {
    let mut position = 0;
    let mut feed = |token: Bound<PyAny>| {
        let fed = match token.cast::<PyString>() {
            Ok(text) => sink.token(&text_bytes(text)?),
            Err(_) => sink.key(&key(&token).map_err(|_| {
                let place = format!("sentence {index}, position {position}");
                wrong_type(&format!("{place}: a token must be a str or a 64-bit integer"), &token)
            })?),
        };
        position += 1;
        fed.map_err(to_python)
    };
    match sentence.cast_exact::<PyList>() {
        Ok(list) => list.iter().try_for_each(feed)?,
        Err(_) => tokens(sentence, index)?.try_for_each(|token| feed(token?))?,
    }
    Ok(position)
}

/// Calls the user's tokeniser. Its own exceptions pass unchanged.
pub fn call_tokenizer(tokenizer: &Bound<PyAny>, text: &str) -> PyResult<Vec<String>> {
    let given = tokenizer.call1((text,))?;
    let refuse = |part| wrong_type("the tokenizer must return a list of str", part);
    if given.is_instance_of::<PyString>() || !given.hasattr("__iter__")? {
        return Err(refuse(&given));
    }
    given.try_iter()?.map(|token| token?.extract().map_err(|_| refuse(&given))).collect()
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
