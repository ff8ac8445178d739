//! Times the window loop alone, on the ids of a real text.
//!
//!     cargo bench -p wordvec-kernels -- CORPUS [skipgram|cbow|fasttext|fasttext-cbow]... [NAME=VALUE]...
//!
//! The names are dim, window, negatives, lr, epochs, threads and seed. The loss that it prints shows whether a change still learns.

use memmap2::MmapMut;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, time::Instant};
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::hogwild::{Shared, Units};
use wordvec_kernels::objective::{Noise, Objective};
use wordvec_kernels::random::{Permutation, Random};
use wordvec_kernels::simd::Cpu;
use wordvec_kernels::window::{Chunk, Grouping, Layers, Line, Parts, Pass, Windows, train_fixed};

const CHUNK_TOKENS: usize = 16_384;

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    let given =
        env::args().find_map(|text| Some(text.strip_prefix(name)?.strip_prefix('=')?.to_owned()));
    given.map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("bad value of {name}")))
}

/// The words that occur five times, by falling count, and the lines as their ids.
struct Text<'a> {
    words: Vec<&'a str>,
    counts: Vec<u64>,
    lines: Vec<Vec<u32>>,
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        let mut counts = HashMap::<&str, u64>::new();
        text.split_ascii_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
        let mut kept: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= 5).collect();
        kept.sort_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
        let (words, counts): (Vec<_>, _) = kept.into_iter().unzip();
        let ids: HashMap<&str, u32> = words.iter().copied().zip(0..).collect();
        let line = |line: &str| line.split(' ').filter_map(|word| ids.get(word).copied()).collect();
        Self { lines: text.lines().map(line).collect(), words, counts }
    }

    /// An epoch's shuffled and subsampled chunks.
    fn chunks(&self, mut random: Random) -> Vec<Chunk> {
        let threshold = 1e-4 * self.counts.iter().sum::<u64>() as f32;
        let ratios = self.counts.iter().map(|&count| threshold / count as f32);
        let chances: Vec<f32> = ratios.map(|ratio| ratio.sqrt() + ratio).collect();
        let order = Permutation::new(self.lines.len(), random.branch(0));
        let mut chunks = vec![Chunk::default()];
        for line in (0..self.lines.len()).map(|turn| &self.lines[order.at(turn)]) {
            let chunk = chunks.last_mut().expect("there is one from the start");
            let start = chunk.rows.len();
            chunk.rows.extend(line.iter().filter(|&&word| random.unit() < chances[word as usize]));
            let all = start..chunk.rows.len();
            if all.len() > 1 {
                chunk.lines.push(Line { context: all.clone(), centres: all });
            }
            chunk.tokens += line.len() as u64;
            if chunk.tokens >= CHUNK_TOKENS as u64 {
                chunks.push(Chunk::default());
            }
        }
        chunks
    }

    /// Each word's own row and its runs of 3 to 6 bytes. As in wordvec, runs that occur in the same
    /// words share a row.
    fn parts(&self) -> (Parts, usize) {
        let marked: Vec<_> = self.words.iter().map(|word| format!("<{word}>")).collect();
        let runs = |word: usize| {
            (3..=6).flat_map({
                let bytes = marked[word].as_bytes();
                move |len| bytes.windows(len)
            })
        };
        let mut users = HashMap::<&[u8], Vec<u32>>::new();
        for word in 0..marked.len() {
            runs(word).for_each(|run| users.entry(run).or_default().push(word as u32));
        }
        let mut row_of: HashMap<Vec<u32>, u32> =
            (0..marked.len() as u32).map(|word| (vec![word], word)).collect();
        let mut parts = Parts { starts: vec![0], rows: Vec::new(), shares: Vec::new() };
        for word in 0..marked.len() {
            let mut rows = vec![word as u32];
            for run in runs(word) {
                let next = row_of.len() as u32;
                rows.push(*row_of.entry(users[run].clone()).or_insert(next));
            }
            rows.sort_unstable();
            for same in rows.chunk_by(|a, b| a == b) {
                parts.rows.push(same[0]);
                parts.shares.push(same.len() as f32 / rows.len() as f32);
            }
            parts.starts.push(parts.rows.len());
        }
        (parts, row_of.len())
    }
}

fn zeros(rows: usize, dim: usize) -> MmapMut {
    let pages = MmapMut::map_anon(2 * rows * i16::stride(dim)).expect("the model fits in memory");
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    pages
}

fn shared(pages: &mut MmapMut, dim: usize) -> Shared<'_, i16> {
    Shared::new(bytemuck::cast_slice_mut(pages), dim)
}

fn train(job: &str, text: &Text, epochs: &[Vec<Chunk>]) {
    let is_composed = job.starts_with("fasttext");
    let takes_mean = job.ends_with("cbow");
    let dim = setting("dim", if is_composed { 100 } else { 300 });
    let lr = setting("lr", if is_composed && !takes_mean { 0.025 } else { 0.05 });
    let (parts, rows) = is_composed.then(|| text.parts()).unzip();
    let negatives = setting("negatives", 5);
    let window = setting("window", 5);
    let windows = Windows {
        objective: Objective::Negative(Noise::new(
            &text.counts,
            0.75,
            negatives,
            usize::div_ceil(negatives, 5),
        )),
        parts,
        takes_mean,
        side_dim: setting("side_dim", 0),
        window,
        reach: window,
        shrink_window: true,
        grouping: Grouping::Window,
    };
    let units = Units {
        input: if is_composed { 1.0 / 1024.0 } else { 1.0 / 2048.0 },
        output: 1.0 / 4096.0,
    };
    let mut input = zeros(rows.unwrap_or(text.words.len()), dim);
    let mut output = zeros(text.words.len(), dim);
    let mut random = Random::new(setting("seed", 1), "input");
    let bound = 0.02;
    for row in bytemuck::cast_slice_mut::<_, i16>(&mut input).chunks_mut(i16::stride(dim)) {
        row[..dim].fill_with(|| ((2.0 * random.unit() - 1.0) * bound / units.input) as i16);
    }
    let layers = Layers {
        input: shared(&mut input, dim),
        output: shared(&mut output, dim),
        documents: None,
        units,
    };

    let chunks: Vec<&Chunk> = epochs.iter().flatten().collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut scratch = zeros(windows.scratch_rows(), dim);
        let mut last_loss = 0.0;
        while let step = next.fetch_add(1, Relaxed)
            && let Some(chunk) = chunks.get(step)
        {
            let pass = Pass {
                windows: &windows,
                layers,
                scratch: shared(&mut scratch, dim),
                chunk,
                rate: lr * (1.0 - step as f32 / chunks.len() as f32),
                random: random.branch(step as u64),
                is_stopped: &false.into(),
            };
            let totals = train_fixed(Cpu::current(), pass).expect("nothing stops it");
            last_loss += 0.02 * (totals.loss / totals.predictions.max(1) as f64 - last_loss);
        }
        last_loss
    };
    let start = Instant::now();
    let loss = std::thread::scope(|scope| {
        (1..setting("threads", 1)).for_each(|_| drop(scope.spawn(work)));
        work()
    });
    let seconds = start.elapsed().as_secs_f64() / epochs.len() as f64;
    println!(
        "{job}, dim {dim}, {}: {seconds:.2} s an epoch, late loss {loss:.4}",
        Cpu::current().name()
    );
}

fn main() {
    let mut plain =
        env::args().skip(1).filter(|text| !text.contains('=') && !text.starts_with("--"));
    let Some(path) = plain.next() else { return println!("name a text file, and then the jobs") };
    let content = fs::read_to_string(path).expect("the corpus is a text file");
    let text = Text::new(&content);
    let epoch = |number| text.chunks(Random::new(setting("seed", 1), "order").branch(number));
    let epochs: Vec<_> = (0..setting("epochs", 1)).map(epoch).collect();
    plain.for_each(|job| train(&job, &text, &epochs));
}
