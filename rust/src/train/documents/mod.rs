//! Paragraph vectors (Le and Mikolov 2014): each document has a row that helps predict its words.

use super::init::Init;
use super::objective::{Goal, Loss};
use super::settings::{choice, trainer};
use super::window::learner::{Learner, Lesson};
use super::{Job, Recipe};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, Warning, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::math::tensor::{Precision, Tensor};
use crate::corpus::{Corpus, Origin, chunks::Chunks, documents::Spans, vocabulary::DROPPED};
use crate::model::vectors::{Table, Vectors};
use crate::text::keys::Keys;
use crate::train::run::{AnyMethod, Method, Plan, Tally, Tensors, unnamed};
use std::ops::Range;
use wordvec_kernels::random::Random;

choice!(
    /// What predicts a word of a document.
    DocumentArchitecture {
        /// The document's vector alone: a distributed bag of words.
        Dbow = "dbow",
        /// Its mean with the vectors of the words around: distributed memory.
        Dm = "dm",
    }
);

trainer!(
    /// A vector for each document, keyed by its id or else its position from 0. The documents of a
    /// single text file are its lines. [`Vectors::infer`] gives vectors to new texts.
    Doc2Vec as "doc2vec" {
        /// "dbow" (the document predicts its words) or "dm" (with the words around each).
        architecture: DocumentArchitecture = DocumentArchitecture::Dbow;
        /// Under "dbow", also train skip-gram on the words, in the documents' space.
        train_words: bool = false;
        /// How many words on each side count as context.
        window: usize = 5, in [1, 1e18];
        /// Draw each word's window from 1 to `window`, so that near words weigh more.
        shrink_window: bool = true;
        /// "negative" (sampling), "hierarchical" (a Huffman tree), or "both".
        loss: Loss = Loss::Negative;
        /// Noise words are drawn in proportion to their count to this power.
        noise_exponent: f64 = 0.75, in [-10, 10];
        /// The noise words that each prediction is set against.
        negatives: usize = 5, in [1, 1000];
        /// Thin out words above this share of the text; 0 is off. By default 1e-4, and more
        /// below a million tokens.
        sample: Option<f64> = None, in [0, 1];
        /// Passes over the corpus, and over a new text.
        epochs: usize = 20, in [1, 1e6];
        /// The learning rate at the start. It falls in a straight line to zero.
        lr: f64 = 0.05, in [1e-12, 1e12];
        /// The learning rate at the end. By default zero.
        final_lr: Option<f64> = None, in [0, 1e12];
    }
);

impl Doc2Vec {
    fn has_word_inputs(&self) -> bool {
        self.train_words || self.architecture == DocumentArchitecture::Dm
    }
}

impl Recipe for Doc2Vec {
    type Output = Vectors;

    fn check(&self) -> Result<()> {
        let fix = "use \"negative\" or \"hierarchical\"";
        ensure!(self.loss != Loss::Softmax, Setting, "Doc2Vec has no exact softmax: {fix}");
        Ok(())
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let init = job.init.clone().map(|init| self.loss.inherit(init)).transpose()?;
        let corpus = job.corpus()?;
        let (spans, ids) = documents_of(corpus, job.pretrained.as_ref())?;
        let rows = job.vocabulary.rows_of(corpus);
        let is_kept = |&id: &u32| rows.get(id as usize).is_some_and(|&row| row != DROPPED);
        let empty: Vec<_> = (0..spans.len())
            .filter(|&at| !corpus.stream[spans.of(at)].iter().any(is_kept))
            .collect();
        if let Some(&first) = empty.first() {
            control::warn(Warning::EmptyTexts {
                count: empty.len(),
                of: spans.len(),
                first: ids.key(first),
            })?;
        }
        let counts = job.counts()?;
        let sample = *self.sample.get_or_insert(super::schedule::default_sample(job)?);
        let chunks = Chunks::new(corpus, &job.vocabulary, counts, sample, self.window, self.seed)
            .with_documents(spans);
        let paces = init.as_ref().map(|init| [init.paces(), init.output_paces()]);
        let lesson = Lesson {
            goal: Goal {
                loss: self.loss,
                negatives: self.negatives,
                sharing: None,
                noise_exponent: self.noise_exponent,
            },
            parts: None,
            takes_mean: self.architecture == DocumentArchitecture::Dm,
            side_dim: 0,
            window: if self.has_word_inputs() { self.window } else { 0 },
            shrink_window: self.shrink_window,
            dim: self.dim,
            epochs: self.epochs,
            lr: self.lr as f32,
            final_lr: self.final_lr.unwrap_or(0.0) as f32,
            seed: self.seed,
            paces: paces.unwrap_or_default(),
        };
        let model = Model {
            settings: self.clone(),
            ids,
            empty,
            words: job.vocabulary.keys.clone(),
            init,
            old_documents: job.pretrained.clone(),
            learner: Learner::new(lesson, chunks, job)?,
        };
        Ok(model.boxed())
    }
}

/// Where the documents lie, and their ids or else their positions, which go on after those of
/// `old`. The documents of a single text file are its lines, unless it joins other files.
pub(super) fn documents_of(corpus: &Corpus, old: Option<&Vectors>) -> Result<(Spans, Keys)> {
    let budget = control::id_budget();
    let mut spans = Spans::new(corpus, budget)?;
    let mut positions: Box<dyn Iterator<Item = u64>> = Box::new(0..spans.len() as u64);
    let mut given = corpus.tags.ids.clone();
    let joins_files = given.is_some() && old.is_some_and(|old| old.key_kind() == KeyKind::Text);
    if spans.len() == 1 && corpus.origin == Origin::Text && !joins_files {
        given = None;
        spans = Spans::of_lines(corpus, budget)?;
        positions = Box::new(corpus.line_numbers());
    }
    let integer = |key| if let Key::Integer(id) = key { id + 1 } else { 0 };
    let first = old.and_then(|old| old.words().map(integer).max()).unwrap_or(0);
    let number = |at| (first + i128::from(at)).to_string();
    let numbered = || Keys::new(positions.map(number).collect(), KeyKind::Integer);
    let ids = given.unwrap_or_else(numbered);
    ensure!(
        old.is_none_or(|old| old.key_kind() == ids.kind()),
        InputType,
        "the ids of init's documents and of the new ones must all be text, or all integers: give ids"
    );
    Ok((spans, ids))
}

/// The old documents in their order, but as `new` has them if it does, and then the other new ones.
fn together(old: &Vectors, new: &Vectors) -> Result<Vectors> {
    let latest = |row| new.keys.find_bytes(old.keys.bytes(row)).map_or((old, row), |at| (new, at));
    let added = (0..new.len()).filter(|&row| old.keys.find_bytes(new.keys.bytes(row)).is_none());
    let rows = Vec::from_iter((0..old.len()).map(latest).chain(added.map(|row| (new, row))));
    let keys = rows.iter().map(|&(side, row)| side.keys.bytes(row)).collect();
    let table = Table::from_rows(rows.iter().map(|&(side, row)| side.table.row(row)), new.dim())?;
    Ok(Vectors::from_parts(Keys::new(keys, new.key_kind()), table))
}

struct Model {
    settings: Doc2Vec,
    ids: Keys,
    /// The documents that have no word to learn from.
    empty: Vec<usize>,
    words: Keys,
    init: Option<Init>,
    old_documents: Option<Vectors>,
    learner: Learner,
}

impl Model {
    fn tensors(&self, precisions: [Precision; 2]) -> Result<Tensors> {
        let [precision, of_output] =
            if self.init.is_some() { [Precision::Floats; 2] } else { precisions };
        let Doc2Vec { dim, seed, loss, .. } = self.settings;
        let bound = self.learner.start_bound(self.init.is_some());
        let random =
            |rows, name| Tensor::uniform((rows, dim), bound, &Random::new(seed, name), precision);
        let mut documents = random(self.ids.len(), "documents")?;
        self.empty.iter().for_each(|&row| documents.clear_row(row));
        if let Some(old) = &self.old_documents {
            for (id, vector) in old.iter() {
                if let Some(row) = self.ids.find_bytes(id) {
                    documents.floats_mut().row_mut(row).copy_from_slice(&vector);
                }
            }
        }
        let mut input = random(self.words.len(), "input")?;
        if let Some(init) = &self.init {
            init.copy_rows(&init.vectors.table, input.floats_mut());
        }
        let output = loss.start(self.words.len(), dim, self.init.as_ref(), of_output)?;
        Ok(vec![("documents", documents), ("input", input), ("output", output)])
    }
}

impl Method for Model {
    type State = Tensors;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        self.learner.plan()
    }

    fn start(&self, _: &Watch) -> Result<Tensors> {
        self.learner.start(&|precisions| self.tensors(precisions))
    }

    fn start_in_floats(&self, _: &Watch) -> Result<Tensors> {
        self.tensors([Precision::Floats; 2])
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        self.learner.train(tensors, &|precisions| self.tensors(precisions), epoch, steps, watch)
    }

    fn finish(&self, mut tensors: Tensors, _: &Watch) -> Result<Vectors> {
        if self.init.is_some() {
            tensors = Learner::restore(tensors, &|precisions| self.tensors(precisions))?;
        }
        let [documents, input, output] = unnamed(tensors);
        let mut words = Vectors::from_parts(self.words.clone(), Table::from_tensor(input));
        self.settings.loss.finish(output, &mut words)?;
        // Without inputs of their own, the words' output rows are all that was learnt of them.
        if let Some(context) = words.context.as_ref().filter(|_| !self.settings.has_word_inputs()) {
            words.table = context.clone();
        }
        let mut vectors = Vectors::from_parts(self.ids.clone(), Table::from_tensor(documents));
        if let Some(old) = &self.old_documents {
            vectors = together(old, &vectors)?;
        }
        vectors.word_vectors = Some(words.into());
        Ok(vectors)
    }
}
