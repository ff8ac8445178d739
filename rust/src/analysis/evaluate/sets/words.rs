//! Lists of words, such as stop words.

use super::SetFile;
use crate::base::error::{Result, ensure};
use crate::input::bytes::{self, Input};
use crate::input::text::{MAX_ROW_BYTES, decode};
use crate::input::{self, cell, dialect::Dialect, header::Wanted};

const WORD: &[&str] =
    &["word", "words", "stopword", "stopwords", "token", "tokens", "term", "terms"];

/// The words of a list in JSON, of a table's column, or of a file in which white space sets them off.
///
/// # Errors
/// If the file cannot be read, or could be read in several ways.
pub fn read_words(file: &SetFile) -> Result<Vec<String>> {
    let path = &file.path;
    let text = bytes::read(path, None, |input| decode(input, &file.dialect)?.peek(MAX_ROW_BYTES))?;
    ensure!(
        text.len() < MAX_ROW_BYTES,
        Data,
        "{}: a list of words may have {MAX_ROW_BYTES} bytes",
        path.display()
    );
    let own = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
    if let Some(words) = cell::list(&text) {
        return Ok(words.iter().map(|word| own(word)).collect());
    }
    let [word] = file.words([WORD])?;
    let plain = Vec::from_iter(own(&text).split_whitespace().map(String::from));
    // A plain list may hold commas and quotes as words, but few of its words hold one.
    let is_joined =
        |word: &&String| word.contains([',', ';', '|', '"']) && word.contains(char::is_alphabetic);
    let is_table = file.dialect.separator.is_some()
        || file.dialect.header.is_some()
        || word.given.is_some()
        || 2 * plain.iter().filter(is_joined).count() >= plain.len().max(1)
        || plain.first().is_some_and(|first| word.is_named(first));
    if !is_table {
        return Ok(plain);
    }
    // On a single line, or with only a separator, every cell is a word, as in `a, an, the`.
    let takes_all = word.given.is_none()
        && (file.dialect.separator.is_some() || !text.trim_ascii().contains(&b'\n'))
        && file.dialect.header != Some(true);
    let dialect = Dialect {
        header: file.dialect.header.or(takes_all.then_some(false)),
        ..file.dialect.clone()
    };
    let wanted = Wanted { columns: &[word], is_ragged: takes_all, ..Wanted::default() };
    let table = &mut *input::open_table(Input::new(&text[..], path), &dialect, &wanted, None)?;
    let column = match table.others(&[])[..] {
        _ if takes_all => None,
        [only] if dialect.header.is_some() => Some(only),
        _ => Some(table.require(word)?),
    };
    let mut words = Vec::new();
    table.each([column], |row| {
        let cells = column.map_or_else(|| row.cells().collect(), |at| vec![row.cell(at)]);
        words.extend(cells.iter().filter_map(|cell| cell.text().map(|word| own(&word))));
        Ok(())
    })?;
    Ok(words)
}
