//! Which remedy an audit applies, and which words it gives it.

use super::{Subspace, hard_debias, inlp, rank, soft_debias};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::Vectors;

/// A way to reduce bias.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// [`hard_debias`].
    #[default]
    Hard,
    /// [`soft_debias`].
    Soft {
        /// By default chosen from the words.
        strength: Option<f64>,
    },
    /// [`inlp`], whose groups are the twentieth of the words at each end of the direction.
    Inlp {
        /// By default chosen from the dimension.
        rounds: Option<usize>,
    },
}

/// What a remedy works from.
pub(super) struct Treatment<'a> {
    pub along: &'a Subspace,
    pub keep: &'a [Key],
    pub equalize: &'a [Vec<Key>],
    /// INLP labels words among this many first ones.
    pub limit: usize,
}

impl Remedy {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Hard => "hard debiasing",
            Self::Soft { .. } => "soft debiasing",
            Self::Inlp { .. } => "nullspace projection (INLP)",
        }
    }

    /// The remedy that does as much to this `share` of the words as this one does to all.
    pub(super) fn for_share(self, share: f64) -> Self {
        match self {
            // The loss that it balances grows with the square of the words, its penalty linearly.
            Self::Soft { strength } => Self::Soft { strength: strength.map(|own| share * own) },
            other => other,
        }
    }

    pub(super) fn apply(
        self,
        vectors: &Vectors,
        &Treatment { along, keep, equalize, limit }: &Treatment,
    ) -> Result<Vectors> {
        match self {
            Self::Hard => hard_debias(vectors, along, keep, equalize),
            Self::Soft { strength } => soft_debias(vectors, along, keep, strength),
            Self::Inlp { rounds } => {
                ensure!(
                    along.basis().len() == 1,
                    Setting,
                    "inlp labels words by one direction: for more groups, call bias.inlp"
                );
                let first_words: Vec<Key> = vectors.words().take(limit).collect();
                let ranked = rank(vectors, &first_words, along)?.words;
                let size = (ranked.len() / 20).max(1);
                let ends = [&ranked[..size], &ranked[ranked.len() - size..]];
                let groups = ends.map(|end| end.iter().map(|(word, _)| word.clone()).collect());
                inlp(vectors, &groups, rounds)
            }
        }
    }
}
