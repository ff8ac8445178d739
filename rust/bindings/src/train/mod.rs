//! Trainers, and their runs.

pub mod cluster;
pub mod epochs;

use crate::base::arguments::{bad_setting, count_or_none, path, plain, settings, to_plain};
use crate::base::control::{attached, call};
use crate::base::{Any, errors::to_python};
use crate::corpus::{Corpus, cooccur::Cooccurrence};
use crate::model::{classifier::Classifier, vectors::Vectors};
use pyo3::{IntoPyObjectExt, prelude::*, types::PyDict};
use std::{path::PathBuf, time::Duration};
use wordvec::{Error, FitOptions, Source, cluster::lead};

/// The arguments of `fit` that say how a run goes.
struct Start {
    on_epoch: Option<Py<PyAny>>,
    checkpoint: Option<PathBuf>,
    interval: Option<Duration>,
    init: Option<wordvec::Vectors>,
    init_weight: f64,
    freeze: bool,
    deterministic: bool,
    replicas: Option<usize>,
    round_tokens: Option<usize>,
}

impl Start {
    fn new(given: Any) -> PyResult<Self> {
        let get = |name| given.get_item(name);
        let (checkpoint, seconds) = (get("checkpoint")?, get("checkpoint_seconds")?);
        let interval =
            plain::<Option<f64>>("checkpoint_seconds", &seconds)?.map(Duration::try_from_secs_f64);
        let negative =
            |_| bad_setting("checkpoint_seconds", "a number that is not negative", &seconds);
        Ok(Self {
            on_epoch: get("on_epoch")?.extract()?,
            checkpoint: (!checkpoint.is_none()).then(|| path(&checkpoint)).transpose()?,
            interval: interval.transpose().map_err(negative)?,
            init: get("init")?.extract::<Option<PyRef<Vectors>>>()?.map(|init| init.0.clone()),
            init_weight: plain("init_weight", &get("init_weight")?)?,
            freeze: plain("freeze", &get("freeze")?)?,
            deterministic: plain("deterministic", &get("deterministic")?)?,
            replicas: count_or_none("replicas", &get("replicas")?, 1)?,
            round_tokens: count_or_none("round_tokens", &get("round_tokens")?, 1)?,
        })
    }

    fn options(&self) -> FitOptions<'_> {
        let mut options = FitOptions::new()
            .init_weight(self.init_weight)
            .freeze(self.freeze)
            .deterministic(self.deterministic)
            .replicas(self.replicas)
            .round_tokens(self.round_tokens.map(|tokens| tokens as u64));
        if let Some(folder) = &self.checkpoint {
            options = options.checkpoint(folder);
        }
        if let Some(interval) = self.interval {
            options = options.checkpoint_interval(interval);
        }
        if let Some(init) = &self.init {
            options = options.init(init);
        }
        if let Some(callback) = &self.on_epoch {
            options =
                options.on_epoch(|end| attached(|py| epochs::end_epoch(callback.bind(py), end)));
        }
        options
    }
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Trainer(Kind);

enum Kind {
    Words(wordvec::Trainer),
    Supervised(wordvec::Supervised),
}

impl Trainer {
    /// For what only trainers of word vectors can do.
    pub fn words(&self) -> PyResult<&wordvec::Trainer> {
        match &self.0 {
            Kind::Words(trainer) => Ok(trainer),
            _ => Err(to_python(Error::Setting(
                "this needs a trainer of word vectors: no other runs on a cluster, or on resamples"
                    .into(),
            ))),
        }
    }
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(model: &str, given: &Bound<PyDict>) -> PyResult<Self> {
        let settings = settings(given);
        let kind = match model {
            "supervised" => wordvec::Supervised::from_settings(&settings).map(Kind::Supervised),
            _ => wordvec::Trainer::from_settings(model, &settings).map(Kind::Words),
        };
        kind.map(Self).map_err(to_python)
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match &self.0 {
            Kind::Words(trainer) => to_plain(py, &trainer.settings()),
            Kind::Supervised(trainer) => to_plain(py, &trainer.settings()),
        }
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match &self.0 {
            Kind::Words(trainer) => to_plain(py, &trainer.describe()),
            Kind::Supervised(trainer) => to_plain(py, &trainer.describe()),
        }
    }

    /// `source` is a corpus or counts.
    fn fit(&self, py: Python, source: Any, start: Any) -> PyResult<Py<PyAny>> {
        let start = Start::new(start)?;
        let source: Source = match source.cast::<Cooccurrence>() {
            Ok(counts) => (&counts.get().0).into(),
            Err(_) => (&source.cast::<Corpus>()?.get().0).into(),
        };
        match &self.0 {
            Kind::Words(trainer) => {
                Vectors(call(py, || trainer.fit(start.options().on(source)))?).into_py_any(py)
            }
            Kind::Supervised(trainer) => {
                Classifier(call(py, || trainer.fit(start.options().on(source)))?).into_py_any(py)
            }
        }
    }

    /// A fit in which the function `workers` has each round trained.
    fn lead(
        &self,
        census: cluster::Census,
        parts: usize,
        workers: Any,
        start: Any,
    ) -> PyResult<Vectors> {
        let start = Start::new(start)?;
        let (py, trainer, workers) = (workers.py(), self.words()?, workers.unbind());
        let workers = |round| attached(|py| cluster::train_round(workers.bind(py), round));
        call(py, || lead(trainer, &census.0, parts, &workers, start.options())).map(Vectors)
    }
}

/// The model and settings that an effort chooses, and about how many seconds they take.
#[pyfunction]
pub fn plan_effort<'py>(
    effort: Any<'py>,
    corpus: &Corpus,
    init: Option<&Vectors>,
    threads: usize,
    for_documents: bool,
) -> PyResult<Any<'py>> {
    let chosen: wordvec::Effort = plain("effort", &effort)?;
    let trainer = match init.filter(|init| !for_documents || init.0.word_vectors().is_some()) {
        Some(init) => chosen.trainer_after(&init.0, &corpus.0),
        None if for_documents => chosen.document_trainer(&corpus.0),
        None => chosen.trainer(&corpus.0),
    };
    let seconds = trainer.duration(&corpus.0, threads).as_secs_f64();
    to_plain(effort.py(), &(trainer.model(), trainer.settings(), seconds))
}
