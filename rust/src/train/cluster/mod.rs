//! The arithmetic of training on several machines, for a scheduler to call. It holds no network
//! code. It serves the Python package's Dask support, and is no stable interface.
//!
//! The files are divided into parts, whose word counts add up to a [`Census`]. The client runs the
//! usual run loop through [`lead`]. In each round, every worker trains its [`Replica`] on its
//! [`Part`]s, the changed rows are [`merge`]d in stripes, and everyone applies the result.

mod census;
mod changes;
mod divide;
mod leader;
mod worker;

pub use crate::train::run::Tally;
pub use census::Census;
pub use changes::merge;
pub use divide::{Piece, divide};
pub use leader::{Round, RoundEnd, bearable_parts, lead};
pub use worker::{Part, Replica, count_cells};

use crate::base::error::{Error, Result};
use crate::train::{CellDivision, Division, Trainer};

/// The most parts that `trainer` can use, and whether it trains on co-occurrences.
///
/// # Errors
/// If it cannot run on a cluster.
pub fn plan(trainer: &Trainer) -> Result<(usize, bool)> {
    match trainer.recipe().division() {
        Some(Division::Text) => Ok((usize::MAX, false)),
        Some(Division::Cells(cells)) => Ok((cells.most_parts, true)),
        None => Err(Error::Setting(format!(
            "{} cannot run on a cluster: use skipgram, cbow, fasttext or glove, or leave out client",
            trainer.model()
        ))),
    }
}

fn cell_division(trainer: &Trainer) -> Option<CellDivision> {
    match trainer.recipe().division()? {
        Division::Cells(cells) => Some(cells),
        Division::Text => None,
    }
}
