//! The (centre, context) pairs of a corpus, for people to look at.

use super::{Corpus, LINE_END, chunks};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;

/// The iterator that [`Corpus::pairs`] returns.
pub struct Pairs(Box<dyn Iterator<Item = (Key, Key)> + Send + Sync>);

impl Iterator for Pairs {
    type Item = (Key, Key);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl Corpus {
    /// Each word with each word up to `window` away in its line, lazily and in order: what
    /// training sees before `min_count`, subsampling and window shrinking.
    ///
    /// # Errors
    /// If `window` is 0.
    pub fn pairs(&self, window: usize) -> Result<Pairs> {
        ensure!(window >= 1, Setting, "window must be at least 1, not {window}");
        let stream = self.stream.clone();
        let corpus = self.clone();
        let mut start = 0;
        let lines = std::iter::from_fn(move || {
            let line = start..start + stream[start..].iter().position(|&id| id >= LINE_END)?;
            start = line.end + 1;
            Some(line)
        });
        let positions = lines.flat_map(move |line| {
            line.clone().flat_map(move |centre| {
                chunks::window(&line, centre, window).map(move |context| (centre, context))
            })
        });
        let word =
            move |at: usize| corpus.keys.key(corpus.rows[corpus.stream[at] as usize] as usize);
        Ok(Pairs(Box::new(positions.map(move |(centre, context)| (word(centre), word(context))))))
    }
}
