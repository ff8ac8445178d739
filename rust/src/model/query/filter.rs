//! Which words may be hits, looked up once.

use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::Vectors;
use crate::text::keys::Keys;
use std::{fmt, sync::Arc};

/// Some words of one vocabulary, for [`SearchOptions::within`](crate::SearchOptions::within).
/// Clones share their memory.
///
/// ```
/// use wordvec::{Filter, SearchOptions, Vectors};
///
/// let items = Vectors::new(["tea", "mug", "saw"], vec![1., 0., 8., 6., 0., 1.], 2)?;
/// let in_stock = Filter::all(&items).deny(["mug"])?;
/// let found = items.search(&["tea".into()], &SearchOptions::new(1).within(&in_stock))?;
/// assert_eq!(found.hits, [[(2, 0.)]]);
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone)]
pub struct Filter {
    keys: Keys,
    pub(super) passes: Arc<[bool]>,
}

impl Filter {
    /// Lets every word of `vectors` pass.
    pub fn all(vectors: &Vectors) -> Self {
        Self { keys: vectors.keys.clone(), passes: vec![true; vectors.len()].into() }
    }

    /// Lets only these pass, of those that did. Words that the vectors lack are passed over.
    ///
    /// # Errors
    /// If they are text and the vectors' keys integers, or the other way round.
    pub fn allow(self, words: impl IntoIterator<Item: Into<Key>>) -> Result<Self> {
        let mut passes = vec![false; self.passes.len()];
        rows_of(&self.keys, words)?.into_iter().for_each(|row| passes[row] = self.passes[row]);
        Ok(Self { passes: passes.into(), ..self })
    }

    /// Lets none of these pass.
    ///
    /// # Errors
    /// As for [`allow`](Self::allow).
    pub fn deny(mut self, words: impl IntoIterator<Item: Into<Key>>) -> Result<Self> {
        let passes = Arc::make_mut(&mut self.passes);
        rows_of(&self.keys, words)?.into_iter().for_each(|row| passes[row] = false);
        Ok(self)
    }

    /// How many words pass.
    pub fn count(&self) -> usize {
        self.passes.iter().filter(|&&passes| passes).count()
    }

    pub(super) fn require_for(&self, vectors: &Vectors) -> Result<()> {
        let fix = "make it again from these vectors";
        ensure!(self.keys == vectors.keys, Setting, "this filter is for other words: {fix}");
        Ok(())
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Filter({} of {} words)", self.count(), self.passes.len())
    }
}

/// The rows of those words that are here. A key of the wrong kind could never filter anything.
pub(super) fn rows_of(
    keys: &Keys,
    words: impl IntoIterator<Item: Into<Key>>,
) -> Result<Vec<usize>> {
    let mut rows = Vec::new();
    for word in words.into_iter().map(Into::into) {
        if word.kind() != keys.kind() {
            return Err(Error::InputType(format!("cannot filter: {}", keys.unknown(&word))));
        }
        rows.extend(keys.find(&word));
    }
    Ok(rows)
}
