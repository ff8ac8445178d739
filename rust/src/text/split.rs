//! Where, inside a document, a context window ends.

use super::tokenizer::is_space;
use crate::input::text::line_ends;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

/// The unit of text that a context window never leaves. The manual calls each unit a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Split {
    /// Each line.
    #[default]
    Line,
    /// Text between blank lines, for hard-wrapped books.
    Paragraph,
    /// Unicode's sentences; a single line break inside one is a space.
    Sentence,
    /// The whole file, cell or string.
    Document,
}

impl Split {
    /// Calls `emit` with each part of `text` and whether a boundary follows it. None follows the
    /// last part, since the document may go on.
    pub(crate) fn parts(self, text: &[u8], emit: &mut dyn FnMut(&[u8], bool)) {
        match self {
            Self::Document => emit(text, false),
            Self::Line => cut(text, line_ends(text), emit),
            Self::Paragraph => cut(text, blank_lines(text), emit),
            Self::Sentence => cut(text, blank_lines(text), &mut |paragraph, ends| {
                let flowed = String::from_utf8_lossy(paragraph).replace(['\r', '\n'], " ");
                let starts = flowed.split_sentence_bound_indices().skip(1).map(|(at, _)| at);
                cut(flowed.as_bytes(), starts, &mut |part, more| emit(part, more || ends));
            }),
        }
    }

    /// The last place to cut `text` that no rule for sentences looks across: between a letter and
    /// white space. If there is none, its end.
    pub(crate) fn inside_sentence(text: &[u8]) -> usize {
        let after_letter = |at: usize| {
            String::from_utf8_lossy(&text[at.saturating_sub(4)..at]).ends_with(char::is_alphabetic)
        };
        (0..text.len()).rfind(|&at| is_space(text[at]) && after_letter(at)).unwrap_or(text.len())
    }
}

fn cut(text: &[u8], ends: impl Iterator<Item = usize>, emit: &mut dyn FnMut(&[u8], bool)) {
    let mut start = 0;
    for end in ends {
        emit(&text[start..end], true);
        start = end;
    }
    emit(&text[start..], false);
}

/// The offset after each whole line that holds only white space.
fn blank_lines(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut previous = None;
    line_ends(text).filter(move |&end| {
        previous.replace(end).is_some_and(|start| text[start..end].trim_ascii().is_empty())
    })
}
