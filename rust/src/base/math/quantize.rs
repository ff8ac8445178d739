//! Product quantisation (Jégou et al. 2011), laid out as in fastText's files.

use crate::base::{control::Watch, error::Result, memory};
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::dense;
use wordvec_kernels::random::Random;

pub const CENTROIDS: usize = 256;
const SAMPLE: usize = 1 << 14;
const ITERATIONS: usize = 10;

/// Rows cut into parts, each stored as the number of its nearest centroid.
#[derive(Clone)]
pub struct Codes {
    pub dim: usize,
    /// The width of each part but the last, which may be narrower.
    pub width: usize,
    /// Each part's centroids in turn.
    pub centroids: Vec<f32>,
    pub codes: Vec<u8>,
}

impl Codes {
    /// Runs on the current pool.
    fn new(rows: &[f32], dim: usize, width: usize, watch: &Watch) -> Result<Self> {
        let mut this = Self { dim, width, centroids: Vec::new(), codes: Vec::new() };
        let code_part = |part: usize| {
            let columns = this.columns(part);
            let points: Vec<&[f32]> = rows.chunks(dim).map(|row| &row[columns.clone()]).collect();
            let centroids =
                k_means(&points, Random::new(1, "quantize").branch(part as u64), watch)?;
            let codes: Vec<u8> =
                points.iter().map(|point| nearest(&centroids, point) as u8).collect();
            Ok((centroids, codes))
        };
        let parts: Vec<_> =
            (0..this.parts()).into_par_iter().map(code_part).collect::<Result<_>>()?;
        for (centroids, _) in &parts {
            this.centroids
                .extend((0..CENTROIDS).flat_map(|at| centroids.iter().map(move |axis| axis[at])));
        }
        this.codes = (0..rows.len() / dim)
            .flat_map(|row| parts.iter().map(move |part| part.1[row]))
            .collect();
        Ok(this)
    }

    pub fn parts(&self) -> usize {
        self.dim.div_ceil(self.width)
    }

    fn columns(&self, part: usize) -> Range<usize> {
        part * self.width..self.dim.min((part + 1) * self.width)
    }

    /// Whether it is sound, and holds this many rows of `dim` numbers.
    pub fn fits(&self, rows: usize, dim: usize) -> bool {
        self.dim == dim
            && self.width > 0
            && self.centroids.len() == CENTROIDS * dim
            && rows.checked_mul(self.parts()) == Some(self.codes.len())
    }

    fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let codes = self.codes[row * self.parts()..][..self.parts()].iter().enumerate();
        codes.flat_map(|(part, &code)| {
            let columns = self.columns(part);
            let start = columns.start * CENTROIDS + usize::from(code) * columns.len();
            self.centroids[start..][..columns.len()].iter().copied()
        })
    }

    fn select(&self, rows: &[usize]) -> Self {
        let parts = self.parts();
        let codes = rows.iter().flat_map(|row| &self.codes[row * parts..][..parts]);
        Self { codes: codes.copied().collect(), centroids: self.centroids.clone(), ..*self }
    }
}

/// Rows as coded directions, and perhaps their coded lengths.
#[derive(Clone)]
pub struct Quantized {
    pub directions: Codes,
    pub lengths: Option<Codes>,
}

impl Quantized {
    /// Runs on the current pool.
    pub fn new(mut rows: Vec<f32>, dim: usize, width: usize, watch: &Watch) -> Result<Self> {
        let lengths: Vec<f32> = rows.chunks(dim).map(dense::norm).collect();
        rows.chunks_mut(dim).for_each(dense::normalize);
        let directions = Codes::new(&rows, dim, width, watch)?;
        Ok(Self { directions, lengths: Some(Codes::new(&lengths, 1, 1, watch)?) })
    }

    pub fn fits(&self, rows: usize, dim: usize) -> bool {
        self.directions.fits(rows, dim) && self.lengths.as_ref().is_none_or(|own| own.fits(rows, 1))
    }

    pub fn decode(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let mut values = memory::with_capacity(rows.len() * self.directions.dim)?;
        for row in rows {
            let length = self.lengths.as_ref().map_or(1.0, |lengths| lengths.row(row).sum());
            values.extend(self.directions.row(row).map(|value| value * length));
        }
        Ok(values)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let lengths = self.lengths.as_ref().map(|lengths| lengths.select(rows));
        Self { directions: self.directions.select(rows), lengths }
    }
}

/// For each axis, all centroids' places on it.
type Centroids = Vec<[f32; CENTROIDS]>;

fn nearest(centroids: &Centroids, point: &[f32]) -> usize {
    let mut distances = [0f32; CENTROIDS];
    for (axis, x) in centroids.iter().zip(point) {
        distances.iter_mut().zip(axis).for_each(|(sum, place)| *sum += (place - x) * (place - x));
    }
    // Distances sort as their bits do, and the lowest eight can carry the index.
    let keyed =
        distances.iter().zip(0..).map(|(distance, at)| (distance.to_bits() & !0xff | at) as i32);
    (keyed.min().unwrap_or(0) & 0xff) as usize
}

fn k_means(points: &[&[f32]], mut random: Random, watch: &Watch) -> Result<Centroids> {
    let sample: Vec<_> = points.iter().step_by(points.len().div_ceil(SAMPLE)).collect();
    let mut centroids = vec![[0.0; CENTROIDS]; points[0].len()];
    let mut sizes = [0u32; CENTROIDS];
    for iteration in 0..=ITERATIONS {
        watch.check()?;
        for (at, &size) in sizes.iter().enumerate() {
            // A centroid without points starts again at one.
            let turn = if iteration == 0 {
                at * sample.len() / CENTROIDS
            } else {
                random.below(sample.len())
            };
            for (axis, &x) in centroids.iter_mut().zip(*sample[turn]) {
                axis[at] = if size == 0 { x } else { axis[at] / size as f32 };
            }
        }
        if iteration < ITERATIONS {
            let mut sums = vec![[0.0; CENTROIDS]; centroids.len()];
            sizes.fill(0);
            for point in &sample {
                let at = nearest(&centroids, point);
                sizes[at] += 1;
                sums.iter_mut().zip(**point).for_each(|(axis, x)| axis[at] += x);
            }
            centroids = sums;
        }
    }
    Ok(centroids)
}
