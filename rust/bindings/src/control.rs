//! Running the core without the GIL, with progress, warnings and Ctrl-C.

use crate::arguments::{byte_size, count};
use crate::errors::{to_core, to_python};
use pyo3::prelude::*;
use wordvec::{Control, Progress, Result, Warning};

/// Runs a short call of the core without the GIL.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(to_python)
}

/// Runs Python from inside the core. An exception stops the work and reaches the caller.
pub fn attached<T>(callback: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    Python::attach(callback).map_err(to_core)
}

/// Issues a `WordvecWarning`.
fn warn(py: Python, warning: &Warning) -> PyResult<()> {
    py.import("wordvec._errors")?.call_method1("warn", (warning.to_string(),)).map(drop)
}

/// How to run long calls: threads, memory and where progress goes.
#[derive(Default)]
#[pyclass(frozen, module = "wordvec._native")]
pub struct Run {
    threads: Option<usize>,
    memory: Option<usize>,
    on_progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Run {
    #[new]
    fn new(
        threads: Option<&Bound<PyAny>>,
        memory: Option<&Bound<PyAny>>,
        on_progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self {
            threads: threads.map(|threads| count("threads", threads, 1)).transpose()?,
            memory: memory.map(|memory| byte_size("memory", memory)).transpose()?,
            on_progress,
        })
    }
}

impl Run {
    /// Runs a long call of the core without the GIL.
    pub fn call<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Control) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let mut control = Control::new()
                .on_progress(|progress| attached(|py| self.report(py, progress)))
                .on_warning(|warning| attached(|py| warn(py, warning)));
            if let Some(threads) = self.threads {
                control = control.threads(threads);
            }
            if let Some(memory) = self.memory {
                control = control.memory(memory);
            }
            work(&control)
        })
    }

    fn report(&self, py: Python, progress: &Progress) -> PyResult<()> {
        py.check_signals()?;
        if let Some(on_progress) = &self.on_progress {
            let &Progress { stage, unit, done, total, loss, .. } = progress;
            on_progress.call1(py, (stage, unit, done, total, loss))?;
        }
        Ok(())
    }
}
