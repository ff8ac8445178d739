//! The likeliest words in a context, by whichever output layer was trained.

use super::best::top_k;
use super::scan;
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::{Part, Predictor, Table, Vectors};
use serde::Serialize;
use wordvec_kernels::dense;
use wordvec_kernels::huffman::HuffmanTree;

/// A word that may stand in a context.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The word.
    pub word: Key,
    /// Its share of a distribution over the whole vocabulary.
    pub probability: f32,
}

impl Vectors {
    /// The `k` likeliest words amid the `context` words, or for NNLM the likeliest to follow them.
    ///
    /// # Errors
    /// If a word is unknown, there is none, or the model has no output layer.
    pub fn predict(
        &self,
        context: impl IntoIterator<Item = impl Into<Key>>,
        k: usize,
    ) -> Result<Vec<Prediction>> {
        let context =
            context.into_iter().map(|word| self.vector(word)).collect::<Result<Vec<_>>>()?;
        ensure!(!context.is_empty(), Data, "predict needs at least one context word");
        let mut mean = vec![0.0; self.dim()];
        context
            .iter()
            .for_each(|vector| dense::add_scaled(&mut mean, 1.0 / context.len() as f32, vector));
        let shares = match (&self.predictor, &self.context) {
            (Some(Predictor::Tree(nodes)), _) => {
                tree_shares(self.counts().unwrap_or_default(), &scan::dots(nodes, &mean)?)
            }
            (Some(Predictor::Network { start, hidden, output }), _) => {
                softmax(output, &activations(start, hidden, &context)?)?
            }
            (None, Some(output)) => softmax(output, &mean)?,
            (None, None) => {
                self.require_part(Part::Context, "predict")?;
                let fix = "only a trained model and its native file keep them";
                return Err(Error::Data(format!(
                    "predict needs the context (output) vectors: {fix}"
                )));
            }
        };
        let best = top_k(&shares, k, &[]).into_iter();
        Ok(best
            .map(|(row, probability)| Prediction { word: self.keys.key(row), probability })
            .collect())
    }
}

fn softmax(output: &Table, input: &[f32]) -> Result<Vec<f32>> {
    let mut shares = scan::dots(output, input)?;
    dense::softmax(&mut shares);
    Ok(shares)
}

fn tree_shares(counts: &[u64], scores: &[f32]) -> Vec<f32> {
    let tree = HuffmanTree::new(counts);
    let branch = |(node, sign): (u32, f32)| 1.0 / (1.0 + (-sign * scores[node as usize]).exp());
    (0..counts.len()).map(|leaf| tree.path(leaf).map(branch).product()).collect()
}

/// NNLM's hidden layer over the last words of `context`, and the 1 that meets the output biases.
fn activations(start: &Table, hidden: &Table, context: &[Vec<f32>]) -> Result<Vec<f32>> {
    let window = (hidden.dim() - 1) / start.dim();
    let last = &context[context.len().saturating_sub(window)..];
    let joined = [start.row(0).repeat(window - last.len()), last.concat(), vec![1.0]].concat();
    Ok(scan::dots(hidden, &joined)?.into_iter().map(f32::tanh).chain([1.0]).collect())
}
