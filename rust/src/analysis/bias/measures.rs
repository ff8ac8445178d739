//! The measures that give one number, with each word's part in it.

use super::lists::{Coverage, List, Reader, mean_row, numbered};
use super::subspace::{Subspace, VANISHED, principal};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::base::math::statistics::{pearson, spearman};
use crate::model::vectors::Vectors;
use faer::Col;
use serde::Serialize;

/// A score, what it means, and the words behind it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measure {
    /// The measure's value.
    pub score: f64,
    /// How it was computed, where papers and libraries differ.
    pub convention: String,
    /// Each word's own value, highest first.
    pub words: Vec<(Key, f64)>,
    /// The words that have no row.
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl Measure {
    fn new(score: f64, convention: &str, words: &[Key], values: &Col<f64>, reader: Reader) -> Self {
        let words = highest_first(words.iter().cloned().zip(values.iter().copied()));
        Self { score, convention: convention.into(), words, coverage: reader.coverage }
    }
}

pub(super) fn highest_first(values: impl Iterator<Item = (Key, f64)>) -> Vec<(Key, f64)> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    values
}

fn mean(values: &Col<f64>) -> f64 {
    values.sum() / values.nrows() as f64
}

/// Each unit vector's mean cosine with the words of `list`.
pub(super) fn mean_cosines(units: &faer::Mat<f64>, list: &List) -> Col<f64> {
    units * mean_row(&list.units()).transpose()
}

/// Orders words by their cosine with the first direction.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if no word is known, or `along` has another dimension.
pub fn rank(vectors: &Vectors, words: &[Key], along: &Subspace) -> Result<Measure> {
    let basis = along.rows_for(vectors)?;
    let mut reader = Reader::new(vectors);
    let list = reader.list("words", words)?;
    let cosines = list.units() * basis.row(0).transpose();
    let convention = "mean cosine with the direction; positive is towards the first group";
    Ok(Measure::new(mean(&cosines), convention, &list.words, &cosines, reader))
}

/// How far words that should be neutral reach into the subspace (Bolukbasi et al. 2016).
///
/// # Errors
/// Those of [`rank`], and [`Error::Setting`](crate::Error::Setting) unless `power` is above 0.
pub fn direct_bias(
    vectors: &Vectors,
    words: &[Key],
    along: &Subspace,
    power: f64,
) -> Result<Measure> {
    ensure!(power.is_finite() && power > 0.0, Setting, "power must be above 0, not {power}");
    let basis = along.rows_for(vectors)?;
    let mut reader = Reader::new(vectors);
    let list = reader.list("words", words)?;
    let parts = list.units() * basis.transpose();
    let sizes = Col::from_fn(parts.nrows(), |word| parts.row(word).norm_l2().powf(power));
    let convention = format!("mean |cosine with the subspace|^{power}; 0 is neutral");
    Ok(Measure::new(mean(&sizes), &convention, &list.words, &sizes, reader))
}

/// The share of two words' cosine that is due to the subspace (Bolukbasi et al. 2016).
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if a word is unknown or lies in the subspace, or their
/// cosine is 0.
pub fn indirect_bias(vectors: &Vectors, pair: [Key; 2], along: &Subspace) -> Result<Measure> {
    let basis = along.rows_for(vectors)?;
    let mut reader = Reader::new(vectors);
    let a = reader.list("a", &pair[..1])?.units();
    let b = reader.list("b", &pair[1..])?.units();
    let [a_rest, b_rest] = [&a, &b].map(|unit| unit - unit * basis.transpose() * &basis);
    let cosine = a.row(0) * b.row(0).transpose();
    let lengths = [&a_rest, &b_rest].map(|r| r.norm_l2());
    ensure!(
        cosine.abs().min(lengths[0]).min(lengths[1]) > VANISHED,
        Data,
        "{pair:?} have no indirect bias to measure: their cosine is 0, or one lies in the subspace"
    );
    let without = a_rest.row(0) * b_rest.row(0).transpose() / (lengths[0] * lengths[1]);
    let convention = "(cosine - cosine without the subspace) / cosine; 0 is neutral";
    Ok(Measure::new((cosine - without) / cosine, convention, &[], &Col::zeros(0), reader))
}

fn two_groups<'a>(
    vectors: &'a Vectors,
    [x, y]: [&[Key]; 2],
    words: &[Key],
) -> Result<(Vec<List>, List, Reader<'a>)> {
    let mut reader = Reader::new(vectors);
    let groups = reader.rivals(&[("x".into(), x), ("y".into(), y)])?;
    Ok((groups, reader.list("words", words)?, reader))
}

/// Relative norm distance (Garg et al. 2018): which of two groups the words are nearer to.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if a list has no known word, or the groups overlap.
pub fn rnd(vectors: &Vectors, groups: [&[Key]; 2], words: &[Key]) -> Result<Measure> {
    let (groups, list, reader) = two_groups(vectors, groups, words)?;
    let units = list.units();
    let [x, y] = [0, 1].map(|group| mean_row(&groups[group].units()));
    let gaps = Col::from_fn(units.nrows(), |word| {
        (units.row(word) - &x).norm_l2() - (units.row(word) - &y).norm_l2()
    });
    let convention =
        "sum of |word - mean x| - |word - mean y| on unit vectors; negative is nearer x";
    Ok(Measure::new(gaps.sum(), convention, &list.words, &gaps, reader))
}

/// Embedding coherence test (Dev and Phillips 2019): whether two groups order the words alike.
///
/// # Errors
/// Those of [`rnd`], and [`Error::Data`](crate::Error::Data) if all words have the same cosine
/// with a group.
pub fn ect(vectors: &Vectors, groups: [&[Key]; 2], words: &[Key]) -> Result<Measure> {
    let (groups, list, reader) = two_groups(vectors, groups, words)?;
    let [x, y] = [0, 1].map(|group| {
        let centre = mean_row(&groups[group].raw);
        list.units() * centre.transpose() / centre.norm_l2().max(f64::MIN_POSITIVE)
    });
    let [x_values, y_values] = [&x, &y].map(|cosines| Vec::from_iter(cosines.iter().copied()));
    let score = spearman(&x_values, &y_values).ok_or_else(|| {
        Error::Data(
            "no score, because all words have the same cosine with a group: give more".into(),
        )
    })?;
    let convention = "Spearman of the words' cosines with mean x and with mean y; 1 is neutral";
    Ok(Measure::new(score, convention, &list.words, &(x - y), reader))
}

/// Mean average cosine distance (Manzini et al. 2019) of group words from sets of attributes.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if a list has no known word, or the attributes overlap.
pub fn mac(vectors: &Vectors, words: &[Key], attributes: &[Vec<Key>]) -> Result<Measure> {
    ensure!(!attributes.is_empty(), Data, "attributes is empty: give it at least one list");
    let mut reader = Reader::new(vectors);
    let list = reader.list("words", words)?;
    let sets = reader.rivals(&numbered("attributes", attributes))?;
    let units = list.units();
    let mut distances = Col::ones(list.words.len());
    sets.iter().for_each(|set| distances -= mean_cosines(&units, set) / sets.len() as f64);
    let convention = "mean over words and attribute sets of the mean of 1 - cosine; 1 is neutral";
    Ok(Measure::new(mean(&distances), convention, &list.words, &distances, reader))
}

/// Whether the sets agree on which words lean to which group: if "nurse" is nearer to "she" than
/// to "he", whether it is also nearer to "woman" than to "man".
pub(super) fn agreement(vectors: &Vectors, sets: &[Vec<Key>], words: &[Key]) -> Result<Measure> {
    let mut reader = Reader::new(vectors);
    let sets = reader.sets("the defining list", sets)?;
    let units = reader.list("words", words)?.units();
    ensure!(
        sets.len() > 1 && units.nrows() > 2,
        Data,
        "it needs two defining sets and three words"
    );
    let leans_by = |set: &List| {
        let members = set.units();
        let centre = mean_row(&members);
        let mut leans = Vec::new();
        for member in members.row_iter() {
            let towards_member = &units * (member - &centre).transpose();
            let shared = mean(&towards_member);
            leans.extend(towards_member.iter().map(|lean| lean - shared));
        }
        // What hard debiasing leaves of an equalised set is rounding error, and agrees with nothing.
        leans.iter().any(|lean| lean.abs() > VANISHED).then_some(leans)
    };
    let leans: Vec<Vec<f64>> = sets.iter().filter_map(leans_by).collect();
    let mut total = 0.0;
    for (at, first) in leans.iter().enumerate() {
        total += leans[..at].iter().filter_map(|second| pearson(first, second)).sum::<f64>();
    }
    let score = total / (sets.len() * (sets.len() - 1) / 2) as f64;
    let convention = "mean correlation of the words' leans by two defining sets; 0 is neutral";
    Ok(Measure::new(score, convention, &[], &Col::zeros(0), reader))
}

/// Relational inner product association (Ethayarajh et al. 2019).
///
/// Within its chance level, which an [`Audit`](super::Audit) gives, the score's sign is noise.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if a pair is not two words, or no pair or no word is
/// known.
pub fn ripa(vectors: &Vectors, pairs: &[Vec<Key>], words: &[Key]) -> Result<Measure> {
    ensure!(pairs.iter().all(|pair| pair.len() == 2), Data, "each of pairs must have two words");
    let mut reader = Reader::new(vectors);
    let sets: Vec<_> = reader.sets("pairs", pairs)?.into_iter().map(|pair| pair.raw).collect();
    let list = reader.list("words", words)?;
    let products = &list.raw * principal(&sets, 1)?.rows_for(vectors)?.row(0).transpose();
    let convention = "mean dot product, not normalised, with the top direction of the pairs' \
                      differences; positive is towards their first words";
    Ok(Measure::new(mean(&products), convention, &list.words, &products, reader))
}
