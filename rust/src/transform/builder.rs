//! Several changes to vectors, named one by one.

use crate::{Control, Dtype, Key, Result, Vectors};

#[derive(Clone, Debug)]
enum Change {
    Subset(Vec<Key>),
    Prune { words: Option<usize>, ngrams: Option<usize> },
    Normalize,
    Reduce(usize),
    RemoveComponents(usize),
    Align(Box<Vectors>, Option<Vec<(Key, Key)>>),
    Store(Dtype),
}

/// Changes that make new [`Vectors`] from old, in the order in which they are named.
///
/// ```
/// use wordvec::{Dtype, Transform, Vectors};
///
/// let vectors = Vectors::new(["a", "b", "c"], vec![3., 4., 0., 1., 8., 6.], 2)?;
/// let small = Transform::new().most_words(2).normalize().astype(Dtype::Float16).apply(&vectors)?;
/// assert_eq!((small.len(), small.vector("b")?), (2, vec![0., 1.]));
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Transform(Vec<Change>);

impl Transform {
    /// No change.
    pub fn new() -> Self {
        Self::default()
    }

    fn then(mut self, change: Change) -> Self {
        self.0.push(change);
        self
    }

    /// Keeps only these words: see [`Vectors::subset`].
    pub fn subset(self, words: impl IntoIterator<Item: Into<Key>>) -> Self {
        self.then(Change::Subset(words.into_iter().map(Into::into).collect()))
    }

    /// Keeps at most this many of the commonest words: see [`Vectors::prune`].
    pub fn most_words(self, words: usize) -> Self {
        self.then(Change::Prune { words: Some(words), ngrams: None })
    }

    /// Keeps at most this many of the most useful n-grams: see [`Vectors::prune`].
    pub fn most_ngrams(self, ngrams: usize) -> Self {
        self.then(Change::Prune { words: None, ngrams: Some(ngrams) })
    }

    /// Scales each vector to unit length.
    pub fn normalize(self) -> Self {
        self.then(Change::Normalize)
    }

    /// Keeps the first `dim` principal components: see [`Vectors::reduce`].
    pub fn reduce(self, dim: usize) -> Self {
        self.then(Change::Reduce(dim))
    }

    /// Removes the mean and the first `n` principal components.
    pub fn remove_components(self, n: usize) -> Self {
        self.then(Change::RemoveComponents(n))
    }

    /// Rotates into the space of `target`, by the words that both have.
    pub fn align(self, target: &Vectors) -> Self {
        self.then(Change::Align(target.clone().into(), None))
    }

    /// Rotates into the space of `target`, by pairs of a word here and a word there.
    pub fn align_by(
        self,
        target: &Vectors,
        pairs: impl IntoIterator<Item = (impl Into<Key>, impl Into<Key>)>,
    ) -> Self {
        let pairs = pairs.into_iter().map(|(from, to)| (from.into(), to.into())).collect();
        self.then(Change::Align(target.clone().into(), Some(pairs)))
    }

    /// Stores the rows as `dtype`.
    pub fn astype(self, dtype: Dtype) -> Self {
        self.then(Change::Store(dtype))
    }

    /// Makes the changes, on all cores.
    ///
    /// # Errors
    /// If one does not fit the vectors, as with an unknown word or a larger dim than they have.
    pub fn apply(&self, vectors: &Vectors) -> Result<Vectors> {
        self.apply_with(vectors, &Control::new())
    }

    /// As [`apply`](Self::apply), with threads and cancellation.
    ///
    /// # Errors
    /// The same, and what `control` stops it with.
    pub fn apply_with(&self, vectors: &Vectors, control: &Control) -> Result<Vectors> {
        let _call = control.call();
        self.0.iter().try_fold(vectors.clone(), |vectors, change| match change {
            Change::Subset(words) => vectors.subset(words, control),
            Change::Prune { words, ngrams } => vectors.prune(*words, *ngrams, control),
            Change::Normalize => vectors.normalize(control),
            Change::Reduce(dim) => vectors.reduce(*dim, control),
            Change::RemoveComponents(n) => vectors.remove_components(*n, control),
            Change::Align(target, pairs) => vectors.align(target, pairs.as_deref(), control),
            Change::Store(dtype) => vectors.astype(*dtype, control),
        })
    }
}
