//! Trainers, and the callback at the end of each epoch.

use crate::arguments::{bad_setting, choice, count, from_json, path, switch, to_plain};
use crate::control::{Run, attached, detached};
use crate::errors::to_python;
use crate::rounds::{read_census, train_round};
use crate::{classify::Classifier, cooccur::Cooccurrence, corpus::Corpus, vectors::Vectors};
use pyo3::{prelude::*, types::PyBytes};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Duration;
use wordvec::cluster::{Census, lead};
use wordvec::{Epoch, EpochEnd, Error, FitOptions, Source};

#[derive(FromPyObject)]
enum Input<'py> {
    Corpus(PyRef<'py, Corpus>),
    Cooccurrence(PyRef<'py, Cooccurrence>),
    /// The census, the number of parts, and the function that has a round trained.
    Cluster(Bound<'py, PyBytes>, usize, Py<PyAny>),
}

enum Work<'a> {
    Local(Source<'a>),
    Cluster(&'a wordvec::Trainer, Box<Census>, usize, &'a Py<PyAny>),
}

/// What a run starts from.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Start<'py> {
    checkpoint: Option<Bound<'py, PyAny>>,
    checkpoint_seconds: Option<Bound<'py, PyAny>>,
    init: Option<PyRef<'py, Vectors>>,
    init_weight: Bound<'py, PyAny>,
    freeze: Bound<'py, PyAny>,
    deterministic: Bound<'py, PyAny>,
    replicas: Option<Bound<'py, PyAny>>,
    round_tokens: Option<Bound<'py, PyAny>>,
}

fn seconds(value: &Bound<PyAny>) -> PyResult<Duration> {
    let duration =
        value.extract().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .ok_or_else(|| bad_setting("checkpoint_seconds", "a number that is not negative", value))
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Trainer(Kind);

enum Kind {
    Words(wordvec::Trainer),
    Supervised(wordvec::Supervised),
}

#[derive(IntoPyObject)]
#[expect(clippy::large_enum_variant, reason = "it is returned once, and never stored")]
enum Fitted {
    Vectors(Vectors),
    Classifier(Classifier),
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
    fn new(model: &str, settings: &str) -> PyResult<Self> {
        let settings = from_json(settings)?;
        let kind = match model {
            "supervised" => wordvec::Supervised::from_settings(&settings).map(Kind::Supervised),
            _ => wordvec::Trainer::from_settings(model, &settings).map(Kind::Words),
        };
        kind.map(Self).map_err(to_python)
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.0 {
            Kind::Words(trainer) => to_plain(py, &trainer.settings()),
            Kind::Supervised(trainer) => to_plain(py, &trainer.settings()),
        }
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.0 {
            Kind::Words(trainer) => to_plain(py, &trainer.describe()),
            Kind::Supervised(trainer) => to_plain(py, &trainer.describe()),
        }
    }

    /// `on_epoch(epoch, snapshot)` returns whether to stop.
    fn fit(
        &self,
        py: Python,
        source: Input,
        run: &Run,
        on_epoch: Option<Py<PyAny>>,
        start: Start,
    ) -> PyResult<Fitted> {
        let work = match &source {
            Input::Corpus(corpus) => Work::Local((&corpus.0).into()),
            Input::Cooccurrence(counts) => Work::Local((&counts.0).into()),
            Input::Cluster(census, parts, workers) => Work::Cluster(
                self.words()?,
                read_census(census.as_bytes())?.into(),
                *parts,
                workers,
            ),
        };
        let deterministic = switch("deterministic", &start.deterministic)?.unwrap_or_default();
        let replicas =
            start.replicas.map(|replicas| count("replicas", &replicas, 1)).transpose()?;
        let round_tokens =
            start.round_tokens.map(|tokens| count("round_tokens", &tokens, 1)).transpose()?;
        let folder = start.checkpoint.as_ref().map(path).transpose()?;
        let interval = start.checkpoint_seconds.as_ref().map(seconds).transpose()?;
        let freeze = switch("freeze", &start.freeze)?.unwrap_or_default();
        let init_weight = start.init_weight.extract();
        let init_weight =
            init_weight.map_err(|_| bad_setting("init_weight", "a number", &start.init_weight))?;
        let init = start.init.as_ref().map(|init| &init.0);
        run.call(py, |control| {
            let mut options = FitOptions::new()
                .init_weight(init_weight)
                .freeze(freeze)
                .deterministic(deterministic);
            if let Some(replicas) = replicas {
                options = options.replicas(replicas);
            }
            if let Some(tokens) = round_tokens {
                options = options.round_tokens(tokens as u64);
            }
            if let Some(folder) = folder {
                options = options.checkpoint(folder);
            }
            if let Some(interval) = interval {
                options = options.checkpoint_interval(interval);
            }
            if let Some(init) = init {
                options = options.init(init);
            }
            if let Some(callback) = &on_epoch {
                options = options.on_epoch(|end| attached(|py| end_epoch(callback.bind(py), end)));
            }
            Ok(match (work, &self.0) {
                (Work::Local(source), Kind::Words(trainer)) => {
                    Fitted::Vectors(Vectors(trainer.fit_with(source, control, options)?))
                }
                (Work::Local(source), Kind::Supervised(trainer)) => {
                    Fitted::Classifier(Classifier(trainer.fit_with(source, control, options)?))
                }
                (Work::Cluster(trainer, census, parts, workers), _) => {
                    let workers = |round| attached(|py| train_round(workers.bind(py), round));
                    Fitted::Vectors(Vectors(lead(
                        trainer, &census, parts, &workers, control, options,
                    )?))
                }
            })
        })
    }
}

fn end_epoch(callback: &Bound<PyAny>, end: &EpochEnd) -> PyResult<ControlFlow<()>> {
    let Epoch { number, loss, tokens, perplexity, .. } = end.epoch;
    let loan = Loan::new(callback.py(), end)?;
    let stop = callback.call1(((number, loss, tokens, perplexity), &loan.snapshot))?.is_truthy()?;
    Ok(if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}

/// Copies the vectors so far, on request. Python may keep this object for ever, while the
/// `EpochEnd` behind it lasts for one callback, so the pointer is cleared after that.
#[pyclass(frozen, module = "wordvec._native")]
pub struct Snapshot {
    end: AtomicPtr<()>,
    thread: ThreadId,
}

#[pymethods]
impl Snapshot {
    #[allow(unsafe_code)]
    fn take(&self, py: Python) -> PyResult<Vectors> {
        let copy = detached(py, || {
            let end = self.end.load(Relaxed).cast::<EpochEnd>();
            if end.is_null() || thread::current().id() != self.thread {
                let message = "vectors() works only while on_epoch runs, and on its thread: \
                               call it there and keep the result";
                return Err(Error::Setting(message.into()));
            }
            // SAFETY: the pointer is set only while its `Loan` lives. That is further up the
            // stack of this very thread, so it cannot end during the call.
            unsafe { &*end }.vectors()
        });
        copy.map(Vectors)
    }
}

/// Lends an `EpochEnd` to Python until it is dropped.
struct Loan<'a> {
    snapshot: Bound<'a, Snapshot>,
}

impl<'a> Loan<'a> {
    fn new(py: Python<'a>, end: &'a EpochEnd) -> PyResult<Self> {
        let end = AtomicPtr::new(std::ptr::from_ref(end).cast_mut().cast());
        Ok(Self { snapshot: Bound::new(py, Snapshot { end, thread: thread::current().id() })? })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.snapshot.get().end.store(std::ptr::null_mut(), Relaxed);
    }
}

/// The model and settings that an effort chooses, and about how many seconds they take.
#[pyfunction]
pub fn plan_effort<'py>(
    effort: &Bound<'py, PyAny>,
    corpus: &Corpus,
    threads: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let chosen: wordvec::Effort = choice("effort", effort)?;
    let trainer = chosen.trainer(&corpus.0);
    let seconds = chosen.duration(&corpus.0, threads).as_secs_f64();
    to_plain(effort.py(), &(trainer.model(), trainer.settings(), seconds))
}
