//! DeepWalk's walks (Perozzi et al. 2014) and node2vec's (Grover and Leskovec 2016).

use super::Graph;
use crate::base::error::{Result, ensure};
use crate::base::{control, key::KeyKind, memory, options::options, spool::Spool};
use crate::corpus::{Corpus, DOCUMENT_END, Origin, encode::rank};
use rayon::prelude::*;
use wordvec_kernels::random::Random;

/// About the steps that are held at a time.
const WAVE: usize = 1 << 21;

options!(
    /// How to walk a graph.
    ///
    /// ```
    /// use wordvec::{Graph, SkipGram, Walks};
    ///
    /// let mut graph = Graph::new();
    /// graph.edge("a", "b", 1.0)?;
    /// graph.node("alone");
    /// let vectors = SkipGram::new().dim(8).fit(&Walks::new().length(20).corpus(&graph)?)?;
    /// assert!(vectors.contains("alone"));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    #[derive(Clone, Debug, serde::Deserialize)]
    #[serde(default)]
    pub struct Walks {
        /// How many start at each node.
        walks: usize = 10,
        /// The nodes in each. A walk ends early where no edge leads on.
        length: usize = 80,
        /// A step straight back has its weight divided by this.
        p: f64 = 1.0,
        /// A step to a node that the one before has no edge to has its weight divided by this.
        q: f64 = 1.0,
        /// Whether edges lead only from their first node to their second.
        directed: bool,
        /// The same seed gives the same walks on any number of threads.
        seed: u64 = 1,
    }
);

impl Walks {
    /// The walks, as a corpus whose words are the nodes.
    ///
    /// # Errors
    /// If a setting is out of range, or the graph has no edge.
    pub fn corpus(&self, graph: &Graph) -> Result<Corpus> {
        ensure!((1..=1_000_000).contains(&self.walks), Setting, "walks must be from 1 to 1000000");
        ensure!(
            (2..=1_000_000).contains(&self.length),
            Setting,
            "length must be from 2 to 1000000"
        );
        let are_sound = [self.p, self.q].iter().all(|value| (1e-4..=1e4).contains(value));
        ensure!(are_sound, Setting, "p and q must be from 0.0001 to 10000");
        ensure!(!graph.edges.is_empty(), Data, "the graph has no edge to walk along");
        let nodes = graph.nodes.strings().len();
        let all = nodes * self.walks;
        let budget = control::id_budget();
        control::begin("walking", "walks", Some(all as u64));
        control::supervise(|watch| {
            let links = Links::new(graph, self.directed && !graph.is_symmetric)?;
            let random = Random::new(self.seed, "walks");
            let mut stream = Spool::new(budget);
            let mut counts = vec![0; nodes];
            let at_once = WAVE.div_ceil(self.length);
            for first in (0..all).step_by(at_once) {
                let walk = |mut ids: Vec<u32>, number: usize| {
                    self.walk(
                        &links,
                        (number % nodes) as u32,
                        random.branch(number as u64),
                        &mut ids,
                    );
                    watch.check().map(|()| ids)
                };
                let wave = first..all.min(first + at_once);
                watch.advance(wave.len() as u64);
                for ids in
                    wave.into_par_iter().try_fold(Vec::new, walk).collect::<Result<Vec<_>>>()?
                {
                    ids.iter()
                        .filter(|&&id| id != DOCUMENT_END)
                        .for_each(|&id| counts[id as usize] += 1);
                    stream.extend(&ids)?;
                }
            }
            let (keys, counts, rows) = rank(graph.nodes.strings(), &counts, KeyKind::Text);
            Ok(Corpus {
                tokens: counts.iter().sum(),
                keys,
                counts,
                rows,
                stream: stream.finish()?,
                empty_documents: Vec::new().into(),
                tags: Default::default(),
                empty_lines: Vec::new().into(),
                origin: Origin::Walks,
                tokenization: Default::default(),
                warnings: Vec::new(),
            })
        })
    }

    /// Draws by weight alone and then rejects, so that no table is needed for each pair of edges.
    fn walk(&self, links: &Links, mut here: u32, mut random: Random, ids: &mut Vec<u32>) {
        let highest = (1.0 / self.p).max(1.0 / self.q).max(1.0);
        let mut before = None;
        ids.push(here);
        for _ in 1..self.length {
            if links.of(here).is_empty() {
                break;
            }
            let next = loop {
                let next = links.draw(here, &mut random);
                let factor = match before {
                    None => highest,
                    Some(before) if next == before => 1.0 / self.p,
                    Some(before) if self.q != 1.0 && !links.joins(before, next) => 1.0 / self.q,
                    Some(_) => 1.0,
                };
                if factor == highest || fine_unit(&mut random) * highest < factor {
                    break next;
                }
            };
            before = Some(std::mem::replace(&mut here, next));
            ids.push(here);
        }
        ids.push(DOCUMENT_END);
    }
}

fn fine_unit(random: &mut Random) -> f64 {
    (random.bits() >> 11) as f64 / (1u64 << 53) as f64
}

/// Each node's neighbours, rising.
struct Links {
    starts: Vec<usize>,
    neighbors: Vec<u32>,
    /// Each node's weights summed up to each neighbour. Empty if all weights are 1.
    sums: Vec<f64>,
}

impl Links {
    fn new(graph: &Graph, directed: bool) -> Result<Self> {
        let mut edges = memory::with_capacity(graph.edges.len() * (2 - usize::from(directed)))?;
        edges.extend_from_slice(&graph.edges);
        let twins = graph.edges.iter().filter(|edge| !directed && edge.0 != edge.1);
        edges.extend(twins.map(|&(from, to, weight)| (to, from, weight)));
        edges.par_sort_unstable_by_key(|&(from, to, weight)| (from, to, weight.to_bits()));
        let mut starts = vec![0; graph.nodes.strings().len() + 1];
        edges.iter().for_each(|edge| starts[edge.0 as usize + 1] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sums = Vec::new();
        if edges.iter().any(|edge| edge.2 != 1.0) {
            memory::reserve(&mut sums, edges.len())?;
            for own in edges.chunk_by(|a, b| a.0 == b.0) {
                sums.extend(own.iter().scan(0.0, |sum, edge| {
                    *sum += f64::from(edge.2);
                    Some(*sum)
                }));
            }
        }
        Ok(Self { starts, neighbors: edges.iter().map(|edge| edge.1).collect(), sums })
    }

    fn of(&self, node: u32) -> std::ops::Range<usize> {
        self.starts[node as usize]..self.starts[node as usize + 1]
    }

    fn joins(&self, from: u32, to: u32) -> bool {
        self.neighbors[self.of(from)].binary_search(&to).is_ok()
    }

    fn draw(&self, node: u32, random: &mut Random) -> u32 {
        let own = self.of(node);
        let place = match self.sums.get(own.clone()).and_then(<[f64]>::split_last) {
            None => random.below(own.len()),
            Some((total, sums)) => {
                let point = fine_unit(random) * total;
                sums.partition_point(|&sum| sum <= point)
            }
        };
        self.neighbors[own.start + place]
    }
}
