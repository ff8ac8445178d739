//! `wordvec._native`: conversions, the GIL and exceptions. The typed API is in `python/wordvec`.

mod analysis;
mod base;
mod corpus;
mod formats;
mod input;
mod model;
mod train;

use pyo3::prelude::*;

/// The instruction set that the kernels use here: "avx512", "avx2", "neon" or "portable".
#[pyfunction]
fn simd_level() -> &'static str {
    wordvec::simd_level()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        analysis::audit::{Audit, check_lists, load_lists},
        analysis::bias::Bias,
        analysis::compare::{compare, fit_resampled, periods},
        analysis::evaluate::{align, analogies, read_words, sentence_similarity, share_interval},
        analysis::evaluate::{retrieval, translate, word_similarity},
        base::control::Run,
        corpus::phrases::{PhraseRules, check_phrases},
        corpus::{Corpus, Items, cooccur::Cooccurrence, graph::walk, reading::Reading},
        formats::{Loader, check_name, file_checksum, write_file, write_folder},
        model::parts::{ngram_buckets, ngram_rows, safetensors_file, tokenization, tree},
        model::parts::{with_context, with_counts, with_pretrained_tokenizer, with_settings},
        model::parts::{with_subwords_of, with_tree, with_word_vectors},
        model::search::{Filter, find, nearest, odd_one_out, recommend, search},
        model::transform::{astype, embed, infer, normalize, prune, reduce},
        model::transform::{remove_components, subset, tokenize},
        model::{classifier::Classifier, pieces::Pieces, vectors::Vectors},
        simd_level,
        train::cluster::{Part, Replica, bearable_parts, census, count_cells, divide},
        train::cluster::{merge_changes, plan_cluster, sum_censuses},
        train::{Trainer, epochs::Snapshot, plan_effort},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMATS: &[&str] = wordvec::Format::NAMES;

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        wordvec::read_parquet_with(super::input::table::open_parquet);
        Ok(())
    }
}
