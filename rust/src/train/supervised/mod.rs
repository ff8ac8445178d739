//! Text classification after fastText (Joulin et al. 2017), with the features of a linear SVM.

mod calibrate;
mod counted;
mod direct;
mod layered;
mod layout;
mod loss;
mod model;
mod near_copies;
mod selectivity;
mod texts;
mod trials;
mod version_1;

use super::settings::{by_name, choice, trainer};
use super::{Job, Recipe, held_out::Fold};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::corpus::{Corpus, vocabulary::Vocabulary};
use crate::model::classifier::{Classifier, FeatureWeighting, LabelLoss};
use crate::model::classifier::{examples::Examples, features::Hashing};
use crate::model::vectors::{Provenance, Vectors};
use crate::text::ngrams::Ngrams;
use crate::train::run::{AnyMethod, Method, run};
use counted::{Counted, Room};
use layout::DENSE_WEIGHTS;
use model::{Config, Model};
use texts::{Texts, Weighing};

/// N-grams are many and repeat what their words say, so under TF-IDF each counts for less.
const NGRAM_WEIGHT: f32 = 0.5;
/// Among this many texts the held-out ones are not missed, so the model is not trained again.
const PLENTY_OF_TEXTS: usize = 100_000;

choice!(
    /// How much each label matters.
    ClassWeight {
        /// Rare labels are given more readily, which raises their recall and the mean F1.
        Balanced = "balanced",
    }
);

trainer!(@all
    /// Learns to give labels to texts. Settings that are left out are chosen on held-out texts.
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
        /// Under "tfidf", a feature counts for more the more it tells of the label, by this power.
        /// 0 is plain TF-IDF.
        selectivity: Option<f64> = None, in [0, 4];
        /// By default "hinge", or "softmax" if that does better. With one label a text, it is also
        /// "softmax" under `dim`, "mean", `calibrate=False` or an `lr` above 1.
        loss: Option<LabelLoss> = None;
        /// The other labels that each is set against under the loss "negative".
        negatives: usize = 5, in [1, 1000];
        /// Runs of up to this many words are features too. By default 1, or under "tfidf" 2 if
        /// that does better.
        word_ngrams: Option<usize> = None, in [1, 100];
        /// The shortest character n-gram. By default 1.
        minn: Option<usize> = None, in [0, 255];
        /// The longest character n-gram; 0 is none. By default 0, or under "tfidf" 4 if
        /// that does better.
        maxn: Option<usize> = None, in [0, 255];
        /// N-grams are hashed into this many buckets. Only those in use take memory.
        buckets: usize = 2_000_000, in [0, 1e9];
        /// Passes over the texts. By default from 5 to 25, and more for fewer texts.
        epochs: Option<usize> = None, in [1, 1e6];
        /// The learning rate at the start. It falls in a straight line to zero. A lower one keeps
        /// the weights smaller, and so regularises more.
        lr: Option<f64> = None, in [1e-12, 1e12];
        /// Whether to fit the probabilities to held-out texts. If not, they are those of the loss.
        calibrate: bool = true;
        /// With "balanced", rare labels are given more readily. Their probabilities stay true.
        class_weight: Option<ClassWeight> = None;
        /// What a label must reach under `threshold="auto"`, if texts have several labels.
        /// By default the one with the best F1 on held-out texts. It is a probability, but under
        /// `class_weight` one that is raised for rare labels.
        threshold: Option<f64> = None, in [0, 1];
    }
);
by_name!(Supervised);

impl Supervised {
    fn is_tfidf(&self, has_init: bool) -> bool {
        self.weighting.map_or(!has_init, |own| own == FeatureWeighting::Tfidf)
    }

    /// Whether its rows pass through a learnt layer. `weighting` must be filled in.
    fn has_layer(&self) -> bool {
        let samples = matches!(self.loss, Some(LabelLoss::Hierarchical | LabelLoss::Negative));
        self.dim.is_some() || samples || !self.is_tfidf(false)
    }

    fn usual_lr(&self) -> f64 {
        match (self.loss, self.has_layer()) {
            (Some(LabelLoss::Hinge), false) => 0.5,
            (_, false) => 8.0,
            (Some(LabelLoss::Hinge), true) => 0.05,
            (Some(LabelLoss::Softmax), true) => 0.5,
            (_, true) => 0.2,
        }
    }

    /// Fills in what is still open. This is also where trials start.
    fn fill_in_usual(&mut self, examples: &Examples) {
        let (is_tfidf, has_layer) = (self.is_tfidf(false), self.has_layer());
        let maxn = *self.maxn.get_or_insert(self.minn.filter(|&n| n > 0).map_or(0, |n| n.max(4)));
        self.minn.get_or_insert(maxn.min(1));
        self.word_ngrams.get_or_insert(1);
        self.selectivity.get_or_insert(if is_tfidf { 0.25 } else { 0.0 });
        // The hinge's own probabilities are rough, and above a rate of 1 it overshoots.
        let suits_hinge = self.calibrate && !has_layer && self.lr.is_none_or(|lr| lr <= 1.0);
        let is_hinge = suits_hinge || (is_tfidf && examples.has_several_labels);
        self.loss.get_or_insert(if is_hinge { LabelLoss::Hinge } else { LabelLoss::Softmax });
        self.dim = self.dim.or(has_layer.then_some(100));
        let steps = if has_layer { 1e6 } else { 1e4 };
        let epochs = (steps / examples.labelled as f64).clamp(5.0, 25.0).round() as usize;
        self.epochs.get_or_insert(epochs);
        self.lr = self.lr.or(Some(self.usual_lr()));
    }

    fn hashing(&self) -> Hashing {
        let [minn, maxn, word_ngrams] =
            [self.minn, self.maxn, self.word_ngrams].map(Option::unwrap_or_default);
        let buckets = if maxn > 0 || word_ngrams > 1 { self.buckets as u32 } else { 0 };
        Hashing { ngrams: Ngrams { minn, maxn, buckets }, word_ngrams, rare_word_buckets: 0 }
    }

    fn count(
        &self,
        examples: &Examples,
        words: &Vocabulary,
        room: Room,
        watch: &Watch,
    ) -> Result<Counted> {
        // Under TF-IDF, an n-gram of one text only helps to learn that text by heart.
        let least_texts = if self.is_tfidf(false) { 2 } else { 1 };
        Counted::new(examples, (words, self.hashing()), least_texts, room, watch)
    }

    fn weighing<'a>(&self, pretrained: Option<&'a Vectors>) -> Weighing<'a> {
        let is_tfidf = self.is_tfidf(false);
        Weighing {
            is_tfidf,
            selectivity: self.selectivity.unwrap_or_default() as f32,
            ngram_weight: NGRAM_WEIGHT,
            texts_for_a_name: if is_tfidf || self.min_count > Some(1) { 2 } else { 1 },
            pretrained,
        }
    }

    fn config(&self, texts: &Texts) -> Config {
        let weights = texts.examples().names.len() * texts.features.len();
        Config {
            dim: self.dim,
            is_sparse: self.dim.is_none() && weights > DENSE_WEIGHTS,
            seed: self.seed,
            loss: self.loss.unwrap_or(LabelLoss::Softmax),
            negatives: self.negatives,
            epochs: self.epochs.unwrap_or_default(),
            lr: self.lr.unwrap_or_default() as f32,
            is_balanced: self.class_weight.is_some(),
        }
    }

    /// Fills in every setting, and counts the features that they ask for.
    fn settle(&mut self, examples: &Examples, job: &Job) -> Result<Counted> {
        let is_tfidf = self.is_tfidf(job.pretrained.is_some());
        self.weighting =
            Some(if is_tfidf { FeatureWeighting::Tfidf } else { FeatureWeighting::Mean });
        let is_sound = is_tfidf || self.selectivity.is_none_or(|own| own == 0.0);
        ensure!(is_sound, Setting, "selectivity needs weighting=\"tfidf\": leave it out");
        let words = counted::words(examples, job);
        let mut counted = None;
        if job.began_in_version_1 {
            version_1::fill_in(self, examples, job.corpus()?);
        } else if is_tfidf {
            (*self, counted) = trials::choose_settings(self, examples, &words, job)?;
        }
        self.fill_in_usual(examples);
        let room = Room::within(control::budget() / 8);
        control::begin("finding features", "texts", None);
        let count = || control::supervise(|watch| self.count(examples, &words, room, watch));
        counted.map_or_else(count, Ok)
    }
}

impl Recipe for Supervised {
    type Output = Classifier;

    fn check(&self) -> Result<()> {
        if let (Some(minn), Some(maxn @ 1..)) = (self.minn, self.maxn) {
            ensure!(minn <= maxn, Setting, "minn={minn} is above maxn={maxn}");
        }
        let has_ngrams = self.maxn.or(self.minn) > Some(0) || self.word_ngrams > Some(1);
        ensure!(!has_ngrams || self.buckets > 0, Setting, "n-grams need buckets: set it above 0");
        let is_sound = self.calibrate || self.class_weight.is_none();
        ensure!(is_sound, Setting, "class_weight needs true probabilities: leave calibrate out");
        Ok(())
    }

    fn learns_words(&self) -> bool {
        false
    }

    fn usual_min_count(&self, _: &Corpus, has_init: bool) -> u64 {
        if self.is_tfidf(has_init) { 1 } else { 2 }
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Classifier>> {
        ensure!(!job.is_frozen, Setting, "supervised cannot freeze: leave it out");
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
        let counted = self.settle(&examples, job)?;
        let has_plenty = examples.labelled >= PLENTY_OF_TEXTS && !job.began_in_version_1;
        let folds = || calibrate::folds(&examples, self.seed);
        let mut trials = if self.calibrate { folds() } else { Vec::new() };
        let own = trials.pop_if(|_| has_plenty);
        let (pretrained, room) = (job.pretrained.as_ref(), Room::within(control::budget() / 4));
        let weighing = self.weighing(pretrained);
        let weighing =
            if job.began_in_version_1 { version_1::weighing(weighing) } else { weighing };
        let texts = |fold: &Fold| {
            control::supervise(|watch| Texts::new(&counted, fold, weighing, room, watch))
        };
        let all = texts(&own.unwrap_or(Fold::whole(examples.len())))?.alone();
        let mut config = self.config(&all);
        config.is_sparse &= !job.began_in_version_1;
        let threads = job.threads;
        let model = |texts| {
            control::supervise(|watch| Model::new(config, texts, pretrained, threads, watch))
        };
        let mut calibrations = Vec::new();
        for fold in &trials {
            let trial = model(texts(fold)?)?.boxed();
            let trained = run(&trial, None, None, &Provenance::default(), &|_| Ok(()))?;
            calibrations.extend(trained.calibration);
        }
        let mut model = model(all)?;
        let is_exclusive = !examples.has_several_labels;
        model.calibration = self
            .calibrate
            .then(|| calibrate::mean(&calibrations, is_exclusive, config.is_balanced, config.loss));
        Ok(model.boxed())
    }
}
