//! The order of events, from numbers or dates, as exact integers.

use crate::base::error::{Error, Result, ensure};
use crate::base::key::quote;
use crate::corpus::CorpusOptions;
use crate::input::cell::{Cell, number, refuse_grouping};
use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use serde::Deserialize;
use std::{ops::Range, str::FromStr};

/// An order counts in billionths of its number, and so a date in nanoseconds.
const BILLION: i128 = 1_000_000_000;
/// Seconds since 1970, from 1973 to 2033. Dates such as 20240131 and 2024013112 lie outside.
const EPOCH_SECONDS: Range<i128> = 100_000_000 * BILLION..1_990_000_000 * BILLION;
/// The ways to write a day that leave no doubt. A slash counts as a hyphen.
const DAYS: [&str; 5] = ["%Y-%m-%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];
const TIMES: [&str; 7] =
    [" %H:%M:%S%.f", " %H:%M", "", " %H:%M:%S%.f %z", " %H:%M %z", " %I:%M:%S%.f %p", " %I:%M %p"];

/// What the numbers of an order count.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub enum TimeUnit {
    /// Whole seconds, or their fractions.
    #[serde(rename = "s")]
    Seconds = 1,
    /// Thousandths of a second.
    #[serde(rename = "ms")]
    Milliseconds = 1_000,
    /// Millionths.
    #[serde(rename = "us")]
    Microseconds = 1_000_000,
    /// Billionths.
    #[serde(rename = "ns")]
    Nanoseconds = 1_000_000_000,
}

/// The longest pause within a sequence. It parses from text such as "30min", "2h" or "5".
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Gap {
    /// A difference of the order's own numbers, or seconds between dates.
    Number(f64),
    /// A duration, in seconds.
    Seconds(f64),
}

impl FromStr for Gap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let written = text.trim().to_lowercase();
        let amount = written.trim_end_matches(char::is_alphabetic);
        let unit = match &written[amount.len()..] {
            "" => Some(None),
            "ms" => Some(Some(0.001)),
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Some(1.0)),
            "min" | "mins" | "minute" | "minutes" => Some(Some(60.0)),
            "h" | "hour" | "hours" => Some(Some(3600.0)),
            "d" | "day" | "days" => Some(Some(86_400.0)),
            "w" | "week" | "weeks" => Some(Some(604_800.0)),
            _ => None,
        };
        match (amount.trim().parse::<f64>(), unit) {
            (Ok(amount @ 0.0..), Some(None)) => Ok(Self::Number(amount)),
            (Ok(amount @ 0.0..), Some(Some(seconds))) => Ok(Self::Seconds(amount * seconds)),
            _ => Err(Error::Setting(format!(
                "expected a number that is not negative, or one like '30min', '2h' or '1d', not {text:?}"
            ))),
        }
    }
}

impl TryFrom<String> for Gap {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// A date's format as chrono's items, in two parts around Python's `%f`, which chrono lacks.
struct Format(Vec<Vec<Item<'static>>>);

impl Format {
    fn new(format: &str) -> Result<Self> {
        ensure!(
            !format.contains("%Z"),
            Setting,
            "date_format: %Z is a name without an offset: use %z"
        );
        let is_whole = !format.contains("%I") || format.contains("%p");
        ensure!(is_whole, Setting, "date_format: %I needs %p, for morning or afternoon");
        let parse = |part: &str| StrftimeItems::new(&part.replace("%z", "%#z")).parse_to_owned();
        let unknown = |_| Error::Setting(format!("date_format {format:?} has an unknown field"));
        format.splitn(2, "%f").map(parse).collect::<Result<_, _>>().map(Self).map_err(unknown)
    }

    /// Since 1970. A time without a zone is taken as UTC, and a field that is left out is its least.
    fn nanoseconds(&self, text: &str) -> Option<i128> {
        let mut parsed = Parsed::new();
        let mut rest = parse_and_remainder(&mut parsed, text, self.0[0].iter()).ok()?;
        if let Some(after) = self.0.get(1) {
            let digits = rest.bytes().take(9).take_while(u8::is_ascii_digit).count();
            let fraction = rest[..digits].parse::<i64>().ok()? * 10_i64.pow(9 - digits as u32);
            parsed.set_nanosecond(fraction).ok()?;
            rest = parse_and_remainder(&mut parsed, &rest[digits..], after.iter()).ok()?;
        }
        // A field that is set already refuses another value.
        if parsed.timestamp().is_none() {
            if parsed.hour_mod_12().is_none() {
                _ = parsed.set_hour(0);
            }
            _ = parsed.set_minute(0);
            if parsed.to_naive_date().is_err() {
                _ = (parsed.set_day(1), parsed.set_month(1));
            }
            if parsed.year_mod_100().is_none() {
                _ = parsed.set_year(2000);
            }
        }
        _ = parsed.set_offset(0);
        let time = parsed.to_datetime().ok().filter(|_| rest.is_empty())?;
        Some(i128::from(time.timestamp()) * BILLION + i128::from(time.timestamp_subsec_nanos()))
    }
}

/// Reads the cells of the column `order`.
pub struct Clock {
    /// The largest rise of the order within a sequence.
    pub gap: i128,
    /// Whether numbers must be seconds since 1970, as nothing else says what they count.
    needs_epoch: bool,
    has_unit: bool,
    given: Option<Format>,
    usual: Vec<Format>,
    /// The last cell, its value, and whether it was a date.
    last: Option<(Vec<u8>, i128, bool)>,
}

impl Clock {
    pub fn new(options: &CorpusOptions) -> Result<Self> {
        let gap = match options.gap {
            None => f64::INFINITY,
            Some(Gap::Number(gap)) => gap,
            Some(Gap::Seconds(seconds)) => {
                seconds * options.time_unit.map_or(1, |unit| unit as u32) as f64
            }
        };
        let usual = DAYS.iter().flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
        Ok(Self {
            gap: (gap * BILLION as f64).round() as i128,
            needs_epoch: matches!(options.gap, Some(Gap::Seconds(_)))
                && options.time_unit.is_none(),
            has_unit: options.time_unit.is_some(),
            given: options.date_format.as_deref().map(Format::new).transpose()?,
            usual: usual.map(|format| Format::new(&format)).collect::<Result<_>>()?,
            last: None,
        })
    }

    /// `None` for a missing value.
    pub fn read(&mut self, cell: &Cell) -> Result<Option<i128>> {
        let Some(written) = cell.text().filter(|_| !matches!(cell, Cell::Mark(_))) else {
            return Ok(None);
        };
        if let Some((_, value, _)) = self.last.as_ref().filter(|last| last.0 == *written) {
            return Ok(Some(*value));
        }
        refuse_grouping(&written)?;
        let text = String::from_utf8_lossy(&written);
        let number = billionths(&text).filter(|_| self.given.is_none());
        let is_date = number.is_none();
        let value = number.or_else(|| self.date(&text)).ok_or_else(|| {
            let fix = "set date_format to how it is written, such as \"%d/%m/%Y %H:%M\"";
            let expected = if self.given.is_some() {
                "as date_format says"
            } else {
                "a number, or a date like 2024-02-01 13:30"
            };
            Error::ambiguous(
                "date_format",
                format!("the order {} is not {expected}: {fix}", quote(&written)),
            )
        })?;
        let is_alike = self.last.as_ref().is_none_or(|last| last.2 == is_date);
        ensure!(is_alike, Data, "the order {text:?} mixes numbers and dates: write all alike");
        ensure!(
            !(is_date && self.has_unit),
            Data,
            "time_unit is for numbers, but {text:?} is a date"
        );
        if !is_date && self.needs_epoch && !EPOCH_SECONDS.contains(&value) {
            let fix = "set time_unit to \"s\", \"ms\", \"us\" or \"ns\", or date_format to one such \
                       as \"%Y%m%d\", or give gap as a plain number";
            let question = format!("gap is a duration, but the order {text} has no unit: {fix}");
            return Err(Error::ambiguous("time_unit", question));
        }
        self.last = Some((written.into(), value, is_date));
        Ok(Some(value))
    }

    fn date(&mut self, text: &str) -> Option<i128> {
        let given = self.given.as_ref().and_then(|format| format.nanoseconds(text));
        // A data frame's dates come with a T, whatever format its text would have had.
        let has_t = text.as_bytes().get(10) == Some(&b'T');
        // chrono would take the 01 of 01/02/03, or the 24 of 1 May 24, for a whole year.
        let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|own| !own.is_empty());
        let has_year = numbers.take(2).any(|digits| digits.len() == 4);
        let is_usual = has_year && (self.given.is_none() || has_t);
        if given.is_some() || !is_usual {
            return given;
        }
        let plain =
            text.trim_end_matches(" UTC").replace('/', "-").replacen('T', " ", has_t.into());
        let read = |(at, format): (usize, &Format)| Some((at, format.nanoseconds(&plain)?));
        let (at, value) = self.usual.iter().enumerate().find_map(read)?;
        // The next cell is likely written alike.
        self.usual.swap(0, at);
        Some(value)
    }
}

fn billionths(text: &str) -> Option<i128> {
    const LARGEST: f64 = 1e28;
    let value = number(text.as_bytes()).filter(|value: &f64| value.abs() < LARGEST)?;
    Some(
        text.parse()
            .map_or((value * BILLION as f64).round() as i128, |whole: i128| whole * BILLION),
    )
}
