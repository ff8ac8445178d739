//! Threads, memory budget, progress, warnings and cancellation of one long call.

use crate::error::{Error, Result, Warning, ensure};
use crate::memory;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 1024;
/// What Rust gives a new thread.
const STACK_BYTES: usize = 2 << 20;
/// The address space that glibc's allocator sets aside when a thread first uses it.
const HEAP_BYTES: usize = 64 << 20;
const DEFAULT_MEMORY: usize = 2_000_000_000;
/// Spilled ids are read through the page cache at no cost, so few are kept by default.
const DEFAULT_ID_MEMORY: usize = 64_000_000;

/// How far a stage of the work has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as "reading" or "training".
    pub stage: &'static str,
    /// What `done` and `total` count, such as "tokens".
    pub unit: &'static str,
    /// The units finished in this stage.
    pub done: u64,
    /// The units in the stage, if known.
    pub total: Option<u64>,
    /// The mean loss of the latest round of training.
    pub loss: Option<f64>,
}

/// The part of a [`Control`] that workers share.
#[derive(Default)]
pub(crate) struct Watch {
    stop: AtomicBool,
    done: AtomicU64,
}

impl Watch {
    pub fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    /// For loops that cannot call [`check`](Self::check).
    pub fn is_stopped(&self) -> &AtomicBool {
        &self.stop
    }

    pub fn check(&self) -> Result<()> {
        if self.stop.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Waits for a library call that cannot be interrupted. On a stop, its thread is left to end
    /// by itself, so that the caller need not wait.
    pub fn outlast<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = channel();
        let thread = std::thread::Builder::new().spawn(move || drop(sender.send(job())));
        let thread = thread.map_err(|cause| no_threads(1, cause))?;
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(thread.join().expect_err("it ended without a result"))
                }
            }
        }
    }
}

/// Runs a short job on threads that are kept from call to call. They are made again after `fork`,
/// which leaves a child none of them.
pub(crate) fn on_shared_pool<T: Send>(job: impl FnOnce() -> T + Send) -> Result<T> {
    static SHARED: RwLock<Option<(u32, &'static ThreadPool)>> = RwLock::new(None);
    let process = std::process::id();
    // Never waits: after `fork`, the thread that holds the lock may be gone.
    let known = SHARED.try_read().ok().and_then(|shared| *shared);
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool.install(job));
    }
    let own = Control::new().new_pool()?;
    let Ok(mut shared) = SHARED.try_write() else { return Ok(own.install(job)) };
    let pool = match *shared {
        Some((owner, pool)) if owner == process => pool,
        _ => shared.insert((process, Box::leak(Box::new(own)))).1,
    };
    drop(shared);
    Ok(pool.install(job))
}

/// The results of `count` jobs that each wait for a pool of their own, run on the current pool.
/// As rayon's tasks they would nest, since a thread that waits starts the next task on its stack.
pub(crate) fn in_turns<T: Send>(
    count: usize,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let results = rayon::broadcast(|_| {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let done = turns.take_while(|&turn| turn < count).map(|turn| Ok((turn, job(turn)?)));
        done.collect::<Result<Vec<_>>>().inspect_err(|_| next.store(count, Relaxed))
    });
    let mut results: Vec<_> =
        results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(turn, _)| turn);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

fn no_threads(threads: usize, cause: impl std::fmt::Display) -> Error {
    Error::Setting(format!("cannot start {threads} threads ({cause}): lower threads"))
}

/// A public call that is under way, and whose warnings are kept until it is dropped.
pub(crate) struct Call<'c>(&'c RefCell<Vec<Vec<Warning>>>);

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().pop();
    }
}

/// Stops a long call from any thread. Clones stand for the same switch.
///
/// ```
/// use wordvec::{Cancel, Control, Corpus, Error, FitOptions, SkipGram};
///
/// let corpus = Corpus::from_texts(["we sat on the bank of the river"; 100])?;
/// let cancel = Cancel::new();
/// let control = Control::new().cancelled_by(&cancel);
/// std::thread::spawn(move || cancel.cancel());
/// let endless = SkipGram::new().epochs(1_000_000);
/// let result = endless.fit_with(&corpus, &control, FitOptions::new());
/// assert!(matches!(result, Err(Error::Interrupted)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the calls that obey it, now and later, return [`Error::Interrupted`].
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

type Callback<'a, T> = Option<Box<dyn Fn(&T) -> Result<()> + 'a>>;

/// How to run a long call. Callbacks run on the calling thread; an error from one stops the work.
///
/// Each `Control` owns its threads, so calls are independent of each other and safe after `fork`.
/// It stays on one thread; a [`Cancel`] reaches it from others.
///
/// ```
/// use wordvec::{Control, Corpus, FitOptions, SkipGram};
///
/// let control = Control::new().threads(1).on_progress(|progress| {
///     println!("{}: {} {}", progress.stage, progress.done, progress.unit);
///     Ok(())
/// });
/// let corpus = Corpus::from_texts(["we sat on the bank of the river"; 10])?;
/// SkipGram::new().dim(8).fit_with(&corpus, &control, FitOptions::new())?;
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Default)]
pub struct Control<'a> {
    threads: Option<usize>,
    memory: Option<usize>,
    on_progress: Callback<'a, Progress>,
    on_warning: Callback<'a, Warning>,
    cancel: Option<Cancel>,
    pool: OnceCell<ThreadPool>,
    watch: Watch,
    progress: Cell<Progress>,
    polled: Cell<Option<Instant>>,
    /// Those of each [`Call`] under way, from the outermost.
    warnings: RefCell<Vec<Vec<Warning>>>,
}

impl<'a> Control<'a> {
    /// All cores, the default memory budget and no callbacks.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of worker threads, from 1 to 1024.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// The bytes that token ids and counts may hold before they spill to a temporary file.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Called about twenty times a second. Return [`Error::Interrupted`] to cancel.
    pub fn on_progress(mut self, callback: impl Fn(&Progress) -> Result<()> + 'a) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// Called with each warning as it arises.
    pub fn on_warning(mut self, callback: impl Fn(&Warning) -> Result<()> + 'a) -> Self {
        self.on_warning = Some(Box::new(callback));
        self
    }

    /// Lets `cancel` stop the work.
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.cancel = Some(cancel.clone());
        self
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub(crate) fn budget(&self) -> usize {
        self.memory.unwrap_or(DEFAULT_MEMORY)
    }

    pub(crate) fn id_budget(&self) -> usize {
        self.memory.map_or(DEFAULT_ID_MEMORY, |bytes| bytes / 8)
    }

    pub(crate) fn pool(&self) -> Result<&ThreadPool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = self.new_pool()?;
        Ok(self.pool.get_or_init(|| pool))
    }

    fn new_pool(&self) -> Result<ThreadPool> {
        let threads = self.thread_count();
        ensure!(
            (1..=MAX_THREADS).contains(&threads),
            Setting,
            "threads must be from 1 to {MAX_THREADS}, not {threads}"
        );
        // One more heap is for the thread that encodes text.
        memory::require((threads * STACK_BYTES + (threads.min(16) + 1) * HEAP_BYTES) as u128)?;
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|cause| no_threads(threads, cause))
    }

    /// Starts a call whose result will hold its [`warnings`](Self::warnings).
    #[must_use = "the call ends when this is dropped"]
    pub(crate) fn call(&self) -> Call<'_> {
        self.warnings.borrow_mut().push(Vec::new());
        Call(&self.warnings)
    }

    /// Within one call, the callback hears each warning once.
    pub(crate) fn warn(&self, message: impl Into<String>) -> Result<()> {
        let warning = Warning(message.into());
        let mut is_new = true;
        for earlier in self.warnings.borrow_mut().iter_mut() {
            if earlier.contains(&warning) {
                is_new = false;
            } else {
                earlier.push(warning.clone());
            }
        }
        match &self.on_warning {
            Some(callback) if is_new => callback(&warning),
            _ => Ok(()),
        }
    }

    /// Those of the innermost call.
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        self.warnings.borrow().last().cloned().unwrap_or_default()
    }

    pub(crate) fn begin(&self, stage: &'static str, unit: &'static str, total: Option<u64>) {
        self.watch.done.store(0, Relaxed);
        self.progress.set(Progress { stage, unit, total, ..Progress::default() });
    }

    pub(crate) fn advance(&self, units: u64) {
        self.watch.advance(units);
    }

    pub(crate) fn show_loss(&self, loss: f64) {
        self.progress.set(Progress { loss: Some(loss), ..self.progress.get() });
    }

    /// Reports progress now.
    pub(crate) fn report(&self) -> Result<()> {
        if self.cancel.as_ref().is_some_and(|cancel| cancel.0.load(Relaxed)) {
            return Err(Error::Interrupted);
        }
        self.polled.set(Some(Instant::now()));
        let progress = Progress { done: self.watch.done.load(Relaxed), ..self.progress.get() };
        self.on_progress.as_ref().map_or(Ok(()), |callback| callback(&progress))
    }

    /// Reports progress if it is due. Work on the calling thread calls this often.
    pub(crate) fn poll(&self) -> Result<()> {
        match self.polled.get() {
            Some(last) if last.elapsed() < POLL_INTERVAL => Ok(()),
            _ => self.report(),
        }
    }

    /// Runs `job` on the pool while this thread reports progress and passes on cancellation.
    pub(crate) fn supervise<T: Send>(
        &self,
        job: impl FnOnce(&Watch) -> Result<T> + Send,
    ) -> Result<T> {
        self.poll()?;
        let watch = &self.watch;
        let (sender, receiver) = channel();
        watch.stop.store(false, Relaxed);
        self.pool()?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job(watch))));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return result,
                    // The job panicked; the scope raises that when it ends.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
                    Err(RecvTimeoutError::Timeout) => {
                        self.report().inspect_err(|_| watch.stop.store(true, Relaxed))?
                    }
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Corpus, FitOptions, SkipGram};

    #[test]
    fn a_stop_does_not_wait_for_a_call_that_cannot_be_interrupted() {
        let watch = Watch::default();
        assert_eq!(watch.outlast(|| 7).unwrap(), 7);

        let (_held_until_the_end, never) = channel::<()>();
        watch.stop.store(true, Relaxed);
        assert!(matches!(watch.outlast(move || never.recv()), Err(Error::Interrupted)));
    }

    #[test]
    fn a_reused_control_gives_each_call_its_own_warnings() {
        let control = Control::new();
        let fit = |lines: usize| {
            let corpus = Corpus::from_tokens(vec![["a", "b", "c", "d"]; lines]).unwrap();
            let trainer = SkipGram::new().dim(2).epochs(1);
            trainer.fit_with(&corpus, &control, FitOptions::new()).unwrap().warnings().len()
        };
        assert_eq!([fit(10), fit(20_000), fit(10)], [1, 0, 1]);
    }
}
