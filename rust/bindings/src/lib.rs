//! `wordvec._native`: conversions, the GIL and exceptions. The typed API is in `python/wordvec`.

mod arguments;
mod arrays;
mod audit;
mod bias;
mod classify;
mod cluster;
mod compare;
mod control;
mod cooccur;
mod corpus;
mod errors;
mod evaluate;
mod graph;
mod keys;
mod loading;
mod parts;
mod phrases;
mod pieces;
mod rounds;
mod search;
mod sources;
mod tags;
mod train;
mod transform;
mod vectors;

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
        audit::{Audit, check_lists, load_lists},
        bias::Bias,
        classify::Classifier,
        cluster::{
            Part, Replica, bearable_parts, census, count_cells, divide, merge_changes,
            plan_cluster, sum_censuses,
        },
        compare::{compare, fit_resampled, periods},
        control::Run,
        cooccur::Cooccurrence,
        corpus::{Corpus, Documents, Pairs, Reading},
        evaluate::{
            align, analogies, read_words, sentence_similarity, share_interval, translate,
            word_similarity,
        },
        graph::{walk_edges, walk_file},
        loading::{Loader, file_checksum},
        parts::{
            ngram_buckets, ngram_rows, safetensors_file, tokenization, tree, with_context,
            with_counts, with_pretrained_tokenizer, with_settings, with_subwords_of, with_tree,
            with_word_vectors,
        },
        phrases::{PhraseRules, phrase_options},
        pieces::Pieces,
        search::{Filter, nearest, odd_one_out, recommend, search},
        simd_level,
        train::{Snapshot, Trainer, plan_effort},
        transform::{astype, embed, infer, normalize, prune, reduce, remove_components, subset},
        vectors::Vectors,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMATS: &[&str] = wordvec::Format::NAMES;
}
