//! Dealing the steps of a round to threads.

use crate::base::control::Watch;
use crate::base::error::{Error, Result};
use crate::train::run::Tally;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Hands out `steps` to `threads` of the pool's threads, each of which builds its own worker.
pub fn share_steps<W: FnMut(usize) -> Result<Tally>>(
    steps: Range<usize>,
    threads: usize,
    progress: Option<&Watch>,
    new_worker: impl Fn() -> Result<W> + Sync,
) -> Result<Tally> {
    let next = AtomicUsize::new(steps.start);
    let work = || {
        let mut worker = new_worker()?;
        let mut total = Tally::default();
        while let step = next.fetch_add(1, Relaxed)
            && step < steps.end
        {
            let tally = worker(step)?;
            progress.inspect(|watch| watch.advance(tally.tokens));
            total += tally;
        }
        Ok(total)
    };
    // A worker that fails uses up the steps, which stops the rest.
    let stop = |_: &Error| next.store(steps.end, Relaxed);
    let tallies = rayon::broadcast(|own| (own.index() < threads).then(|| work().inspect_err(stop)));
    tallies.into_iter().flatten().sum()
}
