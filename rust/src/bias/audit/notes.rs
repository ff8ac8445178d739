//! The warnings and gaps of an audit's parts, kept for its report.

use crate::{Control, Error, Result};
use std::cell::RefCell;

pub struct Notes<'a, 'b> {
    control: &'a Control<'b>,
    lines: RefCell<Vec<String>>,
}

impl<'a, 'b> Notes<'a, 'b> {
    pub fn new(control: &'a Control<'b>) -> Self {
        Self { control, lines: RefCell::default() }
    }

    /// Runs one part. Its new warnings are kept, and passed on with its name.
    pub fn record<T>(&self, name: &str, part: impl FnOnce(&Control) -> Result<T>) -> Result<T> {
        let note = |warning: &crate::Warning| {
            if self.lines.borrow().iter().any(|line| line.ends_with(&warning.0)) {
                return Ok(());
            }
            let line = format!("{name}: {warning}");
            self.lines.borrow_mut().push(line.clone());
            self.control.warn(line)
        };
        let threads = self.control.thread_count();
        part(&Control::new().threads(threads).on_progress(|_| self.control.poll()).on_warning(note))
    }

    /// The same for a part that the audit can do without, if the model lacks its words.
    pub fn attempt<T>(
        &self,
        name: &str,
        part: impl FnOnce(&Control) -> Result<T>,
    ) -> Result<Option<T>> {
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
