//! Queries and their relevant documents, as BEIR and TREC lay them out.

use super::{SetFile, find_words, whole_rows, words_of};
use crate::base::error::{Error, Result};
use crate::input::header::Sample;
use crate::input::{cell::is_number, rows::Row, table::Column, table::Table};

const QUERY_ID: &[&str] = &["queryid", "qid", "query", "topic"];
const DOCUMENT_ID: &[&str] = &["corpusid", "docid", "documentid", "document", "docno", "doc"];
const GRADE: &[&str] = &["score", "relevance", "rel", "grade", "label"];

/// Each query's id and text.
pub fn read_queries(file: &SetFile) -> Result<Vec<[String; 2]>> {
    let columns = file.words([&["id", "queryid", "qid"], &["text", "query", "question"]])?;
    let is_query =
        |row: &Row, _: &Sample| row.width() == 2 && row.cell(0).iter().any(u8::is_ascii_digit);
    file.read((&columns, b"", &is_query), |table| {
        let columns = find_words(table, columns, &table.others(&[]))?;
        // An empty query finds nothing, which is its score.
        let text = |row: &dyn Table| words_of(row, [columns[1]]).map_or(String::new(), |[own]| own);
        whole_rows(table, |row| Ok(words_of(row, [columns[0]]).map(|[id]| [id, text(row)])))
    })
}

/// The ids of a query and a document, and how relevant it is: 1, unless a column says.
pub fn read_judgements(file: &SetFile) -> Result<Vec<([String; 2], f64)>> {
    let ids = file.words([QUERY_ID, DOCUMENT_ID])?;
    let grade = Column::new("rating_column", &file.rating_column).or_usual(GRADE);
    let is_judgement = |row: &Row, _: &Sample| {
        (3..=4).contains(&row.width()) && is_number(row.cell(row.width() - 1))
    };
    file.read((&[ids[0], ids[1], grade], b"#", &is_judgement), |table| {
        let (others, grade) = match (table.find(grade)?, &table.others(&[])[..]) {
            (Some(column), _) => (table.others(&[column]), Some(column)),
            (None, &[query, document]) => (vec![query, document], None),
            // TREC's second column is unused.
            (None, &[query, document, grade] | &[query, _, document, grade])
                if table.is_numbered(grade) =>
            {
                (vec![query, document], Some(grade))
            }
            _ => (Vec::new(), Some(table.require(grade)?)),
        };
        let columns = find_words(table, ids, &others)?;
        whole_rows(table, |row| {
            let grade = grade.map_or(Ok(Some(1.0)), |at| row.cell(at).number("the relevance"))?;
            let is_sound = grade.is_none_or(|own| own.abs() < 1e15);
            is_sound
                .then_some(())
                .ok_or_else(|| Error::Data("the relevance is out of range".into()))?;
            Ok(words_of(row, columns).zip(grade))
        })
    })
}
