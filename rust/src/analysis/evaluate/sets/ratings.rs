//! Pairs of words or texts, each with a rating.

use super::{SetFile, find_words, whole_rows, words_of};
use crate::base::error::Result;
use crate::input::header::{Sample, is_numbering};
use crate::input::{cell::is_number, rows::Row, table::Column};

const WORDS: [&[&str]; 2] = [
    &["word1", "w1", "term1", "text1", "sentence1", "sentencea"],
    &["word2", "w2", "term2", "text2", "sentence2", "sentenceb"],
];
const RATING: &[&str] =
    &["score", "rating", "similarity", "sim", "humanmean", "simlex999", "relatednessscore"];

pub struct RatedPairs {
    pub pairs: Vec<([String; 2], f64)>,
    /// The titles and header that stood before the first pair.
    pub preamble: Vec<String>,
}

/// `marks` start a comment.
pub fn read_pairs(file: &SetFile, marks: &'static [u8]) -> Result<RatedPairs> {
    let words = file.words(WORDS)?;
    let rating = Column::new("rating_column", &file.rating_column).or_usual(RATING);
    let is_pair = |row: &Row, _: &Sample| {
        row.width() == 3 && is_number(row.cell(2)) && !is_numbering(row.cells())
    };
    file.read((&[words[0], words[1], rating], marks, &is_pair), |table| {
        let rating = match (table.find(rating)?, &table.others(&[])[..]) {
            (Some(column), _) | (None, &[_, _, column]) => column,
            _ => table.require(rating)?,
        };
        let mut others = table.others(&[rating]);
        // What follows two words and their rating is a note.
        if others.partition_point(|&column| column < rating) == 2 {
            others.truncate(2);
        }
        let columns = find_words(table, words, &others)?;
        let mut preamble = None;
        let pairs = whole_rows(table, |row| {
            let lines = row.skipped().iter().map(|line| String::from_utf8_lossy(line.raw()));
            let titles =
                lines.filter(|line| !line.starts_with('#')).map(|line| line.trim_end().into());
            preamble.get_or_insert_with(|| titles.collect());
            Ok(words_of(row, columns).zip(row.cell(rating).number("the rating")?))
        })?;
        Ok(RatedPairs { pairs, preamble: preamble.unwrap_or_default() })
    })
}
