//! Arrays that grow in memory up to a budget, and on disk past it.

use super::buffer::Buffer;
use crate::base::error::{Error, Result};
use crate::base::memory;
use bytemuck::Pod;
use std::fs::File;
use std::io::{self, BufWriter, Write};

/// An append-only array. Its file has no name, so nothing is left behind even after SIGKILL.
pub struct Spool<T> {
    budget: usize,
    len: usize,
    values: Vec<T>,
    file: Option<BufWriter<File>>,
}

impl<T: Pod> Spool<T> {
    /// `budget` is in bytes. Nothing is allocated until it is needed.
    pub fn new(budget: usize) -> Self {
        Self { budget, len: 0, values: Vec::new(), file: None }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn extend(&mut self, values: &[T]) -> Result<()> {
        self.len += values.len();
        if self.len * size_of::<T>() <= self.budget {
            memory::reserve(&mut self.values, values.len())?;
            self.values.extend_from_slice(values);
            return Ok(());
        }
        self.spill(values).map_err(spill_error)
    }

    fn spill(&mut self, values: &[T]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(BufWriter::with_capacity(1 << 18, tempfile::tempfile()?)),
        };
        file.write_all(bytemuck::cast_slice(&std::mem::take(&mut self.values)))?;
        file.write_all(bytemuck::cast_slice(values))
    }

    /// The whole array. A spilled one is mapped, so the system can drop its pages at any time.
    pub fn finish(self) -> Result<Buffer<T>> {
        let Some(writer) = self.file else { return Ok(self.values.into()) };
        let file = writer.into_inner().map_err(|error| spill_error(error.into_error()))?;
        memory::require((self.len * size_of::<T>()) as u128)?;
        let bytes = Buffer::map(&file).map_err(spill_error)?;
        let values = bytes.part(0..self.len * size_of::<T>());
        values.ok_or_else(|| spill_error(io::ErrorKind::UnexpectedEof.into()))
    }
}

fn spill_error(source: io::Error) -> Error {
    let advice = format!("{source}; point TMPDIR to a folder with room, or raise memory");
    let source = io::Error::new(source.kind(), advice);
    Error::File { action: "spill to the folder", path: std::env::temp_dir(), source }
}
