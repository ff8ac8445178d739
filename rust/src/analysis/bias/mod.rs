//! Measuring the stereotypes in vectors, reducing them, and testing what is left.
//!
//! [`Audit`] does all three, and sets each figure beside its chance level. The functions give the
//! published figures alone, and most of those are far from neutral even on noise.
//!
//! ```
//! use wordvec::{Key, Vectors, bias};
//!
//! let v = Vectors::new(["she", "he", "nurse"], vec![1., 1., -1., 1., 3., 4.], 2)?;
//! let nurse = [Key::from("nurse")];
//! let gender = bias::direction(&v, &[vec!["she".into(), "he".into()]])?;
//! assert!((bias::direct_bias(&v, &nurse, &gender, 1.0)?.score - 0.6).abs() < 1e-6);
//! let fair = bias::hard_debias(&v, &gender, &[], &[])?;
//! assert!(bias::direct_bias(&fair, &nurse, &gender, 1.0)?.score < 1e-6);
//! # Ok::<(), wordvec::Error>(())
//! ```
//!
//! Words are spelt as the model's tokeniser would spell them, and count once in a list. A list
//! with no known word is an error, and one with mostly unknown words a warning.

mod analogies;
mod audit;
mod hard;
mod inlp;
mod lists;
mod measures;
mod remedy;
mod residual;
mod soft;
mod subspace;
mod svm;
#[cfg(test)]
mod tests;
mod weat;
mod word_lists;

pub use analogies::analogies;
pub use audit::{Audit, AuditReport, Check, Stage, Verdict};
pub use hard::hard_debias;
pub use inlp::inlp;
pub use lists::Coverage;
pub use measures::{Measure, direct_bias, ect, indirect_bias, mac, rank, ripa, rnd};
pub use remedy::Remedy;
pub use residual::{Residual, ResidualScores, residual};
pub use soft::soft_debias;
pub use subspace::{Subspace, direction, subspace};
pub use weat::{Weat, weat};
pub use word_lists::Lists;
