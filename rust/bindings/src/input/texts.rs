//! The texts that a model is asked about, and the user's own tokeniser.

use crate::base::Any;
use crate::base::arguments::argument;
use crate::base::errors::wrong_type;
use crate::base::keys::{is_missing, is_no_list, keys, text_bytes};
use pyo3::{prelude::*, types::PyString};
use wordvec::Text;

argument!(OneText(Text) = |item| text(0, item));
argument!(Texts(Vec<Text>) = |texts| text_list(texts, text));

/// What `convert` makes of each item of a list of texts.
pub fn text_list(
    texts: &Any,
    convert: impl Fn(usize, &Any) -> PyResult<Text>,
) -> PyResult<Vec<Text>> {
    let items = texts.try_iter().ok().filter(|_| !is_no_list(texts));
    let items = items.ok_or_else(|| {
        wrong_type("texts must be a list, such as ['a red fox', 'an owl']", texts)
    })?;
    let one = |(at, item): (usize, PyResult<Any>)| {
        texts.py().check_signals()?;
        convert(at, &item?)
    };
    items.enumerate().map(one).collect()
}

/// A string, a list of tokens, or a missing value.
pub fn text(at: usize, item: &Any) -> PyResult<Text> {
    match item.cast::<PyString>() {
        Ok(raw) => Ok(Text::Raw(text_bytes(raw)?.into_owned())),
        Err(_) if is_missing(item) => Ok(Text::Tokens(Vec::new())),
        Err(_) if is_no_list(item) || !item.hasattr("__iter__")? => {
            Err(wrong_type(&format!("texts[{at}] must be a str or a list of tokens"), item))
        }
        Err(_) => keys(item).map(Text::Sentence),
    }
}

/// Calls the user's tokeniser. Its own exceptions pass unchanged.
pub fn call_tokenizer(tokenizer: &Any, text: &str) -> PyResult<Vec<String>> {
    let given = tokenizer.call1((text,))?;
    let refuse = |part| wrong_type("the tokenizer must return a list of str", part);
    if given.is_instance_of::<PyString>() || !given.hasattr("__iter__")? {
        return Err(refuse(&given));
    }
    given.try_iter()?.map(|token| token?.extract().map_err(|_| refuse(&given))).collect()
}
