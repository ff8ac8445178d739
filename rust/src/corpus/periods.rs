//! One labelled corpus, split into a corpus for each period.

use super::documents::Spans;
use super::encode::Ending;
use super::{Corpus, CorpusOptions, LINE_END};
use crate::base::control;
use crate::base::error::{Error, Result, ensure};

/// More labels than this are surely dates, and not periods.
const MOST_PERIODS: usize = 20;

/// A label's place in time. Dates with the year first sort as text.
#[derive(PartialEq, PartialOrd)]
enum Time {
    Number(f64),
    Date(String),
}

fn time(text: &str, as_number: bool) -> Option<Time> {
    if as_number {
        return text.parse().ok().filter(|number: &f64| number.is_finite()).map(Time::Number);
    }
    let date = text.replace('/', "-");
    let is_padded = |(at, part): (usize, &str)| part.len() == if at == 0 { 4 } else { 2 };
    let day = date.split([' ', 'T']).next()?;
    let is_date = day.split('-').enumerate().all(is_padded)
        && day.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    is_date.then_some(Time::Date(date))
}

/// The periods' names, and the period of each label.
fn assign(labels: &[String], cuts: &[String]) -> Result<(Vec<String>, Vec<usize>)> {
    let are_numbers = labels.iter().all(|label| time(label, true).is_some());
    let times = |texts: &[String]| {
        let one = |text: &String| {
            time(text, are_numbers).ok_or_else(|| {
                let fix = "labels and cuts must all be numbers, or all dates like 2024-02-01";
                Error::Data(format!("{text:?} has no place in time: {fix}"))
            })
        };
        texts.iter().map(one).collect::<Result<Vec<_>>>()
    };
    let [first, ..] = cuts else {
        let count = labels.len();
        ensure!(
            count <= MOST_PERIODS,
            Setting,
            "there are {count} labels: set cuts to where each later period starts"
        );
        let mut order: Vec<usize> = (0..count).collect();
        if let Ok(times) = times(labels) {
            order.sort_by_key(|&at| times.iter().filter(|&other| *other < times[at]).count());
        }
        let place = |label| order.iter().position(|&at| at == label).unwrap_or_default();
        let names = order.iter().map(|&at| labels[at].clone()).collect();
        return Ok((names, (0..count).map(place).collect()));
    };
    let own = times(labels)?;
    let starts = times(cuts)?;
    ensure!(starts.is_sorted_by(|a, b| a < b), Setting, "cuts must rise");
    let mut names = vec![format!("before {first}")];
    names.extend(cuts.iter().map(|cut| format!("from {cut}")));
    Ok((names, own.iter().map(|time| starts.partition_point(|start| start <= time)).collect()))
}

impl Corpus {
    /// A named corpus for each period, by the documents' labels. Each of `cuts` is the number or
    /// date at which a period starts. Without any, each label is a period, in order of time if they
    /// are numbers or dates and otherwise as they first appear.
    ///
    /// # Errors
    /// If there are no labels or over 20 periods, cuts do not fit the labels, or a period is empty.
    pub fn periods(&self, cuts: &[String]) -> Result<Vec<(String, Self)>> {
        let no_labels = "give two corpora, or one whose label is the column that holds the period";
        let labels = self.tags.labels.as_ref().ok_or_else(|| Error::Setting(no_labels.into()))?;
        let text = |&row: &u32| labels.names.keys.key(row as usize).to_string();
        let (names, periods) = assign(&labels.rows.iter().map(text).collect::<Vec<_>>(), cuts)?;
        let mut period_of = vec![0; periods.len()];
        for (&row, period) in labels.rows.iter().zip(periods) {
            period_of[row as usize] = period;
        }
        let spans = Spans::new(self, control::id_budget())?;
        let mut members = vec![Vec::new(); names.len()];
        for document in (0..spans.len()).filter(|&at| !spans.of(at).is_empty()) {
            let own: Vec<u32> = labels.of(document).collect();
            let [label] = own[..] else {
                let id = self.id_of(document);
                return Err(Error::Data(format!("document {id:?} needs one label, its period")));
            };
            members[period_of[label as usize]].push(document);
        }
        let select = |(name, documents): (String, Vec<usize>)| {
            ensure!(!documents.is_empty(), Data, "the period {name:?} has no text: move the cuts");
            Ok((name, self.select(&spans, &documents)?))
        };
        names.into_iter().zip(members).map(select).collect()
    }

    fn select(&self, spans: &Spans, documents: &[usize]) -> Result<Self> {
        let part = CorpusOptions::new().read(|sink| {
            for &document in documents {
                sink.document_id(&self.id_of(document))?;
                for &id in &self.stream[spans.of(document)] {
                    match self.rows.get(id as usize) {
                        Some(&row) => sink.key(&self.keys.key(row as usize))?,
                        None if id == LINE_END => sink.push(&[], Ending::Line)?,
                        None => sink.end_document()?,
                    }
                }
            }
            Ok(())
        })?;
        Ok(Self { tokenization: self.tokenization.clone(), origin: self.origin, ..part })
    }
}
