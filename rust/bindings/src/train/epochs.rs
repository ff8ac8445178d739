//! The callback at the end of each epoch.

use crate::base::{Any, control::call};
use crate::model::vectors::Vectors;
use pyo3::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use wordvec::{Epoch, EpochEnd, Error};

pub fn end_epoch(callback: &Any, end: &EpochEnd) -> PyResult<ControlFlow<()>> {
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
        let copy = call(py, || {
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
