//! Python's lists of tokens, fed to a corpus.

use crate::base::Any;
use crate::base::control::attached;
use crate::base::errors::{show, to_python, wrong_type};
use crate::base::keys::{is_missing, is_no_list, key, text_bytes};
use numpy::{Element, PyArray1, PyArrayMethods, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyString};
use wordvec::{Result, Sink};

/// The tokens taken in one hold of the GIL: a few milliseconds' worth.
const BATCH_TOKENS: usize = 1 << 16;

/// Drains an iterator, letting other Python threads run between batches.
pub fn feed(sink: &mut Sink, sentences: &Py<PyIterator>) -> Result<()> {
    let mut index = 0;
    let mut feed_batch = |py: Python| {
        py.check_signals()?;
        let mut taken = 0;
        for sentence in sentences.bind(py) {
            // Counting the sentence itself keeps a run of empty ones interruptible.
            taken += 1 + feed_sentence(sink, &sentence?, index)?;
            sink.end_document().map_err(to_python)?;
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

/// Returns the number of its tokens.
fn feed_sentence(sink: &mut Sink, sentence: &Any, index: u64) -> PyResult<usize> {
    if is_missing(sentence) {
        return Ok(0);
    }
    let fed = feed_ids::<i64>(sink, sentence).or_else(|| feed_ids::<u64>(sink, sentence));
    fed.unwrap_or_else(|| feed_tokens(sink, sentence, index))
}

/// Reads a plain, contiguous array of `T` without making an object of each id.
fn feed_ids<T>(sink: &mut Sink, sentence: &Any) -> Option<PyResult<usize>>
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

fn feed_tokens(sink: &mut Sink, sentence: &Any, index: u64) -> PyResult<usize> {
    let mut position = 0;
    let mut feed = |token: Any| {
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

/// Refuses what can be iterated but is not a sequence of tokens.
fn tokens<'py>(sentence: &Any<'py>, index: u64) -> PyResult<Bound<'py, PyIterator>> {
    if (sentence.hasattr("__iter__")? || sentence.hasattr("__getitem__")?) && !is_no_list(sentence)
    {
        return sentence.try_iter();
    }
    Err(to_python(wordvec::Error::InputType(format!(
        "sentence {index} is {}: expected lists of tokens, such as [['red', 'fox'], ['blue', 'owl']]",
        show(sentence)
    ))))
}
