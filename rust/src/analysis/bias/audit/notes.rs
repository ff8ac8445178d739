//! The warnings and gaps of an audit's parts, kept for its report.

use crate::base::control;
use crate::base::error::{Error, Result, Warning};
use std::cell::RefCell;

#[derive(Default)]
pub struct Notes {
    lines: RefCell<Vec<String>>,
}

impl Notes {
    /// Runs one part. Its new warnings are kept, and passed on with its name.
    pub fn record<T>(&self, name: &str, part: impl FnOnce() -> Result<T>) -> Result<T> {
        let (result, warnings) = control::quietly(part);
        for warning in warnings.iter().map(Warning::to_string) {
            if !self.lines.borrow().iter().any(|line| line.ends_with(&warning)) {
                let line = format!("{name}: {warning}");
                self.lines.borrow_mut().push(line.clone());
                control::warn(line)?;
            }
        }
        result
    }

    /// The same for a part that the audit can do without, if the model lacks its words.
    pub fn attempt<T>(&self, name: &str, part: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        match self.record(name, part) {
            Err(Error::Data(cause)) => {
                self.lines.borrow_mut().push(format!("{name} was skipped: {cause}"));
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    pub fn finish(self) -> Vec<String> {
        self.lines.into_inner()
    }
}
