//! Sequences from a table that has one event in each row.

mod split;
pub mod time;

use super::{CorpusOptions, Origin, Sink};
use crate::base::error::{Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::{control, memory, spool::Spool};
use crate::input::{cell::Cell, cell::refuse_grouping, table::Table};
use crate::text::interner::Interner;
use bytemuck::{Pod, Zeroable};
use time::Clock;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Event {
    group: u32,
    item: u32,
    order: i128,
    weight: f32,
}

pub struct Events {
    clock: Clock,
    items: Interner,
    kind: Option<KeyKind>,
    groups: Interner,
    sizes: Vec<usize>,
    events: Spool<Event>,
    incomplete: u64,
    /// If they have weights, the rows whose weight is not above zero.
    weightless: Option<u64>,
}

/// Keeps each row as an event, until all sources are read.
pub fn read(sink: &mut Sink, table: &mut dyn Table) -> Result<()> {
    let [item, _, group, order, weight] = sink.options.columns();
    let (item, group, order) = (table.require(item)?, table.require(group)?, table.find(order)?);
    let weight = table.find(weight)?;
    let events = sink.events.take().map_or_else(|| Events::new(sink.options), Ok)?;
    let events = sink.events.insert(events);
    sink.content.origin = Origin::Events;
    table.each([Some(item), Some(group), order, weight], |row| {
        let weight = weight.map_or(Ok(Some(1.0)), |at| weight_of(&row.cell(at)))?;
        let order = order.map_or(Ok(Some(0)), |order| events.clock.read(&row.cell(order)))?;
        match (row.cell(item).key("an item")?, row.cell(group).name()?, order, weight) {
            (Some(_), Some(_), Some(_), Some(..=0.0)) => *events.weightless.get_or_insert(0) += 1,
            (Some(item), Some(group), Some(order), Some(weight)) => {
                return events.add(&item, &group, order, weight);
            }
            _ => events.incomplete += 1,
        }
        Ok(())
    })
}

fn weight_of(cell: &Cell) -> Result<Option<f32>> {
    refuse_grouping(&cell.text().unwrap_or_default())?;
    let Some(weight) = cell.number("the weight")? else { return Ok(None) };
    let is_usable = weight <= 0.0 || (1e-15..=1e15).contains(&weight);
    ensure!(is_usable, Data, "the weight {weight:e} is out of range: scale the weights");
    Ok(Some(weight as f32))
}

/// Adds each row as a sequence of items.
pub fn read_baskets(sink: &mut Sink, table: &mut dyn Table) -> Result<()> {
    sink.content.origin = Origin::Events;
    table.each(0..table.names().len(), |row| {
        for cell in row.cells() {
            cell.key("an item")?.map_or(Ok(()), |item| sink.key(&item))?;
        }
        sink.end_document()
    })
}

impl Events {
    fn new(options: &CorpusOptions) -> Result<Self> {
        let (items, groups, sizes) = Default::default();
        let (clock, events) = (Clock::new(options)?, Spool::new(control::id_budget()));
        Ok(Self {
            clock,
            items,
            kind: None,
            groups,
            sizes,
            events,
            incomplete: 0,
            weightless: options.weight.as_ref().map(|_| 0),
        })
    }

    fn add(&mut self, item: &Key, group: &[u8], order: i128, weight: f32) -> Result<()> {
        let is_alike = *self.kind.get_or_insert(item.kind()) == item.kind();
        ensure!(
            is_alike,
            InputType,
            "the items mix text and integers, as {item:?} shows: make all text"
        );
        let group = self.groups.intern(group);
        self.sizes.resize(self.groups.strings().len(), 0);
        self.sizes[group as usize] += 1;
        self.events.extend(&[Event {
            group,
            item: self.items.intern(&item.bytes()),
            order,
            weight,
        }])
    }

    /// Gives each group's items and weights in order, and then `None`, as also after a pause longer than the gap.
    /// Groups come as they first appeared, as many in each pass over the events as fit in memory.
    pub fn drain(
        self,
        mut emit: impl FnMut(Option<(Key, Option<f32>)>) -> Result<()>,
    ) -> Result<()> {
        let weightless = self.weightless.unwrap_or(0);
        let all = self.incomplete + weightless + self.events.len() as u64;
        let needed =
            if self.weightless.is_some() { "group, order or weight" } else { "group or order" };
        for (rows, fault) in [
            (self.incomplete, format!("no item, {needed}")),
            (weightless, "a weight of zero or less".into()),
        ] {
            if rows > 0 {
                control::warn(format!("left out {rows} of {all} rows, which have {fault}"))?;
            }
        }
        let events = self.events.finish()?;
        // Sorting takes as much room again.
        let most = (control::budget() / 2 / size_of::<Event>()).max(events.len() / 64);
        let mut first = 0;
        while first < self.sizes.len() {
            let mut end = first;
            let mut len = 0;
            while end < self.sizes.len() && len < most.max(1) {
                len += self.sizes[end];
                end += 1;
            }
            let mut band: Vec<Event> = memory::with_capacity(len)?;
            band.extend(
                events.iter().filter(|event| (first..end).contains(&(event.group as usize))),
            );
            band.sort_by_key(|event| (event.group, event.order));
            for run in
                band.chunk_by(|a, b| a.group == b.group && b.order - a.order <= self.clock.gap)
            {
                let item = |event: &Event| self.items.strings().get(event.item as usize);
                run.iter().try_for_each(|event| {
                    let item = Key::from_stored(item(event), self.kind.unwrap_or_default());
                    emit(Some((item, self.weightless.map(|_| event.weight))))
                })?;
                emit(None)?;
            }
            first = end;
        }
        Ok(())
    }
}
