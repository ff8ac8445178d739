//! Running the core without the GIL, with progress, warnings and Ctrl-C.

use super::Any;
use super::arguments::{byte_size, count_or_none, to_plain};
use super::errors::{to_core, to_python, warn};
use pyo3::prelude::*;
use std::{cell::RefCell, sync::Arc};
use wordvec::{Control, Progress, Result};

thread_local! {
    /// The `with` blocks that this thread is in, from the outermost.
    static RUNS: RefCell<Vec<Run>> = const { RefCell::new(Vec::new()) };
}

/// How the calls in a `with` block run: threads, memory and where progress goes.
#[derive(Clone, Default)]
#[pyclass(frozen, module = "wordvec._native")]
pub struct Run {
    threads: Option<usize>,
    memory: Option<usize>,
    on_progress: Option<Arc<Py<PyAny>>>,
}

#[pymethods]
impl Run {
    #[new]
    fn new(threads: Any, memory: Any, on_progress: Option<Py<PyAny>>) -> PyResult<Self> {
        Ok(Self {
            threads: count_or_none("threads", &threads, 1)?,
            memory: byte_size("memory", &memory)?,
            on_progress: on_progress.map(Arc::new),
        })
    }

    fn __enter__(&self) {
        RUNS.with_borrow_mut(|runs| runs.push(self.clone()));
    }

    fn __exit__(&self, _kind: Any, _error: Any, _traceback: Any) {
        RUNS.with_borrow_mut(Vec::pop);
    }
}

impl Run {
    fn report(&self, py: Python, progress: &Progress) -> PyResult<()> {
        py.check_signals()?;
        if let Some(on_progress) = &self.on_progress {
            let &Progress { stage, unit, done, total, loss, .. } = progress;
            on_progress.call1(py, (stage, unit, done, total, loss))?;
        }
        Ok(())
    }
}

/// Runs a call of the core without the GIL, as the innermost [`Run`] says.
pub fn call<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let (mut work, mut result) = (Some(work), None);
    call_once(py, &mut || result = work.take().map(|work| work()));
    result.expect("the work has run").map_err(to_python)
}

/// The part of [`call`] that is compiled once, and not for each call.
fn call_once(py: Python, work: &mut (dyn FnMut() + Send)) {
    // What the user's callbacks call is no part of this run.
    let runs = RUNS.take();
    let run = runs.last().cloned().unwrap_or_default();
    py.detach(|| {
        let control = Control::new().threads(run.threads).memory(run.memory);
        control
            .on_progress(move |progress| attached(|py| run.report(py, progress)))
            .on_warning(|warning| attached(|py| warn(py, warning)))
            .run(work);
    });
    RUNS.set(runs);
}

/// The same, for a result that crosses as plain dicts and lists.
pub fn report<'py, T: serde::Serialize + Send>(
    py: Python<'py>,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<Any<'py>> {
    to_plain(py, &call(py, work)?)
}

/// Runs Python from inside the core. An exception stops the work and reaches the caller.
pub fn attached<T>(callback: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    Python::attach(callback).map_err(to_core)
}
