//! How well `find` ranks the documents that people judged relevant.

use super::{SetFile, sets};
use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::math::statistics::bootstrap;
use crate::model::query::SearchOptions;
use crate::model::vectors::Vectors;
use crate::text::Text;
use serde::Serialize;
use std::collections::BTreeMap;

/// What [`retrieval`] found. Each score is a mean over the queries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RetrievalReport {
    /// The relevance of the first `k` hits, where later ones count less, as a share of the most
    /// that they could have.
    pub ndcg: f64,
    /// Its 95% interval.
    pub interval: (f64, f64),
    /// The share of a query's relevant documents that are among those hits.
    pub recall: f64,
    /// The queries that have a relevant document.
    pub scored: usize,
    /// The others.
    pub skipped: usize,
}

/// For each query's id, its relevant documents' ids and grades.
type Relevant = BTreeMap<String, BTreeMap<String, f64>>;

/// Scores [`Vectors::find`] on a file of queries, with an id and a text in each row, and a file of
/// judgements, with a query's id, a document's id and its relevance. As in `trec_eval`, a document
/// gains its relevance.
///
/// # Errors
/// If a file cannot be read, or its ids are not those of the queries or the documents.
pub fn retrieval(
    documents: &Vectors,
    queries: impl Into<SetFile>,
    judgements: impl Into<SetFile>,
    k: usize,
) -> Result<RetrievalReport> {
    ensure!(k > 0, Setting, "k must be at least 1, not 0");
    let (queries, judgements) = (queries.into(), judgements.into());
    let mut relevant = Relevant::new();
    for ([query, document], grade) in sets::read_judgements(&judgements)? {
        if grade > 0.0 {
            relevant.entry(query.trim().into()).or_default().insert(document.trim().into(), grade);
        }
    }
    let mut texts = BTreeMap::new();
    for [id, text] in sets::read_queries(&queries)? {
        let fault = || Error::in_file(&queries.path, format!("two queries have the id {id:?}"));
        texts.insert(id.trim().to_owned(), text).map_or(Ok(()), |_| Err(fault()))?;
    }
    let text_of = |id: &String| {
        let fault = || format!("the judged query {id:?} is not here: give the file that has it");
        texts
            .get(id)
            .map(|own| Text::from(own.as_str()))
            .ok_or_else(|| Error::in_file(&queries.path, fault()))
    };
    let asked = relevant.keys().map(text_of).collect::<Result<Vec<_>>>()?;
    let found = documents.find(&asked, &SearchOptions::new(k))?;
    check_documents(documents, &relevant, &judgements)?;

    let discounted = |grades: &[f64]| -> f64 {
        grades
            .iter()
            .take(k)
            .zip(2..)
            .map(|(grade, place)| grade / f64::from(place).log2())
            .fold(0.0, |sum, own| sum + own)
    };
    let score = |(hits, grades): (&Vec<(usize, f32)>, &BTreeMap<String, f64>)| {
        let grade =
            |hit: &(usize, f32)| grades.get(&*String::from_utf8_lossy(documents.keys.bytes(hit.0)));
        let gains = Vec::from_iter(hits.iter().map(|hit| grade(hit).copied().unwrap_or(0.0)));
        let mut ideal = Vec::from_iter(grades.values().copied());
        ideal.sort_by(|a, b| b.total_cmp(a));
        let right = gains.iter().filter(|&&gain| gain > 0.0).count();
        (discounted(&gains) / discounted(&ideal), right as f64 / ideal.len() as f64)
    };
    let (ndcgs, recalls): (Vec<_>, Vec<_>) =
        found.hits.iter().zip(relevant.values()).map(score).unzip();
    let scored = ndcgs.len();
    let mean_of =
        |sample: &[usize]| Some(sample.iter().map(|&at| ndcgs[at]).sum::<f64>() / scored as f64);
    let interval = control::supervise(|_| {
        Ok(if scored > 1 { bootstrap(scored, (0.0, 1.0), mean_of) } else { (0.0, 1.0) })
    })?;
    let [ndcg, recall] = [&ndcgs, &recalls].map(|all| all.iter().sum::<f64>() / scored as f64);
    Ok(RetrievalReport { ndcg, interval, recall, scored, skipped: texts.len() - scored })
}

/// Documents that were read without their ids are numbered, and would pass for others.
fn check_documents(documents: &Vectors, relevant: &Relevant, file: &SetFile) -> Result<()> {
    let judged = || relevant.values().flat_map(BTreeMap::keys);
    let unknown =
        Vec::from_iter(judged().filter(|id| documents.keys.find_bytes(id.as_bytes()).is_none()));
    let is_numbered = documents.key_kind() == KeyKind::Integer
        && documents.words().zip(0u64..).all(|(key, place)| key == Key::from(place));
    let fault = match unknown.first() {
        None if relevant.is_empty() => "no document is relevant to any query".into(),
        None if is_numbered => {
            return control::warn(
                "the documents' keys are their positions from 0. If the judgements mean other ids, \
                 the scores are wrong: train with id=",
            );
        }
        None => return Ok(()),
        Some(id) if is_numbered || unknown.len() == judged().count() => {
            format!("the model has no document {id:?}: train on these documents, with id=")
        }
        Some(id) => {
            return control::warn(format!(
                "{} judgement(s) are of documents that the model lacks, such as {id:?}, and count as missed",
                unknown.len()
            ));
        }
    };
    Err(Error::in_file(&file.path, fault))
}
