//! The losses that a model of windows can have, and their output rows: one for each word, one for
//! each inner node of the tree, or both.

use super::init::Init;
use super::settings::choice;
use crate::base::error::Result;
use crate::base::math::tensor::{Precision, Tensor};
use crate::model::vectors::{Predictor, Table, Vectors};
use wordvec_kernels::huffman::HuffmanTree;
use wordvec_kernels::objective::{Noise, Objective};

choice!(
    /// How the probability of a word in its context is trained.
    Loss {
        /// Tell the word from a few noise words.
        Negative = "negative",
        /// Find the word down a Huffman tree, by one binary choice at each node.
        Hierarchical = "hierarchical",
        /// The exact softmax over all words. Only for small vocabularies.
        Softmax = "softmax",
        /// The sum of the negative and the hierarchical loss, as gensim has it under `hs=1`.
        Both = "both",
    }
);

choice!(
    /// How far noise words are reused. Each follows the noise distribution whichever is chosen.
    NegativeSharing {
        /// A window's pairs share their negatives. One in five is newly drawn; the rest come from
        /// the last 128, whose rows are in cache.
        Pool = "pool",
        /// A window's pairs share negatives that are all newly drawn (Ji et al. 2016).
        Window = "window",
        /// Each pair draws its own, as in the textbook.
        Pair = "pair",
    }
);

/// The settings of an objective.
#[derive(Clone, Copy)]
pub struct Goal {
    pub loss: Loss,
    pub negatives: usize,
    /// Unless it is given, a pool.
    pub sharing: Option<NegativeSharing>,
    pub noise_exponent: f64,
}

impl Goal {
    /// `counts` include those of `init`: against its own words alone, a text on one topic would push
    /// a new word away from that topic.
    pub fn objective(self, counts: &[u64]) -> Objective {
        let Self { loss, negatives, sharing, noise_exponent } = self;
        let is_pooled = sharing.is_none_or(|sharing| sharing == NegativeSharing::Pool);
        let fresh = if is_pooled { negatives.div_ceil(5) } else { negatives };
        let noise = || Noise::new(counts, noise_exponent, negatives, fresh);
        match loss {
            Loss::Negative => Objective::Negative(noise()),
            Loss::Both => Objective::Both(noise(), HuffmanTree::new(counts)),
            Loss::Hierarchical => Objective::Hierarchical(HuffmanTree::new(counts)),
            Loss::Softmax => Objective::Softmax,
        }
    }
}

impl Loss {
    pub(crate) fn has_noise(self) -> bool {
        matches!(self, Self::Negative | Self::Both)
    }

    pub(crate) fn has_tree(self) -> bool {
        matches!(self, Self::Hierarchical | Self::Both)
    }

    fn word_rows(self, words: usize) -> usize {
        if self == Self::Hierarchical { 0 } else { words }
    }

    /// Drops the old output rows that do not suit this loss, and warns if it must start afresh.
    pub(crate) fn inherit(self, mut init: Init) -> Result<Init> {
        if self == Self::Hierarchical && init.tree().is_some() {
            init.vectors.context = None;
            return Ok(init);
        }
        let relatives = ["skipgram", "cbow", "fasttext", "doc2vec"];
        init.keep_context(|model| self != Self::Hierarchical && relatives.contains(&model))
    }

    /// Zeros, but for what `init` has, which needs floats.
    pub(crate) fn start(
        self,
        words: usize,
        dim: usize,
        init: Option<&Init>,
        precision: Precision,
    ) -> Result<Tensor> {
        let first_node = self.word_rows(words);
        let nodes = if self.has_tree() { words - 1 } else { 0 };
        let mut output = Tensor::zeros(first_node + nodes, dim, precision)?;
        let Some(init) = init else { return Ok(output) };
        if let Some(context) = &init.vectors.context {
            init.copy_rows(context, output.floats_mut());
        }
        if let Some(tree) = init.tree() {
            for node in 0..nodes {
                output.floats_mut().row_mut(first_node + node).copy_from_slice(&tree.row(node));
            }
        }
        Ok(output)
    }

    /// Makes `output` the context vectors or the tree of `vectors`.
    pub(crate) fn finish(self, output: Tensor, vectors: &mut Vectors) -> Result<()> {
        let part = |rows: std::ops::Range<usize>| {
            output.select(&Vec::from_iter(rows)).map(Table::from_tensor)
        };
        match self {
            Self::Both => {
                vectors.context = Some(part(0..vectors.len())?);
                vectors.predictor = Some(Predictor::Tree(part(vectors.len()..output.rows())?));
            }
            Self::Hierarchical => {
                vectors.predictor = Some(Predictor::Tree(Table::from_tensor(output)))
            }
            _ => vectors.context = Some(Table::from_tensor(output)),
        }
        Ok(())
    }
}
