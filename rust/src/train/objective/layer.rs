//! The output rows of a loss: one for each word, one for each inner node of the tree, or both.

use super::Loss;
use crate::math::matrix::Matrix;
use crate::train::init::Init;
use crate::vectors::{Predictor, Table, Vectors};
use crate::{Control, Result};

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
    pub(crate) fn inherit(self, mut init: Init, control: &Control) -> Result<Init> {
        if self == Self::Hierarchical && init.tree().is_some() {
            init.vectors.context = None;
            return Ok(init);
        }
        let relatives = ["skipgram", "cbow", "fasttext", "doc2vec"];
        init.keep_context(|model| self != Self::Hierarchical && relatives.contains(&model), control)
    }

    /// Zeros, but for what `init` has.
    pub(crate) fn start(self, words: usize, dim: usize, init: Option<&Init>) -> Result<Matrix> {
        let first_node = self.word_rows(words);
        let nodes = if self.has_tree() { words - 1 } else { 0 };
        let mut output = Matrix::zeros(first_node + nodes, dim)?;
        let Some(init) = init else { return Ok(output) };
        if let Some(context) = &init.vectors.context {
            init.copy_rows(context, &mut output);
        }
        if let Some(tree) = init.tree() {
            for node in 0..nodes {
                output.row_mut(first_node + node).copy_from_slice(&tree.row(node));
            }
        }
        Ok(output)
    }

    /// Makes `output` the context vectors or the tree of `vectors`.
    pub(crate) fn finish(self, output: Matrix, vectors: &mut Vectors) -> Result<()> {
        let part = |rows: std::ops::Range<usize>| {
            Table::from_rows(rows.map(|row| output.row(row)), output.dim())
        };
        match self {
            Self::Both => {
                vectors.context = Some(part(0..vectors.len())?);
                vectors.predictor = Some(Predictor::Tree(part(vectors.len()..output.rows())?));
            }
            Self::Hierarchical => {
                vectors.predictor = Some(Predictor::Tree(Table::from_matrix(output)))
            }
            _ => vectors.context = Some(Table::from_matrix(output)),
        }
        Ok(())
    }
}
