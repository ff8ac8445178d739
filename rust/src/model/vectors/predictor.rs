//! Output layers that are not one vector for each word.

use super::{Table, Vectors};
use crate::base::error::Result;
use crate::base::tensors::{TensorFile, TensorWriter};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a model has only one")]
pub enum Predictor {
    /// The inner nodes of the Huffman tree over the counts.
    Tree(Table),
    /// NNLM's layers. Each row of `hidden` and `output` ends in its bias; `start` is the one
    /// vector that stands for each word before the start of a line.
    Network { start: Table, hidden: Table, output: Table },
}

impl Predictor {
    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        match self {
            Self::Tree(nodes) => nodes.write("tree", out),
            Self::Network { start, hidden, output } => {
                start.write("network.start", out);
                hidden.write("network.hidden", out);
                output.write("network.output", out);
            }
        }
    }

    pub fn read(file: &TensorFile) -> Result<Option<Self>> {
        let table = |name| Table::read(name, file);
        Ok(if file.has("tree") {
            Some(Self::Tree(table("tree")?))
        } else if file.has("network.start") {
            let start = table("network.start")?;
            let hidden = table("network.hidden")?;
            Some(Self::Network { start, hidden, output: table("network.output")? })
        } else {
            None
        })
    }

    /// Whether the shapes agree with each other and with `vectors`.
    pub fn fits(&self, vectors: &Vectors) -> bool {
        let len = vectors.len();
        let dim = vectors.dim();
        let shape = |table: &Table| (table.len(), table.dim());
        match self {
            Self::Tree(nodes) => {
                vectors.counts.is_some() && (nodes.len() + 1, nodes.dim()) == (len, dim)
            }
            Self::Network { start, hidden, output } => {
                shape(start) == (1, dim)
                    && (hidden.dim() - 1).is_multiple_of(dim)
                    && shape(output) == (len, hidden.len() + 1)
            }
        }
    }
}
