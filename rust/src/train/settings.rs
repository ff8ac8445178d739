//! How a trainer's settings are declared: once, with default, range and description.

use crate::base::error::{Error, Result};
use crate::base::key::quote;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// One setting of a trainer, for help texts and generated interfaces.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SettingInfo {
    /// The name, the same in Rust, Python and on the command line.
    pub name: &'static str,
    /// "int", "float", "bool" or "str".
    pub kind: &'static str,
    /// Null if the setting is off or chosen from the corpus.
    pub default: Value,
    /// What it does.
    pub doc: String,
    /// The names that a "str" setting takes.
    pub choices: &'static [&'static str],
}

/// A type that a setting can have.
pub trait Setting: Serialize + DeserializeOwned {
    const KIND: &'static str;
    const CHOICES: &'static [&'static str] = &[];
    /// What a builder takes.
    type Given: Into<Self>;

    /// The value to hold against the setting's range.
    fn number(&self) -> Option<f64> {
        None
    }
}

macro_rules! numeric_settings {
    ($($type:ty => $kind:literal),*) => {$(
        impl Setting for $type {
            const KIND: &'static str = $kind;
            type Given = Self;

            fn number(&self) -> Option<f64> {
                Some(*self as f64)
            }
        }
    )*};
}
numeric_settings!(usize => "int", u64 => "int", f64 => "float");

impl Setting for bool {
    const KIND: &'static str = "bool";
    type Given = Self;
}

impl Setting for crate::corpus::cooccur::Weighting {
    const KIND: &'static str = "str";
    const CHOICES: &'static [&'static str] = &["harmonic", "uniform"];
    type Given = Self;
}

impl Setting for crate::model::classifier::LabelLoss {
    const KIND: &'static str = "str";
    const CHOICES: &'static [&'static str] =
        &["softmax", "hierarchical", "negative", "one-vs-all", "hinge"];
    type Given = Self;
}

impl Setting for crate::model::classifier::FeatureWeighting {
    const KIND: &'static str = "str";
    const CHOICES: &'static [&'static str] = &["tfidf", "mean"];
    type Given = Self;
}

impl Setting for crate::text::stems::Language {
    const KIND: &'static str = "str";
    const CHOICES: &'static [&'static str] = Self::NAMES;
    type Given = Self;
}

impl<T: Setting> Setting for Option<T> {
    const KIND: &'static str = T::KIND;
    const CHOICES: &'static [&'static str] = T::CHOICES;
    type Given = T;

    fn number(&self) -> Option<f64> {
        self.as_ref()?.number()
    }
}

/// Declares an enum with the name of each variant in Python and in files.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$help:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$help])* #[serde(rename = $text)] $variant),+ }

        impl $crate::train::settings::Setting for $name {
            const KIND: &'static str = "str";
            const CHOICES: &'static [&'static str] = &[$($text),+];
            type Given = Self;
        }
    };
}
pub(crate) use choice;

/// Declares a trainer: its struct, defaults, builders, checks and access by name. Every trainer
/// gets `dim`, `min_count`, `max_vocab` and `seed`. `in [low, high]` is a setting's closed range.
macro_rules! trainer {
    ($(#[$doc:meta])* $name:ident as $model:literal { $($fields:tt)* }) => {
        $crate::train::settings::trainer!(@all $(#[$doc])* $name as $model -> $crate::model::vectors::Vectors {
            /// The length of each vector.
            dim: usize = 100, in [1, 65_536];
            /// Words that occur fewer times are left out. By default 5, and 1 on a graph's walks.
            min_count: Option<u64> = None, in [0, 1e18];
            /// Keep at most this many of the commonest words.
            max_vocab: Option<usize> = None, in [2, 1e18];
            /// The start of all random streams.
            seed: u64 = 1;
            $($fields)*
        });
    };
    (@all $(#[$doc:meta])* $name:ident as $model:literal -> $output:ty {
        $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr $(, in [$low:expr, $high:expr])?;)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $($field: $type),* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $name {
            pub(crate) const MODEL: &'static str = $model;

            /// The default settings.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[doc = $help])+
            pub fn $field(mut self, $field: <$type as $crate::train::settings::Setting>::Given) -> Self {
                self.$field = $field.into();
                self
            })*

            /// Trains on a corpus, or on [`FitOptions::on`](crate::FitOptions::on) one.
            ///
            /// # Errors
            /// As for [`Trainer::fit`](crate::Trainer::fit).
            pub fn fit<'a>(
                &self,
                task: impl Into<$crate::train::Task<'a>>,
            ) -> $crate::base::error::Result<$output> {
                $crate::train::fit::fit(&mut self.clone(), task.into())
            }
        }

        impl $crate::train::Settings for $name {
            fn model(&self) -> &'static str {
                Self::MODEL
            }

            fn describe(&self) -> Vec<$crate::train::SettingInfo> {
                vec![$($crate::train::SettingInfo {
                    name: stringify!($field),
                    kind: <$type as $crate::train::settings::Setting>::KIND,
                    default: serde_json::json!(Self::default().$field),
                    choices: <$type as $crate::train::settings::Setting>::CHOICES,
                    doc: concat!($($help),+).trim().into(),
                }),*]
            }

            fn values(&self) -> serde_json::Map<String, serde_json::Value> {
                [$((stringify!($field).into(), serde_json::json!(self.$field))),*].into_iter().collect()
            }

            fn set(&mut self, name: &str, value: &serde_json::Value) -> $crate::base::error::Result<()> {
                use $crate::train::settings::{parse, unknown};
                match name {
                    $(stringify!($field) => self.$field = parse(name, value)?,)*
                    _ => return Err(unknown(stringify!($name), name, &[$(stringify!($field)),*])),
                }
                Ok(())
            }

            fn check_ranges(&self) -> $crate::base::error::Result<()> {
                use $crate::train::settings::check_range;
                $($(check_range(stringify!($field), &self.$field, f64::from($low), f64::from($high))?;)?)*
                Ok(())
            }

            fn vocabulary_limits(&self) -> (u64, Option<usize>) {
                (Option::from(self.min_count).unwrap_or($crate::train::USUAL_MIN_COUNT), self.max_vocab)
            }
        }
    };
}
pub(crate) use trainer;

/// Gives a trainer that is not among `Trainer`'s the same access to its settings by name.
macro_rules! by_name {
    ($name:ident) => {
        impl $name {
            /// The given settings and defaults for the rest, checked.
            ///
            /// # Errors
            /// If a setting is unknown or out of range.
            pub fn from_settings(
                settings: &serde_json::Map<String, serde_json::Value>,
            ) -> $crate::base::error::Result<Self> {
                let mut trainer = Self::new();
                $crate::train::Recipe::set_all(&mut trainer, settings)?;
                Ok(trainer)
            }

            /// Every setting's value, by name.
            pub fn settings(&self) -> serde_json::Map<String, serde_json::Value> {
                $crate::train::Settings::values(self)
            }

            /// Every setting's name, type, default and meaning.
            pub fn describe(&self) -> Vec<$crate::train::SettingInfo> {
                $crate::train::Settings::describe(self)
            }
        }
    };
}
pub(crate) use by_name;

pub(crate) fn parse<T: Setting>(name: &str, value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|_| {
        let wanted = match T::KIND {
            "int" => "a whole number that is not negative".into(),
            "float" => "a finite number".into(),
            "bool" => "true or false".into(),
            _ => format!("one of {}", T::CHOICES.join(", ")),
        };
        let given = value.as_str().map_or_else(|| value.to_string(), |text| quote(text.as_bytes()));
        Error::Setting(format!("{name} must be {wanted}, not {given:.80}"))
    })
}

pub(crate) fn check_range(name: &str, value: &impl Setting, low: f64, high: f64) -> Result<()> {
    match value.number() {
        Some(number) if !(low..=high).contains(&number) => {
            let (side, bound) = if number > high { ("most", high) } else { ("least", low) };
            Err(Error::Setting(format!("{name} must be at {side} {bound}, not {number}")))
        }
        _ => Ok(()),
    }
}

/// Other tools' names for settings, and ours.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("vector_size size", "dim"),
    ("alpha learning_rate", "lr"),
    ("negative neg", "negatives"),
    ("ns_exponent", "noise_exponent"),
    ("iter epoch", "epochs"),
    ("shrink_windows", "shrink_window"),
    ("max_final_vocab max_vocab_size", "max_vocab"),
    ("min_n", "minn"),
    ("max_n", "maxn"),
    ("bucket", "buckets"),
    ("hs", "loss=\"hierarchical\""),
    ("sg", "the trainer SkipGram or CBOW"),
    ("workers threads thread", "fit(threads=...)"),
    ("callbacks", "fit(on_epoch=...)"),
    ("sentences corpus_file", "fit(source)"),
];

pub(crate) fn unknown(trainer: &str, name: &str, names: &[&str]) -> Error {
    let foreign = FOREIGN_NAMES.iter().find(|(theirs, _)| theirs.split(' ').any(|n| n == name));
    let near =
        names.iter().find(|known| strsim::damerau_levenshtein(known, name) <= known.len() / 3);
    let hint = match (foreign, near) {
        (Some((_, ours)), _) => format!("use {ours}"),
        (_, Some(near)) => format!("did you mean {near}?"),
        _ => format!("it has {}", names.join(", ")),
    };
    Error::Setting(format!("{trainer} has no setting {name:?}: {hint}"))
}
