//! The arithmetic of training on several machines, for a scheduler to call. It holds no network
//! code. It serves the Python package's Dask support, and is no stable interface.
//!
//! The files are divided into parts, whose word counts add up to a [`Census`]. The client runs the
//! usual run loop through [`lead`]. In each round, every worker trains its [`Replica`] on its
//! [`Part`]s, the changed rows are [`merge`]d in stripes, and everyone applies the result.

mod census;
mod changes;
mod leader;
mod worker;

pub use crate::corpus::divide::{Piece, divide};
pub use crate::run::Tally;
pub use census::Census;
pub use changes::merge;
pub use leader::{Round, RoundEnd, lead};
pub use worker::{Part, Replica, count_cells};

use crate::error::{Result, ensure};
use crate::{CooccurrenceOptions, Trainer};

/// The most parts that `trainer` can use; an error if it cannot run on a cluster.
pub fn most_parts(trainer: &Trainer) -> Result<usize> {
    let most = trainer.recipe().most_parts();
    let model = trainer.model();
    ensure!(
        most > 1,
        Setting,
        "{model} cannot run on a cluster: use skipgram, cbow, fasttext or glove, or leave out client"
    );
    Ok(most)
}

/// How `trainer` counts co-occurrences, if it trains on them.
pub fn counting(trainer: &Trainer) -> Option<CooccurrenceOptions> {
    match trainer {
        Trainer::GloVe(glove) => Some(glove.counting()),
        _ => None,
    }
}
