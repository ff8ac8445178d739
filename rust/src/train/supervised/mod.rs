//! Text classification after fastText (Joulin et al. 2017), with the features of a linear SVM.

mod calibrate;
mod direct;
mod layered;
mod layout;
mod loss;
mod model;
mod texts;

use super::settings::{by_name, trainer};
use super::{Job, Recipe, held_out::Fold};
use crate::base::error::{Result, ensure};
use crate::corpus::Corpus;
use crate::model::classifier::{Classifier, FeatureWeighting, LabelLoss};
use crate::model::classifier::{examples::Examples, features::Hashing};
use crate::model::vectors::Provenance;
use crate::text::ngrams::Ngrams;
use crate::train::run::{AnyMethod, Method, run};
use layout::DENSE_WEIGHTS;
use model::{Config, Model};
use texts::Texts;

/// If this share of the tokens occur only once, new texts will be full of unknown words.
const MANY_RARE_TOKENS: f64 = 0.12;
/// Among more labels than this, word pairs are too rare for each.
const FEW_LABELS: usize = 100;
/// Among this many texts the held-out ones are not missed, so the model is not trained again.
const PLENTY_OF_TEXTS: usize = 100_000;

trainer!(@all
    /// Learns to give labels to texts. Settings that are left out are chosen from the data.
    Supervised as "supervised" -> Classifier {
        /// The length of each feature's row, under a learnt linear layer. By default a row has a
        /// number for each label and needs no layer; under "mean" or a loss that samples, it has 100.
        dim: Option<usize> = None, in [1, 65_536];
        /// Words that occur fewer times are left out, and from 2 on also those of only one text.
        /// By default 1, and 2 under "mean", which would keep such a word readable.
        min_count: Option<u64> = None, in [0, 1e18];
        /// Keep at most this many of the commonest words.
        max_vocab: Option<usize> = None, in [2, 1e18];
        /// The start of all random streams.
        seed: u64 = 1;
        /// "tfidf", or "mean" as in fastText, whose files hold only that. By default "tfidf",
        /// and "mean" under `init`.
        weighting: Option<FeatureWeighting> = None;
        /// By default "softmax", or under "tfidf" "hinge" if a text has several labels.
        loss: Option<LabelLoss> = None;
        /// The other labels that each is set against under the loss "negative".
        negatives: usize = 5, in [1, 1000];
        /// Runs of up to this many words are features too. Under "tfidf", by default 2 for up to
        /// 100 labels and no character n-grams; otherwise 1.
        word_ngrams: Option<usize> = None, in [1, 100];
        /// The shortest character n-gram. By default 1.
        minn: Option<usize> = None, in [0, 255];
        /// The longest character n-gram; 0 is none. Under "tfidf", by default 4 if many words
        /// occur only once; otherwise 0.
        maxn: Option<usize> = None, in [0, 255];
        /// N-grams are hashed into this many buckets. Only those in use take memory.
        buckets: usize = 2_000_000, in [0, 1e9];
        /// Passes over the texts. By default from 5 to 25, and more for fewer texts.
        epochs: Option<usize> = None, in [1, 1e6];
        /// The learning rate at the start. It falls in a straight line to zero.
        lr: Option<f64> = None, in [1e-12, 1e12];
        /// Whether to fit the probabilities to held-out texts. If not, they are those of the loss.
        calibrate: bool = true;
    }
);
by_name!(Supervised);

impl Supervised {
    /// Fills in which features there are.
    fn choose_features(
        &mut self,
        is_tfidf: bool,
        examples: &Examples,
        job: &Job,
    ) -> Result<Hashing> {
        let corpus = job.corpus()?;
        let has_many_rare = corpus.dropped(2) > MANY_RARE_TOKENS;
        let wants_characters =
            self.minn.is_some_and(|minn| minn > 0) || (is_tfidf && has_many_rare);
        let maxn = *self.maxn.get_or_insert(if wants_characters {
            self.minn.unwrap_or(0).max(4)
        } else {
            0
        });
        let minn = *self.minn.get_or_insert(maxn.min(1));
        let wants_pairs = is_tfidf && maxn == 0 && examples.names.len() <= FEW_LABELS;
        let word_ngrams = *self.word_ngrams.get_or_insert(1 + usize::from(wants_pairs));
        let has_ngrams = maxn > 0 || word_ngrams > 1;
        ensure!(!has_ngrams || self.buckets > 0, Setting, "n-grams need buckets: set it above 0");
        let buckets = if has_ngrams { self.buckets as u32 } else { 0 };
        Ok(Hashing { ngrams: Ngrams { minn, maxn, buckets }, word_ngrams, rare_word_buckets: 0 })
    }

    fn is_tfidf(&self, has_init: bool) -> bool {
        self.weighting.map_or(!has_init, |own| own == FeatureWeighting::Tfidf)
    }

    /// Fills in how the model learns.
    fn choose_config(&mut self, is_tfidf: bool, texts: &Texts) -> Config {
        let examples = &texts.examples;
        let is_ranking = is_tfidf && examples.has_several_labels;
        let usual = if is_ranking { LabelLoss::Hinge } else { LabelLoss::Softmax };
        let loss = *self.loss.get_or_insert(usual);
        if !is_tfidf || matches!(loss, LabelLoss::Hierarchical | LabelLoss::Negative) {
            self.dim.get_or_insert(100);
        }
        let is_direct = self.dim.is_none();
        let steps = if is_direct { 1e5 } else { 1e6 };
        let epochs = (steps / examples.labelled as f64).clamp(5.0, 25.0).round() as usize;
        let lr = match (loss, is_direct) {
            (LabelLoss::Hinge, true) => 0.1,
            (_, true) => 4.0,
            (LabelLoss::Hinge, false) => 0.05,
            (LabelLoss::Softmax, false) => 0.5,
            (_, false) => 0.2,
        };
        Config {
            dim: self.dim,
            is_sparse: is_direct && examples.names.len() * texts.features.len() > DENSE_WEIGHTS,
            seed: self.seed,
            loss,
            negatives: self.negatives,
            epochs: *self.epochs.get_or_insert(epochs),
            lr: *self.lr.get_or_insert(lr) as f32,
        }
    }
}

impl Recipe for Supervised {
    type Output = Classifier;

    fn check(&self) -> Result<()> {
        if let (Some(minn), Some(maxn @ 1..)) = (self.minn, self.maxn) {
            ensure!(minn <= maxn, Setting, "minn={minn} is above maxn={maxn}");
        }
        Ok(())
    }

    fn learns_words(&self) -> bool {
        false
    }

    fn usual_min_count(&self, _: &Corpus, has_init: bool) -> u64 {
        if self.is_tfidf(has_init) { 1 } else { 2 }
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Classifier>> {
        let examples = Examples::new(job.corpus()?)?;
        let labels = examples.names.len();
        ensure!(
            labels > 1,
            Data,
            "every text has the label {:?}: a classifier needs at least two",
            examples.names.keys.key(0)
        );
        if let Some(old) = &job.pretrained {
            let dim = *self.dim.get_or_insert(old.dim());
            ensure!(
                dim == old.dim(),
                Setting,
                "dim is {dim}, but init has dim {}: leave dim out",
                old.dim()
            );
        }
        let is_tfidf = self.is_tfidf(job.pretrained.is_some());
        self.weighting =
            Some(if is_tfidf { FeatureWeighting::Tfidf } else { FeatureWeighting::Mean });
        let hashing = self.choose_features(is_tfidf, &examples, job)?;
        let wanted = if self.calibrate { calibrate::texts_wanted(labels) } else { 0 };
        let mut trials =
            Fold::several(examples.len(), wanted, self.seed, |at| examples.content(at));
        let own =
            trials.pop_if(|_| examples.labelled >= PLENTY_OF_TEXTS && !job.began_in_version_1);
        let fold = own.unwrap_or(Fold::whole(examples.len()));
        let hides_lone_words = is_tfidf || self.min_count > Some(1);
        let texts =
            |fold: &Fold| Texts::new(&examples, fold, hashing, is_tfidf, hides_lone_words, job);
        let all = texts(&fold)?;
        let mut config = self.choose_config(is_tfidf, &all);
        config.is_sparse &= !job.began_in_version_1;
        let mut calibrations = Vec::new();
        for fold in &trials {
            let trial = Model::new(config, texts(fold)?, job)?.boxed();
            let trained = run(&trial, None, None, &Provenance::default(), &|_| Ok(()))?;
            calibrations.extend(trained.calibration);
        }
        let mut model = Model::new(config, all, job)?;
        let is_exclusive = !examples.has_several_labels;
        model.calibration =
            self.calibrate.then(|| calibrate::mean(&calibrations, is_exclusive, config.loss));
        Ok(model.boxed())
    }
}
