//! Graphs, and the random walks that make a corpus of them.

mod links;
mod read;
mod walks;

pub use read::{GraphFormat, GraphOptions};
pub use walks::Walks;

use crate::base::error::{Result, ensure};
use crate::base::{key::Key, memory};
use crate::text::interner::Interner;

/// Named nodes and the edges between them, for [`Walks`].
#[derive(Default)]
pub struct Graph {
    nodes: Interner,
    edges: Vec<(u32, u32, f32)>,
    /// Whether its file says that each edge stands for both directions.
    is_symmetric: bool,
}

impl Graph {
    /// One with no node.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node, which need have no edge. Its name is kept as text.
    pub fn node(&mut self, name: impl Into<Key>) {
        self.nodes.intern(&name.into().bytes());
    }

    /// Adds an edge and its nodes. An edge that is given twice counts twice.
    ///
    /// # Errors
    /// If the weight is negative or not finite.
    pub fn edge(&mut self, from: impl Into<Key>, to: impl Into<Key>, weight: f32) -> Result<()> {
        self.join(&from.into().bytes(), &to.into().bytes(), weight)
    }

    fn join(&mut self, from: &[u8], to: &[u8], weight: f32) -> Result<()> {
        ensure!(
            weight >= 0.0 && weight.is_finite(),
            Data,
            "a weight must be a finite number that is not negative, not {weight}"
        );
        let edge = (self.nodes.intern(from), self.nodes.intern(to), weight);
        memory::reserve(&mut self.edges, 1)?;
        self.edges.extend((weight > 0.0).then_some(edge));
        Ok(())
    }
}
