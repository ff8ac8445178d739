//! The inner loops of wordvec's trainers. This crate is no stable interface: use `wordvec`.
//!
//! It stands apart so that a change to a kernel is compiled and timed in under a minute:
//!
//! ```sh
//! cargo bench -p wordvec-kernels -- corpus.txt skipgram cbow fasttext
//! ```
//!
//! Each module builds on those below it.
//!
//! | Module | Job |
//! |---|---|
//! | [`window`] | One thread's pass over a chunk of text |
//! | [`objective`] | The output rows that a prediction is scored against |
//! | [`hogwild`] | Rows that threads share, and the steps that move them |
//! | [`arithmetic`] | The vector operations of each number type and CPU level |
//! | [`simd`], [`dense`], [`random`], [`huffman`] | The choice of CPU level, plain vectors, random streams, and the tree |

pub mod arithmetic;
pub mod dense;
pub mod hogwild;
pub mod huffman;
pub mod objective;
pub mod random;
pub mod simd;
pub mod window;
