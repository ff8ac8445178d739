//! The public trainers of this family, and their settings.

use super::{Config, Finish, WindowModel};
use crate::base::error::{Result, ensure};
use crate::base::key::KeyKind;
use crate::model::vectors::Vectors;
use crate::text::ngrams::Ngrams;
use crate::train::objective::{Goal, Loss, NegativeSharing};
use crate::train::run::{AnyMethod, Method};
use crate::train::settings::{choice, trainer};
use crate::train::{Division, Job, Recipe, schedule::default_sample};

choice!(
    /// What predicts a word.
    Architecture {
        /// Each word of its context, one at a time.
        SkipGram = "skipgram",
        /// The mean of its context.
        Cbow = "cbow",
    }
);

/// The corpus size from which word2vec's customary 5 epochs are enough.
const LARGE_CORPUS: f64 = 1e7;

/// If the typical word occurs this often, a second epoch would only fit noise.
const ENOUGH_SIGHTS: f64 = 500.0;

/// A small corpus needs more passes: twice as many for a quarter of the text. They serve its rare
/// words, so a corpus that has few of those, such as random walks, needs fewer.
fn default_epochs(tokens: u64, median_count: u64) -> usize {
    let by_size = (5.0 * (LARGE_CORPUS / tokens as f64).sqrt()).clamp(5.0, 40.0);
    let by_counts = (ENOUGH_SIGHTS / median_count as f64).powf(1.3).max(1.0);
    by_size.min(by_counts).round() as usize
}

/// Declares a trainer with this family's settings, and `window_model` to resolve them.
macro_rules! window_trainer {
    ($(#[$doc:meta])* $name:ident as $model:literal { $($fields:tt)* }) => {
        trainer!($(#[$doc])* $name as $model {
            /// How many words on each side count as context.
            window: usize = 5, in [1, 1e18];
            /// Draw each word's window from 1 to `window`, so that near words weigh more.
            shrink_window: bool = true;
            /// "negative" (sampling), "hierarchical" (a Huffman tree), "both" of those, or "softmax"
            /// (exact, slow).
            loss: Loss = Loss::Negative;
            /// The noise words that each prediction is set against.
            negatives: usize = 5, in [0, 1000];
            /// How noise words are shared: "pool" (fastest), "window", or "pair" (the textbook).
            /// By default "pool", but "pair" for a small or very skewed vocabulary.
            negative_sharing: Option<NegativeSharing> = None;
            /// Noise words are drawn in proportion to their count to this power.
            noise_exponent: f64 = 0.75, in [-10, 10];
            /// Thin out words above this share of the text; 0 is off. By default 1e-4, and more
            /// below a million tokens or if few words are rare, as among items.
            sample: Option<f64> = None, in [0, 1];
            /// Passes over the corpus. By default 5, more below ten million tokens, and fewer if
            /// most words occur hundreds of times.
            epochs: Option<usize> = None, in [1, 1e6];
            $($fields)*
            /// The learning rate at the end. By default zero.
            final_lr: Option<f64> = None, in [0, 1e12];
            /// Centre the vectors, and add this much of each word's context vector, which helps
            /// with meaning. The result has no context vectors to predict with.
            context_weight: Option<f64> = None, in [0, 100];
        });

        impl $name {
            fn check_loss(&self) -> Result<()> {
                let sound = self.negatives > 0 || !self.loss.has_noise();
                ensure!(sound, Setting, "negatives must be at least 1 with negative sampling, not 0");
                let has_context = self.context_weight.is_none() || self.loss != Loss::Hierarchical;
                ensure!(has_context, Setting, "context_weight needs a loss with context vectors");
                Ok(())
            }

            /// `finish` is given by a trainer that has more of its settings than `context_weight`.
            fn window_model(
                &mut self,
                architecture: Architecture,
                ngrams: Option<Ngrams>,
                lr: f64,
                finish: Option<Finish>,
                job: &Job,
            ) -> Result<WindowModel> {
                let epochs = default_epochs(job.tokens(), job.median_count()?);
                let config = Config {
                    architecture,
                    ngrams,
                    dim: self.dim,
                    seed: self.seed,
                    stream_seed: self.seed ^ job.share.map_or(0, |share| (share.index as u64) << 32),
                    window: self.window,
                    shrink_window: self.shrink_window,
                    goal: Goal {
                        loss: self.loss,
                        negatives: self.negatives,
                        sharing: self.negative_sharing,
                        noise_exponent: self.noise_exponent,
                    },
                    sample: *self.sample.get_or_insert(default_sample(job)?),
                    epochs: *self.epochs.get_or_insert(epochs),
                    lr: lr as f32,
                    finish: Finish { context_weight: self.context_weight, ..finish.unwrap_or_default() },
                    can_have_sides: finish.is_some(),
                    final_lr: self.final_lr.unwrap_or(0.0) as f32,
                };
                let model = WindowModel::new(config, job)?;
                self.negative_sharing = Some(model.learner.sharing);
                self.context_weight = model.config.finish.context_weight;
                Ok(model)
            }
        }
    };
}

window_trainer!(
    /// Skip-gram: each word predicts the words around it, one at a time.
    SkipGram as "skipgram" {
        /// The learning rate at the start. It falls in a straight line to zero. By default 0.05,
        /// or 0.025 where most words occur hundreds of times, as on random walks.
        lr: Option<f64> = None, in [1e-12, 1e12];
    }
);

window_trainer!(
    /// Continuous bag of words: the mean of a word's context predicts it.
    CBOW as "cbow" {
        /// The learning rate at the start. It falls in a straight line to zero.
        lr: f64 = 0.05, in [1e-12, 1e12];
        /// Give this many numbers to the word just before the centre, and as many to the word just
        /// after it, which helps with grammar. They take four times as many of `dim`. It needs
        /// `context_weight`.
        side_dim: Option<usize> = None, in [0, 16_383];
        /// Add this much of what each word's spelling says about it, and give unseen words a
        /// vector, which even 0 does. It needs `context_weight`.
        spelling_weight: Option<f64> = None, in [0, 100];
    }
);

window_trainer!(
    /// Skip-gram or CBOW in which a word is its own row plus its character n-grams, so that an
    /// unseen word has a vector too.
    FastText as "fasttext" {
        /// The learning rate at the start. It falls in a straight line to zero. By default 0.025
        /// for skip-gram, and 0.05 for CBOW.
        lr: Option<f64> = None, in [1e-12, 1e12];
        /// "skipgram" or "cbow".
        architecture: Architecture = Architecture::SkipGram;
        /// The shortest n-gram, in characters.
        minn: usize = 3, in [1, 255];
        /// The longest n-gram, in characters.
        maxn: usize = 6, in [1, 255];
        /// N-grams are hashed into this many buckets. Only those in use take memory.
        buckets: usize = 2_000_000, in [1, 1e9];
    }
);

impl Recipe for SkipGram {
    type Output = Vectors;

    fn check(&self) -> Result<()> {
        self.check_loss()
    }

    fn division(&self) -> Option<Division> {
        Some(Division::Text)
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        // Even one epoch would be too many sights, and there can be no fewer.
        let is_one_enough = default_epochs(job.tokens(), job.median_count()?) == 1;
        let lr = *self.lr.get_or_insert(if is_one_enough { 0.025 } else { 0.05 });
        Ok(self.window_model(Architecture::SkipGram, None, lr, None, job)?.boxed())
    }
}

impl CBOW {
    fn finish(&self) -> Finish {
        let Self { context_weight, side_dim, spelling_weight, .. } = *self;
        Finish { context_weight, side_dim, spelling_weight }
    }
}

impl Recipe for CBOW {
    type Output = Vectors;

    fn check(&self) -> Result<()> {
        self.finish().check(self.dim)?;
        self.check_loss()
    }

    fn division(&self) -> Option<Division> {
        Some(Division::Text)
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let has_spelling =
            self.spelling_weight.is_none() || job.vocabulary.keys.kind() == KeyKind::Text;
        ensure!(has_spelling, InputType, "integer ids have no spelling: leave spelling_weight out");
        let model =
            self.window_model(Architecture::Cbow, None, self.lr, Some(self.finish()), job)?;
        Finish { side_dim: self.side_dim, spelling_weight: self.spelling_weight, .. } =
            model.config.finish;
        Ok(model.boxed())
    }
}

impl Recipe for FastText {
    type Output = Vectors;

    fn check(&self) -> Result<()> {
        ensure!(self.minn <= self.maxn, Setting, "minn={} is above maxn={}", self.minn, self.maxn);
        self.check_loss()
    }

    fn division(&self) -> Option<Division> {
        Some(Division::Text)
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let is_text = job.vocabulary.keys.kind() == KeyKind::Text;
        ensure!(
            is_text,
            InputType,
            "integer ids have no n-grams: use SkipGram or CBOW, not FastText"
        );
        let ngrams =
            Some(Ngrams { minn: self.minn, maxn: self.maxn, buckets: self.buckets as u32 });
        // Every n-gram gets the word's whole step, and skip-gram takes one for each pair.
        let lr = *self.lr.get_or_insert(match self.architecture {
            Architecture::SkipGram => 0.025,
            Architecture::Cbow => 0.05,
        });
        Ok(self.window_model(self.architecture, ngrams, lr, None, job)?.boxed())
    }
}
