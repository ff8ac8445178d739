//! Choosing between cosine and BM25 without judgements: by finding documents from their own pieces.

use super::collection::Collection;
use crate::base::{control::Watch, error::Result};
use crate::corpus::cooccur::sparse::Entry;
use crate::model::query::{SearchOptions, bonus::Bonuses, find::counted};
use crate::model::vectors::{Vectors, index::Index};
use crate::train::held_out::{Fold, Scores, choose};
use rayon::prelude::*;
use wordvec_kernels::{dense, random::Random};
use xxhash_rust::xxh3::xxh3_64;

const PIECES: usize = 1500;
/// About as long as a question.
const PIECE_TOKENS: usize = 12;
/// A document is ranked against this many of the best by either score.
const RIVALS: usize = 50;
/// With more documents than this for each number of a vector, the vectors blur them, and so the
/// choice starts from a lower mix.
const CROWDED: usize = 20;
/// Far apart, because a piece is only a rough stand-in for a query.
const MIXES: [f64; 4] = [0.1, 0.25, 0.5, 0.75];

/// Some neighbouring words of a document, and the rest of it.
pub struct Piece {
    pub row: usize,
    query: Vec<Entry>,
    pub rest: Vec<Entry>,
}

pub fn pieces(collection: &Collection, seed: u64) -> Vec<Piece> {
    let terms = |document: usize| Vec::from_iter(collection.terms_in(document));
    let content = |document| xxh3_64(bytemuck::cast_slice(&terms(document)));
    let folds = Fold::scattered(collection.rows.len(), PIECES, seed, content);
    let mut random = Random::new(seed, "pieces");
    let piece = |&document: &usize| {
        let mut rest = terms(document);
        let len = Some(PIECE_TOKENS.min(rest.len() / 2)).filter(|&len| len > 1)?;
        let start = random.below(rest.len() - len + 1);
        let query = counted(rest.drain(start..start + len));
        Some(Piece { row: collection.rows[document] as usize, query, rest: counted(rest) })
    };
    folds.iter().flat_map(Fold::held_out).filter_map(piece).take(2 * PIECES).collect()
}

/// The one under which the rest of each piece's document ranks highest.
pub fn choose_mix(model: &Vectors, pieces: &[Piece], watch: &Watch) -> Result<f64> {
    let usual = if model.len() > CROWDED * model.dim() { 0.25 } else { 0.5 };
    let (Some(index), Some(words)) = (&model.index, &model.word_vectors) else {
        return Ok(usual);
    };
    let queries = Vec::from_iter(pieces.iter().map(|piece| piece.query.clone()));
    let nearest = model.find_terms(index, &queries, None, &SearchOptions::new(RIVALS), watch)?;
    let embed = |terms: &[Entry]| {
        let mut vector = vec![0.0; model.dim()];
        Index::embed(&index.word_rows, &words.table, terms, &mut vector);
        vector
    };
    // The BM25 score and the cosine of the right document, and then of its rivals.
    let contest = |scores: &mut Bonuses, (piece, nearest): (&Piece, &Vec<(usize, f32)>)| {
        let query = embed(&piece.query);
        index.score(&piece.query, scores);
        let best = scores.best(&[], RIVALS, |_| Some(0.0));
        let mut rivals = Vec::from_iter(best.iter().chain(nearest).map(|hit| hit.0));
        rivals.sort_unstable();
        rivals.dedup();
        rivals.retain(|&row| row != piece.row);
        let own = [bm25_of_rest(index, piece), dense::dot(&query, &embed(&piece.rest))];
        let rivals =
            rivals.iter().map(|&row| [scores.of(row), dense::dot(&query, &model.table.row(row))]);
        watch.check().map(|()| Vec::from_iter([own].into_iter().chain(rivals)))
    };
    let cases = pieces.par_iter().zip(&nearest.hits).with_min_len(32);
    let contests: Vec<_> =
        cases.map_init(|| Bonuses::new(model.len()), contest).collect::<Result<_>>()?;
    let gains = |&mix: &f64| -> Scores {
        let gain = |all: &Vec<[f32; 2]>| {
            let top = all.iter().map(|own| own[0]).fold(f32::MIN_POSITIVE, f32::max);
            let score = |own: &[f32; 2]| (1.0 - mix as f32) * own[0] / top + mix as f32 * own[1];
            let rank = all.iter().filter(|own| score(own) >= score(&all[0])).count();
            if rank < RIVALS { 1.0 / (1.0 + rank.max(1) as f32).log2() } else { 0.0 }
        };
        contests.iter().map(gain).collect()
    };
    choose(usual, &[&|_| MIXES.into()], |mixes| Ok(mixes.iter().map(gains).collect()))
}

/// It takes the length that the index has, which counts the piece too.
fn bm25_of_rest(index: &Index, Piece { row, query, rest }: &Piece) -> f32 {
    let of_term = |term: &Entry| {
        let count = rest[rest.binary_search_by_key(&term.column, |own| own.column).ok()?].value;
        let strength = Index::strength(count, index.lengths[*row]);
        Some(term.value * index.weights[term.column as usize] * strength)
    };
    query.iter().filter_map(of_term).sum()
}
