//! Joining the changes that replicas made to one row from the same start.

/// The factor on the sum of the changes, from the sum of their squared lengths and the squared
/// length of their sum. It gives the sum where they are unrelated, and the mean where they are
/// equal: plain sums diverge on common words, and plain means starve rare ones.
#[inline]
pub fn agreement(squares: f32, square_of_sum: f32) -> f32 {
    if square_of_sum > squares { squares / square_of_sum } else { 1.0 }
}
