//! Signs that the cells of a column, or texts in memory, are not prose.

use super::options::CorpusOptions;
use crate::Control;
use crate::error::{Result, quote};
use hashbrown::HashMap;

/// The most codes whose spelling is remembered.
const MAX_CODES: usize = 1 << 16;

#[derive(Default)]
pub struct CellSigns {
    cells: u64,
    lists: Examples,
    /// Cells of codes that hold punctuation, such as `AB-12`.
    punctuated: Examples,
    /// The first spelling of each code, by its lower case.
    spellings: HashMap<Vec<u8>, Vec<u8>>,
    /// Two codes that differ only in letter case, quoted.
    clash: Option<[String; 2]>,
}

#[derive(Default)]
struct Examples {
    count: u64,
    first: Option<String>,
}

impl Examples {
    fn add(&mut self, text: &[u8]) {
        self.count += 1;
        self.first.get_or_insert_with(|| quote(text));
    }

    /// The first example, if they are more than half of `cells`.
    fn if_most_of(&self, cells: u64) -> Option<&String> {
        self.first.as_ref().filter(|_| 2 * self.count > cells)
    }
}

impl CellSigns {
    /// Prose costs a look at its first word.
    pub fn note(&mut self, cell: &[u8]) {
        let cell = cell.trim_ascii();
        if cell.is_empty() || cell == b"[]" {
            return;
        }
        self.cells += 1;
        if is_list(cell) {
            return self.lists.add(cell);
        }
        let codes = cell.split(u8::is_ascii_whitespace).filter(|code| !code.is_empty());
        if !codes.clone().all(|code| code.iter().any(u8::is_ascii_digit)) {
            return;
        }
        let lettered = codes.filter(|code| code.iter().any(u8::is_ascii_alphabetic));
        if let Some(code) = lettered.clone().find(|code| code.iter().any(|b| b"-/".contains(b))) {
            self.punctuated.add(code);
        }
        if self.clash.is_none() && self.spellings.len() < MAX_CODES {
            lettered.take(MAX_CODES).for_each(|code| self.note_spelling(code));
        }
    }

    fn note_spelling(&mut self, code: &[u8]) {
        let first = self.spellings.entry(code.to_ascii_lowercase()).or_insert_with(|| code.into());
        if first != code {
            self.clash.get_or_insert_with(|| [quote(first), quote(code)]);
        }
    }

    /// Gives at most one warning, and none about what the user asked for.
    pub fn warn(&self, options: &CorpusOptions, control: &Control) -> Result<()> {
        let used = options.for_text();
        let is_custom = used.tokenizer.function().is_some();
        let is_folded_unasked = used.lowercase && options.lowercase.is_none();
        let is_cut_unasked = used.tokenizer.is_for_prose() && options.tokenizer.is_none();
        let keep = "Pass tokenizer=\"whitespace\" to keep codes as they are";
        if let Some(list) = self.lists.if_most_of(self.cells).filter(|_| !is_custom) {
            control.warn(format!(
                "the cells are lists written as text, such as {list}, and were cut again as prose. \
                 Save the table as JSON Lines or Parquet, which keep lists, or pass a tokenizer \
                 that reads them, such as ast.literal_eval"
            ))
        } else if let Some([one, other]) = self.clash.as_ref().filter(|_| is_folded_unasked) {
            control.warn(format!(
                "the cells look like codes, and were lower-cased, so {one} and {other} became one \
                 key. {keep}, or lowercase=True if they are one"
            ))
        } else if let Some(code) = self.punctuated.if_most_of(self.cells).filter(|_| is_cut_unasked)
        {
            control.warn(format!(
                "the cells look like codes, such as {code}, and were cut at punctuation. {keep}"
            ))
        } else {
            Ok(())
        }
    }
}

/// Whether a cell is a list of strings or integers, as Python, NumPy, JSON or R writes it.
fn is_list(cell: &[u8]) -> bool {
    let ([b'[', items @ .., b']'] | [b'(', items @ .., b')'] | [b'c', b'(', items @ .., b')']) =
        cell
    else {
        return false;
    };
    matches!(items, [b'\'' | b'"', .., b'\'' | b'"'])
        || items.iter().all(|byte| byte.is_ascii_digit() || b", -\n".contains(byte))
}
