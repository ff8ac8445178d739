//! From a trainer and a source to a finished run: the steps that all trainers share.

use super::init::Init;
use super::job::{self, Job, Source};
use super::recipe::Recipe;
use super::settings::SettingInfo;
use crate::base::error::{Result, ensure};
use crate::base::{control, memory};
use crate::corpus::{cooccur::Cooccurrence, phrases, vocabulary::Vocabulary};
use crate::model::vectors::{Part, Provenance, Vectors};
use crate::text::tokenizer::Tokenization;
use crate::train::run::{AnyMethod, Checkpoint, FitOptions, Identity, Outcome, Replicated, run};
use std::path::PathBuf;

/// What `fit` takes: a reference to a corpus or to counts, or [`FitOptions::on`] one of those.
pub struct Task<'a> {
    source: Source<'a>,
    options: FitOptions<'a>,
}

impl<'a, S: Into<Source<'a>>> From<S> for Task<'a> {
    fn from(source: S) -> Self {
        FitOptions::new().on(source)
    }
}

impl<'a> FitOptions<'a> {
    /// A run with these options on a corpus or on counts, for a trainer's `fit`.
    pub fn on(self, source: impl Into<Source<'a>>) -> Task<'a> {
        Task { source: source.into(), options: self }
    }
}

/// Trains on this machine. `recipe` is left with the settings that were used.
pub fn fit<Output: Outcome + 'static>(
    recipe: &mut dyn Recipe<Output = Output>,
    Task { source, options }: Task,
) -> Result<Output> {
    recipe.check_ranges()?;
    recipe.check()?;
    let _call = control::call();
    let old_phrases = options.init.as_ref().and_then(Vectors::learnt_phrases);
    let joined = match (source, old_phrases) {
        (Source::Corpus(corpus), Some(old)) if corpus.learnt_phrases().is_none() => {
            Some(phrases::apply(corpus.clone(), old)?)
        }
        _ => None,
    };
    let source = joined.as_ref().map_or(source, Source::Corpus);
    let began_in_version_1 =
        options.checkpoint.as_deref().is_some_and(Checkpoint::began_in_version_1);
    if began_in_version_1 && !recipe.learns_words() {
        recipe.fill_in("min_count", 1.into())?;
    }
    let mut job = Job { began_in_version_1, ..job(recipe, source, &options)? };
    let is_replicated = options.deterministic && recipe.has_races();
    let FitOptions { replicas, round_tokens, .. } = options;
    ensure!(
        is_replicated || (replicas.is_none() && round_tokens.is_none()),
        Setting,
        "replicas and round_tokens apply only where replicas are merged: on a cluster, or to a deterministic fit that samples"
    );
    if is_replicated {
        job.threads = 1;
    }
    let wrap = |method| {
        if is_replicated {
            Box::new(Replicated::new(method, replicas, round_tokens)) as _
        } else {
            method
        }
    };
    let reads_labels = !recipe.learns_words() && !began_in_version_1;
    train(recipe, &job, options, &|| source.fingerprint(reads_labels), &wrap, source.tokenization())
}

/// Prepares the recipe's method for `job`, and runs what `wrap` makes of it.
pub fn train<'m, Output: Outcome>(
    recipe: &mut dyn Recipe<Output = Output>,
    job: &Job,
    options: FitOptions,
    fingerprint: &dyn Fn() -> u64,
    wrap: &dyn Fn(AnyMethod<'static, Output>) -> AnyMethod<'m, Output>,
    tokenization: &Tokenization,
) -> Result<Output> {
    options.check()?;
    let FitOptions { on_epoch, checkpoint, checkpoint_interval, freeze, init_weight, .. } = options;
    let open = |folder: PathBuf| {
        let hash = |old: &Vectors| {
            old.matrix().map(|rows| job::fingerprint(&old.keys, [bytemuck::cast_slice(&rows)]))
        };
        let identity = Identity {
            settings: recipe.description(),
            source: fingerprint(),
            init: job
                .pretrained
                .as_ref()
                .or(job.init.as_ref().map(|init| &init.vectors))
                .map(hash)
                .transpose()?,
            freeze,
            init_weight,
            began_in_version_1: job.began_in_version_1,
        };
        Checkpoint::open(&folder, checkpoint_interval, identity)
    };
    let mut checkpoint = checkpoint.map(open).transpose()?;
    for (name, value) in checkpoint.iter().flat_map(|saved| &saved.chosen) {
        recipe.fill_in(name, value.clone())?;
    }
    let method = wrap(recipe.prepare(job)?);
    checkpoint.iter_mut().for_each(|saved| saved.chosen = recipe.values());
    if recipe.learns_words() && !recipe.takes_events() {
        job.warn_of_little_text()?;
    }
    let settings = recipe.description();
    let record =
        Provenance { settings, tokenization: tokenization.clone(), ..Provenance::default() };
    let has_own_words = !recipe.selects_words();
    run(&method, on_epoch, checkpoint, &record, &|vectors| {
        if has_own_words {
            return Ok(());
        }
        vectors.counts = Some(job.vocabulary.counts.clone());
        job.init.as_ref().map_or(Ok(()), |init| init.restore(vectors))
    })
}

/// Chooses the vocabulary, from the counts, the corpus, or the corpus and earlier vectors.
fn job<'a, Output: Outcome>(
    recipe: &mut dyn Recipe<Output = Output>,
    source: Source<'a>,
    options: &FitOptions,
) -> Result<Job<'a>> {
    let init = options.init.clone();
    if let Source::Cooccurrence(counts) = source
        && recipe.takes_counts()
    {
        ensure!(init.is_none(), Setting, "init needs the new text, not its counts");
        adopt(recipe, counts)?;
        return Ok(Job::new(source, counts.vocabulary.clone()));
    }
    let corpus = source.corpus()?;
    ensure!(
        corpus.weights.is_none() || recipe.takes_events(),
        Setting,
        "{} cannot weigh events: use train or Recommender, or leave weight out",
        recipe.model()
    );
    recipe.fill_in("min_count", recipe.usual_min_count(corpus, init.is_some()).into())?;
    let limits = recipe.vocabulary_limits();
    let words = || corpus.keys.iter().chain(init.iter().flat_map(|old| old.keys.iter()));
    memory::require_for_words(words().count(), words().map(<[u8]>::len).sum())?;
    if !recipe.learns_words() {
        let vocabulary = match recipe.selects_words() {
            true => Vocabulary::select(&corpus.keys, &corpus.counts, limits.0, limits.1)?,
            false => Vocabulary { keys: corpus.keys.clone(), counts: corpus.counts.clone() },
        };
        return Ok(Job {
            pretrained: init,
            is_frozen: options.freeze,
            ..Job::new(source, vocabulary)
        });
    }
    let Some(old) = init else {
        let vocabulary = Vocabulary::select(&corpus.keys, &corpus.counts, limits.0, limits.1)?;
        return Ok(Job::new(source, vocabulary));
    };
    old.require_part(Part::Words, "init")?;
    let (old, documents) = match old.word_vectors() {
        Some(words) => (words, Some(old)),
        None => (old, None),
    };
    let dim = &recipe.values()["dim"];
    ensure!(
        *dim == old.dim(),
        Setting,
        "dim is {dim}, but init has dim {0}: set dim={0}",
        old.dim()
    );
    let weight = if options.freeze { f64::INFINITY } else { options.init_weight };
    let (init, vocabulary) = Init::new(old, weight, corpus, limits)?;
    Ok(Job { init: Some(init), pretrained: documents, ..Job::new(source, vocabulary) })
}

/// Takes over the settings that `counts` were made with. One that was given
/// otherwise is an error, since it would be ignored.
fn adopt<Output: Outcome>(
    recipe: &mut dyn Recipe<Output = Output>,
    counts: &Cooccurrence,
) -> Result<()> {
    let own = recipe.values();
    let counted = serde_json::json!(counts.options());
    for SettingInfo { name, .. } in recipe.describe() {
        let Some(value) = counted.get(name) else { continue };
        ensure!(
            own[name].is_null() || own[name] == *value,
            Setting,
            "{name} is {} here, but the counts were made with {value}: leave it out, or count again",
            own[name]
        );
        recipe.set(name, value)?;
    }
    Ok(())
}
