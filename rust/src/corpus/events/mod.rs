//! Sequences from a table that has one event in each row.

pub mod time;

use super::{CorpusOptions, Origin, Sink};
use crate::base::error::{Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::{control, memory, spool::Spool};
use crate::input::table::Table;
use crate::text::interner::Interner;
use bytemuck::{Pod, Zeroable};
use time::Clock;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(8))]
struct Event {
    group: u32,
    item: u32,
    order: i128,
}

pub struct Events {
    clock: Clock,
    items: Interner,
    kind: Option<KeyKind>,
    groups: Interner,
    sizes: Vec<usize>,
    events: Spool<Event>,
    incomplete: u64,
}

/// Keeps each row as an event, until all sources are read.
pub fn read(sink: &mut Sink, table: &mut dyn Table) -> Result<()> {
    let [item, _, group, order] = sink.options.columns();
    let (item, group, order) = (table.require(item)?, table.require(group)?, table.find(order)?);
    let events = sink.events.take().map_or_else(|| Events::new(sink.options), Ok)?;
    let events = sink.events.insert(events);
    sink.content.origin = Origin::Events;
    table.each([Some(item), Some(group), order], |row| {
        let order = order.map_or(Ok(Some(0)), |order| events.clock.read(&row.cell(order)))?;
        match (row.cell(item).key("an item")?, row.cell(group).name()?, order) {
            (Some(item), Some(group), Some(order)) => return events.add(&item, &group, order),
            _ => events.incomplete += 1,
        }
        Ok(())
    })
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
        Ok(Self { clock, items, kind: None, groups, sizes, events, incomplete: 0 })
    }

    fn add(&mut self, item: &Key, group: &[u8], order: i128) -> Result<()> {
        let is_alike = *self.kind.get_or_insert(item.kind()) == item.kind();
        ensure!(
            is_alike,
            InputType,
            "the items mix text and integers, as {item:?} shows: make all text"
        );
        let group = self.groups.intern(group);
        self.sizes.resize(self.groups.strings().len(), 0);
        self.sizes[group as usize] += 1;
        self.events.extend(&[Event { group, item: self.items.intern(&item.bytes()), order }])
    }

    /// Gives each group's items in order, and then `None`, as also after a pause longer than the gap.
    /// Groups come as they first appeared, as many in each pass over the events as fit in memory.
    pub fn drain(self, mut emit: impl FnMut(Option<Key>) -> Result<()>) -> Result<()> {
        if self.incomplete > 0 {
            let all = self.incomplete + self.events.len() as u64;
            control::warn(format!(
                "left out {} of {all} rows, which have no item, group or order",
                self.incomplete
            ))?;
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
                    emit(Some(Key::from_stored(item(event), self.kind.unwrap_or_default())))
                })?;
                emit(None)?;
            }
            first = end;
        }
        Ok(())
    }
}
