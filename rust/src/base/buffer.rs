//! Immutable arrays that are owned or mapped, and cheap to clone.
#![allow(unsafe_code)]

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use std::{fs::File, io, ops::Deref, ops::Range, sync::Arc};

#[derive(Clone)]
pub struct Buffer<T>(Storage<T>);

#[derive(Clone)]
enum Storage<T> {
    Owned(Arc<Vec<T>>),
    Mapped(Arc<Mmap>, Range<usize>),
    Pages(Arc<MmapMut>, Range<usize>),
}

impl Buffer<u8> {
    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: this crate replaces files by renaming and never writes into one. Another program
        // that overwrites a mapped file in place breaks this; the manual says so.
        let map = unsafe { Mmap::map(file)? };
        let len = map.len();
        Ok(Self(Storage::Mapped(Arc::new(map), 0..len)))
    }

    /// A range of these bytes as numbers, copied only if it must be. `None` if it does not fit.
    pub fn part<T: Pod>(&self, range: Range<usize>) -> Option<Buffer<T>> {
        let bytes = self.get(range.clone()).filter(|bytes| bytes.len() % size_of::<T>() == 0)?;
        let aligned = bytemuck::try_cast_slice::<u8, T>(bytes).is_ok();
        let within = |outer: &Range<usize>| outer.start + range.start..outer.start + range.end;
        Some(match &self.0 {
            Storage::Mapped(map, at) if aligned => Buffer(Storage::Mapped(map.clone(), within(at))),
            Storage::Pages(map, at) if aligned => Buffer(Storage::Pages(map.clone(), within(at))),
            _ => bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect(),
        })
    }
}

impl<T: Pod> Buffer<T> {
    /// The first `bytes` of anonymous memory.
    pub fn from_pages(pages: MmapMut, bytes: usize) -> Self {
        Self(Storage::Pages(Arc::new(pages), 0..bytes))
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Owned(values) => values,
            Storage::Mapped(map, range) => bytemuck::cast_slice(&map[range.clone()]),
            Storage::Pages(map, range) => bytemuck::cast_slice(&map[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Owned(Arc::new(values)))
    }
}

impl<T> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}
