//! DeepWalk's walks (Perozzi et al. 2014) and node2vec's (Grover and Leskovec 2016).

use super::Graph;
use super::links::{Links, fine_unit};
use crate::base::error::{Result, ensure};
use crate::base::{control, key::KeyKind, options::options, spool::Spool};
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
                weights: None,
                empty_documents: Vec::new().into(),
                tags: Default::default(),
                empty_lines: Vec::new().into(),
                origin: Origin::Walks,
                tokenization: Default::default(),
                warnings: Vec::new(),
            })
        })
    }

    fn walk(&self, links: &Links, mut here: u32, mut random: Random, ids: &mut Vec<u32>) {
        let mut before = None;
        ids.push(here);
        for _ in 1..self.length {
            if links.of(here).is_empty() {
                break;
            }
            let next = match before {
                Some(before) => self.step(links, here, before, &mut random),
                None => links.draw(here, &mut random),
            };
            before = Some(std::mem::replace(&mut here, next));
            ids.push(here);
        }
        ids.push(DOCUMENT_END);
    }

    /// Draws by weight alone and then rejects, so that no table is needed for each pair of edges.
    /// Once that has cost as much as adding the weights up would, they are added up.
    fn step(&self, links: &Links, here: u32, before: u32, random: &mut Random) -> u32 {
        let (back, away) = (1.0 / self.p, 1.0 / self.q);
        let highest = back.max(away).max(1.0);
        let is_away = |next: u32| next != before && !links.joins(before, next);
        let near = |next: u32| if next == before { back } else { 1.0 };
        for _ in 0..8 + links.of(here).len().min(links.of(before).len()) {
            let next = links.draw(here, random);
            let factor = if away != 1.0 && is_away(next) { away } else { near(next) };
            if factor == highest || fine_unit(random) * highest < factor {
                return next;
            }
        }
        let shared = links.shared(here, before);
        let rest = links.total(here) - shared.iter().map(|own| own.1).sum::<f64>();
        // What rounding leaves is no edge.
        let rest = if rest > 1e-12 * links.total(here) { away * rest } else { 0.0 };
        let biased = || shared.iter().map(|&(node, weight)| (node, near(node) * weight));
        let mut point = fine_unit(random) * (rest + biased().map(|own| own.1).sum::<f64>()) - rest;
        if point < 0.0 {
            let mut draws = std::iter::repeat_with(|| links.draw(here, random));
            return draws.find(|&next| is_away(next)).expect("the draws never end");
        }
        let reached = biased().find(|(_, weight)| {
            point -= weight;
            point < 0.0
        });
        reached.unwrap_or(shared[shared.len() - 1]).0
    }
}
