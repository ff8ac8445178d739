//! How often each item's commonest neighbours came after it, and before it.
//!
//! Vectors smooth over items that are alike, and so miss that this very refill follows that pen.

use super::sequences::Sequences;
use crate::base::{control::Watch, error::Result, memory};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, SparseBuilder, bands, map_rows};
use crate::model::vectors::pairs::Pairs;
use crate::train::init::Init;
use hashbrown::HashMap;

/// A pair counts for its distance to this power.
const FADING: f32 = -0.75;

/// Keeps `most` neighbours of each item, from the sequences and from `init`'s pairs.
pub fn count_pairs(
    sequences: &Sequences,
    (window, most): (usize, usize),
    init: Option<&Init>,
    budget: usize,
    watch: &Watch,
) -> Result<Pairs> {
    let totals = sequences.totals()?;
    let old = init.and_then(|init| Some((init, init.vectors.pairs.as_ref()?)));
    let mut old_row = vec![None; totals.len()];
    let new_row =
        Vec::from_iter(old.iter().flat_map(|(init, _)| init.rows()).map(|(row, _)| row as u32));
    new_row.iter().enumerate().for_each(|(old, &row)| old_row[row as usize] = Some(old));
    let old_weight = init.map_or(1.0, |init| init.finite_weight() as f32);
    let old_of = |row: usize| Some((old?.1, old_row[row]?));

    let fading = Vec::from_iter((1..=window).map(|distance| (distance as f32).powf(FADING)));
    let neighbours = |row: usize, places: &[usize]| {
        let mut counts: HashMap<u32, [f32; 2]> = HashMap::new();
        for entry in old_of(row).iter().flat_map(|(pairs, row)| pairs.counts.row(*row)) {
            let (other, side) = Pairs::parts(entry.column);
            counts.entry(new_row[other]).or_default()[side] += old_weight * entry.value;
        }
        for &at in places.iter().filter(|_| most > 0) {
            let own = sequences.at(at).map_or(0.0, |(_, weight)| weight);
            let after = sequences.after(at, window).zip(&fading).map(|near| (near, Pairs::AFTER));
            let before =
                sequences.before(at, window).zip(&fading).map(|near| (near, Pairs::BEFORE));
            for (((other, weight), fading), side) in after.chain(before) {
                counts.entry(other).or_default()[side] += own * weight * fading;
            }
        }
        counts.remove(&(row as u32));
        commonest(counts, most)
    };

    let mut out = SparseBuilder::new(budget);
    // As many items' places are gathered in each pass as the budget holds.
    let room = (budget / size_of::<usize>()).max(sequences.len() / 64);
    for band in bands(totals.len(), room, |row| totals[row].0 + 4) {
        let mut places: Vec<Vec<usize>> =
            band.clone().map(|row| memory::with_capacity(totals[row].0)).collect::<Result<_>>()?;
        for at in 0..sequences.len() {
            let row =
                sequences.at(at).map(|(row, _)| row as usize).filter(|row| band.contains(row));
            row.inspect(|row| places[row - band.start].push(at));
        }
        let parts = bands(band.len(), BAND_ENTRIES / 16, |at| places[at].len() + 1);
        let make = |at: usize| neighbours(band.start + at, &places[at]);
        map_rows(&parts, watch, make, |_, entries| out.push_row(&entries))?;
    }
    let total = |(row, &(_, own)): (usize, &(usize, f64))| {
        own as f32 + old_of(row).map_or(0.0, |(pairs, row)| old_weight * pairs.totals[row])
    };
    Ok(Pairs {
        counts: out.finish(2 * totals.len())?,
        totals: totals.iter().enumerate().map(total).collect(),
    })
}

fn commonest(counts: HashMap<u32, [f32; 2]>, most: usize) -> Vec<Entry> {
    let mut counts = Vec::from_iter(counts);
    let worth = |own: &[f32; 2]| own[Pairs::AFTER] + 0.5 * own[Pairs::BEFORE];
    if counts.len() > most {
        counts.select_nth_unstable_by(most, |a, b| {
            worth(&b.1).total_cmp(&worth(&a.1)).then(a.0.cmp(&b.0))
        });
        counts.truncate(most);
    }
    counts.sort_unstable_by_key(|own| own.0);
    let entries = counts.into_iter().flat_map(|(other, values)| {
        (0..2).map(move |side| Entry {
            column: Pairs::column(other as usize, side),
            value: values[side],
        })
    });
    entries.filter(|entry| entry.value > 0.0).collect()
}
