//! Threads, memory budget, progress, warnings and cancellation of long calls.
//!
//! The functions here obey the innermost [`Control::run`] of the calling thread. The pool's threads
//! are outside it, so a job that [`supervise`] runs reports through its [`Watch`] alone.

use crate::base::error::{Error, Result, Warning, ensure};
use crate::base::memory;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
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

/// What the workers of a call share.
#[derive(Default)]
pub(crate) struct Watch {
    stop: Cancel,
    done: AtomicU64,
}

impl Watch {
    pub fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    /// For loops that cannot call [`check`](Self::check).
    pub fn is_stopped(&self) -> &AtomicBool {
        &self.stop.0
    }

    pub fn check(&self) -> Result<()> {
        if self.stop.0.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Runs a whole call as one task of a job: on one thread, and without its warnings.
    pub fn alone<T>(&self, call: impl FnOnce() -> T) -> T {
        Control::new().threads(1).cancelled_by(&self.stop).run(call)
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
    let own = new_pool(all_cores())?;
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

/// Stops long calls from any thread. Clones stand for the same switch.
///
/// ```
/// use wordvec::{Cancel, Control, Corpus, Error, SkipGram};
///
/// let corpus = Corpus::from_texts(["we sat on the bank of the river"; 100])?;
/// let cancel = Cancel::new();
/// let control = Control::new().cancelled_by(&cancel);
/// std::thread::spawn(move || cancel.cancel());
/// let result = control.run(|| SkipGram::new().epochs(1_000_000).fit(&corpus));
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

type Callback<T> = Option<Box<dyn Fn(&T) -> Result<()>>>;

/// How to run long calls. Outside [`run`](Self::run) they use all cores and report to no one.
///
/// Callbacks run on the calling thread, and an error from one stops the work. Each `run` owns its
/// threads, so calls are independent of each other and safe after `fork`.
///
/// ```
/// use wordvec::{Control, Corpus, SkipGram};
///
/// let control = Control::new().threads(1).on_progress(|progress| {
///     println!("{}: {} {}", progress.stage, progress.done, progress.unit);
///     Ok(())
/// });
/// let corpus = Corpus::from_texts(["we sat on the bank of the river"; 10])?;
/// control.run(|| SkipGram::new().dim(8).fit(&corpus))?;
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Default)]
pub struct Control {
    threads: Option<usize>,
    memory: Option<usize>,
    on_progress: Callback<Progress>,
    on_warning: Callback<Warning>,
    cancel: Option<Cancel>,
}

impl Control {
    /// All cores, the default memory budget and no callbacks.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of worker threads, from 1 to 1024.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// The bytes that token ids and counts may hold before they spill to a temporary file.
    pub fn memory(self, bytes: impl Into<Option<usize>>) -> Self {
        Self { memory: bytes.into(), ..self }
    }

    /// Called about twenty times a second. Return [`Error::Interrupted`] to cancel.
    pub fn on_progress(self, callback: impl Fn(&Progress) -> Result<()> + 'static) -> Self {
        Self { on_progress: Some(Box::new(callback)), ..self }
    }

    /// Called with each warning as it arises.
    pub fn on_warning(self, callback: impl Fn(&Warning) -> Result<()> + 'static) -> Self {
        Self { on_warning: Some(Box::new(callback)), ..self }
    }

    /// Lets `cancel` stop the work.
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Runs `work`. Every call of this crate that it makes on this thread obeys these settings.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let scope = Rc::new(Scope { control: self, ..Scope::default() });
        let _restore = Restore(CURRENT.replace(Some(scope)));
        work()
    }
}

/// A [`Control`] that is in force.
#[derive(Default)]
struct Scope {
    control: Control,
    pool: OnceCell<Arc<ThreadPool>>,
    watch: Watch,
    progress: Cell<Progress>,
    polled: Cell<Option<Instant>>,
    /// The calls under way, from the outermost.
    calls: RefCell<Vec<Heard>>,
}

/// The warnings of one call.
#[derive(Default)]
struct Heard {
    warnings: Vec<Warning>,
    /// Whether they, and its progress, are kept from the callers.
    is_quiet: bool,
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<Scope>>> = const { RefCell::new(None) };
}

fn scope() -> Rc<Scope> {
    CURRENT.with_borrow(Option::clone).unwrap_or_default()
}

struct Restore(Option<Rc<Scope>>);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// A call that is under way. Until it is dropped, it keeps its threads and its [`warnings`].
pub(crate) struct Call {
    _restore: Restore,
}

impl Drop for Call {
    fn drop(&mut self) {
        scope().calls.borrow_mut().pop();
    }
}

#[must_use = "the call ends when this is dropped"]
pub(crate) fn call() -> Call {
    start_call(Heard::default())
}

fn start_call(heard: Heard) -> Call {
    let scope = scope();
    scope.calls.borrow_mut().push(heard);
    Call { _restore: Restore(CURRENT.replace(Some(scope))) }
}

/// Runs `part` without showing its progress, and returns its warnings in place of passing them on.
pub(crate) fn quietly<T>(part: impl FnOnce() -> T) -> (T, Vec<Warning>) {
    let _call = start_call(Heard { is_quiet: true, ..Heard::default() });
    let done = scope().watch.done.load(Relaxed);
    let result = part();
    scope().watch.done.store(done, Relaxed);
    (result, warnings())
}

fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn thread_count() -> usize {
    scope().control.threads.unwrap_or_else(all_cores)
}

pub(crate) fn budget() -> usize {
    scope().control.memory.unwrap_or(DEFAULT_MEMORY)
}

pub(crate) fn id_budget() -> usize {
    scope().control.memory.map_or(DEFAULT_ID_MEMORY, |bytes| bytes / 8)
}

pub(crate) fn pool() -> Result<Arc<ThreadPool>> {
    let scope = scope();
    if let Some(pool) = scope.pool.get() {
        return Ok(pool.clone());
    }
    let pool = new_pool(thread_count())?;
    Ok(scope.pool.get_or_init(|| pool.into()).clone())
}

pub(crate) fn new_pool(threads: usize) -> Result<ThreadPool> {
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

/// Within one call, the callback hears each warning once.
pub(crate) fn warn(warning: impl Into<Warning>) -> Result<()> {
    let (scope, warning) = (scope(), warning.into());
    for call in scope.calls.borrow_mut().iter_mut().rev() {
        if call.warnings.contains(&warning) {
            return Ok(());
        }
        call.warnings.push(warning.clone());
        if call.is_quiet {
            return Ok(());
        }
    }
    scope.control.on_warning.as_ref().map_or(Ok(()), |callback| callback(&warning))
}

/// Those of the innermost [`call`].
pub(crate) fn warnings() -> Vec<Warning> {
    scope().calls.borrow().last().map(|call| call.warnings.clone()).unwrap_or_default()
}

/// Starts a stage of the work.
pub(crate) fn begin(stage: &'static str, unit: &'static str, total: Option<u64>) {
    let scope = scope();
    if !scope.calls.borrow().iter().any(|call| call.is_quiet) {
        scope.watch.done.store(0, Relaxed);
        scope.progress.set(Progress { stage, unit, total, ..Progress::default() });
    }
}

pub(crate) fn advance(units: u64) {
    scope().watch.advance(units);
}

pub(crate) fn show_loss(loss: f64) {
    scope().progress.update(|progress| Progress { loss: Some(loss), ..progress });
}

/// Reports progress now.
pub(crate) fn report() -> Result<()> {
    let scope = scope();
    if scope.control.cancel.as_ref().is_some_and(|cancel| cancel.0.load(Relaxed)) {
        return Err(Error::Interrupted);
    }
    scope.polled.set(Some(Instant::now()));
    let progress = Progress { done: scope.watch.done.load(Relaxed), ..scope.progress.get() };
    scope.control.on_progress.as_ref().map_or(Ok(()), |callback| callback(&progress))
}

/// Reports progress if it is due. Work on the calling thread calls this often.
pub(crate) fn poll() -> Result<()> {
    match scope().polled.get() {
        Some(last) if last.elapsed() < POLL_INTERVAL => Ok(()),
        _ => report(),
    }
}

/// Runs `job` on the pool while this thread reports progress and passes on cancellation.
pub(crate) fn supervise<T: Send>(job: impl FnOnce(&Watch) -> Result<T> + Send) -> Result<T> {
    let (mut job, mut result) = (Some(job), None);
    watch_over(&mut |watch| result = job.take().map(|job| job(watch)))?;
    result.expect("the job has run")
}

/// The part of [`supervise`] that is compiled once, and not for each job.
fn watch_over(job: &mut (dyn FnMut(&Watch) + Send)) -> Result<()> {
    poll()?;
    let watch = &scope().watch;
    let (sender, receiver) = channel::<()>();
    watch.stop.0.store(false, Relaxed);
    pool()?.in_place_scope(|scope| {
        scope.spawn(move |_| {
            let _held_until_the_end = sender;
            job(watch)
        });
        while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            report().inspect_err(|_| watch.stop.cancel())?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Corpus, SkipGram};

    #[test]
    fn a_stop_does_not_wait_for_a_call_that_cannot_be_interrupted() {
        let watch = Watch::default();
        assert_eq!(watch.outlast(|| 7).unwrap(), 7);

        let (_held_until_the_end, never) = channel::<()>();
        watch.stop.cancel();
        assert!(matches!(watch.outlast(move || never.recv()), Err(Error::Interrupted)));
    }

    #[test]
    fn each_call_of_one_run_has_its_own_warnings() {
        let fit = |lines: usize| {
            let corpus = Corpus::from_tokens(vec![["a", "b", "c", "d"]; lines]).unwrap();
            SkipGram::new().dim(2).epochs(1).fit(&corpus).unwrap().warnings().len()
        };
        assert_eq!(Control::new().run(|| [fit(10), fit(20_000), fit(10)]), [1, 0, 1]);
    }

    #[test]
    fn the_innermost_run_is_obeyed() {
        let inner = || Control::new().threads(3).run(thread_count);
        assert_eq!(Control::new().threads(5).run(|| [inner(), thread_count()]), [3, 5]);
        assert_eq!(thread_count(), all_cores());
    }
}
