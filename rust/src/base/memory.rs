//! Large allocations, which fail with an error where Rust's own would abort the process.
//!
//! Small ones still abort, so each large one must also leave room for those that follow it.

use crate::base::error::{Error, Result};
use memmap2::MmapMut;

/// Smaller requests come out of the room that the last large one left.
const LARGE: u128 = 1 << 20;
/// What each thread may allocate in passing, such as a wave of rows.
const ROOM_PER_THREAD: u128 = 32 << 20;

/// Checks that `bytes` can be had now, for work whose allocations cannot fail with an error.
pub fn require(bytes: u128) -> Result<()> {
    if bytes < LARGE {
        return Ok(());
    }
    // Asking outside a pool would start rayon's global one.
    let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    let probe = map(bytes + ROOM_PER_THREAD * threads.min(16) as u128);
    probe.map(drop).ok_or(Error::OutOfMemory { bytes })
}

/// Checks that there is room for the lists and indexes that a job keeps of these words.
pub fn require_for_words(words: usize, spelling_bytes: usize) -> Result<()> {
    const BYTES_PER_WORD: u128 = 128;
    require(BYTES_PER_WORD * words as u128 + 3 * spelling_bytes as u128)
}

fn map(bytes: u128) -> Option<MmapMut> {
    MmapMut::map_anon(usize::try_from(bytes).ok()?).ok()
}

/// Zeroed, page-aligned memory, on huge pages where the system has them: training touches rows
/// at random, and would otherwise miss the TLB on most of them.
pub fn pages(bytes: u128) -> Result<MmapMut> {
    require(bytes)?;
    let pages = map(bytes).ok_or(Error::OutOfMemory { bytes })?;
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

/// Gives the system back the pages after the first `bytes`. They may then read as zeros.
#[allow(unsafe_code)]
pub fn release_from(pages: &mut MmapMut, bytes: usize) {
    const LARGEST_PAGE: usize = 1 << 16;
    let start = bytes.next_multiple_of(LARGEST_PAGE);
    #[cfg(unix)]
    if let Some(len) = pages.len().checked_sub(start) {
        // SAFETY: the mapping is borrowed exclusively, so no reference sees the content change.
        let _ =
            unsafe { pages.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, len) };
    }
    let _ = (pages, start);
}

/// Makes room for `more` values, at least doubling the capacity if it must grow.
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    if more <= values.capacity() - values.len() {
        return Ok(());
    }
    let capacity = values.len().saturating_add(more).max(2 * values.capacity());
    let bytes = capacity as u128 * size_of::<T>() as u128;
    require(bytes)?;
    values.try_reserve_exact(capacity - values.len()).map_err(|_| Error::OutOfMemory { bytes })
}

pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    reserve(&mut values, len)?;
    Ok(values)
}

pub fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    require(len as u128 * size_of::<T>() as u128)?;
    Ok(vec![value; len])
}

/// An empty list with room that costs nothing until it is written, and then few page faults.
#[allow(unsafe_code)]
pub fn roomy<T>(capacity: usize) -> Vec<T> {
    let mut values = Vec::<T>::new();
    // If the system refuses so much, the list just grows as it must.
    let _ = values.try_reserve_exact(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = values.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = (values.capacity() * size_of::<T>()).saturating_sub(skipped);
        // SAFETY: the range lies within the list's allocation, and the advice changes no content.
        unsafe {
            libc::madvise(
                start.wrapping_add(skipped).cast(),
                bytes / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    values
}
