//! A corpus as a tensor file, which is mapped instead of being tokenised again.

use super::tags::Tags;
use super::{Corpus, CorpusOptions, DOCUMENT_END, LINE_END, Origin};
use crate::base::atomic;
use crate::base::control::{self, Watch};
use crate::base::ending::check_native_name;
use crate::base::error::{Error, Result, ensure};
use crate::base::tensors::{self, TensorFile, TensorWriter};
use crate::text::{keys::Keys, tokenizer::Tokenization};
use std::io::{self, Read};
use std::{fs::File, path::Path};

const KIND: &str = "corpus";
/// The ids checked between two looks at the stop flag.
const CHECKED_AT_ONCE: usize = 1 << 20;

impl Corpus {
    /// Writes the ids, the vocabulary, the tokeniser and the phrases atomically.
    /// [`open`](Self::open) knows the file by its content and maps it.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        check_native_name(path.as_ref())?;
        let mut out = TensorWriter::new(KIND);
        self.keys.write("keys", &mut out);
        out.list("counts", &self.counts);
        out.list("rows", &self.rows);
        out.list("stream", &self.stream);
        self.weights.iter().for_each(|weights| out.list("weights", weights));
        out.list("empty_documents", &self.empty_documents);
        self.tags.write(&mut out);
        out.list("empty_lines", &self.empty_lines);
        out.field("origin", &self.origin);
        self.tokenization.write(&mut out);
        control::begin("saving", "bytes", None);
        atomic::write(path.as_ref(), |file| {
            out.write(file)?;
            control::report().map_err(io::Error::other)
        })
    }
}

/// Whether `path` is a native file of any kind. A pipe is not looked into: that would drain it.
pub(crate) fn is_native(path: &Path) -> bool {
    let mut head = [0; 64];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && tensors::has_signature(&head)
}

/// The error for a native file among other sources.
pub(crate) fn not_alone(path: &Path) -> Error {
    let fault = "this is a saved corpus or model, not text: give a saved corpus alone, by its name";
    Error::in_file(path, fault)
}

/// Maps a saved corpus and checks all of it, since trainers trust its ids and counts.
pub(super) fn load(path: &Path, options: &CorpusOptions) -> Result<Corpus> {
    let file = TensorFile::open(path, KIND)?;
    ensure!(
        CorpusOptions { like: None, are_documents: false, ..options.clone() }
            == CorpusOptions::new(),
        Setting,
        "{} is a saved corpus, which is tokenised already: leave out the text options, \
         or read the original text with them",
        path.display()
    );
    // Version 1 left empty lists out, and knew only whether a corpus held walks.
    let list = |name| if file.has(name) { file.list(name) } else { Ok(Vec::new().into()) };
    let walks = file.field::<Option<bool>>("walks")?.map(|_| Origin::Walks);
    let mut corpus = Corpus {
        empty_documents: list("empty_documents")?,
        empty_lines: list("empty_lines")?,
        tags: Tags::default(),
        origin: file.field::<Option<Origin>>("origin")?.or(walks).unwrap_or_default(),
        keys: Keys::read("keys", &file)?,
        counts: file.list("counts")?,
        stream: file.list("stream")?,
        rows: file.list("rows")?,
        weights: file.has("weights").then(|| file.list("weights")).transpose()?,
        tokenization: Tokenization::read(&file)?,
        tokens: 0,
        warnings: Vec::new(),
    };
    control::begin("checking", "tokens", Some(corpus.stream.len() as u64));
    control::supervise(|watch| file.verify().and_then(|()| check(&corpus, &file, watch)))?;
    let empty = &corpus.empty_documents;
    let documents = corpus.documents() + empty.len() as u64;
    let is_sound = empty.is_sorted_by(|a, b| a < b) && empty.iter().all(|&at| at < documents);
    file.require(is_sound, "its empty documents are out of order")?;
    corpus.tags = Tags::read(&file, documents as usize)?;
    corpus.tokens = corpus.counts.iter().sum();
    Ok(corpus)
}

/// Requires everything that reading guarantees.
fn check(corpus: &Corpus, file: &TensorFile, watch: &Watch) -> Result<()> {
    let Corpus { keys, counts, stream, rows, .. } = corpus;
    let len = keys.len();
    file.require(counts.len() == len && rows.len() == len, "its tensors differ in shape")?;
    file.require(counts.is_sorted_by(|a, b| a >= b), "its counts are out of order")?;
    let indexed = keys.iter().enumerate().all(|(row, word)| keys.find_bytes(word) == Some(row));
    file.require(indexed, "its index does not match its words")?;
    file.require(stream.last() == Some(&DOCUMENT_END), "its last document has no end")?;

    let fits =
        |(&id, &weight): (&u32, &f32)| weight.is_finite() && (weight > 0.0) == (id < LINE_END);
    let has_weights = |own: &[f32]| own.len() == stream.len() && stream.iter().zip(own).all(fits);
    file.require(
        corpus.weights.as_deref().is_none_or(has_weights),
        "its weights are out of range",
    )?;

    let mut seen = vec![0_u64; len];
    let mut line_is_empty = true;
    for ids in stream.chunks(CHECKED_AT_ONCE) {
        watch.check()?;
        for &id in ids {
            match seen.get_mut(id as usize) {
                Some(count) => *count += 1,
                None => file.require(id >= LINE_END && !line_is_empty, "an id is out of place")?,
            }
            line_is_empty = id >= LINE_END;
        }
        watch.advance(ids.len() as u64);
    }
    // Each count is claimed once, so two ids cannot share a row.
    let mut unclaimed = counts.to_vec();
    let agree = rows.iter().zip(seen).all(|(&row, count)| {
        count > 0 && unclaimed.get_mut(row as usize).map(std::mem::take) == Some(count)
    });
    file.require(agree, "its counts do not match its ids")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancelled_save_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("corpus");
        std::fs::write(&path, "old").unwrap();
        let control = crate::Control::new().on_progress(|_| Err(Error::Interrupted));
        let saved = Corpus::from_tokens([["a", "b"]]).unwrap();
        let saved = control.run(|| saved.save(&path));
        assert!(matches!(saved, Err(Error::Interrupted)));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn wrong_tensors_under_a_right_checksum_are_refused() {
        let good = Corpus::from_tokens([["a", "b"], ["a", "c"]]).unwrap();
        let stream = |ids: &[u32]| Corpus { stream: ids.to_vec().into(), ..good.clone() };
        let rows = |rows: &[u32]| Corpus { rows: rows.to_vec().into(), ..good.clone() };
        let counts = |counts: &[u64]| Corpus { counts: counts.to_vec().into(), ..good.clone() };
        let end = DOCUMENT_END;
        let bad = [
            stream(&[]),
            stream(&[0, 1, end, 0, 2]),
            stream(&[0, 1, end, 0, 2, 3, end]),
            stream(&[0, 1, end, end, 0, 2, end]),
            rows(&[0, 1]),
            rows(&[0, 1, 1]),
            rows(&[0, 1, 9]),
            counts(&[u64::MAX, 1, 1]),
            Corpus { keys: good.keys.select([0, 1, 1]), ..good.clone() },
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("corpus");
        let reopen = |corpus: &Corpus| corpus.save(&path).and_then(|()| Corpus::open(&path));
        assert_eq!(reopen(&good).unwrap().tokens(), 4);
        for corpus in &bad {
            assert!(reopen(corpus).unwrap_err().to_string().contains("damaged"));
        }
    }
}
