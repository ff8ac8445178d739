//! Sequences from a table that has one event in each row.

use crate::error::{Error, Result, ensure, quote};
use crate::io::spool::Spool;
use crate::text::interner::Interner;
use crate::{Control, Key, KeyKind, memory};
use bytemuck::{Pod, Zeroable};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

/// Each of these is tried with a space or a T before the time, and with - or / in the date.
const DATES: [&str; 3] = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Event {
    group: u32,
    item: u32,
    order: f64,
}

pub struct Events {
    date_format: Option<String>,
    items: Interner,
    kind: Option<KeyKind>,
    groups: Interner,
    sizes: Vec<usize>,
    events: Spool<Event>,
    /// The last order as it was written, its value, and whether it was a date.
    last: Option<(Vec<u8>, f64, bool)>,
    incomplete: u64,
}

/// Seconds since 1970. A time without a zone is taken as UTC.
fn seconds(text: &str, format: &str) -> Option<f64> {
    let zoned = || DateTime::parse_from_str(text, format).map(|time| time.naive_utc());
    let day = || NaiveDate::parse_from_str(text, format).map(|day| day.and_time(NaiveTime::MIN));
    let time = zoned().or_else(|_| NaiveDateTime::parse_from_str(text, format)).or_else(|_| day());
    Some(time.ok()?.and_utc().timestamp_micros() as f64 / 1e6)
}

fn iso_seconds(text: &str) -> Option<f64> {
    let has_year_first = text.as_bytes().get(..4)?.iter().all(u8::is_ascii_digit);
    let plain = text.replace('/', "-").replacen('T', " ", 1).replace('Z', "+00:00");
    let mut formats = DATES.into_iter().chain(["%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M%#z"]);
    formats.find_map(|format| seconds(&plain, format)).filter(|_| has_year_first)
}

impl Events {
    pub fn new(date_format: Option<String>, budget: usize) -> Self {
        let (items, groups, sizes) = Default::default();
        Self {
            date_format,
            items,
            kind: None,
            groups,
            sizes,
            events: Spool::new(budget),
            last: None,
            incomplete: 0,
        }
    }

    fn order(&mut self, written: &[u8]) -> Result<f64> {
        if let Some((_, value, _)) = self.last.as_ref().filter(|last| last.0 == written) {
            return Ok(*value);
        }
        let text = String::from_utf8_lossy(written);
        let number = text
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite() && self.date_format.is_none());
        let date = || {
            self.date_format
                .as_ref()
                .map_or_else(|| iso_seconds(&text), |format| seconds(&text, format))
        };
        let value = number.or_else(date).ok_or_else(|| {
            Error::Data(format!(
                "the order {} is neither a number nor a date like 2024-02-01 13:30, so day and month \
                 cannot be told: set date_format to how it is written, such as \"%d/%m/%Y %H:%M\"",
                quote(written)
            ))
        })?;
        let is_date = number.is_none();
        let is_alike = self.last.as_ref().is_none_or(|last| last.2 == is_date);
        ensure!(
            is_alike,
            Data,
            "the order {} mixes numbers and dates: write all alike",
            quote(written)
        );
        self.last = Some((written.into(), value, is_date));
        Ok(value)
    }

    /// An empty item, group or order leaves the event out.
    pub fn add(&mut self, item: &Key, group: &[u8], order: Option<&[u8]>) -> Result<()> {
        let name = item.bytes();
        if name.is_empty() || group.is_empty() || order.is_some_and(<[u8]>::is_empty) {
            self.incomplete += 1;
            return Ok(());
        }
        let is_alike = *self.kind.get_or_insert(item.kind()) == item.kind();
        ensure!(
            is_alike,
            InputType,
            "the items mix text and integers, as {item:?} shows: make all text"
        );
        let order = order.map_or(Ok(0.0), |written| self.order(written))?;
        let group = self.groups.intern(group);
        self.sizes.resize(self.groups.strings().len(), 0);
        self.sizes[group as usize] += 1;
        self.events.extend(&[Event { group, item: self.items.intern(&name), order }])
    }

    /// Gives each group's items in order, and then `None`, as also after a pause longer than `gap`.
    /// Groups come as they first appeared, as many in each pass over the events as fit in memory.
    pub fn drain(
        self,
        gap: f64,
        control: &Control,
        mut emit: impl FnMut(Option<Key>) -> Result<()>,
    ) -> Result<()> {
        if self.incomplete > 0 {
            let all = self.incomplete + self.events.len() as u64;
            control.warn(format!(
                "left out {} of {all} rows, which have no item, group or order",
                self.incomplete
            ))?;
        }
        let events = self.events.finish()?;
        // Sorting takes as much room again.
        let most = (control.budget() / 2 / size_of::<Event>()).max(events.len() / 64);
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
            band.sort_by(|a, b| a.group.cmp(&b.group).then(a.order.total_cmp(&b.order)));
            for run in band.chunk_by(|a, b| a.group == b.group && b.order - a.order <= gap) {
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
